"""The one routine that fits recipes on training rows and applies them to test rows.

Recipes that begin with the same steps share that fit. Steps that differ only in their size, such
as ``pca --dim 5`` and ``pca --dim 10``, are a family, and share the fit of the largest.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import is_regression
from arfftools.data.core.matrix import Floats
from arfftools.steps.base import Step
from arfftools.steps.classifier import Classifier, prior_of
from arfftools.steps.filter import Filter, RowFilter, class_leak_text
from arfftools.support.errors import OptionError, silenced
from arfftools.support.parallel import is_worker

# Each recipe's steps, by its index among all that were given.
Recipes = dict[int, Sequence[Step]]


class Fit(NamedTuple):
    """A recipe's fitted steps, and the rows as its last filter leaves them.

    `outputs` are its classifier's for `test`, and so are `margins`, if those outputs are only
    votes. Each step's seconds are what it would take in this recipe alone, so shared work counts in
    full for every recipe.
    """

    train: Dataset
    test: Dataset | None
    fit_on: Dataset | None = None
    steps: tuple[Step, ...] = ()
    train_seconds: tuple[float, ...] = ()
    test_seconds: tuple[float, ...] = ()
    outputs: Floats | None = None
    margins: Floats | None = None

    def after(self, step: Step, train_seconds: float, test_seconds: float) -> "Fit":
        return self._replace(
            steps=(*self.steps, step),
            train_seconds=(*self.train_seconds, train_seconds),
            test_seconds=(*self.test_seconds, test_seconds),
        )


class _Branch(NamedTuple):
    """The fit of some first steps, and the recipes that begin with them."""

    fit: Fit
    recipes: Recipes


class _Family:
    """The recipes whose next steps differ at most in their size."""

    def __init__(self) -> None:
        self.recipes_by_size: dict[int, Recipes] = defaultdict(dict)
        self._steps_by_size: dict[int, Step] = {}

    def add(self, index: int, recipe: Sequence[Step], next_step: Step) -> None:
        self.recipes_by_size[next_step.size_value][index] = recipe
        self._steps_by_size.setdefault(next_step.size_value, next_step)

    @property
    def sizes(self) -> list[int]:
        return list(self.recipes_by_size)

    @property
    def largest_step(self) -> Step:
        return self._steps_by_size[max(self.sizes)]


def fit_recipes(
    recipes: Sequence[Sequence[Step]],
    train: Dataset,
    test: Dataset | None = None,
    fit_on: Dataset | None = None,
) -> Iterator[tuple[int, Fit]]:
    """Give each recipe's index and Fit, in no fixed order. The given steps are left unfitted.

    The class must be resolved: see `with_class_for`. With `fit_on`, filters learn from those rows
    in place of `train`.
    """
    for steps in recipes:
        for step in steps:
            step.preload(len(train))  # loading a library is no part of training
    return _walk(_Branch(Fit(train, test, fit_on), dict(enumerate(recipes))), train)


def fit_recipe(steps: Sequence[Step], train: Dataset, test: Dataset | None = None) -> Fit:
    _, fit = next(fit_recipes([steps], train, test))
    return fit


def _walk(root: _Branch, given: Dataset) -> Iterator[tuple[int, Fit]]:
    """Fit the tree of recipes depth first, so that few tables are held."""
    pending = [iter([root])]
    while pending:
        branch = next(pending[-1], None)
        if branch is None:
            pending.pop()
            continue
        for index, steps in branch.recipes.items():
            if len(steps) == len(branch.fit.steps):
                yield index, branch.fit
        pending.append(_one_step_further(branch, given))


def _one_step_further(branch: _Branch, given: Dataset) -> Iterator[_Branch]:
    done = len(branch.fit.steps)
    families: dict[object, _Family] = defaultdict(_Family)
    for index, steps in branch.recipes.items():
        if len(steps) > done:
            families[steps[done].family_key()].add(index, steps, steps[done])
    for family in families.values():
        step = family.largest_step.clone()
        if isinstance(step, Classifier):
            fits = _fit_classifier(step, family.sizes, branch.fit, given)
        else:
            assert isinstance(step, Filter)
            fits = _fit_filter(step, family.sizes, branch.fit)
        yield from map(_Branch, fits, family.recipes_by_size.values())


def _fit_filter(largest: Filter, sizes: list[int], start: Fit) -> Iterator[Fit]:
    lap = _stopwatch()
    largest.fit(start.train if start.fit_on is None else start.fit_on)
    fit_seconds = lap()
    _require_scorable(largest)
    for size in sizes:
        lap = _stopwatch()
        step = largest.with_size(size)
        train = step.transform_training(start.train)
        train_seconds = fit_seconds + lap()
        test = _as_new_rows(step, start.test)
        fit = start.after(step, train_seconds, lap())
        yield fit._replace(train=train, test=test, fit_on=_as_new_rows(step, start.fit_on))


def _as_new_rows(step: Filter, rows: Dataset | None) -> Dataset | None:
    """Pass rows through a column filter. No row filter may move, drop or repeat them."""
    return rows if rows is None or isinstance(step, RowFilter) else step.transform_unchecked(rows)


def _require_scorable(fitted: Filter) -> None:
    traits = fitted.traits
    if traits.leaks_class:
        raise OptionError(class_leak_text(fitted))
    if traits.pairs_by_position:
        raise OptionError(
            f"{fitted.name} pairs rows by position, which test rows and new rows do not keep",
            advice="give it a key with --on, or run it before the recipe",
        )


def _fit_classifier(
    largest: Classifier, sizes: list[int], start: Fit, given: Dataset
) -> Iterator[Fit]:
    lap = _stopwatch()
    largest.fit_resolved(start.train, regression=is_regression(start.train))
    if any(isinstance(step, RowFilter) for step in start.steps):
        _keep_baseline(largest, start.steps, given)
    train_seconds = lap()
    outputs = {} if start.test is None else largest.outputs_by_size(start.test, sizes)
    margins = None if start.test is None else largest.margins(start.test)
    test_seconds = lap()
    for size in sizes:
        fit = start.after(largest.with_size(size), train_seconds, test_seconds)
        yield fit._replace(outputs=outputs.get(size), margins=margins)


def _keep_baseline(model: Classifier, filters: Sequence[Step], given: Dataset) -> None:
    """Take the baseline from the rows as given, however they were sampled or balanced."""
    if model.schema_.class_attribute != given.schema.class_attribute or any(
        step.traits.computes_values for step in filters
    ):
        with silenced():
            for step in filters:
                assert isinstance(step, Filter)
                given = given if isinstance(step, RowFilter) else step.transform_unchecked(given)
            given = model.as_trained(given)
    model.training_rows_ = len(given)
    model.prior_ = prior_of(given)


def _stopwatch() -> Callable[[], float]:
    """Start a clock. Each call of the result gives the seconds since the call before."""
    # Among other threads only this one's own time is fair: it leaves out waiting for them.
    clock = time.thread_time if is_worker() else time.perf_counter
    last = clock()

    def lap() -> float:
        nonlocal last
        started = last
        last = clock()
        return last - started

    return lap
