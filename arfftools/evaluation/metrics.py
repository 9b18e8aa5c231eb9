"""The figures that --metric can name, and which way each is better."""

from typing import Annotated, NamedTuple

from arfftools.evaluation.results import ClassScore as ClassScore  # 1.0.0 defined these two here
from arfftools.evaluation.results import Result as Result
from arfftools.support.checks import one_of
from arfftools.support.errors import OptionError
from arfftools.support.options import Option


class Metric(NamedTuple):
    field: str  # of a Result
    title: str
    decimals: int
    is_for_labels: bool = True
    is_for_numbers: bool = False
    is_higher_better: bool = True
    needs_probabilities: bool = False


METRICS = {
    "percent": Metric("percent_correct", "percent correct", 2),
    "f": Metric("f_measure", "weighted F-measure", 3),
    "macro-f": Metric("macro_f", "macro-F", 3),
    "auc": Metric("auc", "weighted ROC area", 3, needs_probabilities=True),
    "mcc": Metric("mcc", "weighted MCC", 3),
    "kappa": Metric("kappa", "kappa", 3),
    "correlation": Metric("correlation", "correlation", 3, False, True),
    "mae": Metric("mae", "mean absolute error", 4, True, True, False),
    "rmse": Metric("rmse", "root mean squared error", 4, True, True, False),
}


MetricName = Annotated[
    str | None, Option(f"{', '.join(METRICS)}. [default: percent; or correlation]", "NAME")
]


def resolved_metric(name: str | None, is_regression: bool) -> str:
    """The name, checked against the kind of class; or the default for that kind."""
    if name is None:
        return "correlation" if is_regression else "percent"
    metric = METRICS[one_of(name, METRICS, "--metric")]
    if not (metric.is_for_numbers if is_regression else metric.is_for_labels):
        kind = "a continuous class" if is_regression else "a class of labels"
        raise OptionError(f"--metric {name} is not defined for {kind}")
    return name
