"""Scoring recipes on splits: what each predicts for the test rows, pooled into figures."""

import statistics
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import class_values
from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.statistics.moments import require_usable_weights
from arfftools.evaluation.dependent_rows import group_codes
from arfftools.evaluation.figures import Tested
from arfftools.evaluation.metrics import METRICS, Scorer
from arfftools.evaluation.results import Evaluation, Result, as_count
from arfftools.evaluation.splits import Split, Splitter
from arfftools.evaluation.uncertainty import percent_interval
from arfftools.recipes.candidates import short_labels
from arfftools.recipes.fitting import Fit, fit_recipes
from arfftools.recipes.pipeline import Pipeline
from arfftools.steps.classifier import Classifier
from arfftools.support import progress
from arfftools.support.errors import DataError, silenced
from arfftools.support.limits import require_cells
from arfftools.support.parallel import cores, map_ahead, sharing_cores

# On fewer values a fold is mostly Python, and threads would only wait for each other.
_CELLS_WORTH_THREADS = 50_000
_AVERAGED = (
    *(metric.field for metric in METRICS.values()),
    *("correct", "relative_absolute_error", "root_relative_squared_error"),
)
OTHER_LABELS = (
    "the class comes out with other labels in some recipes or folds, so their predictions cannot "
    "be set side by side; change the class first, in a pipe"
)


class Outcome(NamedTuple):
    """What one recipe gave on one split."""

    tested: Tested
    split: Split
    outputs: Floats
    train_rows: int
    support_vectors: int | None
    train_seconds: float
    test_seconds: float
    chosen: str | None


# For each recipe, its outcome on each split.
Outcomes = Sequence[Sequence[Outcome]]


def score_splits(recipes: Sequence[Pipeline], data: Dataset, splitter: Splitter) -> Outcomes:
    """Fit each recipe anew on each split. The class must be resolved: see `with_class_for`."""
    count = (splitter.repeats or 1) * sum(1 for _ in splitter.splits(data, repeat=1))
    require_cells(len(data), (splitter.repeats or 1) * len(recipes), "the predictions")
    threads = threads_for(data) if count > 1 else 1

    def work(split: Split) -> list[Outcome]:
        # One fold's notes are not the whole's, and would come many times over.
        with silenced(keep_warnings=True) if count > 1 else nullcontext():
            return score_split(recipes, data, splitter, split)

    by_split = []
    with sharing_cores(threads), progress.track("scoring", count) as advance:
        for outcomes in map_ahead(work, splitter.splits(data), threads):
            by_split.append(outcomes)
            advance(1)
    if len({outcome.tested.labels for own in by_split for outcome in own}) > 1:
        raise DataError(OTHER_LABELS)
    return list(zip(*by_split, strict=True))


def threads_for(data: Dataset) -> int:
    """For fitting several models on these rows at once."""
    return cores() if matrix.stored(data.values).size >= _CELLS_WORTH_THREADS else 1


def score_split(
    recipes: Sequence[Pipeline], data: Dataset, splitter: Splitter, split: Split
) -> list[Outcome]:
    """Fit and test the recipes on one split, and give their outcomes in the same order."""
    fits = fit_recipes([recipe.steps for recipe in recipes], *splitter.tables(data, split))
    found = {index: outcome_of(fit, split) for index, fit in fits}
    return [found[index] for index in range(len(recipes))]


def outcome_of(fit: Fit, split: Split) -> Outcome:
    """The outcome of a fitted recipe, which must end in a classifier and have test rows."""
    model = fit.steps[-1]
    assert isinstance(model, Classifier)
    assert fit.test is not None
    assert fit.outputs is not None
    if not len(fit.test):
        raise DataError("the test data has no rows")
    require_usable_weights(fit.test.weights)
    with silenced():  # predicting has said it all
        test = model.as_trained(fit.test)
    priors = np.broadcast_to(model.prior_, fit.outputs.shape)
    tested = Tested(model.labels_, class_values(test), test.weights, priors)
    vectors = getattr(model, "support_vectors_", None)
    seconds = (sum(fit.train_seconds), sum(fit.test_seconds))
    chosen = " | ".join(step.fitted_text() for step in fit.steps) if model.traits.tunes else None
    # Only the test rows' numbers are needed later.
    split = split._replace(train=split.train[:0])
    return Outcome(tested, split, fit.outputs, model.training_rows_, vectors, *seconds, chosen)


def mean_score(outcomes: Sequence[Outcome], scorer: Scorer) -> float | None:
    """One recipe's score: over each repeat's pooled predictions, then the mean of the repeats."""
    scores: list[Any] = [scorer.score(*_pooled(own)) for own in _by_repeat(outcomes)]
    return None if None in scores else statistics.fmean(scores)


def results_of(
    recipes: Sequence[Pipeline],
    outcomes: Outcomes,
    data: Dataset,
    scorer: Scorer,
    p_values: Sequence[float | None] | None = None,
) -> list[Result]:
    """Each recipe's figures. `data` is the table that the test rows came from."""
    first, last = outcomes[0], outcomes[0][-1].split
    rows, repeat = _tested_rows(first)
    tested, groups = _pooled(first)[0], group_codes(data)
    require_cells(len(rows), len(tested.labels) * len(recipes), "the class probabilities")
    time = data.schema.roles.time
    rounds: float = last.repeat
    if groups is not None:
        groups = groups[rows] + (repeat - 1) * len(data)
    elif rounds == 1:  # a scikit-learn splitter may test a row many times within its one repeat
        rounds = len(rows) / np.count_nonzero(np.bincount(rows))

    def result(label: str, recipe: str, own: Sequence[Outcome], p_value: float | None) -> Result:
        found, known = _figures(own, scorer.figures), ~np.isnan(tested.actual)
        if tested.labels and time is None:
            is_correct, weights = found["predicted"] == tested.actual, tested.weights * known
            found["interval"] = percent_interval(is_correct, weights, groups, rounds)
        vectors = [o.support_vectors for o in own if o.support_vectors is not None]
        return Result(
            classifier=label,
            recipe=recipe,
            **found,
            train_seconds=sum(outcome.train_seconds for outcome in own),
            test_seconds=sum(outcome.test_seconds for outcome in own),
            support_vectors=as_count(statistics.fmean(vectors)) if vectors else None,
            p_value=p_value,
            chosen=[outcome.chosen for outcome in own if outcome.chosen] or None,
        )

    named = (short_labels(recipes), map(str, recipes), outcomes, p_values or [None] * len(recipes))
    return list(map(result, *named))


def evaluation_of(
    recipes: Sequence[Pipeline],
    outcomes: Outcomes,
    data: Dataset,
    scorer: Scorer,
    p_values: Sequence[float | None] | None = None,
) -> Evaluation:
    """`results_of`, with the baseline and the tested rows."""
    first, last = outcomes[0], outcomes[0][-1].split
    (rows, repeat), tested = _tested_rows(first), _pooled(first)[0]
    time = data.schema.roles.time
    guesses = [outcome._replace(outputs=outcome.tested.priors) for outcome in first]
    return Evaluation(
        train_rows=len(data) if last.fold and time is None else first[-1].train_rows,
        test_rows=int((repeat == 1).sum()),
        results=results_of(recipes, outcomes, data, scorer, p_values),
        baseline=Result(
            classifier="zeror", recipe="zeror", **_figures(guesses, scorer.baseline_figures)
        ),
        labels=tuple(tested.labels),
        folds=last.fold,
        rows=rows,
        actual=tested.actual,
        weights=tested.weights,
        repeats=last.repeat,
        repeat=repeat,
    )


def _tested_rows(outcomes: Sequence[Outcome]) -> tuple[Indices, Indices]:
    """The index of each tested row, and its repeat."""
    rows = np.concatenate([outcome.split.test for outcome in outcomes])
    return rows, np.concatenate([np.full(len(o.split.test), o.split.repeat) for o in outcomes])


def _figures(
    outcomes: Sequence[Outcome], figures: Callable[[Tested, Floats], dict[str, Any]]
) -> dict[str, Any]:
    """With repeats, the counts and the figures are their means."""
    (tested, outputs), repeats = _pooled(outcomes), _by_repeat(outcomes)
    found = figures(tested._replace(weights=tested.weights / len(repeats)), outputs)
    if len(repeats) > 1:
        each, found["sd"] = [figures(*_pooled(own)) for own in repeats], {}
        for name in (name for name in _AVERAGED if name in found):
            values: list[Any] = [own.get(name) for own in each]
            found[name] = None if None in values else statistics.fmean(values)
            found["sd"][name] = None if None in values else statistics.stdev(values)
    return found


def _by_repeat(outcomes: Sequence[Outcome]) -> list[list[Outcome]]:
    return [list(own) for _, own in groupby(outcomes, lambda outcome: outcome.split.repeat)]


def _pooled(outcomes: Sequence[Outcome]) -> tuple[Tested, Floats]:
    """The tested rows of these splits, and the outputs for them."""
    columns = zip(*((*outcome.tested[1:], outcome.outputs) for outcome in outcomes), strict=True)
    *tested, outputs = map(np.concatenate, columns)
    return Tested(outcomes[0].tested.labels, *tested), outputs


def __getattr__(name: str) -> object:
    """1.0.0 defined `evaluate` here. Its module now imports this one, so it is fetched late."""
    if name != "evaluate":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from arfftools.evaluation.evaluate import evaluate

    return evaluate
