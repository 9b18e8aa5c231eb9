"""Reading many columns' numbers at once: Arrow the plain ones, and `CellParser` the rest."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from arfftools.data.matrix import Flags, Floats, Indices
from arfftools.formats import arrow
from arfftools.formats.csv.cells import SHORTEST_LONG_CODE, CellParser, is_code, split_unit

_PLAIN = r"^-?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
# A number that is written back as it stands. Longer ones may lose digits.
_SHORTEST_FORM = r"^(0|-?[1-9]\d{0,14}|-?([1-9]\d{0,6}\.\d{0,7}|0\.\d{0,3})[1-9]|\D*)$"
_SWAP_POINT_AND_COMMA = bytes.maketrans(b",.", b".,")
# What a cell is that is no plain number. A dash is missing among numbers, and else a label.
# A formatted number (007, $5) counts as one only in a column that is said to be numeric.
_FINE, _DASH, _FORMATTED, _WORD = range(4)


class NumberColumns(NamedTuple):
    """The keys are columns, counted among those that were given."""

    values: Floats  # a row for each column
    non_numbers: dict[int, str]  # the first cell that keeps a column from being numeric
    dashes: dict[int, str]
    units: dict[int, set[str]]


def read_numbers(
    columns: list[arrow.Array], rows: int, parser: CellParser, forced: Collection[int]
) -> NumberColumns:
    if not columns or not rows:
        return NumberColumns(np.empty((len(columns), rows)), {}, {}, {})
    cells = pa.concat_arrays(columns)
    values, is_plain = _plain_numbers(cells, parser.decimal_comma)
    words, codes = arrow.coded(cells.filter(arrow.from_flags(~is_plain)))
    places = np.divmod(np.flatnonzero(~is_plain), rows)
    return with_words_read(values.reshape(len(columns), rows), words, codes, places, parser, forced)


def with_words_read(
    values: Floats,
    words: list[str],
    codes: NDArray[np.int32],
    places: tuple[Indices, Indices],
    parser: CellParser,
    forced: Collection[int],
) -> NumberColumns:
    """Fill in the cells that are no plain numbers: `codes` into `words`, at a column and a row."""
    found = NumberColumns(values, {}, {}, {})
    if words:
        numbers, kinds = zip(*(_parsed_cell(word, parser) for word in words), strict=True)
        values[places] = np.array(numbers)[codes]
        is_notable = np.array(kinds)[codes] != _FINE
        # Each word once for each column that has it, in order of appearance.
        pairs = places[0][is_notable] * len(words) + codes[is_notable]
        for pair in dict.fromkeys(pairs.tolist()):
            column, code = divmod(pair, len(words))
            if kinds[code] == _DASH:
                found.dashes.setdefault(column, words[code])
            elif kinds[code] == _FORMATTED and column in forced:
                found.units.setdefault(column, set()).add(split_unit(words[code])[1])
            else:
                found.non_numbers.setdefault(column, words[code])
    if parser.missing_numbers:
        values[np.isin(values, parser.missing_numbers)] = np.nan
    return found


def rewritten_cell(cells: arrow.Array) -> str | None:
    """The first cell, such as 1.10 or 3E2, that would be written otherwise if read as a number."""
    others = cells.filter(pc.invert(pc.match_substring_regex(cells, _SHORTEST_FORM)))
    return others[0].as_py() if len(others) else None


def points_may_be_thousands(columns: list[arrow.Array], values: Floats) -> tuple[Flags, Flags]:
    """For each cell: does it have a point, and could that separate thousands, as in 1.200?"""
    cells = pa.concat_arrays(columns)
    points = arrow.to_numpy(pc.find_substring(cells, "."), np.int32).reshape(values.shape)
    lengths = np.diff(arrow.string_parts(cells)[0]).reshape(values.shape)
    could = (lengths - points == len(".200")) & (np.abs(values) >= 1) & (np.abs(values) < 1000)
    return (points >= 0) & ~np.isnan(values), could


def _parsed_cell(cell: str, parser: CellParser) -> tuple[float, int]:
    if parser.is_missing(cell, True):
        return np.nan, _FINE if parser.is_missing(cell, False) else _DASH
    if (number := parser.number(cell)) is not None:
        return number, _FORMATTED if is_code(cell) else _FINE
    number = parser.number(cell, drop_unit=True)
    return (np.nan, _WORD) if number is None else (number, _FORMATTED)


def _plain_numbers(cells: arrow.Array, decimal_comma: bool) -> tuple[Floats, Flags]:
    bounds, text = arrow.string_parts(cells)
    if not len(text):
        return np.full(len(cells), np.nan), np.zeros(len(cells), dtype=bool)
    if decimal_comma:
        swapped = pa.py_buffer(text.tobytes().translate(_SWAP_POINT_AND_COMMA))
        cells = pa.Array.from_buffers(
            pa.string(), len(cells), [None, pa.py_buffer(bounds), swapped]
        )
    # Arrow's cast takes all or nothing, so first the cells that end in no digit are set aside.
    ends = bounds[1:]
    is_plain = (text.take(ends - 1) - np.uint8(ord("0")) < 10) & (ends > bounds[:-1])
    try:
        values = _cast(cells, is_plain)
    except pa.ArrowInvalid:
        matches = pc.match_substring_regex(cells, _PLAIN).cast(pa.uint8())
        is_plain = arrow.to_numpy(matches, np.uint8).astype(bool)
        values = _cast(cells, is_plain)
    # What may be a code, such as 007, is for `CellParser` to judge.
    whole = np.flatnonzero(values == np.floor(values))
    starts = bounds[whole]
    has_zero = (text[starts] == ord("0")) & (ends[whole] > starts + 1)
    has_zero &= text.take(starts + 1, mode="clip") >= ord("0")
    is_plain[whole[has_zero | (values[whole] >= SHORTEST_LONG_CODE)]] = False
    return values, is_plain


def _cast(cells: arrow.Array, chosen: Flags) -> Floats:
    if chosen.all():
        return arrow.to_numpy(cells.cast(pa.float64()), np.float64).copy()
    values = np.full(len(cells), np.nan)
    numbers = cells.filter(arrow.from_flags(chosen)).cast(pa.float64())
    values[chosen] = arrow.to_numpy(numbers, np.float64)
    return values
