"""Weka's LinearRegression, with its way of coding labels and of dropping columns."""

from dataclasses import dataclass

import numpy as np

from arfftools.classifiers.formulas import coefficient_table
from arfftools.data import matrix
from arfftools.data.dataset import Dataset, pieces
from arfftools.data.features import require_finite, require_no_overflow
from arfftools.data.matrix import Floats, Indices
from arfftools.data.moments import Moments
from arfftools.steps.classifier import Classifier
from arfftools.steps.traits import Traits
from arfftools.support.errors import DataError
from arfftools.support.limits import require_cells
from arfftools.support.ordering import weka_order

_RIDGE = 1e-8
_COLLINEAR = 1.5  # a standardised coefficient past this is a sign of columns that cancel
_MOST_COLUMNS = 2000  # each column that is dropped costs a new fit


@dataclass(eq=False)
class LinearRegression(Classifier):
    """For a continuous class: Weka's LinearRegression. It drops columns by Akaike's criterion."""

    name = "linear"
    _traits = Traits(uses_class=True, predicts_amounts=True)
    _kinds = ("numeric", "nominal", "date")
    _learned = ("orders_", "fill_", "coefficients_", "intercept_")

    def _fit(self, data: Dataset, classes: Floats, everything: Dataset) -> None:
        width = int(np.where(self._label_counts < 0, 1, self._label_counts - 1).sum())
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
        table = self._table(data)
        self.fill_ = Moments(table.shape[1]).add(table, data.weights).mean
        table = np.column_stack([matrix.fill_missing(table, self.fill_), classes])
        moments = Moments(table.shape[1]).add(table, data.weights)
        require_no_overflow(moments.variance)
        varied = np.flatnonzero(moments.variance[:-1] > 0)
        self.coefficients_ = np.zeros(len(self.fill_))
        if moments.variance[-1] > 0:
            deviations = np.sqrt(moments.variance[[*varied, -1]])
            scores = (table - moments.mean)[:, [*varied, -1]] / deviations
            strengths = _selected(scores[:, :-1], scores[:, -1], data.weights)
            self.coefficients_[varied] = strengths * deviations[-1] / deviations[:-1]
        self.intercept_ = float(moments.mean[-1] - self.coefficients_ @ moments.mean[:-1])

    def _outputs(self, data: Dataset) -> Floats:
        tables = map(self._table, pieces(data, len(self.fill_)))
        sums = [matrix.fill_missing(table, self.fill_) @ self.coefficients_ for table in tables]
        return np.asarray(np.concatenate(sums)[:, None] + self.intercept_)

    def _table(self, data: Dataset) -> Floats:
        """A nominal has a column for each label but the lowest: 1 from that label upward."""
        values = self._values(data)
        require_finite(values, self.schema_, self._columns)
        columns = []
        for order, cells in zip(self.orders_, matrix.each_column(values), strict=True):
            if order is None:
                columns.append(cells[:, None])
                continue
            gaps = np.isnan(cells)
            ranks = np.append(np.argsort(order), 0)[np.where(gaps, -1, cells).astype(np.intp)]
            columns.append(
                np.where(gaps[:, None], np.nan, ranks[:, None] >= np.arange(1, len(order)))
            )
        return np.hstack(columns)

    def _model_text(self) -> str:
        names: list[str] = []
        for attribute, order in zip(self._attributes, self.orders_, strict=True):
            labels = [attribute.labels[code] for code in order or ()]
            upward = [f"{attribute.name}={','.join(labels[n:])}" for n in range(1, len(labels))]
            names += [attribute.name] if order is None else upward
        assert self.schema_.class_attribute is not None
        formula = (self.coefficients_[None, :], np.array([self.intercept_]))
        target = self.schema_.class_attribute.name
        return coefficient_table("Linear regression", [target], names, *formula)


def _by_class_mean(cells: Floats, labels: int, classes: Floats, weights: Floats) -> list[int]:
    known = ~np.isnan(cells)
    codes = cells[known].astype(np.intp)
    sums = np.bincount(codes, (weights * classes)[known], labels)
    totals = np.bincount(codes, weights[known], labels)
    # Summed in order, as Weka does: rounding decides between equal means.
    overall = sum(sums.tolist()) / (sum(totals.tolist()) or 1)
    return weka_order(np.divide(sums, totals, np.full(labels, overall), where=totals > 0).tolist())


def _selected(columns: Floats, target: Floats, weights: Floats) -> Floats:
    """The coefficients of standardised columns, with 0 for those that are dropped."""
    weighted = columns.T * weights
    products, aims = weighted @ columns, weighted @ target

    def fit(kept: Indices) -> Floats:
        found, system = np.zeros(len(aims)), products[np.ix_(kept, kept)]
        # On many rows, a ridge this small would be lost to rounding.
        ridge = max(_RIDGE, 1e-14 * weights.sum())
        found[kept] = np.linalg.solve(system + ridge * np.eye(len(kept)), aims[kept])
        return found

    def squares(coefficients: Floats) -> float:
        return float(((columns @ coefficients - target) ** 2).sum())

    kept = np.arange(len(aims))
    best = fit(kept)
    while len(kept) and np.abs(best).max() > _COLLINEAR:
        kept = np.delete(kept, np.abs(best[kept]).argmax())
        best = fit(kept)
    # M5's rule: drop the weakest column for as long as that lowers Akaike's criterion.
    spare, least_squares = len(target) - len(kept) - 1, squares(best)
    best_score = spare + 2.0 * len(kept)
    while len(kept) and least_squares:
        kept = np.delete(kept, np.abs(best[kept]).argmin())
        smaller = fit(kept)
        score = spare * squares(smaller) / least_squares + 2 * len(kept)
        if not score < best_score:
            break
        best, best_score = smaller, score
    return best
