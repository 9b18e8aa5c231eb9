"""The sparse Johnson-Lindenstrauss transform (Kane and Nelson 2014), with no stored matrix."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.core.numbered import number_in
from arfftools.data.core.schema import Schema, first_number, numbered_attributes
from arfftools.filters.projections import _hashed
from arfftools.filters.projections.projection import FAR, LinearMap, centred_in
from arfftools.support.progress import note_if_uncompiled

_SMALL_MATRIX = 2**20  # up to this many entries, BLAS multiplies dense rows faster than we hash


class HashedMap:
    """((x - centre) / scale) @ P, for rows of any width. Columns past `centre` are not centred.

    `scale` holds the divisors of the ascending columns `scaled`. Every other column's is 1.

    Each column of x goes, with a sign, to one place in each of 8 blocks of the output. A row of P
    has the length `length`.
    """

    def __init__(
        self, dim: int, seed: int, length: float, centre: Floats, scaled: Indices, scale: Floats
    ) -> None:
        note_if_uncompiled(_hashed)
        self._dim = dim
        self._seed = seed % 2**64
        self._entry = length / math.sqrt(min(dim, _hashed.BLOCKS))
        self._centre = centre
        self._scaled = scaled
        self._scale = np.append(scale, 1)  # the last is for the place -1, of any other column
        shifted = np.flatnonzero(centre)
        shifts = centre[shifted] / self._scales_of(shifted)
        is_near = np.abs(shifts) <= FAR
        self._far = shifted[~is_near]
        self._offset = self._sums(shifts[is_near], shifted[is_near], np.array([0, is_near.sum()]))

    def __call__(self, filled: Matrix) -> Floats:
        width = filled.shape[1]
        if not matrix.is_sparse(filled):
            if width == len(self._centre) and width * self._dim <= _SMALL_MATRIX:
                return self._by_matrix(filled)
            filled = matrix.sparse(filled)
        if width < len(self._centre):
            parts = (filled.data, filled.indices, filled.indptr)
            filled = matrix.sparse(parts, (filled.shape[0], len(self._centre)))
        filled = centred_in(filled, self._far, self._centre)
        points = self._sums(
            filled.data / self._scales_of(filled.indices), filled.indices, filled.indptr
        )
        if self._offset.any():
            points -= self._offset
        return points

    def _scales_of(self, columns: Indices) -> Floats | float:
        if not len(self._scaled):
            return 1.0
        if (
            self._scaled[-1] == len(self._scaled) - 1
        ):  # no column is skipped, so none is searched for
            return np.asarray(self._scale[np.minimum(columns, len(self._scaled))])
        return np.asarray(self._scale[matrix.places_among(self._scaled, columns)])

    @cached_property
    def _by_matrix(self) -> LinearMap:
        width = len(self._centre)
        columns = np.arange(width)
        axes = self._sums(np.ones(width) / self._scales_of(columns), columns, np.arange(width + 1))
        return LinearMap(self._centre, axes)

    def _sums(self, cells: Floats, columns: Indices, row_starts: Indices) -> Floats:
        sums = np.zeros((len(row_starts) - 1, self._dim))
        columns = matrix.as_indices(columns)
        row_starts = matrix.as_indices(row_starts)
        _hashed.add_rows(
            cells.data, columns.data, row_starts.data, self._seed, self._dim, sums.ravel().data
        )
        sums *= self._entry
        return sums


def libsvm_start(schema: Schema) -> int | None:
    """Give the first index, if the header is as libsvm's: x1, x2, ..., and then no predictor."""
    columns = schema.predictor_span("numeric", "nominal")
    if not len(columns) or columns[-1] != len(columns) - 1:
        return None
    if any(number_in(name, "x") is not None for name in schema.names[len(columns) :]):
        return None
    return first_number(schema, columns)


def with_width_of(given: Schema, trained: Schema) -> Schema:
    """Give the trained header as many numbered columns as the given one, if both are libsvm's."""
    start = libsvm_start(trained)
    if start is None or f"x{start}" not in given.positions:
        return trained
    begin = given.positions[f"x{start}"]
    end = len(given.names)
    while number_in(given.names[end - 1], "x") is None:
        end -= 1
    width = end - begin
    trained_width = len(trained.predictor_span("numeric"))
    if width == trained_width or first_number(given, range(begin, end)) != start:
        return trained
    others = dict(enumerate(trained.attributes[trained_width:], width))
    attributes = numbered_attributes("x", range(start, start + width + len(others)), others)
    class_index = (
        None if trained.class_index is None else trained.class_index + width - trained_width
    )
    return replace(trained, attributes=attributes, class_index=class_index)
