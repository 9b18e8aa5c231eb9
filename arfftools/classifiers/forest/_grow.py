# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
# mypy: allow-untyped-decorators
"""Growing random trees, as Weka's RandomTree does. Compiled where possible.

Rounding decides between equally good splits, and one other choice changes all later random draws.
So every sum is made in Weka's order, and rows are sorted by Weka's quicksort. Where all the sums
are whole numbers (`is_exact`), order cannot matter: zeros are then counted by subtraction, and
large nodes read their rows from columns that were sorted once.

A *tally* is the weight of each class or, for a numeric class y, the sums of y w, y y w and w.
"""

import sys
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import floor, ldexp, log, log2, nextafter

from arfftools.classifiers.forest import logarithm
from arfftools.classifiers.trees import workspace

if cython.compiled:
    from cython.cimports.arfftools.classifiers.trees._partition import Partitioner
else:
    from arfftools.classifiers.trees._partition import Partitioner

COMPILED = cython.compiled

_EPSILON = cython.declare(cython.double, workspace.EPSILON)
_LEAF = cython.declare(cython.int, workspace.LEAF)
_NUMERIC = cython.declare(cython.int, workspace.NUMERIC)
_SUMS = cython.declare(cython.Py_ssize_t, 3)  # in the tally of a numeric class
_TOTAL = cython.declare(cython.Py_ssize_t, 6)  # where such a class has its total in `sides`
_INFINITY = cython.declare(cython.double, np.inf)
_LARGEST = cython.declare(cython.double, sys.float_info.max)  # where a missing value sorts
_LN_2 = cython.declare(cython.double, 0.6931471805599453)
_LOG2_E = cython.declare(cython.double, 1.4427)  # rounded up
_LOG_STEPS = cython.declare(cython.double, logarithm.STEPS)
_LOG_ROUNDER = cython.declare(cython.double, logarithm.ROUNDER)
_ALMOST_ONE = cython.declare(cython.double, 2.0**-22)  # nearer to 1, rounding r would lose digits
_TOO_CLOSE = cython.declare(cython.double, 1e-9)  # for rough gains to tell which is the greater
# java.util.Random
_MULTIPLIER = cython.declare(cython.ulonglong, 0x5DEECE66D)
_STATE_MASK = cython.declare(cython.ulonglong, 2**48 - 1)
_INT_MAX = cython.declare(cython.longlong, 2**31 - 1)
# The time to fetch one value, dense or sparse, and to sort it, in entries of a sorted column read.
_DENSE_COST = cython.declare(cython.double, 3)
_SPARSE_COST = cython.declare(cython.double, 15)
_SORT_COST = cython.declare(cython.double, 25)
# Values to handle before taking the GIL again, so that Ctrl-C is noticed.
_WORK_PER_BATCH = cython.declare(cython.Py_ssize_t, 5_000_000)


@cython.final
@cython.cclass
class TreeGrower(Partitioner):  # type: ignore[misc]
    """Grows trees one after another, into the arrays that `nodes.Nodes` describes."""

    # The trees so far.
    attributes: cython.int[::1]
    thresholds: cython.double[::1]
    children: cython.int[::1]
    node_fractions: cython.double[::1]
    answer_starts: cython.int[::1]
    answer_classes: cython.int[::1]
    answers: cython.double[::1]
    nodes: cython.Py_ssize_t
    answer_count: cython.Py_ssize_t
    # What is fixed.
    targets: cython.double[::1]
    is_regression: cython.bint
    is_exact: cython.bint
    width: cython.Py_ssize_t  # of a tally
    run_rows: cython.int[::1]
    run_values: cython.double[::1]
    run_starts: cython.longlong[::1]
    run_ends: cython.longlong[::1]
    log_table: cython.double[::1]
    xlogx_table: cython.double[::1]
    max_features: cython.Py_ssize_t
    max_depth: cython.Py_ssize_t
    min_leaf: cython.double
    min_variance: cython.double
    # The current tree.
    state: cython.ulonglong
    predictors: cython.int[::1]
    root_variance: cython.double
    waiting: cython.double[::1]  # for each node on the stack, its tally and then its depth
    work: cython.Py_ssize_t
    # The current node.
    tally: cython.double[::1]
    weight_of: cython.double[::1]  # by row, and 0 for the rows of other nodes
    present: cython.int[::1]  # the classes of its rows
    present_count: cython.Py_ssize_t
    best_gain: cython.double
    best_threshold: cython.double
    best_tallies: cython.double[::1]
    best_fractions: cython.double[::1]
    # The current attribute.
    threshold: cython.double
    tallies: cython.double[::1]  # by branch
    filled_branches: cython.int[::1]  # those that take a part of the missing values
    sides: cython.double[::1]  # the tallies left and right of a cut, then their total

    def __init__(self, problem: Any) -> None:
        """Make room for the trees of `problem`, a `fitting.ForestProblem`."""
        Partitioner.__init__(self, problem.buffers)
        self.depth = self.nodes = self.answer_count = 0
        self.least_fraction = 0
        self.targets = problem.targets
        self.is_exact = problem.is_exact
        self.is_regression = len(self.targets) > 0
        self.width = _SUMS if self.is_regression else self.class_count
        self.run_rows, self.run_values, self.run_starts, self.run_ends = problem.runs
        self.max_features, self.max_depth, self.min_leaf, self.min_variance = problem.limits
        self.log_table = logarithm.table()
        buffer = workspace.buffer
        self.attributes = buffer(0, np.intc)
        self.thresholds = buffer(0, np.double)
        self.children = buffer(0, np.intc)
        self.node_fractions = buffer(0, np.double)
        self.answer_starts = buffer(1, np.intc)
        self.answer_classes = buffer(0, np.intc)
        self.answers = buffer(0, np.double)
        self.waiting = buffer(0, np.double)
        self.tally = buffer(self.width, np.double)
        self.weight_of = buffer(self.row_count, np.double)
        self.present = buffer(self.class_count, np.intc)
        self.best_tallies = buffer(len(self.fractions) * self.width, np.double)
        self.best_fractions = buffer(len(self.fractions), np.double)
        self.rows = buffer(self.row_count + 1, np.intc)
        self.keys = buffer(self.row_count + 1, np.double)
        self.tallies = buffer(len(self.best_tallies), np.double)
        self.filled_branches = buffer(len(self.fractions), np.intc)
        self.sides = buffer(3 * self.width, np.double)
        self.xlogx_table = buffer(problem.bag_size + 1, np.double)
        whole: cython.Py_ssize_t
        if not self.is_regression:
            for whole in range(1, len(self.xlogx_table)):
                self.xlogx_table[whole] = whole * self._log(whole)

    def grow(self, rows: Any, counts: Any, seed: int) -> cython.Py_ssize_t:
        """Add a tree of these rows, each weighing its count. Gives its root."""
        i: cython.Py_ssize_t
        size: cython.Py_ssize_t = len(rows)
        root: cython.Py_ssize_t = self.nodes
        np.asarray(self.pool)[:size] = rows
        np.asarray(self.pool_weights)[:size] = counts
        self.state = (seed ^ _MULTIPLIER) & _STATE_MASK
        self.predictors = np.arange(len(self.label_counts), dtype=np.intc).data
        self._make_room(1)
        self.nodes += 1
        self.node_fractions[root] = 1
        self.start = 0
        self.size = size
        self._tally_rows()
        for i in range(self.width):
            self.waiting[i] = self.sides[i]
        self.waiting[self.width] = 0
        if self.is_regression:
            self.root_variance = self._scatter(self.sides, 0) / self.sides[2]
        self.push(root, 0, size, size)
        while self.depth:
            workspace.notice_signals()
            self.work = 0
            with cython.nogil:
                while self.depth and self.work < _WORK_PER_BATCH:
                    self._grow_next()
        return root

    def log(self, x: cython.double) -> cython.double:
        """Call `_log` from Python."""
        return self._log(x)

    def arrays(self) -> Any:
        """Copy out the fields of `Nodes` that follow `roots`."""
        by_node = [self.attributes, self.thresholds, self.children, self.node_fractions]
        used = self.answer_starts[self.answer_count]
        sizes = [self.nodes] * len(by_node) + [self.answer_count + 1, used, used]
        buffers = [*by_node, self.answer_starts, self.answer_classes, self.answers]
        return [np.asarray(part)[:size].copy() for part, size in zip(buffers, sizes, strict=True)]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _grow_next(self) -> cython.int:
        """Make the top waiting node a leaf, or split it."""
        i: cython.Py_ssize_t
        self.pop()
        frame: cython.Py_ssize_t = self.depth * (self.width + 1)
        for i in range(self.width):
            self.tally[i] = self.waiting[frame + i]
        level: cython.double = self.waiting[frame + self.width]
        attribute: cython.Py_ssize_t = _LEAF
        if not (0 < self.max_depth <= level or self._is_pure_or_light()):
            for i in range(self.start, self.start + self.size):
                self.weight_of[self.pool[i]] = self.pool_weights[i]
            attribute = self._best_attribute()
            for i in range(self.start, self.start + self.size):  # sorting has moved the rows
                self.pool_weights[i] = self.weight_of[self.pool[i]]
                self.weight_of[self.pool[i]] = 0
        self._make_room(0 if attribute == _LEAF else self.branches(attribute))
        self.attributes[self.node] = attribute
        if attribute != _LEAF:
            return self._split(attribute, level + 1)
        self.thresholds[self.node] = 0
        self.children[self.node] = self._add_answer()
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _is_pure_or_light(self) -> cython.bint:
        label: cython.Py_ssize_t
        weight: cython.double = self._weight(self.tally, 0)
        if weight < 2 * self.min_leaf:
            return True
        if self.is_regression:
            self._tally_rows()
            return self._scatter(self.sides, 0) / weight < self.min_variance * self.root_variance
        majority: cython.double = 0
        for label in range(self.width):
            majority = max(majority, self.tally[label])
        return weight - majority < _EPSILON

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _best_attribute(self) -> cython.Py_ssize_t:
        """Score random attributes, and keep the best one's split. LEAF if none gains anything."""
        i: cython.Py_ssize_t
        gain: cython.double
        if not self.is_regression:
            self._tally_rows()
            self.present_count = 0
            for i in range(self.width):
                self.present[self.present_count] = i
                self.present_count += self.sides[i] > 0
        best: cython.Py_ssize_t = _LEAF
        self.best_gain = _EPSILON
        untried: cython.Py_ssize_t = len(self.predictors)
        while untried and (best == _LEAF or len(self.predictors) - untried < self.max_features):
            i = self._random_below(untried)
            untried -= 1
            attribute: cython.int = self.predictors[i]
            self.predictors[i] = self.predictors[untried]
            self.predictors[untried] = attribute
            self.work += self.size
            if self.label_counts[attribute] == _NUMERIC:
                gain = self._score_numeric(attribute)
            else:
                gain = self._score_nominal(attribute)
            if not self.is_regression and abs(gain - self.best_gain) < _TOO_CLOSE:
                gain = self._class_gain(self.tallies, self.branches(attribute), False)
                if best != _LEAF:
                    self.best_gain = self._class_gain(self.best_tallies, self.branches(best), False)
            if gain > self.best_gain or (gain == self.best_gain and attribute < best):
                best = attribute
                self.best_gain = gain
                self.best_threshold = self.threshold
                for i in range(self.branches(attribute)):
                    self.best_fractions[i] = self.fractions[i]
                for i in range(self.branches(attribute) * self.width):
                    self.best_tallies[i] = self.tallies[i]
        return best

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _score_nominal(self, attribute: cython.Py_ssize_t) -> cython.double:
        """Compute the gain of a branch for each label."""
        i: cython.Py_ssize_t
        branch: cython.Py_ssize_t
        branches: cython.Py_ssize_t = self.label_counts[attribute]
        missing: cython.Py_ssize_t = 0
        self.threshold = 0
        for i in range(branches * self.width):
            self.tallies[i] = 0
        for i in range(self.start, self.start + self.size):
            row: cython.int = self.pool[i]
            value: cython.double = self._value(row, attribute)
            if value == value:
                branch = int(value)
                self._add(self.tallies, branch * self.width, row, self.weight_of[row])
            # For a numeric class, Weka also takes all rows after the first missing one as missing.
            if value != value or (missing and self.is_regression):
                self.rows[missing] = row
                missing += 1
        if self.is_regression:
            for i in range(_SUMS):
                self.sides[_TOTAL + i] = 0
                for branch in range(branches):
                    self.sides[_TOTAL + i] += self.tallies[_SUMS * branch + i]
        return self._gain(branches, 0, missing)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _score_numeric(self, attribute: cython.Py_ssize_t) -> cython.double:
        """Compute the gain of the best cut."""
        i: cython.Py_ssize_t
        width: cython.Py_ssize_t = self.width
        count: cython.Py_ssize_t = self._sort_rows(attribute)
        known: cython.Py_ssize_t = count
        zeros_at: cython.Py_ssize_t = 0 if count < self.size else -1
        while 0 <= zeros_at < count and self.keys[zeros_at] < 0:
            zeros_at += 1
        if not self.is_exact:  # there may be missing values, which are sorted last
            for i in range(count):
                if self.keys[i] == _LARGEST and self._value(self.rows[i], attribute) != _LARGEST:
                    known = i
                    break
        if not known or (zeros_at < 0 and self.keys[0] == self.keys[known - 1]):
            return 0
        for i in range(width):
            self.sides[i] = 0
            self.sides[width + i] = self.tally[i] if self.is_exact else 0.0
        if not self.is_exact:
            for i in range(known):
                self._add(self.sides, width, self.rows[i], self.weight_of[self.rows[i]])
        for i in range(width):
            self.sides[2 * width + i] = self.sides[width + i]
        if not self._find_cut(known, zeros_at):
            return 0
        return self._gain(2, known, count)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _find_cut(self, count: cython.Py_ssize_t, zeros_at: cython.Py_ssize_t) -> cython.bint:
        """Move the sorted rows from right to left, and set the best `threshold` and `tallies`."""
        j: cython.Py_ssize_t
        width: cython.Py_ssize_t = self.width
        before: cython.double = 0
        weight_per_gain: cython.double = 0
        unit: cython.double = 1
        if not self.is_regression:
            before = self._entropy_before(self.sides, 2, False)
            # Each `unit` of weight that moves left, or part of the first, saves fewer than
            # unit * log2(e * classes * known / unit) bits: so after a poor cut the next few need
            # not be scored.
            known: cython.double = self._weight(self.sides, width)
            if 0 < known < count:
                unit = known / count
            weight_per_gain = known / (log2(max(known / unit, 1) * width) + _LOG2_E)
        # A cut must reach the other attributes' best gain, since missing values only lower its own.
        rival: cython.double = self.best_gain - _TOO_CLOSE
        best: cython.double = -_INFINITY
        below: cython.double = 0
        above: cython.double = 0
        to_skip: cython.double = 0
        previous: cython.double = _INFINITY
        score: cython.double
        exact_best: cython.double
        is_better: cython.bint
        i: cython.Py_ssize_t = 0
        while i < count or i == zeros_at:
            value: cython.double = 0.0 if i == zeros_at else self.keys[i]
            if to_skip <= 0 and value > previous:
                if self.is_regression:
                    score = -(self._scatter(self.sides, 0) + self._scatter(self.sides, width))
                else:
                    score = before - self._entropy_after(self.sides, 2, True)
                is_better = score > best
                if not self.is_regression and abs(score - best) < _TOO_CLOSE:
                    exact_best = before - self._entropy_after(self.tallies, 2, False)
                    is_better = before - self._entropy_after(self.sides, 2, False) > exact_best
                if is_better:
                    best = score
                    below = previous
                    above = value
                    for j in range(2 * width):
                        self.tallies[j] = self.sides[j]
                if (max(best, rival) - score) * weight_per_gain > unit:
                    to_skip = (max(best, rival) - score) * weight_per_gain
            previous = value
            if i == zeros_at:
                self._move_zeros(i, count)
                zeros_at = -1
                to_skip = 0
                continue
            self._move(self.rows[i], 0, 1)
            self._move(self.rows[i], width, -1)
            to_skip -= self.weight_of[self.rows[i]]
            i += 1
        # Weka sends values below the midpoint left; here, as in J48, those up to the threshold go.
        middle: cython.double = (below + above) / 2
        self.threshold = nextafter(middle if below < middle <= above else above, -_INFINITY)
        return best > -_INFINITY

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _move_zeros(self, first: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.void:
        """Put all but these sorted rows on the left."""
        i: cython.Py_ssize_t
        for i in range(self.width):
            self.sides[self.width + i] = 0
        for i in range(first, end):
            self._move(self.rows[i], self.width, 1)
        for i in range(self.width):
            self.sides[i] = self.tally[i] - self.sides[self.width + i]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _gain(
        self, branches: cython.Py_ssize_t, first: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.double:
        """Set `fractions`, spread these missing `rows` over `tallies` by them, and score those."""
        branch: cython.Py_ssize_t
        i: cython.Py_ssize_t
        j: cython.Py_ssize_t
        total: cython.double = 0
        for branch in range(branches):
            self.fractions[branch] = self._weight(self.tallies, branch * self.width)
            total += self.fractions[branch]
        filled: cython.Py_ssize_t = 0
        for branch in range(branches):
            self.fractions[branch] = (
                self.fractions[branch] / total if total >= _EPSILON else 1.0 / branches
            )
            self.filled_branches[filled] = branch
            filled += self.fractions[branch] != 0
        for i in range(first, end):
            row: cython.int = self.rows[i]
            weight: cython.double = self.weight_of[row]
            if not self.is_regression:
                for j in range(filled):
                    branch = self.filled_branches[j]
                    self.tallies[branch * self.width + self.classes[row]] += (
                        self.fractions[branch] * weight
                    )
                continue
            target: cython.double = self.targets[row]
            for branch in range(branches):
                at: cython.Py_ssize_t = _SUMS * branch
                self.tallies[at] += self.fractions[branch] * target * weight
                self.tallies[at + 1] += self.fractions[branch] * target * target * weight
                self.tallies[at + 2] += self.fractions[branch] * weight
            self._add(self.sides, _TOTAL, row, weight)
        if not self.is_regression:
            return self._class_gain(self.tallies, branches, True)
        total = 0
        for branch in range(branches):
            total += self._scatter(self.tallies, _SUMS * branch)
        return self._scatter(self.sides, _TOTAL) - total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _split(self, attribute: cython.Py_ssize_t, level: cython.double) -> cython.int:
        """Let the children wait, the first on top. An empty one gives this node's answer."""
        branch: cython.Py_ssize_t
        i: cython.Py_ssize_t
        branches: cython.Py_ssize_t = self.branches(attribute)
        self.thresholds[self.node] = self.best_threshold
        self.children[self.node] = self.nodes
        self.assign_branches(attribute, self.best_threshold)
        for branch in range(branches):
            self.fractions[branch] = self.best_fractions[branch]
        self.move_rows(branches)
        answer: cython.Py_ssize_t = -1
        for branch in range(branches - 1, -1, -1):
            child: cython.Py_ssize_t = self.nodes + branch
            if (
                self.child_sizes[branch]
                and self._weight(self.best_tallies, branch * self.width) > 0
            ):
                frame: cython.Py_ssize_t = self.depth * (self.width + 1)
                for i in range(self.width):
                    self.waiting[frame + i] = self.best_tallies[branch * self.width + i]
                self.waiting[frame + self.width] = level
                self.node_fractions[child] = self.fractions[branch]
                self.push_child(child, branch)
                continue
            if answer < 0:
                answer = self._add_answer()
            self.attributes[child] = _LEAF
            self.children[child] = answer
            self.thresholds[child] = self.node_fractions[child] = 0
        self.nodes += branches
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _add_answer(self) -> cython.Py_ssize_t:
        """Record the current node's class proportions, or its mean. Gives the answer's number."""
        label: cython.Py_ssize_t
        end: cython.Py_ssize_t = self.answer_starts[self.answer_count]
        weight: cython.double = self._weight(self.tally, 0)
        for label in range(1 if self.is_regression else self.width):
            if self.tally[label] != 0:
                self.answer_classes[end] = label
                self.answers[end] = self.tally[label] / weight
                end += 1
        self.answer_count += 1
        self.answer_starts[self.answer_count] = end
        return self.answer_count - 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _sort_rows(self, attribute: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Fill `rows` and `keys`, ascending, and give their number. `is_exact` leaves zeros out."""
        i: cython.Py_ssize_t
        row: cython.int
        value: cython.double
        count: cython.Py_ssize_t = 0
        if not self.is_exact:
            for i in range(self.size):
                row = self.pool[self.start + i]
                value = self._value(row, attribute)
                self.rows[i] = row
                self.keys[i] = value if value == value else _LARGEST
            self.quicksort(0, self.size - 1)
            for i in range(self.size):
                self.pool[self.start + i] = self.rows[i]
            return self.size
        length: cython.double = self.run_ends[attribute] - self.run_starts[attribute]
        cost: cython.double = _SPARSE_COST if self.is_sparse else _DENSE_COST
        if length < self.size * (cost + _SORT_COST * length / self.row_count):
            for i in range(self.run_starts[attribute], self.run_ends[attribute]):
                row = self.run_rows[i]
                self.rows[count] = row
                self.keys[count] = self.run_values[i]
                count += self.weight_of[row] > 0
            return count
        for i in range(self.start, self.start + self.size):
            row = self.pool[i]
            value = self._value(row, attribute)
            self.rows[count] = row
            self.keys[count] = value
            count += value != 0
        self.quicksort(0, count - 1)
        return count

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _value(self, row: cython.Py_ssize_t, attribute: cython.Py_ssize_t) -> cython.double:
        return self.stored_value(row, attribute) if self.is_sparse else self.dense[row, attribute]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _tally_rows(self) -> cython.void:
        """Tally the current node's rows afresh, at the start of `sides`."""
        i: cython.Py_ssize_t
        for i in range(self.width):
            self.sides[i] = 0
        for i in range(self.start, self.start + self.size):
            self._add(self.sides, 0, self.pool[i], self.pool_weights[i])

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _add(
        self,
        sums: cython.double[::1],
        at: cython.Py_ssize_t,
        row: cython.int,
        weight: cython.double,
    ) -> cython.void:
        """Add a row of this weight to the tally that starts at `at`."""
        if not self.is_regression:
            sums[at + self.classes[row]] += weight
            return
        target: cython.double = self.targets[row]
        sums[at] += target * weight
        sums[at + 1] += target * target * weight
        sums[at + 2] += weight

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _move(self, row: cython.int, at: cython.Py_ssize_t, sign: cython.double) -> cython.void:
        """Add a row to a tally of `sides`, or take it away. Weka multiplies in this order here."""
        weight: cython.double = sign * self.weight_of[row]
        if not self.is_regression:
            self.sides[at + self.classes[row]] += weight
            return
        target: cython.double = self.targets[row]
        self.sides[at] += target * weight
        self.sides[at + 1] += target * weight * target
        self.sides[at + 2] += weight

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _weight(self, sums: cython.double[::1], at: cython.Py_ssize_t) -> cython.double:
        label: cython.Py_ssize_t
        weight: cython.double = 0
        for label in range(2 if self.is_regression else 0, self.width):
            weight += sums[at + label]
        return weight

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _scatter(self, sums: cython.double[::1], at: cython.Py_ssize_t) -> cython.double:
        """Compute the tally's sum of squared deviations from its mean."""
        return sums[at + 1] - sums[at] * sums[at] / sums[at + 2] if sums[at + 2] > 0 else 0.0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _class_gain(
        self, sums: cython.double[::1], parts: cython.Py_ssize_t, is_rough: cython.bint
    ) -> cython.double:
        before: cython.double = self._entropy_before(sums, parts, is_rough)
        return before - self._entropy_after(sums, parts, is_rough)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _entropy_before(
        self, sums: cython.double[::1], parts: cython.Py_ssize_t, is_rough: cython.bint
    ) -> cython.double:
        """Compute the entropy of the class in these tallies together."""
        branch: cython.Py_ssize_t
        j: cython.Py_ssize_t
        nats: cython.double = 0
        total: cython.double = 0
        for j in range(self.present_count):
            weight: cython.double = 0
            for branch in range(parts):
                weight += sums[branch * self.width + self.present[j]]
            nats -= self._xlogx(weight, is_rough)
            total += weight
        nats += self._xlogx(total, is_rough)
        return nats / (total * _LN_2) if total >= _EPSILON else 0.0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _entropy_after(
        self, sums: cython.double[::1], parts: cython.Py_ssize_t, is_rough: cython.bint
    ) -> cython.double:
        """Compute the mean entropy of the class in each of these tallies. See `_xlogx`."""
        branch: cython.Py_ssize_t
        j: cython.Py_ssize_t
        nats: cython.double = 0
        total: cython.double = 0
        for branch in range(parts):
            weight: cython.double = 0
            for j in range(self.present_count):
                nats += self._xlogx(sums[branch * self.width + self.present[j]], is_rough)
                weight += sums[branch * self.width + self.present[j]]
            nats -= self._xlogx(weight, is_rough)
            total += weight
        return -nats / (total * _LN_2) if total >= _EPSILON else 0.0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _xlogx(self, x: cython.double, is_rough: cython.bint) -> cython.double:
        """Compute x log x. If it `is_rough`, by C's faster logarithm, whose last bit may differ."""
        whole: cython.Py_ssize_t = int(x)
        if self.is_exact or (whole == x and 0 <= whole < len(self.xlogx_table)):
            return self.xlogx_table[whole]
        if not x > 0:
            return 0.0
        return x * (log(x) if is_rough else self._log(x))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _log(self, x: cython.double) -> cython.double:
        """Compute the natural logarithm, correctly rounded as Java's is. See logarithm.py."""
        power: cython.int = int(floor(log2(x) + 0.5))
        x = ldexp(x, -power)
        step: cython.Py_ssize_t = int(x * _LOG_STEPS + 0.5)
        near: cython.double = step / _LOG_STEPS
        r: cython.double = ((x - near) / near + _LOG_ROUNDER) - _LOG_ROUNDER
        if abs(x - 1) < _ALMOST_ONE:
            r = x - 1
        rest: cython.double = ((x - near) - r * near) / (near + r * near)
        base: cython.double = power * self.log_table[0] + self.log_table[2 * step]  # exact
        high: cython.double = base + r
        low: cython.double = power * self.log_table[1] + self.log_table[2 * step + 1]
        low += (base - high) + r
        square: cython.double = -0.5 * r * r
        series: cython.double = 1.0 / 6 - r * (1.0 / 7 - r / 8)
        series = 1.0 / 3 - r * (1.0 / 4 - r * (1.0 / 5 - r * series))
        low += r * r * r * series + rest * (1 - rest / 2)
        total: cython.double = high + square
        return total + (((high - total) + square) + low)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _random_below(self, bound: cython.longlong) -> cython.Py_ssize_t:
        """Draw the next of `JavaRandom.integers`."""
        while True:
            self.state = (self.state * _MULTIPLIER + 11) & _STATE_MASK
            bits: cython.longlong = self.state >> 17
            if bound & (bound - 1) == 0:
                return (bound * bits) >> 31
            if bits - bits % bound + bound - 1 <= _INT_MAX:
                return bits % bound

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _make_room(self, children: cython.Py_ssize_t) -> cython.int:
        """Make room for that many more nodes, and one more answer."""
        nodes: cython.Py_ssize_t = self.nodes + children
        answers: cython.Py_ssize_t = self.answer_starts[self.answer_count] + self.width
        waiting: cython.Py_ssize_t = (self.depth + children) * (self.width + 1)
        has_room: cython.bint = nodes < len(self.children) and answers <= len(self.answers)
        if has_room and waiting <= len(self.waiting):
            return 0
        with cython.gil:
            self.attributes = workspace.enlarged(self.attributes, nodes + 1)
            self.thresholds = workspace.enlarged(self.thresholds, nodes + 1)
            self.children = workspace.enlarged(self.children, nodes + 1)
            self.node_fractions = workspace.enlarged(self.node_fractions, nodes + 1)
            # Each node has at most one answer.
            self.answer_starts = workspace.enlarged(self.answer_starts, len(self.children) + 1)
            self.answer_classes = workspace.enlarged(self.answer_classes, answers)
            self.answers = workspace.enlarged(self.answers, answers)
            self.waiting = workspace.enlarged(self.waiting, waiting)
        return 0
