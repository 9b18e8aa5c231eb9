"""A sheet's cells as any kind of workbook gives them, and the limits on their size."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from arfftools.support import limits
from arfftools.support.errors import DataError

RECALCULATE = "open the workbook in a spreadsheet, recalculate it and save it"

_LETTERS = 26


class MergedCell(NamedTuple):
    """Its first and last rows and columns, counted from 0."""

    top: int
    left: int
    bottom: int
    right: int

    def __str__(self) -> str:
        return f"{cell_name(self.top, self.left)}:{cell_name(self.bottom, self.right)}"


@dataclass
class Sheet:
    """A rectangle of cells. Rows and columns are counted from 0.

    Attributes:
        rows: They are equally long, and hold "" where a cell is empty.
        start: The row and column of their first cell.
        merged: The cells that span several rows or columns.
        uncomputed: For each row with a formula whose value was not saved, the first one's column.
    """

    rows: list[list[Any]]
    start: tuple[int, int] = (0, 0)
    merged: list[MergedCell] = field(default_factory=list)
    uncomputed: dict[int, int] = field(default_factory=dict)


class Workbook(Protocol):
    names: list[str]
    visible: list[str]

    def cells_per_row(self, name: str) -> Iterator[int]:
        """Count the values in a sheet's rows, from the top. The sheet's size does not matter."""

    def sheet(self, name: str) -> Sheet:
        """Load a sheet, or refuse one that is past the limits before it takes the memory."""


def require_cells_within_limit(rows: int, columns: int) -> None:
    """Refuse a vast rectangle, which two cells far apart are enough to make."""
    if rows * columns > limits.MAX_SHEET_CELLS:
        raise DataError(
            f"the sheet spans at least {rows:,} rows and {columns:,} columns, past the limit of "
            f"{limits.MAX_SHEET_CELLS:,} cells; clear any stray cell, or save the sheet as CSV"
        )


def require_text_within_limit(length: int) -> None:
    """Refuse too much text: what is stored once is loaded for each cell that holds it."""
    if length > limits.MAX_SHEET_TEXT:
        raise DataError(
            f"the sheet's cells hold more text than the limit of {limits.MAX_SHEET_TEXT >> 20} MB; "
            "save the sheet as CSV"
        )


def cell_name(row: int, column: int) -> str:
    """Name a cell as a spreadsheet does: row 6 and column 1 are B7."""
    letters = ""
    number = column + 1
    while number:
        number, letter = divmod(number - 1, _LETTERS)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row + 1}"


def column_number(letters: bytes) -> int:
    """Count the columns up to this one: AA is 27."""
    number = 0
    for letter in letters:
        number = number * _LETTERS + letter - ord("A") + 1
    return number
