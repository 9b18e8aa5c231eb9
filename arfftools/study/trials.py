"""A study's trials: which there are to be, and running those of one split."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.filters.columns.unit import Unit
from arfftools.filters.projections.pca import PCA
from arfftools.filters.text.prune import Prune
from arfftools.fitting.chain import plain_recipes
from arfftools.fitting.fit import Fit, fit_recipe, fit_recipes
from arfftools.meta.base import Meta
from arfftools.recipes.parser import steps_of
from arfftools.recipes.pipeline import Pipeline
from arfftools.scoring.metrics import METRICS
from arfftools.scoring.outcomes import outcome_of
from arfftools.scoring.splits import Split
from arfftools.steps.base import Step
from arfftools.steps.traits import STANDARDIZED
from arfftools.study.fold_figures import fold_figures
from arfftools.study.methods import SCALERS, VOTERS, UncentredStandardize
from arfftools.study.plan import Plan
from arfftools.study.reductions import method_stages
from arfftools.study.running.workers import on_one_thread, require_few_enough
from arfftools.study.storage.migrations import STUDY_VERSION
from arfftools.support.allow import allowing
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
    `tuned_by` names the metric, if the classifier has braces that were tuned by it.
    `version` is that of the folder's format when the trial was run.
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
    fold: int | None = None
    scaling: str = ""
    macro_f: float | None = None
    auc: float | None = None
    mcc: float | None = None
    correlation: float | None = None
    mae: float | None = None
    rmse: float | None = None
    prc: float | None = None
    precision: float | None = None
    recall: float | None = None
    cost: float | None = None
    tuned_by: str = ""
    version: int = STUDY_VERSION

    @property
    def key(self) -> TrialKey:
        return TrialKey(self.repeat, self.fold, self.method, self.run, self.dim, self.classifier)


def planned_trials(plan: Plan) -> list[TrialKey]:
    """List the trials of the study, a split at a time."""
    unreduced = plan.unreduced_names.values()
    runs = {
        name: plan.settings.runs if method.has_runs else 1 for name, method in plan.methods.items()
    }
    reduction_count = len(unreduced) + sum(runs.values()) * len(plan.dims)
    require_few_enough(plan.split_count * reduction_count * len(plan.classifiers))

    reductions: list[tuple[str, int, int | None]] = [(name, 1, None) for name in unreduced]
    for method, count in runs.items():
        reductions += itertools.product([method], range(1, count + 1), plan.dims)
    folds = range(1, plan.splitter.folds + 1) if plan.splitter.folds else [None]
    return [
        TrialKey(repeat, fold, method, run, dim, classifier)
        for repeat in range(1, plan.repeats + 1)
        for fold in folds
        for method, run, dim in reductions
        for classifier in plan.classifiers
    ]


def run_trials(plan: Plan, keys: Sequence[TrialKey], data: Dataset) -> list[Trial]:
    """Run one task, whose keys are all of one split."""
    splits = plan.splitter.splits(data, keys[0].repeat)
    split = next(split for split in splits if split.fold == keys[0].fold)
    with silenced(), allowing(plan.conditions.allowed):
        given_train, given_test = plan.splitter.tables(data, split)
        with on_one_thread(plan.ahead):
            filtered = fit_recipe(plan.ahead, given_train, given_test)
        assert filtered.test is not None
        fit_on = None
        if plan.settings.fit_on == "all":
            fit_on = Dataset.concatenate([filtered.train, filtered.test]) if plan.ahead else data

        after_recipe: dict[TrialKey, Sequence[Step]] = {}
        with_recipe: dict[TrialKey, Sequence[Step]] = {}
        for key in keys:
            steps = trial_steps(plan, key, filtered.train)
            if _is_tuned_after_a_leak(plan, key):
                with_recipe[key] = Pipeline([*plan.ahead, *steps]).steps
            else:
                after_recipe[key] = steps
        trials = _fit_trials(plan, after_recipe, split, filtered.train, filtered.test, fit_on)
        return trials + _fit_trials(plan, with_recipe, split, given_train, given_test)


def trial_steps(plan: Plan, key: TrialKey, data: Dataset) -> list[Step]:
    """Give the steps that follow --recipe. `data` is what comes out of that."""
    classifier = plan.classifiers[key.classifier]
    if key.dim:
        seed = _seed(plan, key)
        return steps_of(method_stages(plan.settings, key.method, key.dim, seed, classifier))
    steps: list[Step] = [Prune(min=1)] if data.schema.is_too_wide_to_list else []
    scaling = plan.scalings[key.method]
    if scaling == STANDARDIZED and data.is_sparse and not plan.centres_sparse_data:
        steps.append(UncentredStandardize())
    else:
        steps += SCALERS[scaling]
    if plan.settings.unit:
        steps.append(Unit())
    return [*steps, *classifier.steps]


def _is_tuned_after_a_leak(plan: Plan, key: TrialKey) -> bool:
    """Tell whether tuning must refit --recipe, since its folds would share what that saw."""
    leaks = any(step.traits.copies_rows or step.traits.uses_class for step in plan.ahead)
    return leaks and plan.classifiers[key.classifier].traits.tunes


def _fit_trials(
    plan: Plan,
    recipes: dict[TrialKey, Sequence[Step]],
    split: Split,
    train: Dataset,
    test: Dataset,
    fit_on: Dataset | None = None,
) -> list[Trial]:
    keys = list(recipes)
    tuned = [[*filters, model.tuned_for(plan.scorer)] for *filters, model in recipes.values()]
    with on_one_thread(itertools.chain(*tuned)):
        fits = fit_recipes(tuned, train, test, fit_on)
        return [_trial(plan, keys[index], split, fit) for index, fit in fits]


def _seed(plan: Plan, key: TrialKey) -> int:
    """Give the seed of a trial's method. Each run on each split gets a different one."""
    earlier_splits = (key.repeat - 1) * (plan.splitter.folds or 1) + (key.fold or 1) - 1
    seeds_per_split = VOTERS if plan.methods[key.method].votes else plan.settings.runs
    return plan.settings.seed + earlier_splits * seeds_per_split + key.run - 1


def _trial(plan: Plan, key: TrialKey, split: Split, fit: Fit) -> Trial:
    first_step = fit.steps[0]
    model = fit.steps[-1]
    # In a vote or a choice the filters are inside the last step, and so is their time.
    reduced = plain_recipes([Pipeline(fit.steps)])[0].steps[-1].input_schema_
    inner_seconds = model.filter_seconds_ if isinstance(model, Meta) else 0
    if reduced.class_attribute != first_step.input_schema_.class_attribute:
        raise DataError(f"{key.method} changes the class", advice="do that first, in a pipe")
    outcome = outcome_of(fit, split)
    if not outcome.tested.weights[~np.isnan(outcome.tested.actual)].any():
        raise DataError(f"no test row of split {key.repeat} has a class and a weight")
    figures: Any = fold_figures(outcome, plan.scorer)
    is_random = key.dim is not None and plan.methods[key.method].is_random
    return Trial(
        **key._asdict(),
        seed=_seed(plan, key) if is_random else None,
        columns=len(reduced.predictors("numeric", "nominal")) if key.dim else None,
        scaling=plan.scalings[key.method],
        # The rows that a recipe adds or drops do not change how far the splits overlap.
        train_rows=len(split.train),
        test_rows=len(split.test),
        retained_percent=_retained_percent(plan, fit),
        support_vectors=outcome.support_vectors,
        reduce_seconds=sum(fit.train_seconds[:-1] + fit.test_seconds[:-1]) + inner_seconds,
        train_seconds=max(0, fit.train_seconds[-1] - inner_seconds),
        test_seconds=fit.test_seconds[-1],
        tuned_by=(plan.scorer.metric or "") if model.traits.tunes else "",
        correct=figures.get("correct", 0),
        **{metric.field: figures.get(metric.field) for metric in METRICS.values()},
    )


def _retained_percent(plan: Plan, fit: Fit) -> float | None:
    """Give the share of the variance that PCA kept. After other steps, it is not the data's."""
    reduction = fit.steps[:-2] if plan.settings.unit else fit.steps[:-1]
    if len(reduction) == 1 and isinstance(reduction[0], PCA):
        return reduction[0].retained_percent_
    return None
