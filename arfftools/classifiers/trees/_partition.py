# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
# mypy: allow-untyped-decorators, disable-error-code="valid-type"
"""Sending rows down trees: to grow, to prune, and to predict. Compiled where possible.

Each walk keeps a stack of its own, since a tree may be thousands of levels deep. The .pxd file
gives the C types of the fields and methods.
"""

from typing import Any

import cython
import numpy as np

from arfftools.classifiers.trees import workspace

_EPSILON = cython.declare(cython.double, workspace.EPSILON)
_LEAF = cython.declare(cython.int, workspace.LEAF)
_NUMERIC = cython.declare(cython.int, workspace.NUMERIC)
_MISSING = cython.declare(cython.int, workspace.MISSING)
_LARGEST = cython.declare(cython.double, np.finfo(float).max)
_FRAME = cython.declare(cython.int, 4)  # the arguments of `push`


class Partitioner:
    """A stack of nodes, each with a slice of `pool` that lists its rows.

    `pop` makes one current: `node`, the `start` and `size` of its slice, and `free`, where the
    unused part of the pool begins. `sum_weights` and `partition` work on the current node.
    """

    def __init__(self, data: workspace.TrainingBuffers) -> None:
        self.dense = data.dense
        self.is_sparse = data.is_sparse
        self.stored = data.stored
        self.stored_columns = data.stored_columns
        self.row_starts = data.row_starts
        self.label_counts = data.label_counts
        self.classes = data.classes
        self.class_count = data.class_count
        self.row_count = len(data.classes)
        self.is_binary = data.is_binary
        self.pool = np.arange(self.row_count, dtype=np.intc).data
        self.pool_weights = np.array(data.weights, dtype=np.double).data
        self.stack = workspace.buffer(0, np.longlong)
        self.depth = 0
        self.least_fraction = _EPSILON  # a lighter branch gets no rows with missing values
        self.totals = workspace.buffer(self.class_count, np.double)
        self.branch_of = workspace.buffer(self.row_count, np.intc)
        self.highs = workspace.buffer(self.row_count + 1, np.intc)
        self.lows = workspace.buffer(self.row_count + 1, np.intc)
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
        labels: cython.Py_ssize_t = self.label_counts[attribute]
        return 2 if labels == _NUMERIC or self.is_binary else labels

    def partition(self, attribute: cython.Py_ssize_t, threshold: cython.double) -> cython.int:
        """Give each branch its rows. One that lacks the value goes every way, in `fractions`."""
        self.assign_branches(attribute, threshold)
        return self.move_rows(self.branches(attribute))

    def move_rows(self, branches: cython.Py_ssize_t) -> cython.int:
        """Do the second half of `partition`. Each branch's rows keep their order."""
        i: cython.Py_ssize_t
        branch: cython.Py_ssize_t
        at: cython.Py_ssize_t
        end: cython.Py_ssize_t = self.free
        for branch in range(branches):
            self.child_starts[branch] = end  # it serves as a cursor until the rows are in place
            if self.fractions[branch] > self.least_fraction:
                self.child_sizes[branch] += self.missing
            end += self.child_sizes[branch]
        self.reserve(end)
        for i in range(self.start, self.start + self.size):
            branch = self.branch_of[self.pool[i]]
            if branch != _MISSING:
                at = self.child_starts[branch]
                self.pool[at] = self.pool[i]
                self.pool_weights[at] = self.pool_weights[i]
                self.child_starts[branch] = at + 1
                continue
            for branch in range(branches):
                if self.fractions[branch] > self.least_fraction:
                    at = self.child_starts[branch]
                    self.pool[at] = self.pool[i]
                    self.pool_weights[at] = self.pool_weights[i] * self.fractions[branch]
                    self.child_starts[branch] = at + 1
        # Without missing values the children only reorder the rows, so they take no new room.
        moved: cython.Py_ssize_t = 0 if self.missing else self.free - self.start
        if not self.missing:
            for i in range(self.start, self.start + self.size):
                self.pool[i] = self.pool[i + moved]
                self.pool_weights[i] = self.pool_weights[i + moved]
        for branch in range(branches):
            self.child_starts[branch] -= self.child_sizes[branch] + moved
        self.child_free = end if self.missing else self.free
        return 0

    def reserve(self, rows: cython.Py_ssize_t) -> cython.int:
        return self._enlarge(rows, 0) if rows > len(self.pool) else 0

    def assign_branches(
        self, attribute: cython.Py_ssize_t, threshold: cython.double
    ) -> cython.void:
        """Find each row's branch, and each branch's known rows and fraction of the known weight."""
        i: cython.Py_ssize_t
        branch: cython.Py_ssize_t
        row: cython.Py_ssize_t
        value: cython.double
        branches: cython.Py_ssize_t = self.branches(attribute)
        is_numeric: cython.bint = self.label_counts[attribute] == _NUMERIC
        known: cython.double = 0
        self.missing = 0
        for branch in range(branches):
            self.fractions[branch] = 0
            self.child_sizes[branch] = 0
        for i in range(self.start, self.start + self.size):
            row = self.pool[i]
            if self.is_sparse:
                value = self.stored_value(row, attribute)
            else:
                value = self.dense[row, attribute]
            if value == value:
                if is_numeric:
                    branch = value > threshold
                elif self.is_binary:
                    branch = value != threshold
                else:
                    branch = int(value)
                self.fractions[branch] += self.pool_weights[i]
                self.child_sizes[branch] += 1
                known += self.pool_weights[i]
            else:
                branch = _MISSING
                self.missing += 1
            self.branch_of[row] = branch
        for branch in range(branches):
            self.fractions[branch] = (
                self.fractions[branch] / known if known >= _EPSILON else 1.0 / branches
            )

    def stored_value(self, row: cython.Py_ssize_t, attribute: cython.Py_ssize_t) -> cython.double:
        """Find a value by a binary search among the row's columns."""
        at: cython.Py_ssize_t = self.row_starts[row]
        remaining: cython.Py_ssize_t = self.row_starts[row + 1] - at
        half: cython.Py_ssize_t
        while remaining > 1:
            half = remaining // 2
            at += half if self.stored_columns[at + half] <= attribute else 0
            remaining -= half
        return self.stored[at] if remaining and self.stored_columns[at] == attribute else 0.0

    def sort_places(
        self, rows: cython.int[::1], places: cython.int[::1], attributes: cython.int[::1]
    ) -> None:
        """Sort `places`, which index `rows`, by each attribute in turn. Missing values go last."""
        i: cython.Py_ssize_t
        j: cython.Py_ssize_t
        row: cython.Py_ssize_t
        value: cython.double
        self.rows = places
        self.keys = workspace.buffer(len(places), np.double)
        with cython.nogil:
            for j in range(len(attributes)):
                for i in range(len(places)):
                    row = rows[places[i]]
                    if self.is_sparse:
                        value = self.stored_value(row, attributes[j])
                    else:
                        value = self.dense[row, attributes[j]]
                    self.keys[i] = value if value == value else _LARGEST
                self.quicksort(0, len(places) - 1)

    def quicksort(self, first: cython.Py_ssize_t, last: cython.Py_ssize_t) -> cython.void:
        """Sort `keys` and `rows` in place, as `support.ordering.weka_order` does."""
        while first < last:
            middle: cython.Py_ssize_t = (first + last) // 2
            _order(self, first, middle)
            _order(self, first, last)
            _order(self, middle, last)
            if last - first < 3:
                return
            _swap(self, middle, last - 1)
            left: cython.Py_ssize_t = _hoare_partition(self, first, last - 1)
            _swap(self, left, last - 1)
            if left - first < last - left:  # recursing on the shorter side bounds the depth
                self.quicksort(first, left - 1)
                first = left + 1
            else:
                self.quicksort(left + 1, last)
                last = left - 1

    def _enlarge(self, rows: cython.Py_ssize_t, stack: cython.Py_ssize_t) -> cython.int:
        with cython.gil:
            self.pool = workspace.enlarged(self.pool, rows)
            self.pool_weights = workspace.enlarged(self.pool_weights, rows)
            self.stack = workspace.enlarged(self.stack, stack)
        return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _swap(owner: Partitioner, i: cython.Py_ssize_t, j: cython.Py_ssize_t) -> cython.void:
    owner.keys[i], owner.keys[j] = owner.keys[j], owner.keys[i]
    owner.rows[i], owner.rows[j] = owner.rows[j], owner.rows[i]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _order(owner: Partitioner, i: cython.Py_ssize_t, j: cython.Py_ssize_t) -> cython.void:
    """Swap the two if they are out of order, with no branch to be mispredicted."""
    _swap(owner, i, i + (j - i) * (owner.keys[i] > owner.keys[j]))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _hoare_partition(
    owner: Partitioner, first: cython.Py_ssize_t, last: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    """Make Hoare's swaps around the pivot at `last`, and give the place where the pivot belongs.

    The places where his two scans would stop are listed first, which takes no branches.
    """
    pivot: cython.double = owner.keys[last]
    high_count: cython.Py_ssize_t = 0
    low_count: cython.Py_ssize_t = 0
    i: cython.Py_ssize_t
    for i in range(last - first):
        owner.highs[high_count] = first + 1 + i
        high_count += not owner.keys[first + 1 + i] < pivot
        owner.lows[low_count] = last - 1 - i
        low_count += not owner.keys[last - 1 - i] > pivot
    last_swapped: cython.Py_ssize_t = last
    i = 0
    while owner.highs[i] < owner.lows[i]:
        last_swapped = owner.lows[i]
        _swap(owner, owner.highs[i], last_swapped)
        i += 1
    return min(owner.highs[i], last_swapped)


def add_answers(
    nodes: Any,
    label_counts: cython.const[cython.int][::1],
    values: cython.const[cython.double][:, ::1],
    sums: cython.double[:, ::1],
    mixes: cython.double[:, ::1],
    stack: cython.int[:, ::1],
) -> None:
    """Add each tree's answer for each row of `values` to `sums`. `nodes` is a forest's `Nodes`.

    Where a value is missing, the children's answers are mixed from the leaves up, as Weka rounds
    them. `mixes` (zeros) and `stack` (the child visited, and the last child) have a line for each
    level of the deepest tree.
    """
    roots: cython.const[cython.int][::1] = nodes.roots.data
    attributes: cython.const[cython.int][::1] = nodes.attributes.data
    thresholds: cython.const[cython.double][::1] = nodes.thresholds.data
    children: cython.const[cython.int][::1] = nodes.children.data
    fractions: cython.const[cython.double][::1] = nodes.fractions.data
    starts: cython.const[cython.int][::1] = nodes.answer_starts.data
    classes: cython.const[cython.int][::1] = nodes.answer_classes.data
    answers: cython.const[cython.double][::1] = nodes.answers.data
    tree: cython.Py_ssize_t
    row: cython.Py_ssize_t
    i: cython.Py_ssize_t
    node: cython.Py_ssize_t
    top: cython.Py_ssize_t
    labels: cython.int
    value: cython.double
    with cython.nogil:
        for tree in range(roots.shape[0]):
            for row in range(values.shape[0]):
                node = roots[tree]
                top = -1
                while True:
                    while attributes[node] != _LEAF:
                        value = values[row, attributes[node]]
                        labels = label_counts[attributes[node]]
                        if value != value:
                            top += 1
                            node = stack[top, 0] = children[node]
                            stack[top, 1] = node + (1 if labels == _NUMERIC else labels - 1)
                        elif labels == _NUMERIC:
                            node = children[node] + (value > thresholds[node])
                        else:
                            i = int(value)
                            node = children[node] + i
                    for i in range(starts[children[node]], starts[children[node] + 1]):
                        if top < 0:
                            sums[row, classes[i]] += answers[i]
                        else:
                            mixes[top, classes[i]] += fractions[stack[top, 0]] * answers[i]
                    while top >= 0 and stack[top, 0] == stack[top, 1]:
                        top -= 1
                        for i in range(sums.shape[1]):
                            if top < 0:
                                sums[row, i] += mixes[0, i]
                            else:
                                mixes[top, i] += fractions[stack[top, 0]] * mixes[top + 1, i]
                            mixes[top + 1, i] = 0
                    if top < 0:
                        break
                    stack[top, 0] += 1
                    node = stack[top, 0]
