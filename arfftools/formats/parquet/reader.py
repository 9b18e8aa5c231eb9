"""Reading Parquet."""

import math
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from json import JSONDecodeError
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from arfftools.data.dataset import Dataset
from arfftools.data.schema import Attribute, Schema
from arfftools.data.stream import Stream
from arfftools.formats import files
from arfftools.formats.parquet.columns import Column, column_for, is_text
from arfftools.formats.parquet.header import from_metadata
from arfftools.formats.request import Request
from arfftools.formats.row_names import with_row_names
from arfftools.support import limits, progress
from arfftools.support.errors import DataError, blaming, quoted

_MOST_BATCH_ROWS = 2**16


def open_parquet(request: Request) -> Stream:
    reader = _Reader(request)
    return Stream(reader.schema, reader.blocks(), reader.blocks)


class _Reader:
    def __init__(self, request: Request) -> None:
        self._name = request.name
        file = files.seekable(request.source, math.inf)
        weakref.finalize(self, file.close)
        with self._decoding():
            metadata = pq.read_metadata(file)
            _require_modest(metadata)
            fields = metadata.schema.to_arrow_schema()
            # As dictionaries, so that a long text which recurs is held once.
            texts = [field.name for field in fields if is_text(field.type)]
            self._file = pq.ParquetFile(file, metadata=metadata, read_dictionary=texts)
            ours = from_metadata(fields.metadata)
            frame = fields.pandas_metadata or {}
        untyped = Schema(files.stem(request.source), tuple(map(Attribute, fields.names)))
        categories = {
            entry.get("field_name")
            for entry in frame.get("columns", ())
            if entry.get("pandas_type") == "categorical"
        }
        stored = {attribute.name: attribute for attribute in ours.attributes} if ours else {}
        self._columns = [
            column_for(field, stored.get(field.name), field.name in categories) for field in fields
        ]
        while unsettled := [column for column in self._columns if column.needs_survey]:
            self._survey(unsettled)
        schema = replace(untyped, attributes=tuple(column.attribute for column in self._columns))
        if ours and ours.names == schema.names:
            schema = replace(schema, relation=ours.relation, comments=ours.comments)
        index = [n for n in frame.get("index_columns", ()) if n in schema.names]
        schema = replace(schema, class_index=None)
        schema = with_row_names(schema, [schema.positions[name] for name in index], request.name)
        self.schema = request.with_roles(schema)

    def blocks(self) -> Iterator[Dataset]:
        with progress.track("reading", self._file.metadata.num_rows) as advance:
            for batch in self._batches(self._columns):
                values, objects = np.empty((len(self._columns), len(batch))), {}
                with self._decoding():
                    for place, column in enumerate(self._columns):
                        values[place], cells = column.read(batch.column(place))
                        if cells is not None:
                            objects[column.attribute.name] = cells
                advance(len(batch))
                weights = np.ones(len(batch))
                yield Dataset(self.schema, np.ascontiguousarray(values.T), weights, objects)

    def _survey(self, columns: list[Column]) -> None:
        """Labels are known only once their columns are read, which Parquet makes cheap."""
        for batch in self._batches(columns):
            with self._decoding():
                for column in columns:
                    column.look(batch.column(column.attribute.name))
        for column in columns:
            column.settle(self._file.metadata.num_rows)

    def _batches(self, columns: list[Column]) -> Iterator[Any]:
        rows = min(_MOST_BATCH_ROWS, max(1, limits.BLOCK_CELLS // len(columns)))
        names = [column.attribute.name for column in columns]
        chosen = None if len(columns) == len(self._columns) else names
        with self._decoding():
            # A group at a time, or Arrow holds on to all that it has read.
            for group in range(self._file.num_row_groups):
                yield from self._file.iter_batches(rows, [group], chosen, use_threads=False)

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        with blaming(self._name):
            try:
                yield
            except (pa.ArrowException, OSError, UnicodeDecodeError, JSONDecodeError) as error:
                raise DataError(f"this is not sound Parquet ({quoted(str(error))})") from None


def _require_modest(metadata: Any) -> None:
    rows, width = metadata.num_rows, metadata.num_columns
    if rows * width > limits.MAX_PARQUET_CELLS:
        raise DataError(
            f"{rows:,} rows of {width:,} columns are past the limit of "
            f"{limits.MAX_PARQUET_CELLS:,} cells"
        )
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        limits.require_memory(group.total_byte_size, "unpacking a row group")
