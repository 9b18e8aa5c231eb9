"""What Parquet has no place for rides in its metadata, as an ARFF header."""

from arfftools.data.marks import with_marks_read
from arfftools.data.schema import Schema
from arfftools.formats.arff.faults import Faults
from arfftools.formats.arff.header import read_header
from arfftools.formats.arff.writer import header_text

_KEY = b"arfftools.header.v1"


def to_metadata(schema: Schema) -> dict[bytes, bytes]:
    return {_KEY: header_text(schema).encode()}


def from_metadata(metadata: dict[bytes, bytes] | None) -> Schema | None:
    """Another program may have changed the columns since, and kept this."""
    if not metadata or _KEY not in metadata:
        return None
    return with_marks_read(read_header(iter([metadata[_KEY]]), Faults(None, quiet=True)).schema)
