# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
"""Sending training rows down a tree, for growing and for pruning. Compiled where possible.

The walk keeps a stack of its own, since a tree may be thousands of levels deep. The .pxd file
gives the C types of the fields and methods.
"""

import cython
import numpy as np

from arfftools.classifiers.j48 import workspace

_EPSILON = cython.declare(cython.double, workspace.EPSILON)
_NUMERIC = cython.declare(cython.int, workspace.NUMERIC)
_MISSING = cython.declare(cython.int, workspace.MISSING)
_FRAME = cython.declare(cython.int, 4)  # the arguments of `push`


class Partitioner:
    """A stack of nodes, each with a slice of `pool` that lists its rows.

    `pop` makes one current: `node`, the `start` and `size` of its slice, and `free`, where the
    unused part of the pool begins. `sum_weights` and `partition` work on the current node.
    """

    def __init__(self, data: workspace.TrainingBuffers) -> None:
        self.dense, self.is_sparse = data.dense, data.is_sparse
        self.stored, self.stored_columns = data.stored, data.stored_columns
        self.row_starts, self.label_counts = data.row_starts, data.label_counts
        self.classes, self.class_count = data.classes, data.class_count
        self.row_count = len(data.classes)
        self.pool = np.arange(self.row_count, dtype=np.intc).data
        self.pool_weights = np.array(data.weights, dtype=np.double).data
        self.stack = workspace.buffer(0, np.longlong)
        self.depth = 0
        self.totals = workspace.buffer(self.class_count, np.double)
        self.branch_of = workspace.buffer(self.row_count, np.intc)
        self.fractions = workspace.buffer(data.most_branches, np.double)
        self.child_starts = workspace.buffer(data.most_branches, np.longlong)
        self.child_sizes = workspace.buffer(data.most_branches, np.longlong)
        self.push(0, 0, self.row_count, self.row_count)

    def push(
        self,
        node: cython.Py_ssize_t,
        start: cython.Py_ssize_t,
        size: cython.Py_ssize_t,
        free: cython.Py_ssize_t,
    ) -> cython.int:
        frame: cython.Py_ssize_t = _FRAME * self.depth
        if frame + _FRAME > len(self.stack):
            self._enlarge(0, frame + _FRAME)
        self.stack[frame] = node
        self.stack[frame + 1] = start
        self.stack[frame + 2] = size
        self.stack[frame + 3] = free
        self.depth += 1
        return 0

    def push_child(self, node: cython.Py_ssize_t, branch: cython.Py_ssize_t) -> cython.int:
        """Let `node` wait with the rows that the last partition gave to this branch."""
        return self.push(node, self.child_starts[branch], self.child_sizes[branch], self.child_free)

    def pop(self) -> cython.void:
        self.depth -= 1
        frame: cython.Py_ssize_t = _FRAME * self.depth
        self.node = self.stack[frame]
        self.start = self.stack[frame + 1]
        self.size = self.stack[frame + 2]
        self.free = self.stack[frame + 3]

    def sum_weights(self) -> cython.void:
        """Total the rows: by class in `totals`, and together in `weight`."""
        i: cython.Py_ssize_t
        weight: cython.double = 0
        for i in range(self.class_count):
            self.totals[i] = 0
        for i in range(self.start, self.start + self.size):
            self.totals[self.classes[self.pool[i]]] += self.pool_weights[i]
            weight += self.pool_weights[i]
        self.weight = weight

    def branches(self, attribute: cython.Py_ssize_t) -> cython.Py_ssize_t:
        return 2 if self.label_counts[attribute] == _NUMERIC else self.label_counts[attribute]

    def partition(self, attribute: cython.Py_ssize_t, threshold: cython.double) -> cython.int:
        """Give each branch its rows. One that lacks the value goes every way, in `fractions`."""
        i: cython.Py_ssize_t
        b: cython.Py_ssize_t
        at: cython.Py_ssize_t
        branches: cython.Py_ssize_t = self.branches(attribute)
        self._assign_branches(attribute, threshold)
        end: cython.Py_ssize_t = self.free
        for b in range(branches):
            self.child_starts[b] = end  # it serves as a cursor until the rows are in place
            if self.fractions[b] > _EPSILON:
                self.child_sizes[b] += self.missing
            end += self.child_sizes[b]
        self.reserve(end)
        for i in range(self.start, self.start + self.size):
            b = self.branch_of[self.pool[i]]
            if b != _MISSING:
                at = self.child_starts[b]
                self.pool[at], self.pool_weights[at] = self.pool[i], self.pool_weights[i]
                self.child_starts[b] = at + 1
                continue
            for b in range(branches):
                if self.fractions[b] > _EPSILON:
                    at = self.child_starts[b]
                    self.pool[at] = self.pool[i]
                    self.pool_weights[at] = self.pool_weights[i] * self.fractions[b]
                    self.child_starts[b] = at + 1
        # Without missing values the children only reorder the rows, so they take no new room.
        moved: cython.Py_ssize_t = 0 if self.missing else self.free - self.start
        if not self.missing:
            for i in range(self.start, self.start + self.size):
                self.pool[i] = self.pool[i + moved]
                self.pool_weights[i] = self.pool_weights[i + moved]
        for b in range(branches):
            self.child_starts[b] -= self.child_sizes[b] + moved
        self.child_free = end if self.missing else self.free
        return 0

    def reserve(self, rows: cython.Py_ssize_t) -> cython.int:
        return self._enlarge(rows, 0) if rows > len(self.pool) else 0

    def _assign_branches(
        self, attribute: cython.Py_ssize_t, threshold: cython.double
    ) -> cython.void:
        """Find each row's branch, and each branch's known rows and fraction of the known weight."""
        i: cython.Py_ssize_t
        b: cython.Py_ssize_t
        row: cython.Py_ssize_t
        value: cython.double
        branches: cython.Py_ssize_t = self.branches(attribute)
        is_numeric: cython.bint = self.label_counts[attribute] == _NUMERIC
        known: cython.double = 0
        self.missing = 0
        for b in range(branches):
            self.fractions[b] = 0
            self.child_sizes[b] = 0
        for i in range(self.start, self.start + self.size):
            row = self.pool[i]
            if self.is_sparse:
                value = self._stored_value(row, attribute)
            else:
                value = self.dense[row, attribute]
            if value == value:
                b = int(value) if not is_numeric else value > threshold
                self.fractions[b] += self.pool_weights[i]
                self.child_sizes[b] += 1
                known += self.pool_weights[i]
            else:
                b = _MISSING
                self.missing += 1
            self.branch_of[row] = b
        for b in range(branches):
            self.fractions[b] = self.fractions[b] / known if known >= _EPSILON else 1.0 / branches

    def _stored_value(self, row: cython.Py_ssize_t, attribute: cython.Py_ssize_t) -> cython.double:
        """A binary search among the row's columns."""
        at: cython.Py_ssize_t = self.row_starts[row]
        left: cython.Py_ssize_t = self.row_starts[row + 1] - at
        half: cython.Py_ssize_t
        while left > 1:
            half = left // 2
            at += half if self.stored_columns[at + half] <= attribute else 0
            left -= half
        return self.stored[at] if left and self.stored_columns[at] == attribute else 0.0

    def _enlarge(self, rows: cython.Py_ssize_t, stack: cython.Py_ssize_t) -> cython.int:
        with cython.gil:
            self.pool = workspace.enlarged(self.pool, rows)
            self.pool_weights = workspace.enlarged(self.pool_weights, rows)
            self.stack = workspace.enlarged(self.stack, stack)
        return 0
