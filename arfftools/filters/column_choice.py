"""Which columns a filter changes, and the base of those that learn which columns to keep."""

from collections.abc import Container
from typing import ClassVar

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Indices, Matrix
from arfftools.data.core.schema import Kind, Schema
from arfftools.data.core.selection import Selection, select
from arfftools.data.matching.alignment import AllBut
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.filter import ColumnFilter
from arfftools.support.errors import OptionError, note, quoted


class ColumnChoice(ColumnFilter):
    _learned: ClassVar[tuple[str, ...]] = ("kept_",)
    kept_: Indices

    def _prepare(self) -> Schema:
        return self.input_schema_.only_columns(self.kept_)

    def _required_input(self) -> tuple[Schema, Container[int]]:
        return self.input_schema_, AllBut(self.kept_)

    @property
    def _leaves_fingerprint(self) -> bool:
        return False  # the header shows all that was learned

    def _describe(self) -> Learned:
        if self.input_schema_.is_too_wide_to_list:
            return learned_table(attribute=self.output_schema_.names, kept=[True] * len(self.kept_))
        names = self.input_schema_.names
        return learned_table(attribute=names, kept=np.isin(range(len(names)), self.kept_))

    def _apply(self, block: Dataset) -> Matrix:
        return matrix.take_columns(block.values, self.kept_)


def columns_to_change(schema: Schema, selection: Selection | None, *kinds: Kind) -> Indices:
    """Give the predictors of these kinds, or the named columns of them; never the class."""
    wanted = f"{' or '.join(kinds)} attribute besides the class"
    if selection is None:
        columns = schema.predictors(*kinds)
        if not len(columns):
            note(f"nothing to change: there is no {wanted}")
        return columns
    columns = np.intersect1d(
        select_sparing_ids(schema, selection), schema.columns(*kinds), assume_unique=True
    )
    others: Indices = columns[columns != schema.class_index]
    if not len(others):
        raise OptionError(
            f"names no {wanted}", advice="--class none frees the class", option="--attributes"
        )
    if schema.class_attribute and len(others) < len(columns):
        note(f"the class {quoted(schema.class_attribute.name)} is left alone")
    return others


def named_or_class(schema: Schema, selection: Selection | None) -> list[int]:
    """Choose what a conversion changes: the selected columns, or else the class."""
    if selection is not None:
        return select_sparing_ids(schema, selection)
    if schema.class_index is None:
        raise OptionError("with --class none, name what to convert with --attributes")
    return [schema.class_index]


def select_sparing_ids(schema: Schema, selection: Selection) -> list[int]:
    """Select columns. An id is among them only if it is named alone, not by a range."""
    return select(schema, selection, set(schema.marked_columns("id")))


def select_among(schema: Schema, selection: Selection, usable: Indices, wanted: str) -> Indices:
    """Give the `usable` columns that --attributes names; refuse if it names none."""
    columns: Indices = np.intersect1d(usable, select(schema, selection), assume_unique=True)
    if not len(columns):
        raise OptionError(f"names no {wanted}", option="--attributes")
    return columns


def columns_outside(schema: Schema, columns: range | Indices) -> Indices:
    """Give all the other columns. Those outside a range cost nothing for the range's length."""
    width = len(schema.attributes)
    if isinstance(columns, range):
        return np.append(np.arange(columns.start), np.arange(columns.stop, width))
    return np.delete(np.arange(width), columns)
