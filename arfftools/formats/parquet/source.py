"""The Arrow batches of a Parquet file, or of a folder of parts such as Spark writes."""

import math
import os
import re
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from arfftools.data.core.arrow.buffers import Array
from arfftools.formats import files
from arfftools.formats.listing import files_under
from arfftools.support import limits
from arfftools.support.errors import DataError, blaming, quoted

_MOST_BLOCK_ROWS = 2**16
_MANY_TEXT_COLUMNS = 512
_COSTLY_BLOCKS_AT_ONCE = 4
_COPIED_TEXT_ROWS = 256  # where one long text may be copied into every row of a batch
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
# Tables in which a log, found by this pattern, says which of the files count.
_VERSIONED_TABLES = {
    "_delta_log": "Delta Lake",
    ".hoodie": "Hudi",
    "metadata/*.metadata.json": "Iceberg",
}
_DELTA_ENCODINGS = {"DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"}
_COPYING_ENCODINGS = {"DELTA_BYTE_ARRAY", "PLAIN_DICTIONARY", "RLE_DICTIONARY"}
_TEXT_TYPES = {
    *(pa.string(), pa.large_string(), pa.string_view()),
    *(pa.binary(), pa.large_binary(), pa.binary_view()),
}


class ParquetPart:
    """One file. `partition` holds the columns that its folders give, such as year=2024."""

    def __init__(self, source: files.Location, partition: dict[str, str | None]) -> None:
        self.name = files.input_name(source)
        self._source = source
        self._copy: Any = None  # of a pipe or a compressed file
        with self._opened() as file:
            self._footer = pq.read_metadata(file)
            fields = self._reader(file, []).schema_arrow
        self.rows: int = self._footer.num_rows
        self._stored_fields = list(fields)
        self._partition = {k: value for k, value in partition.items() if k not in fields.names}
        for name in self._partition:
            fields = fields.append(pa.field(name, pa.dictionary(pa.int32(), pa.string())))
        self.fields = fields
        # Each column of text has a cost in each batch, which a wide block's few rows cannot bear.
        texts = sum(kind in _TEXT_TYPES or pa.types.is_dictionary(kind) for kind in fields.types)
        self._has_costly_batches = texts > _MANY_TEXT_COLUMNS
        self._groups = list(map(self._footer.row_group, range(self._footer.num_row_groups)))
        with blaming(self.name):
            for group in self._groups:
                limits.require_memory(group.total_byte_size, "unpacking a row group")

    def largest(self, column: int) -> float:
        """Give an integer column's largest magnitude by the footer; infinity if that lacks it."""
        statistics = [group.column(column).statistics for group in self._groups]
        if not all(figures is not None and figures.has_min_max for figures in statistics):
            return math.inf
        return max((max(-figures.min, figures.max) for figures in statistics), default=0)

    def batches(self, names: list[str]) -> Iterator[dict[str, Array]]:
        """Read these columns, some rows at a time."""
        stored = [name for name in names if name not in self._partition]
        chosen = None if len(stored) == len(self._stored_fields) else stored
        rows = block_rows(len(names))
        blocks = _COSTLY_BLOCKS_AT_ONCE if self._has_costly_batches else 1
        with self._opened() as file:
            # A group at a time, or Arrow holds on to all that it has read.
            for number, group in enumerate(self._groups):
                dictionaries, copied = self._text_columns(group, set(stored))
                most = min(rows, _COPIED_TEXT_ROWS) if copied else rows * blocks
                size = 0
                reader = self._reader(file, dictionaries)
                for batch in reader.iter_batches(most, [number], chosen, use_threads=False):
                    size += sum(batch.column(name).nbytes for name in copied)
                    limits.require_memory(size, "unpacking a row group")
                    columns = dict(zip(batch.schema.names, batch.columns, strict=True))
                    for name, value in self._partition.items():
                        cells = pa.repeat(pa.scalar(value, pa.string()), len(batch))
                        columns[name] = cells.dictionary_encode()
                    yield columns

    def _text_columns(self, group: Any, names: set[str]) -> tuple[list[str], list[str]]:
        """Sort out the columns of text in which a text that is stored once may fill many rows.

        Gives those to read as dictionaries, which hold it once, and those that Arrow will copy.
        """
        dictionaries: list[str] = []
        copied: list[str] = []
        for column, field in enumerate(self._stored_fields):
            kind = getattr(field.type, "storage_type", field.type)  # JSON is text too
            if kind in _TEXT_TYPES and field.name in names:
                encodings = set(group.column(column).encodings)
                if encodings & _COPYING_ENCODINGS:
                    can_be_dictionary = kind == field.type and not encodings & _DELTA_ENCODINGS
                    (dictionaries if can_be_dictionary else copied).append(field.name)
        return dictionaries, copied

    def _reader(self, file: Any, dictionaries: list[str]) -> Any:
        return pq.ParquetFile(
            file,
            metadata=self._footer,
            read_dictionary=dictionaries,
            coerce_int96_timestamp_unit="ms",  # nanoseconds reach only from 1677 to 2262
            page_checksum_verification=True,
        )

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        """Open the file for one pass: a folder may have more parts than can be open at once."""
        with ExitStack() as stack:
            if self._copy is None:
                file = stack.enter_context(files.seekable(self._source, math.inf))
                if file.name != os.fspath(self._source):
                    self._copy = pa.PythonFile(file, "r")  # whose lock lets threads share it
                    weakref.finalize(self, stack.pop_all().close)
            with decoding(self.name):
                yield file if self._copy is None else self._copy


def block_rows(width: int) -> int:
    """Give the most rows in a block of a table this wide."""
    return min(_MOST_BLOCK_ROWS, max(1, limits.BLOCK_CELLS // width))


def parts_of(source: files.Location) -> list[ParquetPart]:
    """Open the one file, or a folder's files in their order. All have the same columns."""
    if files.is_standard(source) or not os.path.isdir(source):
        return [ParquetPart(source, {})]
    _refuse_versioned_table(Path(source))
    # Spark and Hive keep their own records in names such as _SUCCESS.
    paths = [p for p in files_under(Path(source)) if not any(map(_is_record, p.parts))]
    paths.sort(key=_numbers_by_value)
    parts = [ParquetPart(Path(source, path), _partition(path)) for path in paths]
    if not parts:
        raise DataError("the folder holds no Parquet files")
    first = parts[0].fields
    for part in parts:
        if (part.fields.names, part.fields.types) != (first.names, first.types):
            raise DataError(f"its columns or types differ from those of {parts[0].name}", part.name)
    return parts


@contextmanager
def decoding(name: str) -> Iterator[None]:
    """Turn Arrow's errors into a DataError that names the file."""
    with blaming(name):
        try:
            yield
        except MemoryError:  # Arrow's is an ArrowException too, but no fault of the file
            raise
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            raise DataError(f"this is not sound Parquet ({quoted(str(error))})") from None


def _refuse_versioned_table(folder: Path) -> None:
    """Refuse a folder of such a table, or one that is inside it, or that holds it."""
    root = folder.resolve()
    while "=" in root.name or root.name == "data":  # a partition, or Iceberg's rows
        root = root.parent
    inner = {folder / parent for path in files_under(folder) for parent in path.parents}
    for place in {root, folder, *inner}:
        for log, kind in _VERSIONED_TABLES.items():
            if any(place.glob(log)):
                raise DataError(
                    f"this is a table of {kind}, whose files also hold deleted and outdated rows; "
                    f"read it with a tool for {kind}, and export that as plain Parquet"
                )


def _numbers_by_value(path: Path) -> list[list[str | int]]:
    """Make the key by which part.2 sorts before part.10."""
    return [
        [int(run) if place % 2 else run for place, run in enumerate(re.split(r"([0-9]+)", name))]
        for name in path.parts
    ]


def _is_record(name: str) -> bool:
    return name.startswith("_") and "=" not in name


def _partition(path: Path) -> dict[str, str | None]:
    pairs = (folder.split("=", 1) for folder in path.parts[:-1] if "=" in folder)
    return {unquote(k): None if value == _NULL_PARTITION else unquote(value) for k, value in pairs}
