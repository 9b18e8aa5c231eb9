"""A linear support vector machine. scikit-learn (LIBSVM) solves it."""

from dataclasses import dataclass

import numpy as np

from arfftools.classifiers.base import Classifier
from arfftools.data import matrix
from arfftools.data.dataset import Dataset, pieces
from arfftools.data.features import Features
from arfftools.data.matrix import Floats, Indices, Matrix
from arfftools.support.errors import DataError, OptionError

# With this many columns, BLAS makes the whole kernel faster than LIBSVM makes the parts it needs.
_COLUMNS_FOR_BLAS = 40
_MOST_ROWS_FOR_BLAS = 5000


@dataclass(eq=False)
class SVM(Classifier):
    """A linear SVM on unscaled values. `cost` is C; by default 1/(mean ‖x‖)², as in SVMlight.

    Nominals become 0/1 columns, and a missing value becomes the mean or mode.
    """

    cost: float | None = None

    _imports = ("sklearn.svm",)

    @property
    def name(self) -> str:
        return "svm"

    def _check_options(self) -> None:
        if self.cost is not None and not 0 < self.cost < np.inf:
            raise OptionError(f"--cost must be above 0, not {self.cost}")

    def _fit(self, data: Dataset, classes: Indices, everything: Dataset) -> None:
        from sklearn.svm import SVC

        self._features = Features(data.schema)
        self._fill = self._features.replacements(self._features.moments([data]))
        data, classes = data.take(data.weights > 0), classes[data.weights > 0]
        if not len(data):
            raise DataError("every training row has weight 0")
        rows = self._rows(data)
        length = float(np.sqrt((rows * rows).sum(axis=1)).mean())
        self.cost_ = self.cost or 1 / (length**2 or 1)
        self.support_vectors_, self._only_class, self._machine = 0, int(classes[0]), None
        if (classes == classes[0]).all():
            return
        is_short = rows.shape[1] >= _COLUMNS_FOR_BLAS and len(data) <= _MOST_ROWS_FOR_BLAS
        self._training = rows if is_short else None
        self._machine = SVC(C=self.cost_, kernel="precomputed" if is_short else "linear")
        self._is_sparse = data.is_sparse
        self._machine.fit(self._inputs(rows), classes, sample_weight=data.weights)
        self.support_vectors_ = len(self._machine.support_)

    def _probabilities(self, data: Dataset) -> Floats:
        winners = np.full(len(data), self._only_class)
        if self._machine is not None:
            parts = pieces(data, max(_MOST_ROWS_FOR_BLAS, self._features.width) // 4)
            winners = np.concatenate(
                [self._machine.predict(self._inputs(self._rows(p))) for p in parts]
            )
        return np.asarray(winners[:, None] == np.arange(len(self.labels_)), dtype=float)

    def _rows(self, data: Dataset) -> Matrix:
        return matrix.fill_missing(self._features.of(data), self._fill)

    def _inputs(self, rows: Matrix) -> Matrix:
        if self._training is not None:
            return matrix.dense(rows @ self._training.T)
        if not self._is_sparse:
            return matrix.dense(rows)
        rows = matrix.sparse(rows)
        # LIBSVM takes only 32-bit indices.
        parts = (rows.data, rows.indices.astype(np.int32), rows.indptr.astype(np.int32))
        return matrix.sparse(parts, rows.shape)
