"""Putting rows in a new order through a temporary file, where memory would not hold them."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import joined_blocks
from arfftools.support.errors import DataError

# Rows are dealt, and then picked up, in batches of about this size. A few copies are held at once.
BATCH_BYTES = 32 * 2**20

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
            yield _sorted_pile(file, pile, schema)


def _put(file: IO[bytes], places: Places, rows: Dataset) -> int:
    try:
        offset = file.tell()
        contents = (places, rows.values, rows.weights, rows.objects)
        pickle.dump(contents, file, pickle.HIGHEST_PROTOCOL)
        file.flush()
    except OSError as error:  # the file has no name, and a full disk should
        raise OSError(error.errno, error.strerror or str(error), tempfile.gettempdir()) from None
    return offset


def _sorted_pile(file: IO[bytes], offsets: list[int], schema: Schema) -> Dataset:
    places = []
    parts = []
    for offset in offsets:
        file.seek(offset)
        part_places, *contents = pickle.load(file)  # only what `_put` wrote, in a file with no name
        places.append(part_places)
        parts.append(Dataset(schema, *contents))
    pile = Dataset.concatenate(parts)
    del parts
    return pile.take(np.argsort(np.concatenate(places)))
