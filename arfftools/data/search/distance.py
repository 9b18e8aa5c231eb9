"""Weka's distance, in double precision and term by term: what the search must agree with."""

from typing import NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Flags, Floats, Indices, Matrix

_CELLS_AT_ONCE = 2**16
# Values that differ by no more than this part of their size differ only by rounding.
RELATIVE_NOISE = 1e-13
_ROUNDING = 1e-9  # a bound on the error of a Manhattan distance that is summed in another way


class Scale(NamedTuple):
    """What takes numbers to between 0 and 1."""

    low: Floats
    span: Floats  # infinite where a column is constant, which makes every difference 0

    @classmethod
    def of(
        cls, low: Floats, high: Floats, constant_below: float | None, sees_small: bool = False
    ) -> "Scale":
        """Scale by these ranges. A range under `constant_below` is none; None scales nothing.

        With `sees_small`, such a range counts all the same, unless it is only rounding.
        """
        if constant_below is None:
            return cls(np.zeros(low.shape), np.ones(low.shape))
        span = high - low
        is_varied = (span > 0) & (span >= constant_below)
        if sees_small:
            is_varied |= span > RELATIVE_NOISE * np.maximum(np.abs(low), np.abs(high))
        return cls(np.where(np.isinf(low), 0, low), np.where(is_varied, span, np.inf))

    def at(self, places: object) -> "Scale":
        return Scale(self.low[places], self.span[places])  # type: ignore[call-overload]

    def apply(self, values: Floats) -> Floats:
        return (values - self.low) / self.span


class Moved(NamedTuple):
    """The columns whose ranges some queries widen, and their scales for each of those queries."""

    columns: Indices
    scale: Scale


class Queries(NamedTuple):
    rows: slice
    values: Floats
    scale: Scale  # for each value, its column's at the time that its row is classified
    # Only of sparse values. Their `scale` is one for each column, and holds for those not here.
    moved: Moved | None = None

    def at(self, places: slice | Indices) -> "Queries":
        """Take some of the values and their scales. `rows` stays that of them all."""
        return Queries(self.rows, self.values[places], self.scale.at(places))

    def scale_of_cells(self, queries: Indices, columns: Indices) -> Scale:
        """Give the scale of these cells of sparse values."""
        scale = self.scale.at(columns)
        if self.moved is not None:
            places = np.full(len(self.scale.low), -1)
            places[self.moved.columns] = np.arange(len(self.moved.columns))
            cells = np.flatnonzero(places[columns] >= 0)
            moved = self.moved.scale.at((queries[cells], places[columns[cells]]))
            scale.low[cells], scale.span[cells] = moved
        return scale


def from_gap(scaled: Floats) -> Floats:
    """Square each difference from a missing number, which is as far as the range allows."""
    return np.where(np.isnan(scaled), 1, np.square(np.maximum(scaled, 1 - scaled)))


def exact(
    rows: Matrix,
    is_nominal: Flags,
    block: Queries,
    queries: Indices,
    candidates: Indices,
    power: int,
) -> Floats:
    """Sum the differences to this power, for each pair of a query and a training row."""
    distances = np.empty(len(queries))
    for part in matrix.row_slices(len(queries), rows.shape[1], _CELLS_AT_ONCE):
        cells = matrix.dense(rows[candidates[part]])
        values = block.values[queries[part]]
        scale = block.scale.at(queries[part])
        scaled_queries = scale.apply(values)
        scaled_rows = scale.apply(cells)
        terms = np.square(scaled_queries - scaled_rows)
        gaps = np.isnan(terms)
        terms[gaps] = from_gap(np.fmax(scaled_queries[gaps], scaled_rows[gaps]))
        terms = terms if power == 2 else np.sqrt(terms)  # which undoes the square exactly
        if is_nominal.any():
            terms = np.where(is_nominal, cells != values, terms)
        distances[part] = np.cumsum(terms, axis=1)[:, -1]  # `sum` would add in another order
    return distances


def manhattan_candidates(
    rows: Matrix, is_nominal: Flags, block: Queries, k: int
) -> tuple[Indices, Indices]:
    """Find pairs of a query and a training row, ascending, that include its k nearest."""
    from scipy.spatial.distance import cdist

    scale = block.scale
    values = block.values
    is_steady = ((scale.low == scale.low[0]) & (scale.span == scale.span[0])).all(axis=0)
    is_plain = is_steady & ~is_nominal & ~np.isnan(values).any(axis=0)
    distances = np.empty((len(values), rows.shape[0]))
    for part in matrix.row_slices(rows.shape[0], max(values.shape), _CELLS_AT_ONCE):
        cells = matrix.dense(rows[part])
        plain = is_plain & ~np.isnan(cells).any(axis=0)
        scaled = (scale.at((0, plain)).apply(table[:, plain]) for table in (values, cells))
        sums = cdist(*scaled, "cityblock")
        for column in np.flatnonzero(~plain):
            asked = values[:, column, None]
            query_scale = scale.at(np.s_[:, column, None])
            if is_nominal[column]:
                sums += asked != cells[:, column]
                continue
            scaled_queries = query_scale.apply(asked)
            scaled_rows = query_scale.apply(cells[:, column])
            terms = np.abs(scaled_queries - scaled_rows)
            gaps = np.isnan(terms)
            terms[gaps] = np.sqrt(from_gap(np.fmax(scaled_queries, scaled_rows)[gaps]))
            sums += terms
        distances[:, part] = sums
    kth = np.partition(distances, k - 1, axis=1)[:, k - 1, None]
    queries, candidates = np.nonzero(~(distances > kth * (1 + _ROUNDING)))
    return queries, candidates
