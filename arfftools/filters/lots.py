"""Joining a stream's blocks into larger lots, for work that has a cost for each block."""

import sys
from collections.abc import Iterable, Iterator

from arfftools.data import matrix
from arfftools.data.dataset import Dataset

_ROW_BYTES = 32  # a row's weight, and the indices that move it


def bytes_held(block: Dataset) -> int:
    """With sparse indices and Python's own share of each string, which can be the most of it."""
    size = matrix.stored(block.values).nbytes + _ROW_BYTES * len(block)
    size += block.values.indices.nbytes if block.is_sparse else 0
    cells = (cell for column in block.objects.values() for cell in column)
    return size + sum(bytes_held(c) if isinstance(c, Dataset) else sys.getsizeof(c) for c in cells)


def lots(blocks: Iterable[Dataset], least_bytes: int) -> Iterator[Dataset]:
    held, size = [], 0
    for block in blocks:
        held.append(block)
        size += bytes_held(block)
        if size >= least_bytes:
            lot, held, size = Dataset.concatenate(held), [], 0
            yield lot
    if held:
        yield Dataset.concatenate(held)
