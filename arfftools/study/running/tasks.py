"""The unit of work that a process or a cluster's worker takes."""

from collections.abc import Callable, Generator, Sequence
from typing import Any, NamedTuple

from arfftools.data.core.dataset import Dataset


class Task(NamedTuple):
    """`work` gives trials, from the data set whose place in the list is `source`."""

    source: int
    work: Callable[[Dataset], Sequence[Any]]


Batches = Generator[Sequence[Any], None, None]
# Gives each task's trials as it finishes.
Workers = Callable[[Sequence[Dataset], Sequence[Task]], Batches]
