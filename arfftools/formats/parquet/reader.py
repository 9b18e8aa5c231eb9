"""Reading Parquet."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from pyarrow import types

from arfftools.data.core.conversions import LARGEST_EXACT_WHOLE
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats
from arfftools.data.core.roles import with_row_names
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.stream import Stream
from arfftools.formats import files
from arfftools.formats.arrow import Array
from arfftools.formats.parquet.columns import Column, ColumnHints, column_for
from arfftools.formats.parquet.metadata import WEIGHT_COLUMN, FileNotes
from arfftools.formats.parquet.source import decoding, parts_of
from arfftools.formats.request import ReadRequest
from arfftools.support import limits, progress
from arfftools.support.errors import DataError, quoted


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
        _require_readable(fields, self.rows)
        notes = FileNotes(fields.metadata or {})
        names = [field.name for field in fields if not _holds_weights(field)]
        self._is_weighted = len(names) < len(fields)
        untyped = Schema(files.stem(request.source), tuple(map(Attribute, names)))
        self._columns = list(self._columns_for(request, untyped, notes))
        while pending := [column for column in self._columns if column.needs_survey]:
            self._survey(pending)
        schema = replace(untyped, attributes=tuple(column.attribute for column in self._columns))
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
            weight_names = [WEIGHT_COLUMN] if self._is_weighted else []
            for batch in self._batches([*weight_names, *self.schema.names]):
                with decoding(self._name):
                    block = self._block(batch)
                advance(len(block))
                yield block

    def _block(self, batch: dict[str, Array]) -> Dataset:
        rows = len(batch[self.schema.names[0]])
        values = np.empty((len(self._columns), rows))
        objects = {}
        for place, name in enumerate(self.schema.names):
            values[place], cells = self._columns[place].read(batch[name])
            if cells is not None:
                objects[name] = cells
        weights = _weights(batch[WEIGHT_COLUMN]) if self._is_weighted else np.ones(rows)
        return Dataset(self.schema, np.ascontiguousarray(values.T), weights, objects)

    def _columns_for(
        self, request: ReadRequest, untyped: Schema, notes: FileNotes
    ) -> Iterator[Column]:
        stored = {a.name: a for a in notes.header.attributes} if notes.header else {}
        trained = {a.name: a for a in request.like.attributes} if request.like else {}
        asked = replace(request, class_attribute=None).with_roles(untyped).attributes
        ids = {a.name for a in (*asked, *trained.values()) if a.mark == "id"}
        for place, field in enumerate(self._parts[0].fields):
            if _holds_weights(field):
                continue
            hints = ColumnHints(
                stored=stored.get(field.name),
                trained=trained.get(field.name),
                is_id=field.name in ids or field.name in notes.index,
                is_category=field.name in notes.categories,
                has_java_dates=notes.has_java_dates,
                fits_doubles=types.is_integer(field.type)
                and all(part.largest(place) <= LARGEST_EXACT_WHOLE for part in self._parts),
            )
            yield column_for(field, hints)

    def _survey(self, columns: list[Column]) -> None:
        for batch in self._batches([column.attribute.name for column in columns]):
            with decoding(self._name):
                for column in columns:
                    column.survey(batch[column.attribute.name])
        for column in columns:
            column.end_survey(self.rows)

    def _batches(self, names: list[str]) -> Iterator[dict[str, Array]]:
        for part in self._parts:
            yield from part.batches(names)


def _holds_weights(field: Array) -> bool:
    return bool(field.name == WEIGHT_COLUMN and types.is_floating(field.type))


def _weights(cells: Array) -> Floats:
    weights = np.array(cells.to_numpy(zero_copy_only=False), dtype=float)
    if not np.isfinite(weights).all():
        raise DataError(f"{WEIGHT_COLUMN} holds the rows' weights, and one is missing or infinite")
    return weights


def _require_readable(fields: Array, rows: int) -> None:
    for field in fields:
        if types.is_nested(getattr(field.type, "storage_type", field.type)):
            kind = quoted(str(field.type))
            raise DataError(f"column {quoted(field.name)} is nested ({kind}); flatten or drop it")
    if rows * len(fields) > limits.MAX_PARQUET_CELLS:
        raise DataError(
            f"{rows:,} rows of {len(fields):,} columns are past the limit of "
            f"{limits.MAX_PARQUET_CELLS:,} cells"
        )
