"""From the trials to advice: how few dimensions each method needs, and the one reduction to use."""

import itertools
import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from arfftools.meta.choose import Choose
from arfftools.recipes.parser import steps_of
from arfftools.recipes.pipeline import Pipeline
from arfftools.recipes.syntax import Stage
from arfftools.scoring.uncertainty import CONFIDENCE, margin
from arfftools.study.plan import Plan
from arfftools.study.reductions import method_stages
from arfftools.study.summary import Baseline, SplitKey, SummaryRow, by_cell, distinct_rows
from arfftools.study.trials import Trial
from arfftools.support.options import given_options

_ROUNDING = 1e-9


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


class Adviser:
    """Tests each row of the summary against the unreduced data, and against the baseline."""

    def __init__(
        self, trials: Sequence[Trial], summary: Sequence[SummaryRow], plan: Plan, baseline: Baseline
    ) -> None:
        self._plan = plan
        self._baseline = baseline
        self._cells = by_cell(trials)
        self._reduced_rows = [row for row in distinct_rows(summary) if row.dim]
        self._test_rows = trials[0].test_rows
        self._test_ratio = trials[0].test_rows / trials[0].train_rows
        # A loss of exactly the tolerance must not fail by rounding.
        self._tolerance = plan.tolerance(baseline.mean(plan.metric.field)) * (1 + _ROUNDING)
        if plan.metric.is_higher_better:
            self._tolerance += _ROUNDING
        self._useful_rows = [row for row in self._reduced_rows if self._beats_baseline(row)]

    def answers(self) -> list[Answer]:
        """Answer for each classifier and method, unless the metric is never defined for them."""
        pairs = itertools.product(self._plan.classifiers, self._plan.methods)
        answers = (self._answer(classifier, method) for classifier, method in pairs)
        return [answer for answer in answers if answer]

    def best(self) -> Best | None:
        """Pick the reduction to recommend, of no more columns than the data has.

        Those that lose at most the tolerance come first, if there are any. Of them it is the
        smallest whose score is within the tolerance of the highest.
        """
        candidates = [row for row in self._useful_rows if row.dim_used <= self._plan.width]
        if not candidates or self._plan.split_count < 2:
            return None
        if tolerable := [row for row in candidates if self._is_tolerable(self._loss(row))]:
            candidates = tolerable
        highest = max(map(self._merit, candidates))
        near_highest = [row for row in candidates if highest - self._merit(row) <= self._tolerance]
        chosen = min(near_highest, key=lambda row: (row.dim_used, -self._merit(row)))
        return Best(
            method=chosen.method,
            dim=chosen.dim_used,
            classifier=chosen.classifier,
            recipe=self._whole_recipe(chosen),
            score=chosen.score or 0.0,
            loss=self._loss(chosen),
        )

    def _answer(self, classifier: str, method: str) -> Answer | None:
        losses = []
        tolerable = []  # from the smallest dimension up, as the rows are
        for row in self._reduced_rows:
            if row.method != method or row.classifier != classifier:
                continue
            if loss := self._loss(row):
                losses.append(loss)
                if row in self._useful_rows and self._is_tolerable(loss):
                    tolerable.append(loss)
        if not losses:
            return None
        confirmed_dims = [loss.dim for loss in tolerable if self._is_confirmed(loss)]
        chosen = tolerable[0] if tolerable else min(losses, key=lambda loss: loss.points)
        if chosen.high is None:
            verdict = "too-few-splits"
        elif not tolerable:
            verdict = "none"
        elif self._is_confirmed(chosen):
            verdict = "confirmed"
        else:
            verdict = "likely"
        return Answer(
            classifier=classifier,
            method=method,
            verdict=verdict,
            dim=chosen.dim if tolerable else None,
            confirmed_dim=min(confirmed_dims, default=None),
            loss=chosen,
        )

    def _merit(self, row: SummaryRow) -> float:
        return self._plan.scorer.merit(row.score or 0)

    def _is_tolerable(self, loss: Loss | None) -> bool:
        return loss is not None and loss.points <= self._tolerance

    def _is_confirmed(self, loss: Loss) -> bool:
        return loss.high is not None and loss.high <= self._tolerance

    def _whole_recipe(self, row: SummaryRow) -> str:
        settings = self._plan.settings
        classifier = self._plan.classifiers[row.classifier]
        stages = [Stage.of(step) for step in self._plan.ahead]
        stages += method_stages(settings, row.method, row.dim_used, settings.seed, classifier)
        model = classifier.steps[-1]
        if isinstance(model, Choose) and model.is_implied and settings.metric != "percent":
            # The study tuned the braces by its metric, and `train` must do the same.
            stages.append(Stage.of(Choose(**given_options(self._plan.scorer))))
        return str(Pipeline(steps_of(tuple(stages))))

    def _loss(self, row: SummaryRow) -> Loss | None:
        field = self._plan.metric.field
        unreduced = row._replace(method=self._plan.unreduced_for(row.method), dim=None)
        losses = self._leads(self._by_split(unreduced, field), self._by_split(row, field))
        if not losses:
            return None
        mean = statistics.fmean(losses) + 0.0  # no negative zero
        if len(losses) < 2:
            return Loss(row.dim_used, mean, None, None)
        half_width = margin(losses, self._test_ratio, (1 + CONFIDENCE) / 2)
        return Loss(row.dim_used, mean, mean - half_width, mean + half_width)

    def _beats_baseline(self, row: SummaryRow) -> bool:
        scored_splits = len(self._by_split(row, self._plan.metric.field))
        if scored_splits < min(2, self._plan.split_count):
            return False
        field = self._field_against_baseline()
        gains = self._leads(self._by_split(row, field), self._baseline.by_split(field))
        if not gains:
            return False
        needed = margin(gains, self._test_ratio, CONFIDENCE) if len(gains) > 1 else 0
        return statistics.fmean(gains) > needed and self._is_past_chance(row)

    def _field_against_baseline(self) -> str:
        """Name the metric's field, or a related one where the majority guess has no such figure."""
        field = self._plan.metric.field
        if field == "mcc":
            return "kappa"
        if field in ("f_measure", "precision"):
            # Finding one rare class may well cost percent correct.
            return "kappa" if self._plan.scorer.positive else "percent_correct"
        return field

    def _is_past_chance(self, row: SummaryRow) -> bool:
        """Test that its kappa or correlation is above 0: one-sided, with Bonferroni's correction.

        The metric cannot tell: on noise, even a coin has a higher macro-F than the majority guess.
        Kappa and correlation are then about 0, with a variance of at most 1 / rows.
        """
        field = "correlation" if self._plan.settings.regression else "kappa"
        agreement = statistics.fmean(self._by_split(row, field).values() or [0])
        variance = min(1, 1 / self._plan.split_count + self._test_ratio) / self._test_rows
        significance = (1 - CONFIDENCE) / len(self._reduced_rows)
        critical_z = statistics.NormalDist().inv_cdf(1 - significance)
        return agreement > critical_z * math.sqrt(variance)

    def _by_split(self, row: SummaryRow, field: str) -> dict[SplitKey, float]:
        """Average the runs on each split, since they are not independent."""
        runs = defaultdict(list)
        for trial in self._cells[row.method, row.dim, row.classifier]:
            runs[trial.repeat, trial.fold].append(getattr(trial, field))
        return {
            split: statistics.fmean(figures)
            for split, figures in runs.items()
            if None not in figures
        }

    def _leads(self, first: dict[SplitKey, float], second: dict[SplitKey, float]) -> list[float]:
        """Measure how much better `first` is than `second`, on each split that both have."""
        merit = self._plan.scorer.merit
        return [merit(first[split] - second[split]) for split in first if split in second]
