"""The columns in use: in wide, sparse data, those that hold anything but zeros."""

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, with_values
from arfftools.data.core.matrix import Indices
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import Stream, as_stream, derived, joined_blocks, map_blocks

_BLOCK_BYTES_PER_COLUMN = 12  # a sparse value and its index
_LARGEST_BLOCK_BYTES = 2**25


def columns_in_use(data: Dataset | Stream) -> Indices:
    """Ascending: all but the numeric predictors that are 0 in every row. Reads the rows once."""
    schema = data.schema
    is_used = np.zeros(len(schema.attributes), dtype=bool)
    is_used[schema.other_columns()] = True
    is_used[schema.columns("nominal", "string", "date", "relational")] = True
    is_used[schema.predictor_span("numeric")[:1]] = True  # data of only zeros keeps a predictor
    for block in as_stream(data):
        if block.is_sparse:
            is_used[block.values.indices] = True
        else:
            is_used |= block.values.any(axis=0)
    return np.flatnonzero(is_used)


def narrowed(data: Dataset, columns: range | Indices, schema: Schema | None = None) -> Dataset:
    """Only these columns. `schema` is their header, if the caller has it already."""
    schema = schema or data.schema.only_columns(columns)
    return with_values(data, schema, matrix.take_columns(data.values, columns))


def only_in_use(stream: Stream) -> tuple[Stream, Indices]:
    """The rows without their unused columns, and the columns that stay. Holds a pipe."""
    source = stream.rereadable()
    columns = columns_in_use(source)
    schema = source.schema.only_columns(columns)
    rows = in_large_blocks(source, len(columns))
    return map_blocks(rows, schema, lambda block: narrowed(block, columns, schema)), columns


def in_large_blocks(stream: Stream, columns: int) -> Stream:
    """The same rows, for work that costs by this many columns for each block."""
    least_bytes = min(_BLOCK_BYTES_PER_COLUMN * columns, _LARGEST_BLOCK_BYTES)
    return derived(stream, stream.schema, lambda: joined_blocks(stream, least_bytes))
