# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
# mypy: allow-untyped-decorators
"""Splitting CSV's rows as Python's csv module does, and reading their plain numbers.

Compiled where possible. Every text must end with a line end.
"""

from typing import Any

import cython

if cython.compiled:
    from cython.cimports.arfftools.formats._numerals import NumberScanner
    from cython.cimports.arfftools.support._spans import skip_plain
    from cython.cimports.libc.string import memchr
else:
    from arfftools.formats._numerals import NumberScanner
    from arfftools.support._spans import skip_plain

COMPILED = cython.compiled

_NAN = cython.declare(cython.double, float("nan"))
_SHORTEST_LONG_CODE = cython.declare(cython.double, 1e15)

# The bytes, as numbers so that C sees constants: 10 LF, 13 CR, 32 space, 43 +, 45 -, 46 .


@cython.final
@cython.cclass
class RowCutter:
    """Goes from quote to quote, to find where a text may be cut between rows."""

    text: cython.const[cython.uchar][::1]  # type: ignore[valid-type]
    size: cython.Py_ssize_t
    delimiter: cython.int
    quote: cython.int

    def __init__(self, text: bytes, delimiter: int, quote: int) -> None:
        self.text = text
        self.size = len(text)
        self.delimiter = delimiter
        self.quote = quote

    def last_row_end(self) -> tuple[int, bool] | None:
        """Find where the last whole row ends, and whether a cell holds a line end.

        None if text follows a closing quote.
        """
        closing: cython.Py_ssize_t = -1
        opening: cython.Py_ssize_t
        next_feed: cython.Py_ssize_t = -1
        next_return: cython.Py_ssize_t = -1
        long_cell_end: cython.Py_ssize_t = -1  # of the last cell that has several lines
        long_row_start: cython.Py_ssize_t = 0  # and of its row
        with cython.nogil:
            opening = self._opening_quote(0)
            while opening < self.size:
                closing = self._closing_quote(opening + 1)
                if next_feed < opening:
                    next_feed = self._find(10, opening)
                if next_return < opening:
                    next_return = self._find(13, opening)
                if min(next_feed, next_return) < closing:
                    while opening > long_cell_end and self.text[opening] not in (10, 13):
                        opening -= 1
                    if opening > long_cell_end:
                        long_row_start = opening + 1
                    long_cell_end = closing
                if closing == self.size or self.text[closing + 1] not in (self.delimiter, 10, 13):
                    break
                opening = self._opening_quote(closing + 1)
        if closing == self.size:
            return long_row_start, True
        return (self.size, long_cell_end >= 0) if opening == self.size else None

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _opening_quote(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Find the next quote that starts a cell. Anywhere else it is a letter like any other."""
        before: cython.Py_ssize_t
        at = self._find(self.quote, at)
        while at < self.size:
            before = at - 1
            while before >= 0 and self.text[before] == 32:
                before -= 1
            if before < 0 or self.text[before] in (self.delimiter, 10, 13):
                break
            at = self._find(self.quote, at + 1)
        return at

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _closing_quote(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        at = self._find(self.quote, at)
        while at < self.size and self.text[at + 1] == self.quote:
            at = self._find(self.quote, at + 2)
        return at

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _find(self, byte: cython.int, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Find the next such byte, or give the text's size."""
        if cython.compiled:
            first = cython.address(self.text[0])
            match = cython.cast(cython.p_uchar, memchr(first + at, byte, self.size - at))
            return match - first if match else self.size
        else:  # noqa: RET505
            place = self.text.find(byte, at)
            return place if place >= 0 else self.size


@cython.final
@cython.cclass
class Splitter(NumberScanner):  # type: ignore[misc]
    """One pass over `text`, in which it undoes doubled quotes. The caller sizes the outputs.

    `places` has, for each column, its row in `numbers`, or for a column of text, -1 less its row in
    `starts` and `ends`. A cell among the numbers that is no plain number is NaN there, and unless
    it is empty, has a row in `odd_cells`: its place, row, start and end. `point_gaps` may be empty;
    otherwise it gets the distance from each number's point to its end.
    """

    editable: cython.uchar[::1]  # the same memory as `text`
    delimiter: cython.int
    quote: cython.int
    places: cython.int[::1]
    header: cython.const[cython.uchar][::1]  # type: ignore[valid-type]
    header_offsets: cython.const[cython.Py_ssize_t][::1]  # type: ignore[valid-type]
    numbers: cython.double[:, ::1]
    starts: cython.Py_ssize_t[:, ::1]
    ends: cython.Py_ssize_t[:, ::1]
    odd_cells: cython.int[:, ::1]
    point_gaps: cython.int[:, ::1]
    start: cython.Py_ssize_t  # of the last cell, inside its quotes
    end: cython.Py_ssize_t
    is_number: cython.bint  # is the last cell just the number that was read?
    is_delimiter_in_numbers: cython.bint
    is_checked: cython.bint
    rows: cython.Py_ssize_t
    odd_count: cython.Py_ssize_t

    def __init__(
        self, text: memoryview, marks: tuple[int, int, int], places: Any, outputs: Any
    ) -> None:
        self.delimiter, self.quote, point = marks
        NumberScanner.__init__(self, text, point)
        self.editable = text
        self.places = places
        self.numbers, self.starts, self.ends, self.odd_cells, self.point_gaps = outputs
        self.is_delimiter_in_numbers = self.delimiter in (point, *b"0123456789+-eE")
        self.rows = 0
        self.odd_count = 0

    def split(self, header: Any, header_offsets: Any, is_checked: bool) -> tuple[int, int] | None:
        """Count the rows and the odd cells. Rows of empty cells are passed over.

        None if a row needs a closer look: it is short or long, its quotes are amiss, it may be all
        white space, or it has the header's cells. With `is_checked`, it can be none of these.
        """
        self.header = header
        self.header_offsets = header_offsets
        self.is_checked = is_checked
        size: cython.Py_ssize_t = len(self.text)
        at: cython.Py_ssize_t = 0
        with cython.nogil:
            while 0 <= at < size:
                at = at + 1 if self.text[at] in (10, 13) else self._row(at)
        return None if at < 0 else (self.rows, self.odd_count)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _row(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Store a row and give its end, or -1."""
        width: cython.Py_ssize_t = self.places.shape[0]
        column: cython.Py_ssize_t = 0
        place: cython.Py_ssize_t
        is_empty: cython.bint = not self.is_checked
        has_content: cython.bint = self.is_checked
        is_header: cython.bint = not self.is_checked and self.header_offsets.shape[0] > width
        while True:
            place = self.places[column] if column < width else -1
            at = self._cell(at, place >= 0)
            if at < 0:
                return -1
            if column >= width:
                if self.end > self.start:
                    return -1
            elif place >= 0:
                self._store_number(place)
            else:
                self.starts[-1 - place, self.rows] = self.start
                self.ends[-1 - place, self.rows] = self.end
            if not has_content and self.end > self.start:
                is_empty = False
                has_content = not self._may_start_with_space()
            if is_header and column < width:
                is_header = self._is_header_cell(column)
            column += 1
            if self.text[at] != self.delimiter:
                break
            at += 1
            if self.delimiter == 32:  # a run of spaces is one delimiter, and none at a line's end
                at = self._skip_spaces(at)
                if self.text[at] in (10, 13):
                    break
        if is_empty:
            return at
        if column < width or is_header or not has_content:
            return -1
        self.rows += 1
        return at

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _cell(self, at: cython.Py_ssize_t, may_be_number: cython.bint) -> cython.Py_ssize_t:
        """Find the cell at `at`. Give the delimiter or line end after it, or -1."""
        delimiter: cython.int = self.delimiter
        at = self._skip_spaces(at)
        number_end: cython.Py_ssize_t
        if self.text[at] == self.quote:
            self.start = at + 1
            number_end = self._plain_number(at + 1) if may_be_number else -1
            at = self._close_quote(at + 1)
        else:
            self.start = at
            number_end = self._plain_number(at) if may_be_number else -1
            if number_end >= 0 and not self.is_delimiter_in_numbers:
                at = number_end
            else:
                at = skip_plain(self.text, at, 14, delimiter, delimiter)
            while self.text[at] not in (delimiter, 10, 13):
                at += 1
            self.end = at
        self.is_number = self.end == number_end
        return at

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _close_quote(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Go to the closing quote, and move the text up over each doubled one."""
        last: cython.Py_ssize_t = len(self.text) - 1
        quote: cython.int = self.quote
        at = min(last, skip_plain(self.text, at, 0, quote, quote))
        while at < last and self.text[at] != quote:
            at += 1
        end: cython.Py_ssize_t = at
        while at < last and (self.text[at] != quote or self.text[at + 1] == quote):
            self.editable[end] = self.text[at]
            end += 1
            at += 2 if self.text[at] == quote else 1
        self.end = end
        return at + 1 if at < last and self.text[at + 1] in (self.delimiter, 10, 13) else -1

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _plain_number(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Read a number, and give where it and any spaces after it end; or -1."""
        has_plus: cython.bint = self.text[at] == 43 and self.text[at + 1] != 45
        after: cython.Py_ssize_t = self.read_number(at + has_plus)
        # What starts like 007, or has 16 digits, may be a code and no number. The first two bytes
        # are tested as one, since neither alone can be predicted.
        if after < 0 or 0x3030 <= (self.text[at] << 8) + self.text[at + 1] <= 0x3039:
            return -1
        if not -_SHORTEST_LONG_CODE < self.number < _SHORTEST_LONG_CODE:
            return -1
        return after if self.delimiter == 32 else self._skip_spaces(after)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _skip_spaces(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        while self.text[at] == 32:
            at += 1
        return at

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _store_number(self, place: cython.Py_ssize_t) -> cython.void:
        self.numbers[place, self.rows] = self.number if self.is_number else _NAN
        if not self.is_number and self.end > self.start:
            self.odd_cells[self.odd_count, 0] = place
            self.odd_cells[self.odd_count, 1] = self.rows
            self.odd_cells[self.odd_count, 2] = self.start
            self.odd_cells[self.odd_count, 3] = self.end
            self.odd_count += 1
        point: cython.Py_ssize_t = self.start
        if self.point_gaps.shape[0]:
            while point < self.end and self.text[point] != 46:
                point += 1
            self.point_gaps[place, self.rows] = self.end - point

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _may_start_with_space(self) -> cython.bint:
        """Tell whether the last cell starts as any white space of Unicode does in UTF-8."""
        first_two: cython.int = (self.text[self.start] << 8) + self.text[self.start + 1]
        return first_two < 0x2100 or first_two in (0xC285, 0xC2A0, 0xE19A, 0xE280, 0xE281, 0xE380)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _is_header_cell(self, column: cython.Py_ssize_t) -> cython.bint:
        name_start: cython.Py_ssize_t = self.header_offsets[column]
        offset: cython.Py_ssize_t
        if self.header_offsets[column + 1] - name_start != self.end - self.start:
            return False
        for offset in range(self.end - self.start):
            if self.header[name_start + offset] != self.text[self.start + offset]:
                return False
        return True
