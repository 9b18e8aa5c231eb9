"""Weka's NaiveBayes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, NamedTuple

import numpy as np

from arfftools.classifiers.kernel_density import (
    Kernels,
    bandwidth,
    interval_probability,
    kernel_probabilities,
)
from arfftools.classifiers.printing import (
    kernel_lines,
    naive_bayes_text,
    nominal_lines,
    normal_lines,
)
from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.statistics.features import TOO_SMALL, require_no_overflow
from arfftools.steps.base import Learned
from arfftools.steps.classifier import Classifier, softmax
from arfftools.support.errors import DataError
from arfftools.support.limits import require_cells
from arfftools.support.options import Option

_DEFAULT_PRECISION = 0.01
_DEVIATIONS_PER_STEP = 6  # the least deviation puts three of them on each side of a step
_LEAST_LIKELIHOOD = 1e-75
_RESCALE = 1e75  # keeps a product of many likelihoods from underflow
_WIDEST_STEP = 1e50
_NORMAL = ("precision", "mean", "deviation")  # a number's lines of the table
_CELLS_AT_ONCE = 2**14  # few enough to stay in the cache


class _Block(NamedTuple):
    """Some attributes, with a row of `cells` for each, and their `lines` of the table."""

    cells: Floats
    label_counts: Indices
    lines: slice
    weights: Floats
    numbers_before: int  # how many numeric attributes the earlier blocks have


@dataclass(eq=False)
class NaiveBayes(Classifier):
    """Weka's NaiveBayes. Smoothed counts for nominals, and a normal curve for numbers.

    Attributes:
        priors_: Each class's probability.
        table_: A column for each class, and lines for each attribute in turn: for a nominal its
            labels' probabilities, and for a number its precision, mean and deviation.
        counts_: Like `table_`: each label's weight plus one, and the weight of a number's rows.
        totals_: For each nominal, the sum of its counts in each class.
        kernels_, kernel_counts_: With `kernel_density`, each kernel's centre and weight, and how
            many each number has in each class. The deviation is then the kernels' own.
    """

    kernel_density: Annotated[
        bool, Option("NaiveBayes' -K: for numbers, a kernel estimate in place of one curve.")
    ] = False

    name = "nb"
    _learned = ("priors_", "table_", "counts_", "kernels_", "kernel_counts_", "totals_")
    _imports = ("scipy.special",)
    # For files of release 1.1.0.
    counts_ = kernels_ = totals_ = np.empty((0, 2))
    kernel_counts_ = np.empty(0, dtype=np.intp)

    def _fit(self, data: Dataset, classes: Indices, everything: Dataset) -> None:
        count, height = len(self.labels_), int(_lines(self._label_counts).sum())
        require_cells(2 * height, count, "naive Bayes' counts")
        # The class is counted like a nominal attribute.
        as_cells, one_class = classes[None].astype(float), (np.zeros_like(classes), data.weights, 1)
        self.priors_ = _count_labels(as_cells, np.array([count]), *one_class)[0][:, 0]
        self.table_, self.counts_ = np.empty((2, height, count))
        observed, kernels = (classes, data.weights, count), []
        totals = [np.empty((0, count))]
        for cells, labels, lines, *_ in self._blocks(data):
            is_number, of_number = labels < 0, np.repeat(labels < 0, _lines(labels))
            table, counts = self.table_[lines], self.counts_[lines]
            with np.errstate(over="ignore", invalid="ignore"):
                if is_number.any():
                    normals, counts[of_number] = _normals(cells[is_number], *observed)
                    if self.kernel_density:
                        kernels.append(_kernels(cells[is_number], normals, classes, data.weights))
                    table[of_number] = normals.reshape(-1, count)
                if not is_number.all():
                    found = _count_labels(cells[~is_number], labels[~is_number], *observed)
                    table[~of_number], counts[~of_number] = found[:2]
                    totals.append(found[2])
        self.totals_ = np.concatenate(totals)
        require_no_overflow(self.table_)
        if kernels:
            *columns, self.kernel_counts_ = map(np.concatenate, zip(*kernels, strict=True))
            self.kernels_ = np.column_stack(columns)

    def _prepare(self) -> None:
        """The kernels' centres and weights, for each number in each class."""
        self._estimates = Kernels(
            self.kernels_[:, 0], self.kernels_[:, 1], self.kernel_counts_
        ).split()

    def _outputs(self, data: Dataset) -> Floats:
        if len(self.totals_) == len(self._label_counts):  # never in a file of release 1.1.0
            return self._products(data)
        logs = np.tile(np.log(self.priors_), (len(data), 1))
        for cells, labels, lines, weights, numbers in self._blocks(data):
            table, is_number = self.table_[lines], labels < 0
            starts = np.cumsum(_lines(labels)) - _lines(labels)
            # Each cell gets a line of `table`: its label's, or one that is added for its number.
            places = starts[:, None] + cells
            owners = np.repeat(np.arange(len(labels)), _lines(labels))
            if is_number.any():
                normals = table[starts[is_number, None] + np.arange(len(_NORMAL))]
                values, columns, added_places = _distinct(cells[is_number], normals[:, 0, :1])
                with np.errstate(over="ignore"):  # so far out, a value has no likelihood either way
                    added = self._densities(values, columns, normals, numbers)
                places[is_number] = len(table) + added_places
                table = np.concatenate([table, added])
                owners = np.concatenate([owners, np.flatnonzero(is_number)[columns]])
            with np.errstate(all="ignore"):  # no cell looks at a line of means or deviations
                terms = np.log(np.maximum(table ** weights[owners, None], _LEAST_LIKELIHOOD))
            terms = np.concatenate([terms, np.zeros((1, len(self.labels_)))])  # for missing values
            for own in np.where(np.isnan(cells), -1, places).astype(np.intp):
                logs += terms[own]
        return softmax(logs)

    def _products(self, data: Dataset) -> Floats:
        """For nominals alone. Their probabilities often tie, so they are rounded as in Weka."""
        products = np.tile(self.priors_, (len(data), 1))
        for cells, labels, lines, weights, _ in self._blocks(data):
            factors = self.table_[lines] ** weights.repeat(labels)[:, None]
            factors = np.vstack(
                [np.maximum(factors, _LEAST_LIKELIHOOD), np.ones(len(self.labels_))]
            )
            places = (np.cumsum(labels) - labels)[:, None] + cells
            for own in np.where(np.isnan(cells), -1, places).astype(np.intp):
                products *= factors[own]
                if products.min(initial=1) < _LEAST_LIKELIHOOD:
                    products[products.max(axis=1) < _LEAST_LIKELIHOOD] *= _RESCALE
        return np.asarray(products / products.cumsum(axis=1)[:, -1:])

    def _densities(self, values: Floats, columns: Indices, normals: Floats, first: int) -> Floats:
        """Of each value in each class. `columns` counts the numeric attributes from `first`."""
        step, mean, deviation = normals[columns].swapaxes(0, 1)
        masses = interval_probability(values[:, None] - mean, step, deviation)
        # A density is per unit. On a vast scale, that would sink every class to the least one.
        densities = masses / np.minimum(step, _WIDEST_STEP)
        if not self.kernel_density:
            return np.asarray(densities)
        count = len(self.labels_)
        by_column = np.split(values, np.flatnonzero(np.diff(columns)) + 1)
        for label in range(count):
            estimates = self._estimates[
                first * count + label : (first + len(normals)) * count : count
            ]
            steps, _, widths = normals[:, :, label].T
            found = kernel_probabilities(estimates, by_column, steps, widths)
            # In Weka, a class with no value has the curve around 0, and not per unit.
            is_empty = self.kernel_counts_[(first + columns) * count + label] == 0
            found /= np.minimum(steps[columns], _WIDEST_STEP)
            densities[:, label] = np.where(is_empty, masses[:, label], found)
        return np.asarray(densities)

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

    def _model_text(self) -> str | None:
        if not len(self.counts_):
            return None
        ends = np.cumsum(_lines(self._label_counts))[:-1]
        estimates, totals, parts = iter(self._estimates), iter(self.totals_), []
        tables = np.split(self.table_, ends), np.split(self.counts_, ends)
        for attribute, table, counts in zip(self._attributes, *tables, strict=True):
            if attribute.kind == "nominal":
                parts.append(nominal_lines(attribute, counts, next(totals, counts.sum(axis=0))))
            elif self.kernel_density:
                own = list(islice(estimates, len(self.labels_)))
                parts.append(kernel_lines(attribute, table[0], table[2], own))
            else:
                parts.append(normal_lines(attribute, table[0], table[1], table[2], counts[0]))
        return naive_bayes_text(self.labels_, self.priors_, parts)

    def _blocks(self, data: Dataset) -> Iterator[_Block]:
        """Many attributes at a time: on small data, a call into NumPy costs more than its work."""
        values = self._values(data)
        by_column = values.tocsc() if matrix.is_sparse(values) else values
        edges = np.concatenate([[0], np.cumsum(_lines(self._label_counts))])
        numbers = np.cumsum([0, *(self._label_counts < 0)])
        weights = np.array([attribute.weight for attribute in self._attributes])
        for part in matrix.row_slices(values.shape[1], len(data), _CELLS_AT_ONCE):
            cells = np.ascontiguousarray(matrix.dense(by_column[:, part]).T)
            lines = slice(edges[part.start], edges[part.stop])
            yield _Block(cells, self._label_counts[part], lines, weights[part], numbers[part.start])


def _lines(label_counts: Indices) -> Indices:
    return np.where(label_counts < 0, len(_NORMAL), label_counts)


def _count_labels(
    cells: Floats, labels: Indices, classes: Indices, weights: Floats, count: int
) -> tuple[Floats, Floats, Floats]:
    """Each label's probabilities and counts, and each attribute's totals, summed row by row."""
    columns, rows = np.nonzero(~np.isnan(cells))
    lines = (np.cumsum(labels) - labels)[columns] + cells[columns, rows].astype(np.intp)
    table = np.ones((labels.sum(), count))
    np.add.at(table.reshape(-1), lines * count + classes[rows], weights[rows])
    totals = np.tile(labels[:, None].astype(float), count)
    np.add.at(totals.reshape(-1), columns * count + classes[rows], weights[rows])
    return table / totals.repeat(labels, axis=0), table, totals


def _normals(cells: Floats, classes: Indices, weights: Floats, count: int) -> tuple[Floats, Floats]:
    """Each attribute's precision, mean and deviation in each class, and its lines of counts."""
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

    counts = by_class(weights)
    totals = np.where(counts > 0, counts, math.inf)
    mean = by_class(weights * rounded) / totals
    variance = by_class(weights * (rounded - mean[:, classes]) ** 2) / totals
    deviation = np.maximum(np.sqrt(variance) * unit, step / _DEVIATIONS_PER_STEP)
    lines = np.stack([np.broadcast_to(step, mean.shape), mean * unit, deviation], axis=1)
    return lines, counts.repeat(len(_NORMAL), axis=0)


def _kernels(cells: Floats, normals: Floats, classes: Indices, weights: Floats) -> Kernels:
    """An estimate for each attribute and class. Its width replaces the deviation in `normals`."""
    step, count = normals[:, 0], normals.shape[2]
    columns, rows = np.nonzero(~np.isnan(cells) & (weights > 0))
    values = np.rint(cells[columns, rows] / step[columns, 0]) * step[columns, 0]
    kernels = Kernels.of(columns * count + classes[rows], values, weights[rows], step.size)
    widths = np.reshape([bandwidth(*estimate) for estimate in kernels.split()], step.shape)
    normals[:, 2] = np.maximum(widths, step / _DEVIATIONS_PER_STEP)
    return kernels


def _distinct(cells: Floats, steps: Floats) -> tuple[Floats, Indices, Indices]:
    """Each attribute's distinct rounded values; their attributes; each cell's place in them."""
    with np.errstate(over="ignore"):
        rounded = np.rint(cells / steps) * steps
    order = np.arange(len(cells))[:, None], np.argsort(rounded)
    ascending, is_new = rounded[order], np.ones(cells.shape, dtype=bool)
    is_new[:, 1:] = ascending[:, 1:] > ascending[:, :-1]
    places = np.empty(cells.shape, dtype=np.intp)
    places[order] = np.cumsum(is_new).reshape(cells.shape) - 1
    return ascending[is_new], np.nonzero(is_new)[0], places
