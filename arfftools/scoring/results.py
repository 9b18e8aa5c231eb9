"""What scoring gives. None is an undefined figure, which Weka prints as ?."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from arfftools.data.core.matrix import Floats, Indices
from arfftools.scoring.conditions import Conditions

_ERRORS = ("mae", "rmse", "relative_absolute_error", "root_relative_squared_error")
_SECONDS = ("train_seconds", "test_seconds")
_KEYS_FOR_LABELS = (
    *("classifier", "recipe", "correct", "percent_correct", "f_measure", "kappa", "macro_f"),
    *("auc", "prc", "mcc", *_ERRORS, "per_class", "confusion", *_SECONDS, "support_vectors"),
    *("precision", "recall", "cost", "interval", "sd", "p_value", "chosen"),
)
_KEYS_FOR_NUMBERS = (
    *("classifier", "recipe", "correlation", *_ERRORS, *_SECONDS),
    *("sd", "p_value", "chosen"),
)
_KEYS_FOR_SEVERAL = (
    *("classifier", "recipe", "hamming_loss", "exact_match", "micro_f", "macro_f"),
    *_SECONDS,
)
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


class AttributeMerit(NamedTuple):
    """An attribute's mean score and rank over the folds, each with its population deviation."""

    name: str
    score: float
    score_sd: float
    rank: float
    rank_sd: float


class Tally(NamedTuple):
    """The confusion matrix of just the classes that occur or are predicted."""

    classes: Indices
    counts: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """One recipe's score. Counts are sums of row weights.

    `precision`, `recall`, `f_measure`, `auc`, `prc` and `mcc` are averages weighted by class size,
    or those of the positive class; `macro_f` is the plain average. `predicted` holds a label index
    (-1 for none) or a number for each tested row, in the order of `Scores.rows`, and
    `probabilities` a column for each label.

    `interval` is the 95% interval of percent correct. With repeats, figures and counts are their
    means, and `sd` has each figure's deviation. `p_value` comes from shuffles, and `chosen` has the
    recipe that ``choose`` picked on each split. Where a classifier gives only votes, the areas
    rank by `margins`, and `probability` is NaN.

    For several labels, `per_label` has a Result for each, and `predicted` a column for each.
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
    margins: Floats | None = field(repr=False, default=None)
    tally: Tally = field(repr=False, default=Tally(np.empty(0, np.intp), np.empty((0, 0))))
    precision: float | None = None
    recall: float | None = None
    cost: float | None = None
    interval: tuple[float, float] | None = None
    sd: dict[str, float | None] | None = None
    p_value: float | None = None
    chosen: list[str] | None = None
    hamming_loss: float | None = None
    exact_match: float | None = None
    micro_f: float | None = None
    per_label: dict[str, "Result"] = field(default_factory=dict, repr=False)

    @cached_property
    def confusion(self) -> list[list[float]]:
        """A row for each true label and a column for each predicted one, built when first read."""
        classes, counts = self.tally
        rows: list[list[float]] = [[0] * len(self.per_class) for _ in self.per_class]
        for actual, predicted in zip(*np.nonzero(counts), strict=True):
            rows[classes[actual]][classes[predicted]] = as_count(float(counts[actual, predicted]))
        return rows

    def to_dict(self) -> dict[str, Any]:
        """Give what --json prints."""
        if self.per_label:
            each = [{"label": name} | result.to_dict() for name, result in self.per_label.items()]
            return {key: getattr(self, key) for key in _KEYS_FOR_SEVERAL} | {"per_label": each}
        if not self.per_class:
            return {key: getattr(self, key) for key in _KEYS_FOR_NUMBERS}
        figures = {key: getattr(self, key) for key in _KEYS_FOR_LABELS}
        return figures | {"per_class": [score._asdict() for score in self.per_class]}


@dataclass(frozen=True, eq=False, kw_only=True)
class Scores:
    """The scores of some recipes on the same rows.

    `baseline` is the score of always guessing the majority class, or the mean. A continuous class
    has no `labels`. `rows` gives each tested row's index in its data set, and `actual` its label
    index or number (NaN where missing). With folds, every row is both trained on and tested.
    With repeats, those arrays hold one repeat after another, and `repeat` gives each row's.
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
    class_name: str = ""
    repeats: int = 1
    repeat: Indices = field(repr=False)
    conditions: Conditions = field(default_factory=Conditions)
    positive: str | None = None
    # The figure that was asked for, which each `p_value` tests on so many shufflings of the class.
    metric: str | None = None
    shuffles: int = 0
    # For several labels, the evaluation of each. `actual` then has a column for each.
    per_label: dict[str, "Scores"] = field(default_factory=dict, repr=False)

    @property
    def baseline_percent(self) -> float | None:
        return self.baseline.percent_correct

    @property
    def group(self) -> str | None:
        return self.conditions.group

    @property
    def time(self) -> str | None:
        return self.conditions.time

    @property
    def has_scores(self) -> bool:
        """False if no tested row has a class and a weight."""
        guesses = list(self.baseline.per_label.values()) or [self.baseline]
        return any(guess.mae is not None or guess.percent_correct is not None for guess in guesses)

    def to_dict(self) -> dict[str, Any]:
        """Give what ``evaluate --json`` prints."""
        return {
            "train_rows": self.train_rows,
            "test_rows": self.test_rows,
            "folds": self.folds,
            "labels": list(self.labels),
            "baseline_percent": self.baseline_percent,
            "class": self.class_name,
            "repeats": self.repeats,
            **self.conditions.to_dict(),
            "results": [result.to_dict() for result in self.results],
        }


def as_count(weight: float) -> float:
    return int(weight) if weight.is_integer() and weight < _ALWAYS_WHOLE else weight
