"""Dates in the patterns of Java's SimpleDateFormat, held as epoch milliseconds in UTC."""

import datetime
import functools
import math
import re
from contextlib import suppress

import numpy as np

from arfftools.data.core.conversions import DAY_MS
from arfftools.support.errors import DataError, quoted

_PART = re.compile(r"'((?>(?:[^']|'')*))'|(([A-Za-z])\3*)|([^A-Za-z']+)|(')")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August"),
    *("September", "October", "November", "December"),
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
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
_ZONE = r"(?:GMT)?[+-]\d\d?(?::?\d\d)?|[A-Z]{1,5}"
_HOUR_ZONE = r"[+-]\d\d?|[A-Z]{1,5}"  # a single X has no minutes
_RANGES = {
    "y": (1, 9999),
    "M": (1, 12),
    "d": (1, 31),
    "D": (1, 366),
    "u": (1, 7),
    "H": (0, 23),
    "k": (1, 24),
    "K": (0, 11),
    "h": (1, 12),
    "m": (0, 59),
    "s": (0, 59),
    "S": (0, 999),
}
# ISO's patterns with the shapes of their texts, which the standard library reads and writes faster.
ISO_PATTERNS = {
    pattern: re.compile(re.sub("[yMdHmsS]", r"\\d", re.escape(pattern).replace("'", "")), re.ASCII)
    for pattern in (
        "yyyy-MM-dd",
        "yyyy-MM-dd'T'HH:mm:ss",
        "yyyy-MM-dd HH:mm:ss",
        "yyyy-MM-dd'T'HH:mm:ss.SSS",
        "yyyy-MM-dd HH:mm:ss.SSS",
    )
}
_START = datetime.datetime(1970, 1, 1)
_MILLISECOND = datetime.timedelta(milliseconds=1)
_MINUTE = 60_000
MINUTES_FOR_MONTH = "has minutes (mm) but no month (MM), so every date would fall in January"
_EPOCH = datetime.date(1970, 1, 1).toordinal()
_FIRST_GREGORIAN = datetime.date(1582, 10, 15)  # Java's calendar is Julian before this day
_JULIAN_CYCLE = 1461  # days in four years
_YEARS_BACK = 80  # a two-digit year lies in the century that began this long ago
# Java refuses an offset outside these.
_QUARTER_HOURS = sorted(range(14 * 60, -13 * 60 - 1, -15), key=abs)


class DateFormat:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self._parts: list[tuple[str, int] | str] = []  # a letter with its count, or literal text
        for literal, run, letter, plain, stray_quote in _PART.findall(pattern):
            if "XXXX" in run:
                raise DataError(f"the date pattern {quoted(pattern)} has more than three Xs")
            if stray_quote or (run and letter not in "".join(_RANGES) + "LEazZX"):
                what = "an unclosed quote" if stray_quote else f"the letter {letter}"
                hint = "; the year is yyyy and the day is dd" if letter == "Y" else ""
                raise DataError(f"the date pattern {quoted(pattern)} has {what}, unsupported{hint}")
            text = plain or literal.replace("''", "'") or "'"
            self._parts.append((letter.replace("L", "M"), len(run)) if run else text)
        self._fields = [part for part in self._parts if not isinstance(part, str)]
        followers = [*self._parts[1:], ""]
        self.regex = re.compile("".join(map(_regex, self._parts, followers)), re.ASCII)
        today = datetime.date.today()
        self._century_start = (today.year - _YEARS_BACK, today.month, today.day)

    @property
    def takes_minutes_for_month(self) -> bool:
        """True of dd.mm.yyyy, which Java reads without complaint as a time in January."""
        letters = {letter for letter, _ in self._fields}
        return "m" in letters and bool(letters & {"y", "d"}) and not letters & {"M", "D"}

    def parse(self, text: str) -> tuple[float, str]:
        """The moment, and any text after the pattern's end."""
        if (moment := self._iso_moment(text)) is not None:
            return moment, ""
        match = self.regex.match(text)
        try:
            if match:
                return float(self._moment(match.groups())), text[match.end() :]
            cause = f"does not fit the pattern {quoted(self.pattern)}"
        except ValueError as error:
            cause = f"is impossible: {error}"
        raise DataError(f"the date {quoted(text)} {cause}")

    def format(self, moment: float) -> str:
        """Text that reads back as this very moment."""
        if self.pattern in ISO_PATTERNS:
            with suppress(ValueError, OverflowError):
                exact = _START + int(moment) * _MILLISECOND
                text = exact.isoformat("T" if "T" in self.pattern else " ", "milliseconds")
                text = text[: len(self.pattern.replace("'", ""))]
                if self._iso_moment(text) == moment:
                    return text
        has_zone = any(letter in "zZX" for letter, _ in self._fields)
        # "2021-03-04+02:00" cannot be written in UTC, so other offsets are tried after it.
        for offset in _QUARTER_HOURS if has_zone else [0]:
            try:
                text = self._format_at(int(moment), offset)
                if self.parse(text) == (moment, ""):
                    return text
            except (ValueError, OverflowError):
                continue
        raise DataError(f"the date pattern {quoted(self.pattern)} cannot hold {moment:.0f} ms")

    def _iso_moment(self, text: str) -> float | None:
        """None for whatever needs the general way, which also gives the message for a fault."""
        shape = ISO_PATTERNS.get(self.pattern)
        # Newer Pythons take 24:00, and Java does not.
        if not (shape and shape.fullmatch(text)) or text[11:13] == "24":
            return None
        try:
            moment = datetime.datetime.fromisoformat(text)
        except ValueError:
            return None
        is_gregorian = moment.year > _FIRST_GREGORIAN.year
        return float((moment - _START) // _MILLISECOND) if is_gregorian else None

    def _moment(self, texts: tuple[str, ...]) -> int:
        found: dict[str, int] = {}
        short_year = False
        for (letter, count), text in zip(self._fields, texts, strict=True):
            if letter in "zZX":
                found["zone"] = _zone_minutes(text)
            elif letter == "a":
                found["a"] = 12 if text.lower() == "pm" else 0
            elif not text.isdigit():
                names = [name[:3] for name in (_MONTHS if letter == "M" else _WEEKDAYS)]
                found["M" if letter == "M" else "u"] = names.index(text[:3].title()) + 1
            elif letter == "y" and count <= 2 and len(text) == 2:
                found["y"], short_year = int(text), True
            elif _RANGES[letter][0] <= int(text) <= _RANGES[letter][1]:
                found[{"k": "H", "K": "h"}.get(letter, letter)] = int(text)
            else:
                raise ValueError(f"{text} is out of range for {letter * count}")
        year, month, day = found.get("y", 1970), found.get("M", 1), found.get("d", 1)
        if short_year:
            year += self._century_start[0] // 100 * 100
            year += 100 * ((year, month, day) < self._century_start)
        days = _days(year, month, day)
        if "D" in found:
            by_count = _days(year, 1, 1) + found["D"] - 1
            actual = calendar_day(by_count)
            if actual != (year, found.get("M", actual[1]), found.get("d", actual[2])):
                raise ValueError("D is the day of the year; the day of the month is d")
            days = by_count
        if "u" in found and "d" not in found and "D" not in found:
            days += (found["u"] - _weekday(days)) % 7
        if found.get("u", _weekday(days)) != _weekday(days):
            raise ValueError("it falls on another day of the week")
        minutes = _hour(found) * 60 + found.get("m", 0) - found.get("zone", 0)
        return days * DAY_MS + minutes * _MINUTE + found.get("s", 0) * 1000 + found.get("S", 0)

    def _format_at(self, moment: int, offset: int) -> str:
        days, rest = divmod(moment + offset * _MINUTE, DAY_MS)
        year, month, day = calendar_day(days)
        hour = rest // (60 * _MINUTE)
        numbers = {
            "y": year,
            "M": month,
            "d": day,
            "D": days - _days(year, 1, 1) + 1,
            "u": _weekday(days),
            "H": hour,
            "k": hour or 24,
            "K": hour % 12,
            "h": hour % 12 or 12,
            "m": rest // _MINUTE % 60,
            "s": rest // 1000 % 60,
            "S": rest % 1000,
        }
        start = self._century_start
        in_century = start <= (year, month, day) < (start[0] + 100, *start[1:])

        def field(letter: str, count: int) -> str:
            if letter in "zZX":
                return _zone_text(offset, letter, count)
            if letter == "a":
                return "PM" if hour >= 12 else "AM"
            if not _is_number((letter, count)):
                name = _MONTHS[month - 1] if letter == "M" else _WEEKDAYS[numbers["u"] - 1]
                return name if count > 3 else name[:3]
            if letter == "y" and count <= 2:
                return f"{year % 100:02}" if count == 2 and in_century else f"{year:04}"
            return f"{numbers[letter]:0{count}}"

        return "".join(part if isinstance(part, str) else field(*part) for part in self._parts)


@functools.lru_cache(maxsize=256)
def date_format(pattern: str) -> DateFormat:
    return DateFormat(pattern)


def writable_moment(moment: float, pattern: str) -> float:
    """The moment, cut down to the finest unit that the pattern holds; NaN if none does."""
    exact = np.datetime64(math.floor(moment), "ms")
    for unit in ("ms", "s", "m", "h", "D", "M", "Y"):
        coarser = float(exact.astype(f"datetime64[{unit}]").astype(exact.dtype).astype(np.int64))
        with suppress(DataError):
            date_format(pattern).format(coarser)
            return coarser
    return math.nan


def _is_number(part: tuple[str, int] | str) -> bool:
    return not isinstance(part, str) and part[0] in _RANGES and (part[0] != "M" or part[1] < 3)


def _regex(part: tuple[str, int] | str, follower: tuple[str, int] | str) -> str:
    if isinstance(part, str):
        return re.escape(part)
    letter, count = part
    if _is_number(part):
        body = rf"\d{{1,{count if _is_number(follower) else 18}}}+"
    elif letter in "ME":
        names = _MONTHS if letter == "M" else _WEEKDAYS
        body = "(?i:" + "|".join([*names, *(name[:3] for name in names)]) + ")"
    elif letter == "a":
        body = "(?i:am|pm)"
    else:
        body = _HOUR_ZONE if part == ("X", 1) else _ZONE
    return rf"[ \t]*+({body})"


def _hour(found: dict[str, int]) -> int:
    """The hour of the day, on which the fields of both clocks must agree."""
    hour = found.get("H", found.get("h", 0) % 12 + found.get("a", 0)) % 24
    if found.get("h", hour) % 12 != hour % 12 or found.get("a", hour) // 12 != hour // 12:
        raise ValueError("H is the hour of a 24-hour clock; with AM and PM, the hour is h")
    return hour


def _zone_minutes(text: str) -> int:
    if text in _ZONE_HOURS:
        return _ZONE_HOURS[text] * 60
    offset = re.fullmatch(r"(?:GMT)?([+-])([01]?\d|2[0-3]):?([0-5]\d)?", text)
    if not offset:
        raise ValueError(f"the time zone {text} is unknown; write it like +02:00")
    return int(offset[1] + "1") * (int(offset[2]) * 60 + int(offset[3] or 0))


def _zone_text(offset: int, letter: str, count: int) -> str:
    if not offset and letter != "Z":
        return "Z" if letter == "X" else "UTC"
    hours, minutes = f"{'-' if offset < 0 else '+'}{abs(offset) // 60:02}", f"{abs(offset) % 60:02}"
    if letter != "X" or count == 2:
        return hours + minutes
    return hours if count == 1 else f"{hours}:{minutes}"


def _weekday(days: int) -> int:
    return (days + _EPOCH - 1) % 7 + 1


def _days(year: int, month: int, day: int) -> int:
    """Days since the epoch."""
    if (year, month, day) >= _FIRST_GREGORIAN.timetuple()[:3]:
        return datetime.date(year, month, day).toordinal() - _EPOCH
    # Years 1 to 4 have the Julian leap year in the right place, and the calendar repeats them.
    cycles, year_in_cycle = divmod(year - 1, 4)
    ordinal = datetime.date(year_in_cycle + 1, month, day).toordinal() + cycles * _JULIAN_CYCLE - 2
    if ordinal >= _FIRST_GREGORIAN.toordinal():
        raise ValueError("the calendar skipped that day")
    return ordinal - _EPOCH


def calendar_day(days: int) -> tuple[int, int, int]:
    ordinal, cycles = days + _EPOCH, 0
    if ordinal < _FIRST_GREGORIAN.toordinal():
        cycles, ordinal = divmod(ordinal + 1, _JULIAN_CYCLE)
        ordinal += 1
    date = datetime.date.fromordinal(ordinal)
    return date.year + 4 * cycles, date.month, date.day
