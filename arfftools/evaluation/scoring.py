"""Fitting recipes on training rows, testing them on others, and pooling what they predict."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np

from arfftools.data.dataset import Dataset
from arfftools.data.labels import class_values
from arfftools.data.matrix import Floats, Indices
from arfftools.data.moments import require_usable_weights
from arfftools.evaluation.figures import Tested, figures
from arfftools.evaluation.results import Evaluation, Result, as_count
from arfftools.recipes.contenders import short_labels
from arfftools.recipes.pipeline import Pipeline, filters_of, fit_after_filters
from arfftools.steps.base import preload, unfitted
from arfftools.steps.classifier import Classifier, as_trained, outputs_of
from arfftools.steps.filter import Filter
from arfftools.support import progress
from arfftools.support.errors import DataError, silenced
from arfftools.support.limits import require_cells
from arfftools.support.parallel import is_worker, map_ahead, sharing_cores


class Part(NamedTuple):
    train: Dataset
    test: Dataset
    rows: Indices  # where the test rows came from


class Outcome(NamedTuple):
    """What one recipe gave on one part."""

    tested: Tested
    rows: Indices
    outputs: Floats
    train_rows: int
    support_vectors: int | None
    train_seconds: float
    test_seconds: float


class _Filtered(NamedTuple):
    train: Dataset
    test: Dataset
    filters: Sequence[Filter] = ()
    train_seconds: float = 0
    test_seconds: float = 0


def score(
    recipes: Sequence[Pipeline], parts: Iterable[Part], folds: int | None = None, threads: int = 1
) -> Evaluation:
    """Fit each recipe anew on each part. The class must be settled: see `with_class_for`."""
    for recipe in recipes:
        for step in recipe.steps:
            preload(step)  # loading a library is no part of training

    def work(part: Part) -> list[Outcome]:
        # One fold's notes are not the whole's, and would come many times over.
        with silenced(keep_warnings=True) if folds else nullcontext():
            return _try_recipes(recipes, part)

    by_part = []
    with sharing_cores(threads), progress.track("scoring", folds or 1) as advance:
        for outcomes in map_ahead(work, parts, threads):
            by_part.append(outcomes)
            advance(1)
    return pooled(recipes, list(zip(*by_part, strict=True)), folds)


def tested_on(model: Classifier, test: Dataset, rows: Indices) -> Outcome:
    """A fitted classifier's outcome, on rows that have been through its filters."""
    if not len(test):
        raise DataError("the test data has no rows")
    require_usable_weights(test.weights)
    clock = _clock()
    started = clock()
    test = as_trained(model, test)
    outputs = outputs_of(model, test)
    seconds = clock() - started
    priors = np.broadcast_to(model.prior_, outputs.shape)
    tested = Tested(model.labels_, class_values(test), test.weights, priors)
    vectors = getattr(model, "support_vectors_", None)
    return Outcome(tested, rows, outputs, model.training_rows_, vectors, 0, seconds)


def pooled(
    recipes: Sequence[Pipeline], outcomes: Sequence[Sequence[Outcome]], folds: int | None
) -> Evaluation:
    """`outcomes` holds each recipe's, part by part."""
    first = outcomes[0]
    labels = tuple(first[0].tested.labels)
    if any(outcome.tested.labels != labels for own in outcomes for outcome in own):
        raise DataError(
            "the class comes out with other labels in some recipes or folds, so their scores "
            "cannot be set side by side; change the class first, in a pipe"
        )
    rows = np.concatenate([outcome.rows for outcome in first])
    require_cells(len(rows), len(labels) * len(recipes), "the class probabilities")
    columns = zip(*(outcome.tested[1:] for outcome in first), strict=True)
    tested = Tested(labels, *map(np.concatenate, columns))
    named = zip(short_labels(recipes), recipes, outcomes, strict=True)
    return Evaluation(
        train_rows=len(rows) if folds else first[0].train_rows,
        test_rows=len(rows),
        results=[_result(label, str(recipe), tested, own) for label, recipe, own in named],
        baseline=Result(classifier="zeror", recipe="zeror", **figures(tested, tested.priors)),
        labels=labels,
        folds=folds,
        rows=rows,
        actual=tested.actual,
        weights=tested.weights,
    )


def _try_recipes(recipes: Sequence[Pipeline], part: Part) -> list[Outcome]:
    clock, outcomes = _clock(), []
    shared, filtered = repr([]), _Filtered(part.train, part.test)
    for recipe in recipes:
        # Recipes that differ only in their classifier stand together, and share one fit.
        if (text := repr(filters_of(recipe))) != shared:
            shared, filtered = text, _filtered(recipe, part)
        started, model = clock(), unfitted(recipe.steps[-1])
        fit_after_filters(model, filtered.filters, part.train, filtered.train)
        seconds = clock() - started
        outcome = tested_on(model, filtered.test, part.rows)
        outcomes.append(
            outcome._replace(
                train_seconds=filtered.train_seconds + seconds,
                test_seconds=filtered.test_seconds + outcome.test_seconds,
            )
        )
    return outcomes


def _filtered(recipe: Pipeline, part: Part) -> _Filtered:
    if not filters_of(recipe):
        return _Filtered(part.train, part.test)
    clock, filters = _clock(), Pipeline(filters_of(recipe))
    started = clock()
    train = filters.fit_transform(part.train)
    fitted = clock()
    test = filters.transform(part.test)
    return _Filtered(train, test, filters.steps, fitted - started, clock() - fitted)


def _clock() -> Callable[[], float]:
    """Among other threads only this one's own time is honest: it leaves out waiting for them."""
    return time.thread_time if is_worker() else time.perf_counter


def _result(label: str, recipe: str, tested: Tested, outcomes: Sequence[Outcome]) -> Result:
    vectors = [o.support_vectors for o in outcomes if o.support_vectors is not None]
    return Result(
        classifier=label,
        recipe=recipe,
        **figures(tested, np.concatenate([outcome.outputs for outcome in outcomes])),
        train_seconds=sum(outcome.train_seconds for outcome in outcomes),
        test_seconds=sum(outcome.test_seconds for outcome in outcomes),
        support_vectors=as_count(float(np.mean(vectors))) if vectors else None,
    )


def __getattr__(name: str) -> object:
    """1.0.0 defined `evaluate` here. Its module now imports this one, so it is fetched late."""
    if name != "evaluate":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from arfftools.evaluation.evaluate import evaluate

    return evaluate
