"""One task of a comparison: some recipes, on some folds of one cross-validation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arfftools.data.dataset import Dataset
from arfftools.data.labels import class_values
from arfftools.evaluation.figures import one_figure
from arfftools.evaluation.metrics import METRICS
from arfftools.evaluation.scoring import Part, tested_on
from arfftools.evaluation.splits import fold_rows
from arfftools.recipes.pipeline import Pipeline, filters_of, is_regression
from arfftools.steps.base import unfitted
from arfftools.study.threads import on_one_thread
from arfftools.support.errors import ArffToolsError, silenced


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


@dataclass(frozen=True)
class CrossValidation:
    """`wanted` has the recipes to score on each fold."""

    name: str
    metric: str
    folds: int
    seed: int
    repeat: int
    wanted: Mapping[int, Sequence[Pipeline]]

    def __call__(self, data: Dataset) -> list[FoldScore | Failure]:
        steps = (step for own in self.wanted.values() for recipe in own for step in recipe.steps)
        classes, is_stratified = class_values(data), not is_regression(data)
        pairs = fold_rows(classes, self.folds, self.seed, stratify=is_stratified)
        found: list[FoldScore | Failure] = []
        with silenced(), on_one_thread(steps):
            for fold, (train, test) in enumerate(pairs, start=1):
                if fold in self.wanted:
                    part = Part(data.take(train), data.take(test), test)
                    found += [self._trial(recipe, fold, part) for recipe in self.wanted[fold]]
        return found

    def _trial(self, recipe: Pipeline, fold: int, part: Part) -> FoldScore | Failure:
        try:
            score = _score(recipe, part, METRICS[self.metric].field)
        except ArffToolsError as error:
            return Failure(self.name, str(recipe), str(error))
        sizes = (len(part.train), len(part.test))
        return FoldScore(self.name, str(recipe), self.metric, self.repeat, fold, *sizes, score)


def _score(recipe: Pipeline, part: Part, field: str) -> float | None:
    regression = is_regression(part.train)
    if filters_of(recipe):
        fitted = unfitted(recipe).fit(part.train, regression=regression)
        model, test = fitted.steps[-1], fitted.transform(part.test)
    else:
        model, test = unfitted(recipe.steps[-1]).fit(part.train, regression=regression), part.test
    outcome = tested_on(model, test, part.rows)
    return one_figure(outcome.tested, outcome.outputs, field)
