"""Dropping attributes."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import plain_cell
from arfftools.data.matrix import Flags
from arfftools.data.moments import Ranges
from arfftools.data.nominals import LabelFrequencies
from arfftools.data.schema import KINDS, columns_of, object_columns, predictors_of
from arfftools.data.selection import Attributes, Selection, attribute_list, select
from arfftools.data.stream import Stream
from arfftools.filters.column_choice import ColumnChoice
from arfftools.steps.traits import Traits
from arfftools.support.errors import OptionError, counted, note, quoted, warn
from arfftools.support.options import Option

_MOST_VARIED_PERCENT = 99  # labels in use for each 100 known values, as in Weka's RemoveUseless


@dataclass(eq=False)
class Remove(ColumnChoice):
    """Drop attributes.

    An attribute goes if any option says so, but the class and ids only if --attributes names them.
    Streams in constant memory; --with-missing, --constant and --useless read a file twice, and
    hold a pipe in memory.

    Examples:
      arfftools remove ionosphere.arff --keep 1-10 -o first-ten.arff
      arfftools remove ionosphere.arff --attributes 1,3-5 --constant -o fewer.arff

    Attributes:
        kept_: The columns that stay.
    """

    attributes: Attributes = None
    with_missing: Annotated[bool, Option("Those that have a missing value.")] = False
    constant: Annotated[bool, Option("Those that never vary.")] = False
    keep: Annotated[Selection | None, attribute_list("All but these, the class and ids.")] = None
    useless: Annotated[
        bool, Option("Those that never vary, and nominals with a label for nearly every row.")
    ] = False

    name = "remove"

    def _check_options(self) -> None:
        if self.attributes is None and self.keep is None and not self._traits.learns_from_rows:
            raise OptionError(
                "say what to remove: --attributes, --keep, --with-missing, --constant or --useless"
            )

    @property
    def _traits(self) -> Traits:
        reads_rows = self.with_missing or self.constant or self.useless
        return Traits(learns_from_rows=reads_rows, keeps_sparse=True, only_removes=True)

    def _learn(self, stream: Stream) -> None:
        schema = stream.schema
        named = [] if self.attributes is None else select(schema, self.attributes)
        is_predictor = np.isin(np.arange(len(schema.attributes)), predictors_of(schema, *KINDS))
        dropped = np.zeros(len(schema.attributes), dtype=bool)
        if self.keep is not None:
            dropped = is_predictor.copy()
            dropped[select(schema, self.keep)] = False
        if self._traits.learns_from_rows:
            has_missing, is_constant, is_too_varied = _survey(stream)
            faults = (has_missing & self.with_missing) | (is_constant & self.constant)
            faults |= (is_constant | is_too_varied) & self.useless
            dropped |= faults & is_predictor
            note(f"found {counted(int(dropped.sum()), 'attribute')} to remove")
        if schema.class_attribute and schema.class_index in named:
            warn(f"the class {quoted(schema.class_attribute.name)} is removed")
        dropped[named] = True
        self.kept_ = np.flatnonzero(~dropped)


def _survey(stream: Stream) -> tuple[Flags, Flags, Flags]:
    """Which columns have a gap, no two different known values, or a label for nearly each."""
    schema = stream.schema
    ranges = Ranges(len(schema.attributes))
    labels = LabelFrequencies(schema, columns_of(schema, "nominal"))
    missing = np.zeros(len(schema.attributes))
    samples: dict[str, set[str]] = {schema.names[c]: set() for c in object_columns(schema)}
    for block in stream:
        ranges.widen(block.values)
        labels.add(block)
        missing += matrix.missing_counts(block.values)
        for name, seen in samples.items():
            if len(seen) < 2:
                seen.update(
                    repr(plain_cell(cell)) for cell in block.objects[name] if cell is not None
                )
    is_constant = ranges.is_constant
    is_constant[object_columns(schema)] = [len(seen) < 2 for seen in samples.values()]
    is_too_varied = np.zeros(len(schema.attributes), dtype=bool)
    known = labels.rows - missing[labels.columns]
    is_too_varied[labels.columns] = 100 * labels.labels_in_use() > _MOST_VARIED_PERCENT * known
    return missing > 0, is_constant, is_too_varied
