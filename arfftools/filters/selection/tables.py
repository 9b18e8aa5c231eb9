"""Contingency tables of every predictor at once, and the scores that come from them.

Sums run left to right, as Weka's do: rounding decides ties, and ties decide rankings.
"""

import math
from collections.abc import Callable

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import class_values
from arfftools.data.core.matrix import Floats, Indices, ratio
from arfftools.data.statistics.nominals import CrossCounter, label_counts
from arfftools.filters.columns import cuts
from arfftools.support.limits import require_cells

NEGLIGIBLE = 1e-6
# From tables, indexed by predictor, its label and the other's label, to a figure for each.
Measure = Callable[[Floats], Floats]


class Tables:
    """The predictors as labels: numbers are binned by the class, which every row has."""

    def __init__(self, data: Dataset, columns: Indices) -> None:
        self._data = data
        self._labels = label_counts(data.schema, columns)
        numeric = np.flatnonzero(~np.isin(columns, data.schema.columns("nominal")))
        bin_cuts = cuts.by_entropy(data, columns[numeric], counts_candidates=True)
        self._labels[numeric] = bin_cuts.counts + 1
        values = matrix.take_columns(data.values, columns)
        bins = bin_cuts.bins(matrix.take_columns(values, numeric))
        self._codes = matrix.replace_columns(values, numeric, bins)
        self._counter = CrossCounter(self._codes, self._labels, data.weights)

    def with_class(self, measure: Measure) -> Floats:
        present, classes = np.unique(class_values(self._data), return_inverse=True)
        return self._measured(measure, classes, len(present))

    def uncertainty_with(self, index: int) -> Floats:
        """Give each predictor's symmetric uncertainty with this one."""
        labels = int(self._labels[index])
        codes = self._codes_of(index)
        if self._counter.starts[-1] * labels <= len(codes) * len(self._labels):
            return self._measured(symmetric_uncertainty, codes, labels)
        # The tables would have more cells than the data has rows, so most would be empty.
        columns = range(len(self._labels))
        return np.array([self._uncertainty_of_pair(other, codes, labels) for other in columns])

    def _codes_of(self, index: int) -> Indices:
        """Give a column's label indices. A missing value gets the index after the last label."""
        codes = np.nan_to_num(matrix.column(self._codes, index), nan=self._labels[index])
        return codes.astype(np.intp)

    def _uncertainty_of_pair(self, index: int, codes: Indices, labels: int) -> float:
        lines = self._codes_of(index)
        line_count = self._labels[index]
        weights = self._data.weights
        pairs = lines * (labels + 1) + codes
        if (lines == line_count).any() or (codes == labels).any():  # gaps go to every cell
            require_cells(line_count + 1, labels + 1, "counting pairs of labels")
            table = np.bincount(pairs, weights, (line_count + 1) * (labels + 1)).astype(float)
            tables = _with_gaps_shared(table.reshape(1, line_count + 1, labels + 1))
            return float(symmetric_uncertainty(tables)[0])
        cells = np.unique(pairs, return_inverse=True)[1]
        counts = (
            np.bincount(groups, weights).astype(float)[None] for groups in (cells, lines, codes)
        )
        return float(_uncertainty(*_entropies_of_counts(*counts))[0])

    def _measured(self, measure: Measure, codes: Indices, labels: int) -> Floats:
        counts = self._counter.by(codes, labels + 1)
        figures = np.empty(len(self._labels))
        for size in set(self._labels.tolist()):
            alike = np.flatnonzero(self._labels == size)
            lines = self._counter.starts[alike, None] + np.arange(size + 1)
            figures[alike] = measure(_with_gaps_shared(counts[lines]))
        return figures


def information_gain(tables: Floats) -> Floats:
    line_totals = in_order(tables)
    class_totals = in_order(tables, axis=1)
    total = in_order(class_totals)
    terms = np.concatenate([_x_ln_x(tables), -_x_ln_x(line_totals)[:, :, None]], axis=2)
    before = _x_ln_x(total) - in_order(_x_ln_x(class_totals))
    after = _over_cells(terms)
    # The two totals differ in their last bit where gaps were shared out.
    return ratio(before, total * math.log(2)) + ratio(after, in_order(line_totals) * math.log(2))


def gain_ratio(tables: Floats) -> Floats:
    gain, by_line, _ = _entropies(tables)
    return np.where(np.abs(by_line) < NEGLIGIBLE, 0, ratio(gain, by_line))


def symmetric_uncertainty(tables: Floats) -> Floats:
    return _uncertainty(*_entropies(tables))


def _uncertainty(gain: Floats, by_line: Floats, by_class: Floats) -> Floats:
    is_constant = np.minimum(np.abs(by_line), np.abs(by_class)) < NEGLIGIBLE
    return np.where(is_constant, 0, 2 * ratio(gain, by_class + by_line))


def chi_squared(tables: Floats) -> Floats:
    products = in_order(tables)[:, :, None] * in_order(tables, axis=1)[:, None, :]
    expected = ratio(products, _over_cells(tables)[:, None, None])
    return _over_cells(ratio(np.square(tables - expected), expected))


def in_order(terms: Floats, axis: int = -1) -> Floats:
    """Sum from first to last. NumPy's own sum adds in pairs."""
    return np.asarray(np.cumsum(terms, axis=axis).take(-1, axis=axis))


def _entropies(tables: Floats) -> tuple[Floats, Floats, Floats]:
    """Give the mutual information, and the entropies of lines and classes, in nats times -W."""
    return _entropies_of_counts(tables, in_order(tables), in_order(tables, axis=1))


def _entropies_of_counts(
    cells: Floats, line_totals: Floats, class_totals: Floats
) -> tuple[Floats, Floats, Floats]:
    whole = _x_ln_x(in_order(class_totals))
    lines = in_order(_x_ln_x(line_totals))
    by_class = in_order(_x_ln_x(class_totals)) - whole
    return by_class - (_over_cells(_x_ln_x(cells)) - lines), lines - whole, by_class


def _with_gaps_shared(tables: Floats) -> Floats:
    """Share the last line and column, of missing values, among the known labels in proportion."""
    if not tables[:, -1].any() and not tables[:, :, -1].any():
        return tables
    complete = tables[:, :-1, :-1]
    neither = tables[:, -1:, -1:]
    by_line = tables[:, :-1].sum(axis=2, keepdims=True)
    by_class = tables[:, :, :-1].sum(axis=1, keepdims=True)
    shared = np.zeros(tables.shape)
    shared[:, :-1, :-1] = complete + (
        _shares(by_line) * tables[:, -1:, :-1]
        + _shares(by_class) * tables[:, :-1, -1:]
        + _shares(complete) * neither
    )
    shared[:, -1:, -1:] = np.where(complete.any(axis=(1, 2), keepdims=True), 0, neither)
    return shared


def _shares(counts: Floats) -> Floats:
    return ratio(counts, counts.sum(axis=(1, 2), keepdims=True))


def _over_cells(terms: Floats) -> Floats:
    return in_order(terms.reshape(len(terms), -1))


def _x_ln_x(counts: Floats) -> Floats:
    # The last bit of NumPy's logarithm depends on the processor.
    distinct = np.unique(counts)
    terms = np.array([x * math.log(x) if x > 0 else 0.0 for x in distinct.tolist()])
    return np.asarray(terms[np.searchsorted(distinct, counts)])
