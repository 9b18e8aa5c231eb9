"""A grown forest as plain arrays, and what it predicts."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arfftools.classifiers.trees import _partition
from arfftools.classifiers.trees.workspace import LEAF, NUMERIC
from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.support.parallel import cores, map_ahead

_Ints = NDArray[np.intc]
_WALKS_AT_ONCE = 2**20  # rows times trees: a fraction of a second's work


class Nodes(NamedTuple):
    """All the trees' nodes. A node's children are numbered in a row."""

    roots: _Ints
    # By node.
    attributes: _Ints  # the predictor that it tests, or LEAF
    thresholds: Floats  # a larger number goes to the second child
    children: _Ints  # its first child or, at a leaf, the number of its answer
    fractions: Floats  # of its parent's weight: what it counts for when the value is missing
    # The answers, as the rows of a CSR matrix: the classes' proportions, or one mean.
    answer_starts: _Ints
    answer_classes: _Ints
    answers: Floats


def joined(parts: Sequence[Nodes]) -> Nodes:
    """Join several forests into one, in order."""
    shifted: list[Nodes] = []
    nodes_before = 0
    answers_before = 0
    entries_before = 0
    for part in parts:
        shifts = np.where(part.attributes == LEAF, answers_before, nodes_before).astype(np.intc)
        # A later part's first start is the end of the part before it.
        starts = part.answer_starts[1:] if shifted else part.answer_starts
        shifted.append(
            part._replace(
                roots=part.roots + nodes_before,
                children=part.children + shifts,
                answer_starts=starts + entries_before,
            )
        )
        nodes_before += len(part.children)
        answers_before += len(part.answer_starts) - 1
        entries_before += len(part.answers)
    return Nodes._make(map(np.concatenate, zip(*shifted, strict=True)))


def splits_by_depth(nodes: Nodes, label_counts: Indices) -> Iterator[_Ints]:
    """Yield the attributes that are tested at the roots, then one level down, and so on."""
    level: Any = nodes.roots
    while True:
        splits = level[nodes.attributes[level] != LEAF]
        if not len(splits):
            return
        yield nodes.attributes[splits]
        labels = label_counts[nodes.attributes[splits]]
        branches = np.where(labels == NUMERIC, 2, labels)
        firsts = nodes.children[splits] - (np.cumsum(branches) - branches)
        level = firsts.repeat(branches) + np.arange(branches.sum())


class ForestPredictor:
    """Sums the trees' answers. Of wide sparse rows, it makes only the tested columns dense."""

    def __init__(self, nodes: Nodes, label_counts: Indices, class_count: int) -> None:
        self._tested = np.flatnonzero(np.bincount(nodes.attributes[nodes.attributes != LEAF]))
        places = np.full(len(label_counts) + 1, LEAF, dtype=np.intc)  # the last is LEAF's own
        places[self._tested] = np.arange(len(self._tested))
        self._nodes = nodes._replace(attributes=places[nodes.attributes])
        self._label_counts = label_counts[self._tested].astype(np.intc)
        self._class_count = class_count
        self._depth = 1 + sum(1 for _ in splits_by_depth(nodes, label_counts))

    def sums(self, values: Matrix) -> Floats:
        tested = matrix.take_columns(values, self._tested)
        width = max(len(self._tested), len(self._nodes.roots))
        parts = matrix.row_slices(values.shape[0], width, _WALKS_AT_ONCE)
        return np.concatenate(list(map_ahead(self._sums, (tested[p] for p in parts), cores())))

    def _sums(self, values: Matrix) -> Floats:
        dense = np.ascontiguousarray(matrix.dense(values))
        sums = np.zeros((len(dense), self._class_count))
        mixes = np.zeros((self._depth, self._class_count))
        stack = np.zeros((self._depth, 2), dtype=np.intc)
        buffers = (self._label_counts, dense, sums, mixes, stack)
        _partition.add_answers(self._nodes, *(array.data for array in buffers))
        return sums
