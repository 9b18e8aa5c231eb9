"""A study's trials: which there are to be, and running those of one split."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from arfftools.data.core.dataset import Dataset
from arfftools.evaluation.metrics import METRICS, scorer_of
from arfftools.evaluation.scoring import outcome_of
from arfftools.evaluation.splits import Split
from arfftools.filters.text.prune import Prune
from arfftools.recipes.fitting import Fit, fit_recipe, fit_recipes
from arfftools.recipes.pipeline import Pipeline, plain_recipes
from arfftools.steps.base import Step
from arfftools.study.methods import VOTERS, is_unreduced
from arfftools.study.running.workers import on_one_thread, require_few_enough
from arfftools.study.settings import (
    StudySettings,
    known_methods,
    method_recipe,
    method_scaling,
    scaling_steps,
    splitter_of,
    steps_ahead,
    unreduced_names,
)
from arfftools.support.errors import DataError, silenced


class TrialKey(NamedTuple):
    """The fields that tell one trial from another."""

    repeat: int
    fold: int | None
    method: str
    run: int
    dim: int | None
    classifier: str


class Trial(NamedTuple):
    """A line of trials.csv. `columns` is below `dim` where the rank or the attributes ran out.

    `scaling` is that of the data which the method reduced: raw, standardized or normalized.
    """

    method: str
    dim: int | None
    classifier: str
    repeat: int
    run: int
    seed: int | None
    columns: int | None
    train_rows: int
    test_rows: int
    correct: float
    percent_correct: float | None
    f_measure: float | None
    kappa: float | None
    retained_percent: float | None
    support_vectors: float | None
    reduce_seconds: float
    train_seconds: float
    test_seconds: float
    # Folders of version 1 have none of these.
    fold: int | None = None
    scaling: str = ""
    macro_f: float | None = None
    auc: float | None = None
    mcc: float | None = None
    correlation: float | None = None
    mae: float | None = None
    rmse: float | None = None
    # Nor has version 2 any of these.
    prc: float | None = None
    precision: float | None = None
    recall: float | None = None
    cost: float | None = None


def key_of(trial: Trial) -> TrialKey:
    return TrialKey(*(getattr(trial, name) for name in TrialKey._fields))


def planned_trials(settings: StudySettings) -> list[TrialKey]:
    methods = known_methods(settings)
    runs = {name: settings.runs if methods[name].is_random else 1 for name in settings.methods}
    unreduced, dims = unreduced_names(settings).values(), settings.dims or ()
    a_split = (len(unreduced) + sum(runs.values()) * len(dims)) * len(settings.classifiers)
    require_few_enough(a_split * settings.repeats * (settings.folds or 1))
    reductions: list[tuple[str, int, int | None]] = [(name, 1, None) for name in unreduced]
    for method, count in runs.items():
        reductions += itertools.product([method], range(1, count + 1), dims)
    return [
        TrialKey(repeat, fold, *reduction, classifier)
        for repeat in range(1, settings.repeats + 1)
        for fold in (range(1, settings.folds + 1) if settings.folds else [None])
        for reduction in reductions
        for classifier in settings.classifiers
    ]


def run_trials(settings: StudySettings, keys: Sequence[TrialKey], data: Dataset) -> list[Trial]:
    """One task. The keys are all of one split."""
    splitter, ahead = splitter_of(settings), steps_ahead(settings)
    split = next(s for s in splitter.splits(data, keys[0].repeat) if s.fold == keys[0].fold)
    with silenced():
        with on_one_thread(ahead):
            train, test, *_ = fit_recipe(ahead, *splitter.tables(data, split))
        assert test is not None
        fit_on = None
        if settings.fit_on == "all":
            fit_on = Dataset.concatenate([train, test]) if ahead else data
        recipes = [_steps(settings, key, train) for key in keys]
        with on_one_thread(itertools.chain(*recipes)):
            fits = fit_recipes(recipes, train, test, fit_on)
            return [_trial(settings, keys[index], split, fit) for index, fit in fits]


def _steps(settings: StudySettings, key: TrialKey, train: Dataset) -> list[Step]:
    if not key.dim:
        scaling = scaling_steps(settings, _scaling(settings, key.method), train.is_sparse)
        in_use = [Prune(min=1)] if train.schema.is_too_wide_to_list else []
        return [*in_use, *scaling, *Pipeline.parse(key.classifier).steps]
    text = method_recipe(settings, key.method, key.dim, _seed(settings, key), key.classifier)
    return list(Pipeline.parse(text, settings.encoding or "utf-8").steps)


def _seed(settings: StudySettings, key: TrialKey) -> int:
    """The seed of a trial's method. Each run on each split gets a different one."""
    earlier_splits = (key.repeat - 1) * (settings.folds or 1) + (key.fold or 1) - 1
    a_split = VOTERS if known_methods(settings)[key.method].votes else settings.runs
    return settings.seed + earlier_splits * a_split + key.run - 1


def _scaling(settings: StudySettings, method: str) -> str:
    if not is_unreduced(method):
        return method_scaling(settings, method)
    return next(scaling for scaling, name in unreduced_names(settings).items() if name == method)


def _trial(settings: StudySettings, key: TrialKey, split: Split, fit: Fit) -> Trial:
    *filters, model = fit.steps
    # In a vote or a choice the filters are inside the last step, and so is their time.
    reduced = plain_recipes([Pipeline(fit.steps)])[0].steps[-1].input_schema_
    inner_seconds = getattr(model, "filter_seconds_", 0)
    if reduced.class_attribute != fit.steps[0].input_schema_.class_attribute:
        raise DataError(f"{key.method} changes the class; do that first, in a pipe")
    outcome = outcome_of(fit, split)
    found: Any = scorer_of(settings).figures(outcome.tested, outcome.outputs)
    if found.get("mae") is None:
        raise DataError(f"no test row of split {key.repeat} has a class and a weight")
    is_random = key.dim and "{seed" in known_methods(settings)[key.method].template
    # After other steps, a share of the variance would not be of the data's.
    retained = getattr(filters[0], "retained_percent_", None) if len(filters) == 1 else None
    return Trial(
        **key._asdict(),
        seed=_seed(settings, key) if is_random else None,
        columns=key.dim and len(reduced.predictors("numeric", "nominal")),
        scaling=_scaling(settings, key.method),
        # The rows that a recipe adds or drops do not change how far the splits overlap.
        train_rows=len(split.train),
        test_rows=len(split.test),
        retained_percent=retained,
        support_vectors=outcome.support_vectors,
        reduce_seconds=sum(fit.train_seconds[:-1] + fit.test_seconds[:-1]) + inner_seconds,
        train_seconds=max(0, fit.train_seconds[-1] - inner_seconds),
        test_seconds=fit.test_seconds[-1],
        correct=found.get("correct", 0),
        **{metric.field: found.get(metric.field) for metric in METRICS.values()},
    )
