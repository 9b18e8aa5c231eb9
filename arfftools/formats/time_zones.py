"""Time zones as they stand in dates: an offset, or a common abbreviation."""

import re

_ZONE_HOURS = {
    "Z": 0,
    "UTC": 0,
    "GMT": 0,
    "WET": 0,
    "WEST": 1,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "JST": 9,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
    "EST": -5,
    "EDT": -4,
    "CST": -6,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
}
# Java refuses an offset outside these.
QUARTER_HOURS = sorted(range(14 * 60, -13 * 60 - 1, -15), key=abs)
_OFFSET = re.compile(r"(?:GMT)?(?P<sign>[+-])(?P<hours>[01]?\d|2[0-3]):?(?P<minutes>[0-5]\d)?")


def zone_minutes(text: str) -> int:
    """Give the minutes by which a zone is ahead of UTC, or raise ValueError."""
    if text in _ZONE_HOURS:
        return _ZONE_HOURS[text] * 60
    offset = _OFFSET.fullmatch(text)
    if not offset:
        raise ValueError(f"the time zone {text} is unknown; write it like +02:00")
    minutes = int(offset["hours"]) * 60 + int(offset["minutes"] or 0)
    return -minutes if offset["sign"] == "-" else minutes


def zone_text(offset: int, letter: str, count: int) -> str:
    """Write an offset in minutes as Java does for a run of `count` letters z, Z or X."""
    if not offset and letter != "Z":
        return "Z" if letter == "X" else "UTC"
    sign = "-" if offset < 0 else "+"
    hours, minutes = divmod(abs(offset), 60)
    if letter != "X" or count == 2:
        return f"{sign}{hours:02}{minutes:02}"
    if count == 1:
        return f"{sign}{hours:02}"
    return f"{sign}{hours:02}:{minutes:02}"


def zone_words(letter: str, count: int) -> list[tuple[str, int]]:
    """List the usual zones with their minutes. Those that Java writes for this run come first."""
    written = [zone_text(offset, letter, count) for offset in QUARTER_HOURS]
    texts = dict.fromkeys([written[0], "+00:00", "+0000", *written, *_ZONE_HOURS])
    return [(text, zone_minutes(text)) for text in texts]
