"""What a score measures: the figures that --metric can name, of which class, and at what costs."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np

from arfftools.data.core.labels import find_label, label_index
from arfftools.data.core.matrix import Floats, Indices
from arfftools.fitting.chain import Chain
from arfftools.scoring.figures import Tested, figures, percent_correct
from arfftools.scoring.results import as_count
from arfftools.steps.base import Step
from arfftools.support.checks import one_of
from arfftools.support.errors import (
    OptionError,
    first_few,
    printable,
    quoted,
    warn,
)
from arfftools.support.options import Option
from arfftools.support.quoting import split_outside


class Metric(NamedTuple):
    field: str  # of a Result
    title: str
    decimals: int
    is_for_labels: bool = True
    is_for_numbers: bool = False
    is_higher_better: bool = True
    needs_probabilities: bool = False
    # Each class has its own, so --positive can take one in place of their weighted average.
    is_by_class: bool = False

    @property
    def measures_probabilities(self) -> bool:
        """True of the errors, which for labels are those of the probabilities."""
        return self.is_for_labels and self.is_for_numbers


METRICS = {
    "percent": Metric("percent_correct", "percent correct", 2),
    "f": Metric("f_measure", "weighted F-measure", 3, is_by_class=True),
    "macro-f": Metric("macro_f", "macro-F", 3),
    "auc": Metric("auc", "weighted ROC area", 3, needs_probabilities=True, is_by_class=True),
    "prc": Metric("prc", "weighted PRC area", 3, needs_probabilities=True, is_by_class=True),
    "precision": Metric("precision", "weighted precision", 3, is_by_class=True),
    "recall": Metric("recall", "weighted recall", 3, is_by_class=True),
    "mcc": Metric("mcc", "weighted MCC", 3, is_by_class=True),
    "cost": Metric("cost", "total cost", 2, is_higher_better=False),
    "kappa": Metric("kappa", "kappa", 3),
    "correlation": Metric(
        "correlation", "correlation", 3, is_for_labels=False, is_for_numbers=True
    ),
    "mae": Metric("mae", "mean absolute error", 4, is_for_numbers=True, is_higher_better=False),
    "rmse": Metric(
        "rmse", "root mean squared error", 4, is_for_numbers=True, is_higher_better=False
    ),
}


MetricName = Annotated[
    str | None,
    Option(
        f"The figure to score by: {', '.join(METRICS)}. [default: percent; or correlation]", "NAME"
    ),
]


Positive = Annotated[
    str | None, Option("Score this class, in place of the weighted average.", "LABEL")
]
ErrorCosts = Annotated[
    str | None,
    Option(
        "What mistakes cost: LABEL=COST or ACTUAL:PREDICTED=COST, with commas between. "
        "Others cost 1.",
        "LIST",
    ),
]


@dataclass(frozen=True, kw_only=True)
class Scorer:
    """Turns predictions into figures, and into the one score by which recipes are ranked."""

    metric: MetricName = None
    positive: Positive = None
    error_costs: ErrorCosts = None

    def __post_init__(self) -> None:
        if self.metric is not None:
            one_of(self.metric, METRICS, "--metric")
        if not isinstance(self.error_costs, str | None):
            raise OptionError(f"error_costs is text such as 'sick=5', not {self.error_costs!r}")

    def resolved(self, recipes: Sequence[Step], default: str) -> "Scorer":
        """Name its metric, and take the costs of the recipes' `decide` if it was given none."""
        costs = {text for recipe in recipes for text in recipe.traits.error_costs}
        name = self.metric or ("cost" if self.error_costs else default)
        error_costs = self.error_costs or (costs.pop() if len(costs) == 1 else None)
        if one_of(name, METRICS, "--metric") == "cost" and error_costs is None:
            differing = "; those of the recipes differ, so they cannot rank them" if costs else ""
            raise OptionError(f"--metric cost needs --error-costs{differing}")
        return Scorer(metric=name, positive=self.positive, error_costs=error_costs)

    @property
    def measure(self) -> Metric:
        """Its metric, with a title that names the positive class."""
        metric = METRICS[self.metric or "percent"]
        if self.positive is None or not metric.is_by_class:
            return metric
        title = f"{metric.title.removeprefix('weighted ')} for {printable(self.positive)}"
        return metric._replace(title=title)

    def require_suits(self, is_regression: bool) -> None:
        """Raise OptionError unless it can score this kind of class."""
        metric = self.measure
        if not (metric.is_for_numbers if is_regression else metric.is_for_labels):
            kind = "a continuous class" if is_regression else "a class of labels"
            raise OptionError(f"--metric {self.metric} is not defined for {kind}")
        if is_regression and (self.positive or self.error_costs):
            raise OptionError("--positive and --error-costs need labels; this class is continuous")

    def require_positive_used(self) -> None:
        """Refuse a --positive that would do nothing, where only the one score is given."""
        if self.positive is not None and not self.measure.is_by_class:
            names = ", ".join(name for name, metric in METRICS.items() if metric.is_by_class)
            raise OptionError(f"--positive needs a --metric that each class has: {names}")

    def figures(self, tested: Tested, outputs: Floats) -> dict[str, Any]:
        """Give the fields of a Result that follow from a classifier's outputs."""
        fields = figures(tested, outputs)
        if self.positive is not None:
            positive = fields["per_class"][label_index(self.positive, tested.labels)]._asdict()
            fields |= {m.field: positive[m.field] for m in METRICS.values() if m.is_by_class}
        if self.error_costs is not None:
            costs = cost_matrix(self.error_costs, tested.labels)
            fields["cost"] = _total_cost(costs, tested, fields["predicted"])
        return fields

    def baseline_figures(self, tested: Tested, priors: Floats) -> dict[str, Any]:
        """Give those of always guessing the majority class; but the cheapest guess's cost."""
        tested = tested._replace(margins=None)
        fields = self.figures(tested, priors)
        if self.error_costs is not None:
            costs = cost_matrix(self.error_costs, tested.labels)
            fields["cost"] = _total_cost(costs, tested, (priors @ costs).argmin(axis=1))
        return fields

    def score(self, tested: Tested, outputs: Floats) -> float | None:
        if self.metric == "percent":  # without the curves, which cost more than many a small fit
            return percent_correct(tested, outputs)
        score: float | None = self.figures(tested, outputs).get(self.measure.field)
        return score

    def merit(self, score: float | None) -> float:
        """Give a number that is higher for a better score, and lowest for an undefined one."""
        if score is None:
            return -math.inf
        return score if self.measure.is_higher_better else -score


def scorer_of(options: Any) -> Scorer:
    """Make one from anything that has a Scorer's fields, such as a study's settings."""
    return Scorer(metric=options.metric, positive=options.positive, error_costs=options.error_costs)


def default_metric(is_regression: bool) -> str:
    return "correlation" if is_regression else "percent"


def warn_if_unranked(recipes: Sequence[Chain], metric: Metric) -> None:
    """Warn of classifiers that the metric is unfair to; refuse those that it cannot score."""
    classifiers = [recipe.classifier for recipe in recipes if recipe.classifier]
    if metric.measures_probabilities:
        for classifier in classifiers:
            classifier.require_probabilities(f"the {metric.title}")
    # An area under a curve measures how rows are ranked, and 0 and 1 rank them poorly.
    unranked = [
        classifier.recipe_text()
        for classifier in classifiers
        if not classifier.traits.gives_probabilities and not classifier.traits.gives_margins
    ]
    if unranked and metric.needs_probabilities:
        warn(
            f"the {metric.title} is low for {first_few(unranked, 3)} however well it classifies, "
            "because it gives no real probabilities",
            advice="--metric macro-f or kappa is fair to it",
        )


def _total_cost(costs: Floats, tested: Tested, predicted: Indices) -> float:
    is_known = ~np.isnan(tested.actual)
    actual = tested.actual[is_known].astype(np.intp)
    predicted = predicted[is_known]
    # A row that gets no label costs as its worst mistake.
    each = np.where(predicted < 0, costs.max(axis=1)[actual], costs[actual, predicted])
    return as_count(float(each @ tested.weights[is_known]))


def label_and_number(text: str, flag: str, form: str) -> tuple[str, float]:
    """Read LABEL=NUMBER. The label may hold = itself, or be in quotes."""
    label, equals, number = text.rpartition("=")
    try:
        value = float(number) if equals else math.nan
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise OptionError(f"{flag} takes {form}, with a number from 0 up, not {quoted(text)}")
    return label.strip(), value


def cost_matrix(text: str, labels: Sequence[str]) -> Floats:
    """Build a matrix with a row for each actual label, and a column for each predicted one."""
    costs = 1 - np.eye(len(labels))
    rules = split_outside(text, ",")
    items = [label_and_number(rule, "--error-costs", "LABEL=COST") for rule in rules]

    def is_label(text: str) -> bool:
        return find_label(_unquoted(text), labels) is not None

    # Costs of a whole row go first, so that a pair can refine them.
    for key, cost in sorted(items, key=lambda item: not is_label(item[0])):
        pairs = [(key[: m.start()], key[m.end() :]) for m in re.finditer(":", key)]
        if is_label(key) or not pairs:
            actual = label_index(_unquoted(key), labels)
            costs[actual, np.arange(len(labels)) != actual] = cost
        else:
            pair = next((pair for pair in pairs if all(map(is_label, pair))), pairs[0])
            costs[tuple(label_index(_unquoted(label), labels) for label in pair)] = cost
    return costs


def _unquoted(label: str) -> str:
    return re.sub(r"""^(['"])([^'"]*)\1$""", r"\2", label.strip())
