"""The tasks of a comparison: each scores some recipes on some folds of one repeat."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

from arfftools.data.core.dataset import Dataset
from arfftools.evaluation.metrics import Scorer
from arfftools.evaluation.scoring import score_split
from arfftools.evaluation.splits import Split, Splitter
from arfftools.recipes.pipeline import Pipeline
from arfftools.study.running.workers import Task, on_one_thread
from arfftools.support.errors import ArffToolsError, silenced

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


def metric_key(scorer: Scorer) -> str:
    """What trials.csv calls the score: the metric, with any label or costs that it depends on."""
    detail = scorer.error_costs if scorer.metric == "cost" else scorer.positive
    return " ".join(filter(None, [scorer.metric, detail]))


def fold_tasks(
    datasets: Mapping[str, Dataset],
    recipes: Sequence[Pipeline],
    scorer: Scorer,
    splitter: Splitter,
    stored: Sequence[FoldScore],
) -> tuple[list[Task], int]:
    """The tasks for the scores that are not stored yet, and the number of those scores."""
    have = {(s.data, s.recipe, s.repeat, s.fold) for s in stored if s.metric == metric_key(scorer)}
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
        Task(names.index(name), partial(_score_folds, name, scorer, splitter, repeat, wanted))
        for (name, repeat, _), wanted in lacking.items()
    ]
    return tasks, sum(len(own) for wanted in lacking.values() for own in wanted.values())


def _score_folds(
    name: str,
    scorer: Scorer,
    splitter: Splitter,
    repeat: int,
    wanted: Mapping[int, Sequence[Pipeline]],
    data: Dataset,
) -> list[FoldScore | Failure]:
    """One task: score the `wanted` recipes on each of those folds of one repeat."""

    def scored(recipes: Sequence[Pipeline], split: Split) -> list[FoldScore | Failure]:
        place = (metric_key(scorer), repeat, split.fold or 1, len(split.train), len(split.test))
        try:
            outcomes = score_split(recipes, data, splitter, split)
            scores = [scorer.score(outcome.tested, outcome.outputs) for outcome in outcomes]
        except ArffToolsError as error:
            if len(recipes) > 1:  # find which of them fail
                return [found for recipe in recipes for found in scored([recipe], split)]
            return [Failure(name, str(recipes[0]), str(error))]
        pairs = zip(recipes, scores, strict=True)
        return [FoldScore(name, str(recipe), *place, score) for recipe, score in pairs]

    steps = (step for own in wanted.values() for recipe in own for step in recipe.steps)
    splits = (split for split in splitter.splits(data, repeat) if (split.fold or 1) in wanted)
    with silenced(), on_one_thread(steps):
        return [found for split in splits for found in scored(wanted[split.fold or 1], split)]
