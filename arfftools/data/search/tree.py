"""Candidates from SciPy's k-d tree, for dense numbers that spread in few directions.

The tree holds the rows under one scale. A query that widens the ranges has another, which changes
each distance by a bounded factor, so the tree is asked for all the rows within that factor.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Flags, Floats, Indices
from arfftools.data.search.distance import Queries, Scale
from arfftools.support.parallel import cores

_LEAF_ROWS = 32
_ROUNDING = 1e-12  # a bound on a distance's error, as a part of the sizes of its points
_GROWTH = 4  # how many times as many rows a query asks for, when it must ask again
_MOST_CANDIDATES = 1024  # past this many near rows, a query is left to the other search
_CANDIDATES_AT_ONCE = 2**22
# What the costs are estimated from: some rows as queries, and a sample of the others.
_PROBES = 16
_SAMPLE_ROWS = 4096
# Nanoseconds for the tree to search a row in the cube around a query's neighbours; for the other
# search to measure any row, by the distance's power; and for that to measure a row again.
_CUBE_ROW_COST = 120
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


class Tree:
    """Rows without gaps, under `scale`. `power` is 2 for Euclidean distance, 1 for Manhattan."""

    def __init__(self, rows: Floats, scale: Scale, power: int) -> None:
        self._power = power
        self._spans = scale.span
        self._is_varied = np.isfinite(scale.span)
        self._sample = slice(None, None, -(-len(rows) // _SAMPLE_ROWS))
        self._centre = rows[self._sample].mean(axis=0)
        self._points = self._scaled(rows)
        self._axes = np.eye(rows.shape[1])
        if power == 2:  # a tree cuts along axes, and turning them changes no Euclidean distance
            sample = self._points[self._sample]
            self._axes = np.linalg.eigh(sample.T @ sample).eigenvectors[:, ::-1]

    def is_cheaper(self, k: int) -> bool:
        """Estimate whether it finds k neighbours faster than measuring every row does."""
        points = self._points
        probes = points[:: -(-len(points) // _PROBES)]
        lengths = np.einsum("ij,ij->i", points, points)
        depth = max(1, (len(points) // _LEAF_ROWS).bit_length())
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
        tree, rows, radius = self._built
        points = self._scaled(block.values) @ self._axes
        stretch = self.stretch(block.scale.span)
        # Weka subtracts a range's lower end, which a query can take far from the rows.
        sizes = np.abs(points) + np.abs(self._scaled(block.scale.low))
        errors = _ROUNDING * (sizes.sum(axis=1) + radius)
        is_left = np.ones(len(points), dtype=bool)
        waiting = np.flatnonzero(np.isfinite(stretch * errors**2))
        waiting = waiting[_kd_tree(points[waiting]).indices]  # near ones in turn, for the cache
        keys = [np.empty(0, dtype=np.intp)]
        asked = k + 1
        while len(waiting) and asked <= _MOST_CANDIDATES:
            if len(waiting) * asked > _CANDIDATES_AT_ONCE:
                break
            distances, places = tree.query(points[waiting], asked, p=self._power, workers=cores())
            reach = (distances[:, k - 1] + errors[waiting]) * stretch[waiting]
            is_near = distances <= reach[:, None]
            is_done = ~is_near[:, -1]
            is_near &= is_done[:, None]
            asking = waiting.repeat(is_near.sum(axis=1))
            neighbours = rows[places[is_near]]
            keys.append(asking * len(rows) + neighbours)
            is_left[waiting[is_done]] = False
            waiting = waiting[~is_done]
            asked *= _GROWTH
        queries, training_rows = np.divmod(np.sort(matrix.stack(keys, axis=0)), len(rows))
        return Candidates(queries, training_rows, is_left)

    @cached_property
    def _built(self) -> tuple[Any, Indices, float]:
        """Give the tree, the row at each of its places, and a bound on the points' lengths."""
        points = self._points @ self._axes
        rows = _kd_tree(points).indices  # with a leaf's rows side by side, it is twice as fast
        radius = float(np.abs(points).max()) * points.shape[1]
        return _kd_tree(points.take(rows, axis=0)), rows, radius

    def _scaled(self, values: Floats) -> Floats:
        return np.asarray((values - self._centre) / self._spans)


def _kd_tree(points: Floats) -> Any:
    from scipy.spatial import KDTree

    return KDTree(points, _LEAF_ROWS, balanced_tree=False)
