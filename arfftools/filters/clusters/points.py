"""Rows as the clusterers see them: numbers and labels without gaps, and Weka's distance.

Distances and sums come in two forms. Estimates are matrix products, with a bound on their error.
Exact ones add term by term in Weka's order, and decide what the estimates cannot.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.search.distance import Scale
from arfftools.data.statistics.features import require_no_overflow
from arfftools.data.statistics.moments import Ranges
from arfftools.filters.spread import is_flat
from arfftools.support.limits import BLOCK_CELLS
from arfftools.support.ordering import sum_in_order
from arfftools.support.weka_mode import is_weka_mode

EPSILON = float(np.finfo(float).eps)
CACHED_CELLS = 2**16  # a piece of this size stays in the processor's cache
_MOST_DENSE_LABELS = 8  # with more labels than this to a column, 0/1 features are kept sparse
_TOLERANCE = 1e-6  # of an estimate's error bound, as a share; the true error is far less
_TOO_FAR = 2**31 - 1  # Weka puts a row that is this far from every centre in the first cluster


class Layout:
    """Where each column's features lie: one for a number, and one for each label of a nominal."""

    def __init__(self, label_counts: Indices) -> None:
        self.is_nominal = label_counts > 0
        self.widths = np.maximum(label_counts, 1)
        bounds = matrix.starts_of(self.widths)
        self.starts = bounds[:-1]
        self.width = int(bounds[-1])
        # For each feature: its column, whether it is a label's, and that label's index.
        self.columns = np.repeat(np.arange(len(label_counts)), self.widths)
        self.is_label = self.is_nominal[self.columns]
        self.codes = np.arange(self.width) - self.starts[self.columns]

    def place(self, columns: Indices, cells: Floats) -> tuple[Indices, Floats]:
        """Give the feature that each cell belongs to, and its value there."""
        if not self.is_nominal.any():
            return columns, cells
        is_nominal = self.is_nominal[columns]
        codes = np.where(is_nominal, cells, 0).astype(np.intp)
        return self.starts[columns] + codes, np.where(is_nominal, 1.0, cells)

    def features(self, values: Matrix) -> Matrix:
        """Keep numbers, and make labels 0/1. A first label stays 0, as in sparse data."""
        if not self.is_nominal.any():
            return values
        rows, columns, cells = _non_zero(values)
        places, cells = self.place(columns, cells)
        shape = (values.shape[0], self.width)
        if matrix.is_sparse(values) or self.width > _MOST_DENSE_LABELS * values.shape[1]:
            return matrix.sparse((cells, (rows, places)), shape)
        features = np.zeros(shape)
        features[rows, places] = cells
        return features

    def with_first_labels(self, sums: Floats, sizes: Floats) -> Floats:
        """Fill in each first label's sum: the weight of its cluster that the others leave over."""
        rest = sizes[:, None] - np.add.reduceat(sums, self.starts, axis=1)
        return np.where(self.is_label & (self.codes == 0), rest[:, self.columns], sums)

    def centres(self, sums: Floats, sizes: Floats) -> Floats:
        """Give each cluster's means and heaviest labels, the first on a tie."""
        means = sums[:, self.starts] / sizes
        if not self.is_nominal.any():
            return means
        heaviest = np.maximum.reduceat(sums, self.starts, axis=1)[:, self.columns]
        codes = np.where(sums == heaviest, self.codes, self.width)
        return np.where(self.is_nominal, np.minimum.reduceat(codes, self.starts, axis=1), means)

    def fill_values(self, values: Matrix, weights: Floats) -> Floats:
        """Find each column's mean or commonest label. Weka's rounding can decide a tie."""
        sums = np.zeros(self.width)
        known_weights = np.full(values.shape[1], sum_in_order(weights))
        first_label_weights = known_weights.copy()
        for part in row_pieces(values):
            rows, columns, cells = _non_zero(values[part])
            cell_weights = weights[part][rows]
            gaps = np.isnan(cells)
            np.subtract.at(first_label_weights, columns, cell_weights)
            if gaps.any():
                np.subtract.at(known_weights, columns[gaps], cell_weights[gaps])
                columns = columns[~gaps]
                cells = cells[~gaps]
                cell_weights = cell_weights[~gaps]
            places, cells = self.place(columns, cells)
            np.add.at(sums, places, cell_weights * cells)
        sums[self.starts[self.is_nominal]] = first_label_weights[self.is_nominal]
        return np.asarray(
            self.centres(sums[None], np.where(known_weights > 0, known_weights, np.inf))[0]
        )


class Points:
    """Weighted rows without gaps. `scale` takes each number to between 0 and 1."""

    def __init__(self, layout: Layout, values: Matrix, weights: Floats, scale: Scale) -> None:
        self.layout = layout
        self.values = values
        self.weights = weights
        self.scale = scale
        self.features = layout.features(values)
        self._factors = np.where(layout.is_nominal, 0, 1 / scale.span)
        self._too_far = _TOO_FAR if is_weka_mode() else np.inf

    @classmethod
    def for_training(cls, layout: Layout, values: Matrix, weights: Floats) -> Self:
        """Scale the rows by their own ranges."""
        ranges = Ranges(values.shape[1])
        ranges.widen(values)
        require_no_overflow(ranges.high - ranges.low)
        high = np.where(is_flat(ranges), ranges.low, ranges.high)
        return cls(layout, values, weights, Scale.of(ranges.low, high, 0))

    def __len__(self) -> int:
        return len(self.weights)

    def take(self, rows: Indices) -> Self:
        return self.for_training(self.layout, self.values[rows], self.weights[rows])

    @cached_property
    def magnitude(self) -> float:
        """Bound the length of any row or centre, in units of the columns' ranges."""
        return float(np.linalg.norm(np.abs(self.scale.low) * self._factors + 1))

    @cached_property
    def _squares(self) -> Floats:
        """Give the squared length of each row's numbers, in those units."""
        squares = np.empty(len(self))
        for part in row_pieces(self.values):
            piece = self.values[part]
            scaled = matrix.stored(piece) * matrix.per_stored(piece, self._factors)
            squares[part] = matrix.with_stored(piece, scaled * scaled).sum(axis=1)
        return squares

    def nearest(self, centres: Floats) -> Indices:
        """Give the nearest centre to each row, the first on a tie."""
        clusters, margins = self.estimate_nearest(np.arange(len(self)), centres)
        close = np.flatnonzero(~(margins > 0))
        clusters[close] = self.exact_nearest(close, centres)
        return clusters

    def estimate_nearest(self, rows: Indices, centres: Floats) -> tuple[Indices, Floats]:
        """Find each row's likely nearest centre, and a lower bound on its lead over the next."""
        clusters = np.empty(len(rows), dtype=np.intp)
        margins = np.empty(len(rows))
        for part, squares, error in self._estimates(rows, centres):
            clusters[part] = squares.argmin(axis=0)
            places = np.arange(squares.shape[1])
            nearest = squares[clusters[part], places] + error
            squares[clusters[part], places] = np.inf
            runner_up = np.maximum(squares.min(axis=0) - error, 0)
            margins[part] = np.where(
                nearest < self._too_far, np.sqrt(runner_up) - np.sqrt(nearest), 0
            )
        return clusters, margins

    def exact_nearest(self, rows: Indices, centres: Floats) -> Indices:
        nearest = np.empty(len(rows), dtype=np.intp)
        for part, squares, error in self._estimates(rows, centres):
            clusters, places = np.nonzero(~(squares > squares.min(axis=0) + 2 * error))
            squares[:] = np.inf
            squares[clusters, places] = self._exact(rows[part][places], centres, clusters)
            nearest[part] = np.where(squares.min(axis=0) < self._too_far, squares.argmin(axis=0), 0)
        return nearest

    def squared_distances(self, centres: Floats, clusters: Indices) -> Floats:
        """Measure from each row to its cluster's centre. For sparse rows, an estimate will do."""
        rows = np.arange(len(self))
        distances = np.empty(len(self))
        is_rough = np.ones(len(self), dtype=bool)
        if matrix.is_sparse(self.values):
            for part, squares, error in self._estimates(rows, centres):
                distances[part] = squares[clusters[part], np.arange(squares.shape[1])]
                is_rough[part] = ~(error < _TOLERANCE * distances[part])
        distances[is_rough] = self._exact(rows[is_rough], centres, clusters[is_rough])
        return distances

    def shifts(self, old: Floats, new: Floats) -> Floats:
        """Measure how far each centre has moved."""
        steps = np.where(self.layout.is_nominal, old != new, (old - new) * self._factors)
        return np.asarray(np.linalg.norm(steps, axis=1))

    def sizes(self, clusters: Indices, count: int, order: Indices | slice = slice(None)) -> Floats:
        """Give each cluster's weight."""
        return np.asarray(np.bincount(clusters[order], self.weights[order], count), dtype=float)

    def sums(self, clusters: Indices, count: int, order: Indices) -> Floats:
        """Sum each feature, weighted, in each cluster, adding the rows in this order."""
        width = self.layout.width
        if matrix.is_sparse(self.values):
            members = matrix.sparse(
                (self.weights, (clusters, np.arange(len(self)))), (count, len(self))
            )
            sizes = self.sizes(clusters, count)
            return self.layout.with_first_labels(matrix.dense(members @ self.features), sizes)
        sums = np.zeros(count * width)
        columns = np.arange(self.values.shape[1])
        for rows in (order[part] for part in row_pieces(self.values)):
            places, cells = self.layout.place(columns, self.values[rows])
            places = places + width * clusters[rows, None]
            np.add.at(sums, places.ravel(), (self.weights[rows, None] * cells).ravel())
        return sums.reshape(count, width)

    def _estimates(self, rows: Indices, centres: Floats) -> Iterator[tuple[slice, Floats, Floats]]:
        """Yield pieces of `rows`, their squared distances (centres x rows), and their errors."""
        layout = self.layout
        scaled = centres * self._factors
        slopes = -2 * scaled * self._factors
        centre_squares = matrix.squared_lengths(scaled)
        if layout.is_nominal.any():
            codes = centres[:, layout.columns]
            mismatches = (codes != layout.codes) * 1.0 - (codes != 0)
            slopes = np.where(layout.is_label, mismatches, slopes[:, layout.columns])
            centre_squares += (centres[:, layout.is_nominal] != 0).sum(axis=1)
        terms = len(layout.widths) + 8  # the roundings in one distance: a column each, and a few
        for part in matrix.row_slices(len(rows), len(centres), CACHED_CELLS):
            row_squares = self._squares[rows[part]]
            squares = (
                products(slopes, self.features, rows[part]) + centre_squares[:, None] + row_squares
            )
            yield part, squares, 4 * terms * EPSILON * (row_squares + centre_squares.max() + 1)

    def _exact(self, rows: Indices, centres: Floats, clusters: Indices) -> Floats:
        squares = np.empty(len(rows))
        scaled = self.scale.apply(centres)
        is_nominal = self.layout.is_nominal
        for part in matrix.row_slices(len(rows), len(is_nominal), CACHED_CELLS):
            cells = matrix.dense(self.values[rows[part]])
            terms = np.square(self.scale.apply(cells) - scaled[clusters[part]])
            if is_nominal.any():
                terms = np.where(is_nominal, cells != centres[clusters[part]], terms)
            squares[part] = np.cumsum(terms, axis=1)[:, -1]  # `sum` would add in another order
        return squares


def products(slopes: NDArray[Any], table: Matrix, rows: Indices) -> NDArray[Any]:
    """Multiply `slopes` by these rising rows of `table`, to give a column for each row."""
    first = rows[0]
    end = rows[-1] + 1
    if len(rows) == end - first:
        return np.ascontiguousarray(slopes @ table[first:end].T)
    # `take` is quicker than indexing, but would first copy a table that is a view with gaps.
    can_take = not matrix.is_sparse(table) and table.flags.c_contiguous
    result = np.empty((len(slopes), len(rows)), slopes.dtype)
    for part in row_pieces(table, len(rows)):
        piece = table.take(rows[part], axis=0) if can_take else table[rows[part]]
        result[:, part] = slopes @ piece.T
    return result


def row_pieces(values: Matrix, rows: int | None = None) -> Iterator[slice]:
    """Cut the rows, or so many of them, into runs that are quick to copy and work on."""
    rows = values.shape[0] if rows is None else rows
    if matrix.is_sparse(values):
        return matrix.row_slices(rows, values.nnz // max(1, values.shape[0]), BLOCK_CELLS)
    return matrix.row_slices(rows, values.shape[1], CACHED_CELLS)


def _non_zero(values: Matrix) -> tuple[Indices, Indices, Floats]:
    """Give the row, column and value of each cell that is not 0, row after row."""
    starts, columns, cells = matrix.nonzeros_by_column(values.T)
    rows = np.repeat(np.arange(values.shape[0]), np.diff(starts))
    if matrix.is_sparse(values):  # it may store zeros
        return rows[cells != 0], columns[cells != 0], cells[cells != 0]
    return rows, columns, cells
