"""The one gate before any scoring: it settles the roles and the split, and makes every check.

Whatever splits or scores rows calls `prepare` first. In Weka's mode it guesses and refuses nothing.
"""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from arfftools.data.core.dataset import Dataset, require_dataset
from arfftools.data.core.labels import is_regression
from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import selection_text
from arfftools.data.matching.ranges import require_test_near
from arfftools.evaluation import leaks, related_rows
from arfftools.evaluation.remarks import remark_on_data
from arfftools.fitting.chain import plain_recipes, with_class_for, with_roles_for
from arfftools.fitting.class_units import require_one_class
from arfftools.meta.each_label import with_labels_for
from arfftools.recipes import candidates
from arfftools.recipes.pipeline import Pipeline
from arfftools.scoring.conditions import Conditions
from arfftools.scoring.dependent_rows import require_kept_apart
from arfftools.scoring.metrics import Scorer
from arfftools.scoring.splits import Splitter
from arfftools.steps.filter import ColumnFilter
from arfftools.support.allow import allowed_kinds
from arfftools.support.errors import DataError, shell_line
from arfftools.support.options import option_arguments
from arfftools.support.weka_mode import is_weka_mode


@dataclass(frozen=True, eq=False)
class Job:
    """Data with its roles settled, and what will be scored on it, and how."""

    data: Dataset
    recipes: list[Pipeline]
    splitter: Splitter
    scorer: Scorer
    conditions: Conditions


def prepare(
    data: Dataset,
    recipes: Sequence[Pipeline],
    splitter: Splitter,
    scorer: Scorer | None,
    *,
    regression: bool = False,
    command: str = "evaluate",
    advised_recipes: Sequence[Pipeline] | None = None,
    default_classifiers: bool = True,
    will_split: bool = True,
    takes_several_labels: bool = False,
) -> Job:
    """Give a job whose scores can be trusted, or refuse it.

    Args:
        scorer: None where the rows are only split, so that the class stays as it is.
        command: The command that advice should name.
        advised_recipes: What advice should give to --recipe, where the command's options are not
            those of `evaluate`. Advice then repeats no other option.
        default_classifiers: Pair each recipe that lacks a classifier with the default ones.
        will_split: False where all the rows are trained on, and none tested.
        takes_several_labels: The command can predict all the labels of multi-label data.
    """
    require_dataset(data)
    data = splitter.prepared(data)
    data, keys = with_roles_for(recipes, data, splitter.test, must_be_sure=scorer is not None)
    given = data
    recipes = list(recipes)
    if scorer is not None:
        if not data.schema.predicted_labels:
            data = with_class_for(recipes, data, splitter.test, regression=regression)
        elif takes_several_labels:
            data = with_labels_for(recipes, data, splitter.test, regression)
        else:
            raise needs_one_label(data.schema, "this")
        if default_classifiers:
            recipes = candidates.paired(
                recipes, candidates.default_classifiers(is_regression(data))
            )
        recipes = [_tuned(recipe, scorer) for recipe in recipes]
        require_one_class(recipes, data)
        _require_predictable(recipes, data.schema)
    if will_split and not is_weka_mode():
        removed = _removed_by_all(recipes, data)
        leaks.require_untrained_on(recipes, given if splitter.test is None else splitter.test)
        if splitter.test is None:
            if advised_recipes is None:
                options = _options_to_repeat(splitter, scorer, regression)
                leaks.require_no_leak(given.schema, recipes, [command, *options])
            else:
                leaks.require_no_leak(given.schema, advised_recipes, [command])
            data = _ready_to_split(data, splitter, removed)
        else:
            _require_fair_test(given, splitter.test, removed)
    if scorer is not None:
        remark_on_data(recipes, data)
    conditions = Conditions(
        group=data.schema.roles.group,
        time=data.schema.roles.time,
        keys=keys,
        fitted_on_all_rows=leaks.fitted_steps(
            data.schema if splitter.test is None else splitter.test.schema
        ),
        allowed=allowed_kinds(),
        whole_number_labels=_labels_made(given, data),
    )
    return Job(data, recipes, splitter, scorer or Scorer(), conditions)


def needs_one_label(schema: Schema, purpose: str) -> DataError:
    """Make the error for work that predicts one class, on data with several labels."""
    labels = schema.predicted_labels
    option = shell_line(["--class", selection_text(labels[:1])])
    cause = f"the data has {len(labels):,} labels, and {purpose} takes one"
    return DataError(cause, advice=f"name it, as with {option}")


def _require_predictable(recipes: Sequence[Pipeline], schema: Schema) -> None:
    for recipe in plain_recipes(recipes):
        if recipe.classifier and not recipe.filters:  # a filter may change the class
            recipe.classifier.require_target(schema)


def _tuned(recipe: Pipeline, scorer: Scorer) -> Pipeline:
    return recipe if scorer == Scorer() else recipe.tuned_for(scorer)


def _options_to_repeat(splitter: Splitter, scorer: Scorer | None, regression: bool) -> list[str]:
    options = [*option_arguments(scorer or Scorer()), *option_arguments(splitter)]
    return [*options, "--regression"] if regression else options


def _ready_to_split(data: Dataset, splitter: Splitter, removed: frozenset[str]) -> Dataset:
    """Keep related rows together, or refuse a split that would part them."""
    data = related_rows.with_group_found(data, removed)
    related_rows.require_no_date(data.schema, removed)
    leaks.require_few_copies(data)
    if splitter.is_foreign:
        require_kept_apart(data, ((split.train, split.test) for split in splitter.splits(data)))
    return data


def _require_fair_test(train: Dataset, test: Dataset, removed: frozenset[str]) -> None:
    if not leaks.are_same_rows(train, test):
        leaks.require_new_rows(train, test)
        related_rows.require_no_shared_group(train, test, removed)
    require_test_near(train, test, unused=removed)


def _removed_by_all(recipes: Sequence[Pipeline], data: Dataset) -> frozenset[str]:
    """Name the columns that every recipe removes, so that no classifier sees them."""
    by_filters = {repr(recipe.filters): recipe for recipe in plain_recipes(recipes)}
    removals = [_removed_by(recipe, data) for recipe in by_filters.values()]
    return frozenset.intersection(*removals) if removals else frozenset()


def _removed_by(recipe: Pipeline, data: Dataset) -> frozenset[str]:
    """Name the columns that the recipe removes before any step has made others from them."""
    removed: Set[str] = set()
    for step in reversed(recipe.fit_as_far_as(data, lambda traits: traits.only_removes)):
        if isinstance(step, ColumnFilter):
            removed = step.unused_input(removed)
    return frozenset(removed)


def _labels_made(given: Dataset, resolved: Dataset) -> int:
    target = resolved.schema.class_attribute
    was_numeric = is_regression(given) and not given.schema.predicted_labels
    return len(target.labels) if target and was_numeric else 0
