"""Prepare the arrays for the compiled loops, and run them."""

import itertools
from collections.abc import Iterator
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from arfftools.classifiers.j48 import _grow, _prune
from arfftools.classifiers.j48.runs import sorted_runs
from arfftools.classifiers.j48.tree import Tree
from arfftools.classifiers.j48.workspace import EPSILON, LEAF, NUMERIC, TrainingBuffers
from arfftools.data import matrix
from arfftools.data.matrix import Floats, Indices, Matrix
from arfftools.support.limits import require_cells
from arfftools.support.progress import note_if_uncompiled

# A nominal with as many labels as this fraction of the rows would inflate the average gain.
_MANY_LABELS_FRACTION = 0.3


class TrainingRows(NamedTuple):
    """The predictors, classes and weights of the rows that have a class."""

    values: Matrix
    classes: Indices
    weights: Floats
    all_values: Matrix  # with the rows that have none


def fit_tree(
    rows: TrainingRows,
    label_counts: Indices,
    class_count: int,
    min_leaf: int,
    confidence: float | None,
) -> Tree:
    """Without a `confidence`, the tree is not pruned."""
    note_if_uncompiled(_grow)
    values = rows.values
    if matrix.is_sparse(values) and not values.has_canonical_format:
        values = values.copy()
        values.sum_duplicates()  # a binary search of a row needs its columns in order
    # The loops take time for each class, so they see only those that occur.
    present, classes = np.unique(rows.classes, return_inverse=True)
    data = TrainingBuffers(values, classes, rows.weights, label_counts)
    is_averaged = label_counts < _MANY_LABELS_FRACTION * rows.all_values.shape[0] - EPSILON
    is_averaged |= not is_averaged.any()
    runs = sorted_runs(values, np.flatnonzero(label_counts == NUMERIC))
    arrays = _grow.Grower(data, runs, is_averaged, class_count, min_leaf).grow()
    attributes, thresholds, first_children, present_counts = arrays
    _lower_to_seen_values(attributes, thresholds, rows.all_values, label_counts)
    pruner = _prune.Pruner(data, arrays)
    pruner.collapse()
    if confidence is not None:
        pruner.prune(float(confidence), -NormalDist().inv_cdf(confidence))
    require_cells(len(attributes), class_count, "the tree's class counts")
    counts = np.zeros((len(attributes), class_count))
    counts[:, present] = present_counts.reshape(len(attributes), len(present))
    return Tree(attributes, thresholds, first_children, counts, label_counts.astype(np.intc))


def _lower_to_seen_values(
    attributes: Indices, thresholds: Floats, values: Matrix, label_counts: Indices
) -> None:
    """C4.5 moves each cut down to a value that occurs somewhere in the training data."""
    cut = np.flatnonzero((attributes != LEAF) & (label_counts[attributes] == NUMERIC))
    used, places = np.unique(attributes[cut], return_inverse=True)
    for place, seen in enumerate(_seen_values(values, used)):
        nodes = cut[places == place]
        thresholds[nodes] = seen[np.searchsorted(seen, thresholds[nodes], "right") - 1]


def _seen_values(values: Matrix, attributes: Indices) -> Iterator[Floats]:
    """Those of each attribute, ascending."""
    if not matrix.is_sparse(values):
        yield from (np.sort(values[:, attribute]) for attribute in attributes)
        return
    columns = values[:, attributes].tocsc()
    for start, end in itertools.pairwise(columns.indptr):
        cells = columns.data[start:end]
        yield np.sort(cells if len(cells) == values.shape[0] else np.append(cells, 0))
