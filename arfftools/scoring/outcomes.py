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
from arfftools.fitting.chain import Chain
from arfftools.fitting.fit import Fit, fit_recipes
from arfftools.scoring.dependent_rows import group_codes
from arfftools.scoring.figures import Tested
from arfftools.scoring.metrics import METRICS, Scorer
from arfftools.scoring.results import Result, Scores, as_count
from arfftools.scoring.splits import Split, Splitter
from arfftools.scoring.uncertainty import Interval, percent_interval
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

    class_name: str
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


def score_splits(recipes: Sequence[Chain], data: Dataset, splitter: Splitter) -> Outcomes:
    """Fit each recipe anew on each split. The data comes from the gate, `prepare`."""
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
    _require_same_labels([outcome for outcomes in by_split for outcome in outcomes], data)
    return list(zip(*by_split, strict=True))


def _require_same_labels(outcomes: list[Outcome], data: Dataset) -> None:
    """Refuse a class whose labels differ between recipes or folds. Several labels may differ."""
    class_count = len(data.schema.predicted_labels) or 1
    classes = {(o.class_name if class_count > 1 else "", o.tested.labels) for o in outcomes}
    if len(classes) > class_count:
        raise DataError(OTHER_LABELS)


def threads_for(data: Dataset) -> int:
    """Count the threads for fitting several models on these rows at once."""
    return cores() if matrix.stored(data.values).size >= _CELLS_WORTH_THREADS else 1


def score_split(
    recipes: Sequence[Chain], data: Dataset, splitter: Splitter, split: Split
) -> list[Outcome]:
    """Fit and test the recipes on one split, and give their outcomes in the same order."""
    fits = fit_recipes([recipe.steps for recipe in recipes], *splitter.tables(data, split))
    outcomes = {index: outcome_of(fit, split) for index, fit in fits}
    return [outcomes[index] for index in range(len(recipes))]


def outcome_of(fit: Fit, split: Split) -> Outcome:
    """Give the outcome of a fitted recipe, which must end in a classifier and have test rows."""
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
    chosen = " | ".join(step.fitted_text() for step in fit.steps) if model.traits.tunes else None
    return Outcome(
        class_name=test.schema.class_name,
        tested=Tested(model.labels_, class_values(test), test.weights, priors, fit.margins),
        split=split._replace(train=split.train[:0]),  # only the test rows are needed later
        outputs=fit.outputs,
        train_rows=model.training_rows_,
        support_vectors=model.support_vector_count(),
        train_seconds=sum(fit.train_seconds),
        test_seconds=sum(fit.test_seconds),
        chosen=chosen,
    )


def mean_score(outcomes: Sequence[Outcome], scorer: Scorer) -> float | None:
    """Score one recipe on each repeat's pooled predictions, and give the mean of the repeats."""
    scores: list[Any] = [scorer.score(*_pooled(repeat)) for repeat in _by_repeat(outcomes)]
    return None if None in scores else statistics.fmean(scores)


def results_of(
    recipes: Sequence[Chain],
    outcomes: Outcomes,
    data: Dataset,
    scorer: Scorer,
    p_values: Sequence[float | None] | None = None,
) -> list[Result]:
    """Give each recipe's figures. `data` is the table that the test rows came from."""
    tested, _ = _pooled(outcomes[0])
    require_cells(len(tested.actual), len(tested.labels) * len(recipes), "the class probabilities")
    interval_of = _interval_maker(outcomes[0], data)
    results = []
    for index, label in enumerate(short_labels(recipes)):
        by_split = outcomes[index]
        fields = _figures(by_split, scorer.figures)
        vectors = [o.support_vectors for o in by_split if o.support_vectors is not None]
        result = Result(
            classifier=label,
            recipe=str(recipes[index]),
            **fields,
            interval=interval_of(fields["predicted"]),
            train_seconds=sum(outcome.train_seconds for outcome in by_split),
            test_seconds=sum(outcome.test_seconds for outcome in by_split),
            support_vectors=as_count(statistics.fmean(vectors)) if vectors else None,
            p_value=p_values[index] if p_values else None,
            chosen=[outcome.chosen for outcome in by_split if outcome.chosen] or None,
        )
        results.append(result)
    return results


def evaluation_of(
    recipes: Sequence[Chain],
    outcomes: Outcomes,
    data: Dataset,
    scorer: Scorer,
    p_values: Sequence[float | None] | None = None,
) -> Scores:
    """Put the recipes' results together with the baseline and the tested rows."""
    by_split = outcomes[0]
    last = by_split[-1]
    rows, repeat = _tested_rows(by_split)
    tested, _ = _pooled(by_split)
    guesses = [outcome._replace(outputs=outcome.tested.priors) for outcome in by_split]
    baseline = _figures(guesses, scorer.baseline_figures)
    trains_on_every_row = last.split.fold and data.schema.roles.time is None
    return Scores(
        train_rows=len(data) if trains_on_every_row else last.train_rows,
        test_rows=int((repeat == 1).sum()),
        results=results_of(recipes, outcomes, data, scorer, p_values),
        baseline=Result(classifier="zeror", recipe="zeror", **baseline),
        labels=tuple(tested.labels),
        folds=last.split.fold,
        rows=rows,
        actual=tested.actual,
        weights=tested.weights,
        repeats=last.split.repeat,
        repeat=repeat,
        positive=scorer.positive,
    )


def short_labels(recipes: Sequence[Chain]) -> list[str]:
    """Name each classifier, with as much more of its recipe as it takes to tell them apart."""
    classifiers = [recipe.steps[-1] for recipe in recipes]
    texts = [classifier.recipe_text() for classifier in classifiers]
    names = [c.recipe_text() if c.held_steps() else c.name for c in classifiers]
    labels = []
    for name, text, recipe in zip(names, texts, recipes, strict=True):
        if names.count(name) == 1:
            labels.append(name)
        elif texts.count(text) == 1:
            labels.append(text)
        else:
            labels.append(str(recipe))
    return labels


def _interval_maker(by_split: Sequence[Outcome], data: Dataset) -> Callable[[Any], Interval | None]:
    """Give what finds the interval of percent correct, from these splits' predicted labels."""
    tested, _ = _pooled(by_split)
    if not tested.labels or data.schema.roles.time is not None:
        return lambda predicted: None
    rows, repeat = _tested_rows(by_split)
    groups = group_codes(data)
    repeats: float = by_split[-1].split.repeat
    if groups is not None:
        groups = groups[rows] + (repeat - 1) * len(data)
    elif repeats == 1:  # a scikit-learn splitter may test a row many times within its one repeat
        repeats = len(rows) / np.count_nonzero(np.bincount(rows))
    weights = tested.weights * ~np.isnan(tested.actual)
    return lambda predicted: percent_interval(predicted == tested.actual, weights, groups, repeats)


def _tested_rows(outcomes: Sequence[Outcome]) -> tuple[Indices, Indices]:
    """Give the index of each tested row, and its repeat."""
    splits = [outcome.split for outcome in outcomes]
    rows = np.concatenate([split.test for split in splits])
    repeats = np.concatenate([np.full(len(split.test), split.repeat) for split in splits])
    return rows, repeats


def _figures(
    outcomes: Sequence[Outcome], figures: Callable[[Tested, Floats], dict[str, Any]]
) -> dict[str, Any]:
    """Give the fields of a Result. With repeats, the counts and the figures are their means."""
    tested, outputs = _pooled(outcomes)
    repeats = _by_repeat(outcomes)
    fields = figures(tested._replace(weights=tested.weights / len(repeats)), outputs)
    if len(repeats) == 1:
        return fields
    by_repeat = [figures(*_pooled(repeat)) for repeat in repeats]
    fields["sd"] = {}
    for name in (name for name in _AVERAGED if name in fields):
        values: list[Any] = [repeat.get(name) for repeat in by_repeat]
        fields[name] = None if None in values else statistics.fmean(values)
        fields["sd"][name] = None if None in values else statistics.stdev(values)
    return fields


def _by_repeat(outcomes: Sequence[Outcome]) -> list[list[Outcome]]:
    return [list(repeat) for _, repeat in groupby(outcomes, lambda outcome: outcome.split.repeat)]


def _pooled(outcomes: Sequence[Outcome]) -> tuple[Tested, Floats]:
    """Join the tested rows of these splits, and the outputs for them."""
    parts = [outcome.tested for outcome in outcomes]
    margins = None
    if any(part.margins is not None for part in parts):
        # A choose may pick a classifier with margins in only some of the folds.
        margins = np.concatenate(
            [o.outputs if o.tested.margins is None else o.tested.margins for o in outcomes]
        )
    tested = Tested(
        labels=parts[0].labels,
        actual=np.concatenate([part.actual for part in parts]),
        weights=np.concatenate([part.weights for part in parts]),
        priors=np.concatenate([part.priors for part in parts]),
        margins=margins,
    )
    return tested, np.concatenate([outcome.outputs for outcome in outcomes])
