"""Scoring recipes, or a saved model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from time import perf_counter
from typing import Any

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema
from arfftools.evaluation import leaks, remarks
from arfftools.evaluation.evaluation import Evaluation
from arfftools.evaluation.gate import Job, needs_one_label, prepare
from arfftools.evaluation.predictions import id_texts
from arfftools.evaluation.several_labels import joined, present_label
from arfftools.fitting.fit import Fit
from arfftools.meta.each_label import EachLabel, for_one_label
from arfftools.recipes.candidates import Candidates, named_recipes
from arfftools.recipes.pipeline import Pipeline, as_model
from arfftools.scoring.conditions import Conditions
from arfftools.scoring.metrics import Scorer, default_metric, warn_if_unranked
from arfftools.scoring.outcomes import (
    Outcome,
    Outcomes,
    evaluation_of,
    mean_score,
    outcome_of,
    score_splits,
)
from arfftools.scoring.results import Scores
from arfftools.scoring.splits import DEFAULT_SPLIT_SEED, Split, Splitter
from arfftools.scoring.uncertainty import permutation_p_value, with_class_shuffled
from arfftools.steps.classifier import Classifier
from arfftools.support import progress
from arfftools.support.allow import Allowed, allowed_kinds, allowing
from arfftools.support.checks import whole_number
from arfftools.support.errors import DataError, OptionError, silenced
from arfftools.support.java_random import JavaRandom

MAX_SHUFFLES = 100_000
NOTHING_TO_FIT = "--model is scored as it is, on all the rows: give nothing to fit"


def evaluate(
    data: Dataset,
    classifiers: Candidates | None = None,
    *,
    recipes: Candidates | None = None,
    split: str | float | None = None,
    seed: int = DEFAULT_SPLIT_SEED,
    folds: Any = None,
    test: Dataset | None = None,
    model: Any = None,
    regression: bool = False,
    test_rows: int | None = None,
    repeats: int | None = None,
    group: str | None = None,
    time: str | None = None,
    shuffles: int | None = None,
    metric: str | None = None,
    positive: str | None = None,
    error_costs: str | None = None,
    expand: bool = False,
    allow: Allowed = (),
) -> Evaluation:
    """Score on Weka's percentage split (67% by default), on its folds, or on `test`.

    `folds` is a number, or a scikit-learn splitter. `classifiers` (by default j48 and ib1; for a
    continuous class, linear and ibk:1) may be names, whole recipes, steps, Pipelines or
    scikit-learn estimators. Each is fitted anew on the training rows. A recipe of `recipes` that
    has no classifier is paired with each of them. A fitted `model` is instead scored as it is, on
    all of `data`. The other arguments are the options of ``arfftools evaluate``.

    In Python:
      >>> radar = arfftools.read("ionosphere.arff")
      >>> scores = arfftools.evaluate(radar, ["j48", "pca --dim 10 | nb"], folds=10)
      >>> round(scores.results[0].percent_correct, 2)
      91.45
    """
    scorer = Scorer(metric=metric, positive=positive, error_costs=error_costs)
    splitter = Splitter(
        split=split,
        test_rows=test_rows,
        folds=folds,
        repeats=repeats,
        seed=seed,
        group=group,
        time=time,
        test=test,
    )
    with allowing(allow):
        if model is None:
            named = named_recipes(classifiers, recipes, expand=expand)
            job = prepare(
                data, named, splitter, scorer, regression=regression, takes_several_labels=True
            )
            return Evaluation(**vars(score_job(job, shuffles)))
        if regression or any(given is not None for given in (classifiers, recipes, shuffles)):
            raise OptionError(NOTHING_TO_FIT)
        return Evaluation(**vars(score_model(as_model(model), data, splitter, scorer)))


def score_job(job: Job, shuffles: int | None = None) -> Scores:
    """Fit and test each recipe on each split; with `shuffles`, on shuffled classes too."""
    _check_options(job, shuffles)
    test = job.splitter.test
    tested = job.data if test is None else test
    if job.data.schema.predicted_labels:
        if shuffles is not None or job.scorer != Scorer():
            raise needs_one_label(job.data.schema, "a metric, a cost or --shuffles")
        return _score_each_label(job, tested)
    outcomes = score_splits(job.recipes, job.data, job.splitter)
    scorer = _resolved(job.scorer, job.recipes, outcomes)
    p_values = _p_values(job, outcomes, scorer, shuffles) if shuffles else None
    evaluation = evaluation_of(job.recipes, outcomes, tested, scorer, p_values)
    if test is None and not evaluation.has_scores:
        raise DataError("no test row has a class and a weight, so there is nothing to score")
    evaluation = replace(
        evaluation,
        conditions=job.conditions,
        metric=scorer.metric if shuffles else job.scorer.metric,
        shuffles=shuffles or 0,
    )
    return _finished(evaluation, job.recipes, tested, job.data.schema)


def score_model(model: Pipeline, data: Dataset, splitter: Splitter, scorer: Scorer) -> Scores:
    """Score a fitted model on all the rows. Only the splitter's group counts, for the interval."""
    if not splitter.only_groups:
        raise OptionError(NOTHING_TO_FIT)
    data = splitter.prepared(data)
    classifier = model.model
    rows = model.checked_rows(data)
    conditions = Conditions(group=data.schema.roles.group, allowed=allowed_kinds())
    if isinstance(classifier, EachLabel):
        if scorer != Scorer():
            raise needs_one_label(model.input_schema_, "a metric or a cost")
        by_label = {
            label: [[_outcome_on_all(recipe.model, recipe.transform_unchecked(rows))]]
            for label, recipe in classifier.models_by_label.items()
        }
        return _of_several_labels([model], by_label, data, model.input_schema_, conditions)
    if not remarks.are_like_training(classifier, rows):
        leaks.require_unseen(model.input_schema_, data.schema)
    outcomes = [[_outcome_on_all(classifier, rows)]]
    evaluation = evaluation_of([model], outcomes, data, _resolved(scorer, [model], outcomes))
    evaluation = replace(evaluation, conditions=conditions, metric=scorer.metric)
    return _finished(evaluation, [model], data, model.input_schema_)


def _outcome_on_all(classifier: Classifier, rows: Dataset) -> Outcome:
    started = perf_counter()
    fit = Fit(rows, rows, outputs=classifier.outputs(rows), margins=classifier.margins(rows))
    fit = fit.after(classifier, 0, perf_counter() - started)
    return outcome_of(fit, Split(1, None, train=np.arange(0), test=np.arange(len(rows))))


def _score_each_label(job: Job, tested: Dataset) -> Scores:
    labels = job.data.schema.predicted_labels
    recipes = [for_one_label(recipe, label) for label in labels for recipe in job.recipes]
    outcomes = iter(score_splits(recipes, job.data, job.splitter))
    by_label = {label: list(islice(outcomes, len(job.recipes))) for label in labels}
    return _of_several_labels(job.recipes, by_label, tested, job.data.schema, job.conditions)


def _of_several_labels(
    recipes: Sequence[Pipeline],
    by_label: Mapping[str, Outcomes],
    tested: Dataset,
    trained: Schema,
    conditions: Conditions,
) -> Scores:
    per_label = {}
    for label, outcomes in by_label.items():
        scorer = Scorer(positive=present_label(outcomes[0][0].tested.labels))
        evaluation = evaluation_of(recipes, outcomes, tested, scorer)
        per_label[label] = replace(evaluation, class_name=label, conditions=conditions)
    evaluation = joined(per_label)
    return replace(evaluation, ids=id_texts(tested, evaluation.rows, trained))


def _check_options(job: Job, shuffles: int | None) -> None:
    splitter = job.splitter
    if shuffles is not None:
        whole_number(shuffles, "--shuffles", most=MAX_SHUFFLES)
        if job.conditions.time:
            raise OptionError("--shuffles would undo the order that --time follows: give only one")
    tunes = any(recipe.traits.tunes for recipe in job.recipes)
    if splitter.test is not None and splitter.names_a_column and not tunes:
        raise OptionError("--test gives the test rows, so --group or --time has nothing to split")


def _resolved(scorer: Scorer, recipes: Sequence[Pipeline], outcomes: Outcomes) -> Scorer:
    """Name the metric. A recipe may turn numbers into labels, so the outcomes tell which suits."""
    has_amounts = not outcomes[0][0].tested.labels
    scorer = scorer.resolved(recipes, default_metric(has_amounts))
    scorer.require_suits(has_amounts)
    warn_if_unranked(recipes, scorer.measure)
    return scorer


def _p_values(job: Job, outcomes: Outcomes, scorer: Scorer, shuffles: int) -> list[float | None]:
    """Give, for each recipe, how often the evaluation scores as well with the class shuffled."""

    def merits(by_recipe: Outcomes) -> list[float]:
        return [scorer.merit(mean_score(by_split, scorer)) for by_split in by_recipe]

    random = JavaRandom(job.splitter.seed)
    by_chance = []
    with silenced(), progress.track("shuffling", shuffles) as advance:
        for _ in range(shuffles):
            shuffled = with_class_shuffled(job.data, random)
            by_chance.append(merits(score_splits(job.recipes, shuffled, job.splitter)))
            advance(1)
    return list(map(permutation_p_value, merits(outcomes), zip(*by_chance, strict=True)))


def _finished(
    evaluation: Scores, recipes: Sequence[Pipeline], tested: Dataset, trained: Schema
) -> Scores:
    remarks.remark_on_scores(evaluation, recipes)
    ids = id_texts(tested, evaluation.rows, trained)
    return replace(evaluation, ids=ids, class_name=trained.class_name)
