"""Weka's ZeroR."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from arfftools.classifiers.least_squares import mean_in_order
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats
from arfftools.data.core.texts import format_as_java
from arfftools.steps.base import Learned
from arfftools.steps.classifier import Classifier, classifier_traits
from arfftools.support.errors import printable
from arfftools.support.ordering import sum_in_order


@dataclass(eq=False)
class ZeroR(Classifier):
    """Always the majority class, or the mean: Weka's ZeroR.

    Attributes:
        guess_: Each label's probability, or the one mean.
    """

    name = "zeror"
    traits = classifier_traits(predicts_amounts=True, is_shift_invariant=True, is_baseline=True)
    _kinds = ()
    _learned = ("guess_",)

    def _fit(self, data: Dataset, classes: Any, everything: Dataset) -> None:
        """Add as Weka adds: last bits break ties, and the mean is printed to its last digit."""
        if self.labels_:
            counts = np.ones(len(self.labels_))
            np.add.at(counts, classes, data.weights)
            self.guess_ = counts / sum_in_order(np.append(len(counts), data.weights))
        else:
            with np.errstate(over="ignore", invalid="ignore"):
                mean = mean_in_order(classes, data.weights)
            self.guess_ = np.where(np.isfinite(mean), mean, self.prior_)

    def _outputs(self, data: Dataset) -> Floats:
        return np.tile(self.guess_, (len(data), 1))

    def _describe(self) -> Learned:
        if not self.labels_:
            return [{"class": self._class_name, "mean": float(self.guess_[0])}]
        pairs = zip(self.labels_, self.guess_.tolist(), strict=True)
        return [{"class": label, "probability": probability} for label, probability in pairs]

    def _model_text(self) -> str:
        if self.labels_:
            guess = self.labels_[self.guess_.argmax()]
        else:
            guess = format_as_java(self.guess_[0])
        return f"ZeroR predicts class value: {printable(guess)}"
