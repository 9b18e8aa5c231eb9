"""Finding the label that a cell means."""

import math
from functools import cached_property

import numpy as np

from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import label_codes
from arfftools.data.core.strings import StringIndex, Strings
from arfftools.formats.csv.cells import ALWAYS_MISSING, CellParser, is_code
from arfftools.formats.csv.words import may_be_padded_or_guarded


class LabelReader:
    """Gives a cell its label's index, or NaN. 1.0 finds the label 1."""

    def __init__(self, parser: CellParser, labels: tuple[str, ...]) -> None:
        self._parser = parser
        self._labels = labels

    def read(self, cell: str) -> float:
        if cell.strip() in ALWAYS_MISSING:
            return math.nan
        for label in (self._parser.text(cell), self._parser.label(cell)):
            if label in self._codes:
                return self._codes[label]
        if self._parser.is_missing(cell, among_numbers=False):
            return math.nan
        number = self._number(cell)
        return math.nan if number is None else self._codes_by_number.get(number, math.nan)

    def read_column(self, cells: Strings) -> Floats:
        """Do as `read` does for many cells. It sees only those that are not plainly a label."""
        codes = self._index.rows_of(cells).astype(float)
        others = np.flatnonzero(codes < 0)
        codes[others] = list(map(self.read, cells[others].tolist()))
        return codes

    @cached_property
    def _index(self) -> StringIndex:
        labels = Strings.of(self._labels)
        rows = np.flatnonzero(may_be_padded_or_guarded(labels) | (labels.lengths <= len("?")))
        is_misread = np.zeros(len(labels), dtype=bool)
        is_misread[rows] = [self.read(self._labels[row]) != row for row in rows.tolist()]
        return StringIndex(labels.with_missing(is_misread))

    @cached_property
    def _codes(self) -> dict[str, int]:
        return label_codes(self._labels)

    @cached_property
    def _codes_by_number(self) -> dict[float | None, int]:
        return {self._number(label): code for label, code in reversed(self._codes.items())}

    def _number(self, text: str) -> float | None:
        return None if is_code(text) else self._parser.number(text)
