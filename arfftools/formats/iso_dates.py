"""Reading dates and times in ISO 8601, which need no pattern."""

import datetime
import functools
import re
from collections.abc import Iterable

import numpy as np

from arfftools.data.core.conversions import DAY_MS
from arfftools.data.core.iso_patterns import iso_pattern_with, names_a_zone
from arfftools.data.core.matrix import Floats
from arfftools.data.core.strings import Strings
from arfftools.formats.date_columns import FIRST_YEAR, DateColumns, Part
from arfftools.formats.dates import MINUTE_MS, days_since_epoch, fraction_in_milliseconds
from arfftools.formats.time_zones import zone_minutes, zone_words
from arfftools.support.errors import DataError, quoted

_ISO = re.compile(
    r"""
    (?P<year>\d{4}) (?P<dash>-?) (?P<month>\d\d)
    (?: (?P=dash) (?P<day>\d\d)
        (?: (?P<separator>[Tt ]) (?P<hour>\d\d)
            (?: :? (?P<minute>\d\d) (?: :? (?P<second>\d\d) (?: [.,] (?P<fraction>\d+) )? )? )?
            (?: [ ]? (?P<zone> [Zz] | UTC | [+-]\d\d (?: :?\d\d )? ) )?
        )?
    )?
    """,
    re.VERBOSE | re.ASCII,
)
# The numbers by their groups in `_ISO`.
_NUMBERS = {
    "year": Part("y", 4, 4, 4, FIRST_YEAR, 9999),
    "month": Part("M", 2, 2, 2, 1, 12),
    "day": Part("d", 2, 2, 2, 1, 31),
    "hour": Part("H", 2, 2, 2, 0, 23),
    "minute": Part("m", 2, 2, 2, 0, 59),
    "second": Part("s", 2, 2, 2, 0, 59),
    "fraction": Part("S", 3, 1, 18, 0, 999, is_fraction=True),
}
_SHAPES_TRIED = 4


def parse_iso(text: str) -> float | None:
    """Read an ISO 8601 date as epoch milliseconds, in UTC unless it names a zone.

    Gives None for text of another shape, and DataError for an impossible date.

    >>> parse_iso("1970-01-01T02:00:00.5+02:00")
    500.0
    """
    match = _ISO.fullmatch(text)
    if match is None or not (match["dash"] or match["day"]):  # 202103 is a number
        return None
    try:
        days = days_since_epoch(int(match["year"]), int(match["month"]), int(match["day"] or 1))
        return float(days * DAY_MS + _time_in_utc(match))
    except ValueError as error:
        raise DataError(f"the date {quoted(text)} is impossible: {error}") from None


def parse_iso_column(texts: Strings) -> Floats:
    """Read the dates of the first few shapes. The others get NaN, and `parse_iso` may read them."""
    moments = np.full(len(texts), np.nan)
    left = np.flatnonzero(~texts.is_missing)
    for _ in range(_SHAPES_TRIED):
        match = _ISO.fullmatch(texts[int(left[0])] or "") if len(left) else None
        if match is None or not (match["dash"] or match["day"]):
            break
        moments[left] = _columns(_shape(match)).parse(texts[left])
        left = left[1:][np.isnan(moments[left[1:]])]
    return moments


def _shape(match: re.Match[str]) -> tuple[tuple[str, str], ...]:
    """List the groups that a date has, each with the literal text before it."""
    shape = []
    end = 0
    for group in (*_NUMBERS, "zone"):
        if match[group]:
            shape.append((match.string[end : match.start(group)], group))
            end = match.end(group)
    return tuple(shape)


@functools.cache
def _columns(shape: tuple[tuple[str, str], ...]) -> DateColumns:
    zones = dict(zone_words("X", 3) + zone_words("X", 2) + zone_words("X", 1))
    words = [word for word in zones.items() if _ISO.fullmatch(f"2000-01-01T00{word[0]}")]
    parts = []
    for before, group in shape:
        if before:
            parts.append(Part.literal(before))
        parts.append(Part("z", words=words) if group == "zone" else _NUMBERS[group])
    return DateColumns(parts)


def iso_pattern(text: str) -> str | None:
    """Give the pattern that writes such a date, or None unless it starts as 2021-03-04 does."""
    match = _ISO.fullmatch(text)
    if match is None or not (match["dash"] and match["day"]):
        return None
    if match["hour"] and text[match.end("hour") : match.end("hour") + 1] != ":":
        return None  # 2021-03-04 0017 may well be a day and a serial number
    return iso_pattern_with(
        has_time=bool(match["hour"]),
        has_fraction=bool(match["fraction"]),
        has_zone=bool(match["zone"]),
        separator=" " if match["separator"] == " " else "'T'",
    )


def widest_iso_pattern(patterns: Iterable[str]) -> str:
    """Give one pattern that holds all that any of these `iso_pattern`s holds."""
    distinct = set(patterns)
    return iso_pattern_with(
        has_time=any("HH" in pattern for pattern in distinct),
        has_fraction=any("SSS" in pattern for pattern in distinct),
        has_zone=any(map(names_a_zone, distinct)),
        separator="'T'" if any("'T'" in pattern for pattern in distinct) else " ",
    )


def _time_in_utc(match: re.Match[str]) -> int:
    """Count the milliseconds since the day began in UTC."""
    if not match["hour"]:
        return 0
    clock = datetime.time(int(match["hour"]), int(match["minute"] or 0), int(match["second"] or 0))
    minutes = 60 * clock.hour + clock.minute
    if match["zone"]:
        minutes -= zone_minutes(match["zone"].upper())
    milliseconds = fraction_in_milliseconds(match["fraction"] or "0")
    return minutes * MINUTE_MS + 1000 * clock.second + milliseconds
