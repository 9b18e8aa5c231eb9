"""The cut points of many columns, the three ways to find them, and binning by them."""

from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import class_values
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.statistics.features import finite_columns, require_no_overflow
from arfftools.data.statistics.moments import require_usable_weights
from arfftools.filters.columns import _cuts
from arfftools.support.limits import require_cells
from arfftools.support.progress import note_if_uncompiled


class Cuts(NamedTuple):
    points: Floats  # one column's after another, each in rising order
    counts: Indices  # by column

    def each(self) -> Iterator[Floats]:
        return (
            self.points[start:end]
            for start, end in pairwise(matrix.starts_of(self.counts).tolist())
        )

    def bins(self, values: Matrix) -> Matrix:
        """Give each value's bin: the first whose cut is not below it. Missing stays missing."""
        if not matrix.is_sparse(values):
            bins = np.zeros(values.shape, order="F")
            for column, points in enumerate(self.each()):
                if len(points):
                    bins[:, column] = np.searchsorted(points, values[:, column])
            bins[np.isnan(values)] = np.nan
            return bins
        bins = matrix.with_stored(values, self._bins_in(values.indices, values.data)).copy()
        bins.eliminate_zeros()
        filled = self.filled_columns()
        if not len(filled):
            return bins
        cells = matrix.dense(values[:, filled])
        return matrix.replace_columns(bins, filled, self._bins_in(filled, cells))

    def filled_columns(self) -> Indices:
        """Find the columns in which 0 is past the first bin, so that their bins are not sparse."""
        return np.unique(self._owners()[self.points < 0])

    def _owners(self) -> Indices:
        return np.repeat(np.arange(len(self.counts)), self.counts)

    def _bins_in(self, columns: Indices, cells: Floats) -> Floats:
        # NumPy orders complex numbers as pairs, so one search serves all the columns.
        wanted = columns + 1j * np.nan_to_num(cells)
        places = np.searchsorted(self._owners() + 1j * self.points, wanted)
        return np.where(np.isnan(cells), np.nan, places - matrix.starts_of(self.counts)[columns])


def by_width(low: Floats, high: Floats, bins: int) -> Cuts:
    varies = low < high
    require_cells(int(varies.sum()), bins, "the cut points")
    with np.errstate(over="ignore"):
        widths = (high[varies] - low[varies]) / bins
    require_no_overflow(widths)
    points = low[varies, None] + widths[:, None] * np.arange(1, bins)
    # In a range of a few floats, neighbouring cuts coincide.
    is_new = np.diff(points, prepend=-np.inf) > 0
    counts = np.zeros(len(low), dtype=np.intp)
    counts[varies] = is_new.sum(axis=1)
    return Cuts(points[is_new], counts)


def by_frequency(data: Dataset, columns: Indices, bins: int) -> Cuts:
    finder = _cuts.CutFinder(np.zeros(len(data)), data.weights, 1)
    return _cut_each(data, columns, finder, lambda: finder.by_frequency(bins))


def by_entropy(data: Dataset, columns: Indices, counts_candidates: bool = False) -> Cuts:
    """Cut by the class, which every row has. `counts_candidates` is Weka's -E."""
    present, classes = np.unique(class_values(data), return_inverse=True)
    finder = _cuts.CutFinder(classes, data.weights, max(len(present), 1))
    return _cut_each(data, columns, finder, lambda: finder.by_entropy(counts_candidates))


def _cut_each(data: Dataset, columns: Indices, finder: Any, cut: Callable[[], list[float]]) -> Cuts:
    note_if_uncompiled(_cuts)
    require_usable_weights(data.weights)
    cuts_by_column = []
    for part in [slice(None)] if data.is_sparse else matrix.row_slices(len(columns), len(data)):
        starts, rows, cells = matrix.nonzeros_by_column(finite_columns(data, columns[part]))
        for start, end in pairwise(starts.tolist()):
            finder.load(cells[start:end], rows[start:end], cells[start:end].argsort())
            cuts_by_column.append(cut())
    counts = np.array(list(map(len, cuts_by_column)), dtype=np.intp)
    return Cuts(np.fromiter(chain.from_iterable(cuts_by_column), float), counts)
