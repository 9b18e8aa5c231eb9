"""Growing and pruning a tree: by the compiled loops, or for -R on held-out rows."""

import itertools
from collections.abc import Iterator
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from arfftools.classifiers.j48 import _grow, _prune
from arfftools.classifiers.j48.options import J48Options
from arfftools.classifiers.j48.rounding import needs_recount, recount
from arfftools.classifiers.j48.tree import Tree, majority
from arfftools.classifiers.trees.runs import sorted_runs
from arfftools.classifiers.trees.workspace import (
    EPSILON,
    LEAF,
    NUMERIC,
    TrainingBuffers,
    in_column_order,
)
from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.steps.classifier import for_all_labels
from arfftools.support.errors import DataError
from arfftools.support.java_random import JavaRandom
from arfftools.support.limits import require_cells
from arfftools.support.ordering import grouped_by_class
from arfftools.support.progress import note_if_uncompiled
from arfftools.support.weka_mode import is_weka_mode

# A nominal with as many labels as this fraction of the rows would inflate the average gain.
_MANY_LABELS_FRACTION = 0.3


class TrainingRows(NamedTuple):
    """The predictors, classes and weights of the rows that have a class."""

    values: Matrix
    classes: Indices
    weights: Floats
    all_values: Matrix  # of all the training rows, also those without a class
    # Components share a unit, so one that is tiny beside the others is only rounding.
    are_components: bool = False


def fit_tree(
    rows: TrainingRows, label_counts: Indices, class_count: int, options: J48Options
) -> Tree:
    if not options.reduced_error:
        return _grown(rows, label_counts, class_count, options)
    values, classes, weights, all_values, are_components = rows
    kept, held = _growing_and_held_out(classes, options.pruning_folds, options.pruning_seed)
    growing = TrainingRows(values[kept], classes[kept], weights[kept], all_values, are_components)
    tree = _grown(growing, label_counts, class_count, options)
    _prune_on(tree, values[held], classes[held], weights[held])
    return tree


def _grown(
    rows: TrainingRows, label_counts: Indices, class_count: int, options: J48Options
) -> Tree:
    """Grow a tree, and do all that is done on its own rows: collapsing and C4.5's pruning."""
    note_if_uncompiled(_grow)
    values = in_column_order(rows.values)
    # The loops take time for each class, so they see only those that occur.
    occurs = np.bincount(rows.classes) > 0
    present = occurs.nonzero()[0]
    classes = (occurs.cumsum() - 1)[rows.classes]
    data = TrainingBuffers(values, classes, rows.weights, label_counts, options.binary_splits)
    is_averaged = label_counts < _MANY_LABELS_FRACTION * rows.all_values.shape[0] - EPSILON
    is_averaged |= not is_averaged.any()
    runs = sorted_runs(values, np.flatnonzero(label_counts == NUMERIC))
    grower = _grow.Grower(data, runs, is_averaged, class_count, options)
    rescaled = np.empty(0, dtype=np.intp)
    if not is_weka_mode():
        rescaled = grower.rescale_hidden(_common_unit(rows, label_counts))
    arrays = grower.grow()
    del grower  # its buffers are as large as the data
    attributes, thresholds, first_children, present_counts = arrays
    _lower_to_seen_values(attributes, thresholds, rows.all_values, label_counts)
    grown_attributes = attributes.copy()
    pruner = _prune.Pruner(data, arrays)
    if options.collapse and not options.reduced_error:
        pruner.collapse()
    if not options.unpruned and not options.reduced_error:
        z = -NormalDist().inv_cdf(options.confidence)
        pruner.prune(float(options.confidence), z, options.raising)
    require_cells(len(attributes), class_count, "the tree's class counts")
    counts = for_all_labels(present_counts.reshape(-1, len(present)), present, class_count)
    weights = counts.sum(axis=1)
    tree = Tree(
        attributes,
        thresholds,
        first_children,
        counts,
        weights,
        branch_weights=weights.copy(),
        label_counts=label_counts.astype(np.intc),
        is_binary=options.binary_splits,
        rescaled=rescaled,
    )
    if not options.reduced_error and needs_recount(tree, values):
        is_raised, raised_attributes = pruner.recounted()
        tested = np.where(is_raised, raised_attributes, grown_attributes)
        recount(tree, data, values, rows.classes, tested, is_raised)
    return tree


def _common_unit(rows: TrainingRows, label_counts: Indices) -> float:
    """Measure the largest component. 0 if each column has a unit of its own."""
    if not rows.are_components:
        return 0.0
    numbers = matrix.take_columns(rows.values, np.flatnonzero(label_counts == NUMERIC))
    return float(np.fmax.reduce(np.abs(matrix.stored(numbers)), axis=None, initial=0))


def _growing_and_held_out(classes: Indices, folds: int, seed: int) -> tuple[Indices, Indices]:
    """Deal the rows into stratified folds, hold out the last, and shuffle the rest."""
    if folds > len(classes):
        raise DataError(
            f"{folds} needs as many rows with a class, and has {len(classes):,}",
            option="--pruning-folds",
        )
    order = grouped_by_class(np.arange(len(classes)), classes.tolist())
    growing = np.concatenate([order[fold::folds] for fold in range(folds - 1)])
    return growing[JavaRandom(seed).shuffled(len(growing))], order[folds - 1 :: folds]


def _prune_on(tree: Tree, values: Matrix, classes: Indices, weights: Floats) -> None:
    """Make a leaf, in place, of each node whose subtree saves no error on these rows."""
    reaching = np.zeros_like(tree.counts)  # by node and class
    for rows, nodes, fractions in tree.destinations(values):
        np.add.at(reaching, (nodes, classes[rows]), weights[rows] * fractions)
    errors = np.zeros(len(reaching))
    for node in reversed(tree.nodes()):  # children first
        answer = majority(tree.counts[node].tolist())
        children = tree.children(node)
        # Rows bound for an empty branch end here.
        as_tree = reaching[node].sum() - reaching[node, answer] + errors[children].sum()
        reaching[node] += reaching[children].sum(axis=0)
        as_leaf = reaching[node].sum() - reaching[node, answer]
        if as_tree > as_leaf - EPSILON:
            tree.attributes[node] = LEAF
        errors[node] = as_leaf if tree.attributes[node] == LEAF else as_tree


def _lower_to_seen_values(
    attributes: Indices, thresholds: Floats, values: Matrix, label_counts: Indices
) -> None:
    """Move each cut down to a value that occurs in the training data, as C4.5 does."""
    cut = np.flatnonzero((attributes != LEAF) & (label_counts[attributes] == NUMERIC))
    tested = attributes[cut]
    used = np.array(sorted(set(tested.tolist())), np.intp)
    for attribute, seen in zip(used, _seen_values(values, used), strict=True):
        nodes = cut[tested == attribute]
        thresholds[nodes] = seen[seen.searchsorted(thresholds[nodes], "right") - 1]


def _seen_values(values: Matrix, attributes: Indices) -> Iterator[Floats]:
    """Yield the values of each attribute, ascending."""
    if not matrix.is_sparse(values):
        yield from (np.sort(values[:, attribute]) for attribute in attributes)
        return
    columns = values[:, attributes].tocsc()
    for start, end in itertools.pairwise(columns.indptr):
        cells = columns.data[start:end]
        yield np.sort(cells if len(cells) == values.shape[0] else np.append(cells, 0))
