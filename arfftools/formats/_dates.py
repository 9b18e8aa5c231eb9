# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
# mypy: allow-untyped-decorators
"""The loops of `date_columns.py`: dates in and out of text, without the GIL.

They know the Gregorian calendar from 1583 to 9999. Compiled where possible.
"""

import cython

# The quantities, by their letters in a pattern. The last stands for literal text.
QUANTITIES = "yMdHhamsSuz'"
_YEAR = cython.declare(cython.int, 0)
_MONTH = cython.declare(cython.int, 1)
_DAY = cython.declare(cython.int, 2)
_HOUR = cython.declare(cython.int, 3)
_CLOCK_HOUR = cython.declare(cython.int, 4)  # 1 to 12
_HALF_DAY = cython.declare(cython.int, 5)  # 0 or 12
_MINUTE = cython.declare(cython.int, 6)
_SECOND = cython.declare(cython.int, 7)
_MILLISECOND = cython.declare(cython.int, 8)
_WEEKDAY = cython.declare(cython.int, 9)
_ZONE = cython.declare(cython.int, 10)

_NAN = cython.declare(cython.double, float("nan"))
_FIRST_MOMENT = cython.declare(cython.double, -12_212_553_600_000.0)  # of 1583
_LAST_MOMENT = cython.declare(cython.double, 253_402_300_799_999.0)  # of 9999

# The columns of `parts`: the fields of `date_columns.Part`, with its words as a span of `words`.
_QUANTITY = cython.declare(cython.int, 0)
_WIDTH = cython.declare(cython.int, 1)
_FEWEST_DIGITS = cython.declare(cython.int, 2)
_MOST_DIGITS = cython.declare(cython.int, 3)
_LEAST = cython.declare(cython.int, 4)
_MOST = cython.declare(cython.int, 5)
_IS_FRACTION = cython.declare(cython.int, 6)
_FIRST_WORD = cython.declare(cython.int, 7)
_END_WORD = cython.declare(cython.int, 8)


@cython.final
@cython.cclass
class Layout:
    """A pattern as parts, each a number or one of some words. Threads may not share one."""

    parts: cython.int[:, ::1]
    words: cython.int[:, ::1]  # for each: its start and end in `letters`, and its value
    letters: cython.const[cython.uchar][::1]  # type: ignore[valid-type]
    values: cython.longlong[::1]  # of the date in hand, for each quantity

    def __init__(self, parts: object, words: object, letters: bytes, values: object) -> None:
        self.parts = parts
        self.words = words
        self.letters = letters
        self.values = values

    def parse(
        self,
        text: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
        starts: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
        ends: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
        moments: cython.double[::1],
    ) -> None:
        """Read each cell, or give NaN for it."""
        row: cython.Py_ssize_t
        part: cython.Py_ssize_t
        at: cython.Py_ssize_t
        end: cython.Py_ssize_t
        with cython.nogil:
            self._split(0)  # what the pattern lacks is as in 1970-01-01T00:00
            self.values[_WEEKDAY] = 0
            for row in range(starts.shape[0]):
                at = starts[row]
                end = ends[row]
                for part in range(self.parts.shape[0]):
                    if self.parts[part, _WIDTH]:
                        at = self._read_number(text, at, end, part)
                    else:
                        at = self._read_word(text, at, end, part)
                    if at < 0:
                        break
                moments[row] = self._moment() if at == end else _NAN

    def format(
        self,
        moments: cython.const[cython.double][:],  # type: ignore[valid-type]
        text: cython.uchar[::1],
        offsets: cython.Py_ssize_t[::1],
    ) -> None:
        """Write each moment, in UTC. Only reading the text back shows whether it holds it."""
        row: cython.Py_ssize_t
        part: cython.Py_ssize_t
        at: cython.Py_ssize_t = 0
        offsets[0] = 0
        with cython.nogil:
            for row in range(moments.shape[0]):
                if _FIRST_MOMENT <= moments[row] <= _LAST_MOMENT:
                    self._split(cython.cast(cython.longlong, moments[row]))
                    for part in range(self.parts.shape[0]):
                        if self.parts[part, _WIDTH]:
                            at = self._write_number(text, at, part)
                        else:
                            at = self._write_word(text, at, part)
                offsets[row + 1] = at

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _read_number(
        self,
        text: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
        part: cython.Py_ssize_t,
    ) -> cython.Py_ssize_t:
        """Store the part's value and return where it ends, or -1."""
        at: cython.Py_ssize_t = start
        value: cython.longlong = 0
        _digit: cython.Py_ssize_t
        end = min(end, start + self.parts[part, _MOST_DIGITS])
        while at < end and 48 <= text[at] <= 57:
            value = 10 * value + (text[at] - 48)
            at += 1
        if self.parts[part, _IS_FRACTION]:  # a fraction is cut or padded to three digits
            for _digit in range(3, at - start):
                value //= 10
            for _digit in range(at - start, 3):
                value *= 10
        self.values[self.parts[part, _QUANTITY]] = value
        if at - start < self.parts[part, _FEWEST_DIGITS]:
            return -1
        return at if self.parts[part, _LEAST] <= value <= self.parts[part, _MOST] else -1

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _read_word(
        self,
        text: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
        part: cython.Py_ssize_t,
    ) -> cython.Py_ssize_t:
        word: cython.Py_ssize_t
        at: cython.Py_ssize_t
        letter: cython.Py_ssize_t
        for word in range(self.parts[part, _FIRST_WORD], self.parts[part, _END_WORD]):
            at = start
            letter = self.words[word, 0]
            while letter < self.words[word, 1] and at < end and text[at] == self.letters[letter]:
                at += 1
                letter += 1
            if letter == self.words[word, 1]:
                self.values[self.parts[part, _QUANTITY]] = self.words[word, 2]
                return at
        return -1

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _write_number(
        self, text: cython.uchar[::1], at: cython.Py_ssize_t, part: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        value: cython.uint = self.values[self.parts[part, _QUANTITY]]
        digits: cython.int = 1 + (value >= 10) + (value >= 100) + (value >= 1000)
        end: cython.Py_ssize_t = at + max(digits, self.parts[part, _WIDTH])
        place: cython.Py_ssize_t
        for place in range(end - 1, at - 1, -1):
            text[place] = 48 + value % 10
            value //= 10
        return end

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _write_word(
        self, text: cython.uchar[::1], at: cython.Py_ssize_t, part: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        word: cython.Py_ssize_t
        letter: cython.Py_ssize_t
        for word in range(self.parts[part, _FIRST_WORD], self.parts[part, _END_WORD]):
            if self.words[word, 2] == self.values[self.parts[part, _QUANTITY]]:
                for letter in range(self.words[word, 0], self.words[word, 1]):
                    text[at] = self.letters[letter]
                    at += 1
                break
        return at

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _moment(self) -> cython.double:
        """Join the values into epoch milliseconds; NaN if there is no such day."""
        year: cython.int = self.values[_YEAR]
        month: cython.int = self.values[_MONTH]
        day: cython.int = self.values[_DAY]
        days: cython.longlong = _month_start(year, month) + day - 1
        if day > 28 and days >= _month_start(year, month + 1):
            return _NAN
        if self.values[_WEEKDAY] and self.values[_WEEKDAY] != _weekday(days):
            return _NAN
        hour: cython.longlong = self.values[_HOUR] + self.values[_HALF_DAY]
        hour += self.values[_CLOCK_HOUR] % 12
        minutes: cython.longlong = (days * 24 + hour) * 60 + self.values[_MINUTE]
        seconds: cython.longlong = (minutes - self.values[_ZONE]) * 60 + self.values[_SECOND]
        return seconds * 1000 + self.values[_MILLISECOND]

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _split(self, moment: cython.longlong) -> cython.void:
        """Part epoch milliseconds into the values, by Hinnant's `civil_from_days`."""
        # Counted from 1 March of the year 0, all is positive and a leap day ends its year.
        since: cython.ulonglong = moment + 719_468 * cython.cast(cython.longlong, 86_400_000)
        days: cython.uint = since // 86_400_000
        time: cython.uint = since % 86_400_000
        in_era: cython.uint = days % 146_097  # the days in 400 years
        year: cython.uint = (in_era - in_era // 1460 + in_era // 36_524 - in_era // 146_096) // 365
        in_year: cython.uint = in_era - (365 * year + year // 4 - year // 100)
        month: cython.uint = (5 * in_year + 2) // 153
        hour: cython.uint = time // 3_600_000
        self.values[_YEAR] = days // 146_097 * 400 + year + (month >= 10)
        self.values[_MONTH] = (month + 2) % 12 + 1
        self.values[_DAY] = in_year - (153 * month + 2) // 5 + 1
        self.values[_WEEKDAY] = _weekday(cython.cast(cython.longlong, days) - 719_468)
        self.values[_HOUR] = hour
        self.values[_CLOCK_HOUR] = (hour + 11) % 12 + 1
        self.values[_HALF_DAY] = hour // 12 * 12
        self.values[_MINUTE] = time // 60_000 % 60
        self.values[_SECOND] = time // 1000 % 60
        self.values[_MILLISECOND] = time % 1000


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _month_start(year: cython.uint, month: cython.uint) -> cython.longlong:
    """Count the days from 1970 to the month's first. Month 13 is the next January."""
    year -= month < 3
    days: cython.longlong = 365 * year + year // 4 - year // 100 + year // 400
    return days + (153 * (month + 9 if month < 3 else month - 3) + 2) // 5 - 719_468


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _weekday(days: cython.longlong) -> cython.longlong:
    """Give 1 for a Monday. The weeks that are added keep the count positive."""
    return (days + 3 + 7 * 30_000) % 7 + 1
