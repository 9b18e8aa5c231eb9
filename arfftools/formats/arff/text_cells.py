"""The strings, dates and relational cells of a scan, taken a column at a time on its thread."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Objects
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
        strings = schema.columns("string")
        self._string_count = len(strings)
        self._columns = np.concatenate([strings, schema.columns("date", "relational")])
        self._places = np.zeros(self._columns.max(initial=0) + 1, np.intc)
        self._places[self._columns] = np.arange(len(self._columns))

    def take(
        self, text: bytes, rows: int, values: Floats, events: Ints
    ) -> tuple[dict[int, Strings | Objects], Ints]:
        """Put the dates in the scanner's `values`. Give the other columns, and the events left.

        A cell that is not plain is left as a CELL, to be read or refused in the order of the file.
        """
        if not len(self._columns):
            return {}, events.copy()
        cells, cell_events, has_other_events = self._cells(text, rows, events)
        is_given = cell_events >= 0
        is_left = cells.is_missing & is_given
        strings = cells[: rows * self._string_count].compacted()  # which lets go of the file's text
        objects: dict[int, Strings | Objects] = {}
        for place, column in enumerate(self._columns.tolist()):
            part = slice(place * rows, (place + 1) * rows)
            attribute = self._schema.attributes[column]
            if attribute.kind == "string":
                objects[column] = strings[part]
            elif attribute.kind == "date":
                moments = _moments(cells[part], attribute.date_format)
                is_read = ~np.isnan(moments)
                values[events[:, _SLOT][cell_events[part][is_read]]] = moments[is_read]
                is_left[part] = is_given[part] & ~is_read
            else:
                objects[column] = bags = np.full(rows, None, object)
                if (read := self._read_bags(column, cells[part][is_given[part]])) is None:
                    is_left[part] = is_given[part]
                else:
                    bags[is_given[part]] = matrix.objects(read)
        if not has_other_events and not is_left.any():
            return objects, events[:0].copy()
        events[cell_events[is_left], _KIND] = _scanner.CELL
        return objects, events[events[:, _KIND] < _scanner.TEXT]

    def _cells(self, text: bytes, rows: int, events: Ints) -> tuple[Strings, Ints, bool]:
        """Give these columns' cells, each one's event or -1, and whether any event is no cell's."""
        count = rows * len(self._columns)
        starts, ends = np.zeros((2, count), np.intp)
        cell_events = np.full(count, -1, np.int32)
        placed, escaped = _scanner.place_texts(
            events.data, self._places.data, rows, starts.data, ends.data, cell_events.data
        )
        cells = Strings(np.frombuffer(text, np.uint8), starts, ends, cell_events < 0)
        if not _is_utf8(text):
            cells = cells.with_missing(np.ones(count, dtype=bool))
        elif escaped:
            has_escape = events[:, _KIND][cell_events] == _scanner.ESCAPED_TEXT
            cells = _unescaped(cells.packed(), has_escape & ~cells.is_missing)
        return cells, cell_events, placed < len(events)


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
