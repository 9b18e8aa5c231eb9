"""The two kinds of filter: those that change columns, and those that pick or weigh rows."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Self, TypeVar, cast

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, pieces, with_values
from arfftools.data.core.in_use import in_large_blocks
from arfftools.data.core.matrix import Matrix
from arfftools.data.core.numbered import number_runs
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import Stream, as_stream, derived
from arfftools.data.matching.alignment import Alignment, Unseen, with_labels_of
from arfftools.data.matching.ranges import TrainingRanges
from arfftools.data.provenance import history
from arfftools.data.provenance.history import Leak, with_step_noted
from arfftools.data.provenance.reading import after_filter
from arfftools.steps.base import Record, Step
from arfftools.steps.traits import Traits
from arfftools.support.errors import quoted, warn

# A Dataset gives a Dataset. A Stream gives a lazy Stream.
Data = TypeVar("Data", bound=Dataset | Stream)


class Filter(Step, ABC):
    """A step that learns in `fit`, and gives data."""

    output_schema_: Schema

    def fit(self, data: Dataset | Stream) -> Self:
        """Learn from the data."""
        with self._fitting() as fresh:
            stream = as_stream(data)
            fresh.input_schema_, fresh._first_row = stream.schema, first_row_hash(stream)
            fresh._ranges = TrainingRanges(stream.schema)
            if fresh.traits.learns_from_rows:
                stream = _in_blocks_for(stream.schema, stream)
            fresh._learn(fresh._ranges.watching(stream))
        return self

    @abstractmethod
    def transform(self, data: Data) -> Data:
        """Apply what was learned to new rows."""

    def fit_transform(self, data: Data) -> Data:
        """Learn from the data, then apply that to it. A pipe is held if it must be read twice."""
        self.check_options()
        stream = as_stream(data)
        if self._learned and self.traits.learns_from_rows:
            stream = stream.rereadable()
        return like(data, self.fit(stream).as_fitted()._transform_training(stream))

    def transform_training(self, data: Dataset) -> Dataset:
        """The second half of `fit_transform`, for a filter that is fitted."""
        return self.as_fitted()._transform_training(as_stream(data)).collect()

    def _learn(self, stream: Stream) -> None:
        """Set the attributes named in `_learned`."""

    def _prepare(self) -> Schema:
        """Derive what use needs from what was learned or loaded; give the output's schema."""
        return self.input_schema_

    @abstractmethod
    def _transform_training(self, stream: Stream) -> Stream:
        """The output for the rows that it was fitted on."""

    def _names_of(self, columns: Iterable[int]) -> list[str]:
        return [self.input_schema_.names[column] for column in columns]

    def _complete(self) -> None:
        self.output_schema_ = self._prepare()

    def _records(self) -> list[Record]:
        (record,), fingerprint = super()._records(), self.output_schema_.fingerprint
        return [record._replace(fingerprint=fingerprint, first_row=self._first_row)]

    def _restore(self, record: Record) -> None:
        super()._restore(record)
        self._first_row: str | None = record.first_row
        # The stored fingerprint stands, so that files made before and after an upgrade still pair.
        if record.fingerprint is not None:
            self.output_schema_ = self.output_schema_.with_fingerprint(record.fingerprint)


class ColumnFilter(Filter):
    """Once fitted, it changes any row the same way.

    A subclass writes `_learn`, `_apply` and `_describe`, and `_prepare` if the header changes.
    `_fingerprint_values`, `_required_input` and `_dense_width` have safe defaults.
    """

    def transform(self, data: Data) -> Data:
        """Apply what was learned. Attributes are matched by name, and labels by text."""
        fitted, stream = self.as_fitted(), as_stream(data)
        row, trained_row = first_row_hash(stream), fitted._first_row or ""
        is_training, trained = row == trained_row, fitted.input_schema_
        if not is_training and history.is_shuffled_from(stream.schema, row, trained, trained_row):
            stream = stream.with_schema(history.with_shuffled_training_noted(stream.schema))
            is_training = True
        return like(data, fitted._transform(stream, is_training))

    def _apply(self, block: Dataset) -> Matrix:
        """The output values for a block of input rows. `self._unseen` counts unknown labels."""
        return block.values

    def _apply_to_all(self, blocks: Iterator[Dataset], schema: Schema) -> Iterator[Dataset]:
        """The output's blocks. Override it to change strings too, or to count across blocks."""
        for block in blocks:
            with np.errstate(over="ignore", invalid="ignore"):
                values = self._apply(block)
            yield with_values(block, schema, values)

    def _passed_ids(self) -> dict[int, int]:
        """Where each id that the filter leaves alone goes. New rows may name themselves any way."""
        output = self.output_schema_
        return {
            column: output.positions[attribute.name]
            for column, attribute in self._required_input()[0].listed_attributes()
            if attribute.mark == "id"
            and attribute.name in output.positions
            and output.attributes[output.positions[attribute.name]] == attribute
        }

    def _fingerprint_values(self) -> list[Any] | None:
        """What the output's fingerprint hashes, so that a model refuses data from another fit.

        By default, all that was learned from the rows. None keeps the input's fingerprint, and
        suits a filter whose output columns mean the same after any fit.
        """
        learned = [getattr(self, name) for name in self._learned]
        return learned if self.traits.learns_from_rows else None

    def _required_input(self) -> tuple[Schema, Container[int]]:
        """The header that `_apply` takes, and the columns of it that may be anything or absent."""
        return self.input_schema_, set()

    def _open_nominals(self) -> Sequence[str]:
        """The nominals that pass through with the new rows' own labels added, by name."""
        return ()

    def _dense_width(self) -> int:
        """How many dense columns `_apply` makes of a sparse row. Blocks are cut to fit memory."""
        return 1 if self.traits.keeps_sparse else len(self.output_schema_.attributes)

    def _transform_training(self, stream: Stream) -> Stream:
        if self.traits.leaks_class:
            warn(class_leak_text(self))
        return self._transform(stream, is_training=True)

    def _transform(self, stream: Stream, is_training: bool) -> Stream:
        given, output = stream.schema, self.output_schema_
        trained, unused = self._required_input()
        ids = self._passed_ids()
        if names := self._open_nominals():
            trained, output = (with_labels_of(given, own, names) for own in (trained, output))
        alignment = Alignment(given, trained, unused, as_given=ids)
        own = {
            place: replace(alignment.schema.attributes[column], name=output.names[place])
            for column, place in ids.items()
        }
        comments = alignment.schema.comments
        schema = replace(output.with_attributes(own), relation=given.relation, comments=comments)
        if is_training:
            schema = with_step_noted(schema, self.recipe_text(), leak_of(self.traits))
        # Input that may have skipped a filter must not gain the training data's fingerprint.
        is_verified = given.fingerprint == trained.fingerprint
        schema = schema.with_fingerprint(output.fingerprint if is_verified else None)
        schema = after_filter(trained, output, schema)

        def blocks() -> Iterator[Dataset]:
            self._unseen = Unseen()
            width = self._dense_width()
            aligned = _in_blocks_for(output, alignment.of_stream(stream))
            yield from self._apply_to_all((p for b in aligned for p in pieces(b, width)), schema)
            self._unseen.report()

        return derived(stream, schema, blocks)

    def _complete(self) -> None:
        super()._complete()
        values = self._fingerprint_values()
        if values is not None:
            self.output_schema_ = self.output_schema_.with_fingerprint(self._hash(values))

    def _hashed_header(self) -> Any:
        """What the output's fingerprint takes in of the input's predictors."""
        schema = self.input_schema_
        numbered = schema.numbered
        if numbered and schema.is_too_wide_to_list:
            runs = number_runs(numbered.numbers).tolist()
            others = [(c, a.name, a.labels) for c, a in schema.listed_attributes()]
            return (
                numbered.prefix,
                runs,
                [o for o in others if schema.role(o[0]) == "predictor"],
            )
        columns = schema.predictors("numeric", "nominal")
        labels = {column: attribute.labels for column, attribute in schema.listed_attributes()}
        names = list(schema.names)
        return [(names[column], labels.get(column, ())) for column in columns.tolist()]

    def _hash(self, values: list[Any]) -> str:
        import hashlib

        digest = hashlib.sha256()
        for part in (self.name, self.input_schema_.fingerprint, self._hashed_header(), *values):
            if isinstance(part, np.ndarray):
                digest.update(np.ascontiguousarray(part, "<f8").data)
            else:
                digest.update(ascii(part).encode())
        return digest.hexdigest()[:16]


class RowFilter(Filter):
    """It acts on training rows only, in `fit_transform`."""

    def transform(self, data: Data) -> Data:
        """Test rows and new rows pass untouched."""
        self.as_fitted()
        return data

    @abstractmethod
    def _rows(self, stream: Stream) -> Stream:
        """The rows that training goes on with."""

    def _transform_training(self, stream: Stream) -> Stream:
        rows = self._rows(stream)
        schema = with_step_noted(rows.schema, self.recipe_text(), leak_of(self.traits))
        if self.traits.chooses_rows:
            schema = history.without_first_rows(schema)
        return rows.with_schema(schema)


def class_leak_text(fitted: Filter) -> str:
    """What to say of a filter that has the trait `leaks_class`."""
    target = fitted.input_schema_.class_attribute
    assert target is not None
    return (
        f"{fitted.name} makes a predictor from the class {quoted(target.name)}, which leaks the "
        "answer; if you predict something else, name it with --class"
    )


def leak_of(traits: Traits) -> Leak:
    """What a filter with these traits would tell a later split about its test rows."""
    if traits.copies_rows:
        return Leak.COPIES
    if traits.uses_class:
        return Leak.CLASS
    return Leak.VALUES if traits.learns_from_rows and not traits.only_lists_labels else Leak.NOTHING


def like(data: Data, result: Stream) -> Data:
    return cast("Data", result if isinstance(data, Stream) else result.collect())


def _in_blocks_for(schema: Schema, stream: Stream) -> Stream:
    """For work that costs by this header's columns for each block, however few its values."""
    return in_large_blocks(stream, len(schema.attributes)) if schema.is_wide else stream


def first_row_hash(stream: Stream) -> str:
    """A hash by which a filter knows its training data when it meets it again."""
    row = stream.first_block().take(slice(1))
    texts = [cells.tolist() for cells in row.objects.values()]
    if row.schema.is_too_wide_to_list:
        cells = matrix.sparse(row.values).sorted_indices()
        numbers = [part[cells.data != 0].tolist() for part in (cells.indices, cells.data)]
    else:
        numbers = (matrix.dense(row.values) + 0.0).tolist()
    return f"{zlib.crc32(ascii([numbers, texts]).encode()):08x}"
