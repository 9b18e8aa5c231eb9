"""Saying so when the filters that made a file saw the rows that are about to test it."""

from collections.abc import Sequence

from arfftools.data.history import Leak, history_of
from arfftools.data.schema import Schema
from arfftools.data.selection import selection_text
from arfftools.recipes.pipeline import Pipeline
from arfftools.support.errors import first_few, note, shell_line, warn

# The gravest first.
_REMARKS = {
    Leak.COPIES: (
        warn,
        "copied rows, so test rows have twins in training: the scores are too high",
    ),
    Leak.CLASS: (warn, "saw the class of the test rows, so the scores may be far too high"),
    Leak.VALUES: (note, "saw the test rows, so the scores may be a little high"),
}


def remark_on_leaks(
    schema: Schema, recipes: Sequence[Pipeline], options: Sequence[str], command: str = "evaluate"
) -> None:
    """`options` are the rest of the command that would score these `recipes` honestly."""
    history = history_of(schema)
    for leak, (say, harm) in _REMARKS.items():
        if culprits := [text.partition(" ")[0] for text, own in history if own is leak]:
            words = ["arfftools", command, "FILE", *_role_options(schema), *options]
            earlier = [text for text, _ in history]
            for ending in [[str(recipe)] for recipe in recipes] or [[]]:
                words += ["--recipe", " | ".join([*earlier, *ending])]
            say(
                f"this data went through {first_few(culprits, 3)}, which {harm}. For honest ones, "
                f"with the unfiltered FILE, run: {shell_line(words)}"
            )
            return


def _role_options(schema: Schema) -> list[str]:
    """The class is always named: a filter may have moved it to the end."""
    ids = [attribute.name for attribute in schema.attributes if attribute.mark == "id"]
    words = ["--id", selection_text(ids)] if ids else []
    if schema.class_attribute:
        words += ["--class", selection_text([schema.class_attribute.name])]
    return words
