"""Reading Parquet."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from pyarrow import types

from arfftools.data.core import matrix
from arfftools.data.core.arrow.columns import ColumnHints
from arfftools.data.core.arrow.reading import Batch, BatchReader, holds_weights
from arfftools.data.core.conversions import LARGEST_EXACT_WHOLE
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.roles import with_row_names
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.stream import Stream
from arfftools.formats import files
from arfftools.formats.parquet.metadata import FileNotes
from arfftools.formats.parquet.source import block_rows, decoding, parts_of
from arfftools.formats.request import ReadRequest
from arfftools.support import limits, progress
from arfftools.support.errors import DataError
from arfftools.support.parallel import map_ahead

_READING_THREADS = 2


def open_parquet(request: ReadRequest) -> Stream:
    """Read the columns of labels and dates once now, to find their attributes."""
    reader = _ParquetReader(request)
    return Stream(reader.schema, reader.blocks(), reader.blocks, reader.rows)


class _ParquetReader:
    def __init__(self, request: ReadRequest) -> None:
        self._name = request.name
        self._parts = parts_of(request.source)
        self.rows = sum(part.rows for part in self._parts)
        fields = self._parts[0].fields
        _require_within_limit(self.rows, len(fields))
        notes = FileNotes(fields.metadata or {})
        names = [field.name for field in fields if not holds_weights(field)]
        untyped = Schema(files.stem(request.source), tuple(map(Attribute, names)))
        self._reader = BatchReader(fields, self._hint_finder(request, untyped, notes))
        with decoding(self._name):
            self._reader.survey(self._batches, self.rows)
        schema = replace(untyped, attributes=self._reader.attributes)
        ours = notes.header
        if ours and ours.names == schema.names:
            schema = schema.for_rows_of(ours)
        elif ours:  # another program changed the columns, but the rows have the same past
            schema = schema.with_past_of(ours)
        index = [schema.positions[n] for n in notes.index if n in schema.positions]
        schema = with_row_names(replace(schema, class_index=None), index)
        if ours and schema.roles.is_class_chosen:
            schema = replace(schema, class_index=ours.class_index)
        self.schema = request.with_roles(schema)

    def blocks(self) -> Iterator[Dataset]:
        with progress.track("reading", self.rows) as advance:
            names = self._parts[0].fields.names
            for rows in map_ahead(self._rows_of, self._batches(names), _READING_THREADS):
                advance(len(rows))
                yield from map(rows.take, matrix.row_slices(len(rows), 1, block_rows(len(names))))

    def _rows_of(self, batch: Batch) -> Dataset:
        with decoding(self._name):
            return Dataset(self.schema, *self._reader.read(batch))

    def _hint_finder(
        self, request: ReadRequest, untyped: Schema, notes: FileNotes
    ) -> Callable[[Any], ColumnHints]:
        stored = {a.name: a for a in notes.header.attributes} if notes.header else {}
        trained = {a.name: a for a in request.like.attributes} if request.like else {}
        asked = replace(request, class_attribute=None).with_roles(untyped).attributes
        ids = {a.name for a in (*asked, *trained.values()) if a.mark == "id"}

        def hints_for(field: Any) -> ColumnHints:
            return ColumnHints(
                stored=stored.get(field.name),
                trained=trained.get(field.name),
                is_id=field.name in ids or field.name in notes.index,
                is_category=field.name in notes.categories,
                has_java_dates=notes.has_java_dates,
                fits_doubles=types.is_integer(field.type) and self._fits_doubles(field.name),
            )

        return hints_for

    def _fits_doubles(self, name: str) -> bool:
        place = self._parts[0].fields.get_field_index(name)
        return all(part.largest(place) <= LARGEST_EXACT_WHOLE for part in self._parts)

    def _batches(self, names: list[str]) -> Iterator[Batch]:
        for part in self._parts:
            yield from part.batches(names)


def _require_within_limit(rows: int, columns: int) -> None:
    if rows * columns > limits.MAX_PARQUET_CELLS:
        raise DataError(
            f"{rows:,} rows of {columns:,} columns are past the limit of "
            f"{limits.MAX_PARQUET_CELLS:,} cells"
        )
