"""From Arrow's batches to attributes and their values."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import orjson
import pyarrow as pa
from pyarrow import types

from arfftools.data.core.arrow import buffers
from arfftools.data.core.arrow.buffers import Array
from arfftools.data.core.arrow.columns import ArrowColumn, ColumnHints, column_for
from arfftools.data.core.arrow.writing import COMMENTS_KEY, KINDS_KEY, WEIGHT_COLUMN
from arfftools.data.core.conversions import side_by_side
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.strings import Strings
from arfftools.support.errors import DataError, OptionError, quoted
from arfftools.support.parallel import cores, map_ahead

Batch = Mapping[str, Array]

_SURVEY_THREADS = 4


class HeldRows(NamedTuple):
    """What a Dataset holds besides its schema."""

    values: Floats
    weights: Floats
    objects: dict[str, Strings]


class BatchReader:
    """Reads the batches of one Arrow schema, once `survey` has found its attributes."""

    def __init__(self, fields: Any, hints_for: Callable[[Any], ColumnHints]) -> None:
        for field in fields:
            _require_flat(field)
        self._is_weighted = any(map(holds_weights, fields))
        self._columns = [column_for(f, hints_for(f)) for f in fields if not holds_weights(f)]

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        return tuple(column.attribute for column in self._columns)

    def survey(self, batches_of: Callable[[list[str]], Iterable[Batch]], rows: int) -> None:
        """Go over the columns of labels, texts and dates. `batches_of` takes their names.

        Each thread reads some of the columns.
        """

        def survey_all(columns: list[ArrowColumn]) -> None:
            for batch in batches_of([column.attribute.name for column in columns]):
                for column in columns:
                    column.survey(batch[column.attribute.name])

        while pending := [column for column in self._columns if column.needs_survey]:
            threads = min(cores(), _SURVEY_THREADS, len(pending))
            shares = [pending[first::threads] for first in range(threads)]
            list(map_ahead(survey_all, shares, threads))
            for column in pending:
                column.end_survey(rows)

    def read(self, batch: Batch) -> HeldRows:
        """Read a batch, on any thread."""
        rows = len(next(iter(batch.values())))
        by_column = []
        objects = {}
        for column in self._columns:
            name = column.attribute.name
            cells = column.read(batch[name])
            if isinstance(cells, Strings):
                objects[name] = cells
                cells = cells.markers()
            by_column.append(cells)
        weights = _weights(batch[WEIGHT_COLUMN]) if self._is_weighted else np.ones(rows)
        return HeldRows(side_by_side(by_column, rows), weights, objects)


def read_stream(source: Any, relation: str) -> tuple[Schema, list[HeldRows]]:
    """Read all of an object that has `__arrow_c_stream__`. Gives at least one part."""
    if not hasattr(source, "__arrow_c_stream__"):
        cause = f"expected a table with __arrow_c_stream__, not {type(source).__name__}"
        raise OptionError(cause, advice="pyarrow's, polars' and DuckDB's have it")
    stream = pa.RecordBatchReader.from_stream(source)
    fields = stream.schema
    if all(map(holds_weights, fields)):
        raise DataError("the table has no columns")
    metadata = fields.metadata or {}
    kinds = orjson.loads(metadata.get(KINDS_KEY, b"{}"))
    comments = orjson.loads(metadata.get(COMMENTS_KEY, b"[]"))

    def hints_for(field: Any) -> ColumnHints:
        if field.name not in kinds:
            return ColumnHints()
        kind, date_format = kinds[field.name]
        return ColumnHints(stored=Attribute(field.name, kind, date_format=date_format))

    reader = BatchReader(fields, hints_for)
    Schema(relation, reader.attributes)  # refuses a repeated name, which a Batch cannot hold
    arrays = [batch.columns for batch in stream]
    arrays = arrays or [[pa.array([], field.type) for field in fields]]
    batches = [dict(zip(fields.names, columns, strict=True)) for columns in arrays]
    reader.survey(lambda names: batches, sum(len(columns[0]) for columns in arrays))
    schema = Schema(relation, reader.attributes).with_header_comments(comments)
    return schema, list(map(reader.read, batches))


def holds_weights(field: Any) -> bool:
    return bool(field.name == WEIGHT_COLUMN and types.is_floating(field.type))


def _weights(cells: Array) -> Floats:
    weights = buffers.to_numbers(cells).astype(float)
    if not np.isfinite(weights).all():
        raise DataError(f"{WEIGHT_COLUMN} holds the rows' weights, and one is missing or infinite")
    return weights


def _require_flat(field: Any) -> None:
    if types.is_nested(getattr(field.type, "storage_type", field.type)):
        kind = quoted(str(field.type))
        raise DataError(f"column {quoted(field.name)} is nested ({kind}); flatten or drop it")
