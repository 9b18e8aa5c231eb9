"""Telling the columns that vary from those that only seem to, for filters that scale them."""

import numpy as np

from arfftools.data.core.matrix import Flags
from arfftools.data.statistics.moments import Ranges
from arfftools.support.weka_mode import is_weka_mode

# A few hundred roundings of a float. Values that agree this closely differ by arithmetic alone.
_ROUNDING = 1e-13
_EXACT_WHOLE_NUMBERS = 2**53


def varies_by_rounding(ranges: Ranges) -> Flags:
    """Flag the columns that are constant but for rounding, such as 0.3 and 0.1 + 0.2.

    Scaling would blow that noise up to the size of the other columns.
    """
    if is_weka_mode():
        return np.zeros(len(ranges.low), dtype=bool)
    size = np.maximum(np.abs(ranges.low), np.abs(ranges.high))
    with np.errstate(over="ignore", invalid="ignore"):
        is_narrow = ranges.high - ranges.low <= _ROUNDING * size
    is_whole = (ranges.low == np.floor(ranges.low)) & (ranges.high == np.floor(ranges.high))
    is_exact = is_whole & (size < _EXACT_WHOLE_NUMBERS)
    return np.asarray(is_narrow & ~is_exact & ~ranges.is_constant)


def is_flat(ranges: Ranges) -> Flags:
    """Flag the columns that are constant, exactly or but for rounding."""
    return ranges.is_constant | varies_by_rounding(ranges)
