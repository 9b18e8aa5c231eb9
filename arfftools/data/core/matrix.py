"""The few operations that differ between a dense array and a sparse (CSR) one.

SciPy is imported only once sparse data appears: it would double the start-up of a command.
"""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arfftools.support.limits import BLOCK_CELLS, require_cells

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]
Objects: TypeAlias = NDArray[np.object_]
# A two-dimensional Floats or a scipy.sparse.csr_array. SciPy ships no types to say so.
Matrix: TypeAlias = Any

_CELLS_IN_LONG_ROW = 1024
_FEWEST_JOINED_ROWS = 8  # to repay a copy, where the rows have gaps between them
_WIDE = 2**17  # from this many columns on, an array with an entry for each is worth avoiding


def is_sparse(matrix: Matrix) -> bool:
    return hasattr(matrix, "nnz")


def sparse(contents: Any, shape: tuple[int, int] | None = None) -> Matrix:
    from scipy.sparse import csr_array

    return csr_array(contents, shape=shape, dtype=np.float64)


def as_matrix(table: Any) -> Matrix:
    """Give floats, dense or CSR, with no copy if it is that already."""
    if not is_sparse(table):
        return np.asarray(table, dtype=float)
    return table if type(table).__name__ == "csr_array" and table.dtype == float else sparse(table)


def dense(matrix: Matrix) -> Floats:
    if is_sparse(matrix):
        require_cells(matrix.shape[0], matrix.shape[1], "making sparse data dense")
        matrix = matrix.toarray()
    return np.asarray(matrix)


def with_short_indices(matrix: Matrix) -> Matrix:
    """Give sparse rows 32-bit indices, without which scikit-learn's solvers refuse them."""
    if not is_sparse(matrix):
        return matrix
    parts = (matrix.data, matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32))
    return sparse(parts, matrix.shape)


def stored(matrix: Matrix) -> Floats:
    """Give the values that take up memory: all of them, or the non-zero ones."""
    return np.asarray(matrix.data if is_sparse(matrix) else matrix)


def per_stored(matrix: Matrix, per_column: NDArray[Any]) -> NDArray[Any]:
    """Line up a figure for each column with `stored(matrix)`."""
    return per_column[matrix.indices] if is_sparse(matrix) else per_column


def with_stored(matrix: Matrix, values: NDArray[Any]) -> Matrix:
    """Lay a matrix out like this one, with other values in place of `stored(matrix)`."""
    if is_sparse(matrix):
        return sparse((values, matrix.indices, matrix.indptr), matrix.shape)
    return values


def column_sums(matrix: Matrix, values: NDArray[Any]) -> Floats:
    """Add up, by column, figures that are lined up with `stored(matrix)`."""
    if is_sparse(matrix):
        return np.asarray(np.ones(matrix.shape[0]) @ with_stored(matrix, values))
    return np.asarray(values.sum(axis=0), dtype=float)


def missing_counts(matrix: Matrix) -> Floats:
    return column_sums(matrix, np.isnan(stored(matrix)))


def fill_missing(matrix: Matrix, per_column: Floats) -> Matrix:
    gaps = np.isnan(stored(matrix))
    if not gaps.any():
        return matrix
    return with_stored(matrix, np.where(gaps, per_stored(matrix, per_column), stored(matrix)))


def column(matrix: Matrix, index: int) -> Floats:
    return dense(matrix[:, index : index + 1])[:, 0]


def each_column(matrix: Matrix) -> Iterator[Floats]:
    """Yield the columns in turn, dense, with only a few of them dense at a time."""
    by_column = matrix.tocsc() if is_sparse(matrix) else matrix
    for part in row_slices(matrix.shape[1], matrix.shape[0]):
        yield from dense(by_column[:, part]).T


def nonzeros_by_column(matrix: Matrix) -> tuple[Indices, Indices, Floats]:
    """Give, as CSC does, where each column's non-zero cells start, their rows and values."""
    if is_sparse(matrix):
        by_column = matrix.tocsc()
        return by_column.indptr.astype(np.intp), by_column.indices.astype(np.intp), by_column.data
    columns = np.ascontiguousarray(matrix.T)
    is_kept = columns != 0
    rows = np.broadcast_to(np.arange(len(matrix)), columns.shape)[is_kept]
    return starts_of(is_kept.sum(axis=1)), rows, columns[is_kept]


def column_extremes(extreme: np.ufunc, values: Floats) -> Floats:
    """Reduce each column by np.fmin or np.fmax. Short rows are joined, since each has a cost."""
    rows, width = values.shape
    joined = _CELLS_IN_LONG_ROW // max(1, width)
    is_by_row = values.strides[0] > values.strides[1]
    if is_by_row and width and _FEWEST_JOINED_ROWS <= joined < rows:
        whole = rows - rows % joined
        partial = extreme.reduce(values[:whole].reshape(-1, joined * width))
        values = np.concatenate([partial.reshape(joined, width), values[whole:]])
    return np.asarray(extreme.reduce(values))


def squared_lengths(rows: Matrix) -> Floats:
    if is_sparse(rows):
        return np.asarray(rows.multiply(rows).sum(axis=1))
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def ratio(top: Floats | float, bottom: Floats) -> Floats:
    """Give top / bottom, and 0 where there is nothing to divide by."""
    zeros = np.zeros(np.broadcast(top, bottom).shape)
    return np.asarray(np.divide(top, bottom, out=zeros, where=bottom != 0))


def starts_of(lengths: Indices | Flags) -> Indices:
    """Find where runs of these lengths start when laid end to end, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.intp)
    np.cumsum(lengths, dtype=np.intp, out=starts[1:])
    return starts


def as_indices(columns: Sequence[int] | Indices) -> Indices:
    if isinstance(columns, range):
        return np.arange(columns.start, columns.stop, columns.step, dtype=np.intp)
    return np.asarray(columns, dtype=np.intp)


def places_among(ascending: Indices, wanted: Indices) -> Indices:
    """Find where each wanted number is among the ascending ones, or -1 if it is absent."""
    if not len(ascending):
        return np.full(len(wanted), -1)
    places = np.minimum(np.searchsorted(ascending, wanted), len(ascending) - 1)
    return np.where(ascending[places] == wanted, places, -1)


def take_rows(matrix: Matrix, rows: Any) -> Matrix:
    """Do as `matrix[rows]` does. NumPy's `take` is twice as fast for short rows in C's order."""
    are_indices = isinstance(rows, np.ndarray) and rows.dtype.kind == "i"
    if are_indices and not is_sparse(matrix) and matrix.flags.c_contiguous:
        return matrix.take(rows, axis=0)
    return matrix[rows]


def take_columns(matrix: Matrix, columns: Sequence[int] | Indices) -> Matrix:
    """Give these columns, without a copy where they stand side by side."""
    if isinstance(columns, range) and columns.step == 1:
        return matrix[:, columns.start : columns.stop]
    columns = as_indices(columns)
    steps = columns[1:] - columns[:-1]
    if len(columns) and (steps == 1).all():
        return matrix[:, columns[0] : columns[-1] + 1]
    if not _is_mostly_empty(matrix):
        return matrix[:, columns]
    if (steps <= 0).any():
        distinct, order = np.unique(columns, return_inverse=True)
        return take_columns(matrix, distinct)[:, order]
    places = places_among(columns, matrix.indices)
    is_kept = places >= 0
    parts = (matrix.data[is_kept], places[is_kept], starts_of(is_kept)[matrix.indptr])
    return sparse(parts, (matrix.shape[0], len(columns)))


def _is_mostly_empty(matrix: Matrix) -> bool:
    """Tell whether SciPy's indexing, which costs by the columns, would outweigh the values."""
    return is_sparse(matrix) and bool(matrix.shape[1] > _WIDE + 8 * matrix.nnz)


def stack(parts: Sequence[Matrix], axis: int) -> Matrix:
    """Join matrices; the result is sparse if any part is."""
    if len(parts) == 1:
        return parts[0]
    if not any(map(is_sparse, parts)):
        return np.concatenate(parts, axis=axis)
    from scipy.sparse import hstack, vstack

    return sparse((hstack if axis else vstack)([sparse(part) for part in parts], format="csr"))


def replace_columns(matrix: Matrix, columns: Sequence[int] | Indices, values: Matrix) -> Matrix:
    if not is_sparse(matrix):
        result = matrix.copy()
        result[:, columns] = dense(values)
        return result
    width = matrix.shape[1]
    if width > _WIDE + len(columns):
        new = sparse(values).tocoo()
        placed = sparse((new.data, (new.row, as_indices(columns)[new.col])), matrix.shape)
        is_old = np.isin(matrix.indices, columns)
        return with_stored(matrix, np.where(is_old, 0, matrix.data)) + placed
    sources = np.arange(width)
    sources[columns] = width + np.arange(len(columns))
    return stack([matrix, values], axis=1)[:, sources]


def row_slices(rows: int, width: int, cells: int = BLOCK_CELLS) -> Iterator[slice]:
    """Cut rows into runs of about `cells` cells."""
    step = max(1, cells // max(1, width))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def objects(cells: Sequence[Any]) -> Objects:
    return np.fromiter(cells, dtype=object, count=len(cells))
