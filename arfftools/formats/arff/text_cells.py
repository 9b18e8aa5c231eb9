"""The strings, dates and relational cells of a scan, taken a column at a time on its thread."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Indices, Objects
from arfftools.data.core.schema import Schema
from arfftools.data.core.strings import Strings
from arfftools.formats.arff import _scanner, tokens
from arfftools.formats.dates import DateFormat, date_format
from arfftools.support.errors import DataError

Ints = NDArray[np.int32]

_KIND, _ROW, _LINE, _START, _END, _COLUMN, _FLAG, _SLOT = range(_scanner.EVENT_FIELDS)


class TextCells:
    """`read_bags` gives a Dataset for each of a relational column's texts, or None."""

    def __init__(
        self, schema: Schema, read_bags: Callable[[int, Strings], list[Dataset] | None]
    ) -> None:
        self._schema = schema
        self._read_bags = read_bags
        self._strings = schema.columns("string")
        self._dates = schema.columns("date")
        self._relational = schema.columns("relational")
        self._columns = np.concatenate([self._strings, self._dates, self._relational])

    def take(
        self, text: bytes, rows: int, values: Floats, events: Ints, is_sparse: bool
    ) -> tuple[dict[int, Strings | Objects], Ints]:
        """Put the dates in the scanner's `values`. Give the other columns, and the events left.

        A cell that is not plain is left as a CELL, to be read or refused in the order of the file.
        """
        if not len(self._columns):
            return {}, events.copy()
        # The cells of all these columns, one column after another. An event of -1 is none.
        places = self._events_by_cell(rows, values, events, is_sparse)
        is_given = places >= 0
        noted = events.take(places[is_given], axis=0)
        given = _cells(text, noted)
        if not _is_utf8(text):
            given = given.with_missing(np.ones(len(given), dtype=bool))
        cells = given.spread(np.flatnonzero(is_given), len(places))
        is_left = cells.is_missing.copy()
        numbers = np.zeros(len(places))
        strings = cells[: rows * len(self._strings)].compacted()  # which lets go of the file's text
        objects: dict[int, Strings | Objects] = {}
        for place, column in enumerate(self._columns.tolist()):
            part = slice(place * rows, (place + 1) * rows)
            attribute = self._schema.attributes[column]
            if attribute.kind == "string":
                objects[column] = strings[part]
            elif attribute.kind == "date":
                moments = _moments(cells[part], attribute.date_format)
                is_left[part] = np.isnan(moments)
                numbers[part] = np.where(is_left[part], 0, moments)
            else:
                objects[column] = bags = np.full(rows, None, object)
                if (read := self._read_bags(column, cells[part][is_given[part]])) is None:
                    is_left[part] = True
                else:
                    bags[is_given[part]] = matrix.objects(read)
        values[noted[:, _SLOT]] = numbers[is_given]
        events[places[is_left & is_given], _KIND] = _scanner.CELL
        return objects, events[events[:, _KIND] < _scanner.TEXT]

    def _events_by_cell(self, rows: int, values: Floats, events: Ints, is_sparse: bool) -> Indices:
        if not is_sparse:
            numbers = values.reshape(rows, len(self._schema.attributes)).T[self._columns].ravel()
            return np.where(numbers > 0, numbers, 0).astype(np.intp) - 1
        texts = np.flatnonzero(events[:, _KIND] >= _scanner.TEXT)
        order = np.argsort(self._columns)
        lines = order[np.searchsorted(self._columns, events[texts, _COLUMN], sorter=order)]
        places = np.full(len(self._columns) * rows, -1)
        places[lines * rows + events[texts, _ROW]] = texts
        return places


def _moments(cells: Strings, pattern: str) -> Floats:
    """Read the dates that fit the pattern to their end, and give NaN for the others."""
    dates = date_format(pattern, in_arff=True)
    moments = dates.parse_column(cells)
    left = np.flatnonzero(np.isnan(moments) & ~cells.is_missing)
    if len(left):
        codes, first_rows = cells[left].codes()
        distinct = [_moment(dates, text) for text in cells[left[first_rows]].tolist()]
        moments[left] = np.array(distinct)[codes]
    return moments


def _moment(dates: DateFormat, text: str) -> float:
    try:
        moment, rest = dates.parse(text)
    except DataError:
        return math.nan
    return math.nan if rest else moment


def _cells(text: bytes, events: Ints) -> Strings:
    starts = events[:, _START].astype(np.intp)
    ends = events[:, _END].astype(np.intp)
    cells = Strings(np.frombuffer(text, np.uint8), starts, ends, np.zeros(len(events), dtype=bool))
    has_escape = events[:, _KIND] == _scanner.ESCAPED_TEXT
    return _unescaped(cells.packed(), has_escape) if has_escape.any() else cells


def _unescaped(cells: Strings, has_escape: NDArray[np.bool_]) -> Strings:
    """Undo the escapes of one letter. A cell with any other becomes missing."""
    text = cells.text.copy()
    new_ends = cells.ends[has_escape]
    _scanner.unescape(
        text.data, cells.starts[has_escape].data, new_ends.data, tokens.ESCAPE_MEANINGS
    )
    ends = cells.ends.copy()
    ends[has_escape] = new_ends
    return replace(cells, text=text, ends=ends).with_missing(ends < 0)


def _is_utf8(text: bytes) -> bool:
    try:
        if not text.isascii():
            text.decode()
    except UnicodeDecodeError:
        return False
    return True
