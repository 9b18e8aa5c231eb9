"""The header comments that say which steps made a file, and what they saw of its rows."""

from dataclasses import replace
from enum import Enum

from arfftools.data.schema import Schema
from arfftools.support.errors import first_few, note, warn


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


def remark_on_lost_history(schema: Schema, target: str) -> None:
    """For a format without comments, after which nothing can warn of a leak."""
    leaky = {
        text.partition(" ")[0]: leak for text, leak in history_of(schema) if leak != Leak.NOTHING
    }
    if leaky:
        say = note if set(leaky.values()) == {Leak.VALUES} else warn
        say(
            f"{target} cannot record that {first_few(list(leaky), 3)} saw all these rows; "
            "to score or train on them, use --recipe on the unfiltered data"
        )


def _opening(leak: Leak) -> str:
    return f" arfftools {leak.value}: "
