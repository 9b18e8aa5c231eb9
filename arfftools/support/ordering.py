"""The orders in which Weka sorts and adds. Ties, rankings and label orders depend on them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def weka_order(values: Sequence[float]) -> list[int]:
    """Give the indices of the values, ascending, as a median-of-three quicksort arranges them.

    The sort is not stable, so equal values may not keep their order.
    """
    order = list(range(len(values)))

    def swap(first: int, second: int) -> None:
        order[first], order[second] = order[second], order[first]

    ranges = [(0, len(order) - 1)]
    while ranges:
        start, end = ranges.pop()
        if end <= start:
            continue
        middle = (start + end) // 2
        for first, second in ((start, middle), (start, end), (middle, end)):
            if values[order[first]] > values[order[second]]:
                swap(first, second)
        if end - start < 3:
            continue
        swap(middle, end - 1)
        pivot = values[order[end - 1]]
        left = start + 1
        right = end - 2
        while True:
            while values[order[left]] < pivot:
                left += 1
            while values[order[right]] > pivot:
                right -= 1
            if left >= right:
                break
            swap(left, right)
            left += 1
            right -= 1
        swap(left, end - 1)
        ranges += [(start, left - 1), (left + 1, end)]
    return order


def grouped_by_class(rows: NDArray[np.intp], classes: Sequence[float]) -> NDArray[np.intp]:
    """Gather each class by swaps. A stable sort would give other folds than Weka's."""
    order = rows.tolist()
    grouped = 0  # how many rows at the start are in their place
    while grouped < len(order):
        label = classes[order[grouped]]
        for position in range(grouped, len(order)):
            if classes[order[position]] == label:
                order[grouped], order[position] = order[position], order[grouped]
                grouped += 1
    return np.array(order)


def sum_in_order(terms: NDArray[np.float64]) -> NDArray[np.float64]:
    """Sum over the first axis, from first to last. `sum` may add in pairs."""
    return np.asarray(terms.cumsum(axis=0)[-1]) if len(terms) else np.zeros(terms.shape[1:])
