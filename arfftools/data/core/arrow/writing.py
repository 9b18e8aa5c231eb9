"""From attributes and their values to Arrow's fields and arrays."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import orjson
import pyarrow as pa

from arfftools.data.core.arrow import buffers
from arfftools.data.core.arrow.buffers import Array
from arfftools.data.core.conversions import label_indices, to_gregorian
from arfftools.data.core.iso_patterns import names_a_zone
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.strings import Strings
from arfftools.support.errors import DataError, quoted

WEIGHT_COLUMN = "arfftools.weight"  # a column, so that it stays with the rows in other programs
WEIGHT_FIELD = pa.field(WEIGHT_COLUMN, pa.float64())
# In the metadata of a stream:
COMMENTS_KEY = b"arfftools.comments"
KINDS_KEY = b"arfftools.kinds"  # by name, a string's or a date's kind and date format

_TYPES = {
    "numeric": pa.float64(),
    "nominal": pa.dictionary(pa.int32(), pa.string()),
    "string": pa.large_string(),
    "date": pa.timestamp("ms"),
}


def require_free_weight_name(schema: Schema, target: str) -> None:
    if WEIGHT_COLUMN in schema.positions:
        cause = f"in {target}, the name {WEIGHT_COLUMN} is kept for row weights"
        raise DataError(cause, advice="give the attribute another with `arfftools rename`")


def stream_metadata(schema: Schema) -> dict[bytes, bytes]:
    """Record what Arrow's types do not say: the roles, the provenance, and how text is to be."""
    kinds = {
        attribute.name: (attribute.kind, attribute.date_format)
        for _, attribute in schema.listed_attributes()
        if attribute.kind in ("string", "date")
    }
    return {COMMENTS_KEY: orjson.dumps(schema.header_comments()), KINDS_KEY: orjson.dumps(kinds)}


def to_batch(
    schema: Schema, columns: Iterable[Floats | Strings], metadata: dict[bytes, bytes]
) -> Any:
    fields = to_fields(schema, metadata)
    return pa.RecordBatch.from_arrays(list(map(_array, schema.attributes, columns)), schema=fields)


def as_stream(batch: Any) -> Any:
    """Make a stream that gives even a batch with no rows, whose dictionaries hold the labels."""
    return pa.RecordBatchReader.from_batches(batch.schema, [batch])


def to_fields(schema: Schema, metadata: dict[bytes, bytes]) -> Any:
    return pa.schema([(a.name, _arrow_type(a)) for a in schema.attributes], metadata)


def with_weights(table: Any, weights: Floats) -> Any:
    """Put the weights first, since other programs take the last column for the class."""
    return table.add_column(0, WEIGHT_FIELD, buffers.from_numpy(weights, pa.float64()))


def _arrow_type(attribute: Attribute) -> Any:
    if attribute.kind == "relational":
        raise DataError(f"Arrow cannot hold the relational attribute {quoted(attribute.name)}")
    if attribute.kind == "date" and names_a_zone(attribute.date_format):
        return pa.timestamp("ms", "UTC")
    return _TYPES[attribute.kind]


def _array(attribute: Attribute, cells: Floats | Strings) -> Array:
    if isinstance(cells, Strings):
        return cells.to_arrow()
    gaps = np.isnan(cells)
    if attribute.kind == "numeric":
        return buffers.from_numpy(cells, pa.float64(), gaps)
    if attribute.kind == "date":
        moments = to_gregorian(cells, attribute.name).view(np.int64)
        return buffers.from_numpy(moments, _arrow_type(attribute), gaps)
    indices = buffers.from_numpy(label_indices(cells, len(attribute.labels)), pa.int32(), gaps)
    labels = buffers.to_short_strings(Strings.of(attribute.labels))
    return pa.DictionaryArray.from_arrays(indices, labels, safe=False)
