"""What the trials show: a line for each cell, and the answer to "how few dimensions?"."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from arfftools.study.settings import FULL, StudySettings
from arfftools.study.trials import Trial

CONFIDENCE = 0.95
_ROUNDING = 1e-9

_Cell = tuple[str, int | None, str]


class SummaryRow(NamedTuple):
    """A line of summary.csv. `mean` to `max` are of percent correct; the rest are means."""

    method: str
    dim: int | None
    classifier: str
    trials: int
    mean: float
    sd: float | None
    min: float
    max: float
    f_measure: float | None
    retained_percent: float | None
    support_vectors: float | None
    support_vectors_sd: float | None
    reduce_seconds: float
    train_seconds: float
    test_seconds: float
    pca_rp_time_ratio: float | None


class Loss(NamedTuple):
    """Points of percent correct lost against the unreduced data, with a 95% interval."""

    dim: int
    points: float
    low: float | None
    high: float | None


class Answer(NamedTuple):
    """`dim` is the smallest whose mean loss is within the tolerance, and None if there is none.

    `loss` is that dimension's, or else the least. `confirmed_dim` is the smallest whose whole
    interval is within the tolerance. `verdict` is confirmed, likely, none or too-few-splits.
    """

    classifier: str
    method: str
    verdict: str
    dim: int | None
    confirmed_dim: int | None
    loss: Loss


def summarize(trials: Sequence[Trial]) -> list[SummaryRow]:
    cells = _by_cell(trials)
    reduce_seconds = {
        cell: statistics.fmean(t.reduce_seconds for t in cells[cell]) for cell in cells
    }
    rows = []
    for (method, dim, classifier), group in cells.items():
        percents = [trial.percent_correct for trial in group]
        pca, rp = (reduce_seconds.get((name, dim, classifier)) for name in ("pca", "rp"))
        rows.append(
            SummaryRow(
                *(method, dim, classifier, len(group)),
                *(statistics.fmean(percents), _sd(percents), min(percents), max(percents)),
                f_measure=_mean(trial.f_measure for trial in group),
                retained_percent=_mean(trial.retained_percent for trial in group),
                support_vectors=_mean(trial.support_vectors for trial in group),
                support_vectors_sd=_sd(trial.support_vectors for trial in group),
                reduce_seconds=reduce_seconds[method, dim, classifier],
                train_seconds=statistics.fmean(trial.train_seconds for trial in group),
                test_seconds=statistics.fmean(trial.test_seconds for trial in group),
                pca_rp_time_ratio=pca / rp if pca and rp and method in ("pca", "rp") else None,
            )
        )
    return rows


def find_answers(trials: Sequence[Trial], settings: StudySettings) -> list[Answer]:
    cells = _by_cell(trials)
    return [
        _answer(
            classifier,
            method,
            [
                _loss(dim, cells[FULL, None, classifier], cells[method, dim, classifier])
                for dim in settings.dims or ()
            ],
            settings.tolerance + _ROUNDING,
        )
        for classifier in settings.classifiers
        for method in settings.methods
    ]


def _answer(classifier: str, method: str, losses: list[Loss], tolerance: float) -> Answer:
    within = [loss for loss in losses if loss.points <= tolerance]
    sure = [loss.dim for loss in within if loss.high is not None and loss.high <= tolerance]
    chosen = within[0] if within else min(losses, key=lambda loss: loss.points)
    if chosen.high is None:
        verdict = "too-few-splits"
    else:
        verdict = "none" if not within else "confirmed" if chosen.dim in sure else "likely"
    dim = chosen.dim if within else None
    return Answer(classifier, method, verdict, dim, min(sure, default=None), chosen)


def _loss(dim: int, full: list[Trial], reduced: list[Trial]) -> Loss:
    """Paired by split. The runs on one split are averaged first: they are not independent."""
    from scipy.special import stdtrit

    by_split = defaultdict(list)
    for trial in reduced:
        by_split[trial.repeat].append(trial.percent_correct)
    losses = [base.percent_correct - statistics.fmean(by_split[base.repeat]) for base in full]
    mean, count = statistics.fmean(losses), len(losses)
    if count < 2:
        return Loss(dim, mean, None, None)
    # Nadeau and Bengio: splits share rows, so the variance never falls below test/train of itself.
    overlap = full[0].test_rows / full[0].train_rows
    error = math.sqrt((1 / count + overlap) * statistics.variance(losses))
    margin = float(stdtrit(count - 1, (1 + CONFIDENCE) / 2)) * error
    return Loss(dim, mean, mean - margin, mean + margin)


def _by_cell(trials: Sequence[Trial]) -> dict[_Cell, list[Trial]]:
    cells = defaultdict(list)
    for trial in trials:
        cells[trial.method, trial.dim, trial.classifier].append(trial)
    return dict(cells)


def _mean(figures: Iterable[float | None]) -> float | None:
    """Over the trials where the figure is defined."""
    known = [figure for figure in figures if figure is not None]
    return statistics.fmean(known) if known else None


def _sd(figures: Iterable[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return statistics.stdev(known) if len(known) > 1 else None
