"""Products of sparse rows, such as texts, at a cost that goes by the values that they share."""

from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats, Indices, Matrix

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


def exact_sparse(rows: Matrix, asked: Matrix, queries: Indices, candidates: Indices) -> Floats:
    """Do as `distance.exact` does, for squares of unscaled numbers without gaps."""
    distances = np.empty(len(queries))
    longest = np.diff(rows.indptr).max() + np.diff(asked.indptr).max()
    ones = np.ones(rows.shape[1])
    for part in matrix.row_slices(len(queries), longest, _STORED_AT_ONCE):
        differences = asked[queries[part]] - rows[candidates[part]]
        differences.sort_indices()  # SciPy adds a row's terms one after another
        distances[part] = matrix.with_stored(differences, np.square(differences.data)) @ ones
    return distances
