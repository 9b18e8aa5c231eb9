"""Scoring recipes on splits: what each predicts for the test rows, pooled into figures."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.labels import class_values
from arfftools.data.matrix import Floats, Indices
from arfftools.data.moments import require_usable_weights
from arfftools.evaluation.figures import Tested, figures
from arfftools.evaluation.results import Evaluation, Result, as_count
from arfftools.evaluation.splits import Split, Splitter
from arfftools.recipes.candidates import short_labels
from arfftools.recipes.fitting import Fit, fit_recipes
from arfftools.recipes.pipeline import Pipeline
from arfftools.steps.classifier import Classifier, as_trained
from arfftools.support import progress
from arfftools.support.errors import DataError, silenced
from arfftools.support.limits import require_cells
from arfftools.support.parallel import cores, map_ahead, sharing_cores

# On fewer values a fold is mostly Python, and threads would only wait for each other.
_CELLS_WORTH_THREADS = 50_000


class Outcome(NamedTuple):
    """What one recipe gave on one split."""

    tested: Tested
    rows: Indices
    outputs: Floats
    train_rows: int
    support_vectors: int | None
    train_seconds: float
    test_seconds: float


def score(recipes: Sequence[Pipeline], data: Dataset, splitter: Splitter) -> Evaluation:
    """Fit each recipe anew on each split. The class must be resolved: see `with_class_for`."""
    splits = list(splitter.splits(data))
    is_large = matrix.stored(data.values).size >= _CELLS_WORTH_THREADS
    threads = cores() if len(splits) > 1 and is_large else 1

    def work(split: Split) -> list[Outcome]:
        # One fold's notes are not the whole's, and would come many times over.
        with silenced(keep_warnings=True) if len(splits) > 1 else nullcontext():
            return outcomes_on(recipes, *splitter.tables(data, split), split.test)

    by_split = []
    with sharing_cores(threads), progress.track("scoring", len(splits)) as advance:
        for outcomes in map_ahead(work, splits, threads):
            by_split.append(outcomes)
            advance(1)
    return pooled(recipes, by_split, splits[-1].fold)


def outcomes_on(
    recipes: Sequence[Pipeline], train: Dataset, test: Dataset, rows: Indices
) -> list[Outcome]:
    """Each recipe's, in order. `rows` says where the test rows came from."""
    fits = fit_recipes([recipe.steps for recipe in recipes], train, test)
    found = {index: outcome_of(fit, rows) for index, fit in fits}
    return [found[index] for index in range(len(recipes))]


def outcome_of(fit: Fit, rows: Indices) -> Outcome:
    """Of a recipe that ends in a classifier, and was given test rows."""
    model = fit.steps[-1]
    assert isinstance(model, Classifier)
    assert fit.test is not None
    assert fit.outputs is not None
    if not len(fit.test):
        raise DataError("the test data has no rows")
    require_usable_weights(fit.test.weights)
    with silenced():  # predicting has said it all
        test = as_trained(model, fit.test)
    priors = np.broadcast_to(model.prior_, fit.outputs.shape)
    tested = Tested(model.labels_, class_values(test), test.weights, priors)
    vectors = getattr(model, "support_vectors_", None)
    seconds = (sum(fit.train_seconds), sum(fit.test_seconds))
    return Outcome(tested, rows, fit.outputs, model.training_rows_, vectors, *seconds)


def pooled(
    recipes: Sequence[Pipeline], by_split: Sequence[Sequence[Outcome]], folds: int | None = None
) -> Evaluation:
    """`by_split` holds each split's outcomes, one for each recipe."""
    outcomes = list(zip(*by_split, strict=True))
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
