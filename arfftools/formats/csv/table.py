"""A table of text cells, in chunks of rows: what CSV, a workbook and C4.5's data have in common."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import pyarrow as pa

from arfftools.formats.arrow import Array
from arfftools.formats.csv.dialect import Row
from arfftools.formats.csv.layout import TableLayout
from arfftools.formats.request import ReadRequest

_CELLS_IN_CHUNK = 2**17


@dataclass(frozen=True)
class RowChunk:
    """Some of a table's rows. They are split into cells only when asked for, on any thread."""

    rows: Callable[[], list[Row]]
    # The same cells by column, or None if there is no quick way to them.
    columns: Callable[[], list[Array] | None] = lambda: None
    # The same rows as text, if commas separate their cells and the header is not among them.
    comma_text: bytes | None = None


@dataclass(frozen=True)
class TextTable:
    request: ReadRequest
    layout: TableLayout
    chunks: Callable[[], Iterable[RowChunk]]  # starts over at each call
    delimiter: str | None = None

    def columns(self, chunk: RowChunk) -> list[Array]:
        """A chunk's cells, as Arrow strings. Any thread may ask."""
        if (quick := chunk.columns()) is not None:
            return quick
        rows = [self.layout.fitted(row, self.request) for row in chunk.rows()]
        cells = pa.array(list(itertools.chain(*zip(*rows, strict=True))), pa.string())
        return [cells.slice(c * len(rows), len(rows)) for c in range(len(self.layout.names))]

    def line_of(self, row: int) -> int | None:
        """Lines are needed only for messages, so they are found by reading again."""
        for chunk in self.chunks():
            count = len(self.columns(chunk)[0])
            if row < count:
                return chunk.rows()[row].line
            row -= count
        return None

    def line_with(self, column: int, cell: str) -> int | None:
        for chunk in self.chunks():
            cells: list[str] = self.columns(chunk)[column].to_pylist()
            if cell in cells:
                return chunk.rows()[cells.index(cell)].line
        return None


def in_chunks(rows: Iterable[Row], width: int) -> Iterator[RowChunk]:
    remaining = iter(rows)
    while held := list(itertools.islice(remaining, max(1, _CELLS_IN_CHUNK // width))):
        yield RowChunk(held.copy)
