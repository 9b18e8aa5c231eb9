"""Products of sparse rows, such as texts, at a cost that goes by the values that they share."""

from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.search.distance import Queries

# In a column with a value in this part of the rows, BLAS is faster, although it multiplies zeros.
_COMMON_PART = 0.04
_STORED_AT_ONCE = 2**20


class SparseRows:
    """Rows whose common columns are held dense, and the others sparse."""

    def __init__(self, rows: Matrix) -> None:
        counts = np.bincount(rows.indices, minlength=rows.shape[1])
        is_common = counts > _COMMON_PART * rows.shape[0]
        self._common = np.flatnonzero(is_common)
        self._dense = rows[:, self._common].toarray()
        rare = rows.copy()
        rare.data[is_common[rows.indices]] = 0
        rare.eliminate_zeros()
        self._rare_by_column = rare.T.tocsr()

    def times(self, others: Matrix) -> Any:
        """Multiply each row by each of these sparse ones, which get a column each."""
        products = others[:, self._common].toarray() @ self._dense.T
        products += (others @ self._rare_by_column).toarray()
        return products.T


def exact_sparse(rows: Matrix, block: Queries, queries: Indices, candidates: Indices) -> Floats:
    """Do as `distance.exact` does, for squares of numbers without gaps. Two zeros add nothing."""
    asked: Matrix = block.values
    distances = np.empty(len(queries))
    longest = np.diff(rows.indptr).max() + np.diff(asked.indptr).max()
    ones = np.ones(rows.shape[1])
    for part in matrix.row_slices(len(queries), longest, _STORED_AT_ONCE):
        # As the parts of a complex number, both values are at hand wherever either is stored.
        pairs = asked[queries[part]] + 1j * rows[candidates[part]]
        pairs.sort_indices()  # SciPy adds a row's terms one after another
        scale = block.scale_of_cells(queries[part].repeat(np.diff(pairs.indptr)), pairs.indices)
        terms = np.square(scale.apply(pairs.data.real) - scale.apply(pairs.data.imag))
        distances[part] = matrix.with_stored(pairs, terms) @ ones
    return distances
