"""What scoring gives. None is an undefined figure, which Weka prints as ?."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from arfftools.data.core.matrix import Floats, Indices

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
_ALWAYS_WHOLE = 2**53
_NOT_GIVEN: Any = None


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


def _full_confusion(result: "Result") -> list[list[float]]:
    classes, counts = result.tally
    rows: list[list[float]] = [[0] * len(result.per_class) for _ in result.per_class]
    for first, second in zip(*np.nonzero(counts), strict=True):
        rows[classes[first]][classes[second]] = as_count(float(counts[first, second]))
    return rows


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """One recipe's score. Counts are sums of row weights.

    `precision`, `recall`, `f_measure`, `auc`, `prc` and `mcc` are averages weighted by class size,
    or those of the positive class; `macro_f` is the plain average. `predicted` holds a label index
    (-1 for none) or a number for each tested row, in the order of `Evaluation.rows`, and
    `probabilities` a column for each label.

    `interval` is the 95% interval of percent correct. With repeats, figures and counts are their
    means, and `sd` has each figure's deviation. `p_value` comes from shuffles, and `chosen` has the
    recipe that ``choose`` picked on each split.

    `confusion` has a row for each true label, and a column for each predicted one. With thousands
    of labels it is large, so it is built when first read, which `dataclasses.replace` also does.
    """

    classifier: str
    recipe: str = ""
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
    confusion: list[list[float]] = field(repr=False, default=cached_property(_full_confusion))  # type: ignore[arg-type]
    train_seconds: float = 0
    test_seconds: float = 0
    support_vectors: float | None = None
    predicted: Any = field(repr=False)
    probability: Floats = field(repr=False)
    probabilities: Floats = field(repr=False, default_factory=lambda: np.empty((0, 0)))
    tally: Tally = field(repr=False, default=Tally(np.empty(0, np.intp), np.empty((0, 0))))
    precision: float | None = None
    recall: float | None = None
    cost: float | None = None
    interval: tuple[float, float] | None = None
    sd: dict[str, float | None] | None = None
    p_value: float | None = None
    chosen: list[str] | None = None

    def __post_init__(self) -> None:
        vars(self)["recipe"] = self.recipe or self.classifier
        if isinstance(vars(self)["confusion"], cached_property):  # not given: build it on first use
            del vars(self)["confusion"]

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
    With repeats, those arrays hold one repeat after another, and `repeat` gives each row's.
    """

    train_rows: int
    test_rows: int
    results: list[Result]
    baseline: Result = _NOT_GIVEN
    labels: tuple[str, ...]
    folds: int | None
    rows: Indices = field(repr=False)
    actual: Floats = field(repr=False)
    weights: Floats = field(repr=False, default=_NOT_GIVEN)
    ids: dict[str, list[str]] = field(repr=False, default_factory=dict)
    baseline_percent: float | None = None
    class_name: str = ""
    repeats: int = 1
    repeat: Indices = field(repr=False, default=_NOT_GIVEN)
    group: str | None = None
    time: str | None = None
    positive: str | None = None
    # The figure that each result's `p_value` tests, and on how many shufflings of the class.
    metric: str | None = None
    shuffles: int = 0

    def __post_init__(self) -> None:
        """Fill in what was left out: 1.0.0 took only `baseline_percent`, and 1.1.0 `baseline`."""
        if self.weights is _NOT_GIVEN:
            vars(self)["weights"] = np.ones(len(self.rows))
        if self.baseline is _NOT_GIVEN:
            vars(self)["baseline"] = Result(
                classifier="zeror",
                percent_correct=self.baseline_percent,
                predicted=np.empty(0, np.intp),
                probability=np.empty(0),
            )
        elif self.baseline_percent is None:
            vars(self)["baseline_percent"] = self.baseline.percent_correct

    @property
    def has_scores(self) -> bool:
        """False if no tested row has a class and a weight."""
        return self.baseline.mae is not None or self.baseline_percent is not None

    def to_dict(self) -> dict[str, Any]:
        """What ``evaluate --json`` prints."""
        return {
            "train_rows": self.train_rows,
            "test_rows": self.test_rows,
            "folds": self.folds,
            "labels": list(self.labels),
            "baseline_percent": self.baseline_percent,
            "class": self.class_name,
            "repeats": self.repeats,
            "group": self.group,
            "time": self.time,
            "results": [result.to_dict() for result in self.results],
        }


def as_count(weight: float) -> float:
    return int(weight) if weight.is_integer() and weight < _ALWAYS_WHOLE else weight
