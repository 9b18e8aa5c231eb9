"""Scoring recipes or a saved model, and training one, with the checks that both need."""

from collections.abc import Sequence
from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import is_regression
from arfftools.data.core.schema import Schema
from arfftools.evaluation import warnings
from arfftools.evaluation.dependent_rows import require_kept_apart
from arfftools.evaluation.leaks import remark_on_leaks, require_untrained_on
from arfftools.evaluation.metrics import Scorer, default_metric
from arfftools.evaluation.predictions import id_texts
from arfftools.evaluation.results import Evaluation
from arfftools.evaluation.scoring import (
    Outcomes,
    evaluation_of,
    mean_score,
    outcome_of,
    score_splits,
)
from arfftools.evaluation.splits import DEFAULT_SPLIT_SEED, Split, Splitter
from arfftools.evaluation.uncertainty import permutation_p_value, with_class_shuffled
from arfftools.recipes.candidates import Candidates, default_classifiers, ready_to_score
from arfftools.recipes.fitting import Fit
from arfftools.recipes.pipeline import Pipeline, as_model, with_class_for
from arfftools.support import progress
from arfftools.support.checks import whole_number
from arfftools.support.errors import DataError, OptionError, silenced
from arfftools.support.java_random import JavaRandom
from arfftools.support.options import option_arguments

MAX_SHUFFLES = 100_000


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
) -> Evaluation:
    """Score on Weka's percentage split (67% by default), on its folds, or on `test`.

    `folds` is a number, or a scikit-learn splitter. `classifiers` (by default j48 and ib1; for a
    continuous class, linear and ibk:1) may be names, whole recipes, steps, Pipelines or
    scikit-learn estimators. Each is fitted anew on the training rows. A recipe of `recipes` that
    has no classifier is paired with each of them. A fitted `model` is instead scored as it is, on
    all of `data`. The other arguments are the options of ``arfftools evaluate``.
    """
    scorer = Scorer(metric=metric, positive=positive, error_costs=error_costs)
    options: dict[str, Any] = {"split": split, "test_rows": test_rows, "folds": folds}
    options |= {"repeats": repeats, "time": time, "test": test}
    splitter = Splitter(**options, seed=seed, group=group)
    if metric is not None and shuffles is None:
        raise OptionError(
            "--metric says what --shuffles tests; to tune by it, end the recipe in "
            f"`choose --metric {metric}`"
        )
    if model is not None:
        fitting = (classifiers, recipes, shuffles, *options.values())
        if regression or any(option is not None for option in fitting):
            raise OptionError("--model is scored as it is, on all the rows: give nothing to fit")
        return _evaluate_model(as_model(model), splitter.prepared(data), scorer)
    given = splitter.prepared(data)
    data, whole = ready_to_score(given, classifiers, recipes, test, regression=regression)
    _check_splits(whole, given, splitter, shuffles)
    if hasattr(folds, "get_n_splits"):
        require_kept_apart(data, ((own.train, own.test) for own in splitter.splits(data)))
    if test is None:
        words = [*option_arguments(splitter), *(["--regression"] if regression else [])]
        remark_on_leaks(given.schema, whole, words)
        warnings.remark_on_splits(data, splitter)
    else:
        warnings.note_if_trained_on(test, given)
        warnings.warn_if_in_both(given, test)
    warnings.remark_on_data(whole, data, given.schema, test)
    outcomes = score_splits(whole, data, splitter)
    scorer = _resolved(scorer, whole, outcomes)
    p_values = _p_values(whole, outcomes, data, splitter, scorer, shuffles) if shuffles else None
    evaluation = evaluation_of(whole, outcomes, data if test is None else test, scorer, p_values)
    if test is None and not evaluation.has_scores:
        raise DataError("no test row has a class and a weight, so there is nothing to score")
    evaluation = _finished(evaluation, whole, data if test is None else test, data.schema, scorer)
    return replace(evaluation, metric=scorer.metric, shuffles=shuffles) if shuffles else evaluation


def _check_splits(
    recipes: Sequence[Pipeline], given: Dataset, splitter: Splitter, shuffles: int | None
) -> None:
    require_untrained_on(recipes, given if splitter.test is None else splitter.test)
    if shuffles is not None:
        whole_number(shuffles, "--shuffles", most=MAX_SHUFFLES)
        if splitter.time is not None:
            raise OptionError("--shuffles would undo the order that --time follows: give only one")
    is_ordered = splitter.group is not None or splitter.time is not None
    if is_ordered and splitter.test is not None and not any(r.traits.tunes for r in recipes):
        raise OptionError("--test gives the test rows, so --group or --time has nothing to split")


def _resolved(scorer: Scorer, recipes: Sequence[Pipeline], outcomes: Outcomes) -> Scorer:
    """A recipe may turn a class of numbers into labels, so the outcomes tell which it is."""
    has_amounts = not outcomes[0][0].tested.labels
    scorer = scorer.resolved(recipes, default_metric(has_amounts))
    scorer.require_suits(has_amounts)
    return scorer


def _p_values(
    recipes: Sequence[Pipeline],
    outcomes: Outcomes,
    data: Dataset,
    splitter: Splitter,
    scorer: Scorer,
    shuffles: int,
) -> list[float | None]:
    """For each recipe, how often the whole evaluation scores as well with the class shuffled."""

    def merits(found: Outcomes) -> list[float]:
        return [scorer.merit(mean_score(own, scorer)) for own in found]

    random, by_chance = JavaRandom(splitter.seed), []
    with silenced(), progress.track("shuffling", shuffles) as advance:
        for _ in range(shuffles):
            shuffled = with_class_shuffled(data, random)
            by_chance.append(merits(score_splits(recipes, shuffled, splitter)))
            advance(1)
    return list(map(permutation_p_value, merits(outcomes), zip(*by_chance, strict=True)))


def _evaluate_model(model: Pipeline, data: Dataset, scorer: Scorer) -> Evaluation:
    fitted, rows, started = model.steps[-1], model.transform(data), perf_counter()
    fit = Fit(rows, rows, outputs=fitted.outputs(rows))
    split = Split(1, None, np.arange(0), np.arange(len(data)))
    outcomes = [[outcome_of(fit.after(fitted, 0, perf_counter() - started), split)]]
    warnings.note_if_like_training(fitted, rows)
    scorer = _resolved(scorer, [model], outcomes)
    evaluation = evaluation_of([model], outcomes, data, scorer)
    return _finished(evaluation, [model], data, model.input_schema_, scorer)


def _finished(
    evaluation: Evaluation,
    recipes: Sequence[Pipeline],
    tested: Dataset,
    trained: Schema,
    scorer: Scorer,
) -> Evaluation:
    warnings.remark_on_scores(evaluation, recipes)
    return replace(
        evaluation,
        ids=id_texts(tested, evaluation.rows, trained),
        class_name=trained.names[trained.class_index or 0],
        group=tested.schema.roles.group,
        time=tested.schema.roles.time,
        positive=scorer.positive,
    )


def trained(
    data: Dataset, recipe: Pipeline | None, splitter: Splitter, *, regression: bool = False
) -> Pipeline:
    """A recipe with no classifier gets j48 or, for a continuous class, linear.

    Only the `splitter`'s group or time counts, and that is for ``choose``.
    """
    data, steps = splitter.prepared(data), [] if recipe is None else [recipe]
    resolved = with_class_for(steps, data, regression=regression)
    if recipe is None or not recipe.classifier:
        steps.append(default_classifiers(is_regression(resolved))[0])
    model = Pipeline(steps)
    if model.traits.tunes:
        require_untrained_on([model], data)
        remark_on_leaks(data.schema, [model], option_arguments(splitter))
        warnings.remark_on_splits(resolved, Splitter(split="50%"))
    warnings.remark_on_data([model], resolved, data.schema)
    return model.fit(resolved, regression=is_regression(resolved))


def fitted_on_all(
    data: Dataset, classifiers: Candidates | None, recipes: Candidates | None, *, regression: bool
) -> list[Pipeline]:
    """The models to show beside their scores. Scoring has said all that there is to say."""
    with silenced():
        data, whole = ready_to_score(data, classifiers, recipes, regression=regression)
        return [Pipeline([recipe]).fit(data, regression=is_regression(data)) for recipe in whole]
