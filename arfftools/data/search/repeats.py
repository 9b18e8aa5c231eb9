"""Rows that repeat an earlier one. They all tie, so a search would have to list them all."""

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Indices, Matrix

_PART_WORTH_DROPPING = 0.01
_GAP_IN_KEY = np.pi  # any number that is unlikely to be a value


@np.errstate(over="ignore", invalid="ignore")
def repeated_rows(rows: Matrix) -> Indices:
    """List rows that equal an earlier one, if there are many. It may overlook some.

    The rows hold no infinity.
    """
    count, width = rows.shape
    # No sum of whole multiples of these is 0, so rows with one key are nearly always equal.
    multipliers = np.sin(np.arange(1, width + 1))
    keys = matrix.fill_missing(rows, np.full(width, _GAP_IN_KEY)) @ multipliers
    if np.count_nonzero(np.diff(np.sort(keys)) == 0) <= _PART_WORTH_DROPPING * count:
        return np.empty(0, dtype=np.intp)
    _, firsts, key_of_row = np.unique(keys, return_index=True, return_inverse=True)
    earliest = firsts[key_of_row]
    later = np.flatnonzero(earliest < np.arange(count))
    comparable = matrix.fill_missing(rows, np.full(width, np.inf))
    differences = (comparable[later] != comparable[earliest[later]]).sum(axis=1)
    return np.asarray(later[differences == 0])
