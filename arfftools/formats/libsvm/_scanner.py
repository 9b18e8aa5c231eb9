# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
# mypy: allow-untyped-decorators
"""Splitting libsvm's lines into indices and the texts of numbers. Compiled where possible."""

import cython

COMPILED = cython.compiled

# In `indices`, these stand for a row's class and its qid. They sort before its pairs.
CLASS_INDEX = -2
QUERY_INDEX = -1

_CLASS_INDEX = cython.declare(cython.int, CLASS_INDEX)
_QUERY_INDEX = cython.declare(cython.int, QUERY_INDEX)

# The bytes, as numbers so that C sees constants: 9 tab, 10 LF, 11 VT, 12 FF, 13 CR, 32 space, 35 #,
# 43 +, 45 -, 46 ., 48-57 digits, 58 colon, 65-90 and 97-122 letters, 95 _.


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _may_be_in_number(byte: cython.int) -> cython.bint:
    return 48 <= byte <= 57 or byte in (43, 45, 46, 95) or 97 <= (byte | 32) <= 122


@cython.final
@cython.cclass
class LibsvmScanner:
    """One pass over `text`, which must end with a line end. The caller sizes the outputs.

    A row's cells are its class, then any qid, then its pairs. Each cell's number goes
    into `numbers` as a line of text.
    """

    text: cython.const[cython.uchar][::1]  # type: ignore[valid-type]
    numbers: cython.uchar[::1]
    indices: cython.int[::1]
    row_lines: cython.int[::1]
    largest: cython.int  # any index past this is stored as one more than it
    lines: cython.Py_ssize_t
    rows: cython.Py_ssize_t
    cells: cython.Py_ssize_t
    written: cython.Py_ssize_t
    is_ascending: cython.bint  # are the indices of every row?

    def __init__(self, text: bytes, outputs: tuple, largest: int) -> None:  # type: ignore[type-arg]
        self.text = text
        self.numbers, self.indices, self.row_lines = outputs
        self.largest = largest
        self.lines = self.rows = self.cells = self.written = 0
        self.is_ascending = True

    def split(self) -> object:
        """Tell if all lines are sound; count sound lines, cells and bytes; tell `is_ascending`."""
        size: cython.Py_ssize_t = len(self.text)
        at: cython.Py_ssize_t = 0
        with cython.nogil:
            while at < size:
                at = self._line(at)
                if at < 0:
                    break
                if at < size and self.text[at - 1] == 13 and self.text[at] == 10:
                    at += 1
                self.lines += 1
        return at >= 0, self.lines, self.cells, self.written, self.is_ascending

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _line(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Find where the next line starts, or -1 if this one is faulty."""
        at = self._skip(at)
        if self.text[at] not in (10, 13, 35):
            self.row_lines[self.rows] = self.lines
            self.rows += 1
            at = self._cell(at, _CLASS_INDEX)
            if at >= 0 and self._is_query(at):
                at = self._cell(at + 4, _QUERY_INDEX)
            while at >= 0 and self.text[at] not in (10, 13, 35):
                at = self._pair(at)
            if at < 0:
                return -1
        while self.text[at] not in (10, 13):
            at += 1
        return at + 1

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _pair(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        at += self.text[at] == 43
        begin: cython.Py_ssize_t = at
        index: cython.longlong = 0
        while 48 <= self.text[at] <= 57:
            index = min(10 * index + self.text[at] - 48, self.largest + 1)
            at += 1
        if at == begin or self.text[at] != 58:
            return -1
        if index <= self.indices[self.cells - 1]:
            self.is_ascending = False
        return self._cell(at + 1, index)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _cell(self, at: cython.Py_ssize_t, index: cython.int) -> cython.Py_ssize_t:
        """Copy the number at `at`, and return where the next word starts, or -1 for a fault."""
        begin: cython.Py_ssize_t = at
        while _may_be_in_number(self.text[at]):
            self.numbers[self.written] = self.text[at]
            self.written += 1
            at += 1
        if at == begin or not (9 <= self.text[at] <= 13 or self.text[at] in (32, 35)):
            return -1
        self.numbers[self.written] = 10
        self.written += 1
        self.indices[self.cells] = index
        self.cells += 1
        return self._skip(at)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _is_query(self, at: cython.Py_ssize_t) -> cython.bint:
        """Tell whether `qid:` stands here."""
        return (
            self.text[at] == 113
            and self.text[at + 1] == 105
            and self.text[at + 2] == 100
            and self.text[at + 3] == 58
        )

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _skip(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        while self.text[at] in (9, 11, 12, 32):
            at += 1
        return at
