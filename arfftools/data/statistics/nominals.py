"""Nominal columns in bulk, dense or sparse: counting their labels, and one-hot encoding them."""

from itertools import pairwise

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.core.schema import Schema
from arfftools.support.limits import require_cells

_GAP_COPIES = 8  # floats' worth of memory that each stored gap takes while it is made and filled


def label_counts(schema: Schema, columns: Indices) -> Indices:
    """Count the labels that each of these attributes declares: 0 unless it is nominal."""
    counts = np.zeros(len(columns), dtype=np.intp)
    nominal = np.flatnonzero(np.isin(columns, schema.columns("nominal")))
    counts[nominal] = [len(schema.attributes[c].labels) for c in columns[nominal].tolist()]
    return counts


class CrossCounter:
    """Counts labels by group of rows. A column has a line for each label, then one for missing."""

    def __init__(self, codes: Matrix, labels: Indices, weights: Floats) -> None:
        self.starts = matrix.starts_of(labels + 1)
        self._weights = weights
        starts, self._rows, cells = matrix.nonzeros_by_column(codes)
        columns = np.repeat(np.arange(len(labels)), np.diff(starts))
        lines = np.where(np.isnan(cells), labels[columns], cells).astype(np.intp)
        self._lines = self.starts[columns] + lines

    def by(self, groups: Indices, group_count: int) -> Floats:
        """Sum each line's weight in each group. First labels get what the totals leave over."""
        lines = int(self.starts[-1])
        firsts = self.starts[:-1]
        require_cells(lines, group_count, "counting pairs of labels")
        places = self._lines * group_count + groups[self._rows]
        counts = np.bincount(places, self._weights[self._rows], lines * group_count)
        table = counts.astype(float).reshape(lines, group_count)
        totals = np.bincount(groups, self._weights, group_count)
        table[firsts] += np.maximum(totals - np.add.reduceat(table, firsts), 0)
        return table


class LabelFrequencies:
    """How often each label of these columns occurs in the blocks added so far."""

    def __init__(self, schema: Schema, columns: Indices) -> None:
        self.columns = columns
        self.rows = 0
        self._labels = label_counts(schema, columns)
        self._counts = np.zeros((self._labels + 1).sum())

    def add(self, block: Dataset, weighted: bool = False) -> None:
        weights = block.weights if weighted else np.ones(len(block))
        codes = matrix.take_columns(block.values, self.columns)
        if block.is_sparse or (weights != 1).any():
            one_group = np.zeros(len(block), dtype=np.intp)
            self._counts += CrossCounter(codes, self._labels, weights).by(one_group, 1)[:, 0]
        else:
            lines = np.fmin(codes, self._labels).astype(np.intp)  # a gap gets the last line
            lines += matrix.starts_of(self._labels + 1)[:-1]
            self._counts += np.bincount(lines.ravel("K"), minlength=len(self._counts))
        self.rows += len(block)

    def by_column(self) -> list[Floats]:
        starts = matrix.starts_of(self._labels + 1).tolist()
        return [self._counts[start : end - 1] for start, end in pairwise(starts)]

    def labels_in_use(self) -> Indices:
        return np.array(list(map(np.count_nonzero, self.by_column())), dtype=np.intp)


class Indicators:
    """One-hot encoding in place. A column whose count in `labels` is 0 stays as it is.

    A missing label is missing in each of its columns, and the code -1 is 0 in each.
    """

    def __init__(self, labels: Indices) -> None:
        widths = np.maximum(labels, 1)
        self._nominal = np.flatnonzero(labels)
        self.starts = matrix.starts_of(widths)
        self.sources = np.repeat(np.arange(len(widths)), widths)
        self.is_indicator = (labels > 0)[self.sources]
        self._codes = np.arange(len(self.sources)) - self.starts[self.sources]

    def of(self, values: Matrix) -> Matrix:
        """Encode the matrix. If it is sparse, a known label costs one cell."""
        if not len(self._nominal):
            return values
        if not matrix.is_sparse(values):
            require_cells(len(values), len(self.sources), "a column for each label")
            return self._dense(values)
        codes = matrix.dense(values[:, self._nominal])
        gaps = np.isnan(codes)
        gap_cells = int(gaps.sum(axis=0) @ np.diff(self.starts)[self._nominal])
        require_cells(_GAP_COPIES, gap_cells, "spreading gaps over a nominal's labels")
        others = matrix.replace_columns(values, self._nominal, np.where(gaps, np.nan, 0))
        rows, columns = np.nonzero(codes >= 0)
        places = self.starts[self._nominal[columns]] + codes[rows, columns].astype(np.intp)
        ones = matrix.sparse((np.ones(len(rows)), (rows, places)), (len(codes), len(self.sources)))
        return others[:, self.sources].sorted_indices() + ones

    def _dense(self, values: Floats) -> Floats:
        """Start from zeros, and set a cell for each number and label."""
        width = len(self.sources)
        encoded = np.zeros((len(values), width))
        others = np.flatnonzero(~self.is_indicator)
        encoded[:, others] = values[:, self.sources[others]]
        codes = values[:, self._nominal]
        places = codes + self.starts[self._nominal]
        places += width * np.arange(len(values))[:, None]
        encoded.reshape(-1)[places[codes >= 0].astype(np.intp)] = 1
        gaps = np.isnan(codes)
        for index in np.flatnonzero(gaps.any(axis=0)).tolist():
            column = self._nominal[index]
            encoded[gaps[:, index], self.starts[column] : self.starts[column + 1]] = np.nan
        return encoded

    def dense_part(self, values: Matrix, part: slice) -> Floats:
        """Encode just these columns of the output."""
        cells = np.ascontiguousarray(matrix.dense(values[:, self.sources[part]]))
        is_label = self.is_indicator[part] & ~np.isnan(cells)
        np.equal(cells, self._codes[part], out=cells, where=is_label)
        return cells
