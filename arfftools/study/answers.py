"""From the trials to advice: how few dimensions each method needs, and the one reduction to use."""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence

from arfftools.evaluation.metrics import Metric, scorer_of
from arfftools.evaluation.uncertainty import CONFIDENCE, margin
from arfftools.recipes.pipeline import Pipeline
from arfftools.study.settings import StudySettings, method_recipe, method_scaling, unreduced_names
from arfftools.study.summary import (
    Answer,
    Baseline,
    Best,
    Loss,
    SplitKey,
    SummaryRow,
    by_cell,
    dim_used,
    distinct_rows,
)
from arfftools.study.trials import Trial

_ROUNDING = 1e-9
_POINT = 0.01
# These are undefined for the majority guess, so it is compared by a related figure.
_BASELINE_FIELDS = {"f_measure": "percent_correct", "precision": "percent_correct", "mcc": "kappa"}


def metric_of(settings: StudySettings) -> Metric:
    return scorer_of(settings).measure


def tolerance_of(settings: StudySettings, baseline: float | None) -> float:
    """In the metric's units. A point is 1% of a perfect score, or of the baseline's error."""
    metric = metric_of(settings)
    if not metric.is_higher_better:
        return settings.tolerance * _POINT * (baseline or 0)
    return settings.tolerance * (1 if metric.field == "percent_correct" else _POINT)


class Adviser:
    """Tests each row of the summary against the unreduced data, and against the baseline."""

    def __init__(
        self,
        trials: Sequence[Trial],
        summary: Sequence[SummaryRow],
        settings: StudySettings,
        baseline: Baseline,
    ) -> None:
        self._settings, self._baseline, self._metric = settings, baseline, metric_of(settings)
        self._merit = scorer_of(settings).merit
        self._cells = by_cell(trials)
        self._rows = [row for row in distinct_rows(summary) if row.dim]
        names = unreduced_names(settings)
        self._unreduced = {m: names[method_scaling(settings, m)] for m in settings.methods}
        tolerance = tolerance_of(settings, baseline.mean(self._metric.field))
        self._tolerance = tolerance * (1 + _ROUNDING)
        self._tolerance += _ROUNDING if self._metric.is_higher_better else 0
        self._test_rows = trials[0].test_rows
        self._test_ratio = trials[0].test_rows / trials[0].train_rows
        self._splits = settings.repeats * (settings.folds or 1)
        self._useful = [row for row in self._rows if self._beats_baseline(row)]

    def answers(self) -> list[Answer]:
        """For each classifier and method, unless the metric is undefined for them throughout."""
        found = (
            self._answer(classifier, method)
            for classifier in self._settings.classifiers
            for method in self._settings.methods
        )
        return [answer for answer in found if answer]

    def best(self, width: int) -> Best | None:
        """The reduction to recommend, of at most `width` columns.

        Those that lose at most the tolerance come first, if there are any. Of them it is the
        smallest whose score is within the tolerance of the highest.
        """
        rows = [row for row in self._useful if dim_used(row) <= width]
        if not rows or self._splits < 2:
            return None
        losses = ((row, self._loss(row)) for row in rows)
        rows = [row for row, loss in losses if loss and loss.points <= self._tolerance] or rows
        highest = max(self._merit(row.score or 0) for row in rows)
        near = [row for row in rows if highest - self._merit(row.score or 0) <= self._tolerance]
        row = min(near, key=lambda row: (dim_used(row), -self._merit(row.score or 0)))
        settings, dim = self._settings, dim_used(row)
        own = method_recipe(settings, row.method, dim, settings.seed, row.classifier)
        text = f"{settings.recipe} | {own}" if settings.recipe else own
        recipe = str(Pipeline.parse(text, settings.encoding or "utf-8"))
        return Best(row.method, dim, row.classifier, recipe, row.score or 0.0, self._loss(row))

    def _answer(self, classifier: str, method: str) -> Answer | None:
        rows = [row for row in self._rows if (row.method, row.classifier) == (method, classifier)]
        losses = {row: loss for row in rows if (loss := self._loss(row))}
        if not losses:
            return None
        useful = [loss for row, loss in losses.items() if row in self._useful]
        within = [loss for loss in useful if loss.points <= self._tolerance]
        confirmed = [
            loss.dim for loss in within if loss.high is not None and loss.high <= self._tolerance
        ]
        chosen = within[0] if within else min(losses.values(), key=lambda loss: loss.points)
        if chosen.high is None:
            verdict = "too-few-splits"
        else:
            verdict = "none" if not within else "confirmed" if chosen.dim in confirmed else "likely"
        dim = chosen.dim if within else None
        return Answer(classifier, method, verdict, dim, min(confirmed, default=None), chosen)

    def _loss(self, row: SummaryRow) -> Loss | None:
        unreduced = row._replace(method=self._unreduced[row.method], dim=None)
        field = self._metric.field
        differences = _differences(self._by_split(unreduced, field), self._by_split(row, field))
        losses = list(map(self._merit, differences))
        if not losses:
            return None
        mean = statistics.fmean(losses) + 0.0  # no negative zero
        if len(losses) < 2:
            return Loss(dim_used(row), mean, None, None)
        half_width = margin(losses, self._test_ratio, (1 + CONFIDENCE) / 2)
        return Loss(dim_used(row), mean, mean - half_width, mean + half_width)

    def _beats_baseline(self, row: SummaryRow) -> bool:
        # The splits that give no figure are the poor ones, so the mean of the rest is too high.
        if len(self._by_split(row, self._metric.field)) < self._splits:
            return False
        field = _BASELINE_FIELDS.get(self._metric.field, self._metric.field)
        if field == "percent_correct" != self._metric.field and self._settings.positive:
            field = "kappa"  # finding a rare class may well cost percent correct
        differences = _differences(self._by_split(row, field), self._baseline.by_split(field))
        gains = list(map(self._merit, differences))
        needed = margin(gains, self._test_ratio, CONFIDENCE) if len(gains) > 1 else 0
        return statistics.fmean(gains or [0]) > needed and self._is_past_chance(row)

    def _is_past_chance(self, row: SummaryRow) -> bool:
        """True if its kappa or correlation is above 0, by a Bonferroni-corrected one-sided test.

        The metric cannot tell: on noise, even a coin has a higher macro-F than the majority guess.
        Kappa and correlation are then about 0, with a variance of at most 1 / rows.
        """
        field = "correlation" if self._settings.regression else "kappa"
        agreement = statistics.fmean(self._by_split(row, field).values() or [0])
        variance = min(1, 1 / self._splits + self._test_ratio) / self._test_rows
        critical_z = statistics.NormalDist().inv_cdf(1 - (1 - CONFIDENCE) / len(self._rows))
        return agreement > critical_z * math.sqrt(variance)

    def _by_split(self, row: SummaryRow, field: str) -> dict[SplitKey, float]:
        """The runs on one split are averaged: they are not independent."""
        runs = defaultdict(list)
        for trial in self._cells[row.method, row.dim, row.classifier]:
            runs[trial.repeat, trial.fold].append(getattr(trial, field))
        return {split: statistics.fmean(own) for split, own in runs.items() if None not in own}


def _differences(first: dict[SplitKey, float], second: dict[SplitKey, float]) -> list[float]:
    return [first[split] - second[split] for split in first if split in second]
