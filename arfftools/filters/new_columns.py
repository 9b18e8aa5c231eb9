"""The layout of a filter that makes new columns: those passed through, the new ones, the class."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Indices, Matrix
from arfftools.data.core.schema import Attribute, Schema, numbered_attributes
from arfftools.filters.column_choice import columns_outside
from arfftools.filters.width import require_listable_width


class NewColumns:
    """The output's header, where numeric columns with these `names` replace the `used` ones."""

    def __init__(self, source: Schema, used: range | Indices, names: Iterable[str]) -> None:
        self._class = [] if source.class_index is None else [source.class_index]
        unused = columns_outside(source, used).tolist()
        self._passed = [column for column in unused if column != source.class_index]
        before = [source.attributes[column] for column in self._passed]
        after = [source.attributes[column] for column in self._class]
        taken = {attribute.name for attribute in before + after}
        new = map(Attribute, unused_names(list(names), taken))
        class_index = -1 if after else None
        self.schema = replace(source, attributes=(*before, *new, *after), class_index=class_index)

    def around(self, new: Matrix, block: Dataset) -> Matrix:
        """Put the block's other columns around the new ones, and be as sparse as those are."""
        before = matrix.take_columns(block.values, self._passed)
        after = matrix.take_columns(block.values, self._class)
        if not matrix.is_sparse(new):
            before = matrix.dense(before)
            after = matrix.dense(after)
        return matrix.stack([before, new, after], axis=1)


def with_new_attributes(schema: Schema, new: Sequence[Attribute]) -> Schema:
    """Add these to the header, just before the class, or at the end if there is none."""
    place = _place_of_new(schema)
    class_index = None if schema.class_index is None else place + len(new)
    return replace(schema, attributes=_inserted(schema, place, new), class_index=class_index)


def _inserted(schema: Schema, place: int, new: Sequence[Attribute]) -> tuple[Attribute, ...]:
    """Insert attributes, without listing the numbered ones if those all come before them."""
    old = schema.attributes
    numbered = schema.numbered
    if numbered is None or not all(c in numbered.others for c in range(place, len(old))):
        require_listable_width(schema, "adding columns among the numbered ones")
        return (*old[:place], *new, *old[place:])
    others = {column: other for column, other in numbered.others.items() if column < place}
    others.update(enumerate([*new, *old[place:]], place))
    numbers = numbered.numbers
    if isinstance(numbers, range):
        numbers = range(numbers.start, numbers.stop + len(new) * numbers.step, numbers.step)
    else:  # the numbers at the places of `others` are never read
        numbers = np.append(numbers, np.zeros(len(new), dtype=np.intp))
    return numbered_attributes(numbered.prefix, numbers, others)


def insert_columns(block: Dataset, new: Matrix) -> Matrix:
    """Insert `new` among the block's values, where `with_new_attributes` puts it."""
    place = _place_of_new(block.schema)
    return matrix.stack([block.values[:, :place], new, block.values[:, place:]], axis=1)


def _place_of_new(schema: Schema) -> int:
    return len(schema.attributes) if schema.class_index is None else schema.class_index


def unused_names(wanted: list[str], taken: set[str]) -> list[str]:
    """Add underscores to each name that is taken, as the word "class" may be."""
    assigned = set(taken)
    reserved = taken.union(wanted)
    names = []
    for name in wanted:
        if name in assigned:
            while name in reserved:
                name += "_"
            reserved.add(name)
        assigned.add(name)
        names.append(name)
    return names
