"""A table of text cells, in chunks of rows: what CSV, a workbook and C4.5's data have in common."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from arfftools.formats.csv.dialect import Dialect, Row, text_lines
from arfftools.formats.csv.layout import TableLayout
from arfftools.formats.csv.splitting import CellSplitter, SplitCells
from arfftools.formats.request import ReadRequest

_CELLS_IN_CHUNK = 2**17
_HEAD_ROWS = 100
_HEAD_BYTES = 2**14


class RegularText(NamedTuple):
    """Whole rows, whose quotes are all in their proper places."""

    text: bytes
    dialect: Dialect
    has_breaks: bool  # does any cell hold a line end?


@dataclass(frozen=True)
class RowChunk:
    """Some of a table's rows. They are split into cells only when asked for, on any thread."""

    rows: Callable[[], list[Row]]
    regular: RegularText | None = None  # the same rows, for the splitter

    def is_blank(self) -> bool:
        if self.regular is None:
            return not self.rows()
        delimiter = re.escape(self.regular.dialect.delimiter.encode())
        return not re.search(rb"[^\s%s]" % delimiter, self.regular.text)

    def head(self) -> "RowChunk":
        """Give some of the first rows, without splitting the others if that can be helped."""
        if self.regular is None or self.regular.has_breaks:
            return RowChunk(lambda: self.rows()[:_HEAD_ROWS])
        text = self.regular.text
        end = text.find(b"\n", _HEAD_BYTES) + 1 or len(text)
        return RowChunk(lambda: self.rows()[:_HEAD_ROWS], self.regular._replace(text=text[:end]))

    def last_row(self) -> Row | None:
        """Give the last row, splitting no other if that can be helped. Its line is unknown."""
        rows = []
        if self.regular and not self.regular.has_breaks:
            text = self.regular.text.rstrip()
            last_line = text[text.rfind(b"\n") + 1 :]
            rows = self.regular.dialect.split(text_lines(last_line), 0).rows
        rows = rows or self.rows()
        return rows[-1] if rows else None


@dataclass(frozen=True)
class TextTable:
    request: ReadRequest
    layout: TableLayout
    chunks: Callable[[], Iterable[RowChunk]]  # starts over at each call
    dialect: Dialect | None = None  # of CSV

    @property
    def header_cells(self) -> list[str]:
        """Give the cells that no row of data may have. In one column, the name may be a value."""
        header = self.layout.header
        return header.cells if header and len(self.layout.names) > 1 else []

    def split(self, chunk: RowChunk, splitter: CellSplitter) -> SplitCells:
        """Split a chunk on any thread. The csv module's rows serve where a row is irregular."""
        regular = chunk.regular
        cells = splitter.split_text(regular.text, regular.dialect) if regular else None
        if cells is not None:
            return cells
        return splitter.split_rows([self.layout.fitted(row, self.request) for row in chunk.rows()])

    def row_at(self, index: int) -> Row | None:
        """Find a row by reading again, since only messages need its line."""
        for chunk, cells in self._cells_of(0):
            if index < len(cells):
                return chunk.rows()[index]
            index -= len(cells)
        return None

    def line_with(self, column: int, cell: str) -> int | None:
        """Find the first line that has this cell in this column."""
        for chunk, cells in self._cells_of(column):
            if cell in cells:
                return chunk.rows()[cells.index(cell)].line
        return None

    def _cells_of(self, column: int) -> Iterator[tuple[RowChunk, list[str]]]:
        splitter = CellSplitter(np.zeros(len(self.layout.names), dtype=bool), self.header_cells)
        for chunk in self.chunks():
            cells = self.split(chunk, splitter)
            rows = cells.numbers.shape[1]
            yield chunk, cells.texts[column * rows : (column + 1) * rows].tolist()


def in_chunks(rows: Iterable[Row], width: int) -> Iterator[RowChunk]:
    remaining = iter(rows)
    while held := list(itertools.islice(remaining, max(1, _CELLS_IN_CHUNK // width))):
        yield RowChunk(held.copy)
