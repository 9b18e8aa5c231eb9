"""Reading rows: preparing the scanner's tables, and finishing what it leaves."""

import functools
import itertools
import math
import threading
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Matrix, Objects
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.strings import Strings
from arfftools.formats.arff import _scanner, cells, row_faults, tokens
from arfftools.formats.arff.faults import CollectedFaults, Faults
from arfftools.formats.arff.text_cells import TextCells
from arfftools.support.errors import DataError, quoted
from arfftools.support.weka_mode import is_weka_mode

_FEW_LABELS = 64


class Scan(NamedTuple):
    """What the scanner made of some lines. Without `columns`, the rows are dense."""

    text: bytes
    lines: int
    values: Floats
    columns: NDArray[np.int32] | None
    row_ends: NDArray[np.int32]
    row_lines: NDArray[np.int32]
    events: NDArray[np.int32]
    objects: dict[int, Any]  # the string and relational columns, less the cells that are events


class _Outputs(threading.local):
    """The scanner's arrays, a set for each thread. New ones would each be zeroed by the system."""

    room = 0

    def with_room(self, most: int) -> tuple[memoryview, ...]:
        """Give arrays for so many values, rows and events. Untouched pages cost nothing."""
        if most > self.room:
            vars(self).clear()  # or the old arrays and the new would be held at once
            self.room = room = most + most // 16  # the next block may be a little longer
            self.values = np.empty(room)
            self.columns, self.row_ends, self.row_lines = np.empty((3, room), np.int32)
            self.events = np.empty((room, _scanner.EVENT_FIELDS), np.int32)
        arrays = self.values, self.columns, self.row_ends, self.row_lines, self.events.ravel()
        return tuple(array.data for array in arrays)


class RowReader:
    """`scan` may run on any thread; `finish` takes the scans in the order of the file."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._tables = _column_tables(schema)
        self._text_cells = TextCells(schema, self._bags)
        self._outputs = _Outputs()
        self._codes: dict[int, dict[str, int]] = {}
        self._bag_reader = functools.cache(lambda c: RowReader(bag_schema(schema.attributes[c])))
        self._first_objects: dict[int, Any] = {}

    def scan(self, text: bytes) -> Scan:
        counts: Any = self._scanner(text, is_sparse=False).scan()
        is_sparse = counts is None
        if is_sparse:
            counts = self._scanner(text, is_sparse=True).scan()
        lines, rows, value_count, event_count = counts
        outputs = self._outputs
        values = outputs.values[:value_count].copy()
        events = outputs.events[:event_count]
        objects, events = self._text_cells.take(text, rows, values, events)
        return Scan(
            text,
            lines,
            values,
            outputs.columns[:value_count].copy() if is_sparse else None,
            outputs.row_ends[:rows].copy(),
            outputs.row_lines[:rows].copy(),
            events,
            objects,
        )

    def _scanner(self, text: bytes, is_sparse: bool) -> Any:
        ended = text if text.endswith((b"\n", b"\r")) else text + b"\n"
        outputs = self._outputs.with_room(len(ended) + 2)  # each takes a byte or more
        return _scanner.Scanner(ended, self._tables, outputs, is_sparse)

    def finish(self, scan: Scan, first_line: int, faults: Faults) -> Dataset:
        """Make a block of the scan, by reading what the scanner left as events."""
        rows = len(scan.row_ends)
        weights = np.ones(rows)
        by_row: dict[int, dict[int, Any]] = {column: {} for column in self.schema.object_columns()}
        for kind, row, line_in_scan, start, end, figure, flag, slot in scan.events.tolist():
            raw = scan.text[start:end]
            line = first_line + line_in_scan
            try:
                if kind == _scanner.CELL:
                    value = self._cell(figure, raw, bool(flag), line, faults)
                    if figure in by_row:
                        by_row[figure][row] = value
                    else:
                        scan.values[slot] = value
                elif kind == _scanner.WEIGHT:
                    weights[row] = _weight(raw)
                elif kind == _scanner.EMPTY_FIELD:
                    self._check_empty_field(raw, bool(flag), line, faults)
                elif kind == _scanner.OPEN_QUOTE and is_weka_mode():
                    faults.warning(line, row_faults.WEKA_CLOSES_QUOTE)
                elif kind == _scanner.OPEN_QUOTE:
                    raise DataError(row_faults.OPEN_QUOTE)
                else:
                    is_cut = end == len(scan.text)
                    raise DataError(row_faults.cause(self.schema, kind, raw, figure, flag, is_cut))
            except DataError as error:
                faults.error(line, error.cause, error.advice)
        values = self._matrix(scan)
        objects = {}
        for column, read in by_row.items():
            texts = _with_cells(scan.objects[column], read)
            if scan.columns is not None and not is_weka_mode():
                values = _with_omitted_missing(values, column, texts)
            elif is_weka_mode() and (scan.columns is not None or column not in self._first_objects):
                texts = np.asarray(texts)
                self._fill_as_weka(column, texts, values, first_line + scan.row_lines, faults)
            objects[self.schema.names[column]] = texts
        return Dataset(self.schema, values, weights, objects)

    def _check_empty_field(self, row: bytes, is_inner: bool, line: int, faults: Faults) -> None:
        """Let a doubled comma be one separator, unless the row also fits with the field counted."""
        if not is_weka_mode():
            if row_faults.has_a_field_each(row, len(self.schema.attributes)):
                raise DataError(row_faults.SHIFTED_CELLS)
        elif is_inner:
            faults.warning(line, row_faults.WEKA_SKIPS_FIELD)

    def _matrix(self, scan: Scan) -> Matrix:
        shape = (len(scan.row_ends), len(self.schema.attributes))
        if scan.columns is None:
            return scan.values.reshape(shape)
        values = matrix.sparse((scan.values, scan.columns, np.insert(scan.row_ends, 0, 0)), shape)
        values.eliminate_zeros()
        return values

    def _cell(self, column: int, raw: bytes, is_quoted: bool, line: int, faults: Faults) -> Any:
        attribute = self.schema.attributes[column]
        text = tokens.decode(raw, is_quoted)
        if is_quoted and tokens.has_unicode_escape(raw) and is_weka_mode():
            faults.warning(line, tokens.LOST_UNICODE_ESCAPE)
        if attribute.kind == "string":
            return text
        if attribute.kind == "numeric":
            return cells.read_number(attribute, text)
        if attribute.kind == "nominal":
            return self._label_code(column, text)
        if attribute.kind == "date":
            return cells.read_date(attribute, text, line, faults)
        return self._bag(column, text, line, faults)

    def _label_code(self, column: int, text: str) -> int:
        attribute = self.schema.attributes[column]
        if column not in self._codes:
            self._codes[column] = {label: code for code, label in enumerate(attribute.labels)}
        if text not in self._codes[column]:
            raise DataError(row_faults.undeclared_label(attribute, text))
        return self._codes[column][text]

    def _bags(self, column: int, cells: Strings) -> list[Dataset] | None:
        """Read relational cells in one scan. None leaves them to `_bag`, which words the faults."""
        lines = [cell + b"\n" for cell in cells.to_bytes()]
        text = b"".join(lines)
        # A CR would count as a line too, and one sparse row would make all the cells sparse.
        if is_weka_mode() or b"\r" in text:
            return None
        reader = self._bag_reader(column)
        scan = reader.scan(text)
        faults = CollectedFaults(None)
        try:
            rows = reader.finish(scan, 1, faults)
        except DataError:
            return None
        if faults.collected or rows.is_sparse:
            return None
        first_lines = np.cumsum([0, *(cell.count(b"\n") for cell in lines)])
        first_rows = np.searchsorted(scan.row_lines, first_lines).tolist()
        return [rows.take(slice(*ends)) for ends in itertools.pairwise(first_rows)]

    def _bag(self, column: int, text: str, line: int, faults: Faults) -> Dataset:
        reader = self._bag_reader(column)
        inner_faults = CollectedFaults(None)
        bag = reader.finish(reader.scan(text.encode() + b"\n"), 1, inner_faults)
        for fault in inner_faults.collected:
            if not fault.is_warning:
                name = quoted(self.schema.names[column])
                raise DataError(f"inner row {fault.line} of {name}: {fault.cause}")
            faults.warning(line, fault.cause)
        return bag

    def _fill_as_weka(
        self, column: int, texts: Objects, values: Matrix, lines: NDArray[np.int32], faults: Faults
    ) -> None:
        """Give a string that a sparse row leaves out the first value of its column."""
        attribute = self.schema.attributes[column]
        for row in np.flatnonzero(matrix.column(values, column) == 0).tolist():
            if texts[row] is not None:
                self._first_objects.setdefault(column, texts[row])
            elif matrix.is_sparse(values):
                empty = Dataset.from_rows(bag_schema(attribute), []) if attribute.attributes else ""
                texts[row] = self._first_objects.get(column, empty)
                faults.warning(
                    int(lines[row]),
                    f"a sparse row leaves out {quoted(attribute.name)}, so it gets the first "
                    "value read for that attribute, as in Weka",
                )


def bag_schema(attribute: Attribute) -> Schema:
    return Schema(attribute.name, attribute.attributes, class_index=None)


def _with_cells(column: Strings | Objects, by_row: dict[int, Any]) -> Strings | Objects:
    """Put in a string or relational column the cells that were read one by one."""
    if not by_row:
        return column
    rows = matrix.as_indices(list(by_row))
    if isinstance(column, Strings):
        return column.replaced(rows, Strings.of(by_row.values()))
    column[rows] = matrix.objects(list(by_row.values()))
    return column


def _with_omitted_missing(values: Matrix, column: int, texts: Strings | Objects) -> Matrix:
    """Mark as missing the strings that sparse rows leave out: a string has no zero."""
    if isinstance(texts, Strings):
        marks = texts.markers()
    else:
        marks = np.array([math.nan if bag is None else 0.0 for bag in texts])
    if np.array_equal(marks, matrix.column(values, column), equal_nan=True):
        return values
    return matrix.replace_columns(values, [column], marks[:, None])


def _weight(raw: bytes) -> float:
    text = tokens.decode(raw, False)
    weight = tokens.parse_number(text)
    if weight is None or not math.isfinite(weight):
        raise DataError(f"the row weight {quoted(text)} is not a number")
    return weight


def _column_tables(schema: Schema) -> tuple[Any, ...]:
    """Build the scanner's `kinds`, `label_spans`, `slots` and `label_text`."""
    kinds = np.full(len(schema.attributes), _scanner.OTHER, dtype=np.uint8)
    kinds[schema.columns("numeric")] = _scanner.NUMBER
    kinds[schema.columns("nominal")] = _scanner.LABEL
    spans = np.zeros((len(kinds), 2), dtype=np.int32)
    known: dict[tuple[str, ...], tuple[int, int]] = {}
    tables = [np.zeros((1, _scanner.SLOT_FIELDS), np.uint64)]  # a view may not be empty
    slot_count = 1
    text = bytearray()
    for column in schema.columns("nominal"):
        labels = schema.attributes[column].labels
        if labels not in known:
            tables.append(_label_table(labels, text))
            known[labels] = (slot_count, len(tables[-1]))
            slot_count += len(tables[-1])
        spans[column] = known[labels]
    return kinds.data, spans.ravel().data, np.concatenate(tables).data, bytes(text)


def _label_table(labels: tuple[str, ...], text: bytearray) -> NDArray[np.uint64]:
    """Add the labels to `text`, and give their hash table."""
    words = Strings.of(labels)
    offsets = matrix.starts_of(words.lengths) + len(text)
    text += words.text.data
    # In a roomy table a search seldom takes a second step. A large one must fit the cache instead.
    spare_bits = 3 if len(labels) < _FEW_LABELS else 1
    size = 2 ** (len(labels).bit_length() + spare_bits)
    slots = np.zeros((size, _scanner.SLOT_FIELDS), np.uint64)
    _scanner.fill_label_table(text, offsets.data, slots.data)
    return slots
