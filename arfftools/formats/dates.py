"""Dates in the patterns of Java's SimpleDateFormat, held as epoch milliseconds in UTC."""

import datetime
import functools
import itertools
import math
import re
from contextlib import suppress

import numpy as np

from arfftools.data.core.conversions import DAY_MS
from arfftools.formats.date_fields import Field, mended, split_pattern
from arfftools.formats.time_zones import zone_minutes, zone_text
from arfftools.support.errors import DataError, quoted
from arfftools.support.weka_mode import is_weka_mode

MINUTE_MS = 60_000

_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August"),
    *("September", "October", "November", "December"),
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_ZONE = r"(?:GMT)?[+-]\d\d?(?::?\d\d)?|[A-Z]{1,5}"
_HOUR_ZONE = r"[+-]\d\d?|[A-Z]{1,5}"  # a single X has no minutes
_ZONE_LETTERS = ("z", "Z", "X")
_RANGES = {
    "y": range(1, 10_000),
    "M": range(1, 13),
    "d": range(1, 32),
    "D": range(1, 367),
    "u": range(1, 8),
    "H": range(24),
    "k": range(1, 25),
    "K": range(12),
    "h": range(1, 13),
    "m": range(60),
    "s": range(60),
    "S": range(1000),
}
# The letters whose values are kept under another's.
_SAME_QUANTITY = {"k": "H", "K": "h", "E": "u", "Z": "z", "X": "z"}
_MOST_DIGITS = 18
# ISO's patterns with the shapes of their texts, which the standard library reads and writes faster.
_ISO_SHAPES = {
    pattern: re.compile(re.sub("[yMdHmsS]", r"\\d", re.escape(pattern).replace("'", "")), re.ASCII)
    for pattern in (
        "yyyy-MM-dd",
        "yyyy-MM-dd'T'HH:mm:ss",
        "yyyy-MM-dd HH:mm:ss",
        "yyyy-MM-dd'T'HH:mm:ss.SSS",
        "yyyy-MM-dd HH:mm:ss.SSS",
    )
}
_EPOCH = datetime.datetime(1970, 1, 1)
_EPOCH_ORDINAL = _EPOCH.toordinal()
_MILLISECOND = datetime.timedelta(milliseconds=1)
_FIRST_GREGORIAN_DAY = (1582, 10, 15)  # Java's calendar is Julian before this
_FIRST_GREGORIAN_ORDINAL = datetime.date(*_FIRST_GREGORIAN_DAY).toordinal()
_JULIAN_CYCLE = 1461  # days in four years
_YEARS_BACK = 80  # a two-digit year lies in the century that began this long ago
# Java refuses an offset outside these.
_QUARTER_HOURS = sorted(range(14 * 60, -13 * 60 - 1, -15), key=abs)


class DateFormat:
    """Reads and writes the dates of one pattern.

    `pattern` is the given one with its slips mended. With `as_weka` it is taken to the letter, as
    Java takes it: then `.5` seconds are 5 ms, and `19` under yyyy is the year 19.
    """

    def __init__(self, pattern: str, as_weka: bool = False) -> None:
        self.pattern = pattern if as_weka else mended(pattern)
        self._as_weka = as_weka
        self._fields, self._ending = split_pattern(self.pattern)
        self.regex = _regex(self._fields, self._ending)
        self._has_zone = any(field.letter in _ZONE_LETTERS for field in self._fields)
        self._iso_shape = _ISO_SHAPES.get(self.pattern.removesuffix("XXX"))
        self._iso_zone = "Z" if self._has_zone else ""
        today = datetime.date.today()
        self._century_start = (today.year - _YEARS_BACK, today.month, today.day)

    @property
    def takes_minutes_for_month(self) -> bool:
        """True of dd.mm.yyyy, which Java reads without complaint as a time in January."""
        letters = {field.letter for field in self._fields}
        return "m" in letters and bool(letters & {"y", "d"}) and not letters & {"M", "D"}

    @functools.cached_property
    def has_short_fraction(self) -> bool:
        """True of ss.S and ss.SS, under which Java writes .50 for 50 ms, and others for 500."""
        return any(self._is_fraction(field) and field.width < 3 for field in self._fields)

    def parse(self, text: str) -> tuple[float, str]:
        """Give the moment, and any text after the pattern's end."""
        if (moment := self._iso_moment(text)) is not None:
            return moment, ""
        match = self.regex.match(text)
        if not match:
            raise DataError(
                f"the date {quoted(text)} does not fit the pattern {quoted(self.pattern)}"
            )
        try:
            return float(self._moment(match.groups())), text[match.end() :]
        except DataError as error:
            raise DataError(f"the date {quoted(text)} {error.cause}") from None
        except ValueError as error:
            raise DataError(f"the date {quoted(text)} is impossible: {error}") from None

    def format(self, moment: float) -> str:
        """Give text that reads back as this very moment."""
        if (text := self._iso_text(moment)) is not None:
            return text
        # "2021-03-04+02:00" cannot be written in UTC, so other offsets are tried after it.
        for offset in _QUARTER_HOURS if self._has_zone else [0]:
            with suppress(ValueError, OverflowError):
                text = self._format_at(int(moment), offset)
                if self.parse(text) == (moment, ""):
                    return text
        raise DataError(f"the date pattern {quoted(self.pattern)} cannot hold {moment:.0f} ms")

    def _iso_moment(self, text: str) -> float | None:
        """Read ISO's patterns quickly. None leaves the text, and any fault, to the general way."""
        if self._iso_shape is None or not text.endswith(self._iso_zone):
            return None
        text = text.removesuffix(self._iso_zone)
        # Newer Pythons take 24:00, and Java does not.
        if not self._iso_shape.fullmatch(text) or text[11:13] == "24":
            return None
        try:
            moment = datetime.datetime.fromisoformat(text)
        except ValueError:
            return None
        is_gregorian = moment.year > _FIRST_GREGORIAN_DAY[0]
        return float((moment - _EPOCH) // _MILLISECOND) if is_gregorian else None

    def _iso_text(self, moment: float) -> str | None:
        """Write ISO's patterns quickly. None leaves the moment to the general way."""
        if self._iso_shape is None:
            return None
        try:
            exact = _EPOCH + int(moment) * _MILLISECOND
        except (ValueError, OverflowError):
            return None
        length = len(self.pattern.removesuffix("XXX").replace("'", ""))
        separator = "T" if "T" in self.pattern else " "
        text = exact.isoformat(separator, "milliseconds")[:length] + self._iso_zone
        return text if self._iso_moment(text) == moment else None

    def _is_fraction(self, field: Field) -> bool:
        return field.letter == "S" and field.before in (".", ",") and not self._as_weka

    def _moment(self, texts: tuple[str, ...]) -> int:
        values: dict[str, int] = {}
        has_short_year = False
        for field, text in zip(self._fields, texts, strict=True):
            quantity = _SAME_QUANTITY.get(field.letter, field.letter)
            if field.letter == "y" and field.width <= 2 and len(text) == 2:
                has_short_year = True
                value = int(text)
            else:
                value = self._value(field, text)
            if values.get(quantity, value) != value and not self._as_weka:
                raise ValueError(f"the pattern has {field.letter} twice, and the two values differ")
            values[quantity] = value
        if has_short_year:
            values["y"] = self._full_year(values)
        minutes = _hour(values) * 60 + values.get("m", 0) - values.get("z", 0)
        milliseconds = values.get("s", 0) * 1000 + values.get("S", 0)
        return _day(values) * DAY_MS + minutes * MINUTE_MS + milliseconds

    def _value(self, field: Field, text: str) -> int:
        if field.letter in _ZONE_LETTERS:
            return zone_minutes(text)
        if field.letter == "a":
            return 12 if text.lower() == "pm" else 0
        if not text.isdigit():
            names = _MONTHS if field.letter == "M" else _WEEKDAYS
            return [name[:3] for name in names].index(text[:3].title()) + 1
        if self._is_fraction(field):
            return fraction_in_milliseconds(text)
        if field.letter == "y" and len(text) <= 2 and not self._as_weka:
            raise DataError(
                "has a short year; write it in full, or give the pattern yy, which reads both "
                "19 and 2019 as 2019"
            )
        if int(text) not in _RANGES[field.letter]:
            raise ValueError(f"{text} is out of range for {field.letter * field.width}")
        return int(text)

    def _full_year(self, values: dict[str, int]) -> int:
        year = self._century_start[0] // 100 * 100 + values["y"]
        is_too_early = (year, values.get("M", 1), values.get("d", 1)) < self._century_start
        return year + 100 if is_too_early else year

    def _format_at(self, moment: int, offset: int) -> str:
        """Write the moment as it shows on a clock that is `offset` minutes ahead of UTC."""
        days, milliseconds = divmod(moment + offset * MINUTE_MS, DAY_MS)
        year, month, day = calendar_day(days)
        hour = milliseconds // (60 * MINUTE_MS)
        values = {
            "y": year,
            "M": month,
            "d": day,
            "D": days - days_since_epoch(year, 1, 1) + 1,
            "u": _weekday(days),
            "H": hour,
            "k": hour or 24,
            "K": hour % 12,
            "h": hour % 12 or 12,
            "m": milliseconds // MINUTE_MS % 60,
            "s": milliseconds // 1000 % 60,
            "S": milliseconds % 1000,
            "z": offset,
        }
        texts = (field.before + self._field_text(field, values) for field in self._fields)
        return "".join(texts) + self._ending

    def _field_text(self, field: Field, values: dict[str, int]) -> str:
        if field.letter in _ZONE_LETTERS:
            return zone_text(values["z"], field.letter, field.width)
        if field.letter == "a":
            return "PM" if values["H"] >= 12 else "AM"
        if not _is_number(field):
            name = _MONTHS[values["M"] - 1] if field.letter == "M" else _WEEKDAYS[values["u"] - 1]
            return name if field.width > 3 else name[:3]
        value = values[field.letter]
        if self._is_fraction(field):
            return f"{value:03}"  # three digits mean the same to Java, whatever the pattern has
        if field.letter != "y":
            return f"{value:0{field.width}}"
        if field.width == 2 and self._full_year(values | {"y": value % 100}) == value:
            return f"{value % 100:02}"
        return f"{value:0{field.width if field.width > 2 else 4}}"


_cached_format = functools.lru_cache(maxsize=256)(DateFormat)


def date_format(pattern: str, as_weka: bool = False) -> DateFormat:
    """Give the pattern's format. Under ``arfftools weka`` it is always taken as Java takes it."""
    return _cached_format(pattern, as_weka or is_weka_mode())


def writable_moment(moment: float, pattern: str) -> float:
    """Cut the moment down to the finest unit that the pattern holds; NaN if none does."""
    exact = np.datetime64(math.floor(moment), "ms")
    for unit in ("ms", "s", "m", "h", "D", "M", "Y"):
        coarser = float(exact.astype(f"datetime64[{unit}]").astype(exact.dtype).astype(np.int64))
        with suppress(DataError):
            date_format(pattern).format(coarser)
            return coarser
    return math.nan


def fraction_in_milliseconds(digits: str) -> int:
    """Read the digits after the seconds' point, down to the millisecond."""
    return int(digits[:3].ljust(3, "0"))


def days_since_epoch(year: int, month: int, day: int) -> int:
    """Count the days since 1970 in Java's calendar. ValueError if it has no such day."""
    if (year, month, day) >= _FIRST_GREGORIAN_DAY:
        return datetime.date(year, month, day).toordinal() - _EPOCH_ORDINAL
    if year < 1:
        raise ValueError("there is no year 0")
    # Years 1 to 4 have the Julian leap year in the right place, and the calendar repeats them.
    cycles, year_in_cycle = divmod(year - 1, 4)
    ordinal = datetime.date(year_in_cycle + 1, month, day).toordinal() + cycles * _JULIAN_CYCLE - 2
    if ordinal >= _FIRST_GREGORIAN_ORDINAL:
        raise ValueError("the calendar skipped that day")
    return ordinal - _EPOCH_ORDINAL


def calendar_day(days: int) -> tuple[int, int, int]:
    """Give the year, month and day: the inverse of `days_since_epoch`."""
    ordinal = days + _EPOCH_ORDINAL
    cycles = 0
    if ordinal < _FIRST_GREGORIAN_ORDINAL:
        cycles, day_in_cycle = divmod(ordinal + 1, _JULIAN_CYCLE)
        ordinal = day_in_cycle + 1
    date = datetime.date.fromordinal(ordinal)
    return date.year + 4 * cycles, date.month, date.day


def _is_number(field: Field) -> bool:
    return field.letter in _RANGES and (field.letter != "M" or field.width < 3)


def _regex(fields: list[Field], ending: str) -> re.Pattern[str]:
    """Build the expression that has a group for each field."""
    parts = []
    for field, following in itertools.zip_longest(fields, fields[1:]):
        abuts_number = following is not None and not following.before and _is_number(following)
        parts.append(rf"{re.escape(field.before)}[ \t]*+({_field_regex(field, abuts_number)})")
    return re.compile("".join(parts) + re.escape(ending), re.ASCII)


def _field_regex(field: Field, abuts_number: bool) -> str:
    if _is_number(field):
        return rf"\d{{1,{field.width if abuts_number else _MOST_DIGITS}}}+"
    if field.letter in "ME":
        names = _MONTHS if field.letter == "M" else _WEEKDAYS
        return "(?i:" + "|".join([*names, *(name[:3] for name in names)]) + ")"
    if field.letter == "a":
        return "(?i:am|pm)"
    return _HOUR_ZONE if (field.letter, field.width) == ("X", 1) else _ZONE


def _day(values: dict[str, int]) -> int:
    """Give the day since the epoch, on which all the fields of the calendar must agree."""
    year = values.get("y", 1970)
    days = days_since_epoch(year, values.get("M", 1), values.get("d", 1))
    if "D" in values:
        days = days_since_epoch(year, 1, 1) + values["D"] - 1
        counted_year, month, day = calendar_day(days)
        if (counted_year, month, day) != (year, values.get("M", month), values.get("d", day)):
            raise ValueError("D is the day of the year; the day of the month is d")
    if "u" in values and "d" not in values and "D" not in values:
        days += (values["u"] - _weekday(days)) % 7
    if values.get("u", _weekday(days)) != _weekday(days):
        raise ValueError("it falls on another day of the week")
    return days


def _hour(values: dict[str, int]) -> int:
    """Give the hour of the day, on which the fields of both clocks must agree."""
    hour = values.get("H", values.get("h", 0) % 12 + values.get("a", 0)) % 24
    if values.get("h", hour) % 12 != hour % 12 or values.get("a", hour) // 12 != hour // 12:
        raise ValueError("H is the hour of a 24-hour clock; with AM and PM, the hour is h")
    return hour


def _weekday(days: int) -> int:
    return (days + _EPOCH_ORDINAL - 1) % 7 + 1
