"""The range of each numeric predictor in training, and new values that lie far outside it.

Only new rows and a test file are checked, so nothing is refused inside a cross-validation.
"""

from collections.abc import Container, Mapping

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Flags, Floats
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import Stream, watched
from arfftools.support.allow import is_allowed, refusal
from arfftools.support.errors import counted, quoted, warn

NamedRanges = Mapping[str, tuple[float, float]]

_MOST_COLUMNS = 1000  # the first ones show a wrong scale as well as a million would
_FEWEST_ROWS = 10  # fewer say little about what is usual
# Distances from the range, in widths of the range. A skewed column has lone values well outside it.
_FAR = 2
_VERY_FAR = 100
_FEWEST_FAR = 3
# Of a column's values: new rows like those of training have next to none outside its range.
_MOST_OUTSIDE = 0.3
_RUNS_OF_NINES = [
    10.0**digits - 1 for digits in range(2, 10)
]  # 99, 999 and so on often mean missing


class TrainingRanges:
    """The least and greatest value of numeric predictors, over the dense blocks that are added."""

    def __init__(self, schema: Schema) -> None:
        self._columns = matrix.as_indices(schema.predictor_span("numeric")[:_MOST_COLUMNS]).copy()
        self._low = np.full(len(self._columns), np.nan)
        self._high = np.full(len(self._columns), np.nan)
        self._rows = 0

    def add(self, block: Dataset) -> None:
        if not len(block) or block.is_sparse:
            return
        self._rows += len(block)
        if len(self._columns):
            values = matrix.take_columns(block.values, self._columns)
            self._low = np.fmin(self._low, matrix.column_extremes(np.fmin, values))
            self._high = np.fmax(self._high, matrix.column_extremes(np.fmax, values))

    def watching(self, stream: Stream) -> Stream:
        """Pass the rows on, and add them as they first go by."""
        return watched(stream, self.add, has_seen_rows=lambda: self._rows > 0)

    def by_name(self, schema: Schema) -> NamedRanges:
        """Give the ranges that say something about new values."""
        if self._rows < _FEWEST_ROWS:
            return {}
        ranges = zip(self._columns, self._low.tolist(), self._high.tolist(), strict=True)
        return {schema.names[c]: (low, high) for c, low, high in ranges if 0 < high - low < np.inf}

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


def require_test_near(train: Dataset, test: Dataset, unused: Container[str]) -> None:
    """Check `test` as a model saved from `train` would."""
    seen = TrainingRanges(train.schema)
    seen.add(train)
    ranges = seen.by_name(train.schema)
    require_near({name: pair for name, pair in ranges.items() if name not in unused}, test)


def require_near(ranges: NamedRanges, data: Dataset) -> None:
    """Check the rows against the ranges. Columns are matched by name."""
    schema = data.schema
    shared = {
        name: pair
        for name, pair in ranges.items()
        if name in schema.positions and schema.attributes[schema.positions[name]].kind == "numeric"
    }
    check = RangeCheck(schema, shared, is_allowed("far"))
    check.add(data)
    check.report()


class RangeCheck:
    """Counts the values that lie far outside `ranges`, in rows with this header."""

    def __init__(self, schema: Schema, ranges: NamedRanges, is_far_allowed: bool) -> None:
        self._names = list(ranges)
        self._columns = [schema.positions[name] for name in ranges]
        self._is_far_allowed = is_far_allowed
        self._low = np.array([low for low, _ in ranges.values()])
        self._high = np.array([high for _, high in ranges.values()])
        self._known_count = np.zeros(len(ranges))
        self._outside_count = np.zeros(len(ranges))
        self._far_count = np.zeros(len(ranges))
        self._worst_distance = np.zeros(len(ranges))
        self._worst_value = np.zeros(len(ranges))

    def add(self, block: Dataset) -> None:
        if not self._names or not len(block):
            return
        for rows in matrix.row_slices(len(block), len(self._names)):
            values = matrix.dense(matrix.take_columns(block.values[rows], self._columns))
            self._known_count += len(values) - np.isnan(values).sum(axis=0)
            is_outside = (values < self._low) | (values > self._high)
            if is_outside.any():
                self._add_outliers(values[is_outside.any(axis=1)])

    def _add_outliers(self, values: Floats) -> None:
        """Take in rows that each have some value outside its range."""
        with np.errstate(over="ignore"):
            outside = np.maximum(self._low - values, values - self._high)
            distances = np.nan_to_num(outside / (self._high - self._low))
        self._outside_count += (distances > 0).sum(axis=0)
        self._far_count += (distances > _FAR).sum(axis=0)
        worst = (distances.argmax(axis=0), np.arange(len(self._names)))
        is_worse = distances[worst] > self._worst_distance
        self._worst_value = np.where(is_worse, values[worst], self._worst_value)
        self._worst_distance = np.maximum(self._worst_distance, distances[worst])

    def first_often_outside(self) -> str | None:
        """Name a column that has many values outside its range, however near."""
        least = np.maximum(_FEWEST_ROWS, _MOST_OUTSIDE * self._known_count)
        is_often = self._outside_count >= least
        return self._names[int(is_often.argmax())] if is_often.any() else None

    def report(self) -> None:
        """Refuse a column that is mostly far out or has a code like -999; warn of lone values."""
        if self._is_far_allowed:
            return
        is_mostly_far = 2 * self._far_count > self._known_count
        # A skewed column has a far value or two, so it takes three, or one that is very far.
        is_sure = (self._far_count >= _FEWEST_FAR) | (self._worst_distance > _VERY_FAR)
        if (is_mostly_far & is_sure).any():
            advice = "look for another unit, or a filter that was skipped"
            raise refusal("far", self._finding(is_mostly_far & is_sure), advice)
        if (has_code := self._has_code()).any():
            code = self._worst_value[has_code.argmax()]
            advice = f"if that means missing, run `arfftools convert --missing {code:.0f}` first"
            raise refusal("far", self._finding(has_code), advice)
        if (is_odd := is_mostly_far | (self._worst_distance > _VERY_FAR)).any():
            warn(self._finding(is_odd))

    def _has_code(self) -> Flags:
        worst = self._worst_value
        is_negative_code = (worst < 0) & (self._low >= 0) & (worst == np.floor(worst))
        is_nines = (np.abs(worst)[:, None] == _RUNS_OF_NINES).any(axis=1)  # isin loads numpy.ma
        return np.asarray((self._worst_distance > _FAR) & (is_negative_code | is_nines))

    def _finding(self, is_odd: Flags) -> str:
        first = int(is_odd.argmax())
        others = int(is_odd.sum()) - 1
        return (
            f"{quoted(self._names[first])} has values such as {self._worst_value[first]:.6g}, far "
            f"outside its range in training, {self._low[first]:.6g} to {self._high[first]:.6g}"
            + (f", and so for {counted(others, 'other attribute')}" if others else "")
        )
