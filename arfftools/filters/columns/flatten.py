"""Turning series, which ARFF holds in relational attributes, into plain columns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Matrix
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.stream import Stream
from arfftools.filters.new_columns import NewColumns
from arfftools.filters.width import require_listable_width
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.filter import ColumnFilter
from arfftools.steps.traits import Traits
from arfftools.support.checks import dimension
from arfftools.support.errors import DataError, counted, note, quoted
from arfftools.support.limits import MAX_ATTRIBUTES
from arfftools.support.options import Option

_LENGTH = Option(
    "Cut each channel to N steps, or pad it with missing values.", "N", check=dimension
)


class _Shape(NamedTuple):
    """How one relational attribute's cells become columns."""

    column: int
    channels: int
    steps: int
    rows_are_steps: bool  # otherwise a cell's rows are its channels


@dataclass(eq=False)
class Flatten(ColumnFilter):
    """Turn relational attributes into columns, a channel at a time.

    As in the UEA archive, each row of a cell is a channel, and a short series ends in missing
    values. Where cells differ in their number of rows, those rows are the steps instead. Series of
    unequal lengths need --length. Streams in constant memory; with --length, a file is read twice
    and a pipe is held.

    Example:
      arfftools flatten motions.arff | arfftools dct --dim 4 -o small.arff

    Attributes:
        shapes_: For each series: its column, channels and steps, and whether its rows are steps.
    """

    length: Annotated[int | None, _LENGTH] = None

    name = "flatten"
    _learned = ("shapes_",)

    @property
    def traits(self) -> Traits:
        """Give the traits. A series' shape tells no more of the rows than a header does."""
        return Traits(learns_from_rows=self.length is not None, only_lists_labels=True)

    @property
    def _leaves_fingerprint(self) -> bool:
        return False  # the header shows all that was learned

    def _preview(self, stream: Stream) -> None:
        self._first_blocks = [stream.first_block()]

    def _learn(self, stream: Stream) -> None:
        schema = stream.schema
        require_listable_width(schema, self.name)
        columns = schema.predictors("relational").tolist()
        if not columns:
            note("nothing to flatten: there is no relational attribute besides the class")
        blocks = self._first_blocks if self.length is None else stream
        del self._first_blocks  # a fitted step holds no rows
        row_counts = _row_counts(blocks, [schema.names[column] for column in columns])
        self.shapes_ = [
            list(self._shape(column, schema.attributes[column], counts))
            for column, counts in zip(columns, row_counts, strict=True)
        ]

    def _shape(self, column: int, series: Attribute, row_counts: set[int]) -> _Shape:
        name = quoted(series.name)
        for inner in series.attributes:
            if inner.kind != "numeric":
                raise DataError(f"flatten takes numbers, and {quoted(inner.name)} in {name} is not")
        if not row_counts:
            raise DataError(f"{name} has no series in its first rows, so its shape is unknown")
        if len(row_counts) == 1:
            (channels,) = row_counts
            shape = _Shape(column, channels, self.length or len(series.attributes), False)
        elif self.length is not None:
            shape = _Shape(column, len(series.attributes), self.length, True)
        else:
            raise _unequal_lengths(series.name, max(row_counts))
        width = shape.channels * shape.steps
        if width > MAX_ATTRIBUTES:
            raise DataError(
                f"{name} would make {width:,} attributes, past the limit of {MAX_ATTRIBUTES:,}",
                advice="a smaller --length makes fewer",
            )
        return shape

    def _prepare(self) -> Schema:
        schema = self.input_schema_
        self._shapes = [_Shape._make(shape) for shape in self.shapes_]
        if not self._shapes:
            return schema
        names = [
            f"{schema.names[shape.column]}_{channel}_{step}"
            for shape in self._shapes
            for channel in range(1, shape.channels + 1)
            for step in range(1, shape.steps + 1)
        ]
        columns = matrix.as_indices([shape.column for shape in self._shapes])
        self._layout = NewColumns(schema, columns, names)
        return self._layout.schema

    def _input_read(self) -> list[str]:
        return self._names_of(shape.column for shape in self._shapes)

    def _apply(self, block: Dataset) -> Matrix:
        if not self._shapes:
            return block.values
        parts = [self._flattened(block, shape) for shape in self._shapes]
        return self._layout.around(np.hstack(parts), block)

    def _flattened(self, block: Dataset, shape: _Shape) -> Floats:
        name = block.schema.names[shape.column]
        flat = np.full((len(block), shape.channels, shape.steps), np.nan)
        for row, cell in enumerate(block.objects[name]):
            if cell is None or not len(cell):
                continue
            channels = matrix.dense(cell.values)
            if shape.rows_are_steps:
                channels = channels.T
            self._require_shape(name, channels, shape)
            flat[row, :, : channels.shape[1]] = channels[:, : shape.steps]
        return flat.reshape(len(block), shape.channels * shape.steps)

    def _require_shape(self, name: str, channels: Floats, shape: _Shape) -> None:
        if len(channels) != shape.channels:
            if self.length is None:
                raise _unequal_lengths(name, max(len(channels), shape.channels))
            raise DataError(
                f"a series in {quoted(name)} has {counted(len(channels), 'channel')}, "
                f"and those of the training data have {shape.channels}"
            )
        if self.length is None and np.isnan(channels[:, -1]).all():
            raise _unequal_lengths(name, shape.steps)

    def _describe(self) -> Learned:
        names = self.input_schema_.names
        widths = {shape.column: shape.channels * shape.steps for shape in self._shapes}
        return learned_table(attribute=names, columns=[widths.get(c, 1) for c in range(len(names))])


def _row_counts(blocks: Iterable[Dataset], names: list[str]) -> list[set[int]]:
    """Collect, for each of these attributes, the numbers of rows that its cells have."""
    counts: list[set[int]] = [set() for _ in names]
    for block in blocks:
        for name, seen in zip(names, counts, strict=True):
            seen.update(len(cell) for cell in block.objects[name] if cell is not None and len(cell))
    return counts


def _unequal_lengths(name: str, longest: int) -> DataError:
    return DataError(
        f"the series in {quoted(name)} have unequal lengths",
        advice=f"--length N, such as --length {longest}, cuts them or pads with missing values",
    )
