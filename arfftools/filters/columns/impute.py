"""Weka's ReplaceMissingValues."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.features import typical_values
from arfftools.data.matrix import Matrix
from arfftools.data.schema import Attribute, columns_of
from arfftools.data.selection import Attributes
from arfftools.data.stream import Stream
from arfftools.filters.column_choice import columns_to_change
from arfftools.formats.dates import date_format
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.filter import ColumnFilter
from arfftools.steps.traits import Traits
from arfftools.support.errors import DataError

_DATE_UNITS = ("ms", "s", "m", "h", "D", "M", "Y")


@dataclass(eq=False)
class Impute(ColumnFilter):
    """Fill gaps with the mean, or the commonest label.

    Row weights count. The class and strings are left alone. A file is read twice, in constant
    memory; a pipe is held.

    Example:
      arfftools impute pots.csv -o filled.arff

    Attributes:
        fill_: For each attribute, its mean or its commonest label's index; NaN if it is left alone.
    """

    attributes: Attributes = None

    name = "impute"
    _traits = Traits(keeps_sparse=True)
    _learned = ("fill_",)

    def _learn(self, stream: Stream) -> None:
        columns = columns_to_change(stream.schema, self.attributes, "numeric", "nominal", "date")
        self.fill_ = typical_values(stream.schema, stream, columns)
        for column in np.intersect1d(columns, columns_of(stream.schema, "date")):
            pattern = stream.schema.attributes[column].date_format
            self.fill_[column] = _writable(self.fill_[column], pattern)

    def _fingerprint_values(self) -> None:
        """Known values pass unchanged, whatever the fit."""

    def _describe(self) -> Learned:
        columns = np.flatnonzero(~np.isnan(self.fill_))
        fills = [_shown(self.input_schema_.attributes[c], float(self.fill_[c])) for c in columns]
        return learned_table(attribute=self._names_of(columns), fill=fills)

    def _apply(self, block: Dataset) -> Matrix:
        return matrix.fill_missing(block.values, self.fill_)


def _writable(moment: float, pattern: str) -> float:
    """The mean date, cut down to the finest unit that its pattern holds; NaN if none does."""
    exact = np.datetime64(math.floor(moment), "ms")
    for unit in _DATE_UNITS:
        coarser = float(exact.astype(f"datetime64[{unit}]").astype(exact.dtype).astype(np.int64))
        with suppress(DataError):
            date_format(pattern).format(coarser)
            return coarser
    return math.nan


def _shown(attribute: Attribute, fill: float) -> str | float:
    if attribute.kind == "date":
        return date_format(attribute.date_format).format(fill)
    return attribute.labels[int(fill)] if attribute.labels else fill
