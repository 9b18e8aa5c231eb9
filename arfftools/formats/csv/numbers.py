"""Many columns' numbers at once: `CellParser` reads those that Arrow or the scanner left."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core.matrix import Floats, Indices
from arfftools.formats.csv.cells import CellParser, is_code

# What a cell is that is no plain number. A dash is missing among numbers, and else a label.
# A formatted number (007, $5) counts as one only in a column that is said to be numeric.
_FINE, _DASH, _FORMATTED, _WORD = range(4)


class NumberColumns(NamedTuple):
    """The keys are columns, counted among those that were given."""

    values: Floats  # a row for each column
    non_numbers: dict[int, str]  # the first cell that keeps a column from being numeric
    dashes: dict[int, str]
    units: dict[int, set[str]]


def with_words_read(
    values: Floats,
    words: list[str],
    codes: NDArray[np.int32],
    places: tuple[Indices, Indices],
    parser: CellParser,
    forced: Collection[int],
) -> NumberColumns:
    """Fill in the cells that are no plain numbers: `codes` into `words`, at a column and a row."""
    columns = NumberColumns(values, {}, {}, {})
    if words:
        numbers, kinds = zip(*(_parsed_cell(word, parser) for word in words), strict=True)
        values[places] = np.array(numbers)[codes]
        is_notable = np.array(kinds)[codes] != _FINE
        # Each word once for each column that has it, in order of appearance.
        pairs = places[0][is_notable] * len(words) + codes[is_notable]
        for pair in dict.fromkeys(pairs.tolist()):
            column, code = divmod(pair, len(words))
            if kinds[code] == _DASH:
                columns.dashes.setdefault(column, words[code])
            elif kinds[code] == _FORMATTED and column in forced:
                columns.units.setdefault(column, set()).add(parser.split_unit(words[code])[1])
            else:
                columns.non_numbers.setdefault(column, words[code])
    if parser.missing_numbers:
        values[np.isin(values, parser.missing_numbers)] = np.nan
    return columns


def _parsed_cell(cell: str, parser: CellParser) -> tuple[float, int]:
    """Give a cell's number, and what kind of cell it is."""
    if parser.is_missing(cell, among_numbers=True):
        return np.nan, _FINE if parser.is_missing(cell, among_numbers=False) else _DASH
    if (number := parser.number(cell)) is not None:
        return number, _FORMATTED if is_code(cell) else _FINE
    number = parser.number(cell, drop_unit=True)
    return (np.nan, _WORD) if number is None else (number, _FORMATTED)
