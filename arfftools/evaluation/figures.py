"""Weka's figures, from pooled predictions."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from arfftools.data.core.matrix import Flags, Floats, Indices
from arfftools.data.statistics.features import require_no_overflow
from arfftools.evaluation.results import ClassScore, Tally, as_count
from arfftools.support.ordering import sum_in_order


class Tested(NamedTuple):
    """The tested rows. `priors` is what ZeroR gave for each."""

    labels: Sequence[str]
    actual: Floats
    weights: Floats
    priors: Floats


def figures(tested: Tested, outputs: Floats) -> dict[str, Any]:
    """The fields of a Result that follow from a classifier's outputs."""
    known = ~np.isnan(tested.actual)
    if not tested.labels:
        found: dict[str, Any] = {
            "predicted": outputs[:, 0],
            "probability": np.ones(len(outputs)),
            "probabilities": outputs[:, :0],
        }
        found["correlation"] = _correlation(*(a[known] for a in (outputs[:, 0], *tested[1:3])))
        return found | _errors(tested, outputs, known)
    best, predicted = outputs.max(axis=1), likeliest(outputs)
    found = {"predicted": predicted, "probability": best, "probabilities": outputs}
    found |= _label_figures(tested, outputs, predicted)
    return found | _errors(tested, outputs, known & (predicted >= 0))


def percent_correct(tested: Tested, outputs: Floats) -> float | None:
    hits = tested.weights[likeliest(outputs) == tested.actual]
    return _ratio(100 * float(hits.sum()), float(tested.weights[~np.isnan(tested.actual)].sum()))


def likeliest(outputs: Floats) -> Indices:
    """The likeliest label's index, or -1 where none has any probability."""
    return np.where(outputs.max(axis=1) > 0, outputs.argmax(axis=1), -1)


def curve(scores: Floats, is_positive: Flags, weights: Floats) -> tuple[Floats, Floats]:
    """The weight of true and of false positives as the threshold falls through the scores."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    true, false = (np.cumsum((weights * side)[order])[ends] for side in (is_positive, ~is_positive))
    return np.insert(true, 0, 0), np.insert(false, 0, 0)


def _label_figures(tested: Tested, outputs: Floats, predicted: Indices) -> dict[str, Any]:
    known = ~np.isnan(tested.actual)
    actual, weights = tested.actual[known].astype(np.intp), tested.weights[known]
    tally = _tally(actual, predicted[known], weights)
    hits, truths, guesses = tally.counts.diagonal(), tally.counts.sum(1), tally.counts.sum(0)
    total, correct = float(truths.sum()), float(hits.sum())
    per_class = [ClassScore(label, false_positive_rate=_ratio(0, total)) for label in tested.labels]
    for place, code in enumerate(tally.classes.tolist()):
        counts = (float(hits[place]), float(truths[place]), float(guesses[place]), total)
        both = areas(*curve(outputs[known, code], actual == code, weights))
        per_class[code] = _class_score(tested.labels[code], *counts, *both)
    found: dict[str, Any] = {
        "correct": as_count(correct),
        "percent_correct": _ratio(100 * correct, float(weights.sum())),
        "per_class": per_class,
        "tally": tally,
    }
    if not total:
        return found
    chance = float(truths @ guesses) / total**2
    found["kappa"] = (correct / total - chance) / (1 - chance) if chance < 1 else 1.0
    # A class that is never predicted counts as 0 here, so that ignoring it cannot pay.
    found["macro_f"] = float(np.mean(2 * hits[truths > 0] / (truths + guesses)[truths > 0]))
    for name in ("precision", "recall", "f_measure", "auc", "prc", "mcc"):
        found[name] = weighted_average(per_class, tally, name)
    return found


def weighted_average(per_class: Sequence[ClassScore], tally: Tally, name: str) -> float | None:
    """By class size. One undefined figure of a class that occurs leaves it undefined."""
    sizes = tally.counts.sum(axis=1)
    values = [getattr(per_class[code], name) for code in tally.classes[sizes > 0]]
    if not values or None in values:
        return None
    return float(sum_in_order(sizes[sizes > 0] * values) / sizes.sum())


def _tally(actual: Indices, predicted: Indices, weights: Floats) -> Tally:
    is_classified = predicted >= 0
    classes = np.flatnonzero(np.bincount(np.concatenate([actual, predicted[is_classified]])))
    places = tuple(np.searchsorted(classes, codes[is_classified]) for codes in (actual, predicted))
    counts = np.zeros((len(classes), len(classes)))
    np.add.at(counts, places, weights[is_classified])
    return Tally(classes, counts)


def _class_score(
    label: str,
    hits: float,
    truths: float,
    guesses: float,
    total: float,
    auc: float | None,
    prc: float | None,
) -> ClassScore:
    # Rounding can leave a hair of weight where there is none.
    others, unguessed = (
        total - part if part < total * (1 - 1e-12) else 0 for part in (truths, guesses)
    )
    return ClassScore(
        label,
        precision=_ratio(hits, guesses),
        recall=_ratio(hits, truths),
        f_measure=2 * hits / (truths + guesses) if truths and guesses else None,
        auc=auc,
        prc=prc,
        mcc=_ratio(
            hits * total - truths * guesses, math.sqrt(truths * guesses * others * unguessed)
        ),
        false_positive_rate=_ratio(guesses - hits, others),
    )


def areas(true: Floats, false: Floats) -> tuple[float | None, float | None]:
    """Under the ROC curve, with ties counting half; and under the precision-recall curve."""
    pairs_won = float(np.diff(false) @ (true[1:] + true[:-1])) / 2
    precision = true[1:] / np.maximum(true[1:] + false[1:], np.finfo(float).tiny)
    # Added in Weka's order, so that a half in the last printed place rounds the same way.
    prc = float(sum_in_order(np.diff(true / true[-1]) * precision)) if true[-1] else None
    return _ratio(pairs_won, float(true[-1] * false[-1])), prc


def _errors(tested: Tested, outputs: Floats, is_scored: Flags) -> dict[str, float | None]:
    actual, weights = tested.actual[is_scored], tested.weights[is_scored]
    if not weights.sum():
        return {}

    def mean_errors(given: Floats) -> tuple[float, float]:
        gaps = given[is_scored]
        with np.errstate(over="ignore", invalid="ignore"):
            if tested.labels:
                gaps[np.arange(len(gaps)), actual.astype(np.intp)] -= 1
            else:
                gaps -= actual[:, None]
            means = [np.average(e.mean(axis=1), weights=weights) for e in (np.abs(gaps), gaps**2)]
        require_no_overflow(np.array(means))
        return float(means[0]), math.sqrt(means[1])

    (mae, rmse), (prior_mae, prior_rmse) = mean_errors(outputs), mean_errors(tested.priors)
    return {
        "mae": mae,
        "rmse": rmse,
        "relative_absolute_error": _ratio(100 * mae, prior_mae),
        "root_relative_squared_error": _ratio(100 * rmse, prior_rmse),
    }


def _correlation(predicted: Floats, actual: Floats, weights: Floats) -> float | None:
    predicted, actual, weights = (values[weights > 0] for values in (predicted, actual, weights))
    if not len(weights):
        return None
    if not (np.ptp(predicted) and np.ptp(actual)):
        return 0.0
    with np.errstate(over="ignore", invalid="ignore"):  # the errors report it
        spreads = np.cov(
            predicted / np.ptp(predicted), actual / np.ptp(actual), ddof=0, aweights=weights
        )
    return float(spreads[0, 1] / math.sqrt(spreads[0, 0] * spreads[1, 1]))


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None
