"""What scoring gives. None is an undefined figure, which Weka prints as ?."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from arfftools.data.matrix import Floats, Indices

_ERRORS = ("mae", "rmse", "relative_absolute_error", "root_relative_squared_error")
_SECONDS = ("train_seconds", "test_seconds")
_KEYS_FOR_LABELS = (
    *("classifier", "recipe", "correct", "percent_correct", "f_measure", "kappa", "macro_f"),
    *("auc", "prc", "mcc", *_ERRORS, "per_class", "confusion", *_SECONDS, "support_vectors"),
)
_KEYS_FOR_NUMBERS = ("classifier", "recipe", "correlation", *_ERRORS, *_SECONDS)
_ALWAYS_WHOLE = 2**53


class ClassScore(NamedTuple):
    """One class's figures, against all the others."""

    label: str
    precision: float | None = None
    recall: float | None = None
    f_measure: float | None = None
    auc: float | None = None
    prc: float | None = None
    mcc: float | None = None
    false_positive_rate: float | None = None


class Tally(NamedTuple):
    """The confusion matrix of just the classes that occur or are predicted."""

    classes: Indices
    counts: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """One recipe's score. Counts are sums of row weights.

    `f_measure`, `auc`, `prc` and `mcc` are averages weighted by class size, and `macro_f` is the
    plain average. `predicted` holds a label index (-1 for none) or a number for each tested row,
    in the order of `Evaluation.rows`, and `probabilities` a column for each label.
    """

    classifier: str
    recipe: str
    correct: float = 0
    percent_correct: float | None = None
    f_measure: float | None = None
    kappa: float | None = None
    macro_f: float | None = None
    auc: float | None = None
    prc: float | None = None
    mcc: float | None = None
    correlation: float | None = None
    mae: float | None = None
    rmse: float | None = None
    relative_absolute_error: float | None = None
    root_relative_squared_error: float | None = None
    per_class: list[ClassScore] = field(default_factory=list)
    train_seconds: float = 0
    test_seconds: float = 0
    support_vectors: float | None = None
    predicted: Any = field(repr=False)
    probability: Floats = field(repr=False)
    probabilities: Floats = field(repr=False)
    tally: Tally = field(repr=False, default=Tally(np.empty(0, np.intp), np.empty((0, 0))))

    @cached_property
    def confusion(self) -> list[list[float]]:
        """A row for each true label, and a column for each predicted one."""
        rows: list[list[float]] = [[0] * len(self.per_class) for _ in self.per_class]
        for first, second in zip(*np.nonzero(self.tally.counts), strict=True):
            weight = as_count(float(self.tally.counts[first, second]))
            rows[self.tally.classes[first]][self.tally.classes[second]] = weight
        return rows

    def to_dict(self) -> dict[str, Any]:
        """What --json prints."""
        if not self.per_class:
            return {key: getattr(self, key) for key in _KEYS_FOR_NUMBERS}
        figures = {key: getattr(self, key) for key in _KEYS_FOR_LABELS}
        return figures | {"per_class": [score._asdict() for score in self.per_class]}


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation:
    """The scores of some recipes on the same rows.

    `baseline` is the score of always guessing the majority class, or the mean. A continuous class
    has no `labels`. `rows` gives each tested row's index in its data set, and `actual` its label
    index or number (NaN where missing). With folds, every row is both trained on and tested.
    """

    train_rows: int
    test_rows: int
    results: list[Result]
    baseline: Result
    labels: tuple[str, ...]
    folds: int | None
    rows: Indices = field(repr=False)
    actual: Floats = field(repr=False)
    weights: Floats = field(repr=False)
    ids: dict[str, list[str]] = field(repr=False, default_factory=dict)

    @property
    def baseline_percent(self) -> float | None:
        return self.baseline.percent_correct

    @property
    def has_scores(self) -> bool:
        """False if no tested row has a class and a weight."""
        return self.baseline.mae is not None

    def to_dict(self) -> dict[str, Any]:
        """What ``evaluate --json`` prints."""
        return {
            "train_rows": self.train_rows,
            "test_rows": self.test_rows,
            "folds": self.folds,
            "labels": list(self.labels),
            "baseline_percent": self.baseline_percent,
            "results": [result.to_dict() for result in self.results],
        }


def as_count(weight: float) -> float:
    return int(weight) if weight.is_integer() and weight < _ALWAYS_WHOLE else weight
