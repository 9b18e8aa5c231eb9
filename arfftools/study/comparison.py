"""Weka's Experimenter: each recipe on each data set, marked against the first recipe."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from arfftools.data.core.dataset import Dataset, require_dataset
from arfftools.data.core.labels import is_regression
from arfftools.evaluation.leaks import remark_on_leaks, require_untrained_on
from arfftools.evaluation.metrics import default_metric, scorer_of
from arfftools.evaluation.splits import DEFAULT_SPLIT_SEED, Splitter, percent_text
from arfftools.evaluation.uncertainty import CONFIDENCE, mean_of, paired_p_value, sd_of
from arfftools.evaluation.warnings import remark_on_data, remark_on_splits, warn_if_unranked
from arfftools.formats.files import Location
from arfftools.recipes.candidates import (
    Candidates,
    as_recipes,
    default_classifiers,
    paired,
)
from arfftools.recipes.pipeline import Pipeline, fit_through, plain_recipes, with_class_for
from arfftools.study.folds import Failure, FoldScore, fold_tasks, metric_key
from arfftools.study.running.workers import gathered, require_few_enough, workers_for
from arfftools.study.storage.digests import data_digests, file_digests
from arfftools.study.storage.folder import SUMMARY, TRIALS, Folder, FolderKind, opened
from arfftools.support.checks import random_seed, whole_number
from arfftools.support.errors import ArffToolsError, DataError, OptionError, quoted, warn
from arfftools.support.options import declared_options, option_arguments

DEFAULT_FOLDS = DEFAULT_REPEATS = 10
_FOLDER_KIND = FolderKind("comparison", 2, FoldScore)
_FIXED = ("folds", "seed", "split", "test_rows", "group", "time")  # for the life of a folder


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
    """What `compare` gives. `cells` run through the recipes for each data set in turn.

    `classes` gives, by data set, the name of the class that was scored.
    """

    metric: str
    folds: int | None
    repeats: int
    seed: int
    recipes: list[str]
    cells: list[Cell]
    split: str | None = None
    test_rows: int | None = None
    group: str | None = None
    time: str | None = None
    positive: str | None = None
    error_costs: str | None = None
    regression: bool = False
    classes: dict[str, str] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        """What ``compare --json`` prints."""
        return vars(self) | {"cells": [cell._asdict() for cell in self.cells]}


def splitter_of(plan: Comparison) -> Splitter:
    return Splitter(
        **{entry.name: getattr(plan, entry.name) for entry in declared_options(Splitter)}
    )


def compare(
    datasets: Mapping[str, Dataset],
    recipes: Candidates | None = None,
    *,
    metric: str | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    seed: int = DEFAULT_SPLIT_SEED,
    regression: bool = False,
    out_dir: Location | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    split: str | float | None = None,
    test_rows: int | None = None,
    group: str | None = None,
    time: str | None = None,
    positive: str | None = None,
    error_costs: str | None = None,
) -> Comparison:
    """Score each recipe on each named data set, and test it against the first recipe.

    By default that is 10 repeats of 10 folds; repeat r has the seed `seed` + r - 1. `out_dir`,
    `jobs` and `scheduler` are as for `run_study`, and the rest as for `evaluate`.
    """
    if not isinstance(datasets, Mapping) or not datasets:
        raise OptionError("compare takes data sets by name, such as {'iris': data}")
    if folds is not None or (split is None and test_rows is None):
        folds = whole_number(DEFAULT_FOLDS if folds is None else folds, "--folds", least=2)
    if repeats is None:
        repeats = DEFAULT_REPEATS if time is None else 1
    plan = Comparison(
        metric=metric or "",
        folds=folds,
        repeats=whole_number(repeats, "--repeats"),
        seed=random_seed(seed),
        recipes=[],
        cells=[],
        split=None if split is None else percent_text(split),
        test_rows=test_rows,
        group=group,
        time=time,
        positive=positive,
        error_costs=error_costs,
        regression=regression,
    )
    unusable: dict[str, str] = {}
    plan, whole, usable = _checked(plan, datasets, as_recipes(recipes), unusable)
    planned = len(usable) * len(whole) * plan.repeats * (folds or 1)
    require_few_enough(planned)
    for recipe in whole:
        recipe.preload()  # once, for forked workers to share
    with workers_for(jobs, scheduler) as workers, opened(out_dir, _FOLDER_KIND) as folder:
        if out_dir is not None:
            _claim(folder, usable, whole, plan)
        tasks, left = fold_tasks(usable, whole, scorer_of(plan), splitter_of(plan), folder.trials)
        batches = workers(list(usable.values()), tasks)
        found = gathered(batches, folder, left=left, reused=planned - left)
        scores = sorted(s for s in [*folder.trials, *found] if isinstance(s, FoldScore))
        failures = [Failure(n, recipe, unusable[n]) for n in unusable for recipe in plan.recipes]
        failures += sorted(failure for failure in found if isinstance(failure, Failure))
        cells = list(_cells(list(datasets), plan, scores, failures))
        classes = {name: data.schema.class_name for name, data in usable.items()}
        done = replace(plan, cells=cells, classes=classes)
        folder.write_table(TRIALS, FoldScore._fields, scores)
        folder.write_table(SUMMARY, Cell._fields, done.cells)
    _report_gaps(done)
    return done


def _checked(
    plan: Comparison,
    datasets: Mapping[str, Dataset],
    begun: Sequence[Pipeline],
    unusable: dict[str, str],
) -> tuple[Comparison, list[Pipeline], dict[str, Dataset]]:
    """The completed plan, its whole recipes, and the data sets that can be scored, class resolved.

    Each of the others gets its cause in `unusable`.
    """
    splitter, usable = splitter_of(plan), {}
    for name, data in datasets.items():
        require_dataset(data)
        with _noting_failure(name, unusable):
            resolved = with_class_for(begun, splitter.prepared(data), regression=plan.regression)
            next(splitter.splits(resolved))
            usable[name] = resolved
    is_continuous = bool(usable) and all(map(is_regression, usable.values()))
    whole = paired(begun, default_classifiers(is_continuous))
    scorer = scorer_of(plan).resolved(whole, default_metric(is_continuous))
    scorer.require_positive_used()
    warn_if_unranked(whole, scorer.measure)
    options = [
        *option_arguments(scorer),
        *option_arguments(splitter),
        *["--regression"] * plan.regression,
    ]
    for name, data in usable.items():
        require_untrained_on(whole, datasets[name])
        with _noting_failure(name, unusable):
            scorer.require_suits(is_regression(data))
        # A recipe that cannot take the data is reported with its gap.
        with suppress(ArffToolsError):
            remark_on_leaks(data.schema, whole, options, "compare")
            remark_on_splits(data, splitter)
            remark_on_data(whole, data, datasets[name].schema)
            if len({_labels_merged(recipe, data) for recipe in plain_recipes(whole)}) > 1:
                warn(f"{name}: some recipes merge classes, so their scores are for an easier task")
    plan = replace(plan, **vars(scorer), recipes=list(map(str, whole)))
    return plan, whole, {name: data for name, data in usable.items() if name not in unusable}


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
    digests = {name: list(data_digests(data).values()) for name, data in datasets.items()}
    for name, digest in digests.items():
        if folder.data.get(name, digest) != digest:
            raise folder.refusal(f"of other data named {quoted(name)}")
    settings = {name: getattr(plan, name) for name in _FIXED}
    if folder.trials:  # version 1 has only the folds and the seed
        folder.require_same(dict.fromkeys(_FIXED) | folder.settings, settings)
    files = folder.with_files(file_digests(recipes))
    folder.start(folder.data | digests | files, settings, folder.trials)


def _cells(
    names: list[str], plan: Comparison, scores: Sequence[FoldScore], failures: Sequence[Failure]
) -> Iterator[Cell]:
    errors = {(failure.data, failure.recipe): failure.cause for failure in failures}
    by_cell: dict[tuple[str, str], dict[tuple[int, int], float]] = defaultdict(dict)
    key = metric_key(scorer_of(plan))
    for s in scores:
        is_wanted = s.metric == key and s.repeat <= plan.repeats
        if is_wanted and s.score is not None and (s.data, s.recipe) not in errors:
            by_cell[s.data, s.recipe][s.repeat, s.fold] = s.score
    for name in names:
        first = by_cell[name, plan.recipes[0]]
        sizes = [(s.train_rows, s.test_rows) for s in scores if s.data == name]
        for recipe in plan.recipes:
            own = by_cell[name, recipe]
            differences = [own[fold] - first[fold] for fold in own if fold in first]
            tested = _tested(differences, sizes, plan) if own is not first else (None, None)
            figures = (mean_of(own.values()), sd_of(own.values()), *tested)
            yield Cell(name, recipe, *figures, len(own), errors.get((name, recipe)))


def _tested(
    differences: list[float], sizes: list[tuple[int, int]], plan: Comparison
) -> tuple[float | None, str | None]:
    if len(differences) < 2:
        return None, None
    trained, tested = map(sum, zip(*sizes, strict=True))
    test_ratio = 1 / (plan.folds - 1) if plan.folds and not plan.time else tested / trained
    p = paired_p_value(differences, test_ratio)
    is_better = scorer_of(plan).merit(statistics.fmean(differences)) > 0
    return p, "same" if p > 1 - CONFIDENCE else "better" if is_better else "worse"


def _report_gaps(done: Comparison) -> None:
    if all(cell.error for cell in done.cells):
        raise DataError(str(done.cells[0].error), done.cells[0].data)
    failed = defaultdict(list)
    for cell in done.cells:
        if cell.error:
            failed[cell.data, cell.error].append(cell.recipe)
        elif lacking := (done.folds or 1) * done.repeats - cell.trials:
            warn(
                f"{cell.data}: the {scorer_of(done).measure.title} of {cell.recipe} is undefined "
                f"in {lacking:,} of the folds, which are left out"
            )
    for (name, cause), recipes in failed.items():
        warn(f"{name}: no score for {', '.join(recipes)}: {cause}")
