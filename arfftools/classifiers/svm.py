"""The linear support vector machine of Fradkin and Madigan's study."""

import math
import sys
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from arfftools.classifiers.on_features import OnFeatures
from arfftools.classifiers.pairwise import fit_machines, votes
from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.features import TOO_SMALL
from arfftools.data.matrix import Floats, Indices, Matrix
from arfftools.steps.classifier import classifier_traits, one_hot
from arfftools.support.checks import positive
from arfftools.support.errors import DataError
from arfftools.support.options import Option

# Past this, on rows scaled to about 1, the solver overflows or never ends.
_MOST_COST = 1e20


@dataclass(eq=False)
class SVM(OnFeatures):
    """A linear SVM on unscaled values, with SVMlight's default cost. For Weka's, use smo."""

    cost: Annotated[
        float | None, Option("The SVM's C. [default: 1/(mean length)^2]", "X", check=positive)
    ] = None

    name = "svm"
    _traits = classifier_traits(gives_probabilities=False)
    advice_if_poor = "it does not scale the data, so try smo, which does"
    _learned = ("fill_", "present_", "planes_", "intercepts_", "support_vectors_", "cost_")
    _imports = ("sklearn.svm",)

    def _fit_rows(self, rows: Matrix, classes: Indices, weights: Floats) -> None:
        # LIBSVM holds products in single precision. A power of two fits them in at no loss.
        largest = float(np.abs(matrix.stored(rows)).max(initial=0))
        if 0 < largest < sys.float_info.min:
            raise DataError(TOO_SMALL)
        unit = math.ldexp(0.5, math.frexp(largest)[1])
        rows = rows / unit
        length = float(np.sqrt((rows * rows).sum(axis=1)).mean())
        cost = 1 / (length**2 or 1) if self.cost is None else self.cost * unit * unit
        if self.cost is not None and not 0 < cost < _MOST_COST:
            raise DataError("the values are too large or small for this --cost; standardize them")
        self.cost_ = self.cost or cost / unit / unit
        machines = fit_machines(rows, classes, weights, cost)
        self.present_, planes, self.intercepts_, self.support_vectors_ = machines
        self.planes_ = planes / unit

    def _outputs(self, data: Dataset) -> Floats:
        counts = votes(self._rows(data), self.present_, self.planes_, self.intercepts_)
        return one_hot(self.present_[counts.argmax(axis=1)], len(self.labels_))
