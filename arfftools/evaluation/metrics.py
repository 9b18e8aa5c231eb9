"""Weka's figures, from a confusion matrix. None is an undefined figure, which Weka prints as ?."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from arfftools.data.matrix import Floats, Indices

_JSON_KEYS = (
    *("classifier", "correct", "percent_correct", "f_measure", "kappa", "per_class", "confusion"),
    *("train_seconds", "test_seconds", "support_vectors"),
)


class ClassScore(NamedTuple):
    """One class's figures."""

    label: str
    precision: float | None
    recall: float | None
    f_measure: float | None


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """One classifier's score. Counts are sums of row weights; `confusion` has a row per truth.

    `predicted` holds a label index for each tested row (-1 for none), in the order of
    `Evaluation.rows`.
    """

    classifier: str
    correct: float
    percent_correct: float | None
    f_measure: float | None
    kappa: float | None
    per_class: list[ClassScore]
    confusion: list[list[float]]
    train_seconds: float
    test_seconds: float
    support_vectors: float | None
    predicted: Indices = field(repr=False)
    probability: Floats = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """What --json prints."""
        figures = {key: getattr(self, key) for key in _JSON_KEYS}
        return figures | {"per_class": [score._asdict() for score in self.per_class]}


def figures(
    labels: Sequence[str], actual: Floats, predicted: Indices, weights: Floats
) -> dict[str, Any]:
    """The fields of a Result that follow from the predictions."""
    is_known = ~np.isnan(actual)
    is_scored = is_known & (predicted >= 0)
    confusion = np.zeros((len(labels), len(labels)))
    np.add.at(confusion, (actual[is_scored].astype(int), predicted[is_scored]), weights[is_scored])
    hits, truths, guesses = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    per_class = list(map(_class_score, labels, hits.tolist(), truths.tolist(), guesses.tolist()))
    present = [(score.f_measure, float(n)) for score, n in zip(per_class, truths, strict=True) if n]
    total, correct = float(confusion.sum()), float(hits.sum())
    known = float(weights[is_known].sum())
    f_measure = kappa = None
    if total:
        chance = float(truths @ guesses) / total**2
        kappa = (correct / total - chance) / (1 - chance) if chance < 1 else 1.0
        if all(f is not None for f, _ in present):
            f_measure = sum((f or 0) * n for f, n in present) / total
    return {
        "correct": as_count(correct),
        "percent_correct": 100 * correct / known if known else None,
        "f_measure": f_measure,
        "kappa": kappa,
        "per_class": per_class,
        "confusion": [list(map(as_count, row)) for row in confusion.tolist()],
    }


def _class_score(label: str, hits: float, truths: float, guesses: float) -> ClassScore:
    precision, recall = (hits / whole if whole else None for whole in (guesses, truths))
    f_measure = 2 * hits / (truths + guesses) if truths and guesses else None
    return ClassScore(label, precision, recall, f_measure)


def as_count(weight: float) -> float:
    return int(weight) if weight.is_integer() else weight
