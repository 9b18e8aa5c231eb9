"""Weka's ReplaceMissingValues and ReplaceMissingWithUserConstant."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.frames import label_text
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.core.schema import Attribute, Kind, Schema
from arfftools.data.core.selection import Attributes
from arfftools.data.core.stream import Stream
from arfftools.data.core.strings import Strings
from arfftools.data.statistics.features import finite_columns, typical_values
from arfftools.data.statistics.moments import require_usable_weights
from arfftools.filters.column_choice import columns_to_change
from arfftools.filters.ids import parse_moment
from arfftools.filters.width import require_few_unused, require_modest_width
from arfftools.formats.dates import date_format, writable_moment
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.filter import ColumnFilter
from arfftools.steps.traits import Traits
from arfftools.support.errors import OptionError, quoted
from arfftools.support.options import Option

_TIE = 1e-12
_METHOD = Option("For numbers and dates: mean or median.", "KIND", ("mean", "median"))
_VALUE = Option(
    "Fill with this. Without --attributes, a number goes into the numeric attributes, and other "
    "text into the nominal and string ones. A new label is declared first.",
    "VALUE",
    is_private=True,
)


@dataclass(eq=False)
class Impute(ColumnFilter):
    """Fill gaps with the mean or commonest label, the median, or a constant.

    Row weights count. The class is left alone, and so are strings, except by --value. A file is
    read twice, in constant memory; a pipe is held. The median holds the data; --value streams.

    Examples:
      arfftools impute pots.csv -o filled.arff
      arfftools impute pots.csv --value 0 -o zeros.arff

    Attributes:
        fill_: For each attribute, its number or its label's index; NaN if it is left alone.
    """

    attributes: Attributes = None
    method: Annotated[str, _METHOD] = "mean"
    value: Annotated[str | float | None, _VALUE] = None

    name = "impute"
    _learned = ("fill_",)

    def _check_options(self) -> None:
        if self.value is not None and self.method != "mean":
            raise OptionError("give --method or --value, not both")
        if self.value is not None and self._constant.strip() in ("", "?"):
            raise OptionError(
                f"{quoted(self._constant)} would be read as missing again", option="--value"
            )

    @property
    def traits(self) -> Traits:
        return Traits(learns_from_rows=self.value is None, keeps_sparse=True, works_by_column=True)

    @property
    def _constant(self) -> str:
        return label_text(self.value)

    def _preview(self, stream: Stream) -> None:
        if self.value is not None or self.method == "median":
            require_few_unused(stream, self.name)

    def _learn(self, stream: Stream) -> None:
        schema = stream.schema
        require_modest_width(schema, self.name)
        if self.value is not None:
            self.fill_ = self._constants(schema)
            return
        columns = columns_to_change(schema, self.attributes, "numeric", "nominal", "date")
        if self.method == "median":
            data = stream.collect()
            is_nominal = np.isin(columns, schema.columns("nominal"))
            self.fill_ = typical_values(schema, [data], columns[is_nominal])
            self.fill_[columns[~is_nominal]] = _medians(data, columns[~is_nominal])
        else:
            self.fill_ = typical_values(schema, stream, columns)
        for column in np.intersect1d(columns, schema.columns("date"), assume_unique=True):
            pattern = schema.attributes[column].date_format
            self.fill_[column] = writable_moment(self.fill_[column], pattern)

    def _constants(self, schema: Schema) -> Floats:
        kinds: tuple[Kind, ...] = ("numeric", "nominal", "string", "date")
        if self.attributes is None:
            kinds = ("nominal", "string") if _number(self._constant) is None else ("numeric",)
        fill = np.full(len(schema.attributes), np.nan)
        for column in columns_to_change(schema, self.attributes, *kinds).tolist():
            fill[column] = _encoded(self._constant, schema.attributes[column])
        return fill

    def _prepare(self) -> Schema:
        schema = self.input_schema_
        filled = np.flatnonzero(~np.isnan(self.fill_))
        self._strings = self._names_of(
            np.intersect1d(filled, schema.columns("string"), assume_unique=True)
        )
        nominal = np.intersect1d(filled, schema.columns("nominal"), assume_unique=True).tolist()
        widened = {}
        for column in nominal:
            old = schema.attributes[column]
            if self.value is not None and self._constant not in old.labels:
                widened[column] = replace(old, labels=(self._constant, *old.labels))
        self._widened = list(widened)
        return schema.with_attributes(widened) if widened else schema

    @property
    def _leaves_fingerprint(self) -> bool:
        return False  # known values pass unchanged, whatever the fit

    def _dense_width(self) -> int:
        return len(self._widened)

    def _describe(self) -> Learned:
        columns = np.flatnonzero(~np.isnan(self.fill_))
        attributes = self.output_schema_.attributes
        fills = [self._shown(attributes[c], float(self.fill_[c])) for c in columns]
        return learned_table(attribute=self._names_of(columns), fill=fills)

    def _shown(self, attribute: Attribute, fill: float) -> str | float:
        if attribute.kind == "string":
            return self._constant
        if attribute.kind == "date":
            return date_format(attribute.date_format).format(fill)
        return attribute.labels[int(fill)] if attribute.labels else fill

    def _apply(self, block: Dataset) -> Matrix:
        values = block.values
        if self._widened:  # the new label is first, so the others move up
            codes = matrix.dense(matrix.take_columns(values, self._widened))
            values = matrix.replace_columns(values, self._widened, codes + 1)
        return matrix.fill_missing(values, self.fill_)

    def _apply_to_all(self, blocks: Iterator[Dataset], schema: Schema) -> Iterator[Dataset]:
        return map(self._fill_strings, super()._apply_to_all(blocks, schema))

    def _fill_strings(self, block: Dataset) -> Dataset:
        texts = dict(block.objects)
        for name in self._strings:
            texts[name] = texts[name].replaced(texts[name].is_missing, Strings.of([self._constant]))
        return replace(block, objects=texts)


def _medians(data: Dataset, columns: Indices) -> list[float]:
    """Find each column's median, or 0 if no value is known. Weights count as repeats."""
    require_usable_weights(data.weights)
    medians = []
    for numbers in matrix.each_column(finite_columns(data, columns)):
        rows = np.flatnonzero(~np.isnan(numbers) & (data.weights > 0))
        if not len(rows):
            medians.append(0.0)
            continue
        rows = rows[numbers[rows].argsort()]
        below = data.weights[rows].cumsum()
        half = below[-1] / 2
        # Where the weight parts evenly, up to rounding, these are the two middle values.
        low, high = numbers[rows[below.searchsorted([half * (1 - _TIE), half * (1 + _TIE)])]]
        medians.append(float(low / 2 + high / 2))
    return medians


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _encoded(text: str, attribute: Attribute) -> float:
    """Encode the constant as a cell of `Dataset.values`. A string or a new label is 0 there."""
    name = quoted(attribute.name)
    if attribute.kind == "date":
        moment = parse_moment(attribute.date_format, text)
        if math.isnan(moment) or moment != writable_moment(moment, attribute.date_format):
            pattern = quoted(attribute.date_format)
            raise OptionError(
                f"does not suit the date {name}, whose pattern is {pattern}", option="--value"
            )
        return moment
    if attribute.kind != "numeric":
        return attribute.labels.index(text) if text in attribute.labels else 0
    if (number := _number(text)) is None:
        raise OptionError(f"{name} is numeric, and --value {quoted(text)} is no number")
    return number
