"""Weka's Experimenter: each recipe on each data set, marked against the first recipe."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from arfftools.data.dataset import Dataset, require_dataset
from arfftools.data.labels import is_regression
from arfftools.evaluation.figures import one_figure
from arfftools.evaluation.leaks import remark_on_leaks, require_untrained_on
from arfftools.evaluation.metrics import METRICS, resolved_metric
from arfftools.evaluation.scoring import outcomes_on
from arfftools.evaluation.splits import DEFAULT_SPLIT_SEED, Split, Splitter
from arfftools.evaluation.warnings import remark_on_data, warn_if_unranked
from arfftools.formats.files import Location
from arfftools.recipes.candidates import (
    Candidates,
    as_pipelines,
    as_recipes,
    default_classifiers,
    paired,
)
from arfftools.recipes.pipeline import Pipeline, fit_through, with_class_for
from arfftools.study.running.workers import (
    Task,
    gathered,
    on_one_thread,
    require_few_enough,
    workers_for,
)
from arfftools.study.significance import CONFIDENCE, mean_of, p_value, sd_of
from arfftools.study.storage.digests import file_digests, text_digest, values_digest
from arfftools.study.storage.folder import SUMMARY, TRIALS, Folder, Layout, opened
from arfftools.support.checks import one_of, whole_number
from arfftools.support.errors import ArffToolsError, DataError, OptionError, quoted, silenced, warn

DEFAULT_FOLDS = DEFAULT_REPEATS = 10
_FEW_TASKS = 8  # fewer cross-validations than this are dealt out by the fold, to use every core


class FoldScore(NamedTuple):
    """A line of a comparison's trials.csv."""

    data: str
    recipe: str
    metric: str
    repeat: int  # from 1, like `fold`
    fold: int
    train_rows: int
    test_rows: int
    score: float | None


class Failure(NamedTuple):
    """Stands for the score of a recipe that cannot take the data."""

    data: str
    recipe: str
    cause: str


_LAYOUT = Layout("comparison", 1, FoldScore)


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
    recipes: Candidates | None = None,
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
    splitter = Splitter(folds=whole_number(folds, "--folds", least=2), repeats=repeats, seed=seed)
    begun = as_recipes(recipes)
    unusable: dict[str, str] = {}
    usable = {}
    for name, data in datasets.items():
        require_dataset(data)
        with _noting_failure(name, unusable):
            resolved = with_class_for(begun, data, regression=regression)
            next(splitter.splits(resolved))
            usable[name] = resolved
    is_continuous = all(map(is_regression, usable.values()))
    whole = paired(begun, as_pipelines(default_classifiers(is_continuous)))
    metric = one_of(metric or resolved_metric(None, is_continuous), METRICS, "--metric")
    require_few_enough(len(datasets) * len(whole) * repeats * folds)
    warn_if_unranked(whole, METRICS[metric])
    options = ["--metric", metric, "--folds", str(folds), "--repeats", str(repeats)]
    options += ["--regression"] if regression else []
    for name, data in usable.items():
        require_untrained_on(whole, datasets[name])
        with _noting_failure(name, unusable):
            resolved_metric(metric, is_regression(data))
        # A recipe that cannot take the data is reported with its gap.
        with suppress(ArffToolsError):
            remark_on_leaks(data.schema, whole, options, "compare")
            remark_on_data(whole, data, datasets[name].schema)
            if len({_labels_merged(recipe, data) for recipe in whole}) > 1:
                warn(f"{name}: some recipes merge classes, so their scores are for an easier task")
    usable = {name: data for name, data in usable.items() if name not in unusable}

    plan = Comparison(
        metric=metric,
        folds=int(folds),
        repeats=int(repeats),
        seed=int(seed),
        recipes=list(map(str, whole)),
        cells=[],
    )
    with workers_for(jobs, scheduler) as workers, opened(out_dir, _LAYOUT) as folder:
        if out_dir is not None:
            _claim(folder, usable, whole, plan)
        tasks, left = _tasks(usable, whole, metric, splitter, folder.trials)
        planned = len(usable) * len(whole) * repeats * folds
        batches = workers(list(usable.values()), tasks)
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


def _labels_merged(recipe: Pipeline, data: Dataset) -> int:
    """How many labels the recipe's steps take off the class."""
    steps = fit_through(recipe, data, lambda traits: traits.renames_labels)
    targets = ((s.input_schema_.class_attribute, s.output_schema_.class_attribute) for s in steps)
    return sum(len(old.labels) - len(new.labels) for old, new in targets if old and new)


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
    metric: str,
    splitter: Splitter,
    stored: Sequence[FoldScore],
) -> tuple[list[Task], int]:
    """The tasks for the scores that are not stored yet, and the number of those scores."""
    have = {(s.data, s.recipe, s.repeat, s.fold) for s in stored if s.metric == metric}
    names, texts = list(datasets), list(map(str, recipes))
    repeats, folds = range(1, (splitter.repeats or 1) + 1), range(1, (splitter.folds or 1) + 1)
    by_fold = len(names) * len(repeats) < _FEW_TASKS
    lacking: dict[tuple[str, int, int], dict[int, list[Pipeline]]] = defaultdict(dict)
    # The largest data comes first, so that the workers end together.
    for name in sorted(names, key=lambda name: -datasets[name].values.size):
        for repeat, fold, (text, recipe) in product(
            repeats, folds, zip(texts, recipes, strict=True)
        ):
            if (name, text, repeat, fold) not in have:
                lacking[name, repeat, fold if by_fold else 0].setdefault(fold, []).append(recipe)
    tasks = [
        Task(names.index(name), partial(_score_folds, name, metric, splitter, repeat, wanted))
        for (name, repeat, _), wanted in lacking.items()
    ]
    return tasks, sum(len(own) for wanted in lacking.values() for own in wanted.values())


def _score_folds(
    name: str,
    metric: str,
    splitter: Splitter,
    repeat: int,
    wanted: Mapping[int, Sequence[Pipeline]],
    data: Dataset,
) -> list[FoldScore | Failure]:
    """One task: score the `wanted` recipes on each of those folds of one repeat."""

    def scored(recipes: Sequence[Pipeline], split: Split) -> list[FoldScore | Failure]:
        place = (repeat, split.fold or 1, len(split.train), len(split.test))
        try:
            outcomes = outcomes_on(recipes, *splitter.tables(data, split), split.test)
            scores = [one_figure(o.tested, o.outputs, METRICS[metric].field) for o in outcomes]
        except ArffToolsError as error:
            if len(recipes) > 1:  # find which of them fail
                return [found for recipe in recipes for found in scored([recipe], split)]
            return [Failure(name, str(recipes[0]), str(error))]
        pairs = zip(recipes, scores, strict=True)
        return [FoldScore(name, str(recipe), metric, *place, score) for recipe, score in pairs]

    steps = (step for own in wanted.values() for recipe in own for step in recipe.steps)
    splits = (split for split in splitter.splits(data, repeat) if (split.fold or 1) in wanted)
    with silenced(), on_one_thread(steps):
        return [found for split in splits for found in scored(wanted[split.fold or 1], split)]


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
