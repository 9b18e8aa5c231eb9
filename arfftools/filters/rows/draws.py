"""Drawing rows as Weka's samplers draw them."""

import copy
from typing import NamedTuple

import numpy as np

from arfftools.data.core.dataset import Dataset, size_in_bytes
from arfftools.data.core.labels import class_values
from arfftools.data.core.matrix import Indices
from arfftools.support.java_random import JavaRandom
from arfftools.support.limits import require_memory


class ClassRows(NamedTuple):
    rows: list[Indices]  # of each class that occurs, in label order
    unknown: Indices  # the rows that lack a class


def rows_by_class(data: Dataset) -> ClassRows:
    classes = class_values(data)
    unknown = np.flatnonzero(np.isnan(classes))
    order = np.argsort(classes, kind="stable")[: len(data) - len(unknown)]
    groups = np.split(order, np.flatnonzero(np.diff(classes[order])) + 1)
    return ClassRows(groups if len(order) else [], unknown)


def require_room(data: Dataset, rows: int) -> None:
    require_memory(size_in_bytes(data) * rows / max(len(data), 1), f"holding {rows:,} rows")


def with_replacement(rows: Indices, count: int, random: JavaRandom) -> Indices:
    return rows[random.integers(np.full(count, len(rows)))]


def by_swapping(rows: Indices, count: int, random: JavaRandom) -> Indices:
    """Draw as Resample does without replacement: the tail of a shuffle that stops early."""
    return random.shuffle_tail(rows.copy(), count)[len(rows) - count :]


def left_by_swapping(rows: Indices, count: int, random: JavaRandom) -> Indices:
    """Give the rows that `by_swapping` does not draw, in the order in which it leaves them."""
    return random.shuffle_tail(rows.copy(), count)[: len(rows) - count]


def by_discarding(rows: Indices, count: int, random: JavaRandom) -> Indices:
    """Draw as SpreadSubsample does: until `count` different rows have come up."""
    # A copy looks ahead for the number of draws that it takes, so that they can be made in bulk.
    ahead = copy.copy(random)
    is_seen = np.zeros(len(rows), dtype=bool)
    drawn: list[int] = []
    while len(drawn) < count:
        draws = ahead.integers(np.full(len(rows), len(rows)))
        distinct, firsts = np.unique(draws, return_index=True)
        places = np.sort(firsts[~is_seen[distinct]])[: count - len(drawn)]
        drawn += draws[places].tolist()
        is_seen[distinct] = True
        random.integers(np.full(places[-1] + 1 if len(drawn) == count else len(rows), len(rows)))
    return rows[np.array(drawn, dtype=np.intp)]
