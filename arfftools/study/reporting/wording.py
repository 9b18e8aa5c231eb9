"""The sentences and commands that the reports of a study and of a comparison share."""

from collections.abc import Sequence
from dataclasses import replace

from arfftools.data.core.roles import NO_COLUMN
from arfftools.scoring.conditions import Conditions
from arfftools.scoring.metrics import Scorer
from arfftools.scoring.splits import Splitter
from arfftools.support.errors import counted, printable, quoted, shell_line
from arfftools.support.options import option_arguments, option_words
from arfftools.support.tables import figure


def splits_text(splitter: Splitter) -> str:
    repeats = splitter.repeats or 1
    if splitter.time not in (None, NO_COLUMN):
        windows = counted(splitter.folds, "growing window") if splitter.folds else "1 split"
        return f"{windows} in the order of {quoted(str(splitter.time))}"
    whole = (
        ""
        if splitter.group in (None, NO_COLUMN)
        else f", with each {quoted(str(splitter.group))} on one side"
    )
    if splitter.folds:
        return f"{counted(repeats, 'repeat')} of {splitter.folds}-fold cross-validation{whole}"
    return counted(repeats, "split") + whole


def conditions_sentences(conditions: Conditions, splitter: Splitter) -> list[str]:
    """Say what shaped the scores, besides what `splits_text` says."""
    is_split_named = any(name not in (None, NO_COLUMN) for name in (splitter.group, splitter.time))
    return conditions.sentences(with_split=not is_split_named)


def best_of(count: int, noun: str) -> str:
    return (
        f"A score that is the best of {counted(count, noun)} is optimistic. To score the choosing "
        "itself, on rows that it never saw:"
    )


def choice_command(recipes: str, splitter: Splitter, scorer: Scorer, options: Sequence[str]) -> str:
    """Write the `evaluate` that picks among `recipes` in each split. `options` begin with FILE."""
    unnamed_metric = replace(scorer, metric=None)
    choose_options = option_words(unnamed_metric if scorer.metric == "percent" else scorer)
    recipe = " ".join([f"{recipes} | choose", *choose_options])
    words = ["arfftools", "evaluate", *options]
    words += option_arguments(unnamed_metric)
    words += option_arguments(replace(splitter, repeats=None))
    return printable(shell_line([*words, "--recipe", recipe]))


def allow_option(allowed: Sequence[str]) -> list[str]:
    return ["--allow", ",".join(allowed)] if allowed else []


def mean_and_sd(mean: float | None, sd: float | None, decimals: int) -> str:
    if sd is None:
        return figure(mean, decimals)
    return f"{figure(mean, decimals)} ({figure(sd, decimals)})"


def capitalized(text: str) -> str:
    """Raise the first letter, and leave the others: `str.capitalize` would lower ROC."""
    return text[:1].upper() + text[1:]
