"""Nominal columns spread, in place, over 0/1 columns."""

import numpy as np

from arfftools.data import matrix
from arfftools.data.matrix import Indices, Matrix
from arfftools.filters.columns.entries import starts_of


class Indicators:
    """A column with a label count of 0 stays as it is. Any other gets a column for each label."""

    def __init__(self, label_counts: Indices) -> None:
        widths = np.maximum(label_counts, 1)
        self.starts = starts_of(widths)
        self.sources = np.repeat(np.arange(len(widths)), widths)
        self.is_indicator = (label_counts > 0)[self.sources]
        self._codes = np.arange(len(self.sources)) - self.starts[self.sources]

    def of(self, values: Matrix, part: slice = slice(None)) -> Matrix:
        """This part of the new columns. A missing label is missing in each of its columns."""
        spread, new = values[:, self.sources[part]], np.flatnonzero(self.is_indicator[part])
        if not len(new):
            return spread
        cells = matrix.dense(spread[:, new])
        flags = np.where(np.isnan(cells), np.nan, cells == self._codes[part][new])
        return matrix.replace_columns(spread, new, flags)
