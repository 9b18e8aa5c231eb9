"""Weka's figures, from pooled predictions."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from arfftools.data.core.matrix import Flags, Floats, Indices
from arfftools.data.statistics.features import require_no_overflow
from arfftools.scoring.results import ClassScore, Tally, as_count
from arfftools.support.ordering import sum_in_order

_AVERAGED_OVER_CLASSES = ("precision", "recall", "f_measure", "auc", "prc", "mcc")
_ROUNDING = 1e-12


class Tested(NamedTuple):
    """The tested rows.

    `priors` is what ZeroR gave for each. `margins` ranks them for each label, where the
    classifier's outputs are only votes.
    """

    labels: Sequence[str]
    actual: Floats
    weights: Floats
    priors: Floats
    margins: Floats | None = None


class _ClassCounts(NamedTuple):
    """Sums of row weights, for one class against all the others."""

    hits: float
    actual: float
    predicted: float
    total: float


def figures(tested: Tested, outputs: Floats) -> dict[str, Any]:
    """Give the fields of a Result that follow from a classifier's outputs."""
    return _label_figures(tested, outputs) if tested.labels else _amount_figures(tested, outputs)


def percent_correct(tested: Tested, outputs: Floats) -> float | None:
    correct = tested.weights[likeliest(outputs) == tested.actual].sum()
    total = tested.weights[~np.isnan(tested.actual)].sum()
    return _ratio(100 * float(correct), float(total))


def likeliest(outputs: Floats) -> Indices:
    """Give the likeliest label's index, or -1 where none has any probability."""
    return np.where(outputs.max(axis=1) > 0, outputs.argmax(axis=1), -1)


def curve(scores: Floats, is_positive: Flags, weights: Floats) -> tuple[Floats, Floats]:
    """Give the weight of true and of false positives as the threshold falls through the scores."""
    order = np.argsort(-scores)
    ends_of_ties = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    true = np.cumsum((weights * is_positive)[order])[ends_of_ties]
    false = np.cumsum((weights * ~is_positive)[order])[ends_of_ties]
    return np.insert(true, 0, 0), np.insert(false, 0, 0)


def areas(true: Floats, false: Floats) -> tuple[float | None, float | None]:
    """Give the area under the ROC curve, with ties counting half, and under the PRC curve."""
    pairs_won = float(np.diff(false) @ (true[1:] + true[:-1])) / 2
    roc = _ratio(pairs_won, float(true[-1] * false[-1]))
    if not true[-1]:
        return roc, None
    precision = true[1:] / np.maximum(true[1:] + false[1:], np.finfo(float).tiny)
    # Added in Weka's order, so that a half in the last printed place rounds the same way.
    return roc, float(sum_in_order(np.diff(true / true[-1]) * precision))


def weighted_average(per_class: Sequence[ClassScore], tally: Tally, name: str) -> float | None:
    """Average a figure by class size. It is undefined if that of any class that occurs is."""
    sizes = tally.counts.sum(axis=1)
    values = [getattr(per_class[code], name) for code in tally.classes[sizes > 0]]
    if not values or None in values:
        return None
    return float(sum_in_order(sizes[sizes > 0] * values) / sizes.sum())


def _amount_figures(tested: Tested, outputs: Floats) -> dict[str, Any]:
    is_known = ~np.isnan(tested.actual)
    predicted = outputs[:, 0]
    correlation = _correlation(
        predicted[is_known], tested.actual[is_known], tested.weights[is_known]
    )
    return {
        "predicted": predicted,
        "probability": np.ones(len(outputs)),
        "probabilities": outputs[:, :0],
        "correlation": correlation,
        **_errors(tested, outputs, is_known),
    }


def _label_figures(tested: Tested, outputs: Floats) -> dict[str, Any]:
    is_known = ~np.isnan(tested.actual)
    predicted = likeliest(outputs)
    actual = tested.actual[is_known].astype(np.intp)
    weights = tested.weights[is_known]
    tally = _tally(actual, predicted[is_known], weights)
    correct = float(tally.counts.diagonal().sum())
    ranking = outputs if tested.margins is None else tested.margins
    per_class = _class_scores(tested.labels, tally, ranking[is_known], actual, weights)
    probabilities = outputs if tested.margins is None else np.full(outputs.shape, np.nan)
    fields: dict[str, Any] = {
        "predicted": predicted,
        "probability": probabilities.max(axis=1),
        "probabilities": probabilities,
        "margins": tested.margins,
        "correct": as_count(correct),
        "percent_correct": _ratio(100 * correct, float(weights.sum())),
        "per_class": per_class,
        "tally": tally,
    }
    if tally.counts.sum():
        fields["kappa"] = _kappa(tally)
        fields["macro_f"] = _macro_f(tally)
        for name in _AVERAGED_OVER_CLASSES:
            fields[name] = weighted_average(per_class, tally, name)
    if tested.margins is None:
        fields |= _errors(tested, outputs, is_known & (predicted >= 0))
    return fields


def _tally(actual: Indices, predicted: Indices, weights: Floats) -> Tally:
    is_classified = predicted >= 0
    classes = np.flatnonzero(np.bincount(np.concatenate([actual, predicted[is_classified]])))
    rows = np.searchsorted(classes, actual[is_classified])
    columns = np.searchsorted(classes, predicted[is_classified])
    counts = np.zeros((len(classes), len(classes)))
    np.add.at(counts, (rows, columns), weights[is_classified])
    return Tally(classes, counts)


def _kappa(tally: Tally) -> float:
    actual = tally.counts.sum(axis=1)
    predicted = tally.counts.sum(axis=0)
    total = float(actual.sum())
    agreement = float(tally.counts.diagonal().sum()) / total
    chance = float(actual @ predicted) / total**2
    return (agreement - chance) / (1 - chance) if chance < 1 else 1.0


def _macro_f(tally: Tally) -> float:
    """Average F plainly. A class that is never predicted counts as 0, so ignoring it cannot pay."""
    actual = tally.counts.sum(axis=1)
    predicted = tally.counts.sum(axis=0)
    occurs = actual > 0
    return float(np.mean(2 * tally.counts.diagonal()[occurs] / (actual + predicted)[occurs]))


def _class_scores(
    labels: Sequence[str], tally: Tally, ranking: Floats, actual: Indices, weights: Floats
) -> list[ClassScore]:
    actual_sums = tally.counts.sum(axis=1)
    predicted_sums = tally.counts.sum(axis=0)
    total = float(actual_sums.sum())
    scores = [ClassScore(label, false_positive_rate=_ratio(0, total)) for label in labels]
    for place, code in enumerate(tally.classes.tolist()):
        counts = _ClassCounts(
            hits=float(tally.counts[place, place]),
            actual=float(actual_sums[place]),
            predicted=float(predicted_sums[place]),
            total=total,
        )
        auc, prc = areas(*curve(ranking[:, code], actual == code, weights))
        scores[code] = _class_score(labels[code], counts)._replace(auc=auc, prc=prc)
    return scores


def _class_score(label: str, counts: _ClassCounts) -> ClassScore:
    hits, actual, predicted, total = counts
    actual_others = _rest(total, actual)
    predicted_others = _rest(total, predicted)
    spread = math.sqrt(actual * predicted * actual_others * predicted_others)
    return ClassScore(
        label,
        precision=_ratio(hits, predicted),
        recall=_ratio(hits, actual),
        f_measure=2 * hits / (actual + predicted) if actual and predicted else None,
        mcc=_ratio(hits * total - actual * predicted, spread),
        false_positive_rate=_ratio(predicted - hits, actual_others),
    )


def _rest(total: float, part: float) -> float:
    """Subtract, and give 0 where rounding has left a hair of weight."""
    return total - part if part < total * (1 - _ROUNDING) else 0


def _errors(tested: Tested, outputs: Floats, is_scored: Flags) -> dict[str, float | None]:
    if not tested.weights[is_scored].sum():
        return {}
    mae, rmse = _mean_errors(tested, outputs, is_scored)
    prior_mae, prior_rmse = _mean_errors(tested, tested.priors, is_scored)
    return {
        "mae": mae,
        "rmse": rmse,
        "relative_absolute_error": _ratio(100 * mae, prior_mae),
        "root_relative_squared_error": _ratio(100 * rmse, prior_rmse),
    }


def _mean_errors(tested: Tested, outputs: Floats, is_scored: Flags) -> tuple[float, float]:
    """Give the mean absolute error and the root mean squared error."""
    actual = tested.actual[is_scored]
    weights = tested.weights[is_scored]
    errors = outputs[is_scored]
    with np.errstate(over="ignore", invalid="ignore"):
        if tested.labels:
            errors[np.arange(len(errors)), actual.astype(np.intp)] -= 1
        else:
            errors -= actual[:, None]
        absolute = np.average(np.abs(errors).mean(axis=1), weights=weights)
        squared = np.average((errors**2).mean(axis=1), weights=weights)
    require_no_overflow(np.array([absolute, squared]))
    return float(absolute), math.sqrt(squared)


def _correlation(predicted: Floats, actual: Floats, weights: Floats) -> float | None:
    counts = weights > 0
    if not counts.any():
        return None
    predicted = predicted[counts]
    actual = actual[counts]
    if not (np.ptp(predicted) and np.ptp(actual)):
        return 0.0
    with np.errstate(over="ignore", invalid="ignore"):  # the errors report it
        scaled = [predicted / np.ptp(predicted), actual / np.ptp(actual)]
        covariances = np.cov(scaled, ddof=0, aweights=weights[counts])
    return float(covariances[0, 1] / math.sqrt(covariances[0, 0] * covariances[1, 1]))


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None
