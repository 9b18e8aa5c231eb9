"""A table of text cells, in chunks of rows: what CSV, a workbook and C4.5's data have in common."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from arfftools.formats.csv.dialect import Dialect, Row, text_lines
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

    def is_blank(self) -> bool:
        if self.regular is None:
            return not self.rows()
        delimiter = re.escape(self.regular.dialect.delimiter.encode())
        return not re.search(rb"[^\s%s]" % delimiter, self.regular.text)

    def last_row(self) -> Row | None:
        """Give the last row, splitting no other if that can be helped. Its line is unknown."""
        rows = []
        if self.regular:
            text = self.regular.text.rstrip()
            last_line = text[text.rfind(b"\n") + 1 :]
            if last_line.count(b'"') % 2 == 0:  # otherwise the row starts on an earlier line
                rows = self.regular.dialect.split(text_lines(last_line), 0).rows
        rows = rows or self.rows()
        return rows[-1] if rows else None


@dataclass(frozen=True)
class TextTable:
    request: ReadRequest
    layout: TableLayout
    chunks: Callable[[], Iterable[RowChunk]]  # starts over at each call
    dialect: Dialect | None = None  # of CSV

    def rows(self, chunk: RowChunk) -> list[list[str]]:
        """Split a chunk into rows, with a cell for each column. Any thread may ask."""
        return [self.layout.fitted(row, self.request) for row in chunk.rows()]

    def columns(self, chunk: RowChunk) -> "list[Array]":
        """Split a chunk into columns of Arrow strings."""
        from arfftools.formats.csv import by_arrow

        width = len(self.layout.names)
        columns = by_arrow.split(*chunk.regular, width) if chunk.regular else None
        return columns or by_arrow.by_column(self.rows(chunk), width)

    def row_at(self, index: int) -> Row | None:
        """Find a row by reading again, since only messages need its line."""
        for chunk in self.chunks():
            count = len(chunk.rows() if chunk.is_small else self.columns(chunk)[0])
            if index < count:
                return chunk.rows()[index]
            index -= count
        return None

    def line_with(self, column: int, cell: str) -> int | None:
        """Find the first line that has this cell in this column."""
        for chunk in self.chunks():
            cells: list[str] = self.columns(chunk)[column].to_pylist()
            if cell in cells:
                return chunk.rows()[cells.index(cell)].line
        return None


def in_chunks(rows: Iterable[Row], width: int) -> Iterator[RowChunk]:
    remaining = iter(rows)
    while held := list(itertools.islice(remaining, max(1, _CELLS_IN_CHUNK // width))):
        yield RowChunk(held.copy, is_small=len(held) * width < _SMALL_CELLS)
