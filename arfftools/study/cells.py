"""What a comparison found: a cell for each data set and recipe, tested against the first recipe."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from arfftools.data.core.roles import NO_COLUMN
from arfftools.scoring.conditions import Conditions
from arfftools.scoring.metrics import Scorer
from arfftools.scoring.splits import Splitter
from arfftools.scoring.uncertainty import CONFIDENCE, mean_of, paired_p_value, sd_of
from arfftools.study.folds import FoldScore

_NOT_IN_JSON = ("splitter", "scorer", "short_names")


class Cell(NamedTuple):
    """One recipe on one data set. `trials` counts the folds that have a score.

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


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ComparisonFindings:
    """The fields of a `Comparison`."""

    metric: str | None
    folds: int | None
    repeats: int
    seed: int
    recipes: list[str]
    cells: list[Cell]
    split: str | None
    test_rows: int | None
    group: str | None
    time: str | None
    positive: str | None
    error_costs: str | None
    regression: bool
    classes: dict[str, str]
    conditions: dict[str, Conditions]
    allowed: list[str]
    splitter: Splitter
    scorer: Scorer
    short_names: list[str]  # of the recipes

    def cells_by_data(self) -> dict[str, list[Cell]]:
        """Give the rows of the table: for each data set, the cell of each recipe."""
        rows: dict[str, list[Cell]] = {}
        for cell in self.cells:
            rows.setdefault(cell.data, []).append(cell)
        return rows

    def to_dict(self) -> dict[str, Any]:
        """Give what ``compare --json`` prints."""
        names = [field.name for field in fields(self) if field.name not in _NOT_IN_JSON]
        report = {name: getattr(self, name) for name in names}
        report["cells"] = [cell._asdict() for cell in self.cells]
        report["conditions"] = {name: held.to_dict() for name, held in self.conditions.items()}
        return report


def cells_of(
    data_name: str,
    recipes: Sequence[str],
    scores: Sequence[FoldScore],
    errors: Mapping[str, str],
    splitter: Splitter,
    scorer: Scorer,
) -> list[Cell]:
    """Make one data set's row of the table, from its `scores` and its `errors` by recipe."""
    by_fold: dict[str, dict[tuple[int, int], float]] = {recipe: {} for recipe in recipes}
    for score in scores:
        if score.score is not None and score.recipe not in errors:
            by_fold[score.recipe][score.repeat, score.fold] = score.score
    first_scores = by_fold[recipes[0]]
    cells = []
    for recipe, recipe_scores in by_fold.items():
        cell = Cell(
            data=data_name,
            recipe=recipe,
            mean=mean_of(recipe_scores.values()),
            sd=sd_of(recipe_scores.values()),
            trials=len(recipe_scores),
            error=errors.get(recipe),
        )
        shared_folds = [fold for fold in recipe_scores if fold in first_scores]
        if recipe != recipes[0] and len(shared_folds) > 1:
            differences = [recipe_scores[fold] - first_scores[fold] for fold in shared_folds]
            p_value = paired_p_value(differences, _test_ratio(scores, splitter))
            gain = scorer.merit(statistics.fmean(differences))
            cell = cell._replace(p_value=p_value, verdict=_verdict(p_value, gain))
        cells.append(cell)
    return cells


def _test_ratio(scores: Sequence[FoldScore], splitter: Splitter) -> float:
    """Divide the test rows by the training rows."""
    if splitter.folds and splitter.time in (None, NO_COLUMN):
        return 1 / (splitter.folds - 1)
    return sum(score.test_rows for score in scores) / sum(score.train_rows for score in scores)


def _verdict(p_value: float, gain: float) -> str:
    if p_value > 1 - CONFIDENCE:
        return "same"
    return "better" if gain > 0 else "worse"
