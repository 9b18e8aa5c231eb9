"""The header comments that say which steps made a file, and what they saw of its rows."""

from dataclasses import replace
from enum import Enum

from arfftools.data.schema import Schema


class Leak(Enum):
    """What a step tells a later split about its test rows. The value is the comment's wording."""

    NOTHING = "applied"
    VALUES = "fitted"
    CLASS = "fitted with the class"
    COPIES = "copied rows"


def with_step_noted(schema: Schema, recipe: str, leak: Leak) -> Schema:
    comment = _opening(leak) + " ".join(recipe.splitlines())
    return replace(schema, comments=(*schema.comments, comment))


def history_of(schema: Schema) -> list[tuple[str, Leak]]:
    """Each step's recipe text and leak, in the order that they ran."""
    return [
        (text.removeprefix(_opening(leak)).rstrip(" ,"), leak)
        for text in schema.comments
        for leak in Leak
        if text.startswith(_opening(leak))
    ]


def _opening(leak: Leak) -> str:
    return f" arfftools {leak.value}: "
