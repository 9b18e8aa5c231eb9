"""Writing Parquet."""

import itertools
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from arfftools.data.core.conversions import to_gregorian
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.iso_patterns import names_a_zone
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.stream import Stream, joined_blocks
from arfftools.formats import output
from arfftools.formats.arrow import Array
from arfftools.formats.numbers import rounded
from arfftools.formats.parquet.metadata import WEIGHT_COLUMN, to_metadata
from arfftools.support.allow import is_allowed
from arfftools.support.errors import DataError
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
    if WEIGHT_COLUMN in data.schema.positions:
        cause = f"in Parquet, the name {WEIGHT_COLUMN} is kept for row weights"
        raise DataError(cause, advice="give the attribute another with `arfftools rename`")
    # The writer ends even a failed file with a sound footer, which the mark then spoils.
    with output.marking_failure(data, file):
        groups = _row_groups(data)
        first_groups = list(itertools.islice(groups, 1))
        # The columns are fixed before any row is written, so the first rows decide.
        is_weighted = any(map(output.has_weights, first_groups))
        fields = _fields(data.schema, is_weighted)
        nominal = [a.name for a in data.schema.attributes if a.kind == "nominal"]
        with pq.ParquetWriter(
            file, fields, use_dictionary=nominal, write_page_checksum=True
        ) as writer:
            for group in itertools.chain(first_groups, groups):
                if not is_weighted:
                    _refuse_late_weights(group)
                arrays = _arrays(group, is_weighted, style.decimals)
                writer.write_table(pa.Table.from_arrays(arrays, schema=fields))


def _fields(schema: Schema, is_weighted: bool) -> Any:
    """Make Arrow's schema. Weights come first, since other programs take the last for the class."""
    fields = [(WEIGHT_COLUMN, pa.float64())] if is_weighted else []
    fields += [(attribute.name, _arrow_type(attribute)) for attribute in schema.attributes]
    return pa.schema(fields, to_metadata(schema))


def _arrays(group: Dataset, is_weighted: bool, decimals: int | None) -> list[Array]:
    arrays = [pa.array(group.weights)] if is_weighted else []
    columns = zip(group.schema.attributes, np.ascontiguousarray(group.values.T), strict=True)
    return arrays + [_array(group, attribute, values, decimals) for attribute, values in columns]


def _refuse_late_weights(group: Dataset) -> None:
    if output.has_weights(group) and not is_allowed("lost-weights"):
        cause = (
            f"no row in the first {_ROW_GROUP_BYTES >> 20} MB has a weight, so this Parquet file "
            "has no column for those of later rows"
        )
        raise output.lost_weights(group.schema, cause, "ARFF, or put a weighted row first")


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
