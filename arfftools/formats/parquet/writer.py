"""Writing Parquet."""

import itertools
import shutil
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from sys import getsizeof
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from arfftools.data.core.arrow import writing
from arfftools.data.core.dataset import Dataset, held_columns, size_in_bytes
from arfftools.data.core.stream import Stream, joined_blocks
from arfftools.formats import output
from arfftools.formats.numbers import rounded
from arfftools.formats.parquet.metadata import Metadata, to_metadata
from arfftools.support.limits import BLOCK_CELLS

_ROW_GROUP_BYTES = 2**25


def write_parquet(data: Stream, file: IO[bytes], style: output.Style) -> None:
    """Write the rows, with a column of weights if any row has one.

    The columns are fixed before the first row is written, and a weight may come with the last. So
    the rows go to a draft, which is copied as it is if none comes.
    """
    output.refuse_relational(data.schema, "Parquet")
    writing.require_free_weight_name(data.schema, "Parquet")
    metadata = to_metadata(data.schema)
    fields = writing.to_fields(data.schema, metadata)
    to_batch = partial(_to_batch, metadata=metadata, decimals=style.decimals)
    # The writer ends even a failed file with a sound footer, which the mark then spoils.
    with output.marking_failure(data, file), tempfile.TemporaryFile() as draft:
        groups = _row_groups(data)
        weighted = _write_until_weighted(draft, fields, groups, to_batch)
        draft.seek(0)
        if weighted is None:
            shutil.copyfileobj(draft, file)
            return
        with _writer(file, fields.insert(0, writing.WEIGHT_FIELD)) as writer:
            for table in _tables_in(draft):
                writer.write(writing.with_weights(table, np.ones(len(table))))
            for group in itertools.chain([weighted], groups):
                writer.write(writing.with_weights(to_batch(group), group.weights))


def _write_until_weighted(
    file: IO[bytes], fields: Any, groups: Iterator[Dataset], to_batch: Callable[[Dataset], Any]
) -> Dataset | None:
    """Write the groups before the first that has weights, and give that one."""
    # Arrow packs one group on a thread of its own, while this one gathers the next.
    with _writer(file, fields) as writer, ThreadPoolExecutor(1) as thread:
        last_write = thread.submit(lambda: None)
        for group in groups:
            last_write.result()
            if output.has_weights(group):
                return group
            last_write = thread.submit(writer.write, to_batch(group))
        last_write.result()
    return None


def _writer(file: IO[bytes], fields: Any) -> Any:
    nominal = [field.name for field in fields if pa.types.is_dictionary(field.type)]
    return pq.ParquetWriter(file, fields, use_dictionary=nominal, write_page_checksum=True)


def _tables_in(file: IO[bytes]) -> Iterator[Any]:
    reader = pq.ParquetFile(file)
    return (reader.read_row_group(n, use_threads=False) for n in range(reader.num_row_groups))


def _row_groups(data: Stream) -> Iterator[Dataset]:
    rows = BLOCK_CELLS // len(data.schema.attributes)
    parts = (block.take(part) for block in data for part in output.slices_to_write(block, rows))
    return joined_blocks(map(Dataset.to_dense, parts), _ROW_GROUP_BYTES, _size_in_python)


def _size_in_python(block: Dataset) -> int:
    """Count the rows' memory with each string as an object.

    This decides where row groups end, so another measure would change the files' bytes.
    """
    size = size_in_bytes(block)
    for texts in block.objects.values():
        is_plain = ~texts.is_missing & ~texts.are_beyond_ascii()
        plain = texts[is_plain]
        size -= texts.nbytes
        size += len(plain) * getsizeof("") + plain.total_length
        size += sum(map(getsizeof, texts[~is_plain].tolist()))
    return size


def _to_batch(group: Dataset, metadata: Metadata, decimals: int | None) -> Any:
    columns = (
        rounded(cells, decimals) if attribute.kind == "numeric" else cells
        for attribute, cells in zip(group.schema.attributes, held_columns(group), strict=True)
    )
    return writing.to_batch(group.schema, columns, metadata)
