"""What a Parquet file's metadata adds to its columns: our ARFF header, and pandas' notes."""

from contextlib import suppress
from typing import Any

import orjson

from arfftools.data.core.schema import Schema
from arfftools.formats.arff.faults import Faults
from arfftools.formats.arff.header import read_header
from arfftools.formats.arff.writer import header_text

Metadata = dict[bytes, bytes]

_HEADER_KEY = b"arfftools.header.v1"
_CALENDAR_KEY = b"arfftools.calendar"


def to_metadata(schema: Schema) -> Metadata:
    return {_HEADER_KEY: header_text(schema).encode(), _CALENDAR_KEY: b"gregorian"}


class FileNotes:
    """`header` is the one that we wrote, though another program may have changed the columns since.

    `index` names the columns that were a frame's index, and `categories` its categories, which
    Parquet stores plain unless they are text.
    """

    def __init__(self, metadata: Metadata) -> None:
        text = metadata.get(_HEADER_KEY)
        self.header = read_header(iter([text]), Faults(None, quiet=True)).schema if text else None
        # A file of ours that names no calendar has its dates before 1582 in Java's.
        self.has_java_dates = _HEADER_KEY in metadata and _CALENDAR_KEY not in metadata
        self.index = [n for n in _pandas_list(metadata, "index_columns") if isinstance(n, str)]
        self.categories = {
            str(column.get("field_name"))
            for column in _pandas_list(metadata, "columns")
            if isinstance(column, dict) and column.get("pandas_type") == "categorical"
        }


def _pandas_list(metadata: Metadata, key: str) -> list[Any]:
    """Give a list from pandas' notes, or none if they are odd: the columns can do without."""
    with suppress(KeyError, TypeError, orjson.JSONDecodeError):
        return list(orjson.loads(metadata[b"pandas"])[key])
    return []
