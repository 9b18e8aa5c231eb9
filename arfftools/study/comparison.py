"""Weka's Experimenter: each recipe on each data set, marked against the first recipe."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from arfftools.data.dataset import Dataset, require_dataset
from arfftools.data.schema import Schema
from arfftools.evaluation.doubts import remark_on_data
from arfftools.evaluation.leaks import remark_on_leaks
from arfftools.evaluation.metrics import METRICS, settled_metric
from arfftools.evaluation.splits import DEFAULT_SPLIT_SEED, require_rows_for_folds
from arfftools.filters.columns.relabel import Relabel
from arfftools.formats.files import Location
from arfftools.recipes.contenders import (
    Contenders,
    as_pipelines,
    as_recipes,
    default_classifiers,
    paired,
)
from arfftools.recipes.pipeline import Pipeline, is_regression, with_class_for
from arfftools.steps.base import unfitted
from arfftools.study.digests import file_digests, text_digest, values_digest
from arfftools.study.folder import SUMMARY, TRIALS, Folder, Layout, opened
from arfftools.study.folds import CrossValidation, Failure, FoldScore
from arfftools.study.significance import CONFIDENCE, mean_of, p_value, sd_of
from arfftools.study.tasks import Task
from arfftools.study.workers import gathered, hired, require_few_enough
from arfftools.support.checks import one_of, random_seed, whole_number
from arfftools.support.errors import ArffToolsError, DataError, OptionError, quoted, warn

DEFAULT_FOLDS = DEFAULT_REPEATS = 10
_LAYOUT = Layout("comparison", 1, FoldScore)
_FEW_TASKS = 8  # fewer cross-validations than this are dealt out by the fold, to use every core


class Cell(NamedTuple):
    """One recipe on one data set, over the folds where the metric is defined.

    `verdict` is better, worse or same, against the first recipe. It is None for that one, and
    where either has no scores. `error` says why a recipe could not take the data.
    """

    data: str
    recipe: str
    mean: float | None = None
    sd: float | None = None
    p_value: float | None = None
    verdict: str | None = None
    trials: int = 0
    error: str | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Comparison:
    """What `compare` gives. `cells` run through the recipes for each data set in turn."""

    metric: str
    folds: int
    repeats: int
    seed: int
    recipes: list[str]
    cells: list[Cell]

    def to_dict(self) -> dict[str, Any]:
        """What ``compare --json`` prints."""
        return vars(self) | {"cells": [cell._asdict() for cell in self.cells]}


def compare(
    datasets: Mapping[str, Dataset],
    recipes: Contenders | None = None,
    *,
    metric: str | None = None,
    folds: int = DEFAULT_FOLDS,
    repeats: int = DEFAULT_REPEATS,
    seed: int = DEFAULT_SPLIT_SEED,
    regression: bool = False,
    out_dir: Location | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Comparison:
    """Cross-validate each recipe on each named data set, and test it against the first recipe.

    Repeat r has the folds of seed `seed` + r - 1. The last three options are as for `run_study`.
    """
    if not isinstance(datasets, Mapping) or not datasets:
        raise OptionError("compare takes data sets by name, such as {'iris': data}")
    folds, repeats = whole_number(folds, "--folds", least=2), whole_number(repeats, "--repeats")
    seed = random_seed(seed)
    begun = as_recipes(recipes)
    unusable: dict[str, str] = {}
    usable = {}
    for name, data in datasets.items():
        require_dataset(data)
        with _noting_failure(name, unusable):
            require_rows_for_folds(len(data), folds)
            usable[name] = with_class_for(begun, data, regression=regression)
    is_continuous = all(map(is_regression, usable.values()))
    whole = paired(begun, as_pipelines(default_classifiers(is_continuous)))
    metric = one_of(metric or settled_metric(None, is_continuous), METRICS, "--metric")
    require_few_enough(len(datasets) * len(whole) * repeats * folds)
    options = ["--metric", metric, "--folds", str(folds), "--repeats", str(repeats)]
    options += ["--regression"] if regression else []
    for name, data in usable.items():
        with _noting_failure(name, unusable):
            settled_metric(metric, is_regression(data))
        # A recipe that cannot take the data is reported with its gap.
        with suppress(ArffToolsError):
            remark_on_leaks(data.schema, whole, options, "compare")
            remark_on_data(whole, data, datasets[name].schema)
            if len({len(_final_labels(recipe, data.schema)) for recipe in whole}) > 1:
                warn(f"{name}: some recipes merge classes, so their scores are for an easier task")
    usable = {name: data for name, data in usable.items() if name not in unusable}

    plan = Comparison(
        metric=metric,
        folds=folds,
        repeats=repeats,
        seed=seed,
        recipes=list(map(str, whole)),
        cells=[],
    )
    with hired(jobs, scheduler) as workers, opened(out_dir, _LAYOUT) as folder:
        if out_dir is not None:
            _claim(folder, usable, whole, plan)
        tasks = _tasks(usable, whole, plan, folder.trials)
        left = sum(len(recipes) for _, work in tasks for recipes in work.wanted.values())
        batches = workers(list(usable.values()), [Task(source, work) for source, work in tasks])
        planned = len(usable) * len(whole) * repeats * folds
        found = gathered(batches, folder, left=left, reused=planned - left)
        scores = sorted(s for s in [*folder.trials, *found] if isinstance(s, FoldScore))
        failures = [Failure(n, recipe, unusable[n]) for n in unusable for recipe in plan.recipes]
        failures += sorted(failure for failure in found if isinstance(failure, Failure))
        done = replace(plan, cells=list(_cells(list(datasets), plan, scores, failures)))
        folder.write_table(TRIALS, FoldScore._fields, scores)
        folder.write_table(SUMMARY, Cell._fields, done.cells)
    _report_gaps(done)
    return done


@contextmanager
def _noting_failure(name: str, causes: dict[str, str]) -> Iterator[None]:
    try:
        yield
    except ArffToolsError as error:
        causes[name] = str(error)


def _final_labels(recipe: Pipeline, schema: Schema) -> tuple[str, ...]:
    """The class's labels, once the recipe's steps have renamed or merged them."""
    rows = Dataset.from_rows(schema, [])
    for step in recipe.steps:
        if isinstance(step, Relabel) and step.attributes is None:
            rows = unfitted(step).fit_transform(rows)
    return rows.schema.class_attribute.labels if rows.schema.class_attribute else ()


def _claim(
    folder: Folder, datasets: Mapping[str, Dataset], recipes: Sequence[Pipeline], plan: Comparison
) -> None:
    """A folder takes more data sets, recipes, repeats and metrics, on the same folds."""
    digests = {name: [values_digest(data), text_digest(data)] for name, data in datasets.items()}
    for name, digest in digests.items():
        if folder.data.get(name, digest) != digest:
            raise folder.refusal(f"of other data named {quoted(name)}")
    settings = {"folds": plan.folds, "seed": plan.seed}
    folder.require_same(folder.settings, settings)
    files = folder.with_files(file_digests(recipes))
    folder.start(folder.data | digests | files, settings, folder.trials)


def _tasks(
    datasets: Mapping[str, Dataset],
    recipes: Sequence[Pipeline],
    plan: Comparison,
    stored: Sequence[FoldScore],
) -> list[tuple[int, CrossValidation]]:
    """What is not stored yet. The largest data comes first, so that the workers end together."""
    have = {(s.data, s.recipe, s.repeat, s.fold) for s in stored if s.metric == plan.metric}
    named = dict(zip(plan.recipes, recipes, strict=True))
    tasks = []
    for source, name in enumerate(datasets):
        for repeat in range(1, plan.repeats + 1):
            lacking = defaultdict(list)
            for fold in range(1, plan.folds + 1):
                for text, recipe in named.items():
                    if (name, text, repeat, fold) not in have:
                        lacking[fold].append(recipe)
            options = (plan.metric, plan.folds, plan.seed + repeat - 1, repeat)
            if lacking:
                tasks.append((source, CrossValidation(name, *options, dict(lacking))))
    if len(tasks) < _FEW_TASKS:
        tasks = [
            (source, replace(work, wanted={fold: own}))
            for source, work in tasks
            for fold, own in work.wanted.items()
        ]
    return sorted(tasks, key=lambda task: -datasets[task[1].name].values.size)


def _cells(
    names: list[str], plan: Comparison, scores: Sequence[FoldScore], failures: Sequence[Failure]
) -> Iterator[Cell]:
    errors = {(failure.data, failure.recipe): failure.cause for failure in failures}
    by_cell: dict[tuple[str, str], dict[tuple[int, int], float]] = defaultdict(dict)
    for s in scores:
        is_wanted = s.metric == plan.metric and s.repeat <= plan.repeats
        if is_wanted and s.score is not None and (s.data, s.recipe) not in errors:
            by_cell[s.data, s.recipe][s.repeat, s.fold] = s.score
    for name in names:
        first = by_cell[name, plan.recipes[0]]
        for recipe in plan.recipes:
            own = by_cell[name, recipe]
            differences = [own[fold] - first[fold] for fold in own if fold in first]
            tested = _tested(differences, plan) if own is not first else (None, None)
            figures = (mean_of(own.values()), sd_of(own.values()), *tested)
            yield Cell(name, recipe, *figures, len(own), errors.get((name, recipe)))


def _tested(differences: list[float], plan: Comparison) -> tuple[float | None, str | None]:
    if len(differences) < 2:
        return None, None
    p = p_value(differences, test_share=1 / (plan.folds - 1))
    is_better = (statistics.fmean(differences) > 0) == METRICS[plan.metric].is_higher_better
    return p, "same" if p > 1 - CONFIDENCE else "better" if is_better else "worse"


def _report_gaps(done: Comparison) -> None:
    if all(cell.error for cell in done.cells):
        raise DataError(str(done.cells[0].error), done.cells[0].data)
    failed = defaultdict(list)
    for cell in done.cells:
        if cell.error:
            failed[cell.data, cell.error].append(cell.recipe)
        elif lacking := done.folds * done.repeats - cell.trials:
            warn(
                f"{cell.data}: the {METRICS[done.metric].title} of {cell.recipe} is undefined in "
                f"{lacking:,} of the folds, which are left out"
            )
    for (name, cause), recipes in failed.items():
        warn(f"{name}: no score for {', '.join(recipes)}: {cause}")
