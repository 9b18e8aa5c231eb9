# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False, cpow=True
# mypy: allow-untyped-decorators
"""Collapsing and pruning a grown tree, with subtree raising. Compiled where possible."""

import cython
import numpy as np
from cython.cimports.libc.math import sqrt

from arfftools.classifiers.trees import workspace

if cython.compiled:
    from cython.cimports.arfftools.classifiers.trees._partition import Partitioner
else:
    from arfftools.classifiers.trees._partition import Partitioner

_EPSILON = cython.declare(cython.double, workspace.EPSILON)
_LEAF = cython.declare(cython.int, workspace.LEAF)
# A subtree stays only if it saves more than this many errors: on the training rows, and estimated.
_COLLAPSE_SLACK = cython.declare(cython.double, 1e-3)
_PRUNE_SLACK = cython.declare(cython.double, 0.1)
_SAME_WEIGHT = cython.declare(cython.double, 1e-10)
# Values to handle before taking the GIL again, so that Ctrl-C is noticed.
_WORK_PER_BATCH = cython.declare(cython.Py_ssize_t, 5_000_000)


@cython.final
@cython.cclass
class Pruner(Partitioner):  # type: ignore[misc]
    """Changes the tree's arrays in place. A node that awaits its children is stacked as ~node."""

    attributes: cython.int[::1]
    thresholds: cython.double[::1]
    first_children: cython.int[::1]
    counts: cython.double[::1]
    # Of each node, with the rows that reach it now.
    errors: cython.double[::1]  # its subtree's, once its children are done
    weights: cython.double[::1]
    starts: cython.longlong[::1]
    sizes: cython.longlong[::1]
    has_missing: cython.uchar[::1]  # some row lacks the value that it tests
    visits: cython.int[::1]  # more than one: it was counted again, in a raised subtree
    visited_attributes: cython.int[::1]  # what it tested at the last visit
    raised_errors: cython.double
    work: cython.Py_ssize_t
    confidence: cython.double
    z: cython.double
    may_raise: cython.bint

    def __init__(self, data: workspace.TrainingBuffers, tree: list) -> None:  # type: ignore[type-arg]
        Partitioner.__init__(self, data)
        self.attributes, self.thresholds, self.first_children, self.counts = [a.data for a in tree]
        nodes = len(self.attributes)
        self.errors = workspace.buffer(nodes, np.double)
        self.weights = workspace.buffer(nodes, np.double)
        self.starts = workspace.buffer(nodes, np.longlong)
        self.sizes = workspace.buffer(nodes, np.longlong)
        self.has_missing = workspace.buffer(nodes, np.uint8)
        self.visits = workspace.buffer(nodes, np.intc)
        self.visited_attributes = workspace.buffer(nodes, np.intc)

    def recounted(self) -> tuple:  # type: ignore[type-arg]
        """Tell which nodes were counted again after raising, and what each tested then."""
        return np.asarray(self.visits) > 1, np.asarray(self.visited_attributes)

    def collapse(self) -> None:
        """Drop the subtrees that do no better than a leaf on the training rows."""
        node: cython.Py_ssize_t
        as_leaf: cython.double
        for node in range(len(self.attributes) - 1, -1, -1):  # children come after their parent
            self.start = self.size = 0
            self.sum_weights()  # of no rows, which clears the totals
            self._add_counts(node)
            as_leaf = self.errors[node] = self._training_errors()
            if self.attributes[node] != _LEAF:
                self.errors[node] = self._children_errors(node)
                if self.errors[node] >= as_leaf - _COLLAPSE_SLACK:
                    self.attributes[node] = _LEAF

    def prune(self, confidence: float, z: float, may_raise: bool) -> None:
        """Prune from the leaves up. `z` is the normal quantile at 1 - confidence."""
        self.confidence = confidence
        self.z = z
        self.may_raise = may_raise
        self.raised_errors = np.inf
        while self.depth:
            workspace.notice_signals()
            self.work = 0
            with cython.nogil:
                while self.depth and self.work < _WORK_PER_BATCH:
                    self.pop()
                    if self.node >= 0:
                        self._enter()
                    else:
                        self._prune_node(~self.node)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _enter(self) -> cython.int:
        """Count the current node's rows, and let it wait for its children."""
        code: cython.Py_ssize_t
        node: cython.Py_ssize_t = self.node
        self.visits[node] += 1
        self.visited_attributes[node] = self.attributes[node]
        self.sum_weights()
        for code in range(self.class_count):
            self.counts[node * self.class_count + code] = self.totals[code]
        self.weights[node] = self.weight
        self.starts[node] = self.start
        self.sizes[node] = self.size
        self.errors[node] = self._pessimistic(self.weight, self._training_errors())
        if self.attributes[node] != _LEAF:
            self.push(~node, self.start, self.size, self.free)
            self._push_children()
            self.has_missing[node] = self.missing > 0
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _prune_node(self, node: cython.Py_ssize_t) -> cython.int:
        """Keep the node, make it a leaf, or raise its heaviest child into its place."""
        child: cython.Py_ssize_t
        start: cython.Py_ssize_t = self.start
        size: cython.Py_ssize_t = self.size
        free: cython.Py_ssize_t = self.free
        heaviest: cython.Py_ssize_t = self.first_children[node]
        for child in range(heaviest, heaviest + self.branches(self.attributes[node])):
            if self.weights[child] > self.weights[heaviest] - _EPSILON:
                heaviest = child
        if self.may_raise and (self.has_missing[node] or not self._raise_by_adding(heaviest)):
            self.push(heaviest, start, size, free)
            self._raise_by_recounting()
        as_tree: cython.double = self._children_errors(node)
        if min(as_tree, self.raised_errors) + _PRUNE_SLACK > self.errors[node] - _EPSILON:
            self.attributes[node] = _LEAF
        elif as_tree + _PRUNE_SLACK > self.raised_errors - _EPSILON:
            self.attributes[node] = self.attributes[heaviest]
            self.thresholds[node] = self.thresholds[heaviest]
            self.first_children[node] = self.first_children[heaviest]
            self.push(node, start, size, free)  # the raised subtree is pruned again
        else:
            self.errors[node] = as_tree
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _raise_by_recounting(self) -> cython.int:
        """Find `raised_errors`: those of the top waiting node's subtree, with the rows it has."""
        floor: cython.Py_ssize_t = self.depth - 1
        self.raised_errors = 0
        while self.depth > floor:
            self.pop()
            self.sum_weights()
            if self.attributes[self.node] == _LEAF:
                self.raised_errors += self._pessimistic(self.weight, self._training_errors())
            elif (
                self.size == self.sizes[self.node]
                and abs(self.weight - self.weights[self.node]) < _SAME_WEIGHT
            ):
                self.raised_errors += self.errors[self.node]  # no new row came this way
            else:
                self._push_children()
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _raise_by_adding(self, child: cython.Py_ssize_t) -> cython.int:
        """Find `raised_errors` for a child of the current node, from its siblings' rows alone.

        False if they meet a test with missing values, since its branches' fractions would change.
        """
        i: cython.Py_ssize_t
        source: cython.Py_ssize_t
        others: cython.Py_ssize_t = self.size - self.sizes[child]
        self.reserve(self.free + others)
        for i in range(others):
            source = self.start + i
            if source >= self.starts[child]:
                source += self.sizes[child]
            self.pool[self.free + i] = self.pool[source]
            self.pool_weights[self.free + i] = self.pool_weights[source]
        self.push(child, self.free, others, self.free + others)
        floor: cython.Py_ssize_t = self.depth - 1
        self.raised_errors = self.errors[child]
        while self.depth > floor:
            self.pop()
            if not self.size:
                continue
            if self.attributes[self.node] == _LEAF:
                self.sum_weights()
                self._add_counts(self.node)
                self.raised_errors += self._pessimistic(self.weight, self._training_errors())
                self.raised_errors -= self.errors[self.node]
                continue
            self._push_children()
            if self.missing or self.has_missing[self.node]:
                while self.depth > floor:
                    self.pop()
                return False
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _push_children(self) -> cython.int:
        branch: cython.Py_ssize_t
        self.work += self.size
        self.partition(self.attributes[self.node], self.thresholds[self.node])
        for branch in range(self.branches(self.attributes[self.node])):
            self.push_child(self.first_children[self.node] + branch, branch)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _children_errors(self, node: cython.Py_ssize_t) -> cython.double:
        branch: cython.Py_ssize_t
        errors: cython.double = 0
        for branch in range(self.branches(self.attributes[node])):
            errors += self.errors[self.first_children[node] + branch]
        return errors

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _add_counts(self, node: cython.Py_ssize_t) -> cython.void:
        code: cython.Py_ssize_t
        for code in range(self.class_count):
            self.totals[code] += self.counts[node * self.class_count + code]
            self.weight += self.counts[node * self.class_count + code]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _training_errors(self) -> cython.double:
        """Sum the weight in `totals` outside the majority class."""
        code: cython.Py_ssize_t
        majority: cython.double = 0
        for code in range(self.class_count):
            if self.totals[code] - majority > _EPSILON:
                majority = self.totals[code]
        return self.weight - majority

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _pessimistic(self, weight: cython.double, errors: cython.double) -> cython.double:
        """Compute the upper confidence limit of the errors."""
        if weight < _EPSILON:
            return 0
        if errors < 1:
            clean: cython.double = weight * (1 - self.confidence ** (1 / weight))
            return clean + errors * (self._pessimistic(weight, 1) - clean)
        if errors + 0.5 >= weight:
            return max(weight, errors)
        rate: cython.double = (errors + 0.5) / weight
        squared: cython.double = self.z * self.z / weight
        spread: cython.double = self.z * sqrt(rate * (1 - rate) / weight + squared / (4 * weight))
        return weight * (rate + squared / 2 + spread) / (1 + squared)
