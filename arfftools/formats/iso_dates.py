"""Reading dates and times in ISO 8601, which need no pattern."""

import datetime
import re
from collections.abc import Iterable

from arfftools.data.core.conversions import DAY_MS
from arfftools.data.core.iso_patterns import iso_pattern_with, names_a_zone
from arfftools.formats.dates import MINUTE_MS, days_since_epoch, fraction_in_milliseconds
from arfftools.formats.time_zones import zone_minutes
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
