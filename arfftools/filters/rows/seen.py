"""Telling the first of equal rows, by a digest of each."""

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core import _hashing, matrix
from arfftools.data.core.dataset import Dataset, as_strings
from arfftools.data.core.matrix import Flags, Matrix

_MOST_LOAD = 0.7  # the share of the slots in use, past which searches get long


class SeenRows:
    """Holds 128 bits of each different row. Two among a billion share them by a chance of 1e-21."""

    def __init__(self) -> None:
        self._digests = np.empty((0, 2), np.uint64)
        self._count = 0
        self._slots = np.zeros(1, np.uintc)

    def add(self, block: Dataset, id_columns: list[int]) -> Flags:
        """Flag the rows that are new. Ids and weights do not count."""
        rows = self._count + len(block)
        if rows > _MOST_LOAD * len(self._slots):
            self._slots = np.zeros(1 << int(rows / _MOST_LOAD).bit_length(), np.uintc)
            self._enter(0, self._count)
        self._digests.resize((rows, 2), refcheck=False)  # in place, so that it is never held twice
        self._digests[self._count :] = _digests(block, id_columns)
        return self._enter(self._count, rows)

    def _enter(self, start: int, end: int) -> Flags:
        is_new = np.empty(end - start, np.uint8)
        digests = self._digests[:end].data
        self._count = _hashing.add_digests(digests, start, self._slots.data, is_new.data)
        return is_new.view(bool)


def without_ids(block: Dataset, id_columns: list[int]) -> Matrix:
    """Give the block's values with zeros for the ids, at no cost for its width if it is sparse."""
    if not id_columns:
        return block.values
    zeros = np.zeros((len(block), len(id_columns)))
    return matrix.replace_columns(block.values, id_columns, zeros)


def _digests(block: Dataset, id_columns: list[int]) -> NDArray[np.uint64]:
    """Digest each row, alike whether it is dense or sparse."""
    values = without_ids(block, id_columns)
    rows, width = values.shape
    if block.is_sparse:
        columns = matrix.as_indices(values.indices)
        row_starts = matrix.as_indices(values.indptr)
    else:
        columns = np.tile(np.arange(width), rows)
        row_starts = np.arange(rows + 1) * width
    cells = matrix.stored(values).ravel() + 0.0  # -0 is 0
    cells[np.isnan(cells)] = np.nan  # which has many forms
    digests = np.empty((rows, 2), np.uint64)
    _hashing.digest_rows(cells.view(np.uint64).data, columns.data, row_starts.data, digests.data)
    for name, column in block.objects.items():
        position = block.schema.positions[name]
        if position not in id_columns:
            texts = as_strings(column)
            for half in range(2):
                digests[:, half] += texts.hashes(seed=2 * position + half)
    return digests
