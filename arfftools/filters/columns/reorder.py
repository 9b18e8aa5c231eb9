"""Weka's Reorder, without its dropping and copying."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from arfftools.data.core.selection import Selection, attribute_list, select_in_order
from arfftools.data.core.stream import Stream
from arfftools.filters.column_choice import ColumnChoice
from arfftools.filters.width import require_modest_width
from arfftools.steps.base import Learned
from arfftools.steps.traits import Traits


@dataclass(eq=False)
class Reorder(ColumnChoice):
    """Put attributes in another order.

    Those listed come first, in that order, and then the rest as they were. The class stays the
    class, wherever it lands. Streams in constant memory.

    Example:
      arfftools reorder pots.csv --attributes clay,depth -o reordered.arff

    Attributes:
      kept_: For each attribute of the output, its index in the input.
    """

    attributes: Annotated[Selection, attribute_list("Names, or numbers and ranges: 5,1-3.")]

    name = "reorder"
    traits = Traits(learns_from_rows=False, keeps_sparse=True, works_by_column=True)

    def _learn(self, stream: Stream) -> None:
        require_modest_width(stream.schema, self.name)
        first = np.array(select_in_order(stream.schema, self.attributes), dtype=np.intp)
        self.kept_ = np.append(first, np.delete(np.arange(len(stream.schema.names)), first))

    def _describe(self) -> Learned:
        names = self.input_schema_.names
        return [{"attribute": names[c], "input_position": c + 1} for c in self.kept_.tolist()]
