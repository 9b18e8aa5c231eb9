"""Turning probabilities into the decision that costs least: Weka's CostSensitiveClassifier -M."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import label_index
from arfftools.data.core.matrix import Floats
from arfftools.meta.base import Meta
from arfftools.scoring.metrics import ErrorCosts, cost_matrix, label_and_number
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.classifier import one_hot
from arfftools.steps.record import Record
from arfftools.steps.traits import Traits
from arfftools.support.errors import DataError, OptionError, warn
from arfftools.support.options import Option

_THRESHOLD = Option("Or predict LABEL from this probability up, and else another.", "LABEL=P")


class Threshold(NamedTuple):
    label: str
    probability: float


@dataclass(eq=False)
class Decide(Meta):
    """Predict the label of least expected cost, or by a threshold.

    It follows a classifier, and takes its probabilities. As in Weka, the label that it decides on
    then has probability 1.

    Example:
      arfftools evaluate ionosphere.arff --recipe "nb | decide --error-costs b=5"
    """

    error_costs: ErrorCosts = None
    threshold: Annotated[str | None, _THRESHOLD] = None

    name = "decide"

    @property
    def traits(self) -> Traits:
        costs = () if self.error_costs is None else (self.error_costs,)
        return replace(
            super().traits, gives_probabilities=False, is_baseline=False, error_costs=costs
        )

    def _check_options(self) -> None:
        if (self.error_costs is None) == (self.threshold is None):
            raise OptionError("give one of --error-costs and --threshold")
        if self.threshold is not None and self._threshold().probability > 1:
            raise OptionError(f"--threshold takes a probability from 0 to 1, not {self.threshold}")

    def _threshold(self) -> Threshold:
        return Threshold(*label_and_number(self.threshold or "", "--threshold", "LABEL=P"))

    def _fit(self, data: Dataset, classes: Any, everything: Dataset) -> None:
        for recipe in self.recipes:
            recipe.steps[-1].require_probabilities("decide")
        self._fit_recipes(self.recipes, data)
        if not self.recipes_[0].labels_:
            raise DataError("decide picks a label, and the class is continuous")
        if not self.recipes_[0].traits.gives_probabilities:
            warn(f"{self.text} gives no real probabilities, so decide can change little or nothing")

    def _complete(self) -> None:
        super()._complete()
        if self.error_costs is None:
            self._label = label_index(self._threshold().label, self.labels_)
        else:
            self._costs = cost_matrix(self.error_costs, self.labels_)

    def _combine(self, outputs: Iterator[Floats]) -> Floats:
        probabilities = next(outputs)
        if self.error_costs is None:
            is_reached = probabilities[:, self._label] >= self._threshold().probability
            merits = probabilities.copy()
            merits[:, self._label] = np.where(is_reached, np.inf, -np.inf)
        else:
            # Summed label by label, as in Weka: a matrix product would round ties otherwise.
            pairs = zip(probabilities.T, self._costs, strict=True)
            merits = -np.asarray(sum(np.outer(column, costs) for column, costs in pairs))
        return one_hot(merits.argmax(axis=1), len(self.labels_))

    def _describe_stage(self) -> Learned:
        if self.error_costs is None:
            label, probability = self._threshold()
            return [{"class": label, "threshold": probability}]
        default_costs = 1 - np.eye(len(self.labels_))
        actual, predicted = np.nonzero(self._costs != default_costs)
        labels = matrix.objects(self.labels_)
        costs = self._costs[actual, predicted]
        return learned_table(actual=labels[actual], predicted=labels[predicted], cost=costs)

    def fitted_text(self) -> str:
        return f"{self.recipes_[0].fitted_text()} | {self._stage_text()}"

    def _records(self) -> list[Record]:
        (record,) = super()._records()
        record.options["text"] = self.recipes_[0].fitted_text()  # after a choose, what it chose
        return [record]
