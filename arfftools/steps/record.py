"""A fitted step as plain data."""

from typing import Any, NamedTuple

from arfftools.data.core.schema import Schema


class Record(NamedTuple):
    """A fitted step as plain data: all that the store knows of it."""

    name: str
    options: dict[str, Any]
    input: Schema
    learned: dict[str, Any]
    fingerprint: str | None = None  # of a filter's output
    first_row: str | None = None  # a hash by which a filter knows its training data
    in_recipe: bool = False  # a row filter that was saved by a Pipeline
    held: tuple[list[Any], ...] = ()  # the Records of each recipe that it holds
