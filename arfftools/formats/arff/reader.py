"""An ARFF file as a stream of blocks."""

import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import with_class
from arfftools.data.core.stream import Stream
from arfftools.formats import files
from arfftools.formats.arff import _scanner, tokens
from arfftools.formats.arff.faults import Faults
from arfftools.formats.arff.header import Header, read_header, skip_header
from arfftools.formats.arff.rows import RowReader
from arfftools.formats.lines import LINE_TOO_LONG, whole_lines
from arfftools.support.errors import DataError
from arfftools.support.parallel import map_ahead
from arfftools.support.progress import note_if_uncompiled
from arfftools.support.weka_mode import is_weka_mode

_KEEL_MISSING = re.compile(rb"((?:^|[,\r\n])[ \t]*+)<null>(?=[ \t]*+(?:[,\r\n]|$))")
_THREADS = 3  # more would outrun the one thread that transforms and writes


def open_arff(
    source: files.Location,
    *,
    class_attribute: str | None = "last",
    block_bytes: int = files.BLOCK_BYTES,
    faults: Faults | None = None,
    is_keel: bool = False,
    with_roles: Callable[[Header], Schema] | None = None,
) -> Stream:
    """Read the header now. `with_roles` picks the class and the ids, over `class_attribute`."""
    name = files.input_name(source)
    faults = faults or Faults(name)

    def lines() -> Iterator[bytes | None]:
        return whole_lines(files.utf8_chunks(source, block_bytes))

    def blocks(first: bytes, chunks: Iterator[bytes | None], faults: Faults) -> Iterator[Dataset]:
        rows = itertools.chain([first], chunks)
        return _blocks(schema, header.line, map(_from_keel, rows) if is_keel else rows, faults)

    def again() -> Iterator[Dataset]:
        chunks = lines()
        first = skip_header(chunks, header)
        if first is None:
            raise DataError("the file changed while it was being read", name)
        return blocks(first, chunks, Faults(name, quiet=True))

    chunks = lines()
    header = read_header(chunks, faults, is_keel)
    schema = with_roles(header) if with_roles else with_class(header.schema, class_attribute)
    schema = _with_long_ids_as_text(schema, header.rest)
    note_if_uncompiled(_scanner)
    return Stream(
        schema, blocks(header.rest, chunks, faults), again if files.can_reread(source) else None
    )


def _with_long_ids_as_text(schema: Schema, first_rows: bytes) -> Schema:
    """Make strings of the numeric ids that the first rows show to be too long for numbers."""
    ids = {c for c in schema.marked_columns("id") if schema.attributes[c].kind == "numeric"}
    if not ids or is_weka_mode():
        return schema
    changed = {}
    for kind, _, _, start, end, column, _, _ in RowReader(schema).scan(first_rows).events.tolist():
        if kind == _scanner.CELL and column in ids:
            text = first_rows[start:end].decode(errors="replace")
            if tokens.loss_as_number(text, tokens.parse_number(text) or 0):
                changed[column] = replace(schema.attributes[column], kind="string")
                ids.remove(column)
    return schema.with_attributes(changed)


def _from_keel(text: bytes | None) -> bytes | None:
    return _KEEL_MISSING.sub(rb"\1?", text) if text and b"<null>" in text else text


def _blocks(
    schema: Schema, line: int, chunks: Iterator[bytes | None], faults: Faults
) -> Iterator[Dataset]:
    reader = RowReader(schema)
    scans = map_ahead(lambda text: None if text is None else reader.scan(text), chunks, _THREADS)
    for scan in scans:
        if scan is None:
            raise DataError(LINE_TOO_LONG, faults.source, line)
        block = reader.finish(scan, line, faults)
        line += scan.lines
        if len(block):
            yield block
