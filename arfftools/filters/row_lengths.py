"""Scaling rows to one Euclidean length, for `unit`, `tfidf` and `vectorize`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Matrix
from arfftools.data.core.schema import Schema
from arfftools.data.statistics.features import finite_columns
from arfftools.filters.column_choice import columns_outside

_SHORTEST_SAFE = 1e-140


def row_lengths(values: Matrix) -> Floats:
    """Measure each row by its known values."""
    squares = np.square(matrix.stored(values))
    squares[np.isnan(squares)] = 0
    if not matrix.is_sparse(values):
        return np.asarray(np.sqrt(squares.sum(axis=1)))
    rows = _per_stored_row(values, np.arange(values.shape[0]))
    return np.sqrt(np.bincount(rows, squares, minlength=values.shape[0]))


def with_length(values: Matrix, length: float = 1) -> Matrix:
    """Scale each row to this length. Zeros and gaps stay, and so does a row of nothing else."""
    with np.errstate(over="ignore"):
        lengths = row_lengths(values)
    if not _squares_are_safe(values, lengths):
        values = _near_1(values)
        lengths = row_lengths(values)
    divisors = _per_stored_row(values, np.where(lengths > 0, lengths, 1))
    return matrix.with_stored(values, matrix.stored(values) * length / divisors)


def numeric_predictor_names(schema: Schema) -> list[str]:
    """Name the numeric predictors, less the numbered ones of a wide header."""
    return [
        attribute.name
        for column, attribute in schema.listed_attributes()
        if attribute.kind == "numeric" and schema.role(column) == "predictor"
    ]


def numeric_predictors(block: Dataset) -> Matrix:
    """Take the numeric predictors, at a cost that goes by the values and not by the columns."""
    return finite_columns(block, block.schema.predictor_span("numeric"))


def with_numeric_predictors(block: Dataset, numbers: Matrix) -> Matrix:
    """Give the block's values, with these in place of its `numeric_predictors`."""
    span = block.schema.predictor_span("numeric")
    if not block.is_sparse:
        return matrix.replace_columns(block.values, span, numbers)
    columns = numbers.indices + span.start if isinstance(span, range) else span[numbers.indices]
    placed = matrix.sparse((numbers.data, columns, numbers.indptr), block.values.shape)
    is_other = np.isin(block.values.indices, columns_outside(block.schema, span))
    others = matrix.with_stored(block.values, np.where(is_other, block.values.data, 0))
    return others + placed


def _squares_are_safe(values: Matrix, lengths: Floats) -> bool:
    """Tell whether no row is so long or short that its squares overflowed or underflowed."""
    is_doubtful = (lengths < _SHORTEST_SAFE) | np.isinf(lengths)
    return not np.nan_to_num(matrix.stored(values[is_doubtful])).any()


def _near_1(values: Matrix) -> Matrix:
    """Scale each row by the power of 2 that brings its largest value near 1, losing no digit."""
    sizes = np.abs(matrix.stored(values))
    rows = np.broadcast_to(_per_stored_row(values, np.arange(values.shape[0])), sizes.shape)
    largest = np.zeros(values.shape[0])
    with np.errstate(invalid="ignore"):
        np.fmax.at(largest, rows, sizes)
    _, exponents = np.frexp(largest)
    scaled = np.ldexp(matrix.stored(values), -_per_stored_row(values, exponents))
    return matrix.with_stored(values, scaled)


def _per_stored_row(values: Matrix, per_row: NDArray[Any]) -> NDArray[Any]:
    """Line up a figure for each row with `matrix.stored(values)`."""
    return per_row.repeat(np.diff(values.indptr)) if matrix.is_sparse(values) else per_row[:, None]
