"""Finding nearest neighbours exactly, at the speed of a matrix product.

A single-precision product gives each distance to within a known error. Rows that it cannot tell
apart are measured again in double precision, term by term in column order, as Weka measures.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from arfftools.data import matrix
from arfftools.data.matrix import Flags, Floats, Indices, Matrix
from arfftools.data.moments import Moments
from arfftools.support import progress
from arfftools.support.parallel import cores, map_ahead, sharing_cores

_ROUNDING = float(np.finfo(np.float32).eps)
_NOISE = 1e-12  # of the exact distances themselves
_GROUP = 16  # training rows that share one minimum in the first sweep
_FEWEST_QUERIES, _MOST_QUERIES = 64, 512  # at once: enough for BLAS, few enough for the cache
_DISTANCES_AT_ONCE = 2**19
_PAIRS_WORTH_THREADS = 10**8


class _Queries(NamedTuple):
    rows: slice
    values: Floats
    low: Floats  # for each value, its column's range at the time that its row is classified
    span: Floats  # infinite where the column is constant, which makes every difference 0


class Neighbours(NamedTuple):
    """Pairs of a query (counted from `rows.start`) and a training row, in ascending order."""

    rows: slice
    queries: Indices
    found: Indices


class Search:
    """`constant_below` is the range under which a column is constant; None turns scaling off."""

    def __init__(self, rows: Matrix, label_counts: Indices, constant_below: float | None) -> None:
        self._rows = rows
        self._count, width = rows.shape
        self._is_nominal: Flags = label_counts >= 0
        self._constant_below = constant_below
        moments = Moments(width).add(rows, np.ones(self._count))
        self._low, self._high = moments.low, moments.high
        # The product covers the columns where a difference is a plain subtraction.
        self._is_linear = (label_counts <= 2) & (moments.known_weight == self._count)
        if constant_below is None:  # its squares are summed ahead, so no query may lack one
            self._is_linear &= ~self._is_nominal
        self._linear = np.flatnonzero(self._is_linear)
        span = self._spans(self._low, self._high)
        self._unit = np.where(np.isinf(span), 1, span)[self._linear]
        self._centre = moments.mean[self._linear] * (not matrix.is_sparse(rows))
        self._by_column = rows.tocsc() if matrix.is_sparse(rows) else np.asfortranarray(rows)
        linear = matrix.take_columns(rows, self._linear)
        with np.errstate(over="ignore", invalid="ignore"):
            cells = matrix.stored(linear) - matrix.per_stored(linear, self._centre)
            cells /= matrix.per_stored(linear, self._unit)
            parts = [
                matrix.with_stored(linear, part).astype(np.float32) for part in (cells, cells**2)
            ]
            if constant_below is None:
                parts[1] = np.asarray(parts[1].sum(axis=1, dtype=float)).reshape(-1, 1)
            self._terms = matrix.stack(parts, axis=1).astype(np.float32)
        summed = (
            np.diff(self._terms.indptr).max() if matrix.is_sparse(rows) else self._terms.shape[1]
        )
        self._error = _ROUNDING * (summed + width - len(self._linear) + 8)

    def nearest(self, queries: Matrix, k: int) -> Iterator[Neighbours]:
        """The k nearest training rows of each query, and all that tie with the last of them."""
        # Whole blocks in parallel beat a parallel product followed by serial sweeps.
        threads = cores() if queries.shape[0] * self._count >= _PAIRS_WORTH_THREADS else 1
        k = min(k, self._count)
        tracking = progress.track("finding neighbours", queries.shape[0])
        with sharing_cores(threads), tracking as advance:
            for found in map_ahead(lambda b: self._search(b, k), self._blocks(queries), threads):
                advance(found.rows.stop - found.rows.start)
                yield found

    def _spans(self, low: Floats, high: Floats) -> Floats:
        if self._constant_below is None:
            return np.ones(low.shape)
        span = high - low
        is_varied = (span > 0) & (span >= self._constant_below)
        return np.where(self._is_nominal, 1, np.where(is_varied, span, np.inf))

    def _blocks(self, queries: Matrix) -> Iterator[_Queries]:
        """Each query widens the ranges for itself and for all after it, as in Weka."""
        width = queries.shape[1]
        step = min(max(_DISTANCES_AT_ONCE // self._count, _FEWEST_QUERIES), _MOST_QUERIES)
        low, high = self._low[None, :], self._high[None, :]
        for rows in matrix.row_slices(queries.shape[0], width, min(step * width, 2**18)):
            values = matrix.dense(queries[rows])
            low, high = (np.broadcast_to(edge[-1], values.shape) for edge in (low, high))
            if self._constant_below is None:
                yield _Queries(
                    rows, values, np.broadcast_to(0.0, values.shape), self._spans(low, high)
                )
                continue
            moving = np.flatnonzero(((values < low) | (values > high)).any(axis=0))
            low, high = low.copy(), high.copy()
            low[:, moving] = np.fmin.accumulate(np.fmin(values[:, moving], low[:, moving]))
            high[:, moving] = np.fmax.accumulate(np.fmax(values[:, moving], high[:, moving]))
            yield _Queries(rows, values, np.where(np.isinf(low), 0, low), self._spans(low, high))

    def _search(self, block: _Queries, k: int) -> Neighbours:
        with np.errstate(over="ignore", invalid="ignore"):
            queries, found = self._candidates(block, k)
            # Exactly k candidates need no second look.
            is_kept = np.bincount(queries)[queries] == k
            doubtful = np.flatnonzero(~is_kept)
            if len(doubtful):
                asking = queries[doubtful]
                distances = self._exact(block, asking, found[doubtful])
                ranked = distances[np.lexsort((distances, asking))]
                is_kept[doubtful] = ~(distances > ranked[np.searchsorted(asking, asking) + k - 1])
        return Neighbours(block.rows, queries[is_kept], found[is_kept])

    def _candidates(self, block: _Queries, k: int) -> tuple[Indices, Indices]:
        group = _GROUP if self._count >= 4 * _GROUP * k else 1
        groups = -(-self._count // group)
        rough = np.empty((len(block.values), group * groups), dtype=np.float32)
        rough[:, self._count :] = np.inf
        own = self._estimate(block, rough[:, : self._count])
        grouped = rough.reshape(len(rough), group, groups)
        least = grouped.min(axis=1)
        kth = least.min(axis=1) if k == 1 else np.partition(least, k - 1, axis=1)[:, k - 1]
        # A near row is no longer than the query plus its distance, which bounds the error.
        bound = (kth + self._error * (5 * own + 4 * np.maximum(kth + own, 0)) + _NOISE)[:, None]
        bound[np.isinf(bound)] = np.nan
        # Asked as "not farther", so that after an overflow every row is a candidate.
        queries, columns = np.nonzero(~(least > bound))
        pairs, members = np.nonzero(~(grouped[queries, :, columns] > bound[queries]))
        queries, found = queries[pairs], members * groups + columns[pairs]
        order = np.lexsort((found, queries))
        order = order[found[order] < self._count]
        return queries[order], found[order]

    def _estimate(self, block: _Queries, rough: Any) -> Floats:
        """Fill `rough` with squared distances, less each query's own term, which is returned."""
        gaps = np.isnan(block.values)
        linear, spans, linear_gaps = (
            matrix.take_columns(part, self._linear) for part in (block.values, block.span, gaps)
        )
        scaled = np.where(linear_gaps, 0, (linear - self._centre) / self._unit)
        weights = np.where(linear_gaps, 0, (self._unit / spans) ** 2)
        of_squares = np.ones((len(scaled), 1)) if self._constant_below is None else weights
        factors = np.hstack([-2 * weights * scaled, of_squares], dtype=np.float32)
        if matrix.is_sparse(self._terms):
            rough[:] = (self._terms @ factors.T).T
        else:
            np.matmul(factors, self._terms.T, out=rough)
        for column in np.flatnonzero(~self._is_linear | gaps.any(axis=0)).tolist():
            rows: Any = np.flatnonzero(gaps[:, column]) if self._is_linear[column] else slice(None)
            cells = matrix.column(self._by_column, column)
            value, low, span = (part[rows, column, None] for part in block[1:])
            rough[rows] += (
                cells != value if self._is_nominal[column] else _squares(cells, value, low, span)
            )
        return np.asarray((weights * scaled**2).sum(axis=1))

    def _exact(self, block: _Queries, queries: Indices, found: Indices) -> Floats:
        distances = np.empty(len(queries))
        for part in matrix.row_slices(len(queries), self._rows.shape[1], 2**16):
            cells = matrix.dense(self._rows[found[part]])
            values, low, span = (array[queries[part]] for array in block[1:])
            terms = _squares(cells, values, low, span)
            if self._is_nominal.any():
                terms = np.where(self._is_nominal, cells != values, terms)
            distances[part] = np.cumsum(terms, axis=1)[:, -1]  # `sum` would add in another order
        return distances


def _squares(cells: Floats, values: Floats, low: Floats, span: Floats) -> Floats:
    """Squared differences of numbers. A missing one is as far away as the range allows."""
    ours, theirs = (values - low) / span, (cells - low) / span
    differences = ours - theirs
    gaps = np.isnan(differences)
    if gaps.any():
        known = np.fmax(ours, theirs)
        differences = np.where(
            gaps, np.nan_to_num(np.maximum(known, 1 - known), nan=1), differences
        )
    return np.asarray(differences * differences)
