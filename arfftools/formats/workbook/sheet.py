"""A sheet's cells as any kind of workbook gives them, and the limits on their size."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from arfftools.support import limits
from arfftools.support.errors import DataError

Position = tuple[int, int]  # a row and a column, counted from 0
LETTERS = 26


@dataclass
class Sheet:
    """`rows` are equally long, and hold "" where a cell is empty. `start` is their first cell."""

    rows: list[list[Any]]
    start: Position = (0, 0)
    merged: list[tuple[Position, Position]] = field(default_factory=list)  # first and last cells
    formulas_without_value: int = 0
    formulas_with_placeholder: int = 0


class Workbook(Protocol):
    names: list[str]
    visible: list[str]

    def is_filled(self, name: str) -> bool:
        """Has this sheet any value? Its size does not matter here."""

    def sheet(self, name: str) -> Sheet:
        """Load a sheet, or refuse one that is past the limits before it takes the memory."""


def require_cells_within_limit(rows: int, columns: int) -> None:
    """A sheet is loaded as a full rectangle, so two cells far apart can take all the memory."""
    if rows * columns > limits.MAX_SHEET_CELLS:
        raise DataError(
            f"the sheet spans at least {rows:,} rows and {columns:,} columns, past the limit of "
            f"{limits.MAX_SHEET_CELLS:,} cells; clear any stray cell, or save the sheet as CSV"
        )


def require_text_within_limit(length: int) -> None:
    """A text that is stored once is loaded once for each cell that holds it."""
    if length > limits.MAX_SHEET_TEXT:
        raise DataError(
            f"the sheet's cells hold more text than the limit of {limits.MAX_SHEET_TEXT >> 20} MB; "
            "save the sheet as CSV"
        )


def cell_name(position: Position) -> str:
    """(6, 1) is B7."""
    letters, column = "", position[1] + 1
    while column:
        column, letter = divmod(column - 1, LETTERS)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{position[0] + 1}"
