"""Hashes by which a filter knows its training rows, and by which files know their fit.

A fingerprint hashes what went into a fit, and not the floats that came out: those differ in their
last digits between processors.
"""

import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, as_strings, pieces
from arfftools.data.core.numbered import number_runs
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import Stream, watched

Keys = NDArray[np.uint64]

_CELLS_IN_CACHE = 2**15
_FINGERPRINT_DIGITS = 16
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_HALF_WORD = np.uint64(32)
_SHARED_DIGITS = 6  # of a computed number, which any two processors agree on


def fingerprint_of(parts: Iterable[Any]) -> str:
    import hashlib

    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(np.ascontiguousarray(part, "<f8").data)
        else:
            digest.update(ascii(part).encode())
    return digest.hexdigest()[:_FINGERPRINT_DIGITS]


def predictor_header(schema: Schema) -> Any:
    """Give the predictors' names and labels, for a fingerprint."""
    numbered = schema.numbered
    if numbered and schema.is_too_wide_to_list:
        others = [
            (column, attribute.name, attribute.labels)
            for column, attribute in schema.listed_attributes()
            if schema.role(column) == "predictor"
        ]
        return numbered.prefix, number_runs(numbered.numbers).tolist(), others
    labels = {column: attribute.labels for column, attribute in schema.listed_attributes()}
    names = list(schema.names)
    columns = schema.predictors("numeric", "nominal").tolist()
    return [(names[column], labels.get(column, ())) for column in columns]


def first_row_hash(stream: Stream) -> str:
    """Hash the first row, by which a filter knows its training data when it meets it again."""
    row = stream.first_block().take(slice(1))
    texts = [cells.tolist() for cells in row.objects.values()]
    if row.schema.is_too_wide_to_list:
        cells = matrix.sparse(row.values).sorted_indices()
        numbers = [part[cells.data != 0].tolist() for part in (cells.indices, cells.data)]
    else:
        numbers = (matrix.dense(row.values) + 0.0).tolist()
    return f"{zlib.crc32(ascii([numbers, texts]).encode()):08x}"


def row_hashes(data: Dataset) -> Keys:
    """Hash each row's predictors and class. Under one header, equal rows get equal hashes."""
    schema = data.schema
    ids = schema.marked_columns("id")
    cells = matrix.stored(data.values)
    columns = data.values.indices if data.is_sparse else np.arange(cells.shape[1])
    column_keys = np.where(np.isin(columns, ids), np.uint64(0), _keys(columns))
    if data.is_sparse:
        sums = np.append(np.uint64(0), np.cumsum(_bits(cells) * column_keys))
        hashes: Keys = np.diff(sums[data.values.indptr])
    else:
        hashes = np.empty(len(data), np.uint64)
        for rows in matrix.row_slices(len(data), cells.shape[1], _CELLS_IN_CACHE):
            hashes[rows] = _bits(cells[rows]) @ column_keys
    for name, texts in data.objects.items():
        if schema.positions[name] not in ids:
            hashes += as_strings(texts).hashes() * _keys(np.array([~schema.positions[name]]))
    return hashes


class RowsDigest:
    """A checksum of the rows that a fit saw: the same in any blocks, dense or sparse.

    It is a sum of the cells, each times a key for its row and one for its column. Cells that an
    earlier fit computed count to a few digits, and all others bit for bit.
    """

    def __init__(self, schema: Schema, uses_class: bool, uses_text: bool) -> None:
        ignored = schema.other_columns()
        self._ignored = ignored[ignored != schema.class_index] if uses_class else ignored
        texts = schema.predictors("string").tolist() if uses_text else []
        self._text_checksums = {schema.names[column]: 0 for column in texts}
        self._is_computed = schema.fingerprint is not None
        self._rows = 0
        self._exact_sum = 0
        self._rounded_sum = 0.0

    def watching(self, stream: Stream) -> Stream:
        """Pass the rows on, and add them as they first go by."""
        return watched(stream, self._add_in_pieces, has_seen_rows=lambda: self._rows > 0)

    def _add_in_pieces(self, block: Dataset) -> None:
        for piece in pieces(block, 1 if block.is_sparse else block.shape[1]):
            self._add(piece)

    def value(self) -> tuple[Any, ...]:
        rounded = f"{self._rounded_sum:.{_SHARED_DIGITS}g}"
        return self._rows, self._exact_sum, rounded, list(self._text_checksums.values())

    def _add(self, block: Dataset) -> None:
        row_keys = _keys(np.arange(self._rows, self._rows + len(block)))
        self._rows += len(block)
        cells = matrix.stored(block.values)
        columns = block.values.indices if block.is_sparse else np.arange(cells.shape[1])
        column_keys = self._column_keys(columns)
        if self._is_computed:
            sizes = np.nan_to_num(np.abs(cells), posinf=0)
            with np.errstate(over="ignore"):
                total = _keyed_sum(block, sizes, _shares(row_keys), _shares(column_keys))
            self._rounded_sum += float(total)
        else:
            self._add_exactly(_keyed_sum(block, _bits(cells), row_keys, column_keys))
        self._add_exactly(_bits(block.weights - 1) @ row_keys)
        for name, checksum in self._text_checksums.items():
            text = "".join(f"{cell}\0" for cell in block.objects[name])
            self._text_checksums[name] = zlib.crc32(text.encode(errors="replace"), checksum)

    def _add_exactly(self, term: Any) -> None:
        self._exact_sum = (self._exact_sum + int(term)) % 2**64

    def _column_keys(self, columns: matrix.Indices) -> Keys:
        """Key each column by its place among those that count. The others get 0."""
        places = columns - np.searchsorted(self._ignored, columns)
        return np.where(np.isin(columns, self._ignored), np.uint64(0), _keys(~places))


def _keyed_sum(block: Dataset, cells: Any, row_keys: Any, column_keys: Any) -> Any:
    """Add up figures that are lined up with the block's stored cells, times their two keys."""
    if block.is_sparse:
        return (cells * column_keys) @ np.repeat(row_keys, np.diff(block.values.indptr))
    return (cells @ column_keys) @ row_keys


def _keys(numbers: matrix.Indices) -> Keys:
    """Scramble whole numbers into odd ones."""
    keys = (numbers.astype(np.uint64) + _GOLDEN_RATIO) * _GOLDEN_RATIO
    keys ^= keys >> _HALF_WORD
    keys *= _GOLDEN_RATIO
    keys |= np.uint64(1)
    return keys


def _shares(keys: Keys) -> matrix.Floats:
    """Turn keys into numbers between 0 and 1."""
    return keys / 2.0**64


def _bits(numbers: matrix.Floats) -> Keys:
    """Fold each number's high half into its low one, where round numbers have only zeros."""
    bits = (numbers + 0.0).view(np.uint64)  # -0 is 0
    bits ^= bits >> _HALF_WORD
    return bits
