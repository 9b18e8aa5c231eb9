"""The range of each numeric predictor in training, and a warning for new values far outside it.

Only a saved step and a test file are checked, so nothing warns inside a cross-validation.
"""

from collections.abc import Container, Iterator

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import Stream, derived
from arfftools.support.errors import counted, quoted, warn

_MOST_COLUMNS = 1000  # the first ones show a wrong scale as well as a million would
_FEWEST_ROWS = 10  # fewer say little about what is usual
# Distances from the range, in widths of the range. A skewed column has lone values well outside it.
_FAR = 2
_VERY_FAR = 100

NamedRanges = dict[str, tuple[float, float]]


class TrainingRanges:
    """The least and greatest value of numeric predictors, over the dense blocks that are added."""

    def __init__(self, schema: Schema) -> None:
        self._columns = matrix.as_indices(schema.predictor_span("numeric")[:_MOST_COLUMNS]).copy()
        self._low, self._high = np.full((2, len(self._columns)), np.nan)
        self._rows = 0

    def add(self, block: Dataset) -> None:
        if not len(block) or block.is_sparse:
            return
        self._rows += len(block)
        if len(self._columns):
            values = matrix.take_columns(block.values, self._columns)
            self._low = np.fmin(self._low, np.fmin.reduce(values))
            self._high = np.fmax(self._high, np.fmax.reduce(values))

    def watching(self, stream: Stream) -> Stream:
        """The same rows, which are added as they first pass."""

        def blocks() -> Iterator[Dataset]:
            is_first_pass = not self._rows
            for block in stream:
                if is_first_pass:
                    self.add(block)
                yield block

        return derived(stream, stream.schema, blocks)

    def by_name(self, schema: Schema) -> NamedRanges:
        """The ranges that say something about new values."""
        if self._rows < _FEWEST_ROWS:
            return {}
        found = zip(self._columns, self._low.tolist(), self._high.tolist(), strict=True)
        return {schema.names[c]: (low, high) for c, low, high in found if 0 < high - low < np.inf}

    def recorded_in(self, schema: Schema) -> Schema:
        """Put the ranges and the empty columns in the training header, for saving."""
        if not self._rows:
            return schema
        empty = [schema.names[column] for column in self._columns[np.isnan(self._low)]]
        return schema.with_provenance(empty_columns=tuple(empty), ranges=self.by_name(schema))


def recorded_ranges(schema: Schema, unused: Container[int]) -> NamedRanges:
    """Give the saved ranges of the columns that are used."""
    ranges = schema.provenance.ranges.items()
    columns = schema.positions
    return {name: pair for name, pair in ranges if name in columns and columns[name] not in unused}


def warn_if_far(train: Dataset, test: Dataset, unused: Container[str]) -> None:
    """Check `test` as a model saved from `train` would. Columns are matched by name."""
    seen = TrainingRanges(train.schema)
    seen.add(train)
    ranges = {
        name: pair
        for name, pair in seen.by_name(train.schema).items()
        if name not in unused
        and name in test.schema.positions
        and test.schema.attributes[test.schema.positions[name]].kind == "numeric"
    }
    check = RangeCheck(test.schema, ranges)
    check.add(test)
    check.report()


class RangeCheck:
    """Counts the values of rows with this header that lie far outside `ranges`, for one warning."""

    def __init__(self, schema: Schema, ranges: NamedRanges) -> None:
        self._names = list(ranges)
        self._columns = [schema.positions[name] for name in ranges]
        self._low, self._high = np.array(list(ranges.values()), dtype=float).reshape(-1, 2).T
        self._known, self._far, self._worst, self._worst_value = np.zeros((4, len(ranges)))

    def add(self, block: Dataset) -> None:
        if not self._names or not len(block):
            return
        for rows in matrix.row_slices(len(block), len(self._names)):
            values = matrix.dense(matrix.take_columns(block.values[rows], self._columns))
            with np.errstate(over="ignore"):
                outside = np.maximum(self._low - values, values - self._high)
                distances = np.nan_to_num(outside / (self._high - self._low))
            self._known += (~np.isnan(values)).sum(axis=0)
            self._far += (distances > _FAR).sum(axis=0)
            worst = distances.argmax(axis=0), np.arange(len(self._names))
            self._worst_value = np.where(
                distances[worst] > self._worst, values[worst], self._worst_value
            )
            self._worst = np.maximum(self._worst, distances[worst])

    def report(self) -> None:
        """Warns if most of a column is far out, or one value is very far or like a code, -999."""
        is_code = (self._worst > _FAR) & (self._worst_value < 0) & (self._low >= 0)
        is_code &= self._worst_value == np.floor(self._worst_value)
        is_odd = (2 * self._far > self._known) | (self._worst > _VERY_FAR) | is_code
        if not is_odd.any():
            return
        first, others = int(is_odd.argmax()), int(is_odd.sum()) - 1
        warn(
            f"{quoted(self._names[first])} has values such as {self._worst_value[first]:.6g}, far "
            f"outside its range in training, {self._low[first]:.6g} to {self._high[first]:.6g}"
            + (f", and so for {counted(others, 'other attribute')}" if others else "")
            + "; look for other units, a code for missing, or a filter that was skipped"
        )
