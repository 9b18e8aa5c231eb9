"""Support vector machines, one for each pair of classes. LIBSVM solves them."""

import itertools

import numpy as np

from arfftools.classifiers.on_features import OnFeatures, weight_table
from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.features import require_no_overflow
from arfftools.data.matrix import Floats, Indices, Matrix
from arfftools.steps.base import Learned
from arfftools.support.limits import require_cells
from arfftools.support.parallel import interruptibly

# With this many columns, BLAS makes the whole kernel faster than LIBSVM makes the parts it needs.
_COLUMNS_FOR_BLAS = 40
_MOST_ROWS_FOR_BLAS = 5000
LEARNED = ("fill_", "present_", "planes_", "intercepts_", "support_vectors_")


class OneVsOne(OnFeatures):
    """A plane for each pair of the classes `present_`. Above it, the earlier gets the vote."""

    _imports = ("sklearn.svm",)

    def _fit_planes(self, rows: Matrix, classes: Indices, weights: Floats, cost: float) -> None:
        from sklearn.svm import SVC

        self.present_, self.support_vectors_ = np.unique(classes), 0
        pairs = list(itertools.combinations(range(len(self.present_)), 2))
        require_cells(len(pairs), rows.shape[1], "a plane for each pair of classes")
        self.planes_: Floats = np.empty((len(pairs), rows.shape[1]))
        self.intercepts_: Floats = np.empty(0)
        if not pairs:
            return
        is_short = rows.shape[1] >= _COLUMNS_FOR_BLAS and len(classes) <= _MOST_ROWS_FOR_BLAS
        solver = SVC(C=cost, kernel="precomputed" if is_short else "linear")
        inputs = matrix.dense(rows @ rows.T) if is_short else matrix.with_short_indices(rows)
        interruptibly(lambda: solver.fit(inputs, classes, sample_weight=weights))
        # scikit-learn turns the signs round where there are just two classes.
        sign = -1 if len(pairs) == 1 else 1
        duals, ends = sign * matrix.dense(solver.dual_coef_), np.cumsum([0, *solver.n_support_])
        spans = [slice(start, end) for start, end in itertools.pairwise(ends)]
        vectors = [rows[solver.support_[span]] for span in spans]
        for plane, (first, second) in zip(self.planes_, pairs, strict=True):
            plane[:] = duals[second - 1, spans[first]] @ vectors[first]
            plane += duals[first, spans[second]] @ vectors[second]
        self.intercepts_, self.support_vectors_ = sign * solver.intercept_, len(solver.support_)

    def _votes(self, data: Dataset) -> Floats:
        """For each row, how many pairs each present class wins."""
        rows, counts = self._rows(data), np.zeros((len(data), len(self.present_)))
        earlier, later = np.triu_indices(len(self.present_), 1)
        for part in matrix.row_slices(len(data), len(self.planes_)):
            with np.errstate(over="ignore", invalid="ignore"):
                heights = np.asarray(rows[part] @ self.planes_.T) + self.intercepts_
            require_no_overflow(heights)
            winners = np.where(heights > 0, earlier, later)
            np.add.at(counts[part], (np.arange(len(winners))[:, None], winners), 1)
        return counts

    def _describe(self) -> Learned:
        """A sum above 0 is a vote for "class", and any other for "against"."""
        pairs = itertools.combinations([self.labels_[code] for code in self.present_], 2)
        sums = [{"class": earlier, "against": later} for earlier, later in pairs]
        return weight_table(sums, self._features.names, self.planes_, self.intercepts_)
