"""The layout of a filter that makes new columns: those passed through, the new ones, the class."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Indices, Matrix
from arfftools.data.core.schema import Attribute, Schema


class NewColumns:
    def __init__(self, source: Schema, used: range | Indices, names: Iterable[str]) -> None:
        self._class = [] if source.class_index is None else [source.class_index]
        if isinstance(used, range):
            unused = [*range(used.start), *range(used.stop, len(source.attributes))]
        else:
            unused = np.delete(np.arange(len(source.attributes)), used).tolist()
        self._passed = [column for column in unused if column != source.class_index]
        taken = {source.names[column] for column in (*self._passed, *self._class)}
        new = list(map(Attribute, unused_names(list(names), taken)))
        before, after = (
            [source.attributes[c] for c in part] for part in (self._passed, self._class)
        )
        class_index = -1 if after else None
        self.schema = replace(source, attributes=(*before, *new, *after), class_index=class_index)

    def around(self, new: Matrix, block: Dataset) -> Matrix:
        before, after = (matrix.take_columns(block.values, c) for c in (self._passed, self._class))
        parts = [before, new, after]
        return matrix.stack(parts if matrix.is_sparse(new) else list(map(matrix.dense, parts)), 1)


def with_new_attributes(schema: Schema, new: Sequence[Attribute]) -> Schema:
    """The header with these added just before the class, or at the end if there is none."""
    place, old = _place_of_new(schema), schema.attributes
    class_index = None if schema.class_index is None else place + len(new)
    return replace(schema, attributes=(*old[:place], *new, *old[place:]), class_index=class_index)


def insert_columns(block: Dataset, new: Matrix) -> Matrix:
    """The block's values with `new` where `with_new_attributes` puts it."""
    place = _place_of_new(block.schema)
    return matrix.stack([block.values[:, :place], new, block.values[:, place:]], axis=1)


def _place_of_new(schema: Schema) -> int:
    return len(schema.attributes) if schema.class_index is None else schema.class_index


def unused_names(wanted: list[str], taken: set[str]) -> list[str]:
    """A name that is taken, as the word "class" may be, gains underscores."""
    given, in_use, names = set(taken), taken.union(wanted), []
    for name in wanted:
        if name in given:
            while name in in_use:
                name += "_"
            in_use.add(name)
        given.add(name)
        names.append(name)
    return names
