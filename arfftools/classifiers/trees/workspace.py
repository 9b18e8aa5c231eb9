"""What the compiled loops read, and room for what they write.

They take memoryviews, which index several times faster than arrays when they run uncompiled.
"""

from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.support.limits import require_memory

EPSILON = 1e-6  # weights and scores closer than this count as equal
LEAF = -1  # in place of a node's attribute
NUMERIC = -1  # in place of an attribute's number of labels
MISSING = -1  # in place of a row's branch
_FEWEST_ITEMS = 1024


class TrainingBuffers:
    """The training rows. Their values are `dense`, or else `stored` as in a CSR matrix."""

    def __init__(
        self,
        values: Matrix,
        classes: Indices,
        weights: Floats,
        label_counts: Indices,
        is_binary: bool = False,
    ) -> None:
        self.is_sparse = matrix.is_sparse(values)
        self.dense = _view(np.zeros((1, 1)) if self.is_sparse else values, np.double, "K")
        self.stored = _view(values.data if self.is_sparse else [], np.double)
        self.stored_columns = _view(values.indices if self.is_sparse else [], np.intc)
        self.row_starts = _view(values.indptr if self.is_sparse else [], np.longlong)
        self.classes = _view(classes, np.intc)
        self.class_count = int(classes.max()) + 1
        self.weights = weights
        self.is_binary = is_binary  # a nominal test parts one label, its threshold, from the rest
        self.label_counts = _view(label_counts, np.intc)
        self.most_branches = 2 if is_binary else max(2, int(label_counts.max()))


def in_column_order(values: Matrix) -> Matrix:
    """Put each sparse row's columns in order, as a binary search needs them."""
    if matrix.is_sparse(values) and not values.has_canonical_format:
        values = values.copy()
        values.sum_duplicates()
    return values


def enlarged(old: Any, size: int) -> Any:
    """Give a buffer of at least `size` items that starts like `old`."""
    if size <= len(old):
        return old
    array = np.asarray(old)
    if size > _FEWEST_ITEMS:
        require_memory(size * array.itemsize, "growing the tree")
    new = np.empty(max(size + size // 2, _FEWEST_ITEMS), dtype=array.dtype)
    new[: len(array)] = array
    return new.data


def buffer(size: int, dtype: type) -> Any:
    return np.zeros(size, dtype=dtype).data


def notice_signals() -> None:
    """Let Python act on Ctrl-C, which it does only while Python code runs."""


def _view(values: Any, dtype: type, order: Any = "C") -> Any:
    return np.asarray(values, dtype=dtype, order=order).data
