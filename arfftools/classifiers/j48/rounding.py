"""Summing a finished tree's weights again, in the order that gives Weka's last bits.

Rows with missing values are divided among branches, so sums of weights depend on their order. The
last bits then decide which probabilities tie, and that moves ROC and PRC areas. Weka sorts a node's
rows by every numeric attribute in turn, and its children inherit the order. Growing is much faster
without that, so it is done here, and only for the nodes that pruning left.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arfftools.classifiers.j48.tree import Tree
from arfftools.classifiers.trees._partition import Partitioner
from arfftools.classifiers.trees.workspace import EPSILON, LEAF, NUMERIC, TrainingBuffers
from arfftools.data.core import matrix
from arfftools.data.core.matrix import Flags, Floats, Indices, Matrix
from arfftools.support.ordering import sum_in_order

# With more numeric cells than this, the sorting would take seconds.
_MOST_CELLS = 1_000_000


class _Rows(NamedTuple):
    """A node's rows, each with its class, its weight there, and its branch (NaN if missing)."""

    classes: Indices
    weights: Floats
    branches: Floats

    def take(self, places: NDArray[np.integer] | Flags) -> "_Rows":
        return _Rows(self.classes[places], self.weights[places], self.branches[places])


def needs_recount(tree: Tree, values: Matrix) -> bool:
    """Tell if the data has gaps and is not too large, and some sum is not whole."""
    return bool(
        (tree.counts % 1).any()
        and values.shape[0] * np.count_nonzero(tree.label_counts == NUMERIC) <= _MOST_CELLS
        and np.isnan(matrix.stored(values)).any()
    )


def recount(
    tree: Tree,
    data: TrainingBuffers,
    values: Matrix,
    classes: Indices,
    tested: Indices,
    is_raised: Flags,
) -> None:
    """Replace the counts and weights of the tree's nodes, in place.

    `tested` has each node's attribute when it was last counted: one that became a leaf afterwards
    keeps the sums of its split. `is_raised` nodes were counted again by pruning, unsorted.
    """
    sorter = Partitioner(data)
    numerics = np.flatnonzero(tree.label_counts == NUMERIC).astype(np.intc)
    waiting = [(0, np.arange(len(classes), dtype=np.intc), data.weights, False)]
    while waiting:
        node, rows, weights, has_raised_parent = waiting.pop()
        attribute = tested[node]
        if attribute == LEAF:
            tree.counts[node] = np.bincount(classes[rows], weights, tree.counts.shape[1])
            tree.weights[node] = _sum(weights)
            continue
        cells = matrix.dense(values[rows, attribute : attribute + 1])[:, 0]
        arrived = _Rows(classes[rows], weights, _branches(tree, node, attribute, cells))
        # The known rows are summed when the attribute is scored, and the others after all sorts.
        scored = arrived
        if len(numerics) and not has_raised_parent:
            order = np.arange(len(rows), dtype=np.intc)
            sorter.sort_places(rows.data, order.data, numerics[numerics <= attribute].data)
            scored = arrived.take(order)
            sorter.sort_places(rows.data, order.data, numerics[numerics > attribute].data)
            rows = rows[order]
            arrived = arrived.take(order)
        if is_raised[node]:
            scored = arrived
        known = scored.take(~np.isnan(scored.branches))
        sums = _known_sums(tree, attribute, known, is_raised[node])
        is_missing = np.isnan(arrived.branches)
        missing = arrived.take(is_missing)
        branch_weights = _add_missing(tree, node, sums, missing)
        for branch, child in enumerate(tree.children(node)):
            tree.branch_weights[child] = branch_weights[branch]
            fraction = branch_weights[branch] / tree.weights[node] if len(rows) else 0.0
            goes = arrived.branches == branch
            divided = arrived.weights
            if len(missing.weights) and fraction > EPSILON:
                goes |= is_missing
                divided = np.where(is_missing, fraction * arrived.weights, arrived.weights)
            waiting.append((child, rows[goes], divided[goes], is_raised[node]))


def _branches(tree: Tree, node: int, attribute: int, cells: Floats) -> Floats:
    if tree.label_counts[attribute] == NUMERIC:
        return np.where(np.isnan(cells), np.nan, cells > tree.thresholds[node])
    if tree.is_binary:
        return np.where(np.isnan(cells), np.nan, cells != tree.thresholds[node])
    return cells


def _known_sums(
    tree: Tree, attribute: int, known: _Rows, is_raised: bool
) -> tuple[Floats, Floats, float]:
    """Sum the weight of each class, of each branch, and in all."""
    labels = tree.label_counts[attribute]
    count = 2 if labels == NUMERIC or tree.is_binary else labels
    by_class = np.bincount(known.classes, known.weights, tree.counts.shape[1]).astype(float)
    by_branch = np.bincount(known.branches.astype(np.intp), known.weights, count).astype(float)
    total = _sum(by_branch if labels == NUMERIC and not is_raised else known.weights)
    if tree.is_binary and labels != NUMERIC and not is_raised:
        by_branch[1] = total - by_branch[0]
    return by_class, by_branch, total


def _add_missing(
    tree: Tree, node: int, sums: tuple[Floats, Floats, float], missing: _Rows
) -> Floats:
    """Add the rows one by one to the known sums. Sets the node's, and gives its branches'."""
    by_class, by_branch, total = sums
    np.add.at(by_class, missing.classes, missing.weights)
    tree.counts[node] = by_class
    tree.weights[node] = _sum(missing.weights, total)
    if not len(missing.weights):
        return by_branch
    equal = np.full(len(by_branch), 1 / len(by_branch))
    pairs = zip(by_branch, by_branch / total if total >= EPSILON else equal, strict=True)
    return np.array([_sum(fraction * missing.weights, start) for start, fraction in pairs])


def _sum(terms: Floats, start: float = 0.0) -> float:
    return float(sum_in_order(np.concatenate([[start], terms]) if start else terms))
