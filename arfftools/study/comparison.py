"""Weka's Experimenter: each recipe on each data set, marked against the first recipe."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from arfftools.data.core.dataset import Dataset
from arfftools.evaluation.gate import Job
from arfftools.formats.files import Location
from arfftools.recipes.candidates import Candidates, named_recipes
from arfftools.scoring.metrics import Scorer
from arfftools.scoring.splits import DEFAULT_SPLIT_SEED, Splitter, percent_text
from arfftools.study.cells import Cell, ComparisonFindings, cells_of
from arfftools.study.comparison_jobs import prepare_each
from arfftools.study.folds import Failure, FoldKey, FoldScore, fold_tasks, metric_key
from arfftools.study.reporting.comparison_text import comparison_text
from arfftools.study.reporting.short_names import short_names
from arfftools.study.running.tasks import Workers
from arfftools.study.running.workers import gather, require_few_enough, workers_for
from arfftools.study.settings import resolved_repeats
from arfftools.study.storage.comparison_folder import (
    COMPARISON_FOLDER,
    claim_for_comparison,
    still_valid,
)
from arfftools.study.storage.folder import SUMMARY, TRIALS, Folder, opened
from arfftools.support.allow import Allowed, allowed_kinds, allowing
from arfftools.support.checks import whole_number
from arfftools.support.errors import DataError, OptionError, counted, warn

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DEFAULT_FOLDS = 10


class Comparison(ComparisonFindings):
    """What `compare` gives. It prints as the command's report, and has the fields of its JSON.

    Attributes:
        cells: A `Cell` for each recipe, for each data set in turn.
        classes: By data set, the name of the class that was scored.
        conditions: By data set, what shaped its scores, such as an id that became the group.
    """

    def __repr__(self) -> str:
        return comparison_text(self)

    def plot(self) -> "Figure":
        """Draw each recipe's mean and standard deviation on each data set."""
        from arfftools.study.reporting.comparison_plot import comparison_plot

        return comparison_plot(self)


def compare(
    datasets: Mapping[str, Dataset],
    recipes: Candidates | None = None,
    *,
    classifiers: Candidates | None = None,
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
    expand: bool = False,
    allow: Allowed = (),
) -> Comparison:
    """Score each recipe on each named data set, and test it against the first recipe.

    By default that is 10 repeats of 10 folds; repeat r has the seed `seed` + r - 1. `out_dir`,
    `jobs` and `scheduler` are as for `run_study`, and the rest as for `evaluate`.

    In Python:
        >>> radar = arfftools.read("ionosphere.arff")
        >>> comparison = arfftools.compare({"radar": radar}, ["j48", "zeror"], repeats=1, jobs=1)
        >>> [(cell.recipe, round(cell.mean, 1), cell.verdict) for cell in comparison.cells]
        [('j48', 91.5, None), ('zeror', 64.1, 'worse')]
    """
    if not isinstance(datasets, Mapping) or not datasets:
        raise OptionError("compare takes data sets by name, such as {'iris': data}")
    if folds is not None:
        folds = whole_number(folds, "--folds", least=2)
    elif split is None and test_rows is None:
        folds = DEFAULT_FOLDS
    splitter = Splitter(
        split=split,
        test_rows=test_rows,
        folds=folds,
        repeats=resolved_repeats(repeats, time),
        seed=seed,
        group=group,
        time=time,
    )
    scorer = Scorer(metric=metric, positive=positive, error_costs=error_costs)
    named = named_recipes(classifiers, recipes, expand=expand)
    with allowing(allow):
        usable, unusable = prepare_each(datasets, named, splitter, scorer, regression)
        first_job = next(iter(usable.values()))
        scorer = first_job.scorer
        texts = [str(recipe) for recipe in first_job.recipes]
        split_settings = _split_settings(splitter)
        with workers_for(jobs, scheduler) as workers, opened(out_dir, COMPARISON_FOLDER) as folder:
            stored = claim_for_comparison(folder, usable, split_settings)
            scores, failures = _run_lacking(usable, stored, workers, folder)
            for name, error in unusable.items():
                failures += [Failure(name, text, str(error)) for text in texts]
            cells = _table(list(datasets), texts, scores, failures, splitter, scorer)
            folder.write_table(TRIALS, FoldScore._fields, scores)
            folder.write_table(SUMMARY, Cell._fields, cells)
        comparison = Comparison(
            **split_settings,
            metric=scorer.metric,
            repeats=int(splitter.repeats or 1),
            recipes=texts,
            cells=cells,
            positive=scorer.positive,
            error_costs=scorer.error_costs,
            regression=regression,
            classes={name: job.data.schema.class_name for name, job in usable.items()},
            conditions={name: job.conditions for name, job in usable.items()},
            allowed=list(allowed_kinds()),
            splitter=splitter,
            scorer=scorer,
            short_names=short_names(first_job.recipes),
        )
    _report_gaps(comparison)
    return comparison


def _split_settings(splitter: Splitter) -> dict[str, Any]:
    """Give the settings that are fixed for the life of a folder, in the form that it keeps."""
    return {
        "folds": splitter.folds,
        "seed": int(splitter.seed),
        "split": None if splitter.split is None else percent_text(splitter.split),
        "test_rows": None if splitter.test_rows is None else int(splitter.test_rows),
        "group": splitter.group,
        "time": splitter.time,
    }


def _run_lacking(
    usable: Mapping[str, Job], stored: list[FoldScore], workers: Workers, folder: Folder
) -> tuple[list[FoldScore], list[Failure]]:
    """Run the scores that the folder lacks. Give all its scores, and the failures."""
    planned = sum(
        len(job.recipes) * (job.splitter.repeats or 1) * (job.splitter.folds or 1)
        for job in usable.values()
    )
    require_few_enough(planned)
    scores = {score.key: score for score in stored}
    valid: set[FoldKey] = set()
    for name, job in usable.items():
        valid |= still_valid(list(scores.values()), name, job)
        for recipe in job.recipes:
            recipe.preload()  # once, for forked workers to share
    tasks, to_run = fold_tasks(usable, valid)
    batches = workers([job.data for job in usable.values()], tasks)
    failures = []
    for outcome in gather(batches, folder, to_run=to_run, reused=planned - to_run):
        if isinstance(outcome, Failure):
            failures.append(outcome)
        else:
            scores[outcome.key] = outcome
    return [scores[key] for key in sorted(scores)], sorted(failures)


def _table(
    names: Sequence[str],
    recipes: Sequence[str],
    scores: Sequence[FoldScore],
    failures: Sequence[Failure],
    splitter: Splitter,
    scorer: Scorer,
) -> list[Cell]:
    """Make the cells, from those of the folder's `scores` that this run asked for."""
    metric = metric_key(scorer)
    repeats = splitter.repeats or 1
    asked_for = defaultdict(list)
    for score in scores:
        if score.metric == metric and score.repeat <= repeats and score.recipe in recipes:
            asked_for[score.data].append(score)
    cells = []
    for name in names:
        errors = {failure.recipe: failure.cause for failure in failures if failure.data == name}
        cells += cells_of(name, recipes, asked_for[name], errors, splitter, scorer)
    return cells


def _report_gaps(comparison: Comparison) -> None:
    if all(cell.error for cell in comparison.cells):
        raise DataError(str(comparison.cells[0].error), comparison.cells[0].data)
    fold_count = (comparison.folds or 1) * comparison.repeats
    for name, cells in comparison.cells_by_data().items():
        recipes_by_error = defaultdict(list)
        for cell in cells:
            if cell.error:
                recipes_by_error[cell.error].append(cell.recipe)
        for error, recipes in recipes_by_error.items():
            warn(f"{name}: no score for {', '.join(recipes)}: {error}")
        scored_folds = max(cell.trials for cell in cells)
        if scored_folds < fold_count and not all(cell.error for cell in cells):
            warn(
                f"{name}: the test rows of {counted(fold_count - scored_folds, 'fold')} lack a "
                f"class, so no recipe has a {comparison.scorer.measure.title} there"
            )
