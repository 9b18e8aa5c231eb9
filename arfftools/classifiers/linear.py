"""Weka's LinearRegression, with its way of coding labels and of dropping columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from arfftools.classifiers.least_squares import (
    least_squares,
    selected,
    sum_in_order,
    without_collinear,
)
from arfftools.classifiers.on_features import formulas, weight_table
from arfftools.data import matrix
from arfftools.data.dataset import Dataset, pieces
from arfftools.data.features import TOO_SMALL, require_no_overflow
from arfftools.data.matrix import Floats
from arfftools.data.moments import Moments
from arfftools.steps.base import Learned
from arfftools.steps.classifier import Classifier
from arfftools.steps.traits import Traits
from arfftools.support.errors import DataError
from arfftools.support.limits import require_cells
from arfftools.support.ordering import weka_order

_RIDGE = 1e-8
_LARGEST_EXPONENT = 1023
_MOST_COLUMNS = 2000  # each column that is dropped costs a new fit


@dataclass(eq=False)
class LinearRegression(Classifier):
    """For a continuous class: Weka's LinearRegression. It drops columns by Akaike's criterion.

    Attributes:
        orders_: For each nominal, its labels' indices by rising mean of the class.
        fill_, coefficients_, intercept_: Each column's mean and weight, and the constant term.
    """

    name = "linear"
    _traits = Traits(uses_class=True, predicts_amounts=True)
    _kinds = ("numeric", "nominal", "date")
    _learned = ("orders_", "fill_", "coefficients_", "intercept_")

    def _fit(self, data: Dataset, classes: Floats, everything: Dataset) -> None:
        width = int(
            np.where(self._label_counts < 0, 1, np.maximum(self._label_counts - 1, 0)).sum()
        )
        if width > _MOST_COLUMNS:
            raise DataError(
                f"{width:,} columns are past linear's limit of {_MOST_COLUMNS:,}; "
                "put pca or select ahead of it"
            )
        require_cells(len(data), width, "linear's columns")
        columns = zip(self._label_counts, matrix.each_column(self._values(data)), strict=True)
        self.orders_ = [
            None if labels < 0 else _by_class_mean(cells, labels, classes, data.weights)
            for labels, cells in columns
        ]
        table = np.column_stack([self._table(data), classes])
        # A power of two changes no digit, and keeps squares of values like 1e-200 in range.
        moments = Moments(table.shape[1]).add(table, data.weights)
        units = np.ldexp(1.0, np.minimum(moments.exponents, _LARGEST_EXPONENT))
        table /= units
        means = np.array([_mean_in_order(cells, data.weights) for cells in table.T])
        self.fill_, self.coefficients_ = (means * units)[:-1], np.zeros(width)
        self.intercept_ = float(moments.mean[-1])
        varied = np.flatnonzero(moments.deviation > 0)
        if len(varied) > 1 and moments.deviation[-1] > 0:
            fit = least_squares(matrix.fill_missing(table, means)[:, varied], data.weights, _RIDGE)
            fit = selected(without_collinear(fit), len(data))
            kept = varied[fit.kept]
            with np.errstate(over="ignore"):
                self.coefficients_[kept] = fit.coefficients * (units[-1] / units[kept])
                self.intercept_ = float(fit.intercept * units[-1])
            require_no_overflow(np.append(self.coefficients_, self.intercept_))
            if (self.coefficients_[kept] == 0)[fit.coefficients != 0].any():
                raise DataError(TOO_SMALL)

    def _outputs(self, data: Dataset) -> Floats:
        tables = map(self._table, pieces(data, len(self.fill_)))
        sums = [matrix.fill_missing(table, self.fill_) @ self.coefficients_ for table in tables]
        return np.asarray(np.concatenate(sums)[:, None] + self.intercept_)

    def _table(self, data: Dataset) -> Floats:
        """A nominal has a column for each label but the lowest: 1 from that label upward."""
        columns = []
        for order, cells in zip(self.orders_, matrix.each_column(self._values(data)), strict=True):
            if order is None:
                columns.append(cells[:, None])
                continue
            gaps = np.isnan(cells)
            ranks = np.append(np.argsort(order), 0)[np.where(gaps, -1, cells).astype(np.intp)]
            columns.append(
                np.where(gaps[:, None], np.nan, ranks[:, None] >= np.arange(1, len(order)))
            )
        return np.hstack(columns)

    def _describe(self) -> Learned:
        names: list[str] = []
        for attribute, order in zip(self._attributes, self.orders_, strict=True):
            labels = [attribute.labels[code] for code in order or ()]
            upward = [f"{attribute.name}={','.join(labels[n:])}" for n in range(1, len(labels))]
            names += [attribute.name] if order is None else upward
        sums = [{"class": self._class_name}]
        return weight_table(sums, names, self.coefficients_[None], np.array([self.intercept_]))

    def _model_text(self) -> str:
        return formulas("Linear regression", self._describe())


def _by_class_mean(cells: Floats, labels: int, classes: Floats, weights: Floats) -> list[int]:
    known = ~np.isnan(cells)
    codes = cells[known].astype(np.intp)
    sums: Any = np.bincount(codes, (weights * classes)[known], labels)
    totals: Any = np.bincount(codes, weights[known], labels)
    # Summed in order, as Weka does: rounding decides between equal means.
    overall = sum_in_order(sums) / (sum_in_order(totals) or 1)
    return weka_order(np.divide(sums, totals, np.full(labels, overall), where=totals > 0).tolist())


def _mean_in_order(cells: Floats, weights: Floats) -> float:
    known = ~np.isnan(cells)
    return float(sum_in_order((cells * weights)[known]) / (sum_in_order(weights[known]) or 1))
