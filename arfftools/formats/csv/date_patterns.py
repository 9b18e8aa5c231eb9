"""Finding the patterns that could read a column of dates, so that a message can offer them."""

import re
from contextlib import suppress

from arfftools.formats.dates import date_format
from arfftools.support.errors import DataError

_DAY_AND_TIME = re.compile(
    r"(?P<day>.*?)(?:(?P<gap>[ T,]+)\d+:\d+(?P<seconds>:\d+)?(?P<fraction>\.\d{3})?"
    r"(?P<half> ?[AaPp][Mm])?(?P<space> ?)(?P<zone>Z|UTC|GMT|[+-]\d\d:?\d\d)?)?"
)
_FIELD = re.compile(r"\d+|[A-Za-z]+")
_ORDERS = ("dMy", "Mdy", "yMd", "My")


def fitting_patterns(example: str, dates: list[str]) -> dict[str, str]:
    """The patterns that read all of `dates`, each with the ISO day that it makes of `example`.

    >>> fitting_patterns("3/2/2022", ["3/2/2022", "3/25/2022"])
    {'MM/dd/yyyy': '2022-03-02'}
    """
    if not (parts := _DAY_AND_TIME.fullmatch(example)):
        return {}
    found = {}
    for day in filter(None, (_day_pattern(parts["day"], order) for order in _ORDERS)):
        pattern = day + _time_pattern(parts)
        with suppress(DataError):
            if not any(date_format(pattern).parse(text)[1] for text in dates):
                moment = date_format(day).parse(parts["day"])[0]
                found[pattern] = date_format("yyyy-MM-dd").format(moment)
    return found


def _day_pattern(text: str, order: str) -> str | None:
    """`text` with its fields as pattern letters, if they can stand in this order."""
    fields = _FIELD.findall(text)
    if len(fields) != len(order) or len(fields[order.index("y")]) not in (2, 4):
        return None
    letters = (
        letter * (len(field) if letter == "y" else 2 if field.isdigit() else min(len(field), 4))
        for letter, field in zip(order, fields, strict=True)
    )
    return _FIELD.sub(lambda _: next(letters), text)


def _time_pattern(parts: re.Match[str]) -> str:
    if not parts["gap"]:
        return ""
    pattern = parts["gap"].replace("T", "'T'") + ("hh:mm" if parts["half"] else "HH:mm")
    pattern += (":ss" if parts["seconds"] else "") + (".SSS" if parts["fraction"] else "")
    pattern += parts["half"][:-2] + "a" if parts["half"] else ""
    zone = parts["zone"] or ""
    letters = "XXX" if zone == "Z" or ":" in zone else "z" if zone.isalpha() else "Z"
    return pattern + parts["space"] + letters if zone else pattern
