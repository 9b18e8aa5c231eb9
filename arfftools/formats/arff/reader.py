"""An ARFF file as a stream of blocks."""

import itertools
import re
from collections.abc import Callable, Iterator

from arfftools.data.dataset import Dataset
from arfftools.data.marks import with_marks_read
from arfftools.data.schema import Schema
from arfftools.data.selection import with_class
from arfftools.data.stream import Stream
from arfftools.formats import files
from arfftools.formats.arff import _scanner
from arfftools.formats.arff.faults import Faults
from arfftools.formats.arff.header import Header, read_header
from arfftools.formats.arff.rows import RowReader
from arfftools.formats.lines import LINE_TOO_LONG, whole_lines
from arfftools.support.compiled import note_if_uncompiled
from arfftools.support.errors import DataError
from arfftools.support.parallel import map_ahead

_KEEL_MISSING = re.compile(rb"((?:^|[,\r\n])[ \t]*+)<null>(?=[ \t]*+(?:[,\r\n]|$))")
_SCANNING_THREADS = 3  # more would outrun the one thread that transforms and writes


def open_arff(
    source: files.Location,
    *,
    class_attribute: str | None = "last",
    encoding: str = "utf-8",
    block_bytes: int = files.BLOCK_BYTES,
    faults: Faults | None = None,
    is_keel: bool = False,
    with_roles: Callable[[Header], Schema] | None = None,
) -> Stream:
    """`with_roles` picks the class and the ids, in place of `class_attribute`."""
    name = files.input_name(source)
    faults = faults or Faults(name)
    chunks = whole_lines(files.utf8_chunks(source, encoding, block_bytes))
    header = read_header(chunks, faults, is_keel)
    marked = header._replace(schema=with_marks_read(header.schema))
    schema = with_roles(marked) if with_roles else with_class(marked.schema, class_attribute)
    note_if_uncompiled(_scanner)

    def rows(rest: bytes, chunks: Iterator[bytes | None]) -> Iterator[bytes | None]:
        for text in itertools.chain([rest], chunks):
            yield (
                _KEEL_MISSING.sub(rb"\1?", text) if is_keel and text and b"<null>" in text else text
            )

    def again() -> Iterator[Dataset]:
        quiet = Faults(name, quiet=True)
        chunks = whole_lines(files.utf8_chunks(source, encoding, block_bytes))
        reread = read_header(chunks, quiet, is_keel)
        if reread.schema != header.schema:
            raise DataError("the file changed while it was being read", name)
        return _blocks(schema, reread.line, rows(reread.rest, chunks), quiet)

    blocks = _blocks(schema, header.line, rows(header.rest, chunks), faults)
    return Stream(schema, blocks, again if files.can_reread(source) else None)


def _blocks(
    schema: Schema, line: int, chunks: Iterator[bytes | None], faults: Faults
) -> Iterator[Dataset]:
    reader = RowReader(schema)
    for scan in map_ahead(
        lambda text: None if text is None else reader.scan(text),
        chunks,
        _SCANNING_THREADS,
    ):
        if scan is None:
            raise DataError(LINE_TOO_LONG, faults.source, line)
        block = reader.finish(scan, line, faults)
        line += scan.lines
        if len(block):
            yield block
