"""Weighted column statistics, gathered a block at a time."""

from typing import Self

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Flags, Floats, Indices, Matrix, ratio
from arfftools.support.errors import DataError

_ROUNDING = 1e-9
_SAFE_EXPONENT = 330  # within 2 ** ±330, about 1e±100, weighted squares stay in a float's range
_HEAVIEST_ROW = 1e50  # the figures multiply up to four sums of weights


def require_usable_weights(weights: Floats) -> None:
    if (weights < 0).any():
        raise DataError("a row has a negative weight, and nothing can be learned from that")
    if (weights > _HEAVIEST_ROW).any():
        raise DataError(f"a row's weight is past the limit of {_HEAVIEST_ROW:g}; scale them down")


class Ranges:
    """The least and greatest known value of each column."""

    def __init__(self, width: int) -> None:
        self.low = np.full(width, np.inf)
        self.high = np.full(width, -np.inf)

    def widen(self, values: Matrix) -> None:
        if matrix.is_sparse(values):
            with np.errstate(invalid="ignore"):
                np.fmin.at(self.low, values.indices, values.data)
                np.fmax.at(self.high, values.indices, values.data)
            has_zeros = _has_zeros(values)
            self.low = np.where(has_zeros, np.minimum(self.low, 0), self.low)
            self.high = np.where(has_zeros, np.maximum(self.high, 0), self.high)
        elif len(values):
            self.low = np.fmin(self.low, matrix.column_extremes(np.fmin, values))
            self.high = np.fmax(self.high, matrix.column_extremes(np.fmax, values))

    @property
    def is_constant(self) -> Flags:
        return ~(self.low < self.high)

    @property
    def exponents(self) -> Indices:
        """Give the power of 2 to measure each column in, so that it can be squared. Mostly 0."""
        sizes = np.maximum(self.high, -self.low)
        _, exponents = np.frexp(np.where(np.isfinite(sizes), sizes, 0))
        return np.where(np.abs(exponents) > _SAFE_EXPONENT, exponents, 0)


def times_power_of_2(values: Matrix, exponents: Indices) -> Matrix:
    """Scale each column, which loses no digit."""
    if not exponents.any():
        return values
    scaled = np.ldexp(matrix.stored(values), matrix.per_stored(values, exponents))
    return matrix.with_stored(values, scaled)


class Moments(Ranges):
    """Means, spreads and ranges of the known values.

    Each block is centred on its own mean and then merged (Chan's update), which keeps the
    variance of values like 1e9 ± 1 accurate. Sums are kept in the units of `exponents`, so values
    near 1e200 or 1e-200 have a deviation, though no float can hold their variance.
    """

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.rows = 0
        self.total_weight = 0.0
        self.known_weight = np.zeros(width)
        self.scaled_squares = np.zeros(width)  # weighted squared distances from the mean
        self._scaled_mean = np.zeros(width)

    def add(self, values: Matrix, weights: Floats) -> Self:
        require_usable_weights(weights)
        self.rows += len(weights)
        self.total_weight += float(weights.sum())
        with np.errstate(over="ignore", invalid="ignore"):  # callers check what they derive
            if matrix.is_sparse(values):
                self._add_sparse(self._scaled(values), weights)
            else:
                for rows in matrix.row_slices(*values.shape):
                    self._add_dense(self._scaled(values[rows]), weights[rows])
        return self

    def copy_columns(self, columns: Indices | slice, source: "Moments") -> None:
        """Give these columns the figures of `source`, which has as many."""
        for name in ("low", "high", "known_weight", "scaled_squares", "_scaled_mean"):
            getattr(self, name)[columns] = getattr(source, name)

    @property
    def mean(self) -> Floats:
        return np.where(self.low == self.high, self.low, self._unscaled(self._scaled_mean))

    @property
    def variance(self) -> Floats:
        """Give the variance. Weights count as repeats, so it is 0 unless they sum to over 1."""
        return self._unscaled(self._scaled_variance(), power=2)

    @property
    def deviation(self) -> Floats:
        return self._unscaled(np.sqrt(self._scaled_variance()))

    def _scaled_variance(self) -> Floats:
        degrees_of_freedom = self.known_weight - 1
        variance = ratio(self.scaled_squares, degrees_of_freedom * (degrees_of_freedom > _ROUNDING))
        return np.where(self.is_constant, 0, variance)

    def _unscaled(self, figures: Floats, power: int = 1) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray(np.ldexp(figures, power * self.exponents))

    def _scaled(self, values: Matrix) -> Matrix:
        """Widen the ranges, and bring these values and the sums so far to the same units."""
        before = self.exponents
        self.widen(values)
        after = self.exponents
        self._scaled_mean = times_power_of_2(self._scaled_mean, before - after)
        self.scaled_squares = times_power_of_2(self.scaled_squares, 2 * (before - after))
        return times_power_of_2(values, -after)

    def _add_dense(self, values: Floats, weights: Floats) -> None:
        gaps = np.isnan(values)
        has_gaps = gaps.any()
        known = weights @ ~gaps if has_gaps else np.full(values.shape[1], weights.sum())
        mean = ratio(weights @ (np.where(gaps, 0, values) if has_gaps else values), known)
        distances = values - mean
        if has_gaps:
            distances[gaps] = 0
        self._merge(known, mean, weights @ np.square(distances, out=distances))

    def _add_sparse(self, values: Matrix, weights: Floats) -> None:
        cells = values.data
        columns = values.indices
        has_zeros = _has_zeros(values)
        cell_weights = np.repeat(weights, np.diff(values.indptr))
        stored_weight = matrix.column_sums(values, cell_weights)
        zeros = np.where(has_zeros, weights.sum() - stored_weight, 0)
        gaps = np.isnan(cells)
        if gaps.any():
            cells = np.where(gaps, 0, cells)
            cell_weights = np.where(gaps, 0, cell_weights)
            stored_weight = matrix.column_sums(values, cell_weights)
        known = zeros + stored_weight
        mean = ratio(matrix.column_sums(values, cell_weights * cells), known)
        squares = matrix.column_sums(values, cell_weights * (cells - mean[columns]) ** 2)
        self._merge(known, mean, squares + zeros * mean**2)

    def _merge(self, known: Floats, mean: Floats, squares: Floats) -> None:
        share = ratio(known, self.known_weight + known)
        step = mean - self._scaled_mean
        self.scaled_squares += squares + step * self.known_weight * share * step
        self._scaled_mean += step * share
        self.known_weight += known


def _has_zeros(sparse: Matrix) -> Flags:
    rows, width = sparse.shape
    return np.asarray(np.bincount(sparse.indices, minlength=width) < rows)
