"""What naive Bayes learns of attributes in each class. `cells` has a row for each attribute."""

import math
from typing import NamedTuple

import numpy as np

from arfftools.classifiers.kernel_density import Kernels, bandwidth
from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.statistics.features import TOO_SMALL
from arfftools.support.errors import DataError

NORMAL_LINES = ("precision", "mean", "deviation")

_DEFAULT_PRECISION = 0.01
_DEVIATIONS_PER_STEP = 6  # the least deviation puts three of them on each side of a step


class TrainingClasses(NamedTuple):
    """Each training row's class and weight, and how many classes there are."""

    codes: Indices
    weights: Floats
    class_count: int


class LabelCounts(NamedTuple):
    """Tables with a column for each class, and a line for each label or, last, each attribute."""

    probabilities: Floats
    counts: Floats
    totals: Floats


def class_priors(training: TrainingClasses) -> Floats:
    """Count the class like a nominal attribute whose rows are all of one class."""
    cells = training.codes[None].astype(float)
    one_class = TrainingClasses(np.zeros_like(training.codes), training.weights, 1)
    return count_labels(cells, np.array([training.class_count]), one_class).probabilities[:, 0]


def count_labels(cells: Floats, label_counts: Indices, training: TrainingClasses) -> LabelCounts:
    """Add each row's weight to counts that start at 1, row by row as Weka does."""
    classes, weights, class_count = training
    attributes, rows = np.nonzero(~np.isnan(cells))
    first_lines = np.cumsum(label_counts) - label_counts
    lines = first_lines[attributes] + cells[attributes, rows].astype(np.intp)
    counts = np.ones((label_counts.sum(), class_count))
    np.add.at(counts.reshape(-1), lines * class_count + classes[rows], weights[rows])
    totals = np.tile(label_counts[:, None].astype(float), class_count)
    np.add.at(totals.reshape(-1), attributes * class_count + classes[rows], weights[rows])
    return LabelCounts(counts / totals.repeat(label_counts, axis=0), counts, totals)


def fit_normals(cells: Floats, training: TrainingClasses) -> tuple[Floats, Floats]:
    """Compute each attribute's `NORMAL_LINES` in each class, and as many lines of its weights."""
    classes, row_weights, class_count = training
    precision = _precisions(cells)
    # A power of two changes no digit, and keeps the squares of very large or small values in range.
    unit = np.ldexp(0.5, np.frexp(precision)[1])
    is_known = ~np.isnan(cells)
    rounded = np.where(is_known, np.rint(cells / precision) * (precision / unit), 0)
    weights = row_weights * is_known
    bins = (class_count * np.arange(len(cells))[:, None] + classes).ravel()

    def sum_by_class(terms: Floats) -> Floats:
        sums = np.bincount(bins, terms.ravel(), class_count * len(cells))
        return np.asarray(sums.reshape(-1, class_count))

    counts = sum_by_class(weights)
    totals = np.where(counts > 0, counts, math.inf)
    mean = sum_by_class(weights * rounded) / totals
    variance = sum_by_class(weights * (rounded - mean[:, classes]) ** 2) / totals
    deviation = np.maximum(np.sqrt(variance) * unit, precision / _DEVIATIONS_PER_STEP)
    lines = np.stack([np.broadcast_to(precision, mean.shape), mean * unit, deviation], axis=1)
    return lines, counts.repeat(len(NORMAL_LINES), axis=0)


def fit_kernels(cells: Floats, normals: Floats, training: TrainingClasses) -> Kernels:
    """Make an estimate for each attribute and class. Its width becomes `normals`' deviation."""
    classes, weights, class_count = training
    precision = normals[:, 0]
    attributes, rows = np.nonzero(~np.isnan(cells) & (weights > 0))
    steps = precision[attributes, 0]
    rounded = np.rint(cells[attributes, rows] / steps) * steps
    estimates = attributes * class_count + classes[rows]
    kernels = Kernels.of(estimates, rounded, weights[rows], precision.size)
    widths = np.reshape([bandwidth(*estimate) for estimate in kernels.split()], precision.shape)
    normals[:, 2] = np.maximum(widths, precision / _DEVIATIONS_PER_STEP)
    return kernels


def _precisions(cells: Floats) -> Floats:
    """Find each attribute's mean step between distinct values, as one column."""
    steps = np.diff(np.sort(cells), prepend=np.nan)
    steps[np.isnan(steps)] = 0
    step_counts = np.count_nonzero(steps, axis=1, keepdims=True)
    spans = np.cumsum(steps, axis=1)[:, -1:]
    precision = np.where(step_counts, spans / step_counts, _DEFAULT_PRECISION)
    if (precision < np.finfo(float).tiny).any():
        raise DataError(TOO_SMALL)
    return precision
