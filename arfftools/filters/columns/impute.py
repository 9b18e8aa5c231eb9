"""Weka's ReplaceMissingValues."""

from dataclasses import dataclass

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.matrix import Matrix
from arfftools.data.schema import columns_of
from arfftools.data.stream import Stream
from arfftools.filters.column_choice import columns_to_change
from arfftools.filters.columns.typical import typical_values
from arfftools.steps.filter import ColumnFilter
from arfftools.steps.options import Attributes


@dataclass(eq=False)
class Impute(ColumnFilter):
    """Fill gaps with the mean, or the commonest label.

    Row weights count. The class and strings are left alone. A file is read twice, in constant
    memory; a pipe is held.

    Example:
      arfftools impute pots.csv -o filled.arff
    """

    attributes: Attributes = None

    name = "impute"
    _learned = ("fill_",)

    def _learn(self, stream: Stream) -> None:
        columns = columns_to_change(stream.schema, self.attributes, "numeric", "nominal", "date")
        self.fill_ = typical_values(stream.schema, stream, columns)
        dates = columns_of(stream.schema, "date")
        self.fill_[dates] = np.floor(self.fill_[dates])

    def _apply(self, block: Dataset) -> Matrix:
        return matrix.fill_missing(block.values, self.fill_)
