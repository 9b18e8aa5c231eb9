"""A finished tree, and what it predicts."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arfftools.classifiers.trees.workspace import EPSILON, LEAF, NUMERIC
from arfftools.data import matrix
from arfftools.data.matrix import Floats, Indices, Matrix

_PREDICTION_ROWS = 2**14  # missing values multiply the rows on their way down

_Paths = tuple[Indices, Indices, Floats]  # rows, their nodes, and how much of each is there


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

    def probabilities(self, values: Matrix, laplace: bool = False) -> Floats:
        result = np.zeros((values.shape[0], self.counts.shape[1]))
        for rows, nodes, fractions in self.destinations(values):
            for part in matrix.row_slices(len(rows), result.shape[1]):
                counts = self.counts[nodes[part]] + laplace
                proportions = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
                np.add.at(result, rows[part], fractions[part, None] * proportions)
        return result

    def destinations(self, values: Matrix) -> Iterator[_Paths]:
        """Batches of rows, the nodes that answer them, and the fraction of each that gets there.

        The rows go down together, a level at a time.
        """
        weights = self.counts.sum(axis=1)
        for part in matrix.row_slices(values.shape[0], 1, _PREDICTION_ROWS):
            rows = np.arange(part.start, part.stop)
            nodes, fractions = np.zeros(len(rows), dtype=np.intp), np.ones(len(rows))
            answered = []
            while len(rows):
                attributes = self.attributes[nodes]
                cells = values[rows, attributes]
                is_leaf, is_gap = attributes == LEAF, np.isnan(cells)
                is_tested = ~(is_leaf | is_gap)
                children = np.where(is_tested, self._child(nodes, attributes, cells), 0)
                children = children.astype(np.intp)
                goes = is_tested & (weights[children] >= EPSILON)
                # A row that would enter an empty branch is answered by the node that it is at.
                ends = is_leaf | ~(goes | is_gap)
                answered.append((rows[ends], nodes[ends], fractions[ends]))
                level = rows[goes], children[goes], fractions[goes]
                if (is_missing := is_gap & ~is_leaf).any():
                    lacking = rows[is_missing], nodes[is_missing], fractions[is_missing]
                    level = _joined([level, self._to_all_branches(*lacking, weights)])
                rows, nodes, fractions = level
            yield _joined(answered)

    def _child(self, nodes: Indices, attributes: NDArray[np.intc], cells: Floats) -> Floats:
        """The child that each cell leads to. At a leaf or a missing value it means nothing."""
        thresholds = self.thresholds[nodes]
        by_label = cells != thresholds if self.is_binary else cells
        branches = np.where(self.label_counts[attributes] == NUMERIC, cells > thresholds, by_label)
        return np.asarray(self.first_children[nodes] + branches)

    def _to_all_branches(
        self, rows: Indices, nodes: Indices, fractions: Floats, weights: Floats
    ) -> _Paths:
        labels = self.label_counts[self.attributes[nodes]]
        branches = np.where((labels == NUMERIC) | self.is_binary, 2, labels)
        sources = np.repeat(np.arange(len(rows)), branches)
        offsets = np.arange(len(sources)) - (np.cumsum(branches) - branches)[sources]
        children = self.first_children[nodes][sources] + offsets
        is_used = weights[children] >= EPSILON
        sources, children = sources[is_used], children[is_used]
        of_parent = weights[children] / weights[nodes[sources]]
        return rows[sources], children, fractions[sources] * of_parent


def _joined(parts: list[_Paths]) -> _Paths:
    rows, nodes, fractions = map(np.concatenate, zip(*parts, strict=True))
    return rows, nodes, fractions
