"""Putting rows in a new order through a temporary file, where memory would not hold them."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, size_in_bytes
from arfftools.data.core.matrix import Indices
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import joined_blocks
from arfftools.support.errors import DataError

# Rows are dealt, and then picked up, in batches of about this size. A few copies are held at once.
BATCH_BYTES = 16 * 2**20
_BLOCK_BYTES = 2**21

Places = NDArray[np.uint32]


def reordered(
    blocks: Iterable[Dataset], schema: Schema, places: Places, size: int
) -> Iterator[Dataset]:
    """Move row i to `places[i]`. `size` is the `size_in_bytes` of all the blocks.

    Rows are dealt to piles, one for each run of places, and each pile is then sorted in memory.
    """
    pile_rows = max(1, len(places) * BATCH_BYTES // size)
    piles: list[list[int]] = [[] for _ in range(0, len(places), pile_rows)]  # offsets in the file
    with tempfile.TemporaryFile() as file:
        dealt = 0
        for batch in joined_blocks(blocks, BATCH_BYTES):
            batch_places = places[dealt : dealt + len(batch)]
            dealt += len(batch)
            if dealt > len(places):
                break
            order = np.argsort(batch_places)
            cuts = np.searchsorted(
                batch_places[order], np.arange(pile_rows, len(places), pile_rows)
            )
            for pile, rows in zip(piles, np.split(order, cuts), strict=True):
                if len(rows):
                    pile.append(_put(file, batch_places[rows], batch.take(rows)))
        if dealt != len(places):
            raise DataError("the file changed while it was being read")
        for pile in piles:
            yield from _sorted_pile(file, pile, schema)


def in_order(data: Dataset, order: Indices) -> Iterator[Dataset]:
    """Take these rows a block at a time, so that they are not held twice."""
    row_bytes = size_in_bytes(data) // max(1, len(data))
    for rows in matrix.row_slices(len(order), row_bytes, _BLOCK_BYTES):
        yield data.take(order[rows])


def _put(file: IO[bytes], places: Places, rows: Dataset) -> int:
    try:
        offset = file.tell()
        contents = (places, rows.values, rows.weights, rows.objects)
        pickle.dump(contents, file, pickle.HIGHEST_PROTOCOL)
        file.flush()
    except OSError as error:  # the file has no name, and a full disk should
        raise OSError(error.errno, error.strerror or str(error), tempfile.gettempdir()) from None
    return offset


def _sorted_pile(file: IO[bytes], offsets: list[int], schema: Schema) -> Iterator[Dataset]:
    places = []
    parts = []
    for offset in offsets:
        file.seek(offset)
        part_places, *contents = pickle.load(file)  # only what `_put` wrote, in a file with no name
        places.append(part_places)
        parts.append(Dataset(schema, *contents))
    pile = Dataset.concatenate(parts)
    del parts
    return in_order(pile, np.argsort(np.concatenate(places)))
