"""The order in which Weka's sort leaves equal values. Rankings and label orders depend on it."""

from collections.abc import Sequence


def weka_order(values: Sequence[float]) -> list[int]:
    """The indices of the values, ascending, as a median-of-three quicksort arranges them.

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
        pivot, left, right = values[order[end - 1]], start + 1, end - 2
        while True:
            while values[order[left]] < pivot:
                left += 1
            while values[order[right]] > pivot:
                right -= 1
            if left >= right:
                break
            swap(left, right)
            left, right = left + 1, right - 1
        swap(left, end - 1)
        ranges += [(start, left - 1), (left + 1, end)]
    return order
