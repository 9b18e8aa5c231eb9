"""A table of text cells, in parts: what CSV, a workbook and C4.5's data have in common."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

import pyarrow as pa

from arfftools.formats.arrow import Array
from arfftools.formats.csv.dialect import Row
from arfftools.formats.csv.layout import Layout
from arfftools.formats.request import Request

_CELLS_IN_PART = 2**17


class Part(Protocol):
    def rows(self) -> list[Row]: ...

    def columns(self) -> list[Array] | None:
        """The same cells by column, if there is a quick way to them."""

    def comma_text(self) -> bytes | None:
        """The same rows as text, if commas part their cells and the header is not among them."""


@dataclass(frozen=True)
class Rows:
    """A part that is cut into cells already."""

    held: list[Row]

    def rows(self) -> list[Row]:
        return self.held

    def columns(self) -> None:
        return None

    def comma_text(self) -> None:
        return None


@dataclass(frozen=True)
class Table:
    request: Request
    layout: Layout
    parts: Callable[[], Iterable[Part]]  # starts over at each call
    delimiter: str | None = None

    def columns(self, part: Part) -> list[Array]:
        """A part's cells, as Arrow strings. Any thread may ask."""
        if (quick := part.columns()) is not None:
            return quick
        rows = [self.layout.fitted(row, self.request) for row in part.rows()]
        cells = pa.array(list(itertools.chain(*zip(*rows, strict=True))), pa.string())
        return [cells.slice(c * len(rows), len(rows)) for c in range(len(self.layout.names))]

    def line_of(self, row: int) -> int | None:
        """Lines are needed only for messages, so they are found by reading again."""
        for part in self.parts():
            count = len(self.columns(part)[0])
            if row < count:
                return part.rows()[row].line
            row -= count
        return None

    def line_with(self, column: int, cell: str) -> int | None:
        for part in self.parts():
            cells: list[str] = self.columns(part)[column].to_pylist()
            if cell in cells:
                return part.rows()[cells.index(cell)].line
        return None


def in_parts(rows: Iterable[Row], width: int) -> Iterator[Rows]:
    remaining = iter(rows)
    while held := list(itertools.islice(remaining, max(1, _CELLS_IN_PART // width))):
        yield Rows(held)
