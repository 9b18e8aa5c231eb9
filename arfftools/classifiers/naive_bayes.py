"""Weka's NaiveBayes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Any, NamedTuple

import numpy as np

from arfftools.classifiers.class_statistics import (
    NORMAL_LINES,
    TrainingClasses,
    class_priors,
    count_labels,
    fit_kernels,
    fit_normals,
)
from arfftools.classifiers.kernel_density import (
    Kernels,
    interval_probability,
    kernel_probabilities,
)
from arfftools.classifiers.printing.naive_bayes import (
    kernel_lines,
    naive_bayes_text,
    nominal_lines,
    normal_lines,
)
from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.statistics.features import require_no_overflow
from arfftools.steps.base import Learned
from arfftools.steps.classifier import Classifier, softmax
from arfftools.support.limits import require_cells
from arfftools.support.options import Option
from arfftools.support.parallel import cores, map_ahead

_LEAST_LIKELIHOOD = 1e-75
_RESCALE = 1e75  # keeps a product of many likelihoods from underflow
_WIDEST_STEP = 1e50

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
        totals_: For each nominal, the sum of its counts in each class. Both are None if unknown.
        kernels_, kernel_counts_: With `kernel_density`, each kernel's centre and weight, and how
            many each number has in each class. The deviation is then the kernels' own.
        arithmetic_: "weka" multiplies where all are nominals; "logarithms" always adds those.
    """

    kernel_density: Annotated[
        bool, Option("For numbers, use a kernel estimate in place of one curve. Weka's -K.")
    ] = False

    name = "nb"
    _learned = (
        "priors_",
        "table_",
        "counts_",
        "kernels_",
        "kernel_counts_",
        "totals_",
        "arithmetic_",
    )
    _imports = ("scipy.special",)

    def _fit(self, data: Dataset, classes: Indices, everything: Dataset) -> None:
        class_count = len(self.labels_)
        height = int(_lines(self._label_counts).sum())
        require_cells(2 * height, class_count, "naive Bayes' counts")
        training = TrainingClasses(classes, data.weights, class_count)
        self.priors_ = class_priors(training)
        self.table_ = np.empty((height, class_count))
        self.counts_: Any = np.empty((height, class_count))
        self.arithmetic_ = "weka"
        kernels = [Kernels(np.empty(0), np.empty(0), np.empty(0, dtype=np.intp))]
        totals = [np.empty((0, class_count))]
        for block in self._blocks(data):
            is_number = block.label_counts < 0
            is_numbers_line = np.repeat(is_number, _lines(block.label_counts))
            table = self.table_[block.lines]
            counts = self.counts_[block.lines]
            with np.errstate(over="ignore", invalid="ignore"):
                if is_number.any():
                    numbers = block.cells[is_number]
                    normals, counts[is_numbers_line] = fit_normals(numbers, training)
                    if self.kernel_density:
                        kernels.append(fit_kernels(numbers, normals, training))
                    table[is_numbers_line] = normals.reshape(-1, class_count)
                if not is_number.all():
                    codes = block.cells[~is_number]
                    labels = count_labels(codes, block.label_counts[~is_number], training)
                    table[~is_numbers_line] = labels.probabilities
                    counts[~is_numbers_line] = labels.counts
                    totals.append(labels.totals)
        self.totals_ = np.concatenate(totals)
        require_no_overflow(self.table_)
        centres, weights, self.kernel_counts_ = map(np.concatenate, zip(*kernels, strict=True))
        self.kernels_ = np.column_stack([centres, weights])

    def _prepare(self) -> None:
        """Cut the kernels into an estimate for each number in each class."""
        centres, weights = self.kernels_.T
        self._estimates = Kernels(centres, weights, self.kernel_counts_).split()

    def _outputs(self, data: Dataset) -> Floats:
        if self.arithmetic_ == "weka" and (self._label_counts >= 0).all():
            return self._products(data)
        logs = np.tile(np.log(self.priors_), (len(data), 1))
        threads = cores() if logs.size >= _CELLS_AT_ONCE else 1
        for terms, places in map_ahead(self._log_likelihoods, self._blocks(data), threads):
            for attribute_places in places:
                logs += terms.take(attribute_places, axis=0)
        return softmax(logs)

    def _log_likelihoods(self, block: _Block) -> tuple[Floats, Indices]:
        """Build a table with a column for each class, and find each cell's line in it.

        That is its label's line, one that is added for its number, or for a gap the last, of zeros.
        """
        table = self.table_[block.lines]
        heights = _lines(block.label_counts)
        starts = np.cumsum(heights) - heights
        places = starts[:, None] + block.cells
        attribute_of_line = np.repeat(np.arange(len(heights)), heights)
        is_number = block.label_counts < 0
        if is_number.any():
            normals = table[starts[is_number, None] + np.arange(len(NORMAL_LINES))]
            values, columns, value_places = _distinct(block.cells[is_number], normals[:, 0, :1])
            with np.errstate(over="ignore"):  # so far out, a value has no likelihood either way
                densities = self._densities(values, columns, normals, block.numbers_before)
            places[is_number] = len(table) + value_places
            table = np.concatenate([table, densities])
            attribute_of_line = np.append(attribute_of_line, np.flatnonzero(is_number)[columns])
        with np.errstate(all="ignore"):  # no cell looks at a line of means or deviations
            if (block.weights != 1).any():
                table = table ** block.weights[attribute_of_line, None]
            terms = np.log(np.maximum(table, _LEAST_LIKELIHOOD))
        terms = np.vstack([terms, np.zeros(len(self.labels_))])
        return terms, np.where(np.isnan(block.cells), -1, places).astype(np.intp)

    def _products(self, data: Dataset) -> Floats:
        """Multiply as Weka does, for nominals alone: their probabilities often tie."""
        products = np.tile(self.priors_, (len(data), 1))
        for cells, label_counts, lines, weights, _ in self._blocks(data):
            weighted = self.table_[lines] ** weights.repeat(label_counts)[:, None]
            for_gaps = np.ones(len(self.labels_))
            factors = np.vstack([np.maximum(weighted, _LEAST_LIKELIHOOD), for_gaps])
            starts = np.cumsum(label_counts) - label_counts
            places = np.where(np.isnan(cells), -1, starts[:, None] + cells).astype(np.intp)
            for attribute_places in places:
                products *= factors[attribute_places]
                if products.min(initial=1) < _LEAST_LIKELIHOOD:
                    products[products.max(axis=1) < _LEAST_LIKELIHOOD] *= _RESCALE
        return np.asarray(products / products.cumsum(axis=1)[:, -1:])

    def _densities(self, values: Floats, columns: Indices, normals: Floats, first: int) -> Floats:
        """Compute each value's density in each class. `columns` counts numbers from `first`."""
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
            estimated = kernel_probabilities(estimates, by_column, steps, widths)
            # In Weka, a class with no value has the curve around 0, and not per unit.
            is_empty = self.kernel_counts_[(first + columns) * count + label] == 0
            estimated /= np.minimum(steps[columns], _WIDEST_STEP)
            densities[:, label] = np.where(is_empty, masses[:, label], estimated)
        return np.asarray(densities)

    def _describe(self) -> Learned:
        """List each label's probability, and each number's mean and deviation, in each class."""
        names = [
            (attribute.name, statistic)
            for attribute in self._attributes
            for statistic in (
                NORMAL_LINES
                if attribute.kind == "numeric"
                else map("P({})".format, attribute.labels)
            )
        ]
        return [
            {"attribute": name, "statistic": statistic, "class": label, "value": value}
            for (name, statistic), line in zip(names, self.table_.tolist(), strict=True)
            for label, value in zip(self.labels_, line, strict=True)
            if statistic != "precision"
        ]

    def _model_text(self) -> str | None:
        if self.counts_ is None:
            return None
        ends = np.cumsum(_lines(self._label_counts))[:-1]
        estimates = iter(self._estimates)
        totals = iter(self.totals_)
        parts = []
        tables = np.split(self.table_, ends)
        count_tables = np.split(self.counts_, ends)
        for attribute, table, counts in zip(self._attributes, tables, count_tables, strict=True):
            if attribute.kind == "nominal":
                parts.append(nominal_lines(attribute, counts, next(totals)))
            elif self.kernel_density:
                by_class = list(islice(estimates, len(self.labels_)))
                parts.append(kernel_lines(attribute, table[0], table[2], by_class))
            else:
                parts.append(normal_lines(attribute, table[0], table[1], table[2], counts[0]))
        return naive_bayes_text(self.labels_, self.priors_, parts)

    def _blocks(self, data: Dataset) -> Iterator[_Block]:
        """Take many attributes at a time: on small data, a NumPy call costs more than its work."""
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
    return np.where(label_counts < 0, len(NORMAL_LINES), label_counts)


def _distinct(cells: Floats, steps: Floats) -> tuple[Floats, Indices, Indices]:
    """Find each attribute's distinct rounded values, their attributes, and each cell's place."""
    with np.errstate(over="ignore"):
        rounded = np.rint(cells / steps) * steps
    order = np.arange(len(cells))[:, None], np.argsort(rounded)
    ascending = rounded[order]
    is_new = np.ones(cells.shape, dtype=bool)
    is_new[:, 1:] = ascending[:, 1:] > ascending[:, :-1]
    places = np.empty(cells.shape, dtype=np.intp)
    places[order] = np.cumsum(is_new).reshape(cells.shape) - 1
    return ascending[is_new], np.nonzero(is_new)[0], places
