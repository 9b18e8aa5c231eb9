"""A fitted step as plain data: all that the store knows of it."""

from typing import Any, NamedTuple

from arfftools.data.schema import Schema


class Record(NamedTuple):
    name: str
    options: dict[str, Any]
    input: Schema
    learned: dict[str, Any]
    fingerprint: str | None = None  # of a filter's output
    first_row: str | None = None  # a hash by which a filter knows its training data
    is_classifier: bool = False
