"""Rows that pass by in blocks, so that a file need not fit in memory."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Self

from arfftools.data.dataset import Dataset, require_dataset
from arfftools.data.errors import DataError
from arfftools.data.limits import require_memory
from arfftools.data.schema import Schema


class Stream:
    """A schema and its rows as Datasets, a block at a time.

    `again` starts the blocks afresh. A stream without it, as from a pipe, can be read only once.
    """

    def __init__(
        self,
        schema: Schema,
        blocks: Iterable[Dataset],
        again: Callable[[], Iterable[Dataset]] | None = None,
    ) -> None:
        self.schema = schema
        self._blocks: Iterable[Dataset] | None = blocks
        self._again = again

    @classmethod
    def _of(cls, data: "Dataset | Stream") -> "Stream":
        if isinstance(data, Stream):
            return data
        require_dataset(data)
        return cls(data.schema, [data], lambda: [data])

    def __iter__(self) -> Iterator[Dataset]:
        blocks, self._blocks = self._blocks, None
        if blocks is None:
            if self._again is None:
                raise DataError("this stream comes from a pipe and has been read already")
            blocks = self._again()
        return iter(blocks)

    def collect(self) -> Dataset:
        """All the rows, in memory."""
        blocks = self._hold()
        return Dataset.concatenate(blocks) if blocks else Dataset.from_rows(self.schema, [])

    def to_dense(self) -> Self:
        return self._map(self.schema, Dataset.to_dense, len(self.schema.attributes))

    def to_sparse(self) -> Self:
        return self._map(self.schema, Dataset.to_sparse)

    def _hold(self) -> list[Dataset]:
        blocks, size = [], 0
        for block in self:
            size += block._bytes
            require_memory(size, "holding the data")
            blocks.append(block)
        return blocks

    def _rereadable(self) -> Self:
        """A stream that can be read many times: this one, or else its rows held in memory."""
        if self._again is not None:
            return self
        blocks = self._hold()
        return type(self)(self.schema, blocks, lambda: blocks)

    def _peek(self) -> Dataset:
        """The first block, which is still there for the next reader."""
        blocks = iter(self)
        first = list(itertools.islice(blocks, 1))
        self._blocks = itertools.chain(first, blocks)
        return first[0] if first else Dataset.from_rows(self.schema, [])

    def _map(self, schema: Schema, change: Callable[[Dataset], Dataset], width: int = 1) -> Self:
        """A lazy stream of changed blocks. `width` is how many dense columns `change` makes."""

        def blocks() -> Iterator[Dataset]:
            for block in self:
                yield from map(change, block._pieces(width))

        return type(self)(schema, blocks(), None if self._again is None else blocks)
