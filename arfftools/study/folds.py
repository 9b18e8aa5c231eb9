"""The tasks of a comparison: each scores some recipes on some folds of one repeat."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from arfftools.data.core.dataset import Dataset
from arfftools.evaluation.gate import Job
from arfftools.recipes.pipeline import Pipeline
from arfftools.scoring.metrics import Scorer
from arfftools.scoring.outcomes import score_split
from arfftools.scoring.splits import Split, Splitter
from arfftools.study.fold_figures import fold_score
from arfftools.study.running.tasks import Task
from arfftools.study.running.workers import on_one_thread
from arfftools.study.storage.migrations import COMPARISON_VERSION
from arfftools.support.allow import allowed_kinds, allowing
from arfftools.support.errors import ArffToolsError, silenced

_FEW_TASKS = 8  # fewer cross-validations than this are dealt out by the fold, to use every core


class FoldKey(NamedTuple):
    """The fields that tell one score from another."""

    data: str
    recipe: str
    metric: str
    repeat: int
    fold: int


class FoldScore(NamedTuple):
    """A line of a comparison's trials.csv. `version` is that of the format when it was run."""

    data: str
    recipe: str
    metric: str
    repeat: int  # from 1, like `fold`
    fold: int
    train_rows: int
    test_rows: int
    score: float | None
    version: int = COMPARISON_VERSION

    @property
    def key(self) -> FoldKey:
        return FoldKey(self.data, self.recipe, self.metric, self.repeat, self.fold)


class Failure(NamedTuple):
    """Stands for the score of a recipe that cannot take the data."""

    data: str
    recipe: str
    cause: str


class _Batch(NamedTuple):
    """What one task scores: for each of some folds of one repeat, some recipes."""

    data_name: str
    splitter: Splitter
    scorer: Scorer
    allowed: tuple[str, ...]
    repeat: int
    recipes_by_fold: dict[int, list[Pipeline]]


def metric_key(scorer: Scorer) -> str:
    """Name the score as trials.csv does: the metric, with any label or costs that shape it."""
    detail = scorer.error_costs if scorer.metric == "cost" else scorer.positive
    return " ".join(filter(None, [scorer.metric, detail]))


def fold_tasks(jobs: Mapping[str, Job], stored: Collection[FoldKey]) -> tuple[list[Task], int]:
    """Make the tasks for the scores that are not stored, and count those scores."""
    names = list(jobs)
    is_by_fold = sum(job.splitter.repeats or 1 for job in jobs.values()) < _FEW_TASKS
    # The largest data comes first, so that the workers end together.
    by_size = sorted(names, key=lambda name: -jobs[name].data.values.size)
    batches = [
        batch
        for name in by_size
        for batch in _lacking_batches(name, jobs[name], stored, is_by_fold)
    ]
    tasks = [Task(names.index(batch.data_name), partial(_score_batch, batch)) for batch in batches]
    count = sum(len(recipes) for batch in batches for recipes in batch.recipes_by_fold.values())
    return tasks, count


def _lacking_batches(
    name: str, job: Job, stored: Collection[FoldKey], is_by_fold: bool
) -> list[_Batch]:
    metric = metric_key(job.scorer)
    by_text = {str(recipe): recipe for recipe in job.recipes}
    batch_of = partial(_Batch, name, job.splitter, job.scorer, allowed_kinds())
    batches = []
    for repeat in range(1, (job.splitter.repeats or 1) + 1):
        lacking: dict[int, list[Pipeline]] = {}
        for fold in range(1, (job.splitter.folds or 1) + 1):
            for text, recipe in by_text.items():
                if FoldKey(name, text, metric, repeat, fold) not in stored:
                    lacking.setdefault(fold, []).append(recipe)
        if is_by_fold:
            batches += [batch_of(repeat, {fold: recipes}) for fold, recipes in lacking.items()]
        elif lacking:
            batches.append(batch_of(repeat, lacking))
    return batches


def _score_batch(batch: _Batch, data: Dataset) -> list[FoldScore | Failure]:
    every_recipe = [recipe for recipes in batch.recipes_by_fold.values() for recipe in recipes]
    scores = []
    with silenced(), allowing(batch.allowed), on_one_thread(every_recipe):
        for split in batch.splitter.splits(data, batch.repeat):
            if recipes := batch.recipes_by_fold.get(split.fold or 1):
                scores += _score_fold(batch, recipes, data, split)
    return scores


def _score_fold(
    batch: _Batch, recipes: Sequence[Pipeline], data: Dataset, split: Split
) -> list[FoldScore | Failure]:
    try:
        outcomes = score_split(recipes, data, batch.splitter, split)
        scores = [fold_score(outcome, batch.scorer) for outcome in outcomes]
    except ArffToolsError as error:
        if len(recipes) == 1:
            return [Failure(batch.data_name, str(recipes[0]), str(error))]
        # Each is tried alone, to find which of them fail.
        return [score for recipe in recipes for score in _score_fold(batch, [recipe], data, split)]
    return [
        FoldScore(
            data=batch.data_name,
            recipe=str(recipe),
            metric=metric_key(batch.scorer),
            repeat=batch.repeat,
            fold=split.fold or 1,
            train_rows=len(split.train),
            test_rows=len(split.test),
            score=score,
        )
        for recipe, score in zip(recipes, scores, strict=True)
    ]
