"""Writing Parquet."""

from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from arfftools.data.core.conversions import to_gregorian
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.iso_patterns import names_a_zone
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Attribute
from arfftools.data.core.stream import Stream, joined_blocks
from arfftools.formats import output
from arfftools.formats.arrow import Array
from arfftools.formats.numbers import rounded
from arfftools.formats.parquet.metadata import to_metadata
from arfftools.support.limits import BLOCK_CELLS

_ROW_GROUP_BYTES = 2**25
_TYPES = {
    "numeric": pa.float64(),
    "nominal": pa.dictionary(pa.int32(), pa.string()),
    "string": pa.large_string(),
    "date": pa.timestamp("ms"),
}


def write_parquet(data: Stream, file: IO[bytes], style: output.Style) -> None:
    output.refuse_relational(data.schema, "Parquet")
    attributes = data.schema.attributes
    schema = pa.schema([(a.name, _arrow_type(a)) for a in attributes], to_metadata(data.schema))
    nominal = [attribute.name for attribute in attributes if attribute.kind == "nominal"]
    # The writer ends even a failed file with a sound footer, which the mark then spoils.
    with (
        output.marking_failure(data, file),
        pq.ParquetWriter(file, schema, use_dictionary=nominal, write_page_checksum=True) as writer,
    ):
        for group in _row_groups(output.without_weights(data, "Parquet")):
            columns = zip(attributes, np.ascontiguousarray(group.values.T), strict=True)
            arrays = [_array(group, a, values, style.decimals) for a, values in columns]
            writer.write_table(pa.Table.from_arrays(arrays, schema=schema))


def _arrow_type(attribute: Attribute) -> Any:
    if attribute.kind == "date" and names_a_zone(attribute.date_format):
        return pa.timestamp("ms", "UTC")
    return _TYPES[attribute.kind]


def _row_groups(data: Stream) -> Iterator[Dataset]:
    rows = BLOCK_CELLS // len(data.schema.attributes)
    parts = (block.take(part) for block in data for part in output.slices_to_write(block, rows))
    return joined_blocks(map(Dataset.to_dense, parts), _ROW_GROUP_BYTES)


def _array(group: Dataset, attribute: Attribute, values: Floats, decimals: int | None) -> Array:
    if attribute.kind == "string":
        return pa.array(group.column(attribute.name), _TYPES["string"])
    gaps = np.isnan(values)
    if attribute.kind == "numeric":
        return pa.array(rounded(values, decimals), mask=gaps)
    if attribute.kind == "date":
        return pa.array(to_gregorian(values, attribute.name), _arrow_type(attribute), mask=gaps)
    output.require_label_indices(values, len(attribute.labels))
    indices = pa.array(np.where(gaps, 0, values).astype(np.int32), mask=gaps)
    return pa.DictionaryArray.from_arrays(indices, pa.array(attribute.labels, pa.string()))
