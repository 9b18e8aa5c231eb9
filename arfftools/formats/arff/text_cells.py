"""The strings, dates and relational cells of a scan, taken a column at a time on its thread."""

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
from arfftools.formats.dates import date_format

Ints = NDArray[np.int32]

_KIND, _ROW, _LINE, _START, _END, _COLUMN, _FLAG, _SLOT = range(_scanner.EVENT_FIELDS)


class TextCells:
    """`read_bags` gives a Dataset for each of a relational column's texts, or None."""

    def __init__(
        self, schema: Schema, read_bags: Callable[[int, Strings], list[Dataset] | None]
    ) -> None:
        self._schema = schema
        self._read_bags = read_bags
        self._columns = schema.columns("string", "date", "relational").tolist()

    def take(
        self, text: bytes, rows: int, values: Floats, events: Ints, is_sparse: bool
    ) -> tuple[dict[int, Strings | Objects], Ints]:
        """Put the dates in the scanner's `values`. Give the other columns, and the events left.

        A cell that is not plain is left as a CELL, to be read or refused in the order of the file.
        """
        kinds = events[:, _KIND]
        is_readable = not self._columns or _is_utf8(text)
        objects: dict[int, Strings | Objects] = {}
        for column in self._columns:
            attribute = self._schema.attributes[column]
            if is_sparse:
                places = np.flatnonzero((events[:, _COLUMN] == column) & (kinds >= _scanner.TEXT))
            else:
                numbers = values[column :: len(self._schema.attributes)]
                places = numbers[numbers > 0].astype(np.intp) - 1
            noted = events.take(places, axis=0)
            cells = _cells(text, noted)
            if not is_readable:
                cells = cells.with_missing(np.ones(len(cells), dtype=bool))
            is_left = cells.is_missing
            values[noted[:, _SLOT]] = 0
            if attribute.kind == "date":
                moments = date_format(attribute.date_format, in_arff=True).parse_column(cells)
                is_left = np.isnan(moments)
                values[noted[:, _SLOT]] = np.where(is_left, 0, moments)
            elif attribute.kind == "string":
                objects[column] = cells.compacted().spread(noted[:, _ROW], rows)
            else:
                objects[column] = bags = np.full(rows, None, object)
                if (read := self._read_bags(column, cells)) is None:
                    is_left = np.ones(len(cells), dtype=bool)
                else:
                    bags[noted[:, _ROW]] = matrix.objects(read)
            kinds[places[is_left]] = _scanner.CELL
        return objects, events[kinds < _scanner.TEXT]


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
