"""A matrix as its non-zero cells, column by column. Zeros are what the totals leave over."""

from typing import NamedTuple, Self

import numpy as np

from arfftools.data import matrix
from arfftools.data.matrix import Floats, Indices, Matrix
from arfftools.data.schema import Schema
from arfftools.support.limits import require_cells


class Entries(NamedTuple):
    starts: Indices  # where each column's entries start, and where the last one's end
    rows: Indices
    cells: Floats

    @classmethod
    def of(cls, values: Matrix) -> Self:
        if matrix.is_sparse(values):
            by_column = values.tocsc()
            starts, rows = by_column.indptr.astype(np.intp), by_column.indices.astype(np.intp)
            return cls(starts, rows, by_column.data)
        columns = np.ascontiguousarray(values.T)
        is_entry = columns != 0
        rows = np.broadcast_to(np.arange(len(values)), columns.shape)[is_entry]
        return cls(starts_of(is_entry.sum(axis=1)), rows, columns[is_entry])


def starts_of(lengths: Indices) -> Indices:
    return np.append(0, np.cumsum(lengths)).astype(np.intp)


def label_counts(schema: Schema, columns: Indices) -> Indices:
    return np.array([len(schema.attributes[c].labels) for c in columns.tolist()], dtype=np.intp)


class LabelTally:
    """Counts in nominal columns. Each has a line for each label, and then one for missing."""

    def __init__(self, codes: Matrix, label_counts: Indices, weights: Floats) -> None:
        self.starts = starts_of(label_counts + 1)
        starts, self._rows, cells = Entries.of(codes)
        columns = np.repeat(np.arange(len(label_counts)), np.diff(starts))
        labels = np.where(np.isnan(cells), label_counts[columns], cells).astype(np.intp)
        self._lines, self._weights = self.starts[columns] + labels, weights

    def by(self, groups: Indices, group_count: int) -> Floats:
        """The weight of each line in each group of rows."""
        lines, firsts = int(self.starts[-1]), self.starts[:-1]
        require_cells(lines, group_count, "counting pairs of labels")
        places = self._lines * group_count + groups[self._rows]
        counts = np.bincount(places, self._weights[self._rows], lines * group_count)
        table = counts.astype(float).reshape(lines, group_count)
        totals = np.bincount(groups, self._weights, group_count)
        table[firsts] += np.maximum(totals - np.add.reduceat(table, firsts), 0)
        return table
