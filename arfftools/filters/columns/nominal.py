"""Weka's NumericToNominal."""

from dataclasses import dataclass, replace

import numpy as np

from arfftools.data import matrix
from arfftools.data.alignment import MismatchError
from arfftools.data.dataset import Dataset, pieces
from arfftools.data.history import Leak
from arfftools.data.labels import is_continuous
from arfftools.data.matrix import Matrix
from arfftools.data.schema import Schema, with_attributes
from arfftools.data.selection import select
from arfftools.data.spelling import spell_exactly
from arfftools.data.stream import Stream
from arfftools.formats.dates import date_format
from arfftools.steps.filter import ColumnFilter
from arfftools.steps.options import Attributes
from arfftools.support.errors import DataError, OptionError, note, quoted, warn

MAX_LABELS = 1_000_000


@dataclass(eq=False)
class Nominal(ColumnFilter):
    """Turn numbers or dates into labels.

    Only the class changes, unless --attributes names others. A file is read twice, in constant
    memory; a pipe is held in memory.

    Example:
      arfftools nominal spam.arff -o labelled.arff
    """

    attributes: Attributes = None

    name = "nominal"
    _learned = ("columns_", "values_")

    def _leak(self) -> Leak:
        return Leak.NOTHING  # a list of labels is no more than any header tells

    def _learn(self, stream: Stream) -> None:
        schema = stream.schema
        if self.attributes is not None:
            chosen = select(schema, self.attributes)
        elif schema.class_index is None:
            raise OptionError("with --class none, name what to convert with --attributes")
        else:
            chosen = [schema.class_index]
        self.columns_ = [c for c in chosen if schema.attributes[c].kind in ("numeric", "date")]
        if not self.columns_ and self.attributes is not None:
            note("nothing to convert: no chosen attribute is numeric")
        found: list[set[float]] = [set() for _ in self.columns_]
        rows = 0
        for piece in (p for block in stream for p in pieces(block, len(self.columns_))):
            rows += len(piece)
            table = matrix.dense(matrix.take_columns(piece.values, self.columns_))
            for column, values, cells in zip(self.columns_, found, table.T, strict=True):
                values.update(cells[~np.isnan(cells)].tolist())
                if len(values) > MAX_LABELS:
                    name = quoted(schema.names[column])
                    raise DataError(
                        f"{name} has more values than the limit of {MAX_LABELS:,} labels"
                    )
        self.values_ = [sorted(values) for values in found]
        if self.attributes is None and found and is_continuous(np.array(self.values_[0]), rows):
            name = quoted(schema.names[chosen[0]])
            warn(f"the class {name} looks continuous, and now has {len(found[0]):,} labels")

    def _prepare(self) -> Schema:
        changed = {}
        # The NaN at the end is where a search for a missing or too large value lands.
        self._tables = [np.array([*values, np.nan]) for values in self.values_]
        for column, values in zip(self.columns_, self.values_, strict=True):
            old = self.input_schema_.attributes[column]
            spell = date_format(old.date_format).format if old.kind == "date" else spell_exactly
            labels = tuple(map(spell, values))
            changed[column] = replace(
                old.nominal(old.name, labels), weight=old.weight, mark=old.mark
            )
        return with_attributes(self.input_schema_, changed)

    def _dense_width(self) -> int:
        return len(self.columns_)

    def _apply(self, block: Dataset) -> Matrix:
        table = matrix.dense(matrix.take_columns(block.values, self.columns_))
        codes = np.empty(table.shape)
        for index, (values, cells) in enumerate(zip(self._tables, table.T, strict=True)):
            found, gaps = np.searchsorted(values, cells), np.isnan(cells)
            is_unseen = (values[found] != cells) & ~gaps
            if is_unseen.any():
                name = block.schema.names[self.columns_[index]]
                value = spell_exactly(cells[is_unseen][0])
                if self.columns_[index] == block.schema.class_index:
                    cause = f"has the value {value}, which the training data lacks"
                    raise MismatchError(f"the class {quoted(name)} {cause}")
                self._unseen.add(name, value, int(is_unseen.sum()))
            codes[:, index] = np.where(gaps | is_unseen, np.nan, found)
        return matrix.replace_columns(block.values, self.columns_, codes)
