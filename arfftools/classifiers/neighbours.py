"""The nearest-neighbour classifiers."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from arfftools.classifiers.base import Classifier
from arfftools.classifiers.search import Search
from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.features import require_finite
from arfftools.data.matrix import Floats, Indices, Matrix
from arfftools.data.moments import Moments
from arfftools.support.checks import whole_number


class _Neighbours(Classifier):
    _constant_below: ClassVar[float | None]

    def _fit(self, data: Dataset, classes: Indices, everything: Dataset) -> None:
        self._classes, self._weights = classes, data.weights
        self._search = Search(self._values(data), self._label_counts, self._constant_below)

    def _values(self, data: Dataset) -> Matrix:
        values = super()._values(data)
        require_finite(values, self.schema_, self._columns)
        return values


@dataclass(eq=False)
class IB1(_Neighbours):
    """Weka's IB1: the class of the earliest nearest row, with attributes scaled to their ranges.

    As in Weka, each row widens the ranges for the rows after it in the same call.
    """

    _kinds = ("numeric", "nominal", "date")
    _constant_below = 1e-6

    @property
    def name(self) -> str:
        return "ib1"

    def _probabilities(self, data: Dataset) -> Floats:
        result = np.zeros((len(data), len(self.labels_)))
        for rows, queries, found in self._search.nearest(self._values(data), 1):
            is_earliest = np.diff(queries, prepend=-1) > 0
            result[rows][queries[is_earliest], self._classes[found[is_earliest]]] = 1
        return result


@dataclass(eq=False)
class IBk(_Neighbours):
    """Weka's IBk: a weighted vote of the `k` nearest rows and all that tie with the last."""

    k: int = 1

    _constant_below: ClassVar[float | None] = 0

    @property
    def name(self) -> str:
        return f"ibk:{self.k}"

    def _check_options(self) -> None:
        whole_number(self.k, "the number of neighbours")

    def _probabilities(self, data: Dataset) -> Floats:
        votes = np.full((len(data), len(self.labels_)), 1 / len(self._classes))
        for rows, queries, found in self._search.nearest(self._values(data), self.k):
            np.add.at(votes[rows], (queries, self._classes[found]), self._weights[found])
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))


@dataclass(eq=False)
class KNN(IBk):
    """IBk's vote on plain Euclidean distance, with no scaling. A missing number is the mean."""

    _constant_below = None

    @property
    def name(self) -> str:
        return f"knn:{self.k}"

    def _fit(self, data: Dataset, classes: Indices, everything: Dataset) -> None:
        self._fill = np.full(len(self._columns), np.nan)
        mean = Moments(len(self._columns)).add(self._values(data), data.weights).mean
        self._fill = np.where(self._label_counts < 0, mean, np.nan)
        super()._fit(data, classes, everything)

    def _values(self, data: Dataset) -> Matrix:
        return matrix.fill_missing(super()._values(data), self._fill)
