"""A support vector machine on data prepared as Weka's SMO prepares it."""

import itertools
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np

from arfftools.classifiers.logistic import Logistic
from arfftools.classifiers.on_features import rescaled
from arfftools.classifiers.pairwise import LEARNED, MOST_COST, OneVsOne, fit_duals
from arfftools.classifiers.printing import machines
from arfftools.classifiers.printing.regression import logistic_text
from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.core.texts import format_as_java
from arfftools.data.statistics.moments import Moments
from arfftools.steps.base import Learned
from arfftools.steps.traits import Traits
from arfftools.support.checks import positive, whole_number
from arfftools.support.errors import DataError, OptionError, printable
from arfftools.support.options import Option

_KERNELS = ("linear", "poly", "rbf")
# Each, with what Weka prints ahead of an attribute's name.
_SCALINGS = {"normalize": "(normalized) ", "standardize": "(standardized) ", "none": ""}
_DEGREE = 2
_GAMMA = 0.01
_MOST_PRINTED_LABELS = 300  # each pair gets a paragraph, even if no row has either


@dataclass(eq=False)
class SMO(OneVsOne):
    """A support vector machine on scaled values: Weka's SMO.

    Attributes:
        fill_, present_: What replaces a gap in each column; the classes that training saw.
        origin_, scale_: A column is scaled as (x - origin) / scale.
        planes_, intercepts_: A linear score for each pair of those classes: of the unscaled
            columns or, with a kernel, of the kernel's values with `vectors_`.
        support_vectors_, vectors_: How many rows the planes rest on; with a kernel, those, scaled.
        sigmoids_: With `probabilities`, each pair's slope, intercept and weight of rows.
    """

    cost: Annotated[
        float,
        Option(
            "The price of a misclassified training row: higher fits more closely. Weka's -C.",
            "X",
            check=positive,
        ),
    ] = 1.0
    kernel: Annotated[
        str, Option("The kernel: linear, poly or rbf. Weka's -K.", "KIND", _KERNELS)
    ] = "linear"
    degree: Annotated[
        int | None,
        Option(
            f"The power of the poly kernel. Weka's -E. [default: {_DEGREE}]",
            "N",
            check=whole_number,
        ),
    ] = None
    lower_order: Annotated[bool, Option("With poly, use lower powers too. Weka's -L.")] = False
    gamma: Annotated[
        float | None,
        Option(
            f"How fast the rbf kernel falls off. Weka's -G. [default: {_GAMMA}]",
            "X",
            check=positive,
        ),
    ] = None
    scaling: Annotated[
        str,
        Option(
            "How to scale the columns: normalize, standardize or none. Weka's -N.", "HOW", _SCALINGS
        ),
    ] = "normalize"
    probabilities: Annotated[
        bool, Option("Give probabilities, from logistic curves, in place of votes. Weka's -M.")
    ] = False

    name = "smo"
    _learned = (*LEARNED, "origin_", "scale_", "vectors_")

    @property
    def traits(self) -> Traits:
        return replace(super().traits, holds_training_rows=self.kernel != "linear")

    @property
    def _needs_every_column(self) -> bool:
        # A new row's value in a column of zeros adds to its distances, unless normalizing drops it.
        return self.kernel == "rbf" and self.scaling != "normalize"

    @property
    def _is_linear(self) -> bool:
        return self.kernel == "linear"

    @property
    def _poly_constant(self) -> float:
        """Give what the poly kernel adds to a product, which brings in the lower powers."""
        return 1.0 if self.lower_order else 0.0

    def _check_options(self) -> None:
        if self.kernel != "poly" and (self.degree or self.lower_order):
            option = "--degree" if self.degree else "--lower-order"
            raise OptionError("needs --kernel poly", option=option)
        if self.kernel != "rbf" and self.gamma:
            raise OptionError("needs --kernel rbf", option="--gamma")

    def _fit_machines(self, rows: Matrix, classes: Indices, weights: Floats) -> None:
        moments = Moments(rows.shape[1]).add(rows, weights)
        self._choose_scale(moments)
        scaled, shift = rescaled(rows, moments, self.origin_, self.scale_)
        if self.kernel == "linear":
            self._require_solvable(scaled)
            self._fit_planes(scaled, classes, weights, self.cost)
            self.planes_ /= self.scale_
            self.intercepts_ -= self.planes_ @ shift
            self.vectors_ = np.empty(0)
        else:
            scaled = self._scaled(rows)
            self._require_solvable(scaled)
            duals = fit_duals(scaled, classes, weights, C=self.cost, **self._kernel_options())
            self.planes_ = duals.coefficients
            self.intercepts_ = duals.intercepts
            self.support_vectors_ = len(duals.support)
            self.vectors_ = scaled[duals.support]

    def _choose_scale(self, moments: Moments) -> None:
        """Set `origin_` and `scale_`. An infinite scale makes a constant column 0 in all rows."""
        if self.scaling == "normalize":
            with np.errstate(over="ignore"):
                ranges = moments.high - moments.low
            self.origin_ = moments.low
            self.scale_ = np.where(moments.is_constant, np.inf, ranges)
        elif self.scaling == "standardize":
            deviation = moments.deviation
            self.origin_ = moments.mean
            self.scale_ = np.where(deviation > 0, deviation, 1)
        else:
            self.origin_ = np.zeros(len(moments.low))
            self.scale_ = np.ones(len(moments.low))

    def _require_solvable(self, scaled: Matrix) -> None:
        with np.errstate(over="ignore"):
            longest = matrix.squared_lengths(scaled).max() + self._poly_constant
            power = {"linear": 1, "poly": self.degree or _DEGREE, "rbf": 0}[self.kernel]
            if not (np.isfinite(longest) and self.cost * longest**power < MOST_COST):
                raise DataError(
                    "the kernel's values are too large for smo's solver",
                    advice="lower --cost or --degree, or use --scaling normalize",
                )

    def _scaled(self, rows: Matrix) -> Matrix:
        if self.origin_.any():
            rows = matrix.dense(rows) - self.origin_
        return matrix.with_stored(rows, matrix.stored(rows) / matrix.per_stored(rows, self.scale_))

    def _kernel_options(self) -> dict[str, Any]:
        if self.kernel == "rbf":
            return {"kernel": "rbf", "gamma": self.gamma or _GAMMA}
        degree = self.degree or _DEGREE
        return {"kernel": "poly", "gamma": 1.0, "degree": degree, "coef0": self._poly_constant}

    def _coordinates(self, rows: Matrix) -> Matrix:
        if self.kernel == "linear":
            return rows
        rows = self._scaled(rows)
        vectors = self.vectors_
        products = matrix.dense(rows @ vectors.T)
        if self.kernel == "poly":
            return (products + self._poly_constant) ** (self.degree or _DEGREE)
        lengths = (rows * rows).sum(axis=1)[:, None] + (vectors * vectors).sum(axis=1)
        return np.exp(-(self.gamma or _GAMMA) * np.maximum(lengths - 2 * products, 0))

    def _support(self, scores: Floats) -> Floats:
        """Count each class's votes. It also wins against each one that had no training rows."""
        return self._votes(scores >= 0) + len(self.labels_) - len(self.present_)

    def _describe(self) -> Learned:
        """List a linear machine's weights, or how many support vectors one with a kernel has."""
        if self.kernel == "linear":
            return super()._describe()
        counts = np.diff(self.planes_.indptr).tolist()
        return [
            {**pair, "support_vectors": n} for pair, n in zip(self._pairs(), counts, strict=True)
        ]

    def _model_text(self) -> str | None:
        if len(self.labels_) > _MOST_PRINTED_LABELS:
            return None
        lines = ["SMO", "", "Kernel used:", f"  {self._kernel_text()}", ""]
        fitted = itertools.combinations(self.present_.tolist(), 2)
        places = {pair: place for place, pair in enumerate(fitted)}
        for pair in itertools.combinations(range(len(self.labels_)), 2):
            labels = [printable(self.labels_[code]) for code in pair]
            lines += [f"Classifier for classes: {', '.join(labels)}", ""]
            if pair in places:
                lines += [self._machine_text(places[pair], labels[0]), ""]
            elif seen := set(pair) & set(self.present_.tolist()):
                lines += [self._sum_text([], 1 if pair[1] in seen else -1), ""]
            else:
                lines += ["BinarySMO: No model built yet.", "", ""]
        return "\n".join([*lines, ""])

    def _kernel_text(self) -> str:
        if self.kernel == "rbf":
            return f"RBF Kernel: K(x,y) = exp(-{format_as_java(self.gamma or _GAMMA)}*(x-y)^2)"
        if self.kernel == "linear" or self.degree == 1:
            if self.lower_order:
                return "Linear Kernel with lower order: K(x,y) = <x,y> + 1"
            return "Linear Kernel: K(x,y) = <x,y>"
        power = format_as_java(self.degree or _DEGREE)
        if self.lower_order:
            return f"Poly Kernel with lower order: K(x,y) = (<x,y> + 1)^{power}"
        return f"Poly Kernel: K(x,y) = <x,y>^{power}"

    def _machine_text(self, place: int, earlier: str) -> str:
        """Print one pair's machine. In Weka, a score above 0 is a vote for the later class."""
        plane = -matrix.dense(self.planes_[[place]])[0]
        intercept = -self.intercepts_[place]
        used = np.flatnonzero(plane)
        if self.kernel != "linear":
            names = [machines.support_vector(row) for row in matrix.dense(self.vectors_[used])]
        elif self.scale_ is not None:  # a migration marks an unknown scaling with None
            intercept += plane @ self.origin_
            plane[used] *= self.scale_[used]
            names = [_SCALINGS[self.scaling] + name for name in np.take(self._features.names, used)]
        else:
            names = list(np.take(self._features.names, used))
        text = self._sum_text(list(zip(plane[used], names, strict=True)), intercept)
        if not self.probabilities:
            return text
        table = (self.sigmoids_[place, :2] * [-1, 1])[:, None]
        curve = logistic_text(Logistic.ridge, [earlier], ["pred"], table)
        return f"{text}\n\nCalibration model fit to the output:\n{curve}"

    def _sum_text(self, terms: list[tuple[float, str]], intercept: float) -> str:
        write = machines.linear_machine if self.kernel == "linear" else machines.kernel_machine
        return write(terms, intercept)
