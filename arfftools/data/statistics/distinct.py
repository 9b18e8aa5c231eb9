"""How many different values each column holds, counted a block at a time in bounded memory."""

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema
from arfftools.support import limits

# Rows are gathered until they hold this many values, since each merge costs a step a column.
_VALUES_A_MERGE = 2**21
_NO_KEYS = np.zeros(0, dtype=np.int64)


class DistinctCounter:
    """Counts the values of the numeric, date and string attributes. Weights play no part.

    It holds up to MAX_DISTINCT_VALUES in all, then gives up the columns that have the most.
    """

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._numbers, self._strings = (
            schema.columns(*kinds) for kinds in (("numeric", "date"), ("string",))
        )
        # A column's sorted keys, each at most twice. Zeros are only counted.
        self._keys: dict[int, NDArray[np.int64]] = {}
        self._zeros = np.zeros(len(schema.attributes), dtype=np.int64)
        self._distinct = np.zeros(len(schema.attributes), dtype=np.int64)
        self._is_given_up = np.zeros(len(schema.attributes), dtype=bool)
        self._blocks: list[matrix.Matrix] = []
        self._hashes: list[list[NDArray[np.int64]]] = []
        self._waiting = 0

    def add(self, block: Dataset) -> None:
        self._blocks.append(matrix.take_columns(block.values, self._numbers))
        texts = (block.objects[self._schema.attributes[c].name] for c in self._strings.tolist())
        # A 64-bit hash stands for a string, so that no text is held.
        self._hashes.append([cells.hashes()[~cells.is_missing].view(np.int64) for cells in texts])
        self._waiting += matrix.stored(block.values).size + len(block)
        if self._waiting >= _VALUES_A_MERGE:
            self._merge_waiting()

    def counts(self) -> dict[int, tuple[int, int]]:
        """Count each column's different values, and those of them that occur only once."""
        self._merge_waiting()
        columns = np.append(self._numbers, self._strings)
        counts = {}
        for column in columns[~self._is_given_up[columns]].tolist():
            distinct = int(self._distinct[column])
            zeros = int(self._zeros[column])
            repeated = len(self._keys.get(column, _NO_KEYS)) - distinct
            counts[column] = (distinct + (zeros > 0), distinct - repeated + (zeros == 1))
        return counts

    def _merge_waiting(self) -> None:
        if not self._blocks:
            return
        is_counted = ~self._is_given_up[self._numbers]
        columns = self._numbers[is_counted]
        rows = matrix.take_columns(matrix.stack(self._blocks, axis=0), np.flatnonzero(is_counted))
        starts, _, cells = matrix.nonzeros_by_column(rows)
        self._zeros[columns] += rows.shape[0] - np.diff(starts)
        for place in np.flatnonzero(np.diff(starts)).tolist():
            own = cells[starts[place] : starts[place + 1]]
            self._zeros[columns[place]] += np.count_nonzero(own == 0)  # sparse rows may store one
            self._merge(int(columns[place]), own[np.abs(own) > 0].view(np.int64))
        for column, *hashes in zip(self._strings.tolist(), *self._hashes, strict=True):
            if not self._is_given_up[column]:
                self._merge(column, np.concatenate(hashes))
        self._blocks, self._hashes, self._waiting = [], [], 0
        if self._distinct.sum() > limits.MAX_DISTINCT_VALUES:
            order = np.argsort(self._distinct, kind="stable")
            for column in order[self._distinct[order].cumsum() > limits.MAX_DISTINCT_VALUES]:
                self._is_given_up[column], self._distinct[column] = True, 0
                del self._keys[column]

    def _merge(self, column: int, new: NDArray[np.int64]) -> None:
        keys = np.concatenate([self._keys.get(column, _NO_KEYS), new])
        keys.sort()
        self._keys[column] = keys = np.concatenate([keys[:2], keys[2:][keys[2:] != keys[:-2]]])
        self._distinct[column] = len(keys) - np.count_nonzero(keys[1:] == keys[:-1])
