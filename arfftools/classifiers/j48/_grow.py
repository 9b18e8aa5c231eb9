# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
# mypy: allow-untyped-decorators
"""Choosing C4.5's splits. Compiled where possible.

Each numeric column is sorted once. A node that waits to be split owns a segment of `pool`: its
rows in their order, then its rows by each numeric column, missing values last. Splitting deals
every list out to the children, so nothing is sorted again.
"""

import cython
import numpy as np
from cython.cimports.libc.math import log2

from arfftools.classifiers.j48 import workspace

COMPILED = cython.compiled

_EPSILON = cython.declare(cython.double, workspace.EPSILON)
_LEAF = cython.declare(cython.int, workspace.LEAF)
_NUMERIC = cython.declare(cython.int, workspace.NUMERIC)
# Neighbouring values closer than this are not cut between.
_SMALLEST_GAP = cython.declare(cython.double, 1e-5)
# Each side of a numeric cut needs this share of the weight per class, but never more than the cap.
_SIDE_SHARE = cython.declare(cython.double, 0.1)
_SIDE_CAP = cython.declare(cython.double, 25)
# A gain may fall this far short of the average and still compete.
_GAIN_SLACK = cython.declare(cython.double, 1e-3)
_UNUSABLE = cython.declare(cython.double, -1)
# List entries to handle before coming up for air, so that Ctrl-C is noticed.
_SHIFT = cython.declare(cython.Py_ssize_t, 20_000_000)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _x_log_x(x: cython.double) -> cython.double:
    return x * log2(x) if x >= _EPSILON else 0.0


@cython.final
@cython.cclass
class Grower:
    """`values` holds one column after another. The children of a node are numbered in a row."""

    values: cython.double[::1]
    classes: cython.int[::1]
    label_counts: cython.int[::1]
    is_averaged: cython.uchar[::1]
    table: cython.double[::1]  # x log x of whole numbers
    pool: cython.int[::1]
    pool_weights: cython.double[::1]  # goes with each segment's first list
    waiting: cython.longlong[::1]  # a stack of: node, start of its segment, number of rows
    attributes: cython.int[::1]
    thresholds: cython.double[::1]
    first_children: cython.int[::1]
    weight_of: cython.double[::1]  # the rest is scratch space for the node in hand
    branch_of: cython.int[::1]
    totals: cython.double[::1]
    known: cython.double[::1]
    counts: cython.double[::1]
    branch_weights: cython.double[::1]
    branch_sizes: cython.longlong[::1]
    cursors: cython.longlong[::1]
    gains: cython.double[::1]
    ratios: cython.double[::1]
    cuts: cython.double[::1]
    rows: cython.Py_ssize_t
    width: cython.Py_ssize_t
    class_count: cython.Py_ssize_t
    lists: cython.Py_ssize_t
    nodes: cython.Py_ssize_t
    depth: cython.Py_ssize_t
    wanted_nodes: cython.Py_ssize_t
    wanted_rows: cython.Py_ssize_t
    min_leaf: cython.double
    weight: cython.double
    is_whole: cython.bint

    def __init__(self, inputs: tuple, class_count: int, min_leaf: float) -> None:  # type: ignore[type-arg]
        self.values, self.classes, self.label_counts, self.is_averaged = inputs[:4]
        self.table, self.pool, self.pool_weights = inputs[4:]
        self.rows = len(self.classes)
        self.width = len(self.label_counts)
        self.lists = len(self.pool) // self.rows
        self.class_count = class_count
        self.min_leaf = min_leaf
        self.nodes = self.depth = 1
        self.wanted_nodes = 64
        self.wanted_rows = 2 * self.rows
        self.waiting = np.array([0, 0, self.rows], dtype=np.longlong).data
        self.attributes = workspace.buffer(0, np.intc)
        self.thresholds = workspace.buffer(0, np.double)
        self.first_children = workspace.buffer(0, np.intc)
        branches = max(2, int(np.max(self.label_counts)))
        self.weight_of = workspace.buffer(self.rows, np.double)
        self.branch_of = workspace.buffer(self.rows, np.intc)
        self.totals = workspace.buffer(class_count, np.double)
        self.known = workspace.buffer(class_count, np.double)
        self.counts = workspace.buffer(branches * class_count, np.double)
        self.branch_weights = workspace.buffer(branches, np.double)
        self.branch_sizes = workspace.buffer(branches, np.longlong)
        self.cursors = workspace.buffer(branches, np.longlong)
        self.gains = workspace.buffer(self.width, np.double)
        self.ratios = workspace.buffer(self.width, np.double)
        self.cuts = workspace.buffer(self.width, np.double)

    def grow(self) -> list:  # type: ignore[type-arg]
        """Each node's attribute, threshold and first child."""
        work: cython.Py_ssize_t
        while self.depth:
            self.pool = workspace.enlarged(self.pool, self.wanted_rows * self.lists)
            self.pool_weights = workspace.enlarged(self.pool_weights, self.wanted_rows)
            self.waiting = workspace.enlarged(self.waiting, 3 * self.wanted_nodes)
            self.attributes = workspace.enlarged(self.attributes, self.wanted_nodes)
            self.thresholds = workspace.enlarged(self.thresholds, self.wanted_nodes)
            self.first_children = workspace.enlarged(self.first_children, self.wanted_nodes)
            work = 0
            with cython.nogil:
                while self.depth and work < _SHIFT:
                    work += self.waiting[3 * self.depth - 1] * self.width
                    if not self._split_next():
                        break
        parts = [
            np.asarray(self.attributes),
            np.asarray(self.thresholds),
            np.asarray(self.first_children),
        ]
        return [part[: self.nodes].copy() for part in parts]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _split_next(self) -> cython.bint:
        """Settle the top waiting node. False if it must wait for more room."""
        node: cython.Py_ssize_t = self.waiting[3 * self.depth - 3]
        start: cython.Py_ssize_t = self.waiting[3 * self.depth - 2]
        size: cython.Py_ssize_t = self.waiting[3 * self.depth - 1]
        attribute: cython.Py_ssize_t = _LEAF
        if self._weigh(start, size):
            attribute = self._choose(start * self.lists, size)
        self.attributes[node] = attribute
        self.first_children[node] = self.nodes
        self.thresholds[node] = 0 if attribute == _LEAF else self.cuts[attribute]
        if attribute != _LEAF:
            return self._deal(attribute, start, size)
        self.depth -= 1
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _weigh(self, start: cython.Py_ssize_t, size: cython.Py_ssize_t) -> cython.bint:
        """Total the node's classes. Is it heavy and mixed enough to split?"""
        i: cython.Py_ssize_t
        row: cython.Py_ssize_t
        weight: cython.double
        heaviest: cython.double = 0
        for i in range(self.class_count):
            self.totals[i] = 0
        self.weight = 0
        self.is_whole = True
        for i in range(size):
            row = self.pool[start * self.lists + i]
            weight = self.pool_weights[start + i]
            self.weight_of[row] = weight
            self.totals[self.classes[row]] += weight
            self.weight += weight
            self.is_whole &= weight == 1
        for i in range(self.class_count):
            heaviest = max(heaviest, self.totals[i])
        return self.weight > 2 * self.min_leaf - _EPSILON and self.weight - heaviest >= _EPSILON

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _choose(self, first: cython.Py_ssize_t, size: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """The best gain ratio among the attributes of at least average gain."""
        a: cython.Py_ssize_t
        sorted_list: cython.Py_ssize_t = first
        averaged: cython.Py_ssize_t = 0
        average: cython.double = 0
        for a in range(self.width):
            if self.label_counts[a] == _NUMERIC:
                sorted_list += size
                self.gains[a] = self._numeric_gain(a, sorted_list, size)
            else:
                self.gains[a] = self._nominal_gain(a, first, size)
            if self.gains[a] != _UNUSABLE and self.is_averaged[a]:
                average += self.gains[a]
                averaged += 1
        best: cython.Py_ssize_t = _LEAF
        best_ratio: cython.double = 0
        for a in range(self.width if averaged else 0):
            is_contender: cython.bint = self.gains[a] >= average / averaged - _GAIN_SLACK
            if is_contender and self.ratios[a] - best_ratio > _EPSILON:
                best = a
                best_ratio = self.ratios[a]
        return best

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _nominal_gain(
        self, a: cython.Py_ssize_t, first: cython.Py_ssize_t, size: cython.Py_ssize_t
    ) -> cython.double:
        i: cython.Py_ssize_t
        c: cython.Py_ssize_t
        row: cython.Py_ssize_t
        branch: cython.Py_ssize_t
        value: cython.double
        for i in range(self.label_counts[a] * self.class_count):
            self.counts[i] = 0
        for i in range(first, first + size):
            row = self.pool[i]
            value = self.values[a * self.rows + row]
            if value == value:
                branch = int(value)
                self.counts[branch * self.class_count + self.classes[row]] += self.weight_of[row]
        for c in range(self.class_count):
            self.known[c] = 0
        heavy_branches: cython.Py_ssize_t = 0
        known: cython.double = 0
        parts: cython.double = 0
        saved: cython.double = 0
        for branch in range(self.label_counts[a]):
            weight: cython.double = 0
            for c in range(self.class_count):
                value = self.counts[branch * self.class_count + c]
                weight += value
                self.known[c] += value
                saved += _x_log_x(value)
            heavy_branches += weight > self.min_leaf - _EPSILON
            known += weight
            parts += _x_log_x(weight)
        if heavy_branches < 2:
            return _UNUSABLE
        gain: cython.double = (self._known_information(known) - (parts - saved)) / self.weight
        if -_EPSILON < gain * known < _EPSILON:
            gain = 0
        self.ratios[a] = self._ratio(gain, parts, known)
        return gain

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _numeric_gain(
        self, a: cython.Py_ssize_t, first: cython.Py_ssize_t, size: cython.Py_ssize_t
    ) -> cython.double:
        i: cython.Py_ssize_t
        c: cython.Py_ssize_t
        row: cython.Py_ssize_t
        column: cython.Py_ssize_t = a * self.rows
        end: cython.Py_ssize_t = first + size
        known: cython.double = self.weight
        value: cython.double = 0
        for c in range(self.class_count):
            self.known[c] = self.totals[c]
            self.counts[c] = 0
        while end > first:
            row = self.pool[end - 1]
            value = self.values[column + row]
            if value == value:
                break
            self.known[self.classes[row]] -= self.weight_of[row]
            known -= self.weight_of[row]
            end -= 1
        least: cython.double = _SIDE_SHARE * known / self.class_count
        least = self.min_leaf if least < self.min_leaf + _EPSILON else min(least, _SIDE_CAP)
        is_small: cython.bint = min(end - first, known + 1) < 2 * least - _EPSILON
        if is_small or self.values[column + self.pool[first]] == value:
            return _UNUSABLE
        least -= _EPSILON
        before: cython.double = self._known_information(known)
        # A cut leaves `after` bits. It is the best yet if that is below `to_beat`.
        margin: cython.double = _EPSILON * self.weight
        to_beat: cython.double = before - max(margin, margin / known)
        after: cython.double
        best_after: cython.double = before
        best_left: cython.double = 0
        best: cython.Py_ssize_t = first
        candidates: cython.Py_ssize_t = 0
        left: cython.double = 0
        previous: cython.double = value
        # A whole row that moves left saves fewer than log2(known) + 2 bits, so after a poor cut
        # the next few need not be scored.
        rows_per_bit: cython.double = 1 / (log2(known) + 2)
        hopeless_until: cython.double = 0
        is_whole: cython.bint = self.is_whole
        weight: cython.double = 1
        x: cython.Py_ssize_t
        y: cython.Py_ssize_t
        for i in range(first, end):
            row = self.pool[i]
            value = self.values[column + row]
            if previous + _SMALLEST_GAP < value and left > least and known - left > least:
                candidates += 1
                if left < hopeless_until:
                    after = before
                elif is_whole:
                    x, y = int(left), int(known - left)
                    after = self.table[x] + self.table[y]
                    for c in range(self.class_count):
                        x, y = int(self.counts[c]), int(self.known[c] - self.counts[c])
                        after -= self.table[x] + self.table[y]
                    hopeless_until = left + (after - to_beat) * rows_per_bit
                else:
                    after = _x_log_x(left) + _x_log_x(known - left)
                    for c in range(self.class_count):
                        after -= _x_log_x(self.counts[c]) + _x_log_x(self.known[c] - self.counts[c])
                if after < to_beat:
                    best, best_after, best_left = i, after, left
                    to_beat = after - margin
            if not is_whole:
                weight = self.weight_of[row]
            self.counts[self.classes[row]] += weight
            left += weight
            previous = value
        if best == first:
            return _UNUSABLE
        # Picking one of many cuts is paid for in bits (the MDL correction).
        gain: cython.double = (before - best_after - log2(candidates)) / self.weight
        if gain < _EPSILON:
            return _UNUSABLE
        previous = self.values[column + self.pool[best - 1]]
        value = self.values[column + self.pool[best]]
        middle: cython.double = (previous + value) / 2
        self.cuts[a] = middle if previous <= middle < value else previous
        self.ratios[a] = self._ratio(gain, _x_log_x(best_left) + _x_log_x(known - best_left), known)
        return gain

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _known_information(self, known: cython.double) -> cython.double:
        c: cython.Py_ssize_t
        bits: cython.double = _x_log_x(known)
        for c in range(self.class_count):
            bits -= _x_log_x(self.known[c])
        return bits

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _ratio(
        self, gain: cython.double, parts: cython.double, known: cython.double
    ) -> cython.double:
        """Gain over the information in the split itself, where missing is one more branch."""
        bits: cython.double = _x_log_x(self.weight) - parts - _x_log_x(self.weight - known)
        return 0.0 if -_EPSILON < bits < _EPSILON else gain * self.weight / bits

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _deal(
        self, a: cython.Py_ssize_t, start: cython.Py_ssize_t, size: cython.Py_ssize_t
    ) -> cython.bint:
        """Put the children's segments in place of the node's own."""
        i: cython.Py_ssize_t
        b: cython.Py_ssize_t
        row: cython.Py_ssize_t
        index: cython.Py_ssize_t
        value: cython.double
        is_numeric: cython.bint = self.label_counts[a] == _NUMERIC
        branches: cython.Py_ssize_t = 2 if is_numeric else self.label_counts[a]
        first: cython.Py_ssize_t = start * self.lists
        missing: cython.Py_ssize_t = 0
        known: cython.double = 0
        for b in range(branches):
            self.branch_weights[b] = 0
            self.branch_sizes[b] = 0
        for i in range(first, first + size):
            row = self.pool[i]
            value = self.values[a * self.rows + row]
            b = -1
            if value == value:
                b = int(value) if not is_numeric else value > self.cuts[a]
                self.branch_weights[b] += self.weight_of[row]
                self.branch_sizes[b] += 1
                known += self.weight_of[row]
            missing += b < 0
            self.branch_of[row] = b
        dealt: cython.Py_ssize_t = 0
        for b in range(branches):
            self.branch_weights[b] /= known  # from here on, the branch's share of missing rows
            self.branch_sizes[b] += missing * (self.branch_weights[b] > _EPSILON)
            dealt += self.branch_sizes[b]
        self.wanted_rows = start + size + dealt
        self.wanted_nodes = self.nodes + branches
        if (
            self.wanted_rows > min(len(self.pool_weights), len(self.pool) // self.lists)
            or self.wanted_nodes > len(self.attributes)
            or 3 * self.wanted_nodes > len(self.waiting)
        ):
            return False

        for index in range(self.lists):
            i = first + size * self.lists
            for b in range(branches):
                self.cursors[b] = i + index * self.branch_sizes[b]
                i += self.lists * self.branch_sizes[b]
            for i in range(first + index * size, first + (index + 1) * size):
                row = self.pool[i]
                b = self.branch_of[row]
                if b >= 0:
                    self.pool[self.cursors[b]] = row
                    self.cursors[b] += 1
                    continue
                for b in range(branches):
                    if self.branch_weights[b] > _EPSILON:
                        self.pool[self.cursors[b]] = row
                        self.cursors[b] += 1
        for i in range(first, first + dealt * self.lists):
            self.pool[i] = self.pool[i + size * self.lists]

        self.depth -= 1
        for b in range(branches):
            for i in range(self.branch_sizes[b]):
                row = self.pool[start * self.lists + i]
                value = 1.0 if self.branch_of[row] >= 0 else self.branch_weights[b]
                self.pool_weights[start + i] = self.weight_of[row] * value
            self.waiting[3 * self.depth] = self.nodes
            self.waiting[3 * self.depth + 1] = start
            self.waiting[3 * self.depth + 2] = self.branch_sizes[b]
            start += self.branch_sizes[b]
            self.depth += 1
            self.nodes += 1
        return True
