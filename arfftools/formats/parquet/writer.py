"""Writing Parquet."""

from collections.abc import Iterator
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from arfftools.data.conversions import to_gregorian
from arfftools.data.dataset import Dataset, size_in_bytes
from arfftools.data.matrix import Floats
from arfftools.data.schema import Attribute
from arfftools.data.stream import Stream, first_block
from arfftools.formats.arrow import Array
from arfftools.formats.lines import marking_failure
from arfftools.formats.numbers import rounded
from arfftools.formats.output import (
    Style,
    minding_weights,
    refuse_kind,
    require_label_indices,
    slices_to_write,
)
from arfftools.formats.parquet.metadata import to_metadata
from arfftools.support.limits import BLOCK_CELLS

_ROW_GROUP_BYTES = 2**25
_TYPES = {
    "numeric": pa.float64(),
    "nominal": pa.dictionary(pa.int32(), pa.string()),
    "string": pa.large_string(),
    "date": pa.timestamp("ms"),
}


def write_parquet(data: Stream, file: IO[bytes], style: Style) -> None:
    refuse_kind(data.schema, "relational", "Parquet")
    attributes = data.schema.attributes
    schema = pa.schema([(a.name, _TYPES[a.kind]) for a in attributes], to_metadata(data.schema))
    nominal = [attribute.name for attribute in attributes if attribute.kind == "nominal"]
    first_block(data)  # so that a fault in the first block leaves no output at all
    # The writer ends even a failed file with a sound footer, which the mark then spoils.
    with (
        marking_failure(file),
        pq.ParquetWriter(file, schema, use_dictionary=nominal, write_page_checksum=True) as writer,
    ):
        for group in _row_groups(minding_weights(data, "Parquet")):
            columns = zip(attributes, np.ascontiguousarray(group.values.T), strict=True)
            arrays = [_array(group, attribute, values, style) for attribute, values in columns]
            writer.write_table(pa.Table.from_arrays(arrays, schema=schema))


def _row_groups(data: Stream) -> Iterator[Dataset]:
    held, size = [], 0
    for block in data:
        for rows in slices_to_write(block, BLOCK_CELLS // len(data.schema.attributes)):
            held.append(block.take(rows).to_dense())
            size += size_in_bytes(held[-1])
            if size > _ROW_GROUP_BYTES:
                yield Dataset.concatenate(held)
                held, size = [], 0
    if held:
        yield Dataset.concatenate(held)


def _array(group: Dataset, attribute: Attribute, values: Floats, style: Style) -> Array:
    if attribute.kind == "string":
        return pa.array(group.column(attribute.name), _TYPES["string"])
    gaps = np.isnan(values)
    if attribute.kind == "numeric":
        return pa.array(rounded(values, style.decimals), mask=gaps)
    if attribute.kind == "date":
        return pa.array(to_gregorian(values, attribute.name), _TYPES["date"], mask=gaps)
    require_label_indices(values, len(attribute.labels))
    indices = pa.array(np.where(gaps, 0, values).astype(np.int32), mask=gaps)
    return pa.DictionaryArray.from_arrays(indices, pa.array(attribute.labels, pa.string()))
