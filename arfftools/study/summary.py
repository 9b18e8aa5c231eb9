"""Means of the trials for each method, dimension and classifier; and the types of the advice."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from arfftools.data.core.dataset import Dataset, with_values
from arfftools.data.core.labels import class_values
from arfftools.evaluation.metrics import METRICS, scorer_of
from arfftools.evaluation.scoring import score_split
from arfftools.evaluation.uncertainty import mean_of, sd_of
from arfftools.recipes.pipeline import Pipeline
from arfftools.study.settings import StudySettings, splitter_of
from arfftools.study.trials import Trial

SplitKey = tuple[int, int | None]  # the repeat and the fold
Cells = dict[tuple[str, int | None, str], list[Trial]]


class SummaryRow(NamedTuple):
    """A line of summary.csv. `mean` to `max` are of percent correct, whatever the `metric`.

    `score` to `score_max` are of the metric, and `baseline` is what the majority guess scores.
    `columns` is the most that any split really used. The rest are means.
    """

    method: str
    dim: int | None
    classifier: str
    trials: int
    mean: float | None
    sd: float | None
    min: float | None
    max: float | None
    f_measure: float | None
    retained_percent: float | None
    support_vectors: float | None
    support_vectors_sd: float | None
    reduce_seconds: float
    train_seconds: float
    test_seconds: float
    pca_rp_time_ratio: float | None
    columns: int | None = None
    metric: str = "percent"
    score: float | None = None
    score_sd: float | None = None
    score_min: float | None = None
    score_max: float | None = None
    baseline: float | None = None


class Loss(NamedTuple):
    """How much of the metric is lost against the unreduced data, with a 95% interval."""

    dim: int
    points: float
    low: float | None
    high: float | None


class Answer(NamedTuple):
    """`dim` is the smallest that loses at most the tolerance and beats the guess, or None.

    `loss` is that dimension's, or else the least. `confirmed_dim` is the smallest whose whole
    interval is within the tolerance. `verdict` is confirmed, likely, none or too-few-splits.
    """

    classifier: str
    method: str
    verdict: str
    dim: int | None
    confirmed_dim: int | None
    loss: Loss


class Best(NamedTuple):
    """The reduction to use. `recipe` builds it, and `score` is its mean of the metric."""

    method: str
    dim: int
    classifier: str
    recipe: str
    score: float
    loss: Loss | None


class Baseline:
    """What always guessing the majority class, or the mean, scores on each split of a study.

    It costs next to nothing, so it is computed on every run and is not stored as a trial.
    """

    def __init__(self, data: Dataset, settings: StudySettings) -> None:
        assert data.schema.class_index is not None
        schema = data.schema.only_columns([data.schema.class_index])
        classes = with_values(data, schema, class_values(data)[:, None])
        self._figures: dict[SplitKey, dict[str, Any]] = {}
        splitter, guess = splitter_of(settings), Pipeline.parse("zeror")
        for split in splitter.splits(data):
            (outcome,) = score_split([guess], classes, splitter, split)
            found = scorer_of(settings).baseline_figures(outcome.tested, outcome.tested.priors)
            self._figures[split[:2]] = {m.field: found.get(m.field) for m in METRICS.values()}

    def by_split(self, field: str) -> dict[SplitKey, float]:
        """The figure `field` on each split where it is defined."""
        return {split: own[field] for split, own in self._figures.items() if own[field] is not None}

    def mean(self, field: str) -> float | None:
        return mean_of(self.by_split(field).values())


def summarize(trials: Sequence[Trial], metric: str, baseline: Baseline) -> list[SummaryRow]:
    cells = by_cell(trials)
    reduce_seconds = {
        cell: statistics.fmean(t.reduce_seconds for t in cells[cell]) for cell in cells
    }
    rows = []
    for (method, dim, classifier), group in cells.items():
        pca, rp = (reduce_seconds.get((name, dim, classifier)) for name in ("pca", "rp"))
        score, score_sd, score_min, score_max = _spread(group, METRICS[metric].field)
        rows.append(
            SummaryRow(
                *(method, dim, classifier, len(group)),
                *_spread(group, "percent_correct"),
                f_measure=mean_of(trial.f_measure for trial in group),
                retained_percent=mean_of(trial.retained_percent for trial in group),
                support_vectors=mean_of(trial.support_vectors for trial in group),
                support_vectors_sd=sd_of(trial.support_vectors for trial in group),
                reduce_seconds=reduce_seconds[method, dim, classifier],
                train_seconds=statistics.fmean(trial.train_seconds for trial in group),
                test_seconds=statistics.fmean(trial.test_seconds for trial in group),
                pca_rp_time_ratio=pca / rp if pca and rp and method in ("pca", "rp") else None,
                columns=max(trial.columns or 0 for trial in group) or None,
                metric=metric,
                score=score,
                score_sd=score_sd,
                score_min=score_min,
                score_max=score_max,
                baseline=baseline.mean(METRICS[metric].field),
            )
        )
    return rows


def dim_used(row: SummaryRow) -> int:
    """The columns that the row really had: `dim`, or fewer if the data has no more to give."""
    return min(row.dim or 0, row.columns or 0)


def distinct_rows(summary: Sequence[SummaryRow]) -> list[SummaryRow]:
    """Of the rows of one method and classifier that have the same `dim_used`, only the first."""
    first: dict[tuple[str, int, str], SummaryRow] = {}
    for row in summary:
        first.setdefault((row.method, dim_used(row), row.classifier), row)
    return list(first.values())


def by_cell(trials: Sequence[Trial]) -> Cells:
    cells = defaultdict(list)
    for trial in trials:
        cells[trial.method, trial.dim, trial.classifier].append(trial)
    return dict(cells)


def _spread(
    trials: Sequence[Trial], field: str
) -> tuple[float | None, float | None, float | None, float | None]:
    known = [figure for trial in trials if (figure := getattr(trial, field)) is not None]
    return mean_of(known), sd_of(known), min(known, default=None), max(known, default=None)
