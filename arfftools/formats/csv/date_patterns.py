"""Finding the patterns that could read a column of dates."""

import re
from contextlib import suppress

import numpy as np

from arfftools.data.core.strings import Strings
from arfftools.formats.dates import date_format
from arfftools.support.errors import DataError

_DAY_AND_TIME = re.compile(
    r"(?P<day>.*?)(?:(?P<gap>[ T,]+)\d+:\d+(?P<seconds>:\d+)?(?P<fraction>\.\d+)?"
    r"(?P<half> ?[AaPp][Mm])?(?P<space> ?)(?P<zone>Z|UTC|GMT|[+-]\d\d:?\d\d)?)?"
)
_FIELD = re.compile(r"\d+|[A-Za-z]+")
_ORDERS = ("dMy", "Mdy", "yMd", "My")


def fitting_patterns(example: str, dates: list[str]) -> dict[str, str]:
    """Find the patterns that read all of `dates`, each with the ISO day that it makes of `example`.

    >>> fitting_patterns("3/2/2022", ["3/2/2022", "3/25/2022"])
    {'MM/dd/yyyy': '2022-03-02'}
    """
    if not (parts := _DAY_AND_TIME.fullmatch(example)):
        return {}
    column = Strings.of(dates)
    patterns = {}
    for day in filter(None, (_day_pattern(parts["day"], order) for order in _ORDERS)):
        pattern = day + _time_pattern(parts)
        with suppress(DataError):
            if _reads_all(pattern, column):
                moment = date_format(day).parse(parts["day"])[0]
                patterns[pattern] = date_format("yyyy-MM-dd").format(moment)
    return patterns


def _reads_all(pattern: str, dates: Strings) -> bool:
    """Tell whether no text runs on past the pattern. One that does not fit is a DataError."""
    reader = date_format(pattern)
    others = dates[np.isnan(reader.parse_column(dates))].tolist()
    return not any(reader.parse(text)[1] for text in others)


def _day_pattern(text: str, order: str) -> str | None:
    """Write `text` with its fields as pattern letters, if they can stand in this order."""
    fields = _FIELD.findall(text)
    if len(fields) != len(order) or len(fields[order.index("y")]) not in (2, 4):
        return None
    letters = map(_field_pattern, order, fields)
    return _FIELD.sub(lambda _: next(letters), text)


def _field_pattern(letter: str, field: str) -> str:
    if letter == "y":
        return letter * len(field)
    if field.isdigit():
        return letter * 2
    return letter * min(len(field), len("MMMM"))


def _time_pattern(parts: re.Match[str]) -> str:
    if not parts["gap"]:
        return ""
    pattern = parts["gap"].replace("T", "'T'") + ("hh:mm" if parts["half"] else "HH:mm")
    if parts["seconds"]:
        pattern += ":ss"
    if parts["fraction"]:
        pattern += ".SSS"
    if parts["half"]:
        pattern += " a" if parts["half"].startswith(" ") else "a"
    if parts["zone"]:
        pattern += parts["space"] + _zone_pattern(parts["zone"])
    return pattern


def _zone_pattern(zone: str) -> str:
    if zone == "Z" or ":" in zone:
        return "XXX"
    return "z" if zone.isalpha() else "Z"
