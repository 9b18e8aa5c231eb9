"""Leaks: steps, in a recipe or in the history of a file, that see the rows that will test it."""

from collections.abc import Sequence

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import selection_text
from arfftools.data.provenance.facts import HistoryEntry, Leak
from arfftools.recipes.pipeline import Pipeline, plain_recipes
from arfftools.steps.filter import Filter
from arfftools.support.errors import (
    DataError,
    OptionError,
    first_few,
    note,
    quoted,
    shell_line,
    silenced,
    warn,
)

# The gravest first.
_REMARKS = {
    Leak.COPIES: (
        warn,
        "copied rows, so test rows have copies in training: the scores are too high",
    ),
    Leak.CLASS: (warn, "saw the class of the test rows, so the scores may be far too high"),
    Leak.VALUES: (note, "saw the test rows, so the scores may be a little high"),
}


def require_untrained_on(recipes: Sequence[Pipeline], tested: Dataset) -> None:
    """Refuse a recipe that adds the tested rows to the training rows, from a file of any name."""
    steps = {str(step): step for recipe in plain_recipes(recipes) for step in recipe.filters}
    for step in steps.values():
        if step.traits.chooses_rows and step.traits.files and _adds_again(step, tested):
            raise OptionError(
                f"{quoted(str(step))} adds the tested data to the training rows, so every test row "
                "would be trained on"
            )


def _adds_again(step: Filter, data: Dataset) -> bool:
    try:
        with silenced():
            longer = step.clone().fit_transform(data)
    except DataError:  # its files have other columns
        return False
    rows, size = list(map(repr, longer.to_rows())), len(data)
    starts = (start for start in range(size, len(rows) - size + 1) if rows[start] == rows[0])
    # As one of several files, or as the only one in any order.
    is_among = any(rows[start : start + size] == rows[:size] for start in starts)
    return size > 0 and (is_among or sorted(rows[size:]) == sorted(rows[:size]))


def remark_on_leaks(
    schema: Schema, recipes: Sequence[Pipeline], options: Sequence[str], command: str = "evaluate"
) -> None:
    """`options` are the rest of the command that would score these `recipes` honestly."""
    history = schema.provenance.history
    gravest = next((leak for leak in _REMARKS if any(step.leak is leak for step in history)), None)
    if gravest is None:
        return
    say, harm = _REMARKS[gravest]
    culprits = [step.name for step in history if step.leak is gravest]
    cause = f"this data went through {first_few(culprits, 3)}, which {harm}"
    done = _steps_outside_the_recipe(history, schema)
    if all(step.leak is not gravest for step in history[done:]):
        say(f"{cause}. No recipe can mend that, since {history[done - 1].name} made the class")
        return
    file = f"FILE as {history[done - 1].name} left it" if done else "the unfiltered FILE"
    words = ["arfftools", command, "FILE", *_role_options(schema), *options]
    for ending in [[str(recipe)] for recipe in recipes] or [[]]:
        words += ["--recipe", " | ".join([*(step.text for step in history[done:]), *ending])]
    say(f"{cause}. For honest ones, with {file}, run: {shell_line(words)}")


def _steps_outside_the_recipe(history: Sequence[HistoryEntry], schema: Schema) -> int:
    """How many of the first steps must have run before the command does.

    In a recipe, one that chose the rows would skip the test rows, and one that made the class
    would come too late for --class. A harmless step that follows a leak stays in the recipe.
    """
    target = schema.class_attribute.name if schema.class_attribute else None
    count, has_leaked = 0, False
    for number, step in enumerate(history, start=1):
        is_leak = step.leak is not Leak.NOTHING
        has_leaked |= is_leak
        made_class = target in step.new_names
        if (made_class and is_leak) or (not has_leaked and (made_class or step.chooses_rows)):
            count = number
    return count


def _role_options(schema: Schema) -> list[str]:
    """The class is always named: a filter may have moved it to the end."""
    ids = [schema.names[column] for column in schema.marked_columns("id")]
    words = ["--id", selection_text(ids)] if ids else []
    if schema.class_attribute:
        words += ["--class", selection_text([schema.class_attribute.name])]
    return words
