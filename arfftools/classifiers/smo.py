"""A linear SVM on data prepared as Weka's SMO prepares it."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from arfftools.classifiers.on_features import formulas, rescaled
from arfftools.classifiers.pairwise import LEARNED, OneVsOne
from arfftools.data.dataset import Dataset
from arfftools.data.matrix import Floats, Indices, Matrix
from arfftools.data.moments import Moments
from arfftools.steps.classifier import classifier_traits
from arfftools.support.checks import positive
from arfftools.support.options import Option


@dataclass(eq=False)
class SMO(OneVsOne):
    """A linear SVM on values scaled to their ranges: Weka's SMO.

    Attributes:
        fill_, present_: What replaces a gap in each column; the classes that training saw.
        planes_, intercepts_: A linear score for each pair of those, in the columns' own units.
        support_vectors_: How many rows the planes rest on.
    """

    cost: Annotated[float, Option("SMO's -C.", "X", check=positive)] = 1.0

    name = "smo"
    _traits = classifier_traits(gives_probabilities=False)
    _learned = LEARNED

    def _fit_rows(self, rows: Matrix, classes: Indices, weights: Floats) -> None:
        moments = Moments(rows.shape[1]).add(rows, weights)
        with np.errstate(over="ignore"):
            scale = np.where(moments.is_constant, np.inf, moments.high - moments.low)
        scaled, shift = rescaled(rows, moments, moments.low, scale)
        self._fit_planes(scaled, classes, weights, self.cost)
        self.planes_ /= scale
        self.intercepts_ -= self.planes_ @ shift

    def _outputs(self, data: Dataset) -> Floats:
        won = self._votes(data)
        if len(self.labels_) == 1:
            return np.ones((len(data), 1))
        counts = np.zeros((len(data), len(self.labels_)))
        # A class also wins against each one that had no training rows.
        counts[:, self.present_] = won + len(self.labels_) - len(self.present_)
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    def _model_text(self) -> str:
        title = "SMO: for each pair, a sum above 0 is a vote for the first class"
        return formulas(title, self._describe())
