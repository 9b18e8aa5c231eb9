"""Weka's two Discretize filters."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Annotated

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import with_known_class, with_nominal_class
from arfftools.data.core.matrix import Floats, Matrix
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.selection import Attributes
from arfftools.data.core.stream import Stream
from arfftools.data.core.texts import format_as_weka, format_exactly
from arfftools.data.statistics.features import finite_columns
from arfftools.data.statistics.moments import Ranges
from arfftools.filters.column_choice import columns_to_change
from arfftools.filters.columns import cuts
from arfftools.filters.spread import is_flat
from arfftools.filters.width import require_few_unused
from arfftools.formats.dates import date_format, writable_moment
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.filter import ColumnFilter
from arfftools.steps.traits import Traits
from arfftools.support.checks import whole_number
from arfftools.support.errors import OptionError
from arfftools.support.options import Option

_DEFAULT_BINS = 10
_MOST_BINS = 100_000
_METHOD = Option(
    "Bins of equal width or equal frequency; or mdl, which cuts where the class changes.",
    "KIND",
    ("width", "frequency", "mdl"),
)
_LABELS = Option(
    "ranges: (1-2]. numbers: B2of10. dates: ranges, with a date's ends as dates, not milliseconds.",
    "KIND",
    ("ranges", "numbers", "dates"),
)
_BINS = Option(
    "How many; mdl finds its own number.",
    "N",
    check=lambda value, flag: whole_number(value, flag, 2, _MOST_BINS),
)


@dataclass(eq=False)
class Discretize(ColumnFilter):
    """Turn numbers into labelled ranges.

    The cuts are Weka's; mdl is Fayyad and Irani's method. The class is left alone. With width, a
    file is read twice in constant memory; a pipe, and the other methods, hold the data.

    Example:
      arfftools discretize ionosphere.arff --method frequency --bins 5 -o b.arff

    Attributes:
        columns_, cut_counts_: The columns that are binned, and how many cuts each has.
        cuts_: The cut points, one column's after another.

    In Python:
        >>> data = arfftools.Dataset.from_arrays([[1], [2], [9]])
        >>> arfftools.Discretize(bins=2).fit_transform(data).column("x1")
        ['(-inf-5]', '(-inf-5]', '(5-inf)']
    """

    method: Annotated[str, _METHOD] = "width"
    bins: Annotated[int, _BINS] = _DEFAULT_BINS
    attributes: Attributes = None
    labels: Annotated[str, _LABELS] = "ranges"

    name = "discretize"
    _learned = ("columns_", "cuts_", "cut_counts_")

    def _check_options(self) -> None:
        if self.method == "mdl" and self.bins != _DEFAULT_BINS:
            raise OptionError(
                "mdl finds its own number of bins: leave out --bins", option="--method"
            )

    @property
    def traits(self) -> Traits:
        return Traits(
            uses_class=self.method == "mdl",
            keeps_sparse=True,
            needs_true_predictors=True,
            works_by_column=True,
        )

    def _preview(self, stream: Stream) -> None:
        require_few_unused(stream, self.name)

    def _learn(self, stream: Stream) -> None:
        self.columns_ = columns_to_change(stream.schema, self.attributes, "numeric", "date")
        self.cuts_, self.cut_counts_ = self._find_cuts(stream)

    def _find_cuts(self, stream: Stream) -> cuts.Cuts:
        if self.method == "mdl":
            data = with_nominal_class(stream.collect(), "--method mdl")
            return cuts.by_entropy(with_known_class(data), self.columns_)
        if self.method == "frequency":
            return cuts.by_frequency(stream.collect(), self.columns_, self.bins)
        ranges = Ranges(len(self.columns_))
        for block in stream:
            ranges.widen(finite_columns(block, self.columns_))
        high = np.where(is_flat(ranges), ranges.low, ranges.high)
        return cuts.by_width(ranges.low, high, self.bins)

    def _prepare(self) -> Schema:
        self._cuts = cuts.Cuts(self.cuts_, self.cut_counts_)
        schema = self.input_schema_
        pairs = zip(self.columns_.tolist(), self._cuts.each(), strict=True)
        binned = {
            column: _binned(schema.attributes[column], points, self.labels)
            for column, points in pairs
        }
        return schema.with_attributes(binned)

    def _dense_width(self) -> int:
        return len(self._cuts.filled_columns())

    def _describe(self) -> Learned:
        points = [column_cuts.tolist() for column_cuts in self._cuts.each()]
        return learned_table(attribute=self._names_of(self.columns_), cuts=points)

    def _apply(self, block: Dataset) -> Matrix:
        bins = self._cuts.bins(matrix.take_columns(block.values, self.columns_))
        return matrix.replace_columns(block.values, self.columns_, bins)


def _binned(old: Attribute, points: Floats, style: str) -> Attribute:
    bins = len(points) + 1
    if bins == 1:
        labels = ["All"]
    elif style == "numbers":
        labels = [f"B{number}of{bins}" for number in range(1, bins + 1)]
    elif style == "dates" and old.kind == "date":
        labels = _ranges(_date_edges(points.tolist(), old.date_format), " to ")
    else:
        labels = _ranges(_number_edges(points.tolist()), "-")
    return replace(Attribute.nominal(old.name, labels), weight=old.weight, mark=old.mark)


def _ranges(edges: list[str], between: str) -> list[str]:
    closed = [f"({low}{between}{high}]" for low, high in pairwise(["-inf", *edges])]
    return [*closed, f"({edges[-1]}{between}inf)"]


def _number_edges(points: list[float]) -> list[str]:
    edges = list(map(format_as_weka, points))
    if len(set(edges)) < len(edges):  # six decimals do not tell them apart
        return list(map(format_exactly, points))
    return edges


def _date_edges(points: list[float], pattern: str) -> list[str]:
    """Format cuts in the column's pattern if that tells them apart. This moves no row's bin."""
    moments = [writable_moment(point, pattern) for point in points]
    if (np.diff(moments, prepend=-np.inf) > 0).all():
        return list(map(date_format(pattern).format, moments))
    edges = [str(np.datetime64(math.floor(point), "ms")) for point in points]
    return edges if len(set(edges)) == len(edges) else _number_edges(points)
