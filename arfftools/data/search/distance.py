"""Weka's distance, in double precision and term by term: what the search must agree with."""

from typing import NamedTuple

import numpy as np

from arfftools.data import matrix
from arfftools.data.matrix import Flags, Floats, Indices, Matrix

_CELLS_AT_ONCE = 2**16


class Scale(NamedTuple):
    """What takes numbers to between 0 and 1."""

    low: Floats
    span: Floats  # infinite where a column is constant, which makes every difference 0

    @classmethod
    def of(cls, low: Floats, high: Floats, constant_below: float | None) -> "Scale":
        if constant_below is None:
            return cls(np.zeros(low.shape), np.ones(low.shape))
        span = high - low
        is_varied = (span > 0) & (span >= constant_below)
        return cls(np.where(np.isinf(low), 0, low), np.where(is_varied, span, np.inf))

    def at(self, places: object) -> "Scale":
        return Scale(self.low[places], self.span[places])  # type: ignore[call-overload]

    def apply(self, values: Floats) -> Floats:
        return (values - self.low) / self.span


class Queries(NamedTuple):
    rows: slice
    values: Floats
    scale: Scale  # for each value, its column's at the time that its row is classified


def from_gap(scaled: Floats) -> Floats:
    """Squared differences from a missing number, which is as far away as the range allows."""
    return np.where(np.isnan(scaled), 1, np.square(np.maximum(scaled, 1 - scaled)))


def exact(
    rows: Matrix, is_nominal: Flags, block: Queries, queries: Indices, found: Indices
) -> Floats:
    """The squared distance of each pair of a query and a training row."""
    distances = np.empty(len(queries))
    for part in matrix.row_slices(len(queries), rows.shape[1], _CELLS_AT_ONCE):
        cells, values = matrix.dense(rows[found[part]]), block.values[queries[part]]
        scale = block.scale.at(queries[part])
        ours, theirs = scale.apply(values), scale.apply(cells)
        terms = np.square(ours - theirs)
        gaps = np.isnan(terms)
        terms[gaps] = from_gap(np.fmax(ours[gaps], theirs[gaps]))
        if is_nominal.any():
            terms = np.where(is_nominal, cells != values, terms)
        distances[part] = np.cumsum(terms, axis=1)[:, -1]  # `sum` would add in another order
    return distances
