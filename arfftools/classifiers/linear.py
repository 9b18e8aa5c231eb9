"""Weka's LinearRegression, with its way of coding labels and of dropping columns."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from arfftools.classifiers.least_squares import (
    least_squares,
    mean_in_order,
    selected,
    standard_errors,
    without_collinear,
)
from arfftools.classifiers.on_features import weight_table
from arfftools.classifiers.printing.regression import analysis_text, linear_text
from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, pieces
from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.statistics.features import TOO_SMALL, require_no_overflow
from arfftools.data.statistics.moments import Moments
from arfftools.steps.base import Learned
from arfftools.steps.classifier import Classifier
from arfftools.steps.traits import Traits
from arfftools.support.checks import not_negative
from arfftools.support.errors import DataError
from arfftools.support.limits import require_cells
from arfftools.support.options import Option
from arfftools.support.ordering import sum_in_order, weka_order

_LARGEST_EXPONENT = 1023
# The time goes as the columns cubed, and with the greedy rule as their fourth power.
_MOST_COLUMNS = {"m5": 2000, "greedy": 200, "none": 2000}


@dataclass(eq=False)
class LinearRegression(Classifier):
    """For a continuous class: Weka's LinearRegression. It drops columns by Akaike's criterion.

    Attributes:
        orders_: For each nominal, its labels' indices by rising mean of the class.
        fill_, coefficients_, intercept_: Each column's mean and weight, and the constant term.
        errors_, r_squared_, degrees_of_freedom_: With `statistics`, the standard error of each
            weight that is not 0 and of the constant, and the figures of the whole fit.
    """

    ridge: Annotated[
        float, Option("The penalty on large weights. Weka's -R.", "X", check=not_negative)
    ] = 1e-8
    selection: Annotated[
        str, Option("How to drop columns: m5, greedy or none. Weka's -S.", "HOW", _MOST_COLUMNS)
    ] = "m5"
    keep_collinear: Annotated[bool, Option("Keep columns that cancel out. Weka's -C.")] = False
    statistics: Annotated[
        bool, Option("Show standard errors, t and R² with the model. Weka's -additional-stats.")
    ] = False

    name = "linear"
    traits = Traits(uses_class=True, predicts_amounts=True)
    _kinds = ("numeric", "nominal", "date")
    _learned = (
        "orders_",
        "fill_",
        "coefficients_",
        "intercept_",
        "errors_",
        "r_squared_",
        "degrees_of_freedom_",
    )

    def _fit(self, data: Dataset, classes: Floats, everything: Dataset) -> None:
        counts = self._label_counts
        most = _MOST_COLUMNS[self.selection]
        width = int(np.where(counts < 0, 1, np.maximum(counts - 1, 0)).sum())
        if width > most:
            raise DataError(
                f"{width:,} columns are past linear's limit of {most:,} with --selection "
                f"{self.selection}",
                advice="put prune, pca or select ahead of it",
            )
        require_cells(len(data), width, "linear's columns")
        self.errors_ = np.empty(0)
        self.r_squared_ = 0.0
        self.degrees_of_freedom_ = 0
        columns = zip(counts, matrix.each_column(self._values(data)), strict=True)
        self.orders_ = [
            None if labels < 0 else _by_class_mean(cells, labels, classes, data.weights)
            for labels, cells in columns
        ]
        table = np.column_stack([self._table(data), classes])
        # A power of two changes no digit, and keeps squares of values like 1e-200 in range.
        moments = Moments(table.shape[1]).add(table, data.weights)
        units = np.ldexp(1.0, np.minimum(moments.exponents, _LARGEST_EXPONENT))
        table /= units
        means = np.array([mean_in_order(cells, data.weights) for cells in table.T])
        self.fill_ = (means * units)[:-1]
        self.coefficients_ = np.zeros(width)
        self.intercept_ = float(moments.mean[-1])
        if moments.deviation[-1] > 0:
            varied = np.flatnonzero(moments.deviation > 0)
            self._solve(matrix.fill_missing(table, means)[:, varied], data.weights, varied, units)

    def _solve(self, table: Floats, weights: Floats, columns: Indices, units: Floats) -> None:
        """Fit `table`, which has the `columns` that vary, the class last, each in its unit."""
        fit = least_squares(table, weights, self.ridge)
        if not self.keep_collinear:
            fit = without_collinear(fit)
        if self.selection != "none":
            fit = selected(fit, len(table), is_greedy=self.selection == "greedy")
        kept = columns[fit.kept]
        with np.errstate(over="ignore"):
            factors = units[-1] / np.append(units[kept], 1)
            terms = np.append(fit.coefficients, fit.intercept) * factors
        require_no_overflow(terms)
        if not factors.all():
            raise DataError(TOO_SMALL)
        self.coefficients_[kept] = terms[:-1]
        self.intercept_ = float(terms[-1])
        if not self.statistics:
            return
        self.degrees_of_freedom_ = len(table) - len(terms)
        if self.degrees_of_freedom_ < 1 or (weights != 1).any():
            cause = "needs rows without weights, and more rows than terms"
            raise DataError(cause, option="--statistics")
        errors, self.r_squared_ = standard_errors(fit, table)
        self.errors_ = (errors * factors)[np.append(terms[:-1] != 0, True)]

    def _outputs(self, data: Dataset) -> Floats:
        tables = map(self._table, pieces(data, len(self.fill_)))
        sums = [matrix.fill_missing(table, self.fill_) @ self.coefficients_ for table in tables]
        return np.asarray(np.concatenate(sums)[:, None] + self.intercept_)

    def _table(self, data: Dataset) -> Floats:
        """Code each nominal as a column for each label but the lowest: 1 from that label upward."""
        columns = []
        for order, cells in zip(self.orders_, matrix.each_column(self._values(data)), strict=True):
            if order is None:
                columns.append(cells[:, None])
                continue
            gaps = np.isnan(cells)
            rank_of = np.append(np.argsort(order), 0)  # the last serves the gaps
            ranks = rank_of[np.where(gaps, -1, cells).astype(np.intp)]
            is_reached = ranks[:, None] >= np.arange(1, len(order))
            columns.append(np.where(gaps[:, None], np.nan, is_reached))
        return np.hstack(columns)

    def _describe(self) -> Learned:
        names: list[str] = []
        for attribute, order in zip(self._attributes, self.orders_, strict=True):
            labels = [attribute.labels[code] for code in order or ()]
            upward = [f"{attribute.name}={','.join(labels[n:])}" for n in range(1, len(labels))]
            names += [attribute.name] if order is None else upward
        sums = [{"class": self._class_name}]
        table = weight_table(sums, names, self.coefficients_[None], np.array([self.intercept_]))
        for row, error in zip(table, self.errors_.tolist(), strict=False):
            row["standard_error"] = error
        return table

    def _model_text(self) -> str:
        table = self._describe()
        names = [row["attribute"] for row in table[:-1]]
        weights = np.array([row["weight"] for row in table])
        text = linear_text(self._class_name, names, weights)
        if not len(self.errors_):
            return text
        analysis = analysis_text(
            names, weights, self.errors_, self.r_squared_, self.degrees_of_freedom_
        )
        return f"{text}\n\n{analysis}"


def _by_class_mean(cells: Floats, labels: int, classes: Floats, weights: Floats) -> list[int]:
    known = ~np.isnan(cells)
    codes = cells[known].astype(np.intp)
    sums: Any = np.bincount(codes, (weights * classes)[known], labels)
    totals: Any = np.bincount(codes, weights[known], labels)
    # Summed in order, as Weka does: rounding decides between equal means.
    overall = sum_in_order(sums) / (sum_in_order(totals) or 1)
    means = np.divide(sums, totals, out=np.full(labels, overall), where=totals > 0)
    return weka_order(means.tolist())
