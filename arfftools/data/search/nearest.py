"""The search itself.

A single-precision product gives each distance to within a known error. Rows that it cannot tell
apart are measured again as Weka measures.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Flags, Floats, Indices, Matrix
from arfftools.data.search.distance import Queries, Scale, exact, manhattan_candidates
from arfftools.data.search.product import GROUP, Factors, Product, aligned
from arfftools.data.search.terms import Terms
from arfftools.data.statistics.moments import Moments, Ranges, times_power_of_2
from arfftools.support import progress
from arfftools.support.parallel import cores, map_ahead, sharing_cores

# Enough queries to repay making a product's terms; few enough that most ranges hold still.
_QUERIES_A_PRODUCT = 4096
# In a block. The larger it is, the less often threads hand each other the GIL.
_FEWEST_QUERIES = 64
_MOST_QUERIES = 1024
_DISTANCES_A_BLOCK = 10**7  # they may all tie, and each then takes some 50 bytes
_VALUES_A_BLOCK = 2**18
_DISTANCES_IN_CACHE = 2**17
_FEWEST_GROUPS = 16  # in a tile, to be worth a call to BLAS
_MOST_TERMS_IN_CACHE = 120  # with more, one large product is faster than many small ones
_SINGLE_PAIR_COST = 40  # of a distance on its own, against one of a whole product
_PAIRS_WORTH_THREADS = 5 * 10**7
_SAFE_EXPONENT = 330


class Neighbours(NamedTuple):
    """Pairs of a query (counted from `rows.start`) and a training row, in ascending order."""

    rows: slice
    queries: Indices
    training_rows: Indices
    distances: Floats | None = None  # squared, if they are Euclidean

    def where(self, is_kept: Flags) -> "Neighbours":
        distances = None if self.distances is None else self.distances[is_kept]
        return Neighbours(self.rows, self.queries[is_kept], self.training_rows[is_kept], distances)

    def within(self, k: int) -> "Neighbours":
        """Keep each query's k nearest, and all that tie with the last, if they are measured."""
        return self.within_each([k])[0]

    def within_each(self, ks: Sequence[int]) -> list["Neighbours"]:
        """Give `within` for each of these, from one sort."""
        if self.distances is None:
            return [self] * len(ks)
        return [self.where(is_kept) for is_kept in _is_within(ks, self.queries, self.distances)]


class Search:
    """The training rows, ready to be searched.

    `constant_below` and `sees_small` are as for `Scale.of`. `power` is 2 for Euclidean distance,
    and 1 for Manhattan.
    """

    def __init__(
        self,
        rows: Matrix,
        label_counts: Indices,
        constant_below: float | None,
        power: int = 2,
        sees_small: bool = False,
    ) -> None:
        self._power = power
        self._count = rows.shape[0]
        self._is_nominal: Flags = label_counts >= 0
        self._constant_below = constant_below
        self._sees_small = sees_small
        self._exponents = _safe_exponents(rows, ~self._is_nominal & (constant_below is None))
        self._rows = rows = times_power_of_2(rows, self._exponents)
        seen = Moments(rows.shape[1]).add(rows, np.ones(self._count))
        self._low = seen.low
        self._high = seen.high
        self._terms = Terms(rows, label_counts, seen, self._scale(seen.low, seen.high))

    def nearest(
        self, queries: Matrix, k: int, measure: bool = False, is_running: bool = False
    ) -> Iterator[Neighbours]:
        """Find the k nearest training rows of each query, and all that tie with the last.

        With `measure`, they come with their distances. A query widens the training ranges for
        itself and, if they are running ones, as in Weka, for all the queries after it.
        """
        # Whole blocks in parallel beat a parallel product followed by serial sweeps.
        threads = cores() if queries.shape[0] * self._count >= _PAIRS_WORTH_THREADS else 1
        k = min(k, self._count)
        tracking = progress.track("finding neighbours", queries.shape[0])
        with sharing_cores(threads), tracking as advance:
            blocks = self._blocks(times_power_of_2(queries, self._exponents), is_running)
            for neighbours in map_ahead(
                lambda pair: self._search(*pair, k, measure), blocks, threads
            ):
                advance(neighbours.rows.stop - neighbours.rows.start)
                yield neighbours

    def _scale(self, low: Floats, high: Floats) -> Scale:
        return Scale.of(low, high, self._constant_below, self._sees_small)

    def _blocks(self, queries: Matrix, is_running: bool) -> Iterator[tuple[Product, Queries]]:
        """Cut the queries into blocks, each with its product and with the scale of every value."""
        is_scaled = self._constant_below is not None
        count, width = queries.shape
        block_rows = _MOST_QUERIES
        while block_rows > _FEWEST_QUERIES and block_rows * self._count > _DISTANCES_A_BLOCK:
            block_rows //= 2
        block_cells = min(block_rows * width, _VALUES_A_BLOCK)
        low = self._low.copy()
        high = self._high.copy()
        for run in matrix.row_slices(count, 1, _QUERIES_A_PRODUCT):
            asked = queries[run]
            seen = Ranges(width)
            seen.widen(asked)
            is_moving = ((seen.low < low) | (seen.high > high)) & ~self._is_nominal & is_scaled
            moving = np.flatnonzero(is_moving)
            has_gaps = matrix.missing_counts(asked) > 0
            steady = self._scale(low, high)
            product = Product(self._terms, steady if is_scaled else None, is_moving, has_gaps)
            for part in matrix.row_slices(asked.shape[0], width, block_cells):
                rows = slice(run.start + part.start, run.start + part.stop)
                values = matrix.dense(queries[rows])
                lows = np.fmin(values[:, moving], low[moving])
                highs = np.fmax(values[:, moving], high[moving])
                if is_running:
                    lows = np.fmin.accumulate(lows)
                    highs = np.fmax.accumulate(highs)
                    low[moving] = lows[-1]
                    high[moving] = highs[-1]
                scale = Scale(*(row[None].repeat(len(values), axis=0) for row in steady))
                scale.low[:, moving], scale.span[:, moving] = self._scale(lows, highs)
                yield product, Queries(rows, values, scale)

    def _search(self, product: Product, block: Queries, k: int, measure: bool) -> Neighbours:
        with np.errstate(over="ignore", invalid="ignore"):
            if self._power == 1:
                queries, candidates = manhattan_candidates(self._rows, self._is_nominal, block, k)
            else:
                queries, candidates, rough = self._candidates(product, block, k)
            if measure or self._power == 1:
                distances = exact(
                    self._rows, self._is_nominal, block, queries, candidates, self._power
                )
                return Neighbours(block.rows, queries, candidates, distances).within(k)
            # Exactly k candidates need no second look.
            is_kept = np.bincount(queries)[queries] == k
            ambiguous = np.flatnonzero(~is_kept)
            if len(ambiguous):
                asking = queries[ambiguous]
                distances = rough[ambiguous]
                if not self._is_nominal.all():
                    pairs = asking, candidates[ambiguous]
                    distances = exact(self._rows, self._is_nominal, block, *pairs, self._power)
                is_kept[ambiguous] = _is_within([k], asking, distances)[0]
        return Neighbours(block.rows, queries[is_kept], candidates[is_kept])

    def _candidates(self, product: Product, block: Queries, k: int) -> tuple[Indices, Indices, Any]:
        """Find pairs that include all the neighbours, ascending, with their rough distances.

        The rows fall into groups, and only a group whose nearest row is in reach is looked into.
        """
        factors = product.factors(block)
        rough = None
        members = GROUP if self._count >= 4 * GROUP * k else 1
        groups = product.height // members
        is_tall = self._count > 4 * GROUP * k * _SINGLE_PAIR_COST  # a second look will cost little
        is_narrow = product.rows.shape[1] <= _MOST_TERMS_IN_CACHE and not self._terms.is_sparse
        if is_tall and is_narrow and factors.is_complete:
            least = _least_of_groups(product, factors)
        else:
            rough = product.whole(block, factors)
            least = rough.reshape(members, groups, -1).min(axis=0)
        kth = least.min(axis=0) if k == 1 else np.partition(least, k - 1, axis=0)[k - 1]
        reach = np.nextafter(product.reach(factors, kth).astype(np.float32), np.float32(np.inf))
        # Asked as "not farther", so that after an overflow every row is a candidate.
        firsts, queries = np.divmod(np.flatnonzero(~(least > reach)), len(reach))
        rows = firsts[:, None] + groups * np.arange(members)
        if rough is None and len(rows) * _SINGLE_PAIR_COST < least.size:
            rough = product.of_pairs(factors, queries, rows)
        else:
            rough = product.whole(block, factors) if rough is None else rough
            rough = rough[rows, queries[:, None]]
        is_near = ~(rough > reach[queries, None]) & (rows < self._count)
        queries = queries.repeat(is_near.sum(axis=1))
        candidates = rows[is_near]
        order = np.argsort(queries * self._count + candidates)
        return queries[order], candidates[order], rough[is_near][order]


def _is_within(ks: Sequence[int], queries: Indices, distances: Floats) -> Flags:
    """Tell, for each k, if a pair is as near as its query's kth nearest. `queries` ascends."""
    ranked = distances[np.lexsort((distances, queries))]
    counts = np.bincount(queries)
    kth = np.cumsum(counts) - np.maximum(counts - np.array(ks)[:, None], 0) - 1
    return np.asarray(~(distances > ranked[kth[:, queries]]))


def _least_of_groups(product: Product, factors: Factors) -> Any:
    """Find each group's least rough distance. The distances never leave the cache."""
    rows = product.rows.reshape(GROUP, -1, product.rows.shape[1])
    groups = rows.shape[1]
    queries = factors.columns.shape[1]
    least = aligned(groups, queries)
    step = max(_FEWEST_GROUPS, _DISTANCES_IN_CACHE // (GROUP * queries))
    tile = aligned(GROUP, step, queries)
    for start in range(0, groups, step):
        some = rows[:, start : start + step]
        rough = np.matmul(some, factors.columns, out=tile[:, : some.shape[1]])
        np.minimum.reduce(rough, axis=0, out=least[start : start + step])
    return least


def _safe_exponents(rows: Matrix, is_unscaled: Flags) -> Indices:
    """Choose one power of 2 that lets the unscaled columns be squared. Nearly always 0."""
    if not is_unscaled.any():
        return np.zeros(len(is_unscaled), np.intp)
    cells = matrix.stored(matrix.take_columns(rows, np.flatnonzero(is_unscaled)))
    _, exponent = np.frexp(np.nanmax(np.abs(cells), initial=0))
    safe_exponent = np.clip(exponent, -_SAFE_EXPONENT, _SAFE_EXPONENT)
    return np.where(is_unscaled, safe_exponent - exponent, 0)
