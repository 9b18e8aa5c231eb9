"""Scoring several labels at once, from the evaluation of each. The figures are scikit-learn's."""

import statistics
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from arfftools.data.core.matrix import Flags, Floats, ratio
from arfftools.scoring.results import Result, Scores

_PRESENT = ("1", "true", "yes")


def present_label(labels: Sequence[str]) -> str | None:
    """Name the value that says that a label is present. None unless there are two values."""
    if len(labels) != 2:
        return None
    return next((label for label in labels if label.lower() in _PRESENT), labels[-1])


def joined(per_label: dict[str, Scores]) -> Scores:
    """Join the labels' evaluations, which are of the same recipes on the same rows."""
    evaluations = list(per_label.values())
    by_recipe = zip(*(evaluation.results for evaluation in evaluations), strict=True)
    return replace(
        evaluations[0],
        results=[_joined_result(results, per_label) for results in by_recipe],
        baseline=_joined_result([evaluation.baseline for evaluation in evaluations], per_label),
        labels=tuple(per_label),
        class_name=",".join(per_label),
        actual=np.column_stack([evaluation.actual for evaluation in evaluations]),
        positive=None,
        per_label=per_label,
    )


def _joined_result(results: Sequence[Result], per_label: dict[str, Scores]) -> Result:
    predicted = np.column_stack([result.predicted for result in results])
    return Result(
        classifier=results[0].classifier,
        recipe=results[0].recipe,
        **_mean_figures(predicted, list(per_label.values())),
        train_seconds=sum(result.train_seconds for result in results),
        test_seconds=sum(result.test_seconds for result in results),
        predicted=predicted,
        probability=np.column_stack([result.probability for result in results]),
        probabilities=np.empty((len(predicted), 0)),
        per_label=dict(zip(per_label, results, strict=True)),
    )


def _mean_figures(predicted: Floats, evaluations: list[Scores]) -> dict[str, Any]:
    """Average the figures over the repeats. Numeric labels have none in common."""
    first = evaluations[0]
    actual = np.column_stack([evaluation.actual for evaluation in evaluations])
    if not all(evaluation.labels for evaluation in evaluations) or np.isnan(actual).all():
        return {}
    present = [e.labels.index(e.positive) for e in evaluations if e.positive is not None]
    by_repeat = []
    for repeat in range(1, first.repeats + 1):
        rows = first.repeat == repeat
        weights = first.weights[rows, None] * ~np.isnan(actual[rows])
        figures = _errors(predicted[rows] == actual[rows], weights)
        if len(present) == len(evaluations):
            figures |= _f_measures(actual[rows] == present, predicted[rows] == present, weights)
        by_repeat.append(figures)
    return {name: statistics.fmean(figures[name] for figures in by_repeat) for name in by_repeat[0]}


def _errors(is_right: Flags, weights: Floats) -> dict[str, float]:
    """Count the wrong cells, and the rows with none. A cell of unknown value has no weight."""
    row_weights = weights.max(axis=1)
    is_row_right = (is_right | (weights == 0)).all(axis=1)
    return {
        "hamming_loss": float((weights * ~is_right).sum() / weights.sum()),
        "exact_match": float(row_weights @ is_row_right / row_weights.sum()),
    }


def _f_measures(is_present: Flags, is_predicted: Flags, weights: Floats) -> dict[str, float]:
    """Give F over all cells, and its mean over the labels. Where it is undefined, it is 0."""
    twice_hits = 2 * (weights * (is_present & is_predicted)).sum(axis=0)
    sizes = (weights * is_present).sum(axis=0) + (weights * is_predicted).sum(axis=0)
    return {
        "micro_f": float(ratio(twice_hits.sum(), sizes.sum())),
        "macro_f": float(ratio(twice_hits, sizes).mean()),
    }
