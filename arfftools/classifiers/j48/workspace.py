"""Room for the compiled loops, which cannot allocate while they run."""

from typing import Any

import numpy as np

from arfftools.support.limits import require_memory

EPSILON = 1e-6  # weights and scores closer than this count as equal
LEAF = -1  # in place of a node's attribute
NUMERIC = -1  # in place of an attribute's number of labels


def enlarged(old: Any, size: int) -> Any:
    """A buffer of at least `size` items that starts like `old`."""
    array = np.asarray(old)
    if size <= len(array):
        return old
    require_memory(size * array.itemsize, "growing the tree")
    new = np.empty(size + size // 2, dtype=array.dtype)
    new[: len(array)] = array
    return new.data


def buffer(size: int, dtype: type) -> Any:
    """Zeros, as a memoryview: uncompiled, it indexes several times faster than an array."""
    return np.zeros(size, dtype=dtype).data
