"""A finished tree, and what it predicts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arfftools.classifiers.trees.workspace import EPSILON, LEAF, NUMERIC
from arfftools.data.core import matrix
from arfftools.data.core.matrix import Flags, Floats, Indices, Matrix

_PREDICTION_ROWS = 2**14  # missing values multiply the rows on their way down


class _Paths(NamedTuple):
    """Rows on their way down the tree. A row that lacks a tested value has several."""

    rows: Indices
    nodes: Indices
    fractions: Floats  # how much of the row is at that node
    sums: Indices  # the sum to which its answer is added

    def where(self, is_kept: Flags) -> "_Paths":
        return _Paths._make(field[is_kept] for field in self)


def majority(counts: list[float]) -> int:
    """Find the heaviest class: the earliest, if others are within rounding of it."""
    best = 0
    most = 0.0
    for index, count in enumerate(counts):
        if count - most > EPSILON:
            best = index
            most = count
    return best


class Tree(NamedTuple):
    """Arrays with an entry a node; node 0 is the root. Pruning leaves some nodes unreachable."""

    attributes: NDArray[np.intc]
    thresholds: Floats
    first_children: NDArray[np.intc]
    counts: Floats  # the training weight of each class
    weights: Floats  # of all classes
    branch_weights: Floats  # the same, rounded as the parent sums it
    label_counts: NDArray[np.intc]  # by attribute
    is_binary: bool  # a nominal test parts one label, its threshold, from the rest
    rescaled: Indices  # the attributes that were cut more finely than in Weka

    def children(self, node: int) -> range:
        if self.attributes[node] == LEAF:
            return range(0)
        labels = int(self.label_counts[self.attributes[node]])
        first = int(self.first_children[node])
        return range(first, first + (2 if labels == NUMERIC or self.is_binary else labels))

    def nodes(self) -> list[int]:
        return [node for node, _, _ in self.walk()]

    def leaf_count(self) -> int:
        return sum(not self.children(node) for node in self.nodes())

    def walk(self) -> Iterator[tuple[int, int, int]]:
        """Yield each reachable node with its parent and depth, in the order of printing."""
        waiting = [(0, 0, 0)]
        while waiting:
            node, parent, depth = waiting.pop()
            yield node, parent, depth
            waiting += [(child, node, depth + 1) for child in reversed(self.children(node))]

    def probabilities(
        self, values: Matrix, laplace: bool = False, is_nested: bool = True
    ) -> Floats:
        """Predict. With `is_nested`, answers are added up where a row divides, as in Weka."""
        class_count = self.counts.shape[1]
        totals = np.maximum(self.weights + laplace * class_count, 1e-300)
        result = np.zeros((values.shape[0], class_count))
        for part in matrix.row_slices(values.shape[0], 1, _PREDICTION_ROWS):
            (rows, nodes, fractions, sums), divisions = self._descend(values, part)
            if not is_nested:
                sums = rows - part.start
                divisions = []
            size = part.stop - part.start
            height = size + sum(map(len, divisions))
            for labels in matrix.row_slices(class_count, height):
                proportions = (self.counts[nodes, labels] + laplace) / totals[nodes, None]
                table = np.zeros((height, proportions.shape[1]))
                end = height
                np.add.at(table, sums, fractions[:, None] * proportions)
                for parents in reversed(divisions):
                    np.add.at(table, parents, table[end - len(parents) : end].copy())
                    end -= len(parents)
                result[part, labels] = table[:size]
        return result

    def destinations(self, values: Matrix) -> Iterator[tuple[Indices, Indices, Floats]]:
        """Yield batches of rows, the nodes that answer them, and how much of each gets there."""
        for part in matrix.row_slices(values.shape[0], 1, _PREDICTION_ROWS):
            ends, _ = self._descend(values, part)
            yield ends.rows, ends.nodes, ends.fractions

    def _descend(self, values: Matrix, part: slice) -> tuple[_Paths, list[Indices]]:
        """Send the rows down together, a level at a time, and give the paths' ends.

        Each row starts with a sum of its own, and opens one for each branch where it divides. The
        list tells, level by level, to which earlier sum each of those belongs.
        """
        rows = np.arange(part.start, part.stop)
        roots = np.zeros(len(rows), dtype=np.intp)
        paths = _Paths(rows, roots, fractions=np.ones(len(rows)), sums=rows - part.start)
        answered = []
        divisions = []
        sum_count = len(rows)
        while len(paths.rows):
            rows, nodes, fractions, sums = paths
            attributes = self.attributes[nodes]
            cells = values[rows, attributes]
            is_leaf = attributes == LEAF
            is_gap = np.isnan(cells)
            is_tested = ~(is_leaf | is_gap)
            children = np.where(is_tested, self._child(nodes, attributes, cells), 0).astype(np.intp)
            goes_on = is_tested & (self.weights[children] >= EPSILON)
            # A row that would enter an empty branch is answered by the node that it is at.
            answered.append(paths.where(is_leaf | ~(goes_on | is_gap)))
            paths = _Paths(rows, children, fractions, sums).where(goes_on)
            lacking = np.flatnonzero(is_gap & ~is_leaf)
            if len(lacking):
                places, children, of_parent = self._all_branches(nodes[lacking])
                sources = lacking[places]
                new_sums = sum_count + np.arange(len(sources))
                divisions.append(sums[sources])
                sum_count += len(sources)
                divided = _Paths(rows[sources], children, fractions[sources] * of_parent, new_sums)
                paths = _joined([paths, divided])
        return _joined(answered), divisions

    def _child(self, nodes: Indices, attributes: NDArray[np.intc], cells: Floats) -> Floats:
        """Find the child that each cell leads to. At a leaf or a missing value it means nothing."""
        thresholds = self.thresholds[nodes]
        by_label = cells != thresholds if self.is_binary else cells
        branches = np.where(self.label_counts[attributes] == NUMERIC, cells > thresholds, by_label)
        return np.asarray(self.first_children[nodes] + branches)

    def _all_branches(self, nodes: Indices) -> tuple[Indices, Indices, Floats]:
        """List each child with rows: its parent's place in `nodes`, itself, and its fraction."""
        labels = self.label_counts[self.attributes[nodes]]
        branches = np.where((labels == NUMERIC) | self.is_binary, 2, labels)
        sources = np.repeat(np.arange(len(nodes)), branches)
        offsets = np.arange(len(sources)) - (np.cumsum(branches) - branches)[sources]
        children = self.first_children[nodes][sources] + offsets
        is_used = self.weights[children] >= EPSILON
        sources = sources[is_used]
        children = children[is_used]
        return sources, children, self.branch_weights[children] / self.weights[nodes[sources]]


def _joined(parts: list[_Paths]) -> _Paths:
    return _Paths._make(map(np.concatenate, zip(*parts, strict=True)))
