"""Weka's NaiveBayes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from arfftools.classifiers.base import Classifier
from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.features import require_finite
from arfftools.data.matrix import Floats, Indices

_DEFAULT_PRECISION = 0.01
_DEVIATIONS_PER_STEP = 6  # the least deviation puts three of them on each side of a step
_LEAST_LIKELIHOOD = 1e-75


class _Counts(NamedTuple):
    shares: Floats  # label by class

    def likelihoods(self, cells: Floats) -> Floats:
        return self.shares[cells.astype(np.intp)]


class _Normal(NamedTuple):
    step: float  # values are known only to this precision
    mean: Floats
    deviation: Floats

    def likelihoods(self, cells: Floats) -> Floats:
        from scipy.special import ndtr

        steps, places = np.unique(np.rint(cells / self.step), return_inverse=True)
        distance = steps[:, None] * self.step - self.mean
        upper = ndtr((distance + self.step / 2) / self.deviation)
        lower = ndtr((distance - self.step / 2) / self.deviation)
        return np.asarray((upper - lower)[places] / self.step)


@dataclass(eq=False)
class NaiveBayes(Classifier):
    """Weka's NaiveBayes: smoothed counts for nominals, a normal curve for numbers."""

    _imports = ("scipy.special",)

    @property
    def name(self) -> str:
        return "nb"

    def _fit(self, data: Dataset, classes: Indices, everything: Dataset) -> None:
        count = len(self.labels_)
        priors = np.bincount(classes, data.weights, count) + 1
        self._log_priors = np.log(priors / priors.sum())
        self._estimators: list[_Counts | _Normal] = []
        for labels, cells in zip(self._label_counts, self._each_column(data), strict=True):
            known = ~np.isnan(cells)
            observed = (cells[known], classes[known], data.weights[known], count)
            self._estimators.append(
                _normal(*observed) if labels < 0 else _counts(*observed, labels)
            )

    def _probabilities(self, data: Dataset) -> Floats:
        logs = np.tile(self._log_priors, (len(data), 1))
        parts = zip(self._columns, self._estimators, self._each_column(data), strict=True)
        for column, estimator, cells in parts:
            known = ~np.isnan(cells)
            likelihoods = (
                estimator.likelihoods(cells[known]) ** self.schema_.attributes[column].weight
            )
            logs[known] += np.log(np.maximum(likelihoods, _LEAST_LIKELIHOOD))
        odds = np.exp(logs - logs.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def _each_column(self, data: Dataset) -> Iterator[Floats]:
        values = self._values(data)
        require_finite(values, self.schema_, self._columns)
        by_column = values.tocsc() if data.is_sparse else values
        for part in matrix.row_slices(len(self._columns), len(data)):
            yield from matrix.dense(by_column[:, part]).T


def _counts(cells: Floats, classes: Indices, weights: Floats, count: int, labels: int) -> _Counts:
    table = np.ones((labels, count))
    np.add.at(table, (cells.astype(np.intp), classes), weights)
    return _Counts(table / table.sum(axis=0))


def _normal(cells: Floats, classes: Indices, weights: Floats, count: int) -> _Normal:
    gaps = np.diff(np.unique(cells))
    step = float(np.cumsum(gaps)[-1]) / len(gaps) if len(gaps) else _DEFAULT_PRECISION
    rounded = np.rint(cells / step) * step
    totals = np.bincount(classes, weights, count)
    totals = np.where(totals > 0, totals, math.inf)
    mean = np.bincount(classes, weights * rounded, count) / totals
    variance = np.bincount(classes, weights * (rounded - mean[classes]) ** 2, count) / totals
    return _Normal(step, mean, np.maximum(np.sqrt(variance), step / _DEVIATIONS_PER_STEP))
