"""Dropping attributes."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.moments import Moments
from arfftools.data.schema import object_columns
from arfftools.data.selection import select
from arfftools.data.stream import Stream
from arfftools.filters.column_choice import ColumnChoice
from arfftools.steps.options import Attributes, Option
from arfftools.support.errors import OptionError, counted, note, quoted, warn


@dataclass(eq=False)
class Remove(ColumnChoice):
    """Drop attributes.

    The class goes only if --attributes names it. Streams in constant memory; --with-missing and
    --constant read a file twice, and hold a pipe in memory.

    Example:
      arfftools remove ionosphere.arff --attributes 1,3-5 --constant -o fewer.arff
    """

    attributes: Attributes = None
    with_missing: Annotated[bool, Option("Those that have a missing value.")] = False
    constant: Annotated[bool, Option("Those that never vary.")] = False

    name = "remove"

    def _check_options(self) -> None:
        if self.attributes is None and not self._reads_rows_to_fit():
            raise OptionError("say what to remove: --attributes, --with-missing or --constant")

    def _reads_rows_to_fit(self) -> bool:
        return self.with_missing or self.constant

    def _learn(self, stream: Stream) -> None:
        schema = stream.schema
        named = [] if self.attributes is None else select(schema, self.attributes)
        dropped = np.zeros(len(schema.attributes), dtype=bool)
        if self._reads_rows_to_fit():
            has_missing, is_constant = _survey(stream)
            dropped = (has_missing & self.with_missing) | (is_constant & self.constant)
            if schema.class_index is not None:
                dropped[schema.class_index] = False
            note(f"found {counted(int(dropped.sum()), 'attribute')} to remove")
        if schema.class_attribute and schema.class_index in named:
            warn(f"the class {quoted(schema.class_attribute.name)} is removed")
        dropped[named] = True
        self.kept_ = np.flatnonzero(~dropped)


def _survey(stream: Stream) -> tuple[matrix.Flags, matrix.Flags]:
    """Which columns have a missing value, and which have no two different known values."""
    schema = stream.schema
    moments = Moments(len(schema.attributes))
    missing = np.zeros(len(schema.attributes))
    samples: dict[str, set[str]] = {schema.names[c]: set() for c in object_columns(schema)}
    for block in stream:
        moments.add(block.values, np.ones(len(block)))
        missing += matrix.missing_counts(block.values)
        for name, seen in samples.items():
            if len(seen) < 2:
                seen.update(_contents(cell) for cell in block.objects[name] if cell is not None)
    is_constant = moments.is_constant
    is_constant[object_columns(schema)] = [len(seen) < 2 for seen in samples.values()]
    return missing > 0, is_constant


def _contents(cell: object) -> str:
    if isinstance(cell, Dataset):
        return repr([list(map(_contents, row)) for row in cell.to_rows()])
    return repr(cell)
