"""Weka's NominalToBinary."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Matrix
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.selection import Attributes
from arfftools.data.core.stream import Stream
from arfftools.data.statistics.nominals import Indicators
from arfftools.filters.column_choice import columns_to_change
from arfftools.filters.new_columns import unused_names
from arfftools.filters.width import require_few_unused
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.filter import ColumnFilter
from arfftools.steps.traits import Traits
from arfftools.support.options import Option


@dataclass(eq=False)
class OneHot(ColumnFilter):
    """Turn labels into 0/1 columns.

    Each is named ATTRIBUTE=LABEL. Two labels make one column, for the second. The class is left
    alone. Streams in constant memory.

    Example:
      arfftools onehot walks.arff -o numbers.arff

    Attributes:
        columns_: The columns that are encoded.
    """

    attributes: Attributes = None
    all_labels: Annotated[bool, Option("A column a label, even if there are just two.")] = False

    name = "onehot"
    traits = Traits(learns_from_rows=False, keeps_sparse=True)
    _learned = ("columns_",)

    def _preview(self, stream: Stream) -> None:
        require_few_unused(stream, self.name)

    def _learn(self, stream: Stream) -> None:
        self.columns_ = columns_to_change(stream.schema, self.attributes, "nominal")

    def _prepare(self) -> Schema:
        schema = self.input_schema_
        wanted = {
            column: self._names(schema.attributes[column]) for column in self.columns_.tolist()
        }
        others = {name for column, name in enumerate(schema.names) if column not in wanted}
        names = iter(
            unused_names(
                [name for column_names in wanted.values() for name in column_names], others
            )
        )
        attributes: list[Attribute] = []
        spread = np.zeros(len(schema.attributes), dtype=np.intp)
        for column, old in enumerate(schema.attributes):
            if column not in wanted:
                attributes.append(old)
                continue
            attributes += [Attribute(next(names), mark=old.mark) for _ in wanted[column]]
            if self._spreads(old):  # or else the label's index is the 0 or 1 already
                spread[column] = len(old.labels)
        self._indicators = Indicators(spread)
        index = schema.class_index
        class_index = None if index is None else int(self._indicators.starts[index])
        return replace(schema, attributes=tuple(attributes), class_index=class_index)

    def _spreads(self, old: Attribute) -> bool:
        return len(old.labels) > (0 if self.all_labels else 2)

    def _names(self, old: Attribute) -> list[str]:
        labels = old.labels if self._spreads(old) else old.labels[1:]
        return [f"{old.name}={label}" for label in labels] or [old.name]

    def _input_read(self) -> list[str]:
        return self._names_of(self.columns_)

    def _dense_width(self) -> int:
        return int(self._indicators.is_indicator.sum())

    def _describe(self) -> Learned:
        widths = np.diff(self._indicators.starts)[self.columns_]
        return learned_table(attribute=self._names_of(self.columns_), columns=widths)

    def _apply(self, block: Dataset) -> Matrix:
        return self._indicators.of(block.values)
