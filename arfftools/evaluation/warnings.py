"""Saying once what would make scores mislead: in the data, and in the scores themselves."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import class_values
from arfftools.data.core.schema import KINDS, Schema
from arfftools.data.core.selection import selection_text
from arfftools.data.core.texts import format_exactly
from arfftools.data.matching.ranges import warn_if_far
from arfftools.data.statistics.keys import has_a_label_a_row, predictors_like_groups, warn_of_keys
from arfftools.evaluation.metrics import Metric
from arfftools.evaluation.results import Evaluation, Result
from arfftools.evaluation.splits import Splitter
from arfftools.recipes.pipeline import Pipeline, fit_through, plain_recipes
from arfftools.steps.classifier import Classifier, prior_of
from arfftools.support.errors import counted, first_few, note, quoted, shell_line, silenced, warn

_CLASS_NAME = re.compile(
    r"[\W_]*(class|label|target)([\W_]*(label|attribute|name|att))?[\W_]*", re.I
)
_TOO_HIGH = "on which scores are higher than new rows will get"
_FEWEST_WORDS = 50
_ROUNDING = 1e-9


def remark_on_data(
    recipes: Sequence[Pipeline], data: Dataset, given: Schema, test: Dataset | None = None
) -> None:
    """`given` is the header before the class was resolved."""
    classes = class_values(data)
    if len(set(classes[~np.isnan(classes)].tolist())) == 1:
        warn("every row has the same class, so there is nothing to learn")
    _warn_if_a_word_is_the_class(given, data.is_sparse)
    recipes = plain_recipes(recipes)
    by_filters = {repr(recipe.filters): recipe for recipe in recipes}
    removals = {recipe: _removed_by(recipe, data) for recipe in by_filters.values()}
    for ignored in {removed | _read_as_words(r, data) for r, removed in removals.items()}:
        warn_of_keys(data, ignored)
    if test is not None:
        warn_if_far(data, test, unused=frozenset.intersection(*removals.values()))
    for recipe in recipes:
        model = recipe.steps[-1]
        if not recipe.filters:
            model.require_target(data.schema)
            if names := model.left_out(data.schema):
                note(f"{model.name} leaves out what it cannot use: {first_few(names, 3)}")


def remark_on_splits(data: Dataset, splitter: Splitter) -> None:
    """A random split is too kind to rows that belong together, or that follow the date."""
    schema = data.schema
    if schema.roles.group or schema.roles.time:
        return
    ids = [schema.names[column] for column in schema.marked_columns("id")]
    for name in [*ids, *predictors_like_groups(data)]:
        cells = matrix.objects(data.column(name))
        if _has_repeats(cells) and any(
            {*cells[split.train]} & {*cells[split.test]} - {None} for split in splitter.splits(data)
        ):
            option = shell_line(["--group", selection_text([name])])
            warn(
                f"rows with the same {quoted(name)} are on both sides of the split, so the scores "
                f"may be far too high; {option} keeps them together"
            )
            return  # --time cannot go with it
    for column in schema.predictors("date")[:1]:
        option = shell_line(["--time", selection_text([schema.names[column]])])
        note(
            f"{quoted(schema.names[column])} is a date, and a random split trains on rows later "
            f"than it tests; to score predicting the future, give {option}"
        )


def warn_if_in_both(train: Dataset, test: Dataset) -> None:
    """A test file is too kind if it shares a group, or an id that repeats, with training."""
    schema, group = train.schema, train.schema.roles.group
    if schema.roles.time:
        return
    for name in [group] if group else [schema.names[c] for c in schema.marked_columns("id")]:
        if name not in schema.positions or name not in test.schema.positions:
            continue
        sides = [_known_texts(data, name) for data in (train, test)]
        if group:
            belong_together = not all(map(_numbers_the_rows, sides))
        else:  # the copies of a row repeat even its number
            belong_together = any(
                _has_repeats(cells) and not data.schema.provenance.since_copying()
                for data, cells in zip((train, test), sides, strict=True)
            )
        trained = set(sides[0])
        if belong_together and (shared := [cell for cell in sides[1] if cell in trained]):
            command = shell_line(["arfftools", "split", "--group", selection_text([name])])
            warn(
                f"the training data has the same {quoted(name)} as {len(shared):,} of "
                f"{counted(len(test), 'test row')}, so the scores may be far too high; "
                f"`{command}` on all the rows keeps each on one side"
            )
            return


def _known_texts(data: Dataset, name: str) -> list[str]:
    """One file's ids may be numbers where the other's are text."""
    cells = (cell for cell in data.column(name) if cell is not None)
    return [format_exactly(cell) if isinstance(cell, float) else str(cell) for cell in cells]


def _has_repeats(cells: Collection[object]) -> bool:
    return len({*cells} - {None}) < sum(cell is not None for cell in cells)


def _numbers_the_rows(cells: list[str]) -> bool:
    return any(all(c == str(n) for n, c in enumerate(cells, first)) for first in (0, 1))


def _removed_by(recipe: Pipeline, data: Dataset) -> frozenset[str]:
    steps = fit_through(recipe, data, lambda traits: traits.only_removes)
    return frozenset().union(*({*s.input_schema_.names} - {*s.output_schema_.names} for s in steps))


def _read_as_words(recipe: Pipeline, data: Dataset) -> frozenset[str]:
    """The columns of text that a step makes numbers of. A word may have its column's name."""
    if not has_a_label_a_row(data):  # nothing to excuse, so the fit is spared
        return frozenset()
    steps = fit_through(recipe, data, lambda traits: traits.takes_text)
    return frozenset().union(*(_texts(s.input_schema_) - _texts(s.output_schema_) for s in steps))


def _texts(schema: Schema) -> set[str]:
    return {schema.names[column] for column in schema.predictors("nominal", "string")}


def warn_if_another_is_named_class(schema: Schema) -> None:
    """Warn if the class was left to default and another attribute is named like one."""
    target, others = schema.class_attribute, schema.predictor_span(*KINDS)
    if target is None or _CLASS_NAME.fullmatch(target.name):
        return
    # Past the first, a numeric column of that name may well be a word's count.
    for column in (*others[:1], *schema.predictors("nominal")):
        attribute = schema.attributes[column]
        if _CLASS_NAME.fullmatch(attribute.name):
            _warn_of_wrong_class(schema, attribute.name, "is named like one")
            return


def _warn_if_a_word_is_the_class(schema: Schema, is_sparse: bool) -> None:
    """Weka's StringToWordVector leaves the class ahead of the words."""
    target, labelled = schema.class_attribute, schema.predictors("nominal")
    if (
        not target
        or target != schema.attributes[-1]
        or target.kind != "numeric"
        or not len(labelled)
    ):
        return
    words = schema.predictors("numeric")
    is_text = "StringToWordVector" in schema.relation or (is_sparse and len(words) >= _FEWEST_WORDS)
    if is_text and not _CLASS_NAME.fullmatch(target.name) and not (words < labelled[-1]).any():
        name = schema.names[labelled[-1]]
        _warn_of_wrong_class(schema, name, "stands ahead of the words, where Weka leaves it")


def _warn_of_wrong_class(schema: Schema, likelier: str, sign: str) -> None:
    assert schema.class_attribute is not None
    option = shell_line(["--class", selection_text([likelier])])
    warn(
        f"the class is taken to be the last attribute, {quoted(schema.class_attribute.name)}, but "
        f"{quoted(likelier)} {sign}; say which with {option}"
    )


def note_if_trained_on(test: Dataset, train: Dataset) -> None:
    ours, theirs = (matrix.stored(data.values) for data in (test, train))
    has_same_texts = all(
        np.array_equal(c, train.objects.get(n, ())) for n, c in test.objects.items()
    )
    if np.array_equal(ours, theirs, equal_nan=True) and has_same_texts:
        note(f"these are the training rows, {_TOO_HIGH}")


def note_if_like_training(model: Classifier, data: Dataset) -> None:
    """A model keeps no rows to compare with, only their number and their classes' frequencies."""
    with silenced():
        prior = prior_of(model.as_trained(data))
    if len(data) == model.training_rows_ and np.array_equal(prior, model.prior_):
        note(f"these look like the training rows, {_TOO_HIGH}")


def warn_if_unranked(recipes: Sequence[Pipeline], metric: Metric) -> None:
    """An area under a curve measures how rows are ranked, and 0 and 1 rank them poorly."""
    unranked = [str(r) for r in recipes if not r.steps[-1].traits.gives_probabilities]
    if unranked and metric.needs_probabilities:
        warn(
            f"the {metric.title} is low for {first_few(unranked, 3)} however well it classifies, "
            "because it gives no real probabilities; --metric macro-f or kappa is fair to it"
        )


def remark_on_scores(evaluation: Evaluation, recipes: Sequence[Pipeline]) -> None:
    if not evaluation.has_scores:
        return
    for result, recipe in zip(evaluation.results, recipes, strict=True):
        faults = _faults(result, evaluation)
        if faults and not recipe.traits.is_baseline:
            advice = recipe.steps[-1].advice_if_poor
            warn(f"{result.recipe} {', and '.join(faults)}" + (f"; {advice}" if advice else ""))


def _faults(result: Result, evaluation: Evaluation) -> list[str]:
    baseline = evaluation.baseline
    if not evaluation.labels:
        is_poor = (result.rmse or 0) >= (baseline.rmse or 0) * (1 - _ROUNDING)
        return ["does no better than always guessing the mean, by RMSE"] if is_poor else []
    faults = []
    if result.cost is not None and baseline.cost is not None:
        if result.cost >= baseline.cost * (1 - _ROUNDING):
            faults.append("does no better than always guessing the cheapest label, by cost")
    elif result.correct <= baseline.correct * (1 + _ROUNDING):
        faults.append("does no better than always guessing the majority class, by percent correct")
    missed = [
        quoted(s.label) for s in result.per_class if s.precision is None and s.recall is not None
    ]
    if missed:
        faults.append(f"never predicts {first_few(missed, 3)}")
    return faults
