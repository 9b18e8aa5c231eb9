"""Weka's NaiveBayes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from arfftools.classifiers.shares import softmax
from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.features import require_finite, require_no_overflow
from arfftools.data.matrix import Floats, Indices
from arfftools.steps.classifier import Classifier
from arfftools.support.limits import require_cells

_DEFAULT_PRECISION = 0.01
_DEVIATIONS_PER_STEP = 6  # the least deviation puts three of them on each side of a step
_LEAST_LIKELIHOOD = 1e-75
_WIDEST_STEP = 1e50
_NORMAL_LINES = 3


@dataclass(eq=False)
class NaiveBayes(Classifier):
    """Weka's NaiveBayes. Smoothed counts for nominals, and a normal curve for numbers."""

    name = "nb"
    # `table_` has a column for each class. Each attribute has lines of it in turn: a nominal its
    # labels' shares; a number its precision, mean and deviation.
    _learned = ("priors_", "table_")
    _imports = ("scipy.special",)

    def _fit(self, data: Dataset, classes: Indices, everything: Dataset) -> None:
        count, tables = len(self.labels_), []
        require_cells(int(self._lines().sum()), count, "naive Bayes' counts")
        self.priors_ = self.prior_  # which a Pipeline then sets to that of the unfiltered rows
        for labels, cells in zip(self._label_counts, self._each_column(data), strict=True):
            known = ~np.isnan(cells)
            observed = (cells[known], classes[known], data.weights[known], count)
            with np.errstate(over="ignore", invalid="ignore"):
                tables.append(_normal(*observed) if labels < 0 else _shares(*observed, labels))
        self.table_ = np.concatenate(tables)
        require_no_overflow(self.table_)

    def _outputs(self, data: Dataset) -> Floats:
        logs = np.tile(np.log(self.priors_), (len(data), 1))
        tables = np.split(self.table_, np.cumsum(self._lines())[:-1])
        parts = zip(self._attributes, tables, self._each_column(data), strict=True)
        for attribute, table, cells in parts:
            known = ~np.isnan(cells)
            if attribute.kind == "nominal":
                likelihoods = table[cells[known].astype(np.intp)]
            else:
                likelihoods = _normal_likelihoods(cells[known], table)
            logs[known] += np.log(np.maximum(likelihoods**attribute.weight, _LEAST_LIKELIHOOD))
        return softmax(logs)

    def _lines(self) -> Indices:
        return np.where(self._label_counts < 0, _NORMAL_LINES, self._label_counts)

    def _each_column(self, data: Dataset) -> Iterator[Floats]:
        values = self._values(data)
        require_finite(values, self.schema_, self._columns)
        return matrix.each_column(values)


def _shares(cells: Floats, classes: Indices, weights: Floats, count: int, labels: int) -> Floats:
    table = np.ones((labels, count))
    np.add.at(table, (cells.astype(np.intp), classes), weights)
    return np.asarray(table / table.sum(axis=0))


def _normal(cells: Floats, classes: Indices, weights: Floats, count: int) -> Floats:
    gaps = np.diff(np.unique(cells))
    step = float(np.cumsum(gaps)[-1]) / len(gaps) if len(gaps) else _DEFAULT_PRECISION
    # A power of two changes no digit, and keeps the squares of very large or small values in range.
    unit = math.ldexp(0.5, math.frexp(step)[1])
    rounded = np.rint(cells / step) * (step / unit)
    totals = np.bincount(classes, weights, count)
    totals = np.where(totals > 0, totals, math.inf)
    mean = np.bincount(classes, weights * rounded, count) / totals
    variance = np.bincount(classes, weights * (rounded - mean[classes]) ** 2, count) / totals
    deviation = np.maximum(np.sqrt(variance) * unit, step / _DEVIATIONS_PER_STEP)
    return np.array([np.full(count, step), mean * unit, deviation])


def _normal_likelihoods(cells: Floats, table: Floats) -> Floats:
    from scipy.special import ndtr

    step, mean, deviation = table[0, 0], table[1], table[2]
    with np.errstate(over="ignore"):  # a value that far out has no likelihood either way
        steps, places = np.unique(np.rint(cells / step), return_inverse=True)
        distance = steps[:, None] * step - mean
        upper = ndtr((distance + step / 2) / deviation)
        lower = ndtr((distance - step / 2) / deviation)
    # A density is per unit. On a vast scale, that would sink every class to the least likelihood.
    return np.asarray((upper - lower)[places] / min(step, _WIDEST_STEP))
