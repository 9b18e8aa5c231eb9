"""Reading a column's different cells, a block's worth at a time."""

import functools
from collections.abc import Callable

import numpy as np

from arfftools.data.core.matrix import Floats
from arfftools.data.core.strings import Strings
from arfftools.formats.csv.cells import CellParser
from arfftools.formats.csv.words import containing, starting_with
from arfftools.support.limits import MAX_LABELS

# From cells to their strings, or else to their numbers with NaN for missing.
ColumnReader = Callable[[Strings], Floats | Strings]


class CellReader:
    """Reads one cell at a time, and remembers it: labels and times recur from block to block."""

    def __init__(self, read: Callable[[str], float]) -> None:
        self.read = functools.lru_cache(MAX_LABELS)(read)


WordReader = ColumnReader | CellReader


def read_strings(parser: CellParser, cells: Strings) -> Strings:
    cells = cells.packed()
    is_missing = parser.are_missing(cells, among_numbers=False)
    rows = np.flatnonzero(starting_with(cells, "'") | containing(cells, "\r"))
    if len(rows):
        texts = (parser.text(cell).replace("\r\n", "\n") for cell in cells[rows].tolist())
        cells = cells.replaced(rows, Strings.of(texts))
    return cells.with_missing(is_missing)


def read_dates(
    parser: CellParser,
    parse_plain: Callable[[Strings], Floats],
    parse_other: Callable[[str], float],
    cells: Strings,
) -> Floats:
    """Read the dates. `parse_plain` leaves NaN for the cells that `parse_other` must see."""
    moments = parse_plain(cells)
    is_missing = parser.are_missing(cells, among_numbers=True)
    others = np.flatnonzero(np.isnan(moments) & ~is_missing)
    moments[others] = list(map(parse_other, cells[others].tolist()))
    moments[is_missing] = np.nan
    return moments
