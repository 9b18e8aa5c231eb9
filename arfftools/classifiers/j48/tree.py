"""A finished tree, and what it predicts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arfftools.classifiers.trees.workspace import EPSILON, LEAF, NUMERIC
from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats, Indices, Matrix

_PREDICTION_ROWS = 2**14  # missing values multiply the rows on their way down

# Rows, their nodes, how much of each is there, and the sum to which its answer is added.
_Paths = tuple[Indices, Indices, Floats, Indices]


def majority(counts: list[float]) -> int:
    """The heaviest class, the earliest if others are within rounding of it."""
    best, most = 0, 0.0
    for index, count in enumerate(counts):
        if count - most > EPSILON:
            best, most = index, count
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
        """Each reachable node with its parent and depth, in the order of printing."""
        waiting = [(0, 0, 0)]
        while waiting:
            node, _, depth = top = waiting.pop()
            yield top
            waiting += [(child, node, depth + 1) for child in reversed(self.children(node))]

    def probabilities(
        self, values: Matrix, laplace: bool = False, is_nested: bool = True
    ) -> Floats:
        """With `is_nested`, answers are added up at each node where a row divides, as in Weka."""
        class_count = self.counts.shape[1]
        totals = np.maximum(self.weights + laplace * class_count, 1e-300)
        result = np.zeros((values.shape[0], class_count))
        for part in matrix.row_slices(values.shape[0], 1, _PREDICTION_ROWS):
            (rows, nodes, fractions, sums), divisions = self._descend(values, part)
            if not is_nested:
                sums, divisions = rows - part.start, []
            size = part.stop - part.start
            height = size + sum(map(len, divisions))
            for labels in matrix.row_slices(class_count, height):
                proportions = (self.counts[nodes, labels] + laplace) / totals[nodes, None]
                table, end = np.zeros((height, proportions.shape[1])), height
                np.add.at(table, sums, fractions[:, None] * proportions)
                for parents in reversed(divisions):
                    np.add.at(table, parents, table[end - len(parents) : end].copy())
                    end -= len(parents)
                result[part, labels] = table[:size]
        return result

    def destinations(self, values: Matrix) -> Iterator[tuple[Indices, Indices, Floats]]:
        """Batches of rows, the nodes that answer them, and the fraction of each that gets there."""
        for part in matrix.row_slices(values.shape[0], 1, _PREDICTION_ROWS):
            yield self._descend(values, part)[0][:3]

    def _descend(self, values: Matrix, part: slice) -> tuple[_Paths, list[Indices]]:
        """Send the rows down together, a level at a time, and give the paths' ends.

        Each row starts with a sum of its own, and opens one for each branch where it divides. The
        list tells, level by level, to which earlier sum each of those belongs.
        """
        rows = np.arange(part.start, part.stop)
        paths = rows, np.zeros(len(rows), dtype=np.intp), np.ones(len(rows)), rows - part.start
        answered, divisions, sum_count = [], [], len(rows)
        while len(paths[0]):
            rows, nodes, fractions, sums = paths
            attributes = self.attributes[nodes]
            cells = values[rows, attributes]
            is_leaf, is_gap = attributes == LEAF, np.isnan(cells)
            is_tested = ~(is_leaf | is_gap)
            children = np.where(is_tested, self._child(nodes, attributes, cells), 0).astype(np.intp)
            goes = is_tested & (self.weights[children] >= EPSILON)
            # A row that would enter an empty branch is answered by the node that it is at.
            ends = is_leaf | ~(goes | is_gap)
            answered.append((rows[ends], nodes[ends], fractions[ends], sums[ends]))
            paths = rows[goes], children[goes], fractions[goes], sums[goes]
            if len(lacking := np.flatnonzero(is_gap & ~is_leaf)):
                sources, children, of_parent = self._all_branches(nodes[lacking])
                sources, opened = lacking[sources], sum_count + np.arange(len(sources))
                divisions.append(sums[sources])
                sum_count += len(sources)
                divided = rows[sources], children, fractions[sources] * of_parent, opened
                paths = _joined([paths, divided])
        return _joined(answered), divisions

    def _child(self, nodes: Indices, attributes: NDArray[np.intc], cells: Floats) -> Floats:
        """The child that each cell leads to. At a leaf or a missing value it means nothing."""
        thresholds = self.thresholds[nodes]
        by_label = cells != thresholds if self.is_binary else cells
        branches = np.where(self.label_counts[attributes] == NUMERIC, cells > thresholds, by_label)
        return np.asarray(self.first_children[nodes] + branches)

    def _all_branches(self, nodes: Indices) -> tuple[Indices, Indices, Floats]:
        """For each child with rows: its parent's place in `nodes`, itself, and its fraction."""
        labels = self.label_counts[self.attributes[nodes]]
        branches = np.where((labels == NUMERIC) | self.is_binary, 2, labels)
        sources = np.repeat(np.arange(len(nodes)), branches)
        offsets = np.arange(len(sources)) - (np.cumsum(branches) - branches)[sources]
        children = self.first_children[nodes][sources] + offsets
        is_used = self.weights[children] >= EPSILON
        sources, children = sources[is_used], children[is_used]
        return sources, children, self.branch_weights[children] / self.weights[nodes[sources]]


def _joined(parts: list[_Paths]) -> _Paths:
    rows, nodes, fractions, sums = map(np.concatenate, zip(*parts, strict=True))
    return rows, nodes, fractions, sums
