"""Reading a column's different cells, a block's worth at a time."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from arfftools.data.core.matrix import Floats
from arfftools.data.core.strings import Strings
from arfftools.formats.csv.cells import CellParser
from arfftools.formats.csv.words import with_apostrophe_or_return
from arfftools.support.limits import MAX_LABELS

ColumnReader = Callable[[Strings], Floats]  # with NaN for missing


class CellReader:
    """Reads one cell at a time, and remembers it: labels and times recur from block to block."""

    def __init__(self, read: Callable[[str], float]) -> None:
        self.read = functools.lru_cache(MAX_LABELS)(read)


class StringReader(NamedTuple):
    """Reads strings. Columns whose parsers are equal can be read together."""

    parser: CellParser

    def read(self, cells: Strings) -> Strings:
        cells = cells.packed()
        is_missing = self.parser.are_missing(cells, among_numbers=False)
        rows = np.flatnonzero(with_apostrophe_or_return(cells))
        if len(rows):
            texts = (self.parser.text(cell).replace("\r\n", "\n") for cell in cells[rows].tolist())
            cells = cells.replaced(rows, Strings.of(texts))
        return cells.with_missing(is_missing)


WordReader = ColumnReader | CellReader | StringReader


def read_dates(
    parser: CellParser,
    parse_plain: Callable[[Strings], Floats],
    parse_other: Callable[[str], float],
    cells: Strings,
) -> Floats:
    """Read dates or times. `parse_plain` leaves NaN for the cells that `parse_other` must see."""
    moments = parse_plain(cells)
    is_missing = parser.are_missing(cells, among_numbers=True)
    others = np.flatnonzero(np.isnan(moments) & ~is_missing)
    moments[others] = list(map(parse_other, cells[others].tolist()))
    moments[is_missing] = np.nan
    return moments
