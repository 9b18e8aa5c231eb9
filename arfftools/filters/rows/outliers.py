"""Finding the rows that lie far beyond a column's quartiles, as Weka's InterquartileRange does."""

from collections import Counter

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Flags, Floats, Indices

_OUTLIER_RANGES = 3  # interquartile ranges beyond a quartile: Weka's default
_FEWEST_FOR_QUARTILES = 3


def find_outliers(data: Dataset, columns: Indices) -> tuple[Flags, Counter[str]]:
    """Flag the rows that are far out in any of these columns, and count them for each column.

    A column whose quartiles are equal has no spread to measure by, and is skipped.
    """
    is_outlier = np.zeros(len(data), dtype=bool)
    by_name: Counter[str] = Counter()
    cells = matrix.each_column(matrix.take_columns(data.values, columns))
    for column, numbers in zip(columns.tolist(), cells, strict=True):
        known = np.sort(numbers[~np.isnan(numbers)])
        if len(known) < _FEWEST_FOR_QUARTILES:
            continue
        low, high = _quartiles(known)
        if low == high:
            continue
        reach = _OUTLIER_RANGES * (high - low)
        is_far = (numbers < low - reach) | (numbers > high + reach)
        if is_far.any():
            by_name[data.schema.names[column]] = int(is_far.sum())
            is_outlier |= is_far
    return is_outlier, by_name


def _quartiles(ordered: Floats) -> tuple[float, float]:
    """Give Weka's quartiles. Where it averages two values, its lower pair is one place up."""
    half = len(ordered) // 2
    quarter = half // 2
    if half % 2:
        return float(ordered[quarter]), float(ordered[-quarter - 1])
    lower = ordered[quarter : quarter + 2].tolist()
    upper = ordered[-quarter - 1 :][:2].tolist()
    return sum(lower) / 2, sum(upper) / 2
