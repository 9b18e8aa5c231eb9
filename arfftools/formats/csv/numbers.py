"""Many columns' numbers at once: `CellParser` reads those that the splitter left."""

import math
import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from arfftools.data.core.matrix import Flags, Floats, Indices
from arfftools.data.core.strings import Strings
from arfftools.formats.csv.cells import CellParser, is_code
from arfftools.formats.csv.splitting import SplitCells
from arfftools.formats.csv.words import joined_digits, with_digits_as_zero

# What a cell is that is no plain number. A dash is missing among numbers, and else a label.
# A formatted number (007, $5) counts as one only in a column that is said to be numeric.
_FINE, _DASH, _FORMATTED, _WORD = range(4)
_EXACT_DIGITS = 15
# Shapes in which it matters what the digits are: codes, exponents, and units such as m2.
_DEPENDS_ON_DIGITS = re.compile(r"^\s*-?0+\s*$|[eE][-+−]?0|m0")
_FEWEST_OF_A_SHAPE = 4  # with fewer, reading each is as quick


class NumberColumns(NamedTuple):
    """The keys are places. A column with a non-number is read only up to it."""

    values: Floats  # a row for each column
    non_numbers: dict[int, str]  # the first cell that keeps a column from being numeric
    dashes: dict[int, str]
    units: dict[int, set[str]]


def read_numbers(cells: SplitCells, parser: CellParser, forced: Collection[int]) -> NumberColumns:
    """Fill in the cells that are no plain numbers. `forced` are said to be numeric."""
    columns = NumberColumns(cells.numbers, {}, {}, {})
    if len(cells.odd_cells):
        reader = _OddCellReader(parser, forced, columns)
        numbers, is_read = reader.by_shape(cells.odd_cells, cells.odd_places)
        left = np.flatnonzero(~is_read)
        numbers[left] = reader.one_by_one(cells.odd_cells[left], cells.odd_places[left])
        columns.values[cells.odd_places, cells.odd_rows] = numbers
    if parser.missing_numbers:
        columns.values[np.isin(columns.values, parser.missing_numbers)] = np.nan
    return columns


class _OddCellReader:
    """Reads cells that come in the order of their places, and notes what it finds in `columns`."""

    def __init__(self, parser: CellParser, forced: Collection[int], columns: NumberColumns) -> None:
        self._parser = parser
        self._forced = forced
        self._columns = columns
        self._missing_shapes = set(with_digits_as_zero(Strings.of(parser.missing)))

    def by_shape(self, cells: Strings, places: Indices) -> tuple[Floats, Flags]:
        """Read numbers such as $1,200.50 from their digits, and flag them.

        One cell of each shape shows the sign and the decimals of all.
        """
        shapes = with_digits_as_zero(cells)
        codes, first_cells, counts = shapes.counted_codes(np.bincount(places))
        divisors = np.full(len(first_cells), np.nan)
        common = np.flatnonzero(counts >= _FEWEST_OF_A_SHAPE)
        examples = first_cells[common]
        shapes_and_places = zip(shapes[examples].tolist(), places[examples].tolist(), strict=True)
        divisors[common] = [self._divisor(shape, place) for shape, place in shapes_and_places]
        numbers = joined_digits(cells) / divisors[codes]
        return numbers, ~np.isnan(numbers)

    def one_by_one(self, cells: Strings, places: Indices) -> Floats:
        codes, first_cells = cells.codes(np.bincount(places))
        numbers = np.full(len(first_cells), np.nan)
        words = cells[first_cells].tolist()
        for code, place in enumerate(places[first_cells].tolist()):
            if place in self._columns.non_numbers:
                continue
            word = words[code]
            numbers[code], kind = _parsed_cell(word, self._parser)
            if kind == _DASH:
                self._columns.dashes.setdefault(place, word)
            elif not self._accept(word, kind, place):
                self._columns.non_numbers[place] = word
        return numbers[codes]

    def _divisor(self, shape: str, place: int) -> float:
        """Find the power of ten, with its sign, that turns this shape's digits into its number."""
        digits = shape.count("0")
        if not 0 < digits <= _EXACT_DIGITS or _DEPENDS_ON_DIGITS.search(shape):
            return np.nan
        if shape.strip() in self._missing_shapes:
            return np.nan
        example = shape.replace("0", "1")
        number, kind = _parsed_cell(example, self._parser)
        if np.isnan(number) or not self._accept(example, kind, place):
            return np.nan
        ratio = int("1" * digits) / number
        return math.copysign(10 ** round(math.log10(abs(ratio))), ratio)

    def _accept(self, word: str, kind: int, place: int) -> bool:
        """Tell whether this cell may stand among the column's numbers, and note its unit if so."""
        if kind == _FORMATTED and place in self._forced:
            self._columns.units.setdefault(place, set()).add(self._parser.split_unit(word)[1])
            return True
        return kind == _FINE


def _parsed_cell(cell: str, parser: CellParser) -> tuple[float, int]:
    """Give a cell's number, and what kind of cell it is."""
    if parser.is_missing(cell, among_numbers=True):
        return np.nan, _FINE if parser.is_missing(cell, among_numbers=False) else _DASH
    if (number := parser.number(cell)) is not None:
        return number, _FORMATTED if is_code(cell) else _FINE
    number = parser.number(cell, drop_unit=True)
    return (np.nan, _WORD) if number is None else (number, _FORMATTED)
