"""A linear SVM on data prepared as Weka's SMO prepares it."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from arfftools.classifiers.formulas import coefficient_table
from arfftools.classifiers.on_features import OnFeatures
from arfftools.classifiers.pairwise import fit_machines, votes
from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.features import require_scalable
from arfftools.data.matrix import Floats, Indices, Matrix
from arfftools.data.moments import Moments
from arfftools.steps.classifier import classifier_traits
from arfftools.support.checks import positive
from arfftools.support.options import Option


@dataclass(eq=False)
class SMO(OnFeatures):
    """A linear SVM on values scaled to their ranges: Weka's SMO."""

    cost: Annotated[float, Option("SMO's -C.", "X", check=positive)] = 1.0

    name = "smo"
    _traits = classifier_traits(gives_probabilities=False)
    _learned = ("fill_", "present_", "planes_", "intercepts_", "support_vectors_")
    _imports = ("sklearn.svm",)

    def _fit_rows(self, rows: Matrix, classes: Indices, weights: Floats) -> None:
        moments = Moments(rows.shape[1]).add(rows, weights)
        with np.errstate(over="ignore"):
            ranges = moments.high - moments.low
        require_scalable(moments, np.where(moments.is_constant, 0, ranges))
        scale = np.where(moments.is_constant, np.inf, ranges)
        # A shift only moves the intercept, so a column with zeros can keep them and stay sparse.
        shift = np.where((moments.low <= 0) & (moments.high >= 0), 0, moments.low)
        cells = matrix.stored(rows) - matrix.per_stored(rows, shift)
        scaled = matrix.with_stored(rows, cells / matrix.per_stored(rows, scale))
        machines = fit_machines(scaled, classes, weights, self.cost)
        self.present_, self.support_vectors_ = machines.present, machines.support_vectors
        self.planes_ = machines.planes / scale
        self.intercepts_ = machines.intercepts - self.planes_ @ shift

    def _outputs(self, data: Dataset) -> Floats:
        won = votes(self._rows(data), self.present_, self.planes_, self.intercepts_)
        if len(self.labels_) == 1:
            return np.ones((len(data), 1))
        counts = np.zeros((len(data), len(self.labels_)))
        # A class also wins against each one that had no training rows.
        counts[:, self.present_] = won + len(self.labels_) - len(self.present_)
        return np.asarray(counts / counts.sum(axis=1, keepdims=True))

    def _model_text(self) -> str:
        labels = [self.labels_[code] for code in self.present_]
        pairs = [f"{a} over {b}" for index, a in enumerate(labels) for b in labels[index + 1 :]]
        title = "SMO: for each pair, a sum above 0 is a vote for the first class"
        return coefficient_table(title, pairs, self._features.names, self.planes_, self.intercepts_)
