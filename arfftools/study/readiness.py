"""Looking at the data before a study starts: what would make it fail, or mislead."""

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import class_values, is_regression
from arfftools.data.core.selection import selection_text
from arfftools.data.core.texts import is_free_text
from arfftools.data.statistics.features import Features
from arfftools.data.statistics.moments import require_usable_weights
from arfftools.evaluation.leaks import remark_on_leaks, require_untrained_on
from arfftools.evaluation.metrics import scorer_of
from arfftools.evaluation.warnings import remark_on_data, remark_on_splits, warn_if_unranked
from arfftools.recipes.candidates import as_pipelines
from arfftools.recipes.pipeline import Pipeline, with_class_for
from arfftools.steps.traits import STANDARDIZED
from arfftools.study.settings import (
    StudySettings,
    centres_sparse_data,
    method_steps,
    named_classifiers,
    resolved,
    splitter_of,
    steps_ahead,
    unreduced_names,
)
from arfftools.support.errors import DataError, note, quoted, shell_line, silenced, warn
from arfftools.support.limits import require_cells

_RARE_SHARE = 0.25  # of what a class would hold if all were the same size
_WORDS_IN_A_SENTENCE = 4


def check_and_resolve(
    given: Dataset, settings: StudySettings, *, is_resumed: bool
) -> tuple[Dataset, StudySettings, int]:
    """The data with its class resolved, the completed settings, and the columns after --recipe."""
    given = splitter_of(settings).prepared(given)
    ahead = [Pipeline(steps)] if (steps := steps_ahead(settings)) else []
    data = with_class_for(
        [*ahead, *named_classifiers(settings)], given, regression=settings.regression
    )
    require_usable_weights(data.weights)
    with silenced():  # only to see what comes out: each split fits the recipe anew
        filtered = ahead[0].fit_transform(data) if ahead else data
    if filtered.schema.class_attribute != data.schema.class_attribute:
        raise DataError("--recipe changes the class; do that first, in a pipe")
    if complaint := _unused_text(filtered, settings):
        if not is_resumed:  # a study of version 1 that was begun without its text may go on so
            raise DataError(complaint)
        warn(complaint)
    width = Features(filtered.schema).width
    done = resolved(settings, is_regression(data), width)
    methods = [Pipeline(method_steps(done, name, 1, 1)) for name in done.methods]
    require_untrained_on([*ahead, *methods], given)
    is_centred = STANDARDIZED in unreduced_names(done) and centres_sparse_data(done)
    if filtered.is_sparse and is_centred:
        purpose = "standardising the sparse baseline, which --no-standardize avoids,"
        require_cells(len(filtered), width, purpose)
    remark_on_data(as_pipelines(done.classifiers), filtered, given.schema)
    warn_if_unranked(as_pipelines(done.classifiers), scorer_of(done).measure)
    _warn_if_tuned_after_a_leak(ahead, done)
    if done.metric == "cost" and not any(
        own.traits.error_costs for own in as_pipelines(done.classifiers)
    ):
        decide = shell_line(["decide", "--error-costs", done.error_costs or ""])
        option = shell_line(["--classifier", f"{done.classifiers[0]} | {decide}"])
        note(f"the classifiers do not know the costs; with {option}, one would")
    remark_on_splits(data, splitter_of(done))
    remark_on_leaks(data.schema, ahead, [], "study")
    if settings.metric is None and done.metric == "percent":
        _note_a_rare_class(data)
    return data, done, width


def _warn_if_tuned_after_a_leak(ahead: list[Pipeline], settings: StudySettings) -> None:
    """--recipe is fitted once a split, so the folds of a `choose` after it share what it saw."""
    recipes = as_pipelines(settings.classifiers)
    tuned = [str(recipe) for recipe in recipes if recipe.traits.tunes]
    if tuned and any(r.traits.copies_rows or r.traits.uses_class for r in ahead):
        warn(
            f"--recipe copies rows or reads the class before {quoted(tuned[0])} is tuned, so the "
            "tuning may pick a recipe that overfits; `arfftools compare` tunes a recipe as a whole"
        )


def _unused_text(data: Dataset, settings: StudySettings) -> str | None:
    is_all = not len(data.schema.predictors("numeric", "nominal"))
    for column in data.schema.predictors("string"):
        name = data.schema.names[column]
        if is_all or _is_prose([cell for cell in data.column(name) if cell]):
            recipe = " | ".join(filter(None, [settings.recipe, "vectorize --tfidf"]))
            return (
                f"the text in {quoted(name)} would be left out; study its words with "
                f"{shell_line(['--recipe', recipe])}, or set it aside with "
                f"{shell_line(['--id', selection_text([name])])}"
            )
    return None


def _is_prose(cells: list[str]) -> bool:
    """A column of single words is a key or a code."""
    words = sum(len(cell.split()) for cell in cells) / max(len(cells), 1)
    return words >= _WORDS_IN_A_SENTENCE or (words > 1 and is_free_text(set(cells), len(cells)))


def _note_a_rare_class(data: Dataset) -> None:
    classes, target = class_values(data), data.schema.class_attribute
    codes, counts = np.unique(classes[~np.isnan(classes)], return_counts=True)
    if target and len(counts) and counts.min() < _RARE_SHARE * counts.mean():
        label = target.labels[int(codes[counts.argmin()])]
        note(
            f"the class {quoted(label)} has only {counts.min() / counts.sum():.1%} of the rows, so "
            "percent correct says little about it; try --metric macro-f"
        )
