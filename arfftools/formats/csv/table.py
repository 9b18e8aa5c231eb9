"""A table of text cells, in chunks of rows: what CSV, a workbook and C4.5's data have in common."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from arfftools.formats.csv.dialect import Dialect, Row
from arfftools.formats.csv.layout import TableLayout
from arfftools.formats.request import ReadRequest

if TYPE_CHECKING:
    from arfftools.formats.arrow import Array

_CELLS_IN_CHUNK = 2**17
_SMALL_CELLS = 2**13


class RegularText(NamedTuple):
    """Whole rows, whose quotes are all in their proper places. The header is not among them."""

    text: bytes
    dialect: Dialect
    span: int  # the cells in a row, with any empty ones that end every row


@dataclass(frozen=True)
class RowChunk:
    """Some of a table's rows. They are split into cells only when asked for, on any thread."""

    rows: Callable[[], list[Row]]
    regular: RegularText | None = None  # the same rows, for the quicker parsers
    is_small: bool = False  # not worth loading Arrow for


@dataclass(frozen=True)
class TextTable:
    request: ReadRequest
    layout: TableLayout
    chunks: Callable[[], Iterable[RowChunk]]  # starts over at each call
    delimiter: str | None = None

    def rows(self, chunk: RowChunk) -> list[list[str]]:
        """A chunk's rows, with a cell for each column. Any thread may ask."""
        return [self.layout.fitted(row, self.request) for row in chunk.rows()]

    def columns(self, chunk: RowChunk) -> "list[Array]":
        """The same cells by column, as Arrow strings."""
        from arfftools.formats.csv import by_arrow

        width = len(self.layout.names)
        quick = by_arrow.split(*chunk.regular, width) if chunk.regular else None
        return quick or by_arrow.by_column(self.rows(chunk), width)

    def line_of(self, row: int) -> int | None:
        """Lines are needed only for messages, so they are found by reading again."""
        for chunk in self.chunks():
            count = len(chunk.rows() if chunk.is_small else self.columns(chunk)[0])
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
        yield RowChunk(held.copy, is_small=len(held) * width < _SMALL_CELLS)
