"""The one routine that fits recipes on training rows and applies them to test rows.

Recipes that begin with the same steps share that fit. Steps that differ only in their
`_size_option`, such as ``pca --dim 5`` and ``pca --dim 10``, share the fit of the largest.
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

Recipes = dict[int, Sequence[Step]]


class Fit(NamedTuple):
    """A recipe's fitted steps, and the rows as its last filter leaves them.

    `outputs` are its classifier's for `test`. Each step's seconds are what it would take in this
    recipe alone, so shared work counts in full for every recipe.
    """

    train: Dataset
    test: Dataset | None
    fit_on: Dataset | None = None
    steps: tuple[Step, ...] = ()
    train_seconds: tuple[float, ...] = ()
    test_seconds: tuple[float, ...] = ()
    outputs: Floats | None = None

    def after(self, step: Step, train_seconds: float, test_seconds: float) -> "Fit":
        return self._replace(
            steps=(*self.steps, step),
            train_seconds=(*self.train_seconds, train_seconds),
            test_seconds=(*self.test_seconds, test_seconds),
        )


def fit_recipes(
    recipes: Sequence[Sequence[Step]],
    train: Dataset,
    test: Dataset | None = None,
    fit_on: Dataset | None = None,
) -> Iterator[tuple[int, Fit]]:
    """Each recipe's index and Fit, in no fixed order. The given steps are left unfitted.

    The class must be resolved: see `with_class_for`. With `fit_on`, filters learn from those rows
    in place of `train`.
    """
    for steps in recipes:
        for step in steps:
            step.preload()  # loading a library is no part of training
    return _fit_remaining(dict(enumerate(recipes)), Fit(train, test, fit_on), train)


def fit_recipe(steps: Sequence[Step], train: Dataset, test: Dataset | None = None) -> Fit:
    return next(fit_recipes([steps], train, test))[1]


def _fit_remaining(recipes: Recipes, start: Fit, given: Dataset) -> Iterator[tuple[int, Fit]]:
    """All `recipes` begin with the steps of `start`. Depth first, so that few tables are held."""
    done = len(start.steps)
    groups: dict[object, dict[int, Recipes]] = defaultdict(lambda: defaultdict(dict))
    for index, steps in recipes.items():
        if len(steps) == done:
            yield index, start
        else:
            groups[steps[done].family_key()][steps[done].size_value][index] = steps
    for by_size in groups.values():
        largest = next(iter(by_size[max(by_size)].values()))[done].clone()
        if isinstance(largest, Classifier):
            fits = _fit_classifier(largest, list(by_size), start, given)
        else:
            assert isinstance(largest, Filter)
            fits = _fit_filter(largest, list(by_size), start)
        for fit, followers in zip(fits, by_size.values(), strict=True):
            yield from _fit_remaining(followers, fit, given)


def _fit_filter(largest: Filter, sizes: list[int], start: Fit) -> Iterator[Fit]:
    elapsed = _stopwatch()
    largest.fit(start.train if start.fit_on is None else start.fit_on)
    fit_seconds = elapsed()
    _require_scorable(largest)
    for size in sizes:
        elapsed, step = _stopwatch(), largest.with_size(size)
        train = step.transform_training(start.train)
        train_seconds, elapsed = fit_seconds + elapsed(), _stopwatch()
        test = _as_new_rows(step, start.test)
        fit = start.after(step, train_seconds, elapsed())
        fit_on = _as_new_rows(step, start.fit_on)
        yield fit._replace(train=train, test=test, fit_on=fit_on)


def _as_new_rows(step: Filter, rows: Dataset | None) -> Dataset | None:
    """Pass rows through a column filter. No row filter may move, drop or repeat them."""
    return rows if rows is None or isinstance(step, RowFilter) else step.transform(rows)


def _require_scorable(fitted: Filter) -> None:
    traits = fitted.traits
    if traits.leaks_class:
        raise OptionError(class_leak_text(fitted))
    if traits.pairs_by_position:
        raise OptionError(
            f"{fitted.name} pairs rows by position, which test rows and new rows do not keep; "
            "give it a key with --on, or run it before the recipe"
        )


def _fit_classifier(
    largest: Classifier, sizes: list[int], start: Fit, given: Dataset
) -> Iterator[Fit]:
    elapsed = _stopwatch()
    largest.fit(start.train, regression=is_regression(start.train))
    if any(isinstance(step, RowFilter) for step in start.steps):
        _keep_baseline(largest, start.steps, given)
    train_seconds, elapsed = elapsed(), _stopwatch()
    outputs = {} if start.test is None else largest.outputs_by_size(start.test, sizes)
    seconds = (train_seconds, elapsed())
    for size in sizes:
        yield start.after(largest.with_size(size), *seconds)._replace(outputs=outputs.get(size))


def _keep_baseline(model: Classifier, filters: Sequence[Step], given: Dataset) -> None:
    """The baseline is that of the rows as given, however they were sampled or balanced."""
    if model.schema_.class_attribute != given.schema.class_attribute:
        with silenced():
            for step in filters:
                assert isinstance(step, Filter)
                given = given if isinstance(step, RowFilter) else step.transform(given)
            given = model.as_trained(given)
    model.training_rows_, model.prior_ = len(given), prior_of(given)


def _stopwatch() -> Callable[[], float]:
    """Among other threads only this one's own time is fair: it leaves out waiting for them."""
    clock = time.thread_time if is_worker() else time.perf_counter
    started = clock()
    return lambda: clock() - started
