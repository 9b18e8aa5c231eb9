"""Times of day and durations, as seconds."""

import re

import numpy as np

from arfftools.data.core.matrix import Floats
from arfftools.data.core.strings import Strings
from arfftools.formats.date_columns import DateColumns, Part

# 08:30, 8:30:15.5 PM and 36:00:00, and with days as Python and pandas write them: 2 days 01:00:00
_TIME = re.compile(
    r"(?:(-?\d{1,9}) days?,? \+?|(-))?(\d{1,9}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?(?: ?([ap])m)?",
    re.A | re.I,
)
_COLON = Part.literal(":")
_HOURS = Part("H", width=1, fewest_digits=1, most_digits=4, most=9999)
_MINUTES = Part("m", width=2, fewest_digits=2, most_digits=2, most=59)
_SECONDS = _MINUTES._replace(letter="s")


def seconds(text: str) -> float | None:
    """Read a time of day as the seconds since midnight, or a duration in seconds."""
    match = _TIME.fullmatch(text)
    if not match:
        return None
    days, minus, hours, minutes, rest, half = match.groups("")
    hour = int(hours)
    if half:
        hour = hour % 12 + (12 if half.lower() == "p" else 0)
    whole_minutes = (int(days or 0) * 24 + hour) * 60 + int(minutes)
    total = whole_minutes * 60 + float(rest.replace(",", ".") or 0)
    return -total if minus else total


def parse_clock_column(cells: Strings) -> Floats:
    """Do as `seconds` does for the cells like 8:30 and 08:30:15, and give NaN for the others."""
    with_seconds = DateColumns([_HOURS, _COLON, _MINUTES, _COLON, _SECONDS]).parse(cells)
    without_seconds = DateColumns([_HOURS, _COLON, _MINUTES]).parse(cells)
    return np.fmax(with_seconds, without_seconds) / 1000
