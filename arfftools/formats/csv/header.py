"""Telling a row of names from a row of data, by the cells below it."""

import itertools
import re
from collections import Counter
from functools import cached_property
from typing import Literal, NamedTuple

from arfftools.formats.csv.cells import DATE_LIKE, CellParser, is_formatted_number, seconds
from arfftools.formats.csv.dialect import Row

CellKind = Literal["number", "date", "word"]

_MOST_CELLS_COMPARED = 20_000  # so a wide table is judged by fewer rows
_FEWEST_ROWS_COMPARED = 3
_FEWEST_REPEATING_LABELS = 4
_SHORTEST_SERIES = 3
_MOST_HEADER_ROWS = 5
_YEAR = re.compile(r"(19|20)\d\d")


class Column(NamedTuple):
    """A cell of the row that is judged, and the cells under it."""

    top: str
    below: tuple[str, ...]

    @property
    def has_foreign_top(self) -> bool:
        """Tell whether nearly all the labels below repeat, and the top is none of them."""
        counts = Counter(filter(None, self.below))
        single = sum(count == 1 for count in counts.values())
        is_closed = counts.total() >= _FEWEST_REPEATING_LABELS and 10 * single < counts.total()
        return is_closed and bool(self.top) and self.top not in counts


class TopRow:
    """A row, compared with the rows below it."""

    def __init__(self, parser: CellParser, row: Row, below: list[Row]) -> None:
        self._parser = parser
        self._cells = [cell.strip() for cell in row.cells]
        # Files that were joined end to end repeat their header.
        others = [other for other in below if other.cells != row.cells or len(row.cells) == 1]
        self._is_repeated = len(others) < len(below)
        width = row.filled_width
        full_rows = [other.cells for other in others or below if len(other.cells) >= width]
        most_rows = max(_FEWEST_ROWS_COMPARED, _MOST_CELLS_COMPARED // len(row.cells))
        columns = zip(*full_rows[:most_rows], strict=False)
        self.columns = [
            Column(top, tuple(map(str.strip, cells)))
            for top, cells in zip(self._cells, columns, strict=False)
        ]

    @cached_property
    def number_cells(self) -> list[str]:
        return [cell for cell in self._cells if self._parser.number(cell) is not None]

    @property
    def is_mostly_numbers(self) -> bool:
        return 2 * len(self.number_cells) >= len(self._cells)

    @cached_property
    def heads_numbers(self) -> bool:
        """Tell whether a column of numbers or dates has something else at its top."""
        for column in self.columns:
            kind = self._common_kind(column)
            if kind and self._kind(column.top) not in (None, kind):
                return True
        return False

    @property
    def heads_labels(self) -> bool:
        """Tell whether a column of repeating labels has another word at its top."""
        return self._foreign_words > 0

    @cached_property
    def cells_like_data(self) -> list[str]:
        """List the cells that recur in their columns, or are numbers or dates like those below."""
        if self.heads_numbers:
            return []
        return [column.top for column in self.columns if self._is_like_its_column(column)]

    @property
    def is_mostly_like_data(self) -> bool:
        return 2 * len(self.cells_like_data) > len(self._cells)

    @property
    def holds_a_value(self) -> bool:
        """Tell whether a cell is a number, a date, a time, a bound such as <0.5, or a label."""
        for cell in self._cells:
            if is_formatted_number(cell.lstrip("<>=≤≥~ ")):
                return True
            if DATE_LIKE.fullmatch(cell) or seconds(cell) is not None:
                return True
        return self._is_repeated or any(top and top in below for top, below in self.columns)

    @property
    def can_only_be_names(self) -> bool:
        if self._names_years():
            return True
        if self.is_mostly_numbers:
            return self.heads_numbers and self._counts_up()
        if not self.cells_like_data:
            return True
        return not self.is_mostly_like_data and self._foreign_words > len(self.cells_like_data)

    @property
    def can_only_be_data(self) -> bool:
        """Tell whether the row is like those below, in a way that names would not be."""
        if not self.cells_like_data or self._names_years() or self._counts_up():
            return False
        numbers = self._numbers()
        # Numbers that serve as names, such as doses or wavelengths, stand in order.
        is_unordered = numbers not in (sorted(numbers), sorted(numbers, reverse=True))
        repeated = {cell for cell, count in Counter(self.number_cells).items() if count > 1}
        known = [column for column in self.columns if self._kind(column.top)]
        if len(self.cells_like_data) < len(known):
            return is_unordered and any(top in repeated and top in below for top, below in known)
        if repeated or (is_unordered and not all(number.is_integer() for number in numbers)):
            return True
        if {"date", "number"} <= {self._kind(column.top) for column in known}:
            return True
        # A table of baskets has each item's name all down its column, so a label needs a rival.
        has_label = any(self._parser.is_word(top) and {*below} - {top, ""} for top, below in known)
        return has_label and len(known) > 1

    @cached_property
    def _foreign_words(self) -> int:
        words = (column for column in self.columns if self._kind(column.top) == "word")
        return sum(column.has_foreign_top for column in words)

    def _numbers(self) -> list[float]:
        return [self._parser.number(cell) or 0.0 for cell in self.number_cells]

    def _counts_up(self) -> bool:
        """Tell whether the numbers are such as 0, 1, 2, which pandas gives unnamed columns."""
        numbers = self._numbers()
        is_counting = all(after == before + 1 for before, after in itertools.pairwise(numbers))
        return is_counting and len(numbers) >= _SHORTEST_SERIES

    def _names_years(self) -> bool:
        """Tell whether the numbers are years in order, above values that mostly are no years."""
        years = self.number_cells
        if len(years) < 2 or years != sorted(years) or not all(map(_YEAR.fullmatch, years)):
            return False
        values = [cell for top, below in self.columns if top in years for cell in below]
        return 4 * sum(bool(_YEAR.fullmatch(cell)) for cell in values) < len(values)

    def _is_like_its_column(self, column: Column) -> bool:
        if self._kind(column.top) is None:
            return False
        return column.top in column.below or self._common_kind(column) is not None

    def _kind(self, cell: str) -> CellKind | None:
        if self._parser.is_missing(cell, among_numbers=True):
            return None
        if DATE_LIKE.fullmatch(cell):
            return "date"
        return "word" if self._parser.is_word(cell) else "number"

    def _common_kind(self, column: Column) -> CellKind | None:
        """Give number or date if all the known cells below are that, and otherwise None."""
        common = None
        for kind in filter(None, map(self._kind, column.below)):
            if kind == "word" or common not in (None, kind):
                return None
            common = kind
        return common


def rows_without_values(parser: CellParser, rows: list[Row]) -> list[Row]:
    """List the first rows that hold only words which no later row has, as units do."""
    for count, row in enumerate(rows):
        if TopRow(parser, row, rows[count + 1 :]).holds_a_value:
            return rows[:count]
        if count == _MOST_HEADER_ROWS:
            break
    return []
