"""The numeric columns, each sorted once, with their zeros left out.

A run is a header, then an entry for each row whose value is not zero: ascending, missing last. Two
arrays hold an entry's row and value, and in the same places a header's length and attribute.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.support.limits import require_cells

# Growing takes about twice the room of the first runs. Room that it never touches costs nothing.
_ROOM = 2.25
_CELLS_AT_ONCE = 2**17  # they stay in the cache
_SPARSE_FRACTION = 0.5  # with fewer non-zeros than this, it pays to pick them out before sorting

# Some attributes, the length of each one's run, and the rows and values of those runs.
_Sorted = tuple[Indices, Indices, Indices, Floats]


def sorted_runs(values: Matrix, attributes: Indices) -> tuple[NDArray[np.intc], Floats, int]:
    """Build the rows and values, with room to spare, and count those in use."""
    is_sparse = matrix.is_sparse(values)
    most = len(attributes) + (values.nnz if is_sparse else len(values) * len(attributes))
    require_cells(most, 2, "the sorted columns")
    rows = np.empty(int(_ROOM * most), dtype=np.intc)
    cells = np.empty(int(_ROOM * most))
    used = 0
    batches = _sparse(values, attributes) if is_sparse else _dense(values, attributes)
    for chosen, lengths, new_rows, new_cells in batches:
        is_kept = lengths > 0
        headers = (np.cumsum(lengths) - lengths)[is_kept]
        end = used + len(headers) + len(new_rows)
        is_entry = np.ones(end - used, dtype=bool)
        headers += np.arange(len(headers))
        is_entry[headers] = False
        rows[used:end][is_entry] = new_rows
        rows[used + headers] = lengths[is_kept]
        cells[used:end][is_entry] = new_cells
        cells[used + headers] = chosen[is_kept]
        used = end
    return rows, cells, used


def _dense(values: Floats, attributes: Indices) -> Iterator[_Sorted]:
    count = len(values)
    for part in matrix.row_slices(len(attributes), count, _CELLS_AT_ONCE):
        columns = np.ascontiguousarray(matrix.take_columns(values, attributes[part]).T)
        is_kept = columns != 0
        lengths = np.count_nonzero(is_kept, axis=1)
        if lengths.sum() < _SPARSE_FRACTION * columns.size:
            places = np.flatnonzero(is_kept)
            yield _sorted(attributes[part], lengths, places % count, columns.take(places))
            continue
        rows = np.argsort(columns, axis=1)
        cells = columns.take(rows + count * np.arange(len(rows))[:, None])
        is_kept = cells != 0
        yield attributes[part], lengths, rows[is_kept], cells[is_kept]


def _sparse(values: Matrix, attributes: Indices) -> Iterator[_Sorted]:
    columns = matrix.take_columns(values, attributes).tocsc()
    columns.eliminate_zeros()
    yield _sorted(attributes, np.diff(columns.indptr), columns.indices, columns.data)


def _sorted(attributes: Indices, lengths: Indices, rows: Indices, cells: Floats) -> _Sorted:
    """Sort entries that come a column at a time. Two sorts are several times as fast as lexsort."""
    columns = np.arange(len(lengths), dtype=np.min_scalar_type(len(lengths))).repeat(lengths)
    order = np.argsort(cells)
    order = order[np.argsort(columns[order], kind="stable")]
    return attributes, lengths, rows[order], cells[order]
