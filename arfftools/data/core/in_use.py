"""The columns in use: in wide, sparse data, those that hold anything but zeros."""

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, with_values
from arfftools.data.core.matrix import Indices
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import Stream, as_stream, derived, joined_blocks, map_blocks
from arfftools.support.limits import BLOCK_CELLS

_BLOCK_BYTES_PER_COLUMN = 12  # a sparse value and its index
_LARGEST_BLOCK_BYTES = 2**25
_FLAGS_FOR_THE_PRICE_OF_SORTING = 100  # flags that are scanned in the time that one index is sorted


def columns_in_use(data: Dataset | Stream) -> Indices:
    """List, ascending, all but the numeric predictors that are 0 in every row. Reads the rows once.

    For sparse rows, the cost goes by the stored values and not by the width.
    """
    schema = data.schema
    first = schema.predictor_span("numeric")[:1]  # data of only zeros keeps a predictor
    not_numeric = schema.columns("nominal", "string", "date", "relational")
    parts = [schema.other_columns(), not_numeric, matrix.as_indices(first)]
    merged = 0
    for block in as_stream(data):
        values = block.values
        parts.append(values.indices if block.is_sparse else np.flatnonzero(values.any(axis=0)))
        if sum(map(len, parts)) > 2 * merged + BLOCK_CELLS:
            parts = [_distinct(parts, len(schema.attributes))]
            merged = len(parts[0])
    return _distinct(parts, len(schema.attributes))


def _distinct(parts: list[Indices], width: int) -> Indices:
    """Merge lists of columns into one that ascends, by flags or by sorting, as is cheaper."""
    if width < _FLAGS_FOR_THE_PRICE_OF_SORTING * sum(map(len, parts)):
        is_used = np.zeros(width, dtype=bool)
        for columns in parts:
            is_used[columns] = True
        return np.flatnonzero(is_used)
    columns = np.sort(np.concatenate(parts).astype(np.intp))
    return np.asarray(columns[np.diff(columns, prepend=-1) > 0])


def narrowed(data: Dataset, columns: range | Indices, schema: Schema | None = None) -> Dataset:
    """Keep only these columns. `schema` is their header, if the caller has it already."""
    schema = schema or data.schema.only_columns(columns)
    return with_values(data, schema, matrix.take_columns(data.values, columns))


def only_in_use(stream: Stream) -> tuple[Stream, Indices]:
    """Drop the unused columns, and list those that stay. Holds a pipe."""
    source = stream.rereadable()
    columns = columns_in_use(source)
    schema = source.schema.only_columns(columns)
    rows = in_large_blocks(source, len(columns))
    return map_blocks(rows, schema, lambda block: narrowed(block, columns, schema)), columns


def in_large_blocks(stream: Stream, columns: int) -> Stream:
    """Join the blocks, for work that costs by this many columns for each block."""
    least_bytes = min(_BLOCK_BYTES_PER_COLUMN * columns, _LARGEST_BLOCK_BYTES)
    return derived(stream, stream.schema, lambda: joined_blocks(stream, least_bytes))
