"""Weka's NumericToNominal and StringToNominal."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, pieces
from arfftools.data.core.labels import is_continuous
from arfftools.data.core.matrix import Flags, Floats, Matrix, Objects
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.selection import Attributes
from arfftools.data.core.stream import Stream
from arfftools.data.core.texts import format_exactly, is_free_text
from arfftools.data.matching.alignment import MismatchError
from arfftools.filters.column_choice import named_or_class
from arfftools.filters.width import require_few_unused
from arfftools.formats.output import cell_formatter
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.filter import ColumnFilter
from arfftools.steps.traits import Traits
from arfftools.support.errors import DataError, OptionError, quoted, warn
from arfftools.support.limits import MAX_LABELS
from arfftools.support.weka_mode import is_weka_mode


@dataclass(eq=False)
class Nominal(ColumnFilter):
    """Turn numbers, dates or strings into labels.

    Only the class changes, unless --attributes names others; ids never do. Numbers are put in
    rising order, and strings in the order that they come. A file is read twice, and only its
    labels are held; a pipe is held in memory.

    Example:
      arfftools nominal spam.arff -o labelled.arff

    Attributes:
        columns_, values_: The columns that are converted, and the values that become their labels.
    """

    attributes: Attributes = None

    name = "nominal"
    _learned = ("columns_", "values_")

    @property
    def traits(self) -> Traits:
        takes_text = self.attributes is not None
        return Traits(only_lists_labels=True, takes_text=takes_text, keeps_sparse=True)

    def _preview(self, stream: Stream) -> None:
        if self.attributes is not None:
            require_few_unused(stream, "nominal --attributes")

    def _learn(self, stream: Stream) -> None:
        schema = stream.schema
        self.columns_ = self._columns_to_convert(schema)
        distinct: list[dict[Any, None]] = [{} for _ in self.columns_]  # in order of appearance
        rows = 0
        for block in stream:
            rows += len(block)
            for piece in pieces(block, len(self.columns_)):
                self._add_values(piece, distinct)
        self.values_ = [
            list(values) if schema.attributes[column].kind == "string" else sorted(values)
            for column, values in zip(self.columns_, distinct, strict=True)
        ]
        if self.attributes is None and self.columns_:
            _warn_unless_labels(schema.attributes[self.columns_[0]], self.values_[0], rows)

    def _columns_to_convert(self, schema: Schema) -> list[int]:
        kinds = {
            column: schema.attributes[column].kind
            for column in named_or_class(schema, self.attributes)
            if schema.attributes[column].mark != "id"
        }
        if all(kind == "relational" for kind in kinds.values()) and not is_weka_mode():
            raise OptionError(
                "ids and relational attributes cannot become labels, and no other is chosen",
                advice="--id none makes an id a predictor",
            )
        return [column for column, kind in kinds.items() if kind in ("numeric", "date", "string")]

    def _add_values(self, block: Dataset, distinct: list[dict[Any, None]]) -> None:
        for index, (cells, is_known) in enumerate(self._cells(block)):
            distinct[index].update(dict.fromkeys(cells[is_known].tolist()))
            if len(distinct[index]) > MAX_LABELS:
                name = quoted(block.schema.names[self.columns_[index]])
                raise DataError(f"{name} has more values than the limit of {MAX_LABELS:,} labels")

    def _prepare(self) -> Schema:
        self._codes = [
            {value: code for code, value in enumerate(values)} for values in self.values_
        ]
        changed = {}
        for column, values in zip(self.columns_, self.values_, strict=True):
            old = self.input_schema_.attributes[column]
            labels = values if old.kind == "string" else map(cell_formatter(old), values)
            changed[column] = replace(
                old.nominal(old.name, labels), weight=old.weight, mark=old.mark
            )
        return self.input_schema_.with_attributes(changed)

    def _input_read(self) -> list[str]:
        return self._names_of(self.columns_)

    def _dense_width(self) -> int:
        return len(self.columns_)

    @property
    def _leaves_fingerprint(self) -> bool:
        return False  # the header shows all that was learned

    def _describe(self) -> Learned:
        labels = [list(self.output_schema_.attributes[c].labels) for c in self.columns_]
        return learned_table(attribute=self._names_of(self.columns_), labels=labels)

    def _apply(self, block: Dataset) -> Matrix:
        codes = np.empty((len(block), len(self.columns_)))
        for index, (cells, is_known) in enumerate(self._cells(block)):
            codes[:, index] = list(map(self._codes[index].get, cells.tolist(), repeat(np.nan)))
            unseen = cells[is_known & np.isnan(codes[:, index])]
            if len(unseen):
                name = block.schema.names[self.columns_[index]]
                is_text = name in block.objects
                value = unseen[0] if is_text else format_exactly(unseen[0])
                if self.columns_[index] == block.schema.class_index:
                    shown = quoted(value) if is_text else value
                    cause = f"has the value {shown}, which the training data lacks"
                    raise MismatchError(f"the class {quoted(name)} {cause}")
                self._unseen.add(name, value, len(unseen))
        return matrix.replace_columns(block.values, self.columns_, codes)

    def _cells(self, block: Dataset) -> Iterator[tuple[Floats | Objects, Flags]]:
        """Yield each chosen column's numbers or strings, and which of them are known."""
        table = matrix.dense(matrix.take_columns(block.values, self.columns_))
        for column, numbers in zip(self.columns_, table.T, strict=True):
            yield block.objects.get(block.schema.names[column], numbers), ~np.isnan(numbers)


def _warn_unless_labels(target: Attribute, values: list[Any], rows: int) -> None:
    if target.kind == "string":
        look = "like free text" if is_free_text(values, rows) else None
    else:
        look = "continuous" if is_continuous(np.array(values), rows) else None
    if look:
        warn(f"the class {quoted(target.name)} looks {look}, and now has {len(values):,} labels")
