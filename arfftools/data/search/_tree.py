# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
# mypy: allow-untyped-decorators
"""Searching the k-d tree that `tree.py` builds, without the GIL. Compiled where possible.

The root is node 1, and node n has the children 2n and 2n + 1. A *sum* is a distance before its root
is taken. A leaf's rows lie column by column, so that one step measures several.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import sqrt

COMPILED = cython.compiled
MOST_LEAF_ROWS = 64

_INFINITY = cython.declare(cython.double, float("inf"))
_MOST_LEVELS = 64


@cython.final
@cython.cclass
class TreeSearcher:
    """Finds the rows within `(the kth nearest's distance + error) * stretch`. One for a thread."""

    lows: cython.float[:, ::1]  # of each node's box
    highs: cython.float[:, ::1]
    leaves: cython.float[:, :, ::1]
    rows: cython.Py_ssize_t[:, ::1]  # of each leaf, with -1 for a spare place
    is_euclidean: cython.bint
    most: cython.Py_ssize_t  # near rows; a query with more is given up
    waiting: cython.Py_ssize_t[::1]  # a stack of nodes, with the sums to their boxes
    waiting_sums: cython.float[::1]
    # The current query.
    point: cython.float[::1]
    error: cython.double
    stretch: cython.double
    least_sums: cython.float[::1]  # the k least so far, ascending
    reach: cython.float  # as a sum
    near_rows: cython.Py_ssize_t[::1]
    near_sums: cython.float[::1]
    near_count: cython.Py_ssize_t

    def __init__(self, arrays: Any, power: int, k: int, most: int) -> None:
        self.lows, self.highs, self.leaves, self.rows = (array.data for array in arrays)
        assert self.rows.shape[1] <= 64  # the room in `_measure`
        self.is_euclidean = power == 2
        self.most = most
        self.waiting = np.empty(_MOST_LEVELS, np.intp).data
        self.waiting_sums = np.empty(_MOST_LEVELS, np.single).data
        self.point = np.empty(self.lows.shape[1], np.single).data
        self.least_sums = np.empty(k, np.single).data
        self.near_rows = np.empty(2 * most + MOST_LEAF_ROWS, np.intp).data
        self.near_sums = np.empty(2 * most + MOST_LEAF_ROWS, np.single).data

    def search(
        self,
        points: cython.float[:, ::1],
        errors: cython.double[::1],
        stretches: cython.double[::1],
        counts: cython.Py_ssize_t[::1],
        found: cython.Py_ssize_t[::1],
    ) -> cython.Py_ssize_t:
        """List each query's near rows in `found`, and count them all.

        A query with too many, or for whose rows there is no room, has the count 0.
        """
        total: cython.Py_ssize_t = 0
        query: cython.Py_ssize_t
        i: cython.Py_ssize_t
        with cython.nogil:
            for query in range(points.shape[0]):
                for i in range(points.shape[1]):
                    self.point[i] = points[query, i]
                self.error = errors[query]
                self.stretch = stretches[query]
                counts[query] = 0
                if self._walk() and total + self.near_count <= found.shape[0]:
                    counts[query] = self.near_count
                    for i in range(self.near_count):
                        found[total + i] = self.near_rows[i]
                    total += self.near_count
        return total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _walk(self) -> cython.bint:
        """Gather the near rows, from the nearer child first. False if they are too many."""
        first_leaf: cython.Py_ssize_t = self.lows.shape[0] // 2
        node: cython.Py_ssize_t
        i: cython.Py_ssize_t
        for i in range(self.least_sums.shape[0]):
            self.least_sums[i] = _INFINITY
        self.reach = _INFINITY
        self.near_count = 0
        self.waiting[0] = 1
        self.waiting_sums[0] = 0
        depth: cython.Py_ssize_t = 1
        while depth:
            depth -= 1
            node = self.waiting[depth]
            if self.waiting_sums[depth] > self.reach:
                continue
            if node >= first_leaf:
                self._measure(node - first_leaf)
                if self.near_count > 2 * self.most and not self._keep_near():
                    return False
                continue
            left: cython.float = self._sum_to_box(2 * node)
            right: cython.float = self._sum_to_box(2 * node + 1)
            self.waiting[depth] = 2 * node + (left <= right)
            self.waiting_sums[depth] = max(left, right)
            self.waiting[depth + 1] = 2 * node + (left > right)
            self.waiting_sums[depth + 1] = min(left, right)
            depth += 2
        return self._keep_near()

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _sum_to_box(self, node: cython.Py_ssize_t) -> cython.float:
        total: cython.float = 0
        column: cython.Py_ssize_t
        for column in range(self.point.shape[0]):
            value: cython.float = self.point[column]
            nearest: cython.float = max(value, self.lows[node, column])
            gap: cython.float = value - min(nearest, self.highs[node, column])
            total += gap * gap if self.is_euclidean else abs(gap)
        return total

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _measure(self, leaf: cython.Py_ssize_t) -> cython.void:
        sums = cython.declare(cython.float[64])
        size: cython.Py_ssize_t = self.rows.shape[1]
        column: cython.Py_ssize_t
        place: cython.Py_ssize_t
        gap: cython.float
        near: cython.int = 0
        for place in range(size):
            sums[place] = 0
        for column in range(self.point.shape[0]):
            value: cython.float = self.point[column]
            if self.is_euclidean:
                for place in range(size):
                    gap = self.leaves[leaf, column, place] - value
                    sums[place] += gap * gap
            else:
                for place in range(size):
                    sums[place] += abs(self.leaves[leaf, column, place] - value)
        for place in range(size):
            near += sums[place] <= self.reach
        for place in range(size if near else 0):
            if sums[place] <= self.reach and self.rows[leaf, place] >= 0:
                self._add(self.rows[leaf, place], sums[place])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _add(self, row: cython.Py_ssize_t, total: cython.float) -> cython.void:
        """List a row that is within reach, and shorten the reach if it is among the k nearest."""
        self.near_rows[self.near_count] = row
        self.near_sums[self.near_count] = total
        self.near_count += 1
        last: cython.Py_ssize_t = self.least_sums.shape[0] - 1
        if total >= self.least_sums[last]:
            return
        place: cython.Py_ssize_t = last
        while place and self.least_sums[place - 1] > total:
            self.least_sums[place] = self.least_sums[place - 1]
            place -= 1
        self.least_sums[place] = total
        kth: cython.double = self.least_sums[last]
        distance: cython.double = sqrt(kth) if self.is_euclidean else kth
        distance = (distance + self.error) * self.stretch
        self.reach = distance * distance if self.is_euclidean else distance

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _keep_near(self) -> cython.bint:
        """Drop the rows that are now out of reach. False if too many are left."""
        kept: cython.Py_ssize_t = 0
        i: cython.Py_ssize_t
        for i in range(self.near_count):
            self.near_rows[kept] = self.near_rows[i]
            self.near_sums[kept] = self.near_sums[i]
            kept += self.near_sums[i] <= self.reach
        self.near_count = kept
        return kept <= self.most
