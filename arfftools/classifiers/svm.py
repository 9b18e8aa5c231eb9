"""The linear support vector machine of Fradkin and Madigan's study."""

import math
import sys
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from arfftools.classifiers.pairwise import LEARNED, MOST_COST, OneVsOne
from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.statistics.features import TOO_SMALL
from arfftools.steps.classifier import one_hot
from arfftools.support.checks import positive
from arfftools.support.errors import DataError
from arfftools.support.options import Option


@dataclass(eq=False)
class SVM(OneVsOne):
    """A linear SVM on unscaled values, with SVMlight's default cost. For Weka's, use smo.

    Attributes:
        fill_, present_: What replaces a gap in each column; the classes that training saw.
        planes_, intercepts_: A linear score for each pair of those, in the columns' own units.
        support_vectors_, cost_: How many rows the planes rest on, and the C that was used.
        sigmoids_: With `probabilities`, each pair's slope, intercept and weight of rows.
    """

    cost: Annotated[
        float | None,
        Option(
            "The price of a misclassified training row: higher fits more closely. "
            "[default: 1/(mean length)^2]",
            "X",
            check=positive,
        ),
    ] = None
    probabilities: Annotated[
        bool, Option("Give probabilities, from logistic curves, in place of votes.")
    ] = False

    name = "svm"
    advice_if_poor = "it does not scale the data, so try smo, which does"
    _learned = (*LEARNED, "cost_")

    def _fit_machines(self, rows: Matrix, classes: Indices, weights: Floats) -> None:
        # LIBSVM holds products in single precision. A power of two fits them in at no loss.
        largest = float(np.abs(matrix.stored(rows)).max(initial=0))
        if 0 < largest < sys.float_info.min:
            raise DataError(TOO_SMALL)
        unit = math.ldexp(0.5, math.frexp(largest)[1])
        rows = rows / unit
        length = float(np.sqrt((rows * rows).sum(axis=1)).mean())
        cost = 1 / (length**2 or 1) if self.cost is None else self.cost * unit * unit
        if self.cost is not None and not 0 < cost < MOST_COST:
            raise DataError(
                "the values are too large or small for this --cost", advice="standardize them"
            )
        self.cost_ = self.cost or cost / unit / unit
        self._fit_planes(rows, classes, weights, cost)
        self.planes_ /= unit

    def _support(self, scores: Floats) -> Floats:
        """Give it all to the class with the most votes."""
        return one_hot(self._votes(scores > 0).argmax(axis=1), len(self.present_))
