"""Weighted column statistics, gathered a block at a time."""

from typing import Self

import numpy as np

from arfftools.data import matrix
from arfftools.data.matrix import Flags, Floats, Matrix
from arfftools.support.errors import DataError

_ROUNDING = 1e-9
_HEAVIEST_ROW = 1e50  # the figures multiply up to four sums of weights


def require_usable_weights(weights: Floats) -> None:
    if (weights < 0).any():
        raise DataError("a row has a negative weight, and nothing can be learned from that")
    if (weights > _HEAVIEST_ROW).any():
        raise DataError(f"a row's weight is past the limit of {_HEAVIEST_ROW:g}; scale them down")


class Moments:
    """Means, spreads and ranges of the known values.

    Each block is centred on its own mean and then merged (Chan's update), which keeps the
    variance of values like 1e9 ± 1 accurate.
    """

    def __init__(self, width: int) -> None:
        self.rows = 0
        self.total_weight = 0.0
        self.known_weight = np.zeros(width)
        self.squares = np.zeros(width)  # weighted squared distances from the mean
        self.low = np.full(width, np.inf)
        self.high = np.full(width, -np.inf)
        self._mean = np.zeros(width)

    def add(self, values: Matrix, weights: Floats) -> Self:
        require_usable_weights(weights)
        self.rows += len(weights)
        self.total_weight += float(weights.sum())
        with np.errstate(over="ignore", invalid="ignore"):  # callers check what they derive
            if matrix.is_sparse(values):
                self._add_sparse(values, weights)
            else:
                for rows in matrix.row_slices(*values.shape):
                    self._add_dense(values[rows], weights[rows])
        return self

    @property
    def is_constant(self) -> Flags:
        return ~(self.low < self.high)

    @property
    def mean(self) -> Floats:
        return np.where(self.low == self.high, self.low, self._mean)

    @property
    def variance(self) -> Floats:
        """Weights count as repeats, so it is 0, for undefined, unless they sum to more than 1."""
        spare = self.known_weight - 1
        return np.where(self.is_constant, 0, _ratio(self.squares, spare * (spare > _ROUNDING)))

    def _add_dense(self, values: Floats, weights: Floats) -> None:
        self.low = np.fmin(self.low, np.fmin.reduce(values, axis=0))
        self.high = np.fmax(self.high, np.fmax.reduce(values, axis=0))
        gaps = np.isnan(values)
        has_gaps = gaps.any()
        known = weights @ ~gaps if has_gaps else np.full(values.shape[1], weights.sum())
        mean = _ratio(weights @ (np.where(gaps, 0, values) if has_gaps else values), known)
        distances = values - mean
        if has_gaps:
            distances[gaps] = 0
        self._merge(known, mean, weights @ np.square(distances, out=distances))

    def _add_sparse(self, values: Matrix, weights: Floats) -> None:
        cells, columns = values.data, values.indices
        np.fmin.at(self.low, columns, cells)
        np.fmax.at(self.high, columns, cells)
        has_zeros = np.bincount(columns, minlength=values.shape[1]) < len(weights)
        self.low = np.where(has_zeros, np.minimum(self.low, 0), self.low)
        self.high = np.where(has_zeros, np.maximum(self.high, 0), self.high)
        cell_weights = np.repeat(weights, np.diff(values.indptr))
        zeros = np.where(has_zeros, weights.sum() - matrix.column_sums(values, cell_weights), 0)
        gaps = np.isnan(cells)
        cells, cell_weights = np.where(gaps, 0, cells), np.where(gaps, 0, cell_weights)
        known = zeros + matrix.column_sums(values, cell_weights)
        mean = _ratio(matrix.column_sums(values, cell_weights * cells), known)
        squares = matrix.column_sums(values, cell_weights * (cells - mean[columns]) ** 2)
        self._merge(known, mean, squares + zeros * mean**2)

    def _merge(self, known: Floats, mean: Floats, squares: Floats) -> None:
        share = _ratio(known, self.known_weight + known)
        step = mean - self._mean
        self.squares += squares + step * self.known_weight * share * step
        self._mean += step * share
        self.known_weight += known


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(np.divide(top, bottom, out=np.zeros(len(top)), where=bottom > 0))
