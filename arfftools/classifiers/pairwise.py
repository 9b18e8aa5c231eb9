"""Support vector machines, one for each pair of classes."""

import itertools
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from arfftools.classifiers import interior_point, liblinear
from arfftools.classifiers.calibration import coupled_probabilities, fit_sigmoids
from arfftools.classifiers.interior_point import Plane
from arfftools.classifiers.on_features import OnFeatures, weight_table
from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.search.sparse import SparseRows
from arfftools.data.statistics.features import require_no_overflow
from arfftools.steps.base import Learned
from arfftools.steps.classifier import classifier_traits, for_all_labels
from arfftools.steps.traits import Traits
from arfftools.support.limits import require_cells
from arfftools.support.parallel import cores, interruptibly, map_ahead, sharing_cores
from arfftools.support.weka_mode import is_weka_mode

LEARNED = ("fill_", "present_", "planes_", "intercepts_", "support_vectors_", "sigmoids_")
# Past this product of cost and kernel, LIBSVM overflows or never ends.
MOST_COST = 1e20
# In place of infinity, for a class that had no training rows, or no rival.
WIDEST_MARGIN = 1e30
# With this many columns, BLAS makes the whole kernel faster than LIBSVM makes the parts it needs.
_COLUMNS_FOR_BLAS = 40
# LIBSVM's time goes as the square of the rows. With more, each pair goes to a solver for planes.
_MOST_ROWS_FOR_LIBSVM = 5000
_FEWEST_ROWS_A_PAIR = 500  # of few columns, to repay a call of such a solver
# The interior-point method's time goes as the square of the columns. Past the first number,
# LIBLINEAR is tried before it, and past the second it is not tried.
_FEW_COLUMNS = 120
_MOST_INTERIOR_COLUMNS = 1000
_PASSES_BEFORE_INTERIOR = 1000
_PASSES_BEFORE_LIBSVM = 100_000  # late passes visit few rows
_MOST_THREADS = 4  # each holds a copy of its pair's rows

_Solver = Callable[[Matrix, Floats, Floats], Plane | None]


class Duals(NamedTuple):
    """LIBSVM's answer. A pair's score is a weighted sum of kernels with the support vectors."""

    support: Indices  # their rows, ascending
    coefficients: Matrix  # sparse, with a row for each pair and a column for each of them
    intercepts: Floats


class OneVsOne(OnFeatures):
    """A plane for each pair of the classes `present_`. Above it, the earlier gets the vote."""

    _imports = ("sklearn.svm",)

    planes_: Matrix
    intercepts_: Floats
    support_vectors_: int
    probabilities: bool  # an option of each subclass

    @property
    def traits(self) -> Traits:
        return classifier_traits(
            gives_probabilities=self.probabilities,
            gives_margins=not (self.probabilities or is_weka_mode()),
        )

    def _imports_for(self, rows: int) -> tuple[str, ...]:
        """Leave scikit-learn out where it may not be needed: it takes longer than a tall fit."""
        return () if self._is_linear and rows > _MOST_ROWS_FOR_LIBSVM else self._imports

    @property
    def _is_linear(self) -> bool:
        return True

    def support_vector_count(self) -> int:
        return self.support_vectors_

    def _fit_rows(self, rows: Matrix, classes: Indices, weights: Floats) -> None:
        self.present_ = np.unique(classes)
        self._fit_machines(rows, classes, weights)
        self.sigmoids_ = np.empty(0)
        if self.probabilities and len(self.present_) > 1:
            require_cells(len(classes), len(self.intercepts_), "each pair's scores")
            self.sigmoids_ = fit_sigmoids(np.vstack(list(self._scores(rows))), classes, weights)

    @abstractmethod
    def _fit_machines(self, rows: Matrix, classes: Indices, weights: Floats) -> None:
        """Set `planes_`, `intercepts_` and `support_vectors_`."""

    @abstractmethod
    def _support(self, scores: Floats) -> Floats:
        """Give each row's support for each present class, from the votes of the pairs."""

    def _outputs(self, data: Dataset) -> Floats:
        support_of = self._calibrated if self.probabilities else self._support
        if len(self.present_) == 1:
            support = np.ones((len(data), 1))
        else:
            support = np.vstack(list(map(support_of, self._scores(self._rows(data)))))
        outputs = for_all_labels(support, self.present_, len(self.labels_))
        return np.asarray(outputs / outputs.sum(axis=1, keepdims=True))

    def _calibrated(self, scores: Floats) -> Floats:
        return coupled_probabilities(scores, self.sigmoids_, len(self.present_))

    def _margins(self, data: Dataset) -> Floats:
        """Give each label its least score against another: above 0 if it beats them all."""
        margins = np.full((len(data), len(self.labels_)), -WIDEST_MARGIN)
        parts = map(self._least_scores, self._scores(self._rows(data)))
        margins[:, self.present_] = np.vstack(list(parts))
        return margins

    def _least_scores(self, scores: Floats) -> Floats:
        least = np.full((len(self.present_), len(scores)), WIDEST_MARGIN)
        for earlier, against_later in self._by_earlier_class(scores):
            np.minimum(least[earlier], against_later.min(axis=0), out=least[earlier])
            np.minimum(least[earlier + 1 :], -against_later, out=least[earlier + 1 :])
        return least.T

    def _by_earlier_class(self, by_pair: Any) -> Iterator[tuple[int, Any]]:
        """Yield each class but the last, with a line for its pair with each later one."""
        later_counts = np.arange(len(self.present_) - 1, 0, -1)
        lines = np.ascontiguousarray(by_pair.T)
        for earlier, (start, end) in enumerate(itertools.pairwise(matrix.starts_of(later_counts))):
            yield earlier, lines[start:end]

    def _fit_planes(self, rows: Matrix, classes: Indices, weights: Floats, cost: float) -> None:
        count = len(self.present_)
        width = rows.shape[1]
        require_cells(count * (count - 1) // 2, width, "a plane for each pair of classes")
        is_large = len(classes) > _MOST_ROWS_FOR_LIBSVM
        if count > 1 and is_large and self._fit_pair_by_pair(rows, classes, cost * weights):
            return
        if width >= _COLUMNS_FOR_BLAS and not is_large:
            products = SparseRows(rows).times(rows) if matrix.is_sparse(rows) else rows @ rows.T
            duals = fit_duals(products, classes, weights, C=cost, kernel="precomputed")
        else:
            duals = fit_duals(rows, classes, weights, C=cost, kernel="linear")
        self.planes_ = matrix.dense(duals.coefficients @ rows[duals.support])
        self.intercepts_ = duals.intercepts
        self.support_vectors_ = len(duals.support)

    def _fit_pair_by_pair(self, rows: Matrix, classes: Indices, costs: Floats) -> bool:
        """Fit by the solvers for planes. False if none suits, or if all fail on some pair."""
        pairs = list(itertools.combinations(self.present_, 2))
        planes: list[Plane] = []
        is_support = np.zeros(len(classes), dtype=bool)

        def fit(solver: _Solver, pair: tuple[int, int]) -> tuple[Indices, Plane | None]:
            pair_rows = np.flatnonzero((classes == pair[0]) | (classes == pair[1]))
            signs = np.where(classes[pair_rows] == pair[0], 1.0, -1.0)
            return pair_rows, solver(rows[pair_rows], signs, costs[pair_rows])

        threads = min(cores(), _MOST_THREADS, len(pairs))
        for solver in _solvers_for(2 * len(classes) // len(self.present_), rows.shape[1]):
            fits = map_ahead(partial(fit, solver), pairs[len(planes) :], threads)
            with sharing_cores(threads), closing(fits):
                for pair_rows, plane in fits:
                    if plane is None:
                        break  # the other pairs would take it as long to fail
                    planes.append(plane)
                    is_support[pair_rows] |= plane.is_support
        if len(planes) < len(pairs):
            return False
        self.planes_ = np.array([plane.weights for plane in planes])
        self.intercepts_ = np.array([plane.intercept for plane in planes])
        self.support_vectors_ = int(is_support.sum())
        return True

    def _coordinates(self, rows: Matrix) -> Matrix:
        """Compute what `planes_` multiplies."""
        return rows

    def _scores(self, rows: Matrix) -> Iterator[Floats]:
        """Yield each pair's score for each row, some rows at a time."""
        width = max(self.planes_.shape) if matrix.is_sparse(self.planes_) else len(self.planes_)
        for part in matrix.row_slices(rows.shape[0], width):
            with np.errstate(over="ignore", invalid="ignore"):
                scores = self._coordinates(rows[part]) @ self.planes_.T + self.intercepts_
            require_no_overflow(scores)
            yield scores

    def _votes(self, earlier_wins: Any) -> Floats:
        """Count, for each row, how many pairs each present class wins."""
        counts = np.zeros((len(self.present_), len(earlier_wins)))
        for earlier, wins in self._by_earlier_class(earlier_wins):
            counts[earlier] += wins.sum(axis=0)
            counts[earlier + 1 :] += ~wins
        return counts.T

    def _pairs(self) -> Learned:
        pairs = itertools.combinations([self.labels_[code] for code in self.present_], 2)
        return [{"class": earlier, "against": later} for earlier, later in pairs]

    def _describe(self) -> Learned:
        """List the weights. A sum above 0 is a vote for "class", and one below for "against"."""
        return weight_table(self._pairs(), self._features.names, self.planes_, self.intercepts_)


def _solvers_for(rows_a_pair: int, width: int) -> list[_Solver]:
    """List the solvers that suit a pair of this shape, the fastest first."""
    if width > _MOST_INTERIOR_COLUMNS:
        return [partial(liblinear.fit_plane, most_passes=_PASSES_BEFORE_LIBSVM)]
    if width > _FEW_COLUMNS:
        return [
            partial(liblinear.fit_plane, most_passes=_PASSES_BEFORE_INTERIOR),
            interior_point.fit_plane,
        ]
    return [interior_point.fit_plane] if rows_a_pair >= _FEWEST_ROWS_A_PAIR else []


def fit_duals(rows: Matrix, classes: Indices, weights: Floats, **options: Any) -> Duals:
    """Solve with LIBSVM. `options` are those of scikit-learn's SVC."""
    from sklearn.svm import SVC

    count = len(np.unique(classes))
    if count < 2:
        return Duals(np.empty(0, dtype=np.intp), matrix.sparse((0, 0)), np.empty(0))
    solver = SVC(**options)
    interruptibly(lambda: solver.fit(matrix.with_short_indices(rows), classes, weights))
    # scikit-learn turns the signs round where there are just two classes.
    sign = -1 if count == 2 else 1
    # It has a column for each vector, with a row for each class but the vector's own.
    by_other = sign * matrix.dense(solver.dual_coef_)
    others, vectors = np.nonzero(by_other)
    vector_classes = np.repeat(np.arange(count), solver.n_support_)[vectors]
    pair_of = np.zeros((count, count), dtype=np.intp)
    pair_of[np.triu_indices(count, 1)] = np.arange(len(solver.intercept_))
    pairs = (pair_of + pair_of.T)[vector_classes, others + (others >= vector_classes)]
    support = np.sort(solver.support_)
    columns = np.searchsorted(support, solver.support_[vectors])
    cells = by_other[others, vectors], (pairs, columns)
    coefficients = matrix.sparse(cells, (len(solver.intercept_), len(support)))
    return Duals(support, coefficients, sign * solver.intercept_)
