"""The search itself.

A product of matrices, or a tree where that is cheaper, gives each distance to within a known
error. Rows that it cannot tell apart are measured again as Weka measures.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Flags, Floats, Indices, Matrix
from arfftools.data.search.distance import Moved, Queries, Scale, exact, manhattan_candidates
from arfftools.data.search.groups import least_of_groups
from arfftools.data.search.product import GROUP, Product, SparseProduct
from arfftools.data.search.sparse import exact_sparse
from arfftools.data.search.terms import Terms
from arfftools.data.search.tree import Candidates, Tree
from arfftools.data.statistics.moments import Moments, Ranges, times_power_of_2
from arfftools.support import progress
from arfftools.support.parallel import cores, map_ahead, sharing_cores

# Enough queries to repay making a product's terms; few enough that most ranges hold still.
_QUERIES_A_PRODUCT = 4096
# In a block. The larger it is, the less often threads hand each other the GIL.
_FEWEST_QUERIES = 64
_MOST_QUERIES = 1024
_MOST_SCALED_SPARSE_QUERIES = 128  # each gets a scale for every column that any of them widens
_DISTANCES_A_BLOCK = 10**7  # they may all tie, and each then takes some 50 bytes
_VALUES_A_BLOCK = 2**18
_MOST_TERMS_IN_CACHE = 120  # with more, one large product is faster than many small ones
_SINGLE_PAIR_COST = 40  # of a distance on its own, against one of a whole product
_PAIRS_WORTH_THREADS = 5 * 10**7
_SAFE_EXPONENT = 330
# Enough to repay trying a tree, by the distance's power, and to repay building it.
_PAIRS_WORTH_A_TREE = {1: 10**7, 2: 10**8}
_QUERIES_WORTH_A_TREE = 2000
_MOST_TREE_COLUMNS = 100
_QUERIES_A_TREE_RUN = 2**15
_MOST_STRETCH = 1.25  # past this, the ranges have moved enough to repay a new tree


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


class _Block(NamedTuple):
    """Queries that one thread searches for, with the candidates that a tree found for them."""

    queries: Queries
    product: Callable[[], Product]  # made only if it is needed
    from_tree: Candidates | None = None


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
        self._label_counts = label_counts
        self._seen = Moments(rows.shape[1]).add(rows, np.ones(self._count))
        has_gaps = (self._seen.known_weight < self._count).any()
        self._is_plain = not has_gaps and not self._is_nominal.any()
        self._tree: Tree | None = None

    @cached_property
    def _terms(self) -> Terms:
        seen = self._seen
        return Terms(self._rows, self._label_counts, seen, self._scale(seen.low, seen.high))

    @cached_property
    def _sparse_product(self) -> Product:
        return SparseProduct(self._terms)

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
        queries = times_power_of_2(queries, self._exponents)
        search = partial(self._search, k=k, measure=measure)
        with sharing_cores(threads), tracking as advance:
            for neighbours in map_ahead(search, self._blocks(queries, k, is_running), threads):
                advance(neighbours.rows.stop - neighbours.rows.start)
                yield neighbours

    def _scale(self, low: Floats, high: Floats) -> Scale:
        return Scale.of(low, high, self._constant_below, self._sees_small)

    def _blocks(self, queries: Matrix, k: int, is_running: bool) -> Iterator[_Block]:
        """Choose how to search, and cut the queries into blocks for it."""
        width = queries.shape[1]
        block_rows = _MOST_QUERIES
        while block_rows > _FEWEST_QUERIES and block_rows * self._count > _DISTANCES_A_BLOCK:
            block_rows //= 2
        if self._stay_sparse(queries):
            yield from self._sparse_blocks(queries, is_running, block_rows)
            return
        if not self._has_cheaper_tree(queries, k):
            block_rows = min(block_rows, max(1, _VALUES_A_BLOCK // width))
            for block in self._scaled_blocks(queries, is_running, _QUERIES_A_PRODUCT, block_rows):
                block.product()  # here, so that no two threads make it
                yield block
            return
        run_rows = _QUERIES_A_TREE_RUN
        for run in self._scaled_blocks(queries, is_running, run_rows, run_rows):
            yield from self._with_tree_candidates(run, k, block_rows)

    def _stay_sparse(self, queries: Matrix) -> bool:
        """Tell whether a `SparseProduct` serves."""
        is_sparse = matrix.is_sparse(self._rows) and matrix.is_sparse(queries)
        is_plain_distance = self._is_plain and self._power == 2
        return is_sparse and is_plain_distance and not np.isnan(queries.data).any()

    def _sparse_blocks(
        self, queries: Matrix, is_running: bool, block_rows: int
    ) -> Iterator[_Block]:
        """Give each column its scale, and each value its own only where the range moves."""
        product = self._sparse_product
        if self._constant_below is not None:
            block_rows = min(block_rows, _MOST_SCALED_SPARSE_QUERIES)
        low = self._seen.low.copy()
        high = self._seen.high.copy()
        for rows in matrix.row_slices(queries.shape[0], 1, block_rows):
            values = queries[rows]
            steady = self._scale(low, high)
            moving = np.flatnonzero(self._is_moving(values, low, high))
            moved = None
            if len(moving):
                cells = matrix.dense(values[:, moving])
                moved = Moved(moving, self._widened(cells, moving, low, high, is_running))
            yield _Block(Queries(rows, values, steady, moved), lambda: product)

    def _is_moving(self, queries: Matrix, low: Floats, high: Floats) -> Flags:
        """Tell which columns' scales these queries change."""
        if self._constant_below is None:
            return np.zeros(len(low), dtype=bool)
        seen = Ranges(len(low))
        seen.widen(queries)
        return ((seen.low < low) | (seen.high > high)) & ~self._is_nominal

    def _widened(
        self, cells: Floats, columns: Indices, low: Floats, high: Floats, is_running: bool
    ) -> Scale:
        """Give each cell of these columns its scale. Running ranges are widened in place."""
        lows = np.fmin(cells, low[columns])
        highs = np.fmax(cells, high[columns])
        if is_running:
            lows = np.fmin.accumulate(lows)
            highs = np.fmax.accumulate(highs)
            low[columns] = lows[-1]
            high[columns] = highs[-1]
        return self._scale(lows, highs)

    def _has_cheaper_tree(self, queries: Matrix, k: int) -> bool:
        count, width = queries.shape
        if not self._is_plain or matrix.is_sparse(self._rows) or width > _MOST_TREE_COLUMNS:
            return False
        if self._seen.exponents.any():  # the tree's own sums might overflow
            return False
        is_large = count * self._count >= _PAIRS_WORTH_A_TREE[self._power]
        if self._tree is None and is_large and count >= _QUERIES_WORTH_A_TREE:
            tree = Tree(self._rows, self._scale(self._seen.low, self._seen.high), self._power)
            self._tree = tree if tree.is_cheaper(k) else None
        return self._tree is not None

    def _scaled_blocks(
        self, queries: Matrix, is_running: bool, run_rows: int, block_rows: int
    ) -> Iterator[_Block]:
        """Give every value its scale. The blocks of a run share a product."""
        low = self._seen.low.copy()
        high = self._seen.high.copy()
        for run in matrix.row_slices(queries.shape[0], 1, run_rows):
            asked = queries[run]
            is_moving = self._is_moving(asked, low, high)
            moving = np.flatnonzero(is_moving)
            has_gaps = matrix.missing_counts(asked) > 0
            steady = self._scale(low, high)
            product = cache(partial(self._product, steady, is_moving, has_gaps))
            for part in matrix.row_slices(asked.shape[0], 1, block_rows):
                rows = slice(run.start + part.start, run.start + part.stop)
                values = matrix.dense(queries[rows])
                widened = self._widened(values[:, moving], moving, low, high, is_running)
                scale = Scale(*(row[None].repeat(len(values), axis=0) for row in steady))
                scale.low[:, moving], scale.span[:, moving] = widened
                yield _Block(Queries(rows, values, scale), product)

    def _product(self, steady: Scale, is_moving: Flags, has_gaps: Flags) -> Product:
        scale = None if self._constant_below is None else steady
        return Product(self._terms, scale, is_moving, has_gaps)

    @np.errstate(over="ignore", invalid="ignore")
    def _tree_for(self, run: Queries) -> Tree:
        """Give the tree, made anew if running ranges have left it behind."""
        assert self._tree is not None
        typical = run.scale.at(len(run.values) // 2)
        if self._tree.stretch(typical.span) > _MOST_STRETCH:
            self._tree = Tree(self._rows, typical, self._power)
        return self._tree

    def _with_tree_candidates(self, run: _Block, k: int, most_left: int) -> Iterator[_Block]:
        """Ask the tree, and cut the run so that no block has many queries that it left."""
        queries = run.queries
        candidates = self._tree_for(queries).candidates(queries, k)
        cuts = np.flatnonzero(candidates.is_left)[most_left::most_left].tolist()
        for start, stop in pairwise([0, *cuts, len(queries.values)]):
            part = slice(start, stop)
            rows = slice(queries.rows.start + start, queries.rows.start + stop)
            yield _Block(queries.at(part)._replace(rows=rows), run.product, candidates.of(part))

    @np.errstate(over="ignore", invalid="ignore")
    def _search(self, block: _Block, k: int, measure: bool) -> Neighbours:
        rows = block.queries.rows
        queries, candidates, rough = self._all_candidates(block, k)
        if measure or self._power == 1:
            distances = self._exact(block.queries, queries, candidates)
            return Neighbours(rows, queries, candidates, distances).within(k)
        # Exactly k candidates need no second look.
        is_kept = np.bincount(queries)[queries] == k
        ambiguous = np.flatnonzero(~is_kept)
        if len(ambiguous):
            asking = queries[ambiguous]
            if self._is_nominal.all():
                distances = rough[ambiguous]
            else:
                distances = self._exact(block.queries, asking, candidates[ambiguous])
            is_kept[ambiguous] = _is_within([k], asking, distances)[0]
        return Neighbours(rows, queries[is_kept], candidates[is_kept])

    def _exact(self, block: Queries, queries: Indices, candidates: Indices) -> Floats:
        if matrix.is_sparse(block.values):
            return exact_sparse(self._rows, block, queries, candidates)
        return exact(self._rows, self._is_nominal, block, queries, candidates, self._power)

    def _all_candidates(self, block: _Block, k: int) -> tuple[Indices, Indices, Any]:
        """Find pairs that include all the neighbours, ascending, and any rough distances."""
        if block.from_tree is None:
            if self._power == 1:
                return *manhattan_candidates(self._rows, self._is_nominal, block.queries, k), None
            return self._candidates(block.product(), block.queries, k)
        queries, candidates, is_left = block.from_tree
        left = np.flatnonzero(is_left)
        if not len(left):
            return queries, candidates, None
        places, more, _ = self._all_candidates(_Block(block.queries.at(left), block.product), k)
        queries = np.append(queries, left[places])
        order = np.argsort(queries, kind="stable")
        return queries[order], np.append(candidates, more)[order], None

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
            least = least_of_groups(product, factors)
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


def _safe_exponents(rows: Matrix, is_unscaled: Flags) -> Indices:
    """Choose one power of 2 that lets the unscaled columns be squared. Nearly always 0."""
    if not is_unscaled.any():
        return np.zeros(len(is_unscaled), np.intp)
    cells = matrix.stored(matrix.take_columns(rows, np.flatnonzero(is_unscaled)))
    _, exponent = np.frexp(np.nanmax(np.abs(cells), initial=0))
    safe_exponent = np.clip(exponent, -_SAFE_EXPONENT, _SAFE_EXPONENT)
    return np.where(is_unscaled, safe_exponent - exponent, 0)
