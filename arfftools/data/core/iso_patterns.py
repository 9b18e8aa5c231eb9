"""The Java date patterns in which we write ISO 8601, for dates that came without a pattern."""

import re

_QUOTED_TEXT = re.compile(r"'[^']*'")
_ZONE_LETTERS = frozenset("zZX")


def iso_pattern_with(
    *, has_time: bool, has_fraction: bool = False, has_zone: bool = False, separator: str = "'T'"
) -> str:
    """Build the shortest pattern that holds these parts. A fraction or a zone brings the time."""
    pattern = "yyyy-MM-dd"
    if has_time or has_fraction or has_zone:
        pattern += separator + "HH:mm:ss"
    if has_fraction:
        pattern += ".SSS"
    if has_zone:
        pattern += "XXX"
    return pattern


def names_a_zone(pattern: str) -> bool:
    """Tell whether dates in this Java pattern carry a time zone."""
    return not _ZONE_LETTERS.isdisjoint(_QUOTED_TEXT.sub("", pattern))
