# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
# mypy: allow-untyped-decorators
"""The row scanner: whole lines of bytes in, numbers out. Compiled where possible.

It finds the shape of each row, plain numbers and plain labels. All else (strings, dates,
escapes, rare numbers, faults) it leaves as an *event*: strings and dates for `text_cells.py` to
take a column at a time, and the rest for `rows.py` to finish.
"""

import cython

if cython.compiled:
    from cython.cimports.arfftools.formats._numerals import NumberScanner
    from cython.cimports.arfftools.support._spans import are_same, key_of, skip_plain
else:
    from arfftools.formats._numerals import NumberScanner
    from arfftools.support._spans import are_same, key_of, skip_plain

COMPILED = cython.compiled

# What a column holds.
NUMBER, LABEL, OTHER = range(3)
# An event is its kind, row, line, the start and end of its text, a figure (the column, or a count),
# a flag (the cell was quoted, the faulty row left a quote open, or an empty field stands before a
# value), and its slot in `values`.
EVENT_FIELDS = 8
CELL, WEIGHT, WRONG_COUNT, BAD_INDEX, UNORDERED, BAD_BRACES, EMPTY_FIELD, OPEN_QUOTE = range(8)
# A string, date or relational cell with no backslash, and one with.
TEXT, ESCAPED_TEXT = range(8, 10)
# A slot of a label table is its label's key, its start and length in the labels' text, and its code
# plus one. A free slot is all 0.
SLOT_FIELDS = 4

_NUMBER = cython.declare(cython.int, NUMBER)
_LABEL = cython.declare(cython.int, LABEL)
_OTHER = cython.declare(cython.int, OTHER)
_EVENT_FIELDS = cython.declare(cython.int, EVENT_FIELDS)
_CELL = cython.declare(cython.int, CELL)
_WEIGHT = cython.declare(cython.int, WEIGHT)
_WRONG_COUNT = cython.declare(cython.int, WRONG_COUNT)
_BAD_INDEX = cython.declare(cython.int, BAD_INDEX)
_UNORDERED = cython.declare(cython.int, UNORDERED)
_BAD_BRACES = cython.declare(cython.int, BAD_BRACES)
_EMPTY_FIELD = cython.declare(cython.int, EMPTY_FIELD)
_OPEN_QUOTE = cython.declare(cython.int, OPEN_QUOTE)
_TEXT = cython.declare(cython.int, TEXT)
_ESCAPED_TEXT = cython.declare(cython.int, ESCAPED_TEXT)
_KEY = cython.declare(cython.int, 0)
_START = cython.declare(cython.int, 1)
_LENGTH = cython.declare(cython.int, 2)
_CODE = cython.declare(cython.int, 3)
_NO_FAULT = cython.declare(cython.int, -1)
_NAN = cython.declare(cython.double, float("nan"))

# The bytes, as numbers so that C sees constants:
# 10 LF, 13 CR, 32 space, 34 ", 37 %, 39 ', 44 comma, 48-57 digits, 63 ?,
# 92 backslash, 123 {, 125 }. Line ends are below 14, and a word's ends but braces below 45.
_ENDS_WORD = cython.declare(
    cython.uchar[256], [int(byte <= 32 or byte in b"\"%',{}") for byte in range(256)]
)
_MAY_END_QUOTE = cython.declare(
    cython.uchar[256], [int(byte in b"\n\r\"'\\") for byte in range(256)]
)


def fill_label_table(
    text: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
    offsets: cython.const[cython.Py_ssize_t][::1],  # type: ignore[valid-type]
    slots: cython.ulonglong[:, ::1],
) -> None:
    """Put in its slot each of the labels that lie end to end at these offsets."""
    last_slot: cython.ulonglong = slots.shape[0] - 1
    label: cython.Py_ssize_t
    slot: cython.Py_ssize_t
    key: cython.ulonglong
    for label in range(offsets.shape[0] - 1):
        key = key_of(text, offsets[label], offsets[label + 1])
        slot = key & last_slot
        while slots[slot, _CODE]:
            slot = (slot + 1) & last_slot
        slots[slot, _KEY] = key
        slots[slot, _START] = offsets[label]
        slots[slot, _LENGTH] = offsets[label + 1] - offsets[label]
        slots[slot, _CODE] = label + 1


def place_texts(
    events: cython.int[:, ::1],
    places: cython.const[cython.int][::1],  # type: ignore[valid-type]
    rows: cython.Py_ssize_t,
    starts: cython.Py_ssize_t[::1],
    ends: cython.Py_ssize_t[::1],
    cell_events: cython.int[::1],
) -> tuple[int, int]:
    """Give the text events' cells their spans and events. Count all such, and those with escapes.

    The cells lie one column after another, in the order of the columns' `places`.
    """
    texts: cython.Py_ssize_t = 0
    escaped: cython.Py_ssize_t = 0
    event: cython.Py_ssize_t
    cell: cython.Py_ssize_t
    with cython.nogil:
        for event in range(events.shape[0]):
            if events[event, 0] >= _TEXT:
                cell = places[events[event, 5]] * rows + events[event, 1]
                starts[cell] = events[event, 3]
                ends[cell] = events[event, 4]
                cell_events[cell] = event
                texts += 1
                escaped += events[event, 0] == _ESCAPED_TEXT
    return texts, escaped


def unescape(
    text: cython.uchar[::1],
    starts: cython.const[cython.Py_ssize_t][:],  # type: ignore[valid-type]
    ends: cython.Py_ssize_t[::1],
    meanings: cython.const[cython.uchar][::1],  # type: ignore[valid-type]
) -> None:
    """Undo each cell's escapes in place, and move its end. `meanings` has a byte for each byte.

    A cell with an escape whose meaning is 0 gets the end -1.
    """
    row: cython.Py_ssize_t
    at: cython.Py_ssize_t
    kept: cython.Py_ssize_t
    end: cython.Py_ssize_t
    byte: cython.uchar
    with cython.nogil:
        for row in range(starts.shape[0]):
            at = kept = starts[row]
            end = ends[row]
            while at < end:
                byte = text[at]
                if byte == 92:
                    at += 1
                    byte = meanings[text[at]] if at < end else 0
                    if not byte:
                        kept = -1
                        break
                text[kept] = byte
                kept += 1
                at += 1
            ends[row] = kept


@cython.final
@cython.cclass
class Scanner(NumberScanner):  # type: ignore[misc]
    """One pass over `text`, which must end with a line end. The caller sizes the outputs."""

    kinds: cython.uchar[::1]
    label_spans: cython.int[::1]  # for each column: the first slot of its hash table, and its size
    slots: cython.ulonglong[:, ::1]
    label_text: cython.const[cython.uchar][::1]  # type: ignore[valid-type]
    values: cython.double[::1]
    columns: cython.int[::1]
    row_ends: cython.int[::1]
    row_lines: cython.int[::1]
    events: cython.int[::1]
    is_sparse: cython.bint
    width: cython.Py_ssize_t
    start: cython.Py_ssize_t  # the last token, inside its quotes
    end: cython.Py_ssize_t
    has_escape: cython.bint
    lines: cython.Py_ssize_t
    rows: cython.Py_ssize_t
    cells: cython.Py_ssize_t
    noted: cython.Py_ssize_t
    fault: cython.int
    fault_figure: cython.Py_ssize_t
    left_open: cython.bint

    def __init__(self, text: bytes, tables: tuple, outputs: tuple, is_sparse: bool) -> None:  # type: ignore[type-arg]
        NumberScanner.__init__(self, text)
        self.kinds, self.label_spans, self.slots, self.label_text = tables
        self.values, self.columns, self.row_ends, self.row_lines, self.events = outputs
        self.is_sparse = is_sparse
        self.width = len(tables[0])
        self.lines = self.rows = self.cells = self.noted = 0

    def scan(self) -> object:
        """Count the lines, rows, values and events; None if a dense scan met a sparse row."""
        size: cython.Py_ssize_t = len(self.text)
        at: cython.Py_ssize_t = 0
        with cython.nogil:
            while 0 <= at < size:
                at = self._line(at)
                if 0 < at < size and self.text[at - 1] == 13 and self.text[at] == 10:
                    at += 1
                self.lines += 1
        return None if at < 0 else (self.lines, self.rows, self.cells, self.noted)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _line(self, begin: cython.Py_ssize_t) -> cython.Py_ssize_t:
        cells: cython.Py_ssize_t = self.cells
        noted: cython.Py_ssize_t = self.noted
        at: cython.Py_ssize_t = self._skip(begin)
        is_row: cython.bint = self.text[at] not in (10, 13, 37)
        self.fault = _NO_FAULT
        self.fault_figure = 0
        self.left_open = False
        if is_row:
            if self.text[at] != 123:
                at = self._dense_row(begin)
            elif self.is_sparse:
                at = self._sparse_row(at + 1)
            else:
                return -1
            if self.fault == _NO_FAULT and self.text[at] not in (10, 13, 37):
                at = self._weight(at)
        while self.text[at] not in (10, 13):
            at += 1
        if self.fault != _NO_FAULT:
            self.cells = cells
            self.noted = noted
            self._note(self.fault, begin, at, self.fault_figure, self.left_open)
        elif is_row:
            if self.left_open:
                self._note(_OPEN_QUOTE, begin, at, 0, 0)
            self.row_ends[self.rows] = self.cells
            self.row_lines[self.rows] = self.lines
            self.rows += 1
        return at + 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _dense_row(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        begin: cython.Py_ssize_t = at
        count: cython.Py_ssize_t = 0
        commas: cython.int = 1  # so that a comma before the first value is an empty field
        has_empty_field: cython.bint = False
        has_bare_space: cython.bint = False  # between two values, with no comma
        byte: cython.int
        while True:
            byte = self.text[at]
            if byte == 44:
                commas += 1
                at += 1
            elif byte in (10, 13, 37, 123, 125):
                break
            elif byte <= 32:
                at += 1
            else:
                has_empty_field |= commas > 1
                has_bare_space |= commas == 0
                commas = 0
                at = self._value(at, count) if count < self.width else self._token(at)
                count += 1
        if count != self.width:
            self.fault = _WRONG_COUNT
            self.fault_figure = count
        elif has_empty_field or (has_bare_space and commas > (self.text[at] == 123)):
            # The last field may be the empty one. A weight has a comma of its own.
            self._note(_EMPTY_FIELD, begin, at + 1, 0, has_empty_field)
        return at

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _sparse_row(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        previous: cython.Py_ssize_t = -1
        column: cython.Py_ssize_t
        begin: cython.Py_ssize_t
        while True:
            at = self._skip(at)
            if self.text[at] == 125:
                return self._skip(at + 1)
            begin = at
            column = 0
            while 48 <= self.text[at] <= 57:
                if column < 100_000_000:  # the leading digits are out of range already
                    column = 10 * column + self.text[at] - 48
                at += 1
            if self.text[begin] in (10, 13, 37, 123):
                self.fault = _BAD_BRACES
            elif at == begin or not _ENDS_WORD[self.text[at]]:
                self.fault = _BAD_INDEX
                column = -1
            elif column >= self.width:
                self.fault = _BAD_INDEX
            elif column <= previous:
                self.fault = _UNORDERED
            else:
                at = self._skip(at)
                if self.text[at] in (10, 13, 37, 123, 125):
                    self.fault = _BAD_BRACES
            if self.fault != _NO_FAULT:
                self.fault_figure = column
                return at
            at = self._value(at, column)
            previous = column

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _weight(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Read {weight}, which is all that may follow a row's values."""
        self.fault = _BAD_BRACES
        if self.text[at] != 123:
            return at
        at = self._skip(at + 1)
        if self.text[at] in (10, 13, 37, 123, 125):
            return at
        at = self._skip(self._token(at))
        if self.text[at] == 125:
            at = self._skip(at + 1)
            if self.text[at] in (10, 13, 37):
                self.fault = _NO_FAULT
                self._note(_WEIGHT, self.start, self.end, 0, 0)
        return at

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _value(self, at: cython.Py_ssize_t, column: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Store the token at `at` as this column's value, and return where it ends."""
        after: cython.Py_ssize_t = self.read_number(at) if self.kinds[column] == _NUMBER else -1
        if after < 0 or not _ENDS_WORD[self.text[after]]:
            after = self._token(at)
            if after == at + 1 and self.text[at] == 63:
                self.number = _NAN
            elif self.kinds[column] == _OTHER:
                kind: cython.int = _ESCAPED_TEXT if self.has_escape else _TEXT
                self._note(kind, self.start, self.end, column, self.start > at)
                self.number = 0
            elif not self._is_plain(column, after):
                self.number = 0
                self._note(_CELL, self.start, self.end, column, self.start > at)
        self.values[self.cells] = self.number
        if self.is_sparse:
            self.columns[self.cells] = column
        self.cells += 1
        return after

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _is_plain(self, column: cython.Py_ssize_t, after: cython.Py_ssize_t) -> cython.bint:
        """Read the last token if it is one of this column's labels, or a number in quotes."""
        if self.kinds[column] != _LABEL:
            return (
                self.kinds[column] == _NUMBER
                and after > self.end
                and self.read_number(self.start) == self.end
            )
        if self.has_escape:
            return False
        first_slot: cython.Py_ssize_t = self.label_spans[2 * column]
        last_slot: cython.ulonglong = self.label_spans[2 * column + 1] - 1
        key: cython.ulonglong = key_of(self.text, self.start, self.end)
        length: cython.ulonglong = self.end - self.start
        slot: cython.Py_ssize_t = first_slot + (key & last_slot)
        while self.slots[slot, _CODE]:
            if (
                self.slots[slot, _KEY] == key
                and self.slots[slot, _LENGTH] == length
                and are_same(
                    self.text, self.start, self.label_text, self.slots[slot, _START], length
                )
            ):
                self.number = cython.cast(cython.int, self.slots[slot, _CODE]) - 1
                return True
            slot = first_slot + ((slot - first_slot + 1) & last_slot)
        return False

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _token(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Find the word or quoted text at `at`, and return where it ends."""
        mark: cython.int = self.text[at]
        self.has_escape = False
        if mark not in (34, 39):
            self.start = at
            at = skip_plain(self.text, at, 45, 123, 125)
            while not _ENDS_WORD[self.text[at]]:
                at += 1
            self.end = at
            return at
        at += 1
        self.start = at
        while True:
            at = skip_plain(self.text, at, 14, mark, 92)
            while not _MAY_END_QUOTE[self.text[at]]:
                at += 1
            if self.text[at] in (mark, 10, 13):
                break
            if self.text[at] == 92:
                self.has_escape = True
                at += self.text[at + 1] not in (10, 13)
            at += 1
        self.end = at
        if self.text[at] == mark:
            return at + 1
        self.left_open = True
        return at

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _skip(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        while self.text[at] == 44 or (self.text[at] <= 32 and self.text[at] not in (10, 13)):
            at += 1
        return at

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _note(
        self,
        kind: cython.int,
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
        figure: cython.Py_ssize_t,
        flag: cython.bint,
    ) -> cython.void:
        at: cython.Py_ssize_t = self.noted * _EVENT_FIELDS
        self.events[at] = kind
        self.events[at + 1] = self.rows
        self.events[at + 2] = self.lines
        self.events[at + 3] = start
        self.events[at + 4] = end
        self.events[at + 5] = figure
        self.events[at + 6] = flag
        self.events[at + 7] = self.cells
        self.noted += 1
