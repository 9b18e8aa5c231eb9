"""Candidates from a k-d tree, for dense numbers that spread in few directions.

The tree holds the rows under one scale. A query that widens the ranges has another, which changes
each distance by a bounded factor, so the tree is asked for all the rows within that factor.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Flags, Floats, Indices
from arfftools.data.search import _tree
from arfftools.data.search.distance import Queries, Scale
from arfftools.support.parallel import cores, map_ahead

Singles = NDArray[np.single]

_ROWS_A_STEP = 4  # that the processor measures at once
_ROWS_TO_CHOOSE_A_CUT = 16
_FEW_COLUMNS = 4  # in which a tree always wins
_SINGLE_ROUNDING = 4 * float(np.finfo(np.single).eps)  # of a coordinate, or of a sum's term
_ROUNDING = 1e-12  # a bound on a distance's error, as a part of the sizes of its points
_MOST_CANDIDATES = 1024  # past this many near rows, a query is left to the other search
_QUERIES_AT_ONCE = 2**11
_CANDIDATES_AT_ONCE = 2**18
# What the costs are estimated from: some rows as queries, and a sample of the others.
_PROBES = 16
_SAMPLE_ROWS = 4096
# Nanoseconds for the tree to search a row in the cube around a query's neighbours; for the other
# search to measure any row, by the distance's power; and for that to measure a row again.
_CUBE_ROW_COST = 15
_ROW_COSTS = {1: 5.0, 2: 0.3}
_SECOND_LOOK_COST = 200
_BLIND_PART = 5e-5  # of a query's squared length: single precision cannot tell such rows apart


class Candidates(NamedTuple):
    """Pairs of a query and a training row, ascending, and the queries that are left without."""

    queries: Indices
    training_rows: Indices
    is_left: Flags

    def of(self, part: slice) -> "Candidates":
        """Take a run of the queries, counted from its start."""
        pairs = slice(*np.searchsorted(self.queries, [part.start, part.stop]))
        queries = self.queries[pairs] - part.start
        return Candidates(queries, self.training_rows[pairs], self.is_left[part])


class _Boxes(NamedTuple):
    """The tree, as `_tree.TreeSearcher` takes it."""

    lows: Singles
    highs: Singles
    leaves: Singles
    rows: Indices


class Tree:
    """Rows without gaps, under `scale`. `power` is 2 for Euclidean distance, 1 for Manhattan."""

    def __init__(self, rows: Floats, scale: Scale, power: int) -> None:
        self._power = power
        self._spans = scale.span
        self._is_varied = np.isfinite(scale.span)
        self._sample = slice(None, None, -(-len(rows) // _SAMPLE_ROWS))
        self._centre = np.sort(rows[self._sample], axis=0)[len(rows[self._sample]) // 2]
        self._points = self._scaled(rows)
        self._axes = np.eye(rows.shape[1])
        if power == 2:  # a tree cuts along axes, and turning them changes no Euclidean distance
            sample = self._points[self._sample]
            self._axes = np.linalg.eigh(sample.T @ sample).eigenvectors[:, ::-1]

    def is_cheaper(self, k: int) -> bool:
        """Estimate whether it finds k neighbours faster than measuring every row does."""
        if not _tree.COMPILED:
            return False
        points = self._points
        if points.shape[1] <= _FEW_COLUMNS:
            return True
        probes = points[:: -(-len(points) // _PROBES)]
        lengths = matrix.squared_lengths(points)
        depth = max(1, (len(points) // _tree.MOST_LEAF_ROWS).bit_length())
        cut_axes = self._axes[:, :depth]  # no path down the tree cuts along more
        turned = np.ascontiguousarray((points[self._sample] @ cut_axes).T)
        saved = 0.0
        for probe, products in zip(probes, probes @ points.T, strict=True):
            squares = lengths - 2 * products + probe @ probe
            last = min(k, len(points) - 1)  # the nearest is the probe itself
            kth = max(np.partition(squares, last)[last], 0)
            blind = np.count_nonzero(squares <= kth + _BLIND_PART * (probe @ probe))
            offsets = np.abs(turned - (probe @ cut_axes)[:, None]).max(axis=0)
            in_cube = len(points) * (np.count_nonzero(offsets**2 <= kth) - 1) / len(offsets)
            saved += len(points) * _ROW_COSTS[self._power] + blind * _SECOND_LOOK_COST
            saved -= in_cube * _CUBE_ROW_COST
        return saved > 0

    def stretch(self, spans: Floats) -> Floats:
        """Bound the factor by which these ranges change the ratio of two distances.

        It is infinite if they make a constant column count, or one that counted constant.
        """
        ratios = spans[..., self._is_varied] / self._spans[self._is_varied]
        is_alike = (np.isfinite(spans) == self._is_varied).all(axis=-1)
        factors = ratios.max(axis=-1, initial=0) / ratios.min(axis=-1, initial=np.inf)
        return np.where(is_alike, factors, np.inf)

    @np.errstate(over="ignore", invalid="ignore")  # such a query is left
    def candidates(self, block: Queries, k: int) -> Candidates:
        """Find pairs that include each query's k nearest rows, and all that tie with the last."""
        boxes, radius = self._built
        points = self._scaled(block.values) @ self._axes
        stretch = self.stretch(block.scale.span)
        # Weka subtracts a range's lower end, which a query can take far from the rows.
        sizes = np.abs(points) + np.abs(self._scaled(block.scale.low))
        errors = _ROUNDING * (sizes.sum(axis=1) + radius)
        # The tree works in single precision, and in units of the radius, so that nothing overflows.
        errors = (errors + _SINGLE_ROUNDING * np.abs(points).sum(axis=1)) / radius
        stretch *= 1 + _SINGLE_ROUNDING * (points.shape[1] + 2)
        singles = (points / radius).astype(np.single)
        is_left = np.ones(len(points), dtype=bool)
        waiting = np.flatnonzero(np.isfinite(stretch) & (errors < 1))
        if k > _MOST_CANDIDATES or not len(waiting):
            return Candidates(waiting[:0], waiting[:0], is_left)
        places = _arranged(singles[waiting]).ravel()  # near ones in turn, for the cache
        waiting = waiting[places[places < len(waiting)]]

        def search(part: slice) -> Indices:
            """Give the pairs of these queries, each as one number."""
            asking = waiting[part]
            counts = np.empty(len(asking), np.intp)
            rows = np.empty(_CANDIDATES_AT_ONCE, np.intp)
            given = (singles[asking], errors[asking], stretch[asking], counts, rows)
            searcher = _tree.TreeSearcher(boxes, self._power, k, _MOST_CANDIDATES)
            total = searcher.search(*(array.data for array in given))
            return np.asarray(asking.repeat(counts) * len(self._points) + rows[:total])

        part_size = min(_QUERIES_AT_ONCE, _CANDIDATES_AT_ONCE // (2 * k))
        pairs = list(map_ahead(search, matrix.row_slices(len(waiting), 1, part_size), cores()))
        queries, training_rows = np.divmod(np.sort(np.concatenate(pairs)), len(self._points))
        is_left[queries] = False
        return Candidates(queries, training_rows, is_left)

    @cached_property
    def _built(self) -> tuple[_Boxes, float]:
        """Give the tree, and a bound on the points' lengths."""
        points = self._points @ self._axes
        radius = float(np.abs(points).max()) * points.shape[1] or 1.0
        return _boxes_around((points / radius).astype(np.single)), radius

    def _scaled(self, values: Floats) -> Floats:
        return np.asarray((values - self._centre) / self._spans)


def _arranged(points: Singles) -> Indices:
    """Halve the rows again and again, where they vary most. Gives a line of rows for each leaf.

    The lines are equally long. A number past the last row stands in for the row that it wraps to.
    """
    levels = max(0, (len(points) - 1) // _tree.MOST_LEAF_ROWS).bit_length()
    steps = -(-len(points) // (_ROWS_A_STEP << levels))
    nodes = np.arange(steps * _ROWS_A_STEP << levels)[None]
    columns = points.T.take(nodes[0], axis=1, mode="wrap")
    for _ in range(levels):
        sample = columns[:, nodes[:, :: -(-nodes.shape[1] // _ROWS_TO_CHOOSE_A_CUT)].T]
        cuts = sample.var(axis=1).argmax(axis=0)
        keys = columns.take(nodes + cuts[:, None] * columns.shape[1])
        order = keys.argpartition(nodes.shape[1] // 2, axis=1)
        nodes = np.take_along_axis(nodes, order, axis=1).reshape(2 * len(nodes), -1)
    return nodes


def _boxes_around(points: Singles) -> _Boxes:
    leaves = _arranged(points)
    by_place = points.take(leaves.T, axis=0, mode="wrap")
    lows, highs = np.zeros((2, 2 * len(leaves), points.shape[1]), np.single)
    first = len(leaves)  # the number of a level's first node, and how many it has
    lows[first:] = by_place.min(axis=0)
    highs[first:] = by_place.max(axis=0)
    while first > 1:
        left = slice(first, 2 * first, 2)
        right = slice(first + 1, 2 * first, 2)
        lows[first // 2 : first] = np.minimum(lows[left], lows[right])
        highs[first // 2 : first] = np.maximum(highs[left], highs[right])
        first //= 2
    by_leaf = np.ascontiguousarray(by_place.transpose(1, 2, 0))
    return _Boxes(lows, highs, by_leaf, np.where(leaves < len(points), leaves, -1))
