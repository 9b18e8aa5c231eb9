# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False, cpow=True
# mypy: allow-untyped-decorators
"""Collapsing and pruning a grown tree, with subtree raising. Compiled where possible.

Both walk the tree children first, with the training rows in hand, on a stack of their own:
a tree may be thousands of levels deep.
"""

import cython
import numpy as np
from cython.cimports.libc.math import sqrt

from arfftools.classifiers.j48 import workspace

_EPSILON = cython.declare(cython.double, workspace.EPSILON)
_LEAF = cython.declare(cython.int, workspace.LEAF)
_NUMERIC = cython.declare(cython.int, workspace.NUMERIC)
# A subtree stays only if it saves more than this many errors: on the training rows, and estimated.
_COLLAPSE_SLACK = cython.declare(cython.double, 1e-3)
_PRUNE_SLACK = cython.declare(cython.double, 0.1)
_SAME_WEIGHT = cython.declare(cython.double, 1e-10)
# A frame is: a node, the start and size of its rows, the first free row after them, and whether
# its children are done.
_FRAME = cython.declare(cython.int, 5)
_NO_ROOM = cython.declare(cython.double, -1)
_STEPS_PER_SHIFT = cython.declare(cython.int, 2000)  # then Ctrl-C gets its chance


@cython.final
@cython.cclass
class Pruner:
    """Changes the tree's arrays in place, and fills `counts` with each node's class weights."""

    values: cython.double[::1]
    classes: cython.int[::1]
    label_counts: cython.int[::1]
    attributes: cython.int[::1]
    thresholds: cython.double[::1]
    first_children: cython.int[::1]
    counts: cython.double[::1]
    pool: cython.int[::1]
    pool_weights: cython.double[::1]
    frames: cython.longlong[::1]
    errors: cython.double[::1]  # of each node's subtree, with the rows that reach it now
    weights: cython.double[::1]
    sizes: cython.longlong[::1]
    totals: cython.double[::1]  # the rest is scratch space
    shares: cython.double[::1]
    cursors: cython.longlong[::1]
    weight: cython.double
    rows: cython.Py_ssize_t
    class_count: cython.Py_ssize_t
    depth: cython.Py_ssize_t
    wanted_rows: cython.Py_ssize_t
    is_pruning: cython.bint
    confidence: cython.double
    z: cython.double

    def __init__(self, data: tuple, tree: tuple) -> None:  # type: ignore[type-arg]
        self.values, self.classes, self.label_counts, self.pool_weights = data
        self.attributes, self.thresholds, self.first_children, self.counts = tree
        nodes, branches = len(self.attributes), max(2, int(np.max(self.label_counts)))
        self.rows = len(self.classes)
        self.class_count = len(self.counts) // nodes
        self.wanted_rows = 2 * self.rows
        self.pool = np.arange(self.rows, dtype=np.intc).data
        self.frames = workspace.buffer(2 * _FRAME * nodes, np.longlong)
        self.errors = workspace.buffer(nodes, np.double)
        self.weights = workspace.buffer(nodes, np.double)
        self.sizes = workspace.buffer(nodes, np.longlong)
        self.totals = workspace.buffer(self.class_count, np.double)
        self.shares = workspace.buffer(branches, np.double)
        self.cursors = workspace.buffer(branches, np.longlong)

    def collapse(self) -> None:
        """Drop the subtrees that do no better than a leaf on the training rows."""
        self.is_pruning = False
        self._walk()

    def prune(self, confidence: float, z: float) -> None:
        """`z` is the normal quantile at 1 - confidence."""
        self.is_pruning, self.confidence, self.z = True, confidence, z
        self._walk()

    def _walk(self) -> None:
        steps: cython.int
        self.depth = 0
        self._push(0, 0, self.rows, self.rows)
        while self.depth:
            self.pool = workspace.enlarged(self.pool, self.wanted_rows)
            self.pool_weights = workspace.enlarged(self.pool_weights, self.wanted_rows)
            steps = 0
            with cython.nogil:
                while self.depth and steps < _STEPS_PER_SHIFT and self._step():
                    steps += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _step(self) -> cython.bint:
        """Go down from the top frame, or settle it. False if it must wait for more room."""
        c: cython.Py_ssize_t
        frame: cython.Py_ssize_t = _FRAME * (self.depth - 1)
        node: cython.Py_ssize_t = self.frames[frame]
        as_leaf: cython.double = self._as_leaf(frame)
        self.weights[node] = self.weight
        self.sizes[node] = self.frames[frame + 2]
        for c in range(self.class_count):
            self.counts[node * self.class_count + c] = self.totals[c]
        if self.attributes[node] == _LEAF:
            self.errors[node] = as_leaf
            self.depth -= 1
            return True
        if not self.frames[frame + 4]:
            self.frames[frame + 4] = self._deal(frame)
            return self.frames[frame + 4]

        as_tree: cython.double = 0
        heaviest: cython.Py_ssize_t = self.first_children[node]
        for c in range(self.first_children[node], self.first_children[node] + self._branches(node)):
            as_tree += self.errors[c]
            if self.weights[c] > self.weights[heaviest] - _EPSILON:
                heaviest = c
        self.errors[node] = as_tree
        if not self.is_pruning:
            if as_tree >= as_leaf - _COLLAPSE_SLACK:
                self.attributes[node] = _LEAF
            self.depth -= 1
            return True
        raised: cython.double = self._errors_if_raised(heaviest, frame)
        if raised == _NO_ROOM:
            return False
        if min(as_tree, raised) + _PRUNE_SLACK > as_leaf - _EPSILON:
            self.attributes[node] = _LEAF
        elif as_tree + _PRUNE_SLACK > raised - _EPSILON:
            self.attributes[node] = self.attributes[heaviest]
            self.thresholds[node] = self.thresholds[heaviest]
            self.first_children[node] = self.first_children[heaviest]
            self.frames[frame + 4] = False  # the raised subtree is pruned again
        else:
            self.depth -= 1
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _errors_if_raised(self, node: cython.Py_ssize_t, frame: cython.Py_ssize_t) -> cython.double:
        """The errors of this subtree if it had all the rows of `frame`."""
        floor: cython.Py_ssize_t = self.depth
        errors: cython.double = 0
        as_leaf: cython.double
        self._push(node, self.frames[frame + 1], self.frames[frame + 2], self.frames[frame + 3])
        while self.depth > floor:
            self.depth -= 1
            frame = _FRAME * self.depth
            node = self.frames[frame]
            as_leaf = self._as_leaf(frame)
            if self.attributes[node] == _LEAF:
                errors += as_leaf
            elif (
                self.frames[frame + 2] == self.sizes[node]
                and abs(self.weight - self.weights[node]) < _SAME_WEIGHT
            ):
                errors += self.errors[node]  # no new row came this way
            elif not self._deal(frame):
                self.depth = floor
                return _NO_ROOM
        return errors

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _as_leaf(self, frame: cython.Py_ssize_t) -> cython.double:
        """Total the frame's classes, and give the errors that a leaf would make."""
        i: cython.Py_ssize_t
        majority: cython.double = 0
        for i in range(self.class_count):
            self.totals[i] = 0
        self.weight = 0
        for i in range(self.frames[frame + 1], self.frames[frame + 1] + self.frames[frame + 2]):
            self.totals[self.classes[self.pool[i]]] += self.pool_weights[i]
            self.weight += self.pool_weights[i]
        for i in range(self.class_count):
            if self.totals[i] - majority > _EPSILON:
                majority = self.totals[i]
        errors: cython.double = self.weight - majority
        return self._pessimistic(self.weight, errors) if self.is_pruning else errors

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _pessimistic(self, weight: cython.double, errors: cython.double) -> cython.double:
        """The upper confidence limit of the errors."""
        if weight < _EPSILON:
            return 0
        if errors < 1:
            clean: cython.double = weight * (1 - self.confidence ** (1 / weight))
            return clean + errors * (self._pessimistic(weight, 1) - clean)
        if errors + 0.5 >= weight:
            return max(weight, errors)
        rate: cython.double = (errors + 0.5) / weight
        zz: cython.double = self.z * self.z / weight
        spread: cython.double = self.z * sqrt(rate * (1 - rate) / weight + zz / (4 * weight))
        return weight * (rate + zz / 2 + spread) / (1 + zz)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _deal(self, frame: cython.Py_ssize_t) -> cython.bint:
        """Push a frame for each child, with its rows. A missing value goes every way, in parts."""
        i: cython.Py_ssize_t
        b: cython.Py_ssize_t
        node: cython.Py_ssize_t = self.frames[frame]
        start: cython.Py_ssize_t = self.frames[frame + 1]
        size: cython.Py_ssize_t = self.frames[frame + 2]
        free: cython.Py_ssize_t = self.frames[frame + 3]
        branches: cython.Py_ssize_t = self._branches(node)
        missing: cython.Py_ssize_t = 0
        known: cython.double = 0
        for b in range(branches):
            self.shares[b] = 0
            self.cursors[b] = 0
        for i in range(start, start + size):
            b = self._branch(node, self.pool[i])
            if b < 0:
                missing += 1
            else:
                self.shares[b] += self.pool_weights[i]
                self.cursors[b] += 1
                known += self.pool_weights[i]
        end: cython.Py_ssize_t = free
        for b in range(branches):
            self.shares[b] = self.shares[b] / known if known >= _EPSILON else 1.0 / branches
            i = self.cursors[b] + missing * (self.shares[b] > _EPSILON)
            self.cursors[b] = end
            end += i
        if end > len(self.pool):
            self.wanted_rows = end
            return False
        for i in range(start, start + size):
            b = self._branch(node, self.pool[i])
            if b >= 0:
                self._append(b, i, 1)
                continue
            for b in range(branches):
                if self.shares[b] > _EPSILON:
                    self._append(b, i, self.shares[b])
        # Without missing values the children only reorder the rows, so they take no new room.
        moved: cython.Py_ssize_t = 0 if missing else free - start
        if not missing:
            for i in range(start, start + size):
                self.pool[i] = self.pool[i + moved]
                self.pool_weights[i] = self.pool_weights[i + moved]
        i = free
        for b in range(branches):
            child: cython.Py_ssize_t = self.first_children[node] + b
            self._push(child, i - moved, self.cursors[b] - i, end if missing else free)
            i = self.cursors[b]
        return True

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _append(
        self, branch: cython.Py_ssize_t, source: cython.Py_ssize_t, share: cython.double
    ) -> cython.void:
        self.pool[self.cursors[branch]] = self.pool[source]
        self.pool_weights[self.cursors[branch]] = self.pool_weights[source] * share
        self.cursors[branch] += 1

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _branch(self, node: cython.Py_ssize_t, row: cython.Py_ssize_t) -> cython.Py_ssize_t:
        value: cython.double = self.values[self.attributes[node] * self.rows + row]
        if value != value:
            return -1
        if self.label_counts[self.attributes[node]] == _NUMERIC:
            return value > self.thresholds[node]
        return int(value)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _branches(self, node: cython.Py_ssize_t) -> cython.Py_ssize_t:
        labels: cython.int = self.label_counts[self.attributes[node]]
        return 2 if labels == _NUMERIC else labels

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _push(
        self,
        node: cython.Py_ssize_t,
        start: cython.Py_ssize_t,
        size: cython.Py_ssize_t,
        free: cython.Py_ssize_t,
    ) -> cython.void:
        frame: cython.Py_ssize_t = _FRAME * self.depth
        self.frames[frame] = node
        self.frames[frame + 1] = start
        self.frames[frame + 2] = size
        self.frames[frame + 3] = free
        self.frames[frame + 4] = False
        self.depth += 1
