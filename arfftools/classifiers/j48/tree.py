"""A finished tree, and what it predicts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arfftools.classifiers.j48.workspace import EPSILON, LEAF, NUMERIC
from arfftools.data import matrix
from arfftools.data.matrix import Floats, Indices, Matrix

_PREDICTION_ROWS = 2**14  # missing values multiply the rows on their way down


@dataclass(frozen=True, eq=False)
class Tree:
    """Arrays with an entry a node; node 0 is the root. Pruning leaves some nodes unreachable."""

    attributes: NDArray[np.intc]
    thresholds: Floats
    first_children: NDArray[np.intc]
    counts: Floats  # the training weight of each class
    label_counts: NDArray[np.intc]  # by attribute

    def children(self, node: int) -> range:
        if self.attributes[node] == LEAF:
            return range(0)
        labels, first = (
            int(self.label_counts[self.attributes[node]]),
            int(self.first_children[node]),
        )
        return range(first, first + (2 if labels == NUMERIC else labels))

    def nodes(self) -> list[int]:
        """The reachable nodes, parents first."""
        found = [0]
        for node in found:
            found.extend(self.children(node))
        return found

    def probabilities(self, values: Matrix) -> Floats:
        parts = matrix.row_slices(values.shape[0], 1, _PREDICTION_ROWS)
        return np.concatenate([self._descend(values[part]) for part in parts])

    def _descend(self, values: Matrix) -> Floats:
        """All the rows go down together, a level at a time."""
        weights = self.counts.sum(axis=1)
        count = values.shape[0]
        result = np.zeros((count, self.counts.shape[1]))
        rows, nodes, shares = np.arange(count), np.zeros(count, dtype=np.intp), np.ones(count)
        while len(rows):
            is_leaf = self.attributes[nodes] == LEAF
            children = self._next(values, rows, nodes)
            is_missing = ~is_leaf & (children < 0)
            # A row that would enter an empty branch is answered by the node that it is at.
            ends = is_leaf | (~is_missing & (weights[children] < EPSILON))
            proportions = self.counts[nodes[ends]] / np.maximum(weights[nodes[ends], None], 1e-300)
            np.add.at(result, rows[ends], shares[ends, None] * proportions)
            goes = ~ends & ~is_missing
            parts = [(rows[goes], children[goes], shares[goes])]
            if is_missing.any():
                parts.append(
                    self._fan_out(rows[is_missing], nodes[is_missing], shares[is_missing], weights)
                )
            rows, nodes, shares = (np.concatenate(part) for part in zip(*parts, strict=True))
        return result

    def _next(self, values: Matrix, rows: Indices, nodes: Indices) -> Indices:
        """The child that each row goes to; -1 at a leaf or a missing value."""
        attributes = self.attributes[nodes]
        cells = values[rows, attributes]
        is_numeric = self.label_counts[attributes] == NUMERIC
        branches = np.where(is_numeric, cells > self.thresholds[nodes], cells)
        is_stuck = (attributes == LEAF) | np.isnan(cells)
        return np.where(is_stuck, -1, self.first_children[nodes] + branches).astype(np.intp)

    def _fan_out(
        self, rows: Indices, nodes: Indices, shares: Floats, weights: Floats
    ) -> tuple[Indices, Indices, Floats]:
        labels = self.label_counts[self.attributes[nodes]]
        branches = np.where(labels == NUMERIC, 2, labels)
        sources = np.repeat(np.arange(len(rows)), branches)
        offsets = np.arange(len(sources)) - (np.cumsum(branches) - branches)[sources]
        children = self.first_children[nodes][sources] + offsets
        is_used = weights[children] >= EPSILON
        sources, children = sources[is_used], children[is_used]
        return (
            rows[sources],
            children,
            shares[sources] * (weights[children] / weights[nodes[sources]]),
        )
