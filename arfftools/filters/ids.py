"""An id is held as the text that it was written in. This reads it as numbers or dates."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from arfftools.data.core.matrix import Floats, Objects
from arfftools.data.core.schema import DEFAULT_DATE_FORMAT, Schema
from arfftools.data.core.strings import Strings
from arfftools.data.core.texts import parse_number
from arfftools.formats.dates import date_format
from arfftools.formats.iso_dates import parse_iso, parse_iso_column
from arfftools.support.errors import DataError, quoted

READ_DATES = "`arfftools convert --date-format` reads a CSV's dates"
EXACT_WHOLE_NUMBERS = 2**53  # past this, a float cannot tell neighbours apart


def parse_moment(pattern: str, text: str) -> float:
    """Read a date in this format, or else in ISO 8601's; NaN if it is in neither."""
    with suppress(ValueError):
        moment, rest = date_format(pattern).parse(text)
        if not rest:
            return moment
    with suppress(ValueError):
        if (iso_moment := parse_iso(text)) is not None:
            return iso_moment
    return math.nan


def parse_each(texts: Objects | Strings, parse: Callable[[str], float]) -> Floats:
    """Parse each distinct text once. A missing text gives NaN."""
    column = _as_column(texts)
    codes, first_rows = column.codes()
    return np.array([*map(parse, column[first_rows].tolist()), math.nan])[codes]


def _as_column(texts: Objects | Strings) -> Strings:
    return texts if isinstance(texts, Strings) else Strings.of(texts)


def as_numbers(texts: Objects, name: str) -> Floats:
    """Read the id `name` as numbers; refuse one that is no number, or that would be rounded."""
    numbers = parse_each(texts, parse_number)
    if text := _first_known(texts[~(np.abs(numbers) < EXACT_WHOLE_NUMBERS)]):
        raise DataError(
            f"{text} in the id {quoted(name)} is no number, or too long for one; "
            "compare the id with text in quotes, by = or !="
        )
    return numbers


def date_pattern(schema: Schema) -> str:
    """Give the pattern that the file's dates were read with, which its ids may follow too."""
    return str(schema.provenance.read_with.get("date_format") or DEFAULT_DATE_FORMAT)


def as_moments(texts: Objects, name: str, pattern: str) -> Floats:
    """Read the id `name` as dates, in this pattern or ISO 8601's; refuse one that is none."""
    column = _as_column(texts)
    moments = date_format(pattern).parse_column(column)
    if pattern == DEFAULT_DATE_FORMAT:  # another may read an ISO date otherwise, and comes first
        is_left = np.isnan(moments)
        moments[is_left] = parse_iso_column(column[is_left])
    is_left = np.isnan(moments)
    moments[is_left] = parse_each(column[is_left], partial(parse_moment, pattern))
    if text := _first_known(texts[np.isnan(moments)]):
        raise DataError(f"{text} in {quoted(name)} is no ISO date", advice=READ_DATES)
    return moments


def _first_known(texts: Objects) -> str | None:
    """Quote the first text that is not missing."""
    return next((quoted(text) for text in texts if text is not None), None)
