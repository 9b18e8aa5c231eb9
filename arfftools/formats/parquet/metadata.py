"""What a Parquet file's metadata adds to its columns: our ARFF header, and pandas' notes."""

from contextlib import suppress
from typing import Any

import orjson

from arfftools.data.marks import with_marks_read
from arfftools.data.schema import Schema
from arfftools.formats.arff.faults import Faults
from arfftools.formats.arff.header import read_header
from arfftools.formats.arff.writer import header_text

Metadata = dict[bytes, bytes]

_HEADER_KEY = b"arfftools.header.v1"
_CALENDAR_KEY = b"arfftools.calendar"


def to_metadata(schema: Schema) -> Metadata:
    return {_HEADER_KEY: header_text(schema).encode(), _CALENDAR_KEY: b"gregorian"}


def stored_header(metadata: Metadata) -> Schema | None:
    """The header that we wrote. Another program may have changed the columns since."""
    if _HEADER_KEY not in metadata:
        return None
    header = read_header(iter([metadata[_HEADER_KEY]]), Faults(None, quiet=True))
    return with_marks_read(header.schema)


def has_java_dates(metadata: Metadata) -> bool:
    """True for the files of arfftools 1.1, whose dates before 1582 are in Java's calendar."""
    return _HEADER_KEY in metadata and _CALENDAR_KEY not in metadata


def pandas_index(metadata: Metadata) -> list[str]:
    """The columns that were a frame's index."""
    return [name for name in _pandas_list(metadata, "index_columns") if isinstance(name, str)]


def pandas_categories(metadata: Metadata) -> set[str]:
    """The columns that were categories, which Parquet stores plain unless they are text."""
    return {
        str(column.get("field_name"))
        for column in _pandas_list(metadata, "columns")
        if isinstance(column, dict) and column.get("pandas_type") == "categorical"
    }


def _pandas_list(metadata: Metadata, key: str) -> list[Any]:
    """Empty if the notes are absent or of another shape: the columns can be read without them."""
    with suppress(KeyError, TypeError, orjson.JSONDecodeError):
        return list(orjson.loads(metadata[b"pandas"])[key])
    return []
