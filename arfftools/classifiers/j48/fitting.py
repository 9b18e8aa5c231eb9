"""Readying the arrays for the compiled loops, and running them."""

from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from arfftools.classifiers.j48 import _grow, _prune
from arfftools.classifiers.j48.tree import Tree
from arfftools.classifiers.j48.workspace import EPSILON, LEAF, NUMERIC
from arfftools.data import matrix
from arfftools.data.matrix import Floats, Indices, Matrix
from arfftools.support.compiled import note_if_uncompiled
from arfftools.support.limits import require_cells

# A nominal with as many labels as this share of the rows would inflate the average gain.
_MANY_LABELS_SHARE = 0.3


class Rows(NamedTuple):
    """The predictors, classes and weights of the rows that have a class."""

    values: Matrix
    classes: Indices
    weights: Floats
    all_values: Matrix  # with the rows that have none


def fit_tree(
    rows: Rows, label_counts: Indices, class_count: int, min_leaf: int, confidence: float | None
) -> Tree:
    """Without a `confidence`, the tree is not pruned."""
    note_if_uncompiled(_grow)
    require_cells(len(rows.classes), 2 * len(label_counts), "J48's sorted columns")
    columns = np.array(matrix.dense(rows.values.T), dtype=float, order="C")
    labels = label_counts.astype(np.intc)
    inputs = (columns.ravel().data, rows.classes.astype(np.intc).data, labels.data)
    grower = _grow.Grower((*inputs, *_lists(rows, columns, label_counts)), class_count, min_leaf)
    attributes, thresholds, first_children = grower.grow()
    _lower_to_seen_values(attributes, thresholds, rows.all_values, label_counts)
    require_cells(len(attributes), class_count, "the tree's class counts")
    counts = np.zeros((len(attributes), class_count))
    arrays = (attributes.data, thresholds.data, first_children.data, counts.ravel().data)
    pruner = _prune.Pruner((*inputs, rows.weights.astype(float).data), arrays)
    pruner.collapse()
    if confidence is not None:
        pruner.prune(float(confidence), -NormalDist().inv_cdf(confidence))
    return Tree(attributes, thresholds, first_children, counts, labels)


def _lists(rows: Rows, columns: Floats, label_counts: Indices) -> list[Any]:
    count = len(rows.classes)
    is_averaged = label_counts < _MANY_LABELS_SHARE * rows.all_values.shape[0] - EPSILON
    is_averaged |= not is_averaged.any()
    numeric = np.flatnonzero(label_counts == NUMERIC)
    lists = np.empty((1 + len(numeric), count), dtype=np.intc)
    lists[0] = np.arange(count)
    for part in matrix.row_slices(len(numeric), count):
        lists[1:][part] = np.argsort(columns[numeric[part]], axis=1)
    wholes = np.arange(count + 1.0)
    table = wholes * np.log2(np.maximum(wholes, 1))
    arrays = (is_averaged.astype(np.uint8), table, lists.ravel(), rows.weights.astype(float))
    return [array.data for array in arrays]


def _lower_to_seen_values(
    attributes: Indices, thresholds: Floats, values: Matrix, label_counts: Indices
) -> None:
    """C4.5 moves each cut down to a value that occurs somewhere in the training data."""
    for attribute in set(attributes.tolist()) - {LEAF}:
        if label_counts[attribute] == NUMERIC:
            seen = np.sort(matrix.column(values, attribute))
            nodes = attributes == attribute
            thresholds[nodes] = seen[np.searchsorted(seen, thresholds[nodes], "right") - 1]
