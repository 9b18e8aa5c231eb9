"""The strings and dates that the scanner found, taken a column at a time on its thread."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Schema
from arfftools.data.core.strings import Strings
from arfftools.formats.arff import _scanner, tokens
from arfftools.formats.dates import date_format

Ints = NDArray[np.int32]

_KIND, _ROW, _LINE, _START, _END, _COLUMN, _FLAG, _SLOT = range(_scanner.EVENT_FIELDS)


def take_texts(
    schema: Schema, text: bytes, rows: int, values: Floats, events: Ints, is_sparse: bool
) -> tuple[dict[int, Strings], Ints]:
    """Put the dates in the scanner's `values`. Give the strings by column, and the events left.

    A cell that is not plain is left as a CELL, and so read or refused in the order of the file.
    """
    kinds = events[:, _KIND]
    is_readable = _is_utf8(text)
    whole_text = np.frombuffer(text, np.uint8)
    strings = {}
    for column in schema.columns("string", "date").tolist():
        attribute = schema.attributes[column]
        if is_sparse:
            places = np.flatnonzero((events[:, _COLUMN] == column) & (kinds >= _scanner.TEXT))
        else:
            numbers = values[column :: len(schema.attributes)]
            places = numbers[numbers > 0].astype(np.intp) - 1
        found = events.take(places, axis=0)
        starts = found[:, _START].astype(np.intp)
        ends = found[:, _END].astype(np.intp)
        cells = Strings(whole_text, starts, ends, np.zeros(len(found), dtype=bool))
        if attribute.kind == "date":
            moments = date_format(attribute.date_format, in_arff=True).parse_column(cells)
            is_left = np.isnan(moments) | (found[:, _KIND] == _scanner.ESCAPED_TEXT)
            values[found[:, _SLOT]] = np.where(is_left, 0, moments)
        else:
            cells = _unescaped(cells.packed(), found[:, _KIND] == _scanner.ESCAPED_TEXT)
            is_left = cells.is_missing if is_readable else np.ones(len(cells), dtype=bool)
            values[found[:, _SLOT]] = 0
            strings[column] = cells.spread(found[:, _ROW], rows)
        kinds[places[is_left]] = _scanner.CELL
    return strings, events[kinds < _scanner.TEXT]


def _unescaped(cells: Strings, has_escape: NDArray[np.bool_]) -> Strings:
    """Undo the escapes of one letter. A cell with any other becomes missing."""
    if not has_escape.any():
        return cells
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
