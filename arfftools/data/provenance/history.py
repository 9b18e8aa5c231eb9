"""The header comments that say which steps made a file, and what they saw of its rows."""

from dataclasses import replace
from enum import Enum
from itertools import dropwhile

from arfftools.data.core.schema import Schema
from arfftools.support.errors import first_few, note, warn

# A filter knows its training data by a hash of the first row. These carry that past a shuffle.
_EARLIER_FIRST_ROW = " arfftools first row before shuffling: "
_SHUFFLED_TRAINING_ROWS = " arfftools training rows in another order"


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


def copying_onwards(schema: Schema) -> list[str]:
    """The steps from the first that copied or made rows. Empty if none did."""
    later = dropwhile(lambda step: step[1] is not Leak.COPIES, history_of(schema))
    return [text for text, _ in later]


def with_first_row_noted(schema: Schema, first_row: str) -> Schema:
    """Note the first row's hash, before the rows are put in another order."""
    return replace(schema, comments=(*schema.comments, _EARLIER_FIRST_ROW + first_row))


def without_first_rows(schema: Schema) -> Schema:
    """Drop the notes about shuffling, which no longer hold once rows are added or removed."""
    notes = (_EARLIER_FIRST_ROW, _SHUFFLED_TRAINING_ROWS)
    return replace(schema, comments=tuple(c for c in schema.comments if not c.startswith(notes)))


def is_shuffled_from(given: Schema, first_row: str, trained: Schema, trained_row: str) -> bool:
    """True if the headers show that the given rows and the training rows differ by a shuffle.

    A note that both have shows nothing: they may be two parts of one shuffled file.
    """
    if _SHUFFLED_TRAINING_ROWS in given.comments:  # the filter before this one found so
        return history_of(given)[-1:] == history_of(trained)[-1:]
    ours, theirs = set(given.comments), set(trained.comments)
    return (
        _EARLIER_FIRST_ROW + trained_row in ours - theirs
        or _EARLIER_FIRST_ROW + first_row in theirs - ours
    )


def with_shuffled_training_noted(schema: Schema) -> Schema:
    """Note that these are the training rows: once changed, the next filter could not tell."""
    others = without_first_rows(schema).comments
    return replace(schema, comments=(*others, _SHUFFLED_TRAINING_ROWS))


def remark_on_lost_history(schema: Schema, target: str) -> None:
    """Say which leaks go unrecorded when the data is written to a format without comments."""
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
