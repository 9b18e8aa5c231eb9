"""Many columns' numbers at once: `CellParser` reads those that the splitter left."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from arfftools.data.core.matrix import Floats
from arfftools.formats.csv.cells import CellParser, is_code
from arfftools.formats.csv.splitting import SplitCells

# What a cell is that is no plain number. A dash is missing among numbers, and else a label.
# A formatted number (007, $5) counts as one only in a column that is said to be numeric.
_FINE, _DASH, _FORMATTED, _WORD = range(4)


class NumberColumns(NamedTuple):
    """The keys are places. A column with a non-number is read only up to it."""

    values: Floats  # a row for each column
    non_numbers: dict[int, str]  # the first cell that keeps a column from being numeric
    dashes: dict[int, str]
    units: dict[int, set[str]]


def read_numbers(cells: SplitCells, parser: CellParser, forced: Collection[int]) -> NumberColumns:
    """Fill in the cells that are no plain numbers. `forced` are said to be numeric."""
    columns = NumberColumns(cells.numbers, {}, {}, {})
    codes, first_cells = cells.odd_cells.codes(groups=cells.odd_places)
    numbers = np.full(len(first_cells), np.nan)
    words = cells.odd_cells[first_cells].tolist()
    for code, place in enumerate(cells.odd_places[first_cells].tolist()):
        if place in columns.non_numbers:
            continue
        word = words[code]
        numbers[code], kind = _parsed_cell(word, parser)
        if kind == _DASH:
            columns.dashes.setdefault(place, word)
        elif kind == _FORMATTED and place in forced:
            columns.units.setdefault(place, set()).add(parser.split_unit(word)[1])
        elif kind != _FINE:
            columns.non_numbers[place] = word
    columns.values[cells.odd_places, cells.odd_rows] = numbers[codes]
    if parser.missing_numbers:
        columns.values[np.isin(columns.values, parser.missing_numbers)] = np.nan
    return columns


def _parsed_cell(cell: str, parser: CellParser) -> tuple[float, int]:
    """Give a cell's number, and what kind of cell it is."""
    if parser.is_missing(cell, among_numbers=True):
        return np.nan, _FINE if parser.is_missing(cell, among_numbers=False) else _DASH
    if (number := parser.number(cell)) is not None:
        return number, _FORMATTED if is_code(cell) else _FINE
    number = parser.number(cell, drop_unit=True)
    return (np.nan, _WORD) if number is None else (number, _FORMATTED)
