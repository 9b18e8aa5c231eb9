"""Means of a study's trials for each method, dimension and classifier; and of the guess."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from arfftools.data.core.dataset import Dataset, with_values
from arfftools.data.core.labels import class_values
from arfftools.recipes.pipeline import Pipeline
from arfftools.scoring.metrics import METRICS
from arfftools.scoring.outcomes import score_split
from arfftools.scoring.uncertainty import mean_of, sd_of
from arfftools.study.plan import Plan
from arfftools.study.trials import Trial

SplitKey = tuple[int, int | None]  # the repeat and the fold
CellKey = tuple[str, int | None, str]  # the method, the dimension and the classifier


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

    @property
    def dim_used(self) -> int:
        """Give `dim`, or fewer if the data has no more to give. It is 0 for unreduced data."""
        return min(self.dim or 0, self.columns or 0)


class Baseline:
    """What always guessing the majority class, or the mean, scores on each split of a study.

    It costs next to nothing, so it is computed on every run and is not stored as a trial.
    """

    def __init__(self, data: Dataset, plan: Plan) -> None:
        assert data.schema.class_index is not None
        schema = data.schema.only_columns([data.schema.class_index])
        class_only = with_values(data, schema, class_values(data)[:, None])
        guess = Pipeline.parse("zeror")
        self._figures: dict[SplitKey, dict[str, Any]] = {}
        for split in plan.splitter.splits(data):
            (outcome,) = score_split([guess], class_only, plan.splitter, split)
            figures = plan.scorer.baseline_figures(outcome.tested, outcome.tested.priors)
            self._figures[split.repeat, split.fold] = {
                metric.field: figures.get(metric.field) for metric in METRICS.values()
            }

    def by_split(self, field: str) -> dict[SplitKey, float]:
        """Give the figure `field` on each split where it is defined."""
        return {
            split: figures[field]
            for split, figures in self._figures.items()
            if figures[field] is not None
        }

    def mean(self, field: str) -> float | None:
        return mean_of(self.by_split(field).values())


def summarize(trials: Sequence[Trial], plan: Plan, baseline: Baseline) -> list[SummaryRow]:
    cells = by_cell(trials)
    reduce_seconds = {
        cell: statistics.fmean(trial.reduce_seconds for trial in cell_trials)
        for cell, cell_trials in cells.items()
    }
    baseline_score = baseline.mean(plan.metric.field)
    rows = []
    for cell, cell_trials in cells.items():
        method, dim, classifier = cell
        percents = _defined(cell_trials, "percent_correct")
        scores = _defined(cell_trials, plan.metric.field)
        support_vectors = _defined(cell_trials, "support_vectors")
        rows.append(
            SummaryRow(
                method=method,
                dim=dim,
                classifier=classifier,
                trials=len(cell_trials),
                mean=mean_of(percents),
                sd=sd_of(percents),
                min=min(percents, default=None),
                max=max(percents, default=None),
                f_measure=mean_of(trial.f_measure for trial in cell_trials),
                retained_percent=mean_of(trial.retained_percent for trial in cell_trials),
                support_vectors=mean_of(support_vectors),
                support_vectors_sd=sd_of(support_vectors),
                reduce_seconds=reduce_seconds[cell],
                train_seconds=statistics.fmean(trial.train_seconds for trial in cell_trials),
                test_seconds=statistics.fmean(trial.test_seconds for trial in cell_trials),
                pca_rp_time_ratio=_pca_rp_time_ratio(cell, reduce_seconds),
                columns=max(
                    (trial.columns for trial in cell_trials if trial.columns), default=None
                ),
                metric=plan.scorer.metric or "percent",
                score=mean_of(scores),
                score_sd=sd_of(scores),
                score_min=min(scores, default=None),
                score_max=max(scores, default=None),
                baseline=baseline_score,
            )
        )
    return rows


def distinct_rows(summary: Sequence[SummaryRow]) -> list[SummaryRow]:
    """Keep the first of the rows of one method and classifier that have the same `dim_used`."""
    first_rows: dict[CellKey, SummaryRow] = {}
    for row in summary:
        first_rows.setdefault((row.method, row.dim_used, row.classifier), row)
    return list(first_rows.values())


def by_cell(trials: Sequence[Trial]) -> dict[CellKey, list[Trial]]:
    cells = defaultdict(list)
    for trial in trials:
        cells[trial.method, trial.dim, trial.classifier].append(trial)
    return dict(cells)


def _defined(trials: Sequence[Trial], field: str) -> list[float]:
    figures = (getattr(trial, field) for trial in trials)
    return [figure for figure in figures if figure is not None]


def _pca_rp_time_ratio(cell: CellKey, reduce_seconds: dict[CellKey, float]) -> float | None:
    method, dim, classifier = cell
    pca_seconds = reduce_seconds.get(("pca", dim, classifier))
    rp_seconds = reduce_seconds.get(("rp", dim, classifier))
    if method in ("pca", "rp") and pca_seconds and rp_seconds:
        return pca_seconds / rp_seconds
    return None
