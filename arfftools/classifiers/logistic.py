"""Multinomial logistic regression, set up as Weka's Logistic sets it up. SciPy solves it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from itertools import compress
from operator import add
from typing import Annotated, Any, NamedTuple

import numpy as np

from arfftools.classifiers.on_features import OnFeatures, rescaled, weight_table
from arfftools.classifiers.printing.regression import logistic_text
from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Flags, Floats, Indices, Matrix
from arfftools.data.statistics.features import require_no_overflow
from arfftools.data.statistics.moments import Moments
from arfftools.steps.base import Learned
from arfftools.steps.classifier import for_all_labels, softmax
from arfftools.support.checks import positive
from arfftools.support.limits import require_cells
from arfftools.support.options import Option
from arfftools.support.parallel import cores, map_ahead, sharing_cores

_USELESS_PERCENT = 99  # a nominal with more distinct labels than this percent of its rows is a key
_MEMORY = 30  # steps that L-BFGS remembers
_SOLVER_OPTIONS = {"maxcor": _MEMORY, "maxiter": 2000, "ftol": 1e-13, "gtol": 1e-6}
_LEAST_LOG_ODDS = -300  # less adds nothing to a sum, and underflow is many times slower
# From this many products a step, it pays to use threads and to precondition. The gradient, a sum
# over the rows, is then held to a tolerance for each row.
_MUCH_WORK = 4 * 10**6
_WORK_A_SCORE = 20
_SCORES_IN_CACHE = 2**17
_ROWS_A_COLUMN_IN_PART = 16
_FEWEST_PARTS = 4  # not the number of cores, so that the sums round alike on any machine
_TOLERANCE_A_ROW = 1e-8
_PLAIN_STEPS = 50
_MOST_WHITENED_COLUMNS = 2000
_ROWS_A_WHITENED_COLUMN = 5
_LEAST_SAMPLE = 4000  # rows that their covariance is taken from
_DAMPING = 0.1  # added to each variance, so that directions of mere noise are not blown up


@dataclass(eq=False)
class Logistic(OnFeatures):
    """Logistic regression on standardised values: Weka's Logistic.

    Attributes:
        fill_, present_: What replaces a gap in each column; the classes that training saw.
        coefficients_, intercepts_: A linear score for each of those, in the columns' own units.
    """

    ridge: Annotated[
        float, Option("The penalty on large weights. Weka's -R.", "X", check=positive)
    ] = 1e-8

    name = "logistic"
    _learned = ("fill_", "present_", "coefficients_", "intercepts_")
    _imports = ("scipy.optimize",)

    def _fit_rows(self, rows: Matrix, classes: Indices, weights: Floats) -> None:
        moments = Moments(rows.shape[1]).add(rows, weights)
        scale = np.where(moments.deviation > 0, moments.deviation, 1)
        scale[moments.is_constant | self._is_key(rows)] = np.inf
        # Centring would make sparse rows dense, so a column with zeros is centred in the sums.
        scaled, shift = rescaled(rows, moments, moments.mean, scale)
        self.present_, codes = np.unique(classes, return_inverse=True)
        centre = (moments.mean - shift) / scale
        solution = self._solve(scaled, centre, codes, weights)
        self.coefficients_ = solution[:, 1:] / scale
        self.intercepts_ = solution[:, 0] - self.coefficients_ @ moments.mean

    def _is_key(self, rows: Matrix) -> Flags:
        _, attributes = np.unique(self._features.sources, return_inverse=True)
        is_used = matrix.column_sums(rows, matrix.stored(rows) != 0) > 0
        distinct = np.bincount(attributes, is_used & self._features.is_nominal)[attributes]
        return np.asarray((distinct > 2) & (100 * distinct > _USELESS_PERCENT * rows.shape[0]))

    def _solve(self, rows: Matrix, centre: Floats, codes: Indices, weights: Floats) -> Floats:
        """Find a line for each present class: its intercept, then its coefficients."""
        shape = (len(self.present_), 1 + rows.shape[1])
        require_cells(3 * _MEMORY * shape[0], shape[1], "the solver's memory")
        is_free = self.present_ != len(self.labels_) - 1  # the last label's score is fixed at 0
        start = np.zeros(shape)
        training = _Rows(rows, codes, weights)
        if (matrix.stored(rows).size + _WORK_A_SCORE * len(codes)) * shape[0] < _MUCH_WORK:
            return _descend(_Loss([training], centre, is_free, self.ridge), start)[0]
        self.preload()  # so that SciPy's BLAS shares the cores too
        # With many classes, a part's scores must fit the cache, yet outweigh its gradient.
        cached_rows = max(_SCORES_IN_CACHE // shape[0], _ROWS_A_COLUMN_IN_PART * shape[1])
        cuts = matrix.row_slices(len(codes), 1, min(-(-len(codes) // _FEWEST_PARTS), cached_rows))
        parts = [_Rows(rows[cut], codes[cut], weights[cut]) for cut in cuts]
        loss = _Loss(parts, centre, is_free, self.ridge)
        tolerance = _TOLERANCE_A_ROW * weights.sum()
        # Where the classes can be parted, the path decides the answer, and the plain one leads to
        # the wide margin that the ridge asks for. So it is taken first.
        with sharing_cores(cores()):
            lines, is_done = _descend(loss, start, gtol=tolerance, maxiter=_PLAIN_STEPS)
        if is_done:
            return lines
        precondition = _Preconditioner(rows, centre, is_free)

        def preconditioned(change: Floats) -> tuple[float, Floats]:
            total, gradient = loss(lines + precondition(change))
            return total, precondition(gradient)

        with sharing_cores(cores()):
            change, _ = _descend(preconditioned, start, gtol=tolerance)
        return lines + precondition(change)

    def _outputs(self, data: Dataset) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            scores = self._rows(data) @ self.coefficients_.T + self.intercepts_
        require_no_overflow(scores)
        return for_all_labels(softmax(scores), self.present_, len(self.labels_))

    def _describe(self) -> Learned:
        sums = [{"class": self.labels_[code]} for code in self.present_]
        return weight_table(sums, self._features.names, self.coefficients_, self.intercepts_)

    def _model_text(self) -> str:
        sources = self._features.sources
        is_shown = np.isin(sources, sources[self.coefficients_.any(axis=0)])
        # A class with no training row has probability 0, whatever the values.
        table = np.zeros((is_shown.sum() + 1, len(self.labels_)))
        table[-1] = -np.inf
        table[:, self.present_] = np.vstack([self.coefficients_.T[is_shown], self.intercepts_])
        names = list(compress(self._features.names, is_shown))
        return logistic_text(self.ridge, self.labels_[:-1], names, table[:, :-1] + 0.0)


class _Rows(NamedTuple):
    values: Matrix
    codes: Indices
    weights: Floats


@dataclass
class _Loss:
    """The penalised negative log-likelihood of some parts of rows, each summed on one thread."""

    parts: list[_Rows]
    centre: Floats
    is_free: Flags
    ridge: float

    def __call__(self, lines: Floats) -> tuple[float, Floats]:
        """Give the loss of these lines, and its gradient."""
        slopes = lines[:, 1:]
        intercepts = lines[:, 0] - slopes @ self.centre
        sums = map_ahead(partial(_sums, slopes.T, intercepts), self.parts, len(self.parts))
        loss, by_intercept, by_slope = (reduce(add, terms) for terms in zip(*sums, strict=True))
        loss += self.ridge * (slopes**2).sum()
        by_slope = by_slope.T - np.outer(by_intercept, self.centre) + 2 * self.ridge * slopes
        return loss, np.column_stack([by_intercept, by_slope]) * self.is_free[:, None]


def _sums(slopes: Floats, intercepts: Floats, rows: _Rows) -> tuple[Any, Any, Any]:
    """Sum the rows' losses, and their gradients by the intercepts and by the slopes."""
    true_cells = (np.arange(len(rows.codes)), rows.codes)
    scores = rows.values @ slopes
    scores += intercepts
    scores -= scores.max(axis=1, keepdims=True)
    true_scores = scores[true_cells]
    odds = np.exp(np.maximum(scores, _LEAST_LOG_ODDS, out=scores), out=scores)
    totals = odds.sum(axis=1)
    loss = rows.weights @ (np.log(totals) - true_scores)
    residuals = np.multiply(odds, (rows.weights / totals)[:, None], out=odds)
    residuals[true_cells] -= rows.weights
    return loss, residuals.sum(axis=0), rows.values.T @ residuals


def _descend(
    loss_and_gradient: Callable[[Floats], tuple[float, Floats]], start: Floats, **options: float
) -> tuple[Floats, bool]:
    """Minimise by L-BFGS, and tell whether it converged."""
    from scipy.optimize import minimize

    def objective(flat: Floats) -> tuple[float, Floats]:
        loss, gradient = loss_and_gradient(flat.reshape(start.shape))
        return loss, gradient.ravel()

    optimum = minimize(
        objective, start.ravel(), jac=True, method="L-BFGS-B", options=_SOLVER_OPTIONS | options
    )
    return optimum.x.reshape(start.shape), optimum.success


class _Preconditioner:
    """A symmetric change of the unknowns that makes the loss about as steep in all directions.

    It is the inverse root of Böhning's bound on the Hessian: a factor for the classes and, if the
    rows are dense and tall, one for the columns.
    """

    def __init__(self, rows: Matrix, centre: Floats, is_free: Flags) -> None:
        free = is_free.astype(float)
        self._classes = _inverse_root(np.eye(len(free)) - np.outer(free, free) / (free.sum() + 1))
        self._classes *= np.outer(free, free)
        self._columns: Floats | None = None
        count, width = rows.shape
        is_tall = width <= min(_MOST_WHITENED_COLUMNS, count // _ROWS_A_WHITENED_COLUMN)
        if is_tall and not matrix.is_sparse(rows):
            sample = rows[:: count // max(_ROWS_A_WHITENED_COLUMN * width, _LEAST_SAMPLE) or 1]
            sample = sample - centre
            covariance = sample.T @ sample / len(sample)
            self._columns = _inverse_root(covariance + _DAMPING * np.eye(width))

    def __call__(self, lines: Floats) -> Floats:
        changed = self._classes @ lines
        if self._columns is not None:
            changed[:, 1:] = changed[:, 1:] @ self._columns
        return changed


def _inverse_root(symmetric: Floats) -> Floats:
    values, vectors = np.linalg.eigh(symmetric)
    return np.asarray(vectors / np.sqrt(values) @ vectors.T)
