"""Means and deviations that agree with Weka's to the last digit."""

from typing import Self

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats, Matrix
from arfftools.data.statistics import _running
from arfftools.data.statistics.moments import Moments


class RunningMoments(Moments):
    """For dense rows of ordinary size. For others, the figures are those of `Moments`."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self._state = np.zeros((width, 4))
        self._is_dense = True

    def add(self, values: Matrix, weights: Floats) -> Self:
        super().add(values, weights)
        self._is_dense &= not matrix.is_sparse(values)
        if self._is_dense and self._state.size:
            _add_rows(values, weights, self._state, starts_at_first_value=True)
        return self

    @property
    def mean(self) -> Floats:
        weight, total, _, _ = self._state.T
        return self._where_usable(total, weight, super().mean)

    @property
    def deviation(self) -> Floats:
        weight, _, _, squares = self._state.T
        blockwise = super().deviation
        with np.errstate(invalid="ignore"):
            row_by_row = np.sqrt(
                self._where_usable(squares, weight - 1, np.full(len(blockwise), np.nan))
            )
        return np.where((blockwise > 0) & (row_by_row > 0), row_by_row, blockwise)

    def _where_usable(self, sums: Floats, divisors: Floats, otherwise: Floats) -> Floats:
        is_usable = self._is_dense & (self.exponents == 0) & ~self.is_constant & (divisors > 0)
        return np.asarray(np.divide(sums, divisors, out=otherwise.copy(), where=is_usable))


def running_variances(values: Floats, weights: Floats) -> Floats:
    """Give each dense column's variance as Weka's learners round it. Weights count as repeats."""
    state = np.zeros((values.shape[1], 4))
    if state.size:
        _add_rows(values, weights, state, starts_at_first_value=False)
    weight, _, _, squares = state.T
    return np.asarray(squares / (weight - 1))


def _add_rows(values: Floats, weights: Floats, state: Floats, starts_at_first_value: bool) -> None:
    for rows in matrix.row_slices(*values.shape):
        cells = values[rows].ravel()
        row_weights = np.ascontiguousarray(weights[rows])
        _running.add_rows(cells.data, row_weights.data, state.ravel().data, starts_at_first_value)
