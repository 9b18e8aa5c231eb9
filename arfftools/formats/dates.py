"""Dates in the patterns of Java's SimpleDateFormat, held as epoch milliseconds in UTC."""

import datetime
import functools
import itertools
import math
import re
from contextlib import suppress

import numpy as np

from arfftools.data.core.conversions import DAY_MS
from arfftools.data.core.matrix import Floats
from arfftools.data.core.strings import Strings
from arfftools.formats.date_columns import FIRST_YEAR, LETTERS, DateColumns, Part
from arfftools.formats.date_fields import Field, mended, split_pattern
from arfftools.formats.time_zones import QUARTER_HOURS, zone_minutes, zone_text, zone_words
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
_EPOCH_ORDINAL = datetime.date(1970, 1, 1).toordinal()
_FIRST_GREGORIAN_DAY = (1582, 10, 15)  # Java's calendar is Julian before this
_FIRST_GREGORIAN_ORDINAL = datetime.date(*_FIRST_GREGORIAN_DAY).toordinal()
_JULIAN_CYCLE = 1461  # days in four years
_YEARS_BACK = 80  # a two-digit year lies in the century that began this long ago
_DATES_REMEMBERED = 2**14


class DateFormat:
    """Reads and writes the dates of one pattern.

    `pattern` is the given one with its slips mended. With `as_weka` it is taken to the letter, as
    Java takes it: then `.5` seconds are 5 ms, and `19` under yyyy is the year 19. With `in_arff`,
    only the first of those holds: ARFF's patterns are Java's.
    """

    def __init__(self, pattern: str, as_weka: bool = False, in_arff: bool = False) -> None:
        self.pattern = pattern if as_weka else mended(pattern)
        self._as_weka = as_weka
        self._in_arff = in_arff
        self._fields, self._ending = split_pattern(self.pattern)
        self.regex = _regex(self._fields, self._ending)
        self._has_zone = any(field.letter in _ZONE_LETTERS for field in self._fields)
        today = datetime.date.today()
        self._century_start = (today.year - _YEARS_BACK, today.month, today.day)
        self._cached_parse = functools.lru_cache(_DATES_REMEMBERED)(self._parse)
        self._cached_format = functools.lru_cache(_DATES_REMEMBERED)(self.format)

    @property
    def takes_minutes_for_month(self) -> bool:
        """True of dd.mm.yyyy, which Java reads without complaint as a time in January."""
        letters = {field.letter for field in self._fields}
        return "m" in letters and bool(letters & {"y", "d"}) and not letters & {"M", "D"}

    def parse(self, text: str) -> tuple[float, str]:
        """Give the moment, and any text after the pattern's end."""
        return self._cached_parse(text)

    def parse_column(self, texts: Strings) -> Floats:
        """Read the texts that plainly fit, and give NaN for the others, which `parse` may read."""
        return self._columns.parse(texts) if self._columns else np.full(len(texts), np.nan)

    def format_column(self, moments: Floats) -> Strings:
        """Do as `format` does for each moment. NaN is missing."""
        codes, first_rows = Strings.from_records(moments).codes()
        distinct = moments[first_rows]  # days recur, and are far cheaper to find than to write
        if self._columns:
            texts = self._columns.format(distinct)
        else:
            texts = Strings.of([None])[np.zeros(len(distinct), np.intp)]
        left = np.flatnonzero(texts.is_missing & ~np.isnan(distinct))
        if len(left):
            written = Strings.of(map(self._cached_format, distinct[left].tolist()))
            texts = texts.replaced(left, written)
        return texts[codes]

    def _parse(self, text: str) -> tuple[float, str]:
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
        # "2021-03-04+02:00" cannot be written in UTC, so other offsets are tried after it.
        for offset in QUARTER_HOURS if self._has_zone else [0]:
            with suppress(ValueError, OverflowError):
                text = self._format_at(int(moment), offset)
                if self.parse(text) == (moment, ""):
                    return text
        raise DataError(f"the date pattern {quoted(self.pattern)} cannot hold {moment:.0f} ms")

    @functools.cached_property
    def _columns(self) -> DateColumns | None:
        """Build the compiled reader and writer, if the pattern is plain enough for it."""
        if not _is_plain(self._fields, self._ending):
            return None
        parts = []
        for field, following in itertools.zip_longest(self._fields, self._fields[1:]):
            if field.before:
                parts.append(Part.literal(field.before))
            parts.append(self._part(field, _abuts_number(following)))
        return DateColumns([*parts, Part.literal(self._ending)] if self._ending else parts)

    def _part(self, field: Field, abuts_number: bool) -> Part:
        quantity = _SAME_QUANTITY.get(field.letter, field.letter)
        if words := self._words(field):
            expression = re.compile(_field_regex(field, abuts_number))
            return Part(quantity, words=[word for word in words if expression.fullmatch(word[0])])
        most_digits = min(field.width, _MOST_DIGITS) if abuts_number else _MOST_DIGITS
        allowed = _RANGES[field.letter]
        part = Part(quantity, field.width, 1, most_digits, allowed[0], allowed[-1])
        if self._is_fraction(field):
            part = part._replace(width=3, is_fraction=True)
            if self._in_arff:  # where Java's count may differ, `_milliseconds` decides
                part = part._replace(fewest_digits=3)
                if field.width < 3:
                    part = part._replace(most_digits=min(3, most_digits))
        return part._replace(least=FIRST_YEAR) if field.letter == "y" else part

    def _words(self, field: Field) -> list[tuple[str, int]]:
        """List the texts of a field that is read from a list, each with its value."""
        if field.letter in _ZONE_LETTERS:
            return zone_words(field.letter, field.width)
        if (field.letter, field.width) == ("y", 2):
            # In the year where the century begins, the day decides which century is meant.
            first = self._century_start[0]
            return [(f"{year % 100:02}", year) for year in range(first + 99, first, -1)]
        if _is_number(field):
            return []
        values = {"a": (0, 12), "M": _RANGES["M"], "E": _RANGES["u"]}[field.letter]
        words = [(self._field_text(field, dict.fromkeys("HMu", value)), value) for value in values]
        return [
            (case(word), value) for case in (str, str.upper, str.lower) for word, value in words
        ]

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
            return self._milliseconds(field, text)
        if field.letter == "y" and len(text) <= 2 and not self._as_weka:
            raise DataError(
                "has a short year; write it in full, or give the pattern yy, which reads both "
                "19 and 2019 as 2019"
            )
        if int(text) not in _RANGES[field.letter]:
            raise ValueError(f"{text} is out of range for {field.letter * field.width}")
        return int(text)

    def _milliseconds(self, field: Field, digits: str) -> int:
        """Read the digits after the seconds' point. Java takes them for a count."""
        fraction = fraction_in_milliseconds(digits)
        count = int(digits)
        if not self._in_arff or count == fraction or count not in _RANGES["S"]:
            return fraction
        if field.width < 3:  # Java writes .5 for 5 ms, and all others for 500
            raise DataError(
                f"may end in a fraction of a second or, under {quoted(self.pattern)}, in Java's "
                "count of milliseconds; pad it with zeros to three digits, on the right for a "
                "fraction and on the left for a count"
            )
        return count if field.width == 3 and len(digits) < 3 else fraction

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


def date_format(pattern: str, as_weka: bool = False, in_arff: bool = False) -> DateFormat:
    """Give the pattern's format. Under ``arfftools weka`` it is always taken as Java takes it."""
    return _cached_format(pattern, as_weka or is_weka_mode(), in_arff)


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


def _abuts_number(following: Field | None) -> bool:
    return following is not None and not following.before and _is_number(following)


def _is_plain(fields: list[Field], ending: str) -> bool:
    """Tell whether each field says a thing of its own, and clearly ends."""
    quantities = {_SAME_QUANTITY.get(field.letter, field.letter) for field in fields}
    if not fields or len(quantities) < len(fields) or not quantities <= LETTERS:
        return False
    if "H" in quantities and quantities & {"h", "a"}:
        return False
    if "u" in quantities and "d" not in quantities:
        return False
    literals = [*(field.before for field in fields[1:]), ending]
    for field, after in zip(fields, literals, strict=True):
        is_last = field is fields[-1] and not ending
        if field.letter in _ZONE_LETTERS and not (is_last or after.startswith(" ")):
            return False
        if field.letter in "kK" or after[:1].isdigit():
            return False
    return True


def _regex(fields: list[Field], ending: str) -> re.Pattern[str]:
    """Build the expression that has a group for each field."""
    parts = []
    for field, following in itertools.zip_longest(fields, fields[1:]):
        expression = _field_regex(field, _abuts_number(following))
        parts.append(rf"{re.escape(field.before)}[ \t]*+({expression})")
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
