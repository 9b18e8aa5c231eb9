# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
# mypy: allow-untyped-decorators
"""Choosing C4.5's splits. Compiled where possible.

A node that waits to be split owns its rows, and a slice of entries: the runs (see runs.py) of
the numeric columns that could still split it. Splitting partitions the runs with the rows, so
nothing is sorted again. Zeros are counted by subtraction, so they cost nothing.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import log2

from arfftools.classifiers.trees import workspace
from arfftools.data.search.distance import RELATIVE_NOISE
from arfftools.support.limits import require_cells

if cython.compiled:
    from cython.cimports.arfftools.classifiers.trees._partition import Partitioner
else:
    from arfftools.classifiers.trees._partition import Partitioner

COMPILED = cython.compiled

_EPSILON = cython.declare(cython.double, workspace.EPSILON)
_LEAF = cython.declare(cython.int, workspace.LEAF)
_MISSING = cython.declare(cython.int, workspace.MISSING)
# Weka makes no cut between neighbouring values that are closer than this.
_WEKAS_GAP = cython.declare(cython.double, 1e-5)
# That hides a column if one piece that cannot be cut holds nearly all the steps between its
# values or, if they are small, a fair part. In a piece of few rows, they are close by chance.
_NEARLY_ALL = cython.declare(cython.double, 0.95)
_FAIR_PART = cython.declare(cython.double, 0.05)
_SMALL_RANGE = cython.declare(cython.double, 0.1)
_LEAST_HIDDEN_ROWS = cython.declare(cython.Py_ssize_t, 4)
_RELATIVE_NOISE = cython.declare(cython.double, RELATIVE_NOISE)
_INFINITY = cython.declare(cython.double, np.inf)
# Each side of a numeric cut needs this fraction of the weight per class, up to the cap.
_SIDE_FRACTION = cython.declare(cython.double, 0.1)
_SIDE_CAP = cython.declare(cython.double, 25)
# A gain may fall this far short of the average and still compete.
_GAIN_SLACK = cython.declare(cython.double, 1e-3)
_LOG2_E = cython.declare(cython.double, 1.4427)  # rounded up
# Values to handle before taking the GIL again, so that Ctrl-C is noticed.
_WORK_PER_BATCH = cython.declare(cython.Py_ssize_t, 20_000_000)


@cython.final
@cython.cclass
class Grower(Partitioner):  # type: ignore[misc]
    """The children of a node are numbered in a row."""

    # The tree so far, by node.
    attributes: cython.int[::1]
    thresholds: cython.double[::1]
    first_children: cython.int[::1]
    counts: cython.double[::1]
    entry_starts: cython.longlong[::1]
    entry_ends: cython.longlong[::1]
    nodes: cython.Py_ssize_t
    # What is fixed.
    is_averaged: cython.uchar[::1]
    xlogx_table: cython.double[::1]  # x log x of whole numbers
    smallest_gaps: cython.double[::1]  # by attribute: closer values are not cut between
    nominals: cython.longlong[::1]  # those of two labels or more
    label_starts: cython.longlong[::1]  # by attribute: its place in `label_weights`, or -1
    entries_of: cython.longlong[::1]  # by row: at most how many it has
    declared_classes: cython.Py_ssize_t
    min_leaf: cython.double
    pays_for_cuts: cython.bint
    heaviest_row: cython.double
    # The runs, and where each child's go.
    entry_rows: cython.int[::1]
    entry_values: cython.double[::1]
    cursors: cython.longlong[::1]
    headers: cython.longlong[::1]
    # The current node.
    weight_of: cython.double[::1]
    is_unweighted: cython.bint  # every row weighs 1
    label_weights: cython.double[::1]  # by nominal, label (missing last) and class
    usable: cython.longlong[::1]
    gains: cython.double[::1]
    ratios: cython.double[::1]
    cuts: cython.double[::1]
    usable_count: cython.Py_ssize_t
    work: cython.Py_ssize_t
    # The current attribute: class weights where it is known, and to the left of a cut.
    known_counts: cython.double[::1]
    left_counts: cython.double[::1]

    def __init__(
        self,
        data: workspace.TrainingBuffers,
        runs: tuple,  # type: ignore[type-arg]
        is_averaged: object,
        declared_classes: int,
        options: Any,
    ) -> None:
        Partitioner.__init__(self, data)
        self.is_averaged = np.asarray(is_averaged, dtype=np.uint8).data
        self.declared_classes = declared_classes
        self.min_leaf = options.min_leaf
        self.pays_for_cuts = options.mdl
        self.heaviest_row = float(data.weights.max())
        wholes = np.arange(self.row_count + 1.0)
        self.xlogx_table = (wholes * np.log2(np.maximum(wholes, 1))).data

        labels = np.asarray(data.label_counts, dtype=np.longlong)
        sizes = np.where(labels >= 2, labels + 1, 0)
        require_cells(int(sizes.sum()), self.class_count, "the class counts of all labels")
        self.nominals = np.flatnonzero(sizes).astype(np.longlong).data
        self.label_starts = np.where(sizes, sizes.cumsum() - sizes, -1).astype(np.longlong).data
        self.label_weights = workspace.buffer(sizes.sum() * self.class_count, np.double)

        self.entry_rows = runs[0].data
        self.entry_values = runs[1].data
        numerics = np.full(self.row_count, (labels == workspace.NUMERIC).sum())
        entries = np.diff(data.row_starts) if data.is_sparse else numerics
        self.entries_of = entries.astype(np.longlong).data
        self.cursors = workspace.buffer(data.most_branches, np.longlong)
        self.headers = workspace.buffer(data.most_branches, np.longlong)

        self.smallest_gaps = np.full(len(labels), _WEKAS_GAP).data
        self.weight_of = workspace.buffer(self.row_count, np.double)
        self.usable = workspace.buffer(len(labels), np.longlong)
        self.gains = workspace.buffer(len(labels), np.double)
        self.ratios = workspace.buffer(len(labels), np.double)
        self.cuts = workspace.buffer(len(labels), np.double)
        self.known_counts = workspace.buffer(self.class_count, np.double)
        self.left_counts = workspace.buffer(self.class_count, np.double)

        self.nodes = 1
        self.attributes = workspace.buffer(1, np.intc)
        self.thresholds = workspace.buffer(1, np.double)
        self.first_children = workspace.buffer(1, np.intc)
        self.counts = workspace.buffer(self.class_count, np.double)
        self.entry_starts = workspace.buffer(1, np.longlong)
        self.entry_ends = np.array([runs[2]], dtype=np.longlong).data

    def rescale_hidden(self, common_unit: cython.double) -> Any:
        """Allow finer cuts in the columns that Weka's gap would hide, and list those.

        If the columns have a `common_unit`, none is cut finer than Weka's gap in that unit.
        """
        least: cython.double = _WEKAS_GAP * min(common_unit, 1.0)
        attribute: cython.Py_ssize_t
        first: cython.Py_ssize_t
        header: cython.Py_ssize_t = 0
        with cython.nogil:
            while header < self.entry_ends[0]:
                attribute = int(self.entry_values[header])
                first = header + 1
                header = first + self.entry_rows[header]
                self.smallest_gaps[attribute] = max(least, self._smallest_gap(first, header))
        return np.flatnonzero(np.asarray(self.smallest_gaps) < _WEKAS_GAP)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _smallest_gap(self, first: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.double:
        """Choose a whole run's gap: Weka's or, where that would hide it, its rounding error."""
        zeros: cython.Py_ssize_t = self.row_count - (end - first)
        while first < end and self.entry_values[first] == -_INFINITY:
            first += 1
        while first < end and not self.entry_values[end - 1] < _INFINITY:  # or missing
            end -= 1
        if first == end:
            return _WEKAS_GAP
        size: cython.double = max(-self.entry_values[first], self.entry_values[end - 1])
        span: cython.double = self.entry_values[end - 1] - self.entry_values[first]
        if zeros:
            span = max(span, size)
        hidden_part: cython.double = _FAIR_PART if span < _SMALL_RANGE else _NEARLY_ALL
        noise: cython.double = _RELATIVE_NOISE * size
        steps: cython.Py_ssize_t = 0
        # A piece runs from one place where Weka can cut to the next.
        piece_steps: cython.Py_ssize_t = 0
        piece_rows: cython.Py_ssize_t = 0
        most_steps: cython.Py_ssize_t = 0
        previous: cython.double = _INFINITY
        value: cython.double
        rows: cython.Py_ssize_t
        while first < end or zeros:
            if zeros and (first == end or self.entry_values[first] > 0):
                value = 0
                rows = zeros
                zeros = 0
            else:
                value = self.entry_values[first]
                rows = 1
                first += 1
            if value - previous > noise:
                steps += 1
                piece_steps += 1
            if previous + _WEKAS_GAP < value:
                piece_steps = 0
                piece_rows = 0
            piece_rows += rows
            if piece_rows >= min(_LEAST_HIDDEN_ROWS, self.row_count):
                most_steps = max(most_steps, piece_steps)
            previous = value
        return noise if most_steps > hidden_part * steps else _WEKAS_GAP

    def grow(self) -> list:  # type: ignore[type-arg]
        """Grow the tree, and list its attributes, thresholds, first children and counts."""
        while self.depth:
            workspace.notice_signals()
            self.work = 0
            with cython.nogil:
                while self.depth and self.work < _WORK_PER_BATCH:
                    self._grow_next()
        by_node = [self.attributes, self.thresholds, self.first_children]
        counts = np.array(self.counts[: self.nodes * self.class_count])
        return [np.array(values[: self.nodes]) for values in by_node] + [counts]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _grow_next(self) -> cython.int:
        """Make the top waiting node a leaf, or split it."""
        code: cython.Py_ssize_t
        majority: cython.double = 0
        self.pop()
        self.sum_weights()
        for code in range(self.class_count):
            self.counts[self.node * self.class_count + code] = self.totals[code]
            majority = max(majority, self.totals[code])
        self.attributes[self.node] = _LEAF
        self.thresholds[self.node] = 0
        self.first_children[self.node] = self.nodes
        if self.weight <= 2 * self.min_leaf - _EPSILON or self.weight - majority < _EPSILON:
            return 0
        self._score_attributes()
        best: cython.Py_ssize_t = self._best_usable()
        if best < 0:
            return 0
        self.attributes[self.node] = self.usable[best]
        self.thresholds[self.node] = self.cuts[best]
        return self._split(self.usable[best], self.cuts[best])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _score_attributes(self) -> cython.void:
        """List the usable attributes, in column order."""
        i: cython.Py_ssize_t
        attribute: cython.Py_ssize_t
        self.is_unweighted = True
        for i in range(self.start, self.start + self.size):
            self.weight_of[self.pool[i]] = self.pool_weights[i]
            self.is_unweighted &= self.pool_weights[i] == 1
        if len(self.nominals):
            self._count_labels()
        header: cython.Py_ssize_t = self.entry_starts[self.node]
        end: cython.Py_ssize_t = self.entry_ends[self.node]
        self.work += end - header + self.size * len(self.nominals) + len(self.label_weights)
        self.usable_count = 0
        i = 0
        while header < end or i < len(self.nominals):
            if header == end or (
                i < len(self.nominals) and self.nominals[i] < self.entry_values[header]
            ):
                self._score_nominal(self.nominals[i])
                i += 1
            else:
                attribute = int(self.entry_values[header])
                self._score_numeric(attribute, header + 1, header + 1 + self.entry_rows[header])
                header += 1 + self.entry_rows[header]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _best_usable(self) -> cython.Py_ssize_t:
        """Find the place in `usable` of the best ratio among gains of at least the mean, or -1."""
        i: cython.Py_ssize_t
        averaged: cython.Py_ssize_t = 0
        total: cython.double = 0
        for i in range(self.usable_count):
            if self.is_averaged[self.usable[i]]:
                total += self.gains[i]
                averaged += 1
        if not averaged:
            return -1
        best: cython.Py_ssize_t = -1
        best_ratio: cython.double = 0
        for i in range(self.usable_count):
            is_candidate: cython.bint = self.gains[i] >= total / averaged - _GAIN_SLACK
            if is_candidate and self.ratios[i] - best_ratio > _EPSILON:
                best = i
                best_ratio = self.ratios[i]
        return best

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _count_labels(self) -> cython.void:
        """Fill `label_weights` for all the nominals, in one pass over the rows."""
        i: cython.Py_ssize_t
        j: cython.Py_ssize_t
        row: cython.Py_ssize_t
        code: cython.Py_ssize_t
        attribute: cython.Py_ssize_t
        slot: cython.Py_ssize_t
        value: cython.double
        weight: cython.double
        for i in range(self.start, self.start + self.size):
            row = self.pool[i]
            weight = self.pool_weights[i]
            code = self.classes[row]
            first: cython.Py_ssize_t = self.row_starts[row] if self.is_sparse else 0
            end: cython.Py_ssize_t = (
                self.row_starts[row + 1] if self.is_sparse else len(self.nominals)
            )
            for j in range(first, end):
                attribute = self.stored_columns[j] if self.is_sparse else self.nominals[j]
                value = self.stored[j] if self.is_sparse else self.dense[row, attribute]
                if self.label_starts[attribute] >= 0:
                    slot = self.label_counts[attribute]
                    if value == value:
                        slot = int(value)
                    slot += self.label_starts[attribute]
                    self.label_weights[slot * self.class_count + code] += weight

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _score_nominal(self, attribute: cython.Py_ssize_t) -> cython.void:
        """Score a split by label, and zero the attribute's `label_weights` for the next node."""
        code: cython.Py_ssize_t
        label: cython.Py_ssize_t
        count: cython.double
        weight: cython.double
        first: cython.Py_ssize_t = self.label_starts[attribute] * self.class_count
        missing: cython.Py_ssize_t = first + self.label_counts[attribute] * self.class_count
        for code in range(self.class_count):
            self.known_counts[code] = self.totals[code] - self.label_weights[missing + code]
            self.label_weights[missing + code] = 0
            self.label_weights[first + code] = self.known_counts[code]
        if self.is_binary:
            self._score_each_label(attribute, first)
            return
        heavy_branches: cython.Py_ssize_t = 0
        known: cython.double = 0
        parts: cython.double = 0
        saved: cython.double = 0
        # Sparse rows leave the first label out, so it comes last and gets what the others leave.
        for label in range(self.label_counts[attribute] - 1, -1, -1):
            weight = 0
            for code in range(self.class_count):
                count = self.label_weights[first + label * self.class_count + code]
                self.label_weights[first + code] -= count
                self.label_weights[first + label * self.class_count + code] = 0
                weight += count
                saved += self._bits(count)
            heavy_branches += weight > self.min_leaf - _EPSILON
            known += weight
            parts += self._bits(weight)
        if heavy_branches >= 2:
            gain: cython.double = (self._known_bits(known) - (parts - saved)) / self.weight
            if -_EPSILON < gain * known < _EPSILON:
                gain = 0
            self._add_usable(attribute, 0, gain, self._ratio(gain, parts, known))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _score_each_label(
        self, attribute: cython.Py_ssize_t, first: cython.Py_ssize_t
    ) -> cython.void:
        """Finish `_score_nominal` for splits of one label from all the others."""
        code: cython.Py_ssize_t
        label: cython.Py_ssize_t
        known: cython.double = 0
        for code in range(self.class_count):
            known += self.known_counts[code]
        for label in range(1, self.label_counts[attribute]):
            for code in range(self.class_count):
                count: cython.double = self.label_weights[first + label * self.class_count + code]
                self.label_weights[first + code] -= count
        before: cython.double = self._known_bits(known)
        best: cython.Py_ssize_t = -1
        best_gain: cython.double = 0
        best_ratio: cython.double = 0
        for label in range(self.label_counts[attribute]):
            left: cython.double = 0
            for code in range(self.class_count):
                self.left_counts[code] = self.label_weights[first + label * self.class_count + code]
                self.label_weights[first + label * self.class_count + code] = 0
                left += self.left_counts[code]
            if min(left, known - left) <= self.min_leaf - _EPSILON:
                continue
            gain: cython.double = (before - self._bits_after_cut(left, known)) / self.weight
            if -_EPSILON < gain * known < _EPSILON:
                gain = 0
            parts: cython.double = self._bits(left) + self._bits(known - left)
            ratio: cython.double = self._ratio(gain, parts, known)
            best = max(best, 0)  # usable, if only with no gain
            if ratio - best_ratio > _EPSILON:
                best = label
                best_gain = gain
                best_ratio = ratio
        if best >= 0:
            self._add_usable(attribute, best, best_gain, best_ratio)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _score_numeric(
        self, attribute: cython.Py_ssize_t, first: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.void:
        code: cython.Py_ssize_t
        row: cython.Py_ssize_t
        zeros: cython.Py_ssize_t = self.size - (end - first)
        known: cython.double = self.weight
        for code in range(self.class_count):
            self.known_counts[code] = self.totals[code]
            self.left_counts[code] = 0
        while end > first and self.entry_values[end - 1] != self.entry_values[end - 1]:
            end -= 1
            row = self.entry_rows[end]
            self.known_counts[self.classes[row]] -= self.weight_of[row]
            known -= self.weight_of[row]
        least: cython.double = _SIDE_FRACTION * known / self.declared_classes
        least = self.min_leaf if least < self.min_leaf + _EPSILON else min(least, _SIDE_CAP)
        if end == first or min(end - first + zeros, known + 1) < 2 * least - _EPSILON:
            return
        least -= _EPSILON
        if zeros and (end - first) * self.heaviest_row <= least:
            return  # one side of any cut has no zeros, and would be too light
        zeros_at: cython.Py_ssize_t = first if zeros else -1
        while zeros and zeros_at < end and self.entry_values[zeros_at] < 0:
            zeros_at += 1

        before: cython.double = self._known_bits(known)
        # A cut leaves `after` bits. It is the best yet if that is below `to_beat`.
        margin: cython.double = _EPSILON * self.weight
        to_beat: cython.double = before - max(margin, margin / known)
        after: cython.double
        best_after: cython.double = before
        best_left: cython.double = 0
        below: cython.double = 0
        above: cython.double = 0
        candidates: cython.Py_ssize_t = 0
        # Each unit of weight that moves left, or part of the first, saves fewer than
        # log2(e * known * classes) bits: so after a poor cut the next few need not be scored.
        weight_per_bit: cython.double = 1 / (log2(max(known, 1) * self.class_count) + _LOG2_E)
        skip_until: cython.double = 0
        smallest_gap: cython.double = self.smallest_gaps[attribute]
        is_unweighted: cython.bint = self.is_unweighted
        weight: cython.double = 1
        left: cython.double = 0
        previous: cython.double = 0  # no cut comes before the first value, where `left` is 0
        value: cython.double
        is_cut: cython.bint
        i: cython.Py_ssize_t = first
        while i < end or i == zeros_at:
            value = 0.0 if i == zeros_at else self.entry_values[i]
            if left > least and known - left > least:
                is_cut = previous + smallest_gap < value
                candidates += is_cut
                if left >= skip_until and is_cut:
                    after = self._bits_after_cut(left, known)
                    if after < to_beat:
                        best_after = after
                        best_left = left
                        below = previous
                        above = value
                        to_beat = after - margin
                    elif (after - to_beat) * weight_per_bit > 1:
                        skip_until = left + (after - to_beat) * weight_per_bit
            previous = value
            if i == zeros_at:
                left = known - self._keep_right(i, end)
                zeros_at = -1
                continue
            row = self.entry_rows[i]
            if not is_unweighted:
                weight = self.weight_of[row]
            self.left_counts[self.classes[row]] += weight
            left += weight
            i += 1
        if best_left == 0:
            return
        # Picking one of many cuts is paid for in bits (the MDL correction).
        price: cython.double = log2(candidates) if self.pays_for_cuts else 0.0
        gain: cython.double = (before - best_after - price) / self.weight
        if gain >= _EPSILON:
            middle: cython.double = (below + above) / 2
            parts: cython.double = self._bits(best_left) + self._bits(known - best_left)
            cut: cython.double = middle if below <= middle < above else below
            self._add_usable(attribute, cut, gain, self._ratio(gain, parts, known))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _keep_right(self, first: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.double:
        """Count all but these entries as left of the cut. Gives their weight."""
        i: cython.Py_ssize_t
        row: cython.Py_ssize_t
        right: cython.double = 0
        for i in range(self.class_count):
            self.left_counts[i] = self.known_counts[i]
        for i in range(first, end):
            row = self.entry_rows[i]
            self.left_counts[self.classes[row]] -= self.weight_of[row]
            right += self.weight_of[row]
        return right

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _bits(self, x: cython.double) -> cython.double:
        """Compute x log x, for a sum of the node's weights."""
        if self.is_unweighted:
            whole: cython.Py_ssize_t = int(x)
            return self.xlogx_table[whole]
        return x * log2(x) if x >= _EPSILON else 0.0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _bits_after_cut(self, left: cython.double, known: cython.double) -> cython.double:
        code: cython.Py_ssize_t
        count: cython.double
        bits: cython.double = self._bits(left) + self._bits(known - left)
        for code in range(self.class_count):
            count = self.left_counts[code]
            bits -= self._bits(count) + self._bits(self.known_counts[code] - count)
        return bits

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _known_bits(self, known: cython.double) -> cython.double:
        code: cython.Py_ssize_t
        bits: cython.double = self._bits(known)
        for code in range(self.class_count):
            bits -= self._bits(self.known_counts[code])
        return bits

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _ratio(
        self, gain: cython.double, parts: cython.double, known: cython.double
    ) -> cython.double:
        """Divide the gain by the bits in the split itself, where missing is one more branch."""
        bits: cython.double = self._bits(self.weight) - parts - self._bits(self.weight - known)
        return 0.0 if -_EPSILON < bits < _EPSILON else gain * self.weight / bits

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _add_usable(
        self,
        attribute: cython.Py_ssize_t,
        cut: cython.double,
        gain: cython.double,
        ratio: cython.double,
    ) -> cython.void:
        i: cython.Py_ssize_t = self.usable_count
        self.usable[i] = attribute
        self.cuts[i] = cut
        self.gains[i] = gain
        self.ratios[i] = ratio
        self.usable_count += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _split(self, attribute: cython.Py_ssize_t, threshold: cython.double) -> cython.int:
        """Let the children wait, each with its rows and runs.

        The largest keeps the parent's place among the entries and is grown last, so that even a
        lopsided tree takes only about twice the room of its root.
        """
        branch: cython.Py_ssize_t
        i: cython.Py_ssize_t
        entries: cython.Py_ssize_t
        branches: cython.Py_ssize_t = self.branches(attribute)
        first: cython.Py_ssize_t = self.entry_starts[self.node]
        end: cython.Py_ssize_t = self.entry_ends[self.node]
        self.partition(attribute, threshold)
        largest: cython.Py_ssize_t = 0
        for branch in range(branches):
            if self.child_sizes[branch] > self.child_sizes[largest]:
                largest = branch
        free: cython.Py_ssize_t = end
        for branch in range(branches):
            self.cursors[branch] = first if branch == largest else free
            if branch != largest and end > first:
                entries = 0
                for i in range(
                    self.child_starts[branch], self.child_starts[branch] + self.child_sizes[branch]
                ):
                    entries += self.entries_of[self.pool[i]]
                # Each run has a header, and one more is tried out.
                free += min(entries + min(entries, len(self.label_counts)) + 1, end - first)
        if free > len(self.entry_rows) or self.nodes + branches > len(self.attributes):
            self._enlarge_tree(self.nodes + branches, free)
        for branch in range(branches):
            self.entry_starts[self.nodes + branch] = self.cursors[branch]
        while first < end:
            first = self._partition_run(first, branches)
        self.push_child(self.nodes + largest, largest)
        for branch in range(branches):
            self.entry_ends[self.nodes + branch] = self.cursors[branch]
            if branch != largest:
                self.push_child(self.nodes + branch, branch)
        self.nodes += branches
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _partition_run(
        self, header: cython.Py_ssize_t, branches: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        """Copy a run's entries to the branches of their rows. Gives the next run's header."""
        branch: cython.Py_ssize_t
        i: cython.Py_ssize_t
        at: cython.Py_ssize_t
        row: cython.int
        value: cython.double
        attribute: cython.double = self.entry_values[header]
        end: cython.Py_ssize_t = header + 1 + self.entry_rows[header]
        for branch in range(branches):
            self.headers[branch] = self.cursors[branch]
            self.cursors[branch] += 1
        for i in range(header + 1, end):
            row = self.entry_rows[i]
            value = self.entry_values[i]
            branch = self.branch_of[row]
            if branch != _MISSING:
                at = self.cursors[branch]
                self.entry_rows[at] = row
                self.entry_values[at] = value
                self.cursors[branch] = at + 1
                continue
            for branch in range(branches):
                if self.fractions[branch] > _EPSILON:
                    at = self.cursors[branch]
                    self.entry_rows[at] = row
                    self.entry_values[at] = value
                    self.cursors[branch] = at + 1
        for branch in range(branches):
            at = self.headers[branch]
            length: cython.int = self.cursors[branch] - at - 1
            if length * self.heaviest_row > self.min_leaf - _EPSILON:
                self.entry_rows[at] = length
                self.entry_values[at] = attribute
            else:  # too light to fill one side of a cut, here or further down
                self.cursors[branch] = at
        return end

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _enlarge_tree(self, nodes: cython.Py_ssize_t, entries: cython.Py_ssize_t) -> cython.int:
        with cython.gil:
            self.entry_rows = workspace.enlarged(self.entry_rows, entries)
            self.entry_values = workspace.enlarged(self.entry_values, entries)
            self.attributes = workspace.enlarged(self.attributes, nodes)
            self.thresholds = workspace.enlarged(self.thresholds, nodes)
            self.first_children = workspace.enlarged(self.first_children, nodes)
            self.entry_starts = workspace.enlarged(self.entry_starts, nodes)
            self.entry_ends = workspace.enlarged(self.entry_ends, nodes)
            self.counts = workspace.enlarged(self.counts, len(self.attributes) * self.class_count)
        return 0
