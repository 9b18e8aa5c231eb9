"""Rows that are read a block at a time, so that a file need not fit in memory."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from arfftools.data.core.dataset import Dataset, pieces, require_dataset, size_in_bytes
from arfftools.data.core.schema import Schema
from arfftools.support.errors import DataError
from arfftools.support.limits import require_cells, require_memory


class Stream:
    """A schema and its rows as Datasets, a block at a time.

    `again` starts the blocks afresh. A stream without it, as from a pipe, can be read only once.
    `rows` is their number, if the source states it.
    """

    def __init__(
        self,
        schema: Schema,
        blocks: Iterable[Dataset],
        again: Callable[[], Iterable[Dataset]] | None = None,
        rows: int | None = None,
    ) -> None:
        self.schema = schema
        self._blocks: Iterable[Dataset] | None = blocks
        self._again = again
        self._rows = rows

    def __iter__(self) -> Iterator[Dataset]:
        blocks, self._blocks = self._blocks, None
        if blocks is None:
            if self._again is None:
                raise DataError("this stream comes from a pipe and has been read already")
            blocks = self._again()
        return iter(blocks)

    def collect(self) -> Dataset:
        """Read all the rows into memory."""
        blocks = _held(self)
        return Dataset.concatenate(blocks) if blocks else _no_rows(self.schema)

    def to_dense(self) -> "Stream":
        return map_blocks(self, self.schema, Dataset.to_dense, len(self.schema.attributes))

    def to_sparse(self) -> "Stream":
        return map_blocks(self, self.schema, Dataset.to_sparse)

    @property
    def can_restart(self) -> bool:
        return self._again is not None

    def rereadable(self) -> "Stream":
        """Give a stream that can be read many times: this one, or its rows held in memory."""
        if self.can_restart:
            return self
        blocks = _held(self)
        return Stream(self.schema, blocks, lambda: blocks)

    def first_block(self) -> Dataset:
        """Give the first block, which is still there for the next reader."""
        blocks = iter(self)
        first = list(itertools.islice(blocks, 1))
        self._blocks = itertools.chain(first, blocks)
        return first[0] if first else _no_rows(self.schema)

    def peek(self, rows: int) -> Dataset:
        """Give the first rows, or all if there are fewer. The next reader still gets them."""
        blocks = iter(self)
        seen: list[Dataset] = []
        wanted: list[Dataset] = []
        while rows > 0 and (block := next(blocks, None)) is not None:
            seen.append(block)
            wanted.append(block.take(slice(rows)))
            rows -= len(block)
        self._blocks = itertools.chain(seen, blocks)
        return Dataset.concatenate(wanted) if wanted else _no_rows(self.schema)

    def with_schema(self, schema: Schema) -> "Stream":
        """Put the same values under a header that differs only in its roles or provenance."""
        if schema is self.schema:
            return self
        same = derived(self, schema, lambda: (replace(block, schema=schema) for block in self))
        same._rows = self._rows
        return same


def as_stream(data: Dataset | Stream) -> Stream:
    if isinstance(data, Stream):
        return data
    require_dataset(data)
    return Stream(data.schema, [data], lambda: [data])


def watched(
    stream: Stream, add: Callable[[Dataset], None], has_seen_rows: Callable[[], bool]
) -> Stream:
    """Pass the rows on, and give each block to `add`, unless an earlier pass has given it rows."""

    def blocks() -> Iterator[Dataset]:
        is_first_pass = not has_seen_rows()
        for block in stream:
            if is_first_pass:
                add(block)
            yield block

    return derived(stream, stream.schema, blocks)


def derived(source: Stream, schema: Schema, blocks: Callable[[], Iterator[Dataset]]) -> Stream:
    """Stream what `blocks` makes of `source`, lazily. It can start over if `source` can."""
    return Stream(schema, blocks(), blocks if source.can_restart else None)


def map_blocks(
    stream: Stream, schema: Schema, change: Callable[[Dataset], Dataset], width: int = 1
) -> Stream:
    """Change the blocks lazily. `width` is how many dense columns `change` makes."""

    def blocks() -> Iterator[Dataset]:
        for block in stream:
            yield from map(change, pieces(block, width))

    return derived(stream, schema, blocks)


def joined_blocks(
    blocks: Iterable[Dataset], least_bytes: int, size_of: Callable[[Dataset], int] = size_in_bytes
) -> Iterator[Dataset]:
    """Join blocks to at least this size, for work that has a cost for each block."""
    held = []
    size = 0
    for block in blocks:
        held.append(block)
        size += size_of(block)
        if size >= least_bytes:
            joined = Dataset.concatenate(held)
            held = []
            size = 0
            yield joined
    if held:
        yield Dataset.concatenate(held)


def _no_rows(schema: Schema) -> Dataset:
    cells = {schema.names[column]: np.empty(0, object) for column in schema.object_columns()}
    return Dataset(schema, np.empty((0, len(schema.attributes))), np.ones(0), cells)


def _held(stream: Stream) -> list[Dataset]:
    require_cells(stream._rows or 0, len(stream.schema.attributes), "holding the data")
    blocks = []
    size = 0
    for block in stream:
        size += size_in_bytes(block)
        require_memory(size, "holding the data read so far")
        blocks.append(block)
    return blocks
