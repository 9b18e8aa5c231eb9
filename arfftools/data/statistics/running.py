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
            for rows in matrix.row_slices(*values.shape):
                cells, own = values[rows].ravel(), np.ascontiguousarray(weights[rows])
                _running.add_rows(cells.data, own.data, self._state.ravel().data)
        return self

    @property
    def mean(self) -> Floats:
        weight, total, _, _ = self._state.T
        return self._where_usable(total, weight, super().mean)

    @property
    def deviation(self) -> Floats:
        weight, _, _, squares = self._state.T
        rough = super().deviation
        with np.errstate(invalid="ignore"):
            exact = np.sqrt(self._where_usable(squares, weight - 1, np.full(len(rough), np.nan)))
        return np.where((rough > 0) & (exact > 0), exact, rough)

    def _where_usable(self, top: Floats, bottom: Floats, otherwise: Floats) -> Floats:
        is_usable = self._is_dense & (self.exponents == 0) & ~self.is_constant & (bottom > 0)
        return np.asarray(np.divide(top, bottom, out=otherwise.copy(), where=is_usable))
