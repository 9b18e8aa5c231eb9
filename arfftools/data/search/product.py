"""Squared distances as a rough product of the rows' terms and the queries' factors.

With x a row's number, q a query's and w the weight that their column's range gives them:

    column            terms             factors                   the query's own part
    numeric           x                 -2wq                      wq²
      range steady    the sum of wx²    1
      range moving    x²                w
      gaps in rows    x is missing      from_gap(q) - wq²
      gaps in queries from_gap(x) - wx² q is missing
    nominal           x is this label   1 if q is the first,      q is not the first label
                                        -1 if q is this one

What is left over is added afterwards: nominals of very many labels, and a query's gaps where
the range is moving, the rows are sparse or nothing is scaled.
"""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Flags, Floats, Indices, Matrix
from arfftools.data.search.distance import Queries, Scale, from_gap
from arfftools.data.search.sparse import SparseRows
from arfftools.data.search.terms import Terms

GROUP = 16  # the terms get spare rows, infinitely far away, up to a multiple of this

# In double precision, it must cover the rounding of the exact distances too.
_ROUNDINGS: dict[type, float] = {np.float32: float(np.finfo(np.float32).eps), np.float64: 1e-12}
_OVERFLOW = float(np.finfo(np.float32).max)
_ROUNDINGS_AHEAD = 8  # at most, in making a term and its factor
_NOISE = 1e-12  # of the exact distances themselves
_LINE_BYTES = 64
_CELLS_AT_ONCE = 2**17
_GAP_TERMS_AT_ONCE = 32


class Factors(NamedTuple):
    columns: Any  # in the terms' precision, a column for each query
    query_part: Floats  # what the product lacks of a query's squared distances
    gaps: Indices  # pairs of a query and a column: the gaps that it lacks too
    is_complete: bool  # nothing is left over


def aligned(*shape: int, precision: type = np.float32) -> Any:
    """Make an empty array that starts on a cache line, which speeds a product up by half."""
    size = math.prod(shape)
    room: Any = np.empty(size + _LINE_BYTES, dtype=precision)
    start = -room.ctypes.data % _LINE_BYTES // room.itemsize
    return room[start : start + size].reshape(shape)


class Product:
    """For a run of queries. `scale` holds for all of them, apart from the columns that move."""

    def __init__(
        self, terms: Terms, scale: Scale | None, is_moving: Flags, has_gaps: Flags
    ) -> None:
        self._terms = terms
        self._count = terms.rows.shape[0]
        self.height = -(-self._count // GROUP) * GROUP
        self.nominals_alone = 0 if len(terms.numeric) else len(terms.encoded)  # how many
        is_apart = is_moving[terms.numeric]
        has_gaps = has_gaps[terms.numeric]
        if scale is None or terms.is_sparse:
            is_apart = is_apart | has_gaps
        # These are places in `terms.numeric`.
        self._apart = np.flatnonzero(is_apart)
        self._lacked = np.flatnonzero(has_gaps & ~is_apart)
        spans = 1 if scale is None else scale.span[terms.numeric]
        with np.errstate(over="ignore", invalid="ignore"):
            self._weights = np.where(is_apart, 0, (terms.unit / spans) ** 2)
            squares = terms.numbers * terms.numbers
            norms = (squares @ self._weights.astype(terms.precision))[:, None]
            parts = [norms, terms.numbers, squares[:, self._apart], terms.gaps, terms.labels]
            if scale is not None and len(self._lacked):
                columns = terms.numeric[self._lacked]
                far = from_gap(scale.at(columns).apply(matrix.take_columns(terms.rows, columns)))
                parts.append(far - squares[:, self._lacked] * self._weights[self._lacked])
            self.rows = self._joined(parts)
        summed = np.diff(self.rows.indptr).max() if terms.is_sparse else self.rows.shape[1]
        # A norm is a sum of no more terms than the product, and so is what is left over.
        roundings = 2 * summed + len(terms.compared) + has_gaps.sum() + _ROUNDINGS_AHEAD
        self._error = roundings * _ROUNDINGS[terms.precision]

    def _joined(self, parts: list[Matrix]) -> Matrix:
        if self._terms.is_sparse:
            joined = matrix.stack(parts, axis=1).astype(np.float32)
            joined.resize(self.height, joined.shape[1])
            return joined
        width = sum(part.shape[1] for part in parts)
        joined = np.zeros((self.height, width), dtype=self._terms.precision)
        np.concatenate(parts, axis=1, out=joined[: self._count])
        joined[self._count :, 0] = np.inf
        return joined

    def factors(self, block: Queries) -> Factors:
        terms = self._terms
        apart = self._apart
        numbers = (matrix.take_columns(block.values, terms.numeric) - terms.centre) / terms.unit
        gaps = np.isnan(numbers)
        numbers[gaps] = 0
        weights = (terms.unit[apart] / block.scale.span[:, terms.numeric[apart]]) ** 2
        weights[gaps[:, apart]] = 0
        weighted = numbers * self._weights
        weighted[:, apart] = numbers[:, apart] * weights
        squares = weighted * numbers

        incomplete = np.s_[:, terms.numeric[terms.incomplete]]
        far = (
            from_gap(block.scale.at(incomplete).apply(block.values[incomplete]))
            - squares[:, terms.incomplete]
        )
        far[gaps[:, terms.incomplete]] = 0
        codes = block.values[:, terms.label_columns]
        labels = np.subtract(codes == 0, codes == terms.label_codes, dtype=np.float32)

        ones = np.ones((len(numbers), 1))
        parts = [ones, -2 * weighted, weights, far, labels, gaps[:, self._lacked]]
        columns = aligned(self.rows.shape[1], len(numbers), precision=terms.precision)
        np.concatenate(parts, axis=1, out=columns.T)
        query_part = squares.sum(axis=1) + (block.values[:, terms.encoded] != 0).sum(axis=1)
        left_over = np.argwhere(gaps[:, apart])
        left_over[:, 1] = terms.numeric[apart[left_over[:, 1]]]
        is_complete = not len(left_over) and not len(terms.compared)
        return Factors(columns, query_part, left_over, is_complete)

    def whole(self, block: Queries, factors: Factors) -> Any:
        """Compute the rough distance of every row from every query, less the query's part."""
        rough = self.rows @ factors.columns
        rough[self._count :] = np.inf
        for column in self._terms.compared:
            rough[: self._count] += self._terms.columns([column]) != block.values[:, column]
        if len(factors.gaps):
            self._add_gaps(rough[: self._count], block, *factors.gaps.T)
        return rough

    def _add_gaps(self, rough: Any, block: Queries, queries: Indices, columns: Indices) -> None:
        """Add a second product, with a term for each range of a column that a query lacks."""
        keys = np.column_stack([columns, *block.scale.at((queries, columns))])
        kinds, kind_of = np.unique(keys, axis=0, return_inverse=True)
        indicators = np.zeros((len(kinds), rough.shape[1]), dtype=np.float32)
        indicators[kind_of.ravel(), queries] = 1
        for part in matrix.row_slices(len(kinds), 1, _GAP_TERMS_AT_ONCE):
            chosen, low, span = kinds[part].T
            far = from_gap(Scale(low, span).apply(self._terms.columns(chosen.astype(np.intp))))
            rough += far.astype(rough.dtype) @ indicators[part]

    def of_pairs(self, factors: Factors, queries: Indices, rows: Indices) -> Any:
        """Compute `whole` for a line of dense rows for each query, if nothing is left over."""
        rough = np.empty(rows.shape, dtype=np.float32)
        for part in matrix.row_slices(
            len(rows), rows.shape[1] * self.rows.shape[1], _CELLS_AT_ONCE
        ):
            chosen = factors.columns.T[queries[part], :, None]
            rough[part] = (self.rows.take(rows[part], axis=0) @ chosen)[:, :, 0]
        return rough

    def reach(self, factors: Factors, kth: Floats) -> Floats:
        """Bound the rough distance of any row as near as the kth. NaN after an overflow."""
        if not len(self._terms.numeric):
            return kth  # small whole numbers are exact
        # A near row is no longer than the query plus its distance, and a gap's terms are at most
        # 8 times its part of the distance. That bounds the sizes that were summed.
        sizes = 6 * factors.query_part + 8 * np.maximum(kth + factors.query_part, 0)
        is_sound = (sizes < _OVERFLOW) & np.isfinite(kth)
        return np.where(is_sound, kth + self._error * sizes + _NOISE, np.nan)


class SparseProduct(Product):
    """For sparse rows and queries of numbers without gaps. The queries stay sparse."""

    def __init__(self, terms: Terms) -> None:
        none = np.zeros(len(terms.numeric), dtype=bool)
        super().__init__(terms, None, is_moving=none, has_gaps=none)
        numbers = self.rows[:, 1:]
        self._numbers = SparseRows(numbers)
        with np.errstate(over="ignore"):
            self._squares = matrix.with_stored(numbers, np.square(numbers.data))

    @cached_property
    def _squares_by_column(self) -> Matrix:
        return self._squares.tocsc()

    def factors(self, block: Queries) -> Factors:
        values: Matrix = block.values
        queries = np.arange(values.shape[0]).repeat(np.diff(values.indptr))
        spans = block.scale_of_cells(queries, values.indices).span
        scaled = values.data / spans
        weighted = scaled * (self._terms.unit[values.indices] / spans)
        columns = matrix.with_stored(values, -2 * weighted).astype(np.float32)
        query_part = matrix.with_stored(values, np.square(scaled)).sum(axis=1)
        no_gaps = np.empty((0, 2), dtype=np.intp)
        return Factors(columns, query_part, no_gaps, is_complete=True)

    def whole(self, block: Queries, factors: Factors) -> Any:
        unit = self._terms.unit
        rough = self._numbers.times(factors.columns)
        weights = np.square(unit / block.scale.span).astype(np.float32)
        if block.moved is not None:
            columns, scale = block.moved
            weights[columns] = 0
            moved_weights = np.square(unit[columns] / scale.span).astype(np.float32)
            rough += self._squares_by_column[:, columns] @ moved_weights.T
        rough += (self._squares @ weights)[:, None]
        rough[self._count :] = np.inf
        return rough
