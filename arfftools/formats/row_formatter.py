"""Rows as delimited text, for ARFF and CSV: preparing the compiled formatter's tables."""

from collections.abc import Callable
from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Matrix
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.strings import Strings
from arfftools.formats import _formatter
from arfftools.formats.numbers import rounded
from arfftools.formats.output import NO_LABEL_INDEX, cell_texts
from arfftools.formats.quoting import Quoting
from arfftools.support.errors import DataError, quoted

_CELL_ROOM = _formatter.LONGEST_NUMBER + len(",")
_INDEX_ROOM = len("2147483647 ")
_ROW_ROOM = _formatter.LONGEST_NUMBER + len("{},{}\n")  # braces, a weight and the line end
_LONGEST_ESCAPE = len(r"\001")


class RowFormatter:
    """Writes blocks as lines, on any thread. `texts_of` gives the columns that are text."""

    def __init__(
        self,
        schema: Schema,
        decimals: int | None,
        quoting: Quoting,
        delimiter: str,
        texts_of: Callable[[Dataset, Attribute], Strings] = cell_texts,
    ) -> None:
        self._schema = schema
        self._decimals = decimals
        self._quoting = quoting
        self._delimiter = delimiter
        self._texts_of = texts_of
        self._text_columns = schema.columns("string", "date", "relational")
        self._kinds = np.zeros(len(schema.attributes), np.uint8)
        self._kinds[schema.columns("nominal")] = _formatter.LABEL
        self._kinds[self._text_columns] = _formatter.TEXT
        firsts, counts, self._label_room = np.zeros((3, len(self._kinds)), np.intp)
        firsts[self._text_columns] = np.arange(len(self._text_columns))
        words: list[bytes] = []
        known: dict[tuple[str, ...], tuple[int, int]] = {}
        for column in schema.columns("nominal").tolist():
            labels = schema.attributes[column].labels
            if labels not in known:
                written = list(map(str.encode, quoting.quote_all(labels)))
                known[labels] = (len(words), max(map(len, written), default=0))
                words += written
            firsts[column], self._label_room[column] = known[labels]
            counts[column] = len(labels)
        offsets = matrix.starts_of(np.fromiter(map(len, words), np.intp, len(words)))
        label_text = b"".join([*words, bytes(_formatter.SLACK)])
        self._columns = (self._kinds.data, firsts.data, counts.data, label_text, offsets.data)

    def dense_text(self, block: Dataset, with_weights: bool = True) -> memoryview:
        values = self._rounded(matrix.dense(block.values), slice(None))
        room = values.size * _CELL_ROOM + len(block) * int(self._label_room.sum())
        weights = block.weights if with_weights else np.ones(len(block))
        formatter, text = self._formatter(block, weights, room)
        return _filled(text, formatter.dense_rows(*_with_bits(values)))

    def sparse_text(self, block: Dataset) -> memoryview:
        rows: Matrix = block.values.copy()
        if len(self._text_columns):  # always written: an omitted string would become another row's
            ones = np.ones((len(block), len(self._text_columns)))
            rows = matrix.replace_columns(rows, self._text_columns, ones)
        rows.sum_duplicates()
        rows.eliminate_zeros()
        columns = matrix.as_indices(rows.indices)
        values = self._rounded(rows.data, columns)
        room = len(values) * (_CELL_ROOM + _INDEX_ROOM) + int(self._label_room[columns].sum())
        formatter, text = self._formatter(block, block.weights, room)
        row_starts = matrix.as_indices(rows.indptr)
        return _filled(
            text, formatter.sparse_rows(*_with_bits(values), columns.data, row_starts.data)
        )

    def _rounded(self, values: Floats, columns: Any) -> Floats:
        if self._decimals is None:
            return values
        is_number = self._kinds[columns] == _formatter.NUMBER
        return np.where(is_number, rounded(values, self._decimals), values)

    def _formatter(self, block: Dataset, weights: Floats, room: int) -> tuple[Any, memoryview]:
        """Make the block's formatter and its output. `room` is for the numbers and the labels."""
        room += len(block) * _ROW_ROOM + _formatter.SLACK
        marks: tuple[Any, ...] = (ord(self._delimiter), self._quoting.marks_missing)
        if len(self._text_columns):
            columns = [self._texts(block, column) for column in self._text_columns.tolist()]
            cells, needs = self._quoting.prepared(Strings.concatenate(columns))
            room += _LONGEST_ESCAPE * cells.total_length  # untouched pages cost nothing
            marks += (self._quoting.mark, self._quoting.escapes.ravel().data)
            texts = (*cells.buffers(), needs.data)
        else:
            marks += (0, b"")
            texts = (*Strings.from_bytes([]).buffers(), memoryview(b""))
        text = np.empty(room, np.uint8).data
        return _formatter.Formatter(self._columns, texts, marks, _with_bits(weights), text), text

    def _texts(self, block: Dataset, column: int) -> Strings:
        attribute = self._schema.attributes[column]
        try:
            return self._texts_of(block, attribute)
        except DataError as error:
            raise DataError(
                f"attribute {quoted(attribute.name)}: {error.cause}", advice=error.advice
            ) from None


def _with_bits(numbers: Floats) -> tuple[memoryview, memoryview]:
    return numbers.data, numbers.view(np.uint64).data


def _filled(text: memoryview, length: int) -> memoryview:
    if length < 0:
        raise DataError(NO_LABEL_INDEX)
    return text[:length]
