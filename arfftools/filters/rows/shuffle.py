"""Weka's Randomize."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, size_in_bytes
from arfftools.data.core.stream import Stream, as_stream, derived
from arfftools.data.matching.alignment import Alignment
from arfftools.filters.rows import spill
from arfftools.steps.filter import Data, RowFilter, like
from arfftools.steps.identity import first_row_hash
from arfftools.steps.record import Record
from arfftools.steps.traits import Traits
from arfftools.support.java_random import JavaRandom
from arfftools.support.options import Seed

_BATCHES_HELD = 6  # data up to this size is shuffled in memory
_ROWS_AT_ONCE = 2**16


@dataclass(eq=False)
class Shuffle(RowFilter):
    """Shuffle the rows as Weka's Randomize does.

    A large file is read twice and passes through a temporary file, in TMPDIR, with 4 bytes a row
    held; a small file or a pipe is held in memory.

    Example:
      arfftools shuffle spam.arff --seed 7 -o shuffled.arff
    """

    seed: Seed = 42

    name = "shuffle"
    traits = Traits(learns_from_rows=False, is_random=True, keeps_sparse=True)
    _in_recipe = False  # a recipe of one step is loaded as that step

    def transform(self, data: Data) -> Data:
        """Shuffle any rows, if it stands alone. In a Pipeline, new rows keep their order."""
        fitted = self.as_fitted()
        stream = as_stream(data)
        if fitted._in_recipe:
            return data
        aligned = Alignment(stream.schema, fitted.input_schema_).of_stream(stream)
        return like(data, fitted._rows(aligned))

    def _restore(self, record: Record) -> None:
        super()._restore(record)
        self._in_recipe = record.in_recipe

    def _rows(self, stream: Stream) -> Stream:
        first_rows = (*stream.schema.provenance.first_rows, first_row_hash(stream))
        stream = stream.with_schema(stream.schema.with_provenance(first_rows=first_rows))
        if not stream.can_restart:
            return self._in_memory(stream)
        held: list[Dataset] = []
        rows = 0
        size = 0
        is_sparse = False
        for block in stream:
            # Memory is spared only by letting earlier blocks go, so a lone block always stays.
            held.append(block)
            if size > _BATCHES_HELD * spill.BATCH_BYTES:
                held.clear()
            rows += len(block)
            size += size_in_bytes(block)
            is_sparse |= block.is_sparse
        if held or not rows:
            return self._in_memory(Stream(stream.schema, held))
        source = stream.to_sparse() if is_sparse else stream

        def blocks() -> Iterator[Dataset]:
            yield from spill.reordered(source, stream.schema, _places(rows, int(self.seed)), size)

        return derived(stream, stream.schema, blocks)

    def _in_memory(self, stream: Stream) -> Stream:
        data = stream.collect()
        order = JavaRandom(int(self.seed)).shuffled(len(data))

        def blocks() -> Iterator[Dataset]:
            return spill.in_order(data, order)

        return Stream(data.schema, blocks(), blocks)


def _places(count: int, seed: int) -> spill.Places:
    """Find where each row goes: the inverse of `JavaRandom.shuffled`, in 4 bytes a row.

    The order is parked on disk while it is inverted, so that the two are never held together.
    """
    order = JavaRandom(seed).shuffle_tail(np.arange(count, dtype=np.uint32), count - 1)
    with tempfile.TemporaryFile() as file:
        file.write(order.data)
        file.seek(0)
        places = order
        for part in matrix.row_slices(count, 1, _ROWS_AT_ONCE):
            parked = np.frombuffer(file.read(_ROWS_AT_ONCE * order.itemsize), order.dtype)
            places[parked] = np.arange(part.start, part.stop)
    return places
