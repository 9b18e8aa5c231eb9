"""Which columns a filter changes, and the base of those that learn which columns to keep."""

from typing import ClassVar

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.matrix import Indices, Matrix
from arfftools.data.schema import Kind, Schema, columns_of, only_columns, predictors_of
from arfftools.data.selection import Selection, select
from arfftools.steps.filter import ColumnFilter
from arfftools.support.errors import OptionError, note, quoted


class ColumnChoice(ColumnFilter):
    _learned: ClassVar[tuple[str, ...]] = ("kept_",)
    kept_: Indices

    def _prepare(self) -> Schema:
        return only_columns(self.input_schema_, self.kept_.tolist())

    def _required_input(self) -> tuple[Schema, set[int]]:
        columns = set(range(len(self.input_schema_.attributes)))
        return self.input_schema_, columns.difference(self.kept_.tolist())

    def _fingerprint_values(self) -> None:
        """The header shows all that was learned."""

    def _apply(self, block: Dataset) -> Matrix:
        return matrix.take_columns(block.values, self.kept_)


def columns_to_change(schema: Schema, selection: Selection | None, *kinds: Kind) -> Indices:
    """The predictors of these kinds, or the named columns of them; never the class or an id."""
    wanted = f"{' or '.join(kinds)} attribute besides the class"
    if selection is None:
        columns = predictors_of(schema, *kinds)
        if not len(columns):
            note(f"nothing to change: there is no {wanted}")
        return columns
    columns = np.intersect1d(select(schema, selection), columns_of(schema, *kinds))
    others = without_ids(schema, [c for c in columns.tolist() if c != schema.class_index])
    if not others:
        raise OptionError(f"--attributes names no {wanted} and ids; --class none frees the class")
    if schema.class_attribute and schema.class_index in columns:
        note(f"the class {quoted(schema.class_attribute.name)} is left alone")
    return np.array(others, dtype=np.intp)


def without_ids(schema: Schema, columns: list[int]) -> list[int]:
    """These columns but for the ids, which a range such as first-last takes in. Says so."""
    ids = [column for column in columns if schema.attributes[column].mark == "id"]
    for column in ids:
        note(f"the id {quoted(schema.names[column])} is left alone")
    return [column for column in columns if column not in ids]
