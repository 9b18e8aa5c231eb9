"""A Java date pattern as its fields, and mending the slips that people make in typing one.

Java takes `yyyy-mm-dd HH:MM:SS` without complaint, and then reads the month as minutes, the minutes
as the month and the seconds as milliseconds. Where a field stands shows what was meant.
"""

import re
from typing import NamedTuple

from arfftools.support.errors import DataError, quoted

_PART = re.compile(r"'((?>(?:[^']|'')*))'|(([A-Za-z])\3*)|([^A-Za-z']+)|(')")
_SUPPORTED_LETTERS = frozenset("yMLdDuEHkKhamsSzZX")
_HOUR_LETTERS = frozenset("HkKh")
_DAY_LETTERS = frozenset("ydD")


class Field(NamedTuple):
    """A run of one letter, such as yyyy, with the literal text that stands before it."""

    before: str
    letter: str
    width: int
    start: int  # of the run, in the pattern


_NO_FIELD = Field("", "", 0, 0)


def split_pattern(pattern: str) -> tuple[list[Field], str]:
    """Give the fields, and the literal text after the last of them."""
    fields = []
    literal = ""
    for match in _PART.finditer(pattern):
        in_quotes, run, letter, plain, stray_quote = match.groups("")
        if "XXXX" in run:
            raise DataError(f"the date pattern {quoted(pattern)} has more than three Xs")
        if stray_quote or (run and letter not in _SUPPORTED_LETTERS):
            what = "an unclosed quote" if stray_quote else f"the letter {letter}"
            hint = "; the year is yyyy and the day is dd" if letter == "Y" else ""
            raise DataError(f"the date pattern {quoted(pattern)} has {what}, unsupported{hint}")
        if run:
            fields.append(Field(literal, letter.replace("L", "M"), len(run), match.start()))
            literal = ""
        else:
            literal += plain or in_quotes.replace("''", "'") or "'"
    return fields, literal


def mended(pattern: str) -> str:
    """Give the pattern that was meant.

    >>> mended("yyyy-mm-dd hh:MM:SS")
    'yyyy-MM-dd HH:mm:ss'
    """
    fields, _ = split_pattern(pattern)
    characters = list(pattern)
    # Each slip is judged with the earlier ones mended.
    for is_slip, meant in _SLIPS:
        for place, field in enumerate(fields):
            if is_slip(fields, place):
                fields[place] = field._replace(letter=meant)
                characters[field.start : field.start + field.width] = meant * field.width
    return "".join(characters)


def _neighbours(fields: list[Field], place: int) -> tuple[Field, Field]:
    previous = fields[place - 1] if place else _NO_FIELD
    following = fields[place + 1] if place + 1 < len(fields) else _NO_FIELD
    return previous, following


def _count(fields: list[Field], letter: str) -> int:
    return sum(field.letter == letter for field in fields)


def _is_minutes_after_colon(fields: list[Field], place: int) -> bool:
    """Spot the MM of HH:MM and of MM:ss."""
    field = fields[place]
    previous, following = _neighbours(fields, place)
    follows_hour = previous.letter in _HOUR_LETTERS and field.before == ":"
    precedes_seconds = following.letter in ("s", "S") and following.before == ":"
    return field.letter == "M" and field.width <= 2 and (follows_hour or precedes_seconds)


def _is_month(fields: list[Field], place: int) -> bool:
    """Spot the mm of yyyy-mm-dd."""
    if fields[place].letter != "m":
        return False
    previous, following = _neighbours(fields, place)
    is_in_time = previous.letter in _HOUR_LETTERS or following.letter in ("s", "S")
    is_in_day = previous.letter in _DAY_LETTERS or following.letter in _DAY_LETTERS
    has_month = any(
        field.letter == "M" and _neighbours(fields, other)[0].letter not in _HOUR_LETTERS
        for other, field in enumerate(fields)
    )
    return is_in_day and not is_in_time and not has_month


def _is_second_month(fields: list[Field], place: int) -> bool:
    """Spot the second MM of yyyyMMddHHMM."""
    field = fields[place]
    previous, _ = _neighbours(fields, place)
    follows_hour = previous.letter in _HOUR_LETTERS
    return field.letter == "M" and field.width <= 2 and follows_hour and _count(fields, "M") > 1


def _is_seconds(fields: list[Field], place: int) -> bool:
    """Spot the SS of HH:mm:SS."""
    field = fields[place]
    previous, _ = _neighbours(fields, place)
    follows_minutes = previous.letter == "m"
    return field.letter == "S" and field.width <= 2 and follows_minutes and not _count(fields, "s")


def _is_hour_of_day(fields: list[Field], place: int) -> bool:
    """Spot an hh with no AM or PM, under which Java reads noon as midnight."""
    return fields[place].letter == "h" and not any(field.letter in "aHk" for field in fields)


_SLIPS = (
    (_is_minutes_after_colon, "m"),
    (_is_month, "M"),
    (_is_second_month, "m"),
    (_is_seconds, "s"),
    (_is_hour_of_day, "H"),
)
