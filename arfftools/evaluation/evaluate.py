"""Scoring recipes or a saved model, and training one, with the checks that both need."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from arfftools.data.dataset import Dataset, require_dataset
from arfftools.data.labels import is_regression
from arfftools.data.schema import Schema
from arfftools.evaluation import warnings
from arfftools.evaluation.leaks import remark_on_leaks, require_untrained_on
from arfftools.evaluation.predictions import id_texts
from arfftools.evaluation.results import Evaluation
from arfftools.evaluation.scoring import outcome_of, pooled, score
from arfftools.evaluation.splits import DEFAULT_SPLIT_SEED, Splitter
from arfftools.recipes.candidates import Candidates, default_classifiers, ready_to_score
from arfftools.recipes.fitting import Fit
from arfftools.recipes.pipeline import Pipeline, as_model, classifier_of, with_class_for
from arfftools.steps.classifier import outputs_of
from arfftools.support.errors import DataError, OptionError, silenced
from arfftools.support.options import option_words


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
) -> Evaluation:
    """Score on Weka's percentage split (67% by default), on its folds, or on `test`.

    `folds` is a number, or a scikit-learn splitter. `classifiers` (by default j48 and ib1; for a
    continuous class, linear and ibk:1) may be names, whole recipes, steps, Pipelines or
    scikit-learn estimators. Each is fitted anew on the training rows. A recipe of `recipes` that
    has no classifier is paired with each of them. A fitted `model` is instead scored as it is, on
    all of `data`.
    """
    if model is not None:
        if regression or any(x is not None for x in (classifiers, recipes, split, folds, test)):
            raise OptionError("--model is scored as it is, on all the rows: give nothing to fit")
        return _evaluate_model(as_model(model), data)
    splitter, given = Splitter(split=split, folds=folds, seed=seed, test=test), data
    data, whole = ready_to_score(data, classifiers, recipes, test, regression=regression)
    require_untrained_on(whole, given if test is None else test)
    if test is None:
        options = [*option_words(splitter), *(["--regression"] if regression else [])]
        remark_on_leaks(given.schema, whole, options)
    else:
        warnings.note_if_trained_on(test, given)
    warnings.remark_on_data(whole, data, given.schema)
    evaluation = score(whole, data, splitter)
    if test is None and not evaluation.has_scores:
        raise DataError("no test row has a class and a weight, so there is nothing to score")
    return _finished(evaluation, whole, data if test is None else test, data.schema)


def _evaluate_model(model: Pipeline, data: Dataset) -> Evaluation:
    require_dataset(data)
    fitted, rows, started = model.steps[-1], model.transform(data), time.perf_counter()
    fit = Fit(rows, rows, outputs=outputs_of(fitted, rows))
    outcome = outcome_of(fit.after(fitted, 0, time.perf_counter() - started), np.arange(len(data)))
    warnings.note_if_like_training(fitted, rows)
    return _finished(pooled([model], [[outcome]]), [model], data, model.input_schema_)


def _finished(
    evaluation: Evaluation, recipes: Sequence[Pipeline], tested: Dataset, trained: Schema
) -> Evaluation:
    warnings.remark_on_scores(evaluation, recipes)
    return replace(evaluation, ids=id_texts(tested, evaluation.rows, trained))


def trained(data: Dataset, recipe: Pipeline | None, *, regression: bool = False) -> Pipeline:
    """A recipe with no classifier gets j48 or, for a continuous class, linear."""
    steps = [] if recipe is None else [recipe]
    resolved = with_class_for(steps, data, regression=regression)
    if recipe is None or not classifier_of(recipe):
        steps.append(Pipeline.parse(default_classifiers(is_regression(resolved)).split(",")[0]))
    model = Pipeline(steps)
    warnings.remark_on_data([model], resolved, data.schema)
    return model.fit(resolved, regression=is_regression(resolved))


def fitted_on_all(
    data: Dataset, classifiers: Candidates | None, recipes: Candidates | None, *, regression: bool
) -> list[Pipeline]:
    """The models to show beside their scores. Scoring has said all that there is to say."""
    with silenced():
        data, whole = ready_to_score(data, classifiers, recipes, regression=regression)
        return [Pipeline([recipe]).fit(data, regression=is_regression(data)) for recipe in whole]
