# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
# mypy: allow-untyped-decorators
"""Finding cut points in a sorted column. Compiled where possible.

All of a class's zeros are one item, so the cost is that of the non-zero values.
"""

import cython
import numpy as np
from cython.cimports.libc.math import isnan, log, log2

COMPILED = cython.compiled

_LN_2 = cython.declare(cython.double, log(2.0))
# With more classes than this, 3^k - 2 is 3^k to the last bit, and soon overflows.
_MANY_CLASSES = cython.declare(cython.int, 40)


@cython.final
@cython.cclass
class CutFinder:
    """`load` takes a column in hand; `by_frequency` and `by_entropy` give its cuts."""

    # What is fixed.
    row_classes: cython.Py_ssize_t[::1]
    row_weights: cython.double[::1]
    class_rows: cython.double[::1]
    class_weights: cython.double[::1]
    class_count: cython.Py_ssize_t
    whole_terms: cython.double[::1]  # x ln x of whole numbers
    # The column in hand: its known values in rising order, each of one class.
    size: cython.Py_ssize_t
    values: cython.double[::1]
    classes: cython.Py_ssize_t[::1]
    weights: cython.double[::1]
    rows: cython.double[::1]
    # Room for a figure of each class.
    zero_rows: cython.double[::1]
    zero_weights: cython.double[::1]
    left: cython.double[::1]
    right: cython.double[::1]

    def __init__(self, classes: object, weights: object, class_count: int) -> None:
        self.row_classes = np.array(classes, dtype=np.intp)
        self.row_weights = np.array(weights, dtype=float)
        self.class_count = class_count
        self.class_rows = np.bincount(self.row_classes, None, class_count).astype(float)
        totals = np.bincount(self.row_classes, self.row_weights, class_count)
        self.class_weights = totals.astype(float)
        room: cython.Py_ssize_t = len(self.row_classes) + 1
        self.whole_terms = np.zeros(room)
        whole: cython.Py_ssize_t
        for whole in range(1, room):
            self.whole_terms[whole] = whole * log(whole)
        self.values, self.weights, self.rows = np.empty((3, room))
        self.classes = np.empty(room, dtype=np.intp)
        self.zero_rows, self.zero_weights, self.left, self.right = np.empty((4, class_count))

    def load(
        self, cells: cython.double[::1], rows: cython.Py_ssize_t[::1], order: cython.Py_ssize_t[::1]
    ) -> None:
        """Take in a column's non-zero `cells`, their `rows`, and the `order` with NaN last."""
        index: cython.Py_ssize_t
        label: cython.Py_ssize_t
        count: cython.Py_ssize_t = len(order)
        self.zero_rows[:] = self.class_rows
        self.zero_weights[:] = self.class_weights
        negatives: cython.Py_ssize_t = 0
        for index in range(count):
            self.zero_rows[self.row_classes[rows[index]]] -= 1
            self.zero_weights[self.row_classes[rows[index]]] -= self.row_weights[rows[index]]
            negatives += cells[index] < 0
        self.size = 0
        for index in range(count + 1):
            if index == negatives:
                for label in range(self.class_count):
                    if self.zero_rows[label] > 0:
                        self._add(0, label, self.zero_weights[label], self.zero_rows[label])
            if index == count or isnan(cells[order[index]]):
                break
            row: cython.Py_ssize_t = rows[order[index]]
            self._add(cells[order[index]], self.row_classes[row], self.row_weights[row], 1)

    def by_frequency(self, bins: cython.Py_ssize_t) -> list[float]:
        """Cut wherever a bin is nearest to its share of the weight that is left."""
        index: cython.Py_ssize_t
        ahead: cython.double = 0
        for index in range(self.size):
            ahead += self.weights[index]
        target: cython.double = ahead / bins
        count: cython.double = 0
        # The last gap that was passed over, and the count there.
        passed: cython.Py_ssize_t = -1
        count_then: cython.double = 0
        cuts: list[float] = []
        for index in range(self.size - 1):
            count += self.weights[index]
            ahead -= self.weights[index]
            if self.values[index] == self.values[index + 1]:
                continue
            if count < target:
                passed = index
                count_then = count
                continue
            if passed >= 0 and target - count_then < count - target:
                cuts.append(self._gap(passed))
                count -= count_then
                passed = index
                count_then = count
            else:
                cuts.append(self._gap(index))
                passed = -1
                count = 0
            if len(cuts) == bins - 1:
                return cuts
            target = (ahead + count) / (bins - len(cuts))
        if passed >= 0:
            cuts.append(self._gap(passed))
        return cuts

    def by_entropy(self, counts_candidates: cython.bint) -> list[float]:
        """Cut as Fayyad and Irani do. A cut costs the bits to pick a candidate, or else a row."""
        cuts = []
        stretches = [(0, self.size)]
        while stretches:
            start, end = stretches.pop()
            last = self._best_gap(start, end, counts_candidates)
            if last >= 0:
                cuts.append(self._gap(last))
                stretches += [(start, last + 1), (last + 1, end)]
        return sorted(cuts)

    @cython.cfunc
    def _best_gap(
        self, start: cython.Py_ssize_t, end: cython.Py_ssize_t, counts_candidates: cython.bint
    ) -> cython.Py_ssize_t:
        """Give the last item of the lower side, or -1 if no cut repays its description."""
        weight: cython.double = self._tally(self.right, start, end)
        present: cython.int = self._present(self.right)
        if present < 2:
            return -1
        entropy: cython.double = self._entropy(self.right)
        lowest: cython.double = entropy
        best: cython.Py_ssize_t = -1
        candidates: cython.double = 0
        rows: cython.double = self.rows[end - 1]
        index: cython.Py_ssize_t
        self.left[:] = 0
        for index in range(start, end - 1):
            self.left[self.classes[index]] += self.weights[index]
            self.right[self.classes[index]] -= self.weights[index]
            rows += self.rows[index]
            if self.values[index] < self.values[index + 1]:
                candidates += 1
                nats: cython.double = self._less_nats(self._less_nats(0, self.left), self.right)
                if -nats / (weight * _LN_2) < lowest:
                    lowest = -nats / (weight * _LN_2)
                    best = index
        if best < 0:
            return -1
        self._tally(self.left, start, best + 1)
        self._tally(self.right, best + 1, end)
        cost: cython.double = log2(candidates if counts_candidates else rows - 1)
        cost += present * log2(3) if present > _MANY_CLASSES else log2(3.0**present - 2)
        cost -= present * entropy
        cost += self._present(self.left) * self._entropy(self.left)
        cost += self._present(self.right) * self._entropy(self.right)
        return best if entropy - lowest > cost / weight else -1

    @cython.cfunc
    def _add(
        self,
        value: cython.double,
        label: cython.Py_ssize_t,
        weight: cython.double,
        rows: cython.double,
    ) -> cython.void:
        self.values[self.size] = value
        self.classes[self.size] = label
        self.weights[self.size] = weight
        self.rows[self.size] = rows
        self.size += 1

    @cython.cfunc
    def _gap(self, index: cython.Py_ssize_t) -> cython.double:
        return self.values[index] / 2 + self.values[index + 1] / 2

    @cython.cfunc
    def _tally(
        self, counts: cython.double[::1], start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.double:
        index: cython.Py_ssize_t
        total: cython.double = 0
        counts[:] = 0
        for index in range(start, end):
            counts[self.classes[index]] += self.weights[index]
            total += self.weights[index]
        return total

    @cython.cfunc
    def _present(self, counts: cython.double[::1]) -> cython.int:
        label: cython.Py_ssize_t
        present: cython.int = 0
        for label in range(self.class_count):
            present += counts[label] > 0
        return present

    @cython.cfunc
    def _entropy(self, counts: cython.double[::1]) -> cython.double:
        label: cython.Py_ssize_t
        total: cython.double = 0
        for label in range(self.class_count):
            total += counts[label]
        return -self._less_nats(0, counts) / (total * _LN_2) if total > 0 else 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def _less_nats(self, running: cython.double, counts: cython.double[::1]) -> cython.double:
        """Keep one running sum, left to right, since rounding decides ties."""
        label: cython.Py_ssize_t
        total: cython.double = 0
        for label in range(self.class_count):
            running += self._term(counts[label])
            total += counts[label]
        return running - self._term(total)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _term(self, x: cython.double) -> cython.double:
        if 0 <= x < len(self.whole_terms) and x == cython.cast(cython.Py_ssize_t, x):
            return self.whole_terms[cython.cast(cython.Py_ssize_t, x)]
        return x * log(x) if x > 0 else 0
