"""Weka's NaiveBayes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.features import TOO_SMALL, require_no_overflow
from arfftools.data.matrix import Floats, Indices
from arfftools.steps.base import Learned
from arfftools.steps.classifier import Classifier, classifier_traits, softmax
from arfftools.support.errors import DataError
from arfftools.support.limits import require_cells

_DEFAULT_PRECISION = 0.01
_DEVIATIONS_PER_STEP = 6  # the least deviation puts three of them on each side of a step
_LEAST_LIKELIHOOD = 1e-75
_WIDEST_STEP = 1e50
_NORMAL = ("precision", "mean", "deviation")  # a number's lines of the table
_CELLS_AT_ONCE = 2**14  # few enough to stay in the cache


class _Block(NamedTuple):
    """Some attributes, with a row of `cells` for each, and their `lines` of the table."""

    cells: Floats
    label_counts: Indices
    lines: slice
    weights: Floats


@dataclass(eq=False)
class NaiveBayes(Classifier):
    """Weka's NaiveBayes. Smoothed counts for nominals, and a normal curve for numbers.

    Attributes:
        priors_: Each class's probability.
        table_: A column for each class, and lines for each attribute in turn: for a nominal its
            labels' probabilities, and for a number its precision, mean and deviation.
    """

    name = "nb"
    _traits = classifier_traits()
    _learned = ("priors_", "table_")
    _imports = ("scipy.special",)

    def _fit(self, data: Dataset, classes: Indices, everything: Dataset) -> None:
        count, height = len(self.labels_), int(_lines(self._label_counts).sum())
        require_cells(height, count, "naive Bayes' counts")
        self.priors_ = self.prior_  # which a Pipeline then sets to that of the unfiltered rows
        self.table_ = np.empty((height, count))
        for cells, labels, lines, _ in self._blocks(data):
            is_number, of_number = labels < 0, np.repeat(labels < 0, _lines(labels))
            observed, table = (classes, data.weights, count), self.table_[lines]
            with np.errstate(over="ignore", invalid="ignore"):
                if is_number.any():
                    table[of_number] = _normals(cells[is_number], *observed)
                if not is_number.all():
                    table[~of_number] = _label_probabilities(
                        cells[~is_number], labels[~is_number], *observed
                    )
        require_no_overflow(self.table_)

    def _outputs(self, data: Dataset) -> Floats:
        logs = np.tile(np.log(self.priors_), (len(data), 1))
        for cells, labels, lines, weights in self._blocks(data):
            table, is_number = self.table_[lines], labels < 0
            starts = np.cumsum(_lines(labels)) - _lines(labels)
            # Each cell gets a line of `table`: its label's, or one that is added for its number.
            places, owners = (
                starts[:, None] + cells,
                np.repeat(np.arange(len(labels)), _lines(labels)),
            )
            if is_number.any():
                normals = table[starts[is_number, None] + np.arange(len(_NORMAL))]
                added, columns, added_places = _normal_likelihoods(cells[is_number], normals)
                places[is_number] = len(table) + added_places
                table = np.concatenate([table, added])
                owners = np.concatenate([owners, np.flatnonzero(is_number)[columns]])
            with np.errstate(all="ignore"):  # no cell looks at a line of means or deviations
                terms = np.log(np.maximum(table ** weights[owners, None], _LEAST_LIKELIHOOD))
            terms = np.concatenate([terms, np.zeros((1, len(self.labels_)))])  # for missing values
            for own in np.where(np.isnan(cells), -1, places).astype(np.intp):
                logs += terms[own]
        return softmax(logs)

    def _describe(self) -> Learned:
        """Each label's probability, and each number's mean and deviation, in each class."""
        names = [
            (attribute.name, statistic)
            for attribute in self._attributes
            for statistic in (
                _NORMAL if attribute.kind == "numeric" else map("P({})".format, attribute.labels)
            )
        ]
        return [
            {"attribute": name, "statistic": statistic, "class": label, "value": value}
            for (name, statistic), line in zip(names, self.table_.tolist(), strict=True)
            for label, value in zip(self.labels_, line, strict=True)
            if statistic != "precision"
        ]

    def _blocks(self, data: Dataset) -> Iterator[_Block]:
        """Many attributes at a time: on small data, a call into NumPy costs more than its work."""
        values = self._values(data)
        by_column = values.tocsc() if matrix.is_sparse(values) else values
        edges = np.concatenate([[0], np.cumsum(_lines(self._label_counts))])
        weights = np.array([attribute.weight for attribute in self._attributes])
        for part in matrix.row_slices(values.shape[1], len(data), _CELLS_AT_ONCE):
            cells = np.ascontiguousarray(matrix.dense(by_column[:, part]).T)
            lines = slice(edges[part.start], edges[part.stop])
            yield _Block(cells, self._label_counts[part], lines, weights[part])


def _lines(label_counts: Indices) -> Indices:
    return np.where(label_counts < 0, len(_NORMAL), label_counts)


def _label_probabilities(
    cells: Floats, labels: Indices, classes: Indices, weights: Floats, count: int
) -> Floats:
    columns, rows = np.nonzero(~np.isnan(cells))
    lines = (np.cumsum(labels) - labels)[columns] + cells[columns, rows].astype(np.intp)
    table = np.ones((labels.sum(), count))
    np.add.at(table.reshape(-1), lines * count + classes[rows], weights[rows])
    owners, totals = np.repeat(np.arange(len(labels)), labels), np.zeros((len(labels), count))
    np.add.at(totals, owners, table)
    return np.asarray(table / totals[owners])


def _normals(cells: Floats, classes: Indices, weights: Floats, count: int) -> Floats:
    """Three lines for each attribute."""
    gaps = np.diff(np.sort(cells), prepend=np.nan)
    gaps[np.isnan(gaps)] = 0
    steps = np.count_nonzero(gaps, axis=1, keepdims=True)
    step = np.where(steps, np.cumsum(gaps, axis=1)[:, -1:] / steps, _DEFAULT_PRECISION)
    if (step < np.finfo(float).tiny).any():
        raise DataError(TOO_SMALL)
    # A power of two changes no digit, and keeps the squares of very large or small values in range.
    unit = np.ldexp(0.5, np.frexp(step)[1])
    known = ~np.isnan(cells)
    rounded, weights = np.where(known, np.rint(cells / step) * (step / unit), 0), weights * known
    bins = (count * np.arange(len(cells))[:, None] + classes).ravel()

    def by_class(terms: Floats) -> Floats:
        return np.asarray(np.bincount(bins, terms.ravel(), count * len(cells)).reshape(-1, count))

    totals = by_class(weights)
    totals = np.where(totals > 0, totals, math.inf)
    mean = by_class(weights * rounded) / totals
    variance = by_class(weights * (rounded - mean[:, classes]) ** 2) / totals
    deviation = np.maximum(np.sqrt(variance) * unit, step / _DEVIATIONS_PER_STEP)
    lines = np.stack([np.broadcast_to(step, mean.shape), mean * unit, deviation], axis=1)
    return lines.reshape(-1, count)


def _normal_likelihoods(cells: Floats, normals: Floats) -> tuple[Floats, Indices, Indices]:
    """A line for each distinct value of each attribute; each line's attribute; each cell's line."""
    from scipy.special import ndtr

    with np.errstate(over="ignore"):  # a value that far out has no likelihood either way
        rounded = np.rint(cells / normals[:, 0, :1])
        order = np.arange(len(cells))[:, None], np.argsort(rounded)
        ascending, is_new = rounded[order], np.ones(cells.shape, dtype=bool)
        is_new[:, 1:] = ascending[:, 1:] > ascending[:, :-1]
        columns, places = np.nonzero(is_new)[0], np.empty(cells.shape, dtype=np.intp)
        places[order] = np.cumsum(is_new).reshape(cells.shape) - 1
        step, mean, deviation = normals[columns].swapaxes(0, 1)
        distance = ascending[is_new][:, None] * step - mean
        upper = ndtr((distance + step / 2) / deviation)
        lower = ndtr((distance - step / 2) / deviation)
    # A density is per unit. On a vast scale, that would sink every class to the least likelihood.
    return (upper - lower) / np.minimum(step, _WIDEST_STEP), columns, places
