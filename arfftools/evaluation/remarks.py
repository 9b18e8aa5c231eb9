"""What is said of scores that are right, but may surprise."""

from collections.abc import Sequence

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import class_values
from arfftools.evaluation.leaks import TOO_HIGH
from arfftools.fitting.chain import Chain, plain_recipes
from arfftools.scoring.results import Result, Scores
from arfftools.steps.classifier import Classifier, prior_of
from arfftools.support.errors import first_few, note, quoted, silenced, warn

_ROUNDING = 1e-9


def remark_on_data(recipes: Sequence[Chain], data: Dataset) -> None:
    """Say what the classifiers cannot learn from."""
    classes = class_values(data)
    known = classes[~np.isnan(classes)]
    if len(known) and known.min() == known.max():
        warn("every row has the same class, so there is nothing to learn")
    for recipe in plain_recipes(recipes):
        model = recipe.classifier
        if model is None or recipe.filters:
            continue
        if names := model.left_out(data.schema):
            note(f"{model.name} leaves out what it cannot use: {first_few(names, 3)}")


def are_like_training(model: Classifier, data: Dataset) -> bool:
    """Compare all that a model keeps of its rows, their number and their classes; say if alike."""
    with silenced():
        prior = prior_of(model.as_trained(data))
    is_alike = len(data) == model.training_rows_ and np.array_equal(prior, model.prior_)
    if is_alike:
        note(f"these look like the training rows, {TOO_HIGH}")
    return is_alike


def remark_on_scores(evaluation: Scores, recipes: Sequence[Chain]) -> None:
    """Warn of each recipe that does no better than guessing, or never predicts some class."""
    if not evaluation.has_scores:
        return
    for result, recipe in zip(evaluation.results, recipes, strict=True):
        failings = _failings(result, evaluation)
        if failings and not recipe.traits.is_baseline:
            advice = recipe.steps[-1].advice_if_poor
            warn(f"{result.recipe} {', and '.join(failings)}", advice=advice)


def _failings(result: Result, evaluation: Scores) -> list[str]:
    baseline = evaluation.baseline
    if not evaluation.labels:
        is_poor = (result.rmse or 0) >= (baseline.rmse or 0) * (1 - _ROUNDING)
        return ["does no better than always guessing the mean, by RMSE"] if is_poor else []
    failings = []
    if result.cost is not None and baseline.cost is not None:
        if result.cost >= baseline.cost * (1 - _ROUNDING):
            failings.append("does no better than always guessing the cheapest label, by cost")
    elif result.correct <= baseline.correct * (1 + _ROUNDING):
        failings.append(
            "does no better than always guessing the majority class, by percent correct"
        )
    never_predicted = [
        quoted(score.label)
        for score in result.per_class
        if score.precision is None and score.recall is not None
    ]
    if never_predicted:
        failings.append(f"never predicts {first_few(never_predicted, 3)}")
    return failings
