"""Ridge regression on standardised columns, and Weka's ways of choosing which columns to keep."""

import copy
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np

from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.statistics.moments import Moments
from arfftools.data.statistics.running import running_variances
from arfftools.support.ordering import sum_in_order

_COLLINEAR = 1.5  # a standardised coefficient past this is a sign of columns that cancel
_LEAST_RIDGE = 1e-13  # for each unit of weight: less would be lost to rounding
# Up to this size we round as Weka does. Past the first its solver adds in another order, and past
# the second a loop over the rows is slow.
_MOST_ORDERED_COLUMNS = 64
_MOST_ORDERED_ROWS = 5000


class LeastSquares(ABC):
    """The fit of a table's last column to the columns `kept`, which at first are all the others."""

    kept: Indices
    mean: Floats
    deviation: Floats
    coefficients: Floats  # of `kept`, in the columns' own units
    squared_error: float  # without the weights, as in Weka

    def without(self, place: int) -> Self:
        """Fit again without `kept[place]`."""
        smaller = copy.copy(self)
        smaller.kept = np.delete(self.kept, place)
        smaller._drop(place)
        return smaller

    @property
    def intercept(self) -> float:
        terms = -self.coefficients * self.mean[self.kept]
        return float(sum_in_order(np.append(self.mean[-1], terms)))

    @property
    def strengths(self) -> Floats:
        """The sizes of the standardised coefficients."""
        return np.asarray(abs(self.coefficients * self.deviation[self.kept] / self.deviation[-1]))

    @abstractmethod
    def _drop(self, place: int) -> None: ...


def least_squares(table: Floats, weights: Floats, ridge: float) -> LeastSquares:
    """Fit the last column to the others. None of them may be constant."""
    is_small = table.shape[1] - 1 <= _MOST_ORDERED_COLUMNS and len(table) <= _MOST_ORDERED_ROWS
    ridge = max(ridge, _LEAST_RIDGE * weights.sum())
    solver = _OrderedCholesky if is_small else _UpdatedQR
    return solver(table, weights, ridge)


def without_collinear(fit: LeastSquares) -> LeastSquares:
    while fit.strengths.max(initial=0) > _COLLINEAR:
        fit = fit.without(int(fit.strengths.argmax()))
    return fit


def selected(full: LeastSquares, rows: int, is_greedy: bool) -> LeastSquares:
    """Drop columns for as long as that lowers Akaike's criterion.

    M5's rule tries only the weakest column each time, and the greedy one tries them all.
    """
    spare = rows - len(full.kept) - 1

    def akaike(fit: LeastSquares) -> float:
        return fit.squared_error / full.squared_error * spare + 2 * (len(fit.kept) + 1)

    best = full
    while len(best.kept) and full.squared_error:
        places = range(len(best.kept)) if is_greedy else [int(best.strengths.argmin())]
        smaller = min(map(best.without, places), key=akaike)
        if not akaike(smaller) < akaike(best):
            break
        best = smaller
    return best


def standard_errors(fit: LeastSquares, table: Floats) -> tuple[Floats, float]:
    """Estimate the errors of the coefficients and the intercept, and R², for unweighted rows."""
    scores = (table - fit.mean) / fit.deviation
    columns = scores[:, fit.kept]
    target = scores[:, -1]
    deviation = fit.deviation[fit.kept]
    residuals = columns @ (fit.coefficients * deviation / fit.deviation[-1]) - target
    inverse = np.linalg.pinv(columns.T @ columns)
    centre = fit.mean[fit.kept] / deviation
    intercept_factor = 1 / len(table) + centre @ inverse @ centre
    factors = np.append(inverse.diagonal() / deviation**2, intercept_factor)
    variance = residuals @ residuals / (len(table) - len(factors))
    explained = 1 - residuals @ residuals / (target @ target)
    return np.sqrt(factors * variance) * fit.deviation[-1], float(explained)


def mean_in_order(cells: Floats, weights: Floats) -> float:
    known = ~np.isnan(cells)
    return float(sum_in_order((cells * weights)[known]) / (sum_in_order(weights[known]) or 1))


class _OrderedCholesky(LeastSquares):
    """Textbook arithmetic, each sum in order, which gives Weka's coefficients to the last bit.

    A label that no training row has makes two columns equal. Rounding alone then decides which of
    them is dropped, and so what that label predicts.
    """

    def __init__(self, table: Floats, weights: Floats, ridge: float) -> None:
        self._table = table
        self.kept = np.arange(table.shape[1] - 1)
        self.mean = sum_in_order(table * weights[:, None]) / sum_in_order(weights)
        self.deviation = np.sqrt(running_variances(table, weights))
        scores = (table - self.mean) / self.deviation
        scores[:, -1] = table[:, -1]
        scores *= np.sqrt(weights)[:, None]
        products = np.array([sum_in_order(scores * column[:, None]) for column in scores.T])
        self._products = products + ridge * np.eye(len(products))
        self._solve()

    def _drop(self, place: int) -> None:
        self._solve()

    def _solve(self) -> None:
        upper = self._products[self.kept][:, self.kept]
        solution = self._products[self.kept, -1]
        for row in range(len(upper)):
            rest = upper[row, row:] - sum_in_order(upper[:row, row:] * upper[:row, row, None])
            pivot = np.sqrt(rest[0])
            upper[row, row:] = np.append(pivot, rest[1:] * (1 / pivot))
            solution[row] /= pivot
            solution[row + 1 :] -= solution[row] * upper[row, row + 1 :]
        for row in reversed(range(len(upper))):
            solution[row] /= upper[row, row]
            solution[:row] -= solution[row] * upper[:row, row]
        self.coefficients = solution / self.deviation[self.kept]
        predicted = sum_in_order((self._table[:, self.kept] * self.coefficients).T) + self.intercept
        self.squared_error = float(sum_in_order((predicted - self._table[:, -1]) ** 2))


class _UpdatedQR(LeastSquares):
    """One QR factorisation. Dropping a column updates it, at a cost that the rows do not raise."""

    def __init__(self, table: Floats, weights: Floats, ridge: float) -> None:
        moments = Moments(table.shape[1]).add(table, weights)
        self.mean = moments.mean
        self.deviation = moments.deviation
        self.kept = np.arange(table.shape[1] - 1)
        scores = (table - self.mean) / self.deviation
        self._unweighted = weighted = np.linalg.qr(scores, "r")
        if (weights != 1).any():
            weighted = np.linalg.qr(scores * np.sqrt(weights)[:, None], "r")
        penalty = np.diag(np.append(np.full(len(self.kept), np.sqrt(ridge)), 0))
        self._upper: Any = np.linalg.qr(np.vstack([weighted, penalty]), "r")
        self._solve()

    def _drop(self, place: int) -> None:
        from scipy.linalg import qr_delete

        basis = np.eye(len(self._upper), order="F")
        self._upper = qr_delete(basis, self._upper, place, which="col", check_finite=False)[1][:-1]
        self._solve()

    def _solve(self) -> None:
        from scipy.linalg import solve_triangular

        solution = solve_triangular(self._upper[:-1, :-1], self._upper[:-1, -1], check_finite=False)
        self.coefficients = solution * self.deviation[-1] / self.deviation[self.kept]
        factors = np.zeros(len(self.mean))
        factors[self.kept] = solution
        factors[-1] = -1
        self.squared_error = float(np.square(self._unweighted @ factors).sum())
