"""The two kinds of filter: those that change columns, and those that pick or weigh rows."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self, TypeVar, cast

import numpy as np

from arfftools.data import matrix
from arfftools.data.alignment import Alignment, Unseen
from arfftools.data.dataset import Dataset, pieces, with_values
from arfftools.data.history import Leak, with_step_noted
from arfftools.data.matrix import Matrix
from arfftools.data.schema import Schema, predictors_of, with_attributes, with_fingerprint
from arfftools.data.stream import Stream, as_stream, derived, first_block, rereadable, with_schema
from arfftools.steps.base import Step, as_fitted, check_options
from arfftools.steps.record import Record
from arfftools.steps.traits import Traits

# A Dataset gives a Dataset. A Stream gives a lazy Stream.
Data = TypeVar("Data", bound=Dataset | Stream)


class Filter(Step, ABC):
    """A step that learns in `fit`, and gives data."""

    output_schema_: Schema

    def fit(self, data: Dataset | Stream) -> Self:
        """Learn from the data."""
        with self._fitting() as fresh:
            stream = as_stream(data)
            fresh.input_schema_, fresh._first_row = stream.schema, _first_row(stream)
            fresh._learn(stream)
        return self

    @abstractmethod
    def transform(self, data: Data) -> Data:
        """Apply what was learned to new rows."""

    def fit_transform(self, data: Data) -> Data:
        """Learn from the data, then apply that to it. A pipe is held if it must be read twice."""
        check_options(self)
        stream = as_stream(data)
        if self._reads_rows_to_fit():
            stream = rereadable(stream)
        return like(data, as_fitted(self.fit(stream))._of_training(stream))

    @property
    def _traits(self) -> Traits:
        return Traits(learns_from_rows=self._reads_rows_to_fit(), files=tuple(self._files()))

    def _reads_rows_to_fit(self) -> bool:
        return True

    def _leak(self) -> Leak:
        """Override where the class is used or rows are copied."""
        return Leak.VALUES if self._reads_rows_to_fit() else Leak.NOTHING

    def _learn(self, stream: Stream) -> None:
        """Set the attributes named in `_learned`."""

    def _prepare(self) -> Schema:
        """Derive what use needs from what was learned or loaded; give the output's schema."""
        return self.input_schema_

    @abstractmethod
    def _of_training(self, stream: Stream) -> Stream:
        """The output for the rows that it was fitted on."""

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
            self.output_schema_ = with_fingerprint(self.output_schema_, record.fingerprint)


class ColumnFilter(Filter):
    """Once fitted, it changes any row the same way."""

    def transform(self, data: Data) -> Data:
        """Apply what was learned. Attributes are matched by name, and labels by text."""
        fitted, stream = as_fitted(self), as_stream(data)
        return like(data, fitted._changed(stream, _first_row(stream) == fitted._first_row))

    @abstractmethod
    def _apply(self, block: Dataset) -> Matrix:
        """The output values for a block of input rows. `self._unseen` counts unknown labels."""

    def _identity(self) -> list[Any] | None:
        """The learned numbers that the output's columns depend on and their names don't show."""
        return None

    def _needs(self) -> tuple[Schema, set[int]]:
        """The header that `_apply` takes, and the columns of it that may be anything or absent."""
        return self.input_schema_, set()

    def _dense_width(self) -> int:
        """How many dense columns `_apply` makes of each row, even of a sparse one."""
        return 1

    def _of_training(self, stream: Stream) -> Stream:
        return self._changed(stream, is_training=True)

    def _changed(self, stream: Stream, is_training: bool) -> Stream:
        given, output = stream.schema, self.output_schema_
        trained, unused = self._needs()
        riders = _riders(trained, output)
        alignment = Alignment(given, trained, unused, as_given=riders)
        own = {riders[column]: alignment.schema.attributes[column] for column in riders}
        schema = replace(
            with_attributes(output, own), relation=given.relation, comments=given.comments
        )
        if is_training:
            schema = with_step_noted(schema, self._text(), self._leak())
        # Input that may have skipped a filter must not come out with the training data's mark.
        is_vouched = given.fingerprint == trained.fingerprint
        schema = with_fingerprint(schema, output.fingerprint if is_vouched else None)

        def blocks() -> Iterator[Dataset]:
            self._unseen = Unseen()
            for block in alignment.of_stream(stream):
                for piece in pieces(block, self._dense_width()):
                    with np.errstate(over="ignore", invalid="ignore"):
                        values = self._apply(piece)
                    yield with_values(piece, schema, values)
            self._unseen.report()

        return derived(stream, schema, blocks)

    def _complete(self) -> None:
        super()._complete()
        identity = self._identity()
        if identity is not None:
            self.output_schema_ = with_fingerprint(self.output_schema_, self._hash(identity))

    def _hash(self, identity: list[Any]) -> str:
        import hashlib

        schema = self.input_schema_
        inputs = [schema.attributes[c] for c in predictors_of(schema, "numeric", "nominal")]
        digest = hashlib.sha256()
        for part in (
            self.name,
            schema.fingerprint,
            [(a.name, a.labels) for a in inputs],
            *identity,
        ):
            if isinstance(part, np.ndarray):
                digest.update(np.ascontiguousarray(part, "<f8").data)
            else:
                digest.update(ascii(part).encode())
        return digest.hexdigest()[:16]


class RowFilter(Filter):
    """It acts on training rows only, in `fit_transform`."""

    def transform(self, data: Data) -> Data:
        """Test rows and new rows pass untouched."""
        as_fitted(self)
        return data

    @abstractmethod
    def _rows(self, stream: Stream) -> Stream:
        """The rows that training goes on with."""

    def _reads_rows_to_fit(self) -> bool:
        return False

    def _of_training(self, stream: Stream) -> Stream:
        rows = self._rows(stream)
        return with_schema(rows, with_step_noted(rows.schema, self._text(), self._leak()))


def like(data: Data, result: Stream) -> Data:
    return cast("Data", result if isinstance(data, Stream) else result.collect())


def _riders(trained: Schema, output: Schema) -> dict[int, int]:
    """Where each id that the filter leaves alone goes. New rows may name themselves any way."""
    return {
        column: output.positions[attribute.name]
        for column, attribute in enumerate(trained.attributes)
        if attribute.mark == "id"
        and attribute.name in output.positions
        and output.attributes[output.positions[attribute.name]] == attribute
    }


def _first_row(stream: Stream) -> str:
    """A hash by which a filter knows its training data when it meets it again."""
    row = first_block(stream).take(slice(1))
    texts = [cells.tolist() for cells in row.objects.values()]
    return f"{zlib.crc32(ascii([(matrix.dense(row.values) + 0.0).tolist(), texts]).encode()):08x}"
