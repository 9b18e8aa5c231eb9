"""Pearson's correlation of every predictor at once. A nominal is a 0/1 column for each label."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Indices, Matrix, ratio
from arfftools.data.statistics.features import (
    finite_columns,
    require_no_overflow,
    typical_values,
)
from arfftools.data.statistics.moments import Moments, Ranges, times_power_of_2
from arfftools.data.statistics.nominals import Indicators, label_counts
from arfftools.filters.selection.tables import in_order

_CELLS_IN_CACHE = 2**17
_MOST_CELLS_KEPT = 2**23
# Sums in Weka's order cost rows x columns. Past these sizes, data that is mostly zeros is summed by
# its values instead. That rounds otherwise, which can reorder ties; CFS rounds most of it away.
_MOST_CELLS_TO_RANK = 2**30
_MOST_CELLS_TO_PAIR = 2**22
_CELLS_A_VALUE = 10


class _Part(NamedTuple):
    """Some of the encoded columns. Sparse ones are never centred."""

    columns: slice
    cells: Matrix
    centred: Floats | None
    sums: Floats
    squares: Floats  # about the mean


class Correlations:
    """Gaps take the mean or the mode. Only a few columns are dense at a time."""

    def __init__(self, data: Dataset, columns: Indices, weights: Floats) -> None:
        fill = np.nan_to_num(typical_values(data.schema, [data], columns)[columns])
        values = matrix.fill_missing(matrix.take_columns(data.values, columns), fill)
        values = _in_safe_units(values)
        self._values = values.tocsc() if data.is_sparse else values
        self._weights = weights[:, None]
        self._total = weights.sum()
        self._is_weighted = bool((weights != 1).any())
        self._layout = Indicators(label_counts(data.schema, columns))
        self._is_nominal = self._layout.is_indicator[self._layout.starts[:-1]]
        target = np.array([data.schema.class_index])
        classes = matrix.dense(finite_columns(data, target))
        self._class_layout = Indicators(label_counts(data.schema, target))
        self._classes = self._class_layout.of(_in_safe_units(classes))

    def with_class(self) -> Floats:
        """Give the absolute correlation, averaged over labels by their shares of the rows."""
        is_nominal = bool(self._class_layout.is_indicator[0])
        return self._averaged(self._parts(_MOST_CELLS_TO_RANK), self._classes, is_nominal, 0)

    def with_predictor(self, index: int) -> Floats:
        """Correlate as CFS does: two nominals go by joint shares, and a constant is redundant."""
        part = slice(*self._layout.starts[index : index + 2])
        cells = self._layout.dense_part(self._values, part)
        is_nominal = bool(self._is_nominal[index])
        parts = self._kept_parts or self._parts(_MOST_CELLS_TO_PAIR)
        correlations = self._averaged(parts, cells, is_nominal, constant=1, is_joint=is_nominal)
        return np.where((is_nominal | self._is_nominal) & (correlations == 0), 1, correlations)

    def deviations(self) -> Floats:
        """Give each predictor's deviation. A nominal's variance is its labels' weighted mean."""
        variances = [
            np.where(self._layout.is_indicator[part.columns], part.sums / self._total, 1)
            * (part.squares / self._total)
            for part in self._parts(_MOST_CELLS_TO_RANK)
        ]
        return np.sqrt(np.bincount(self._layout.sources, np.concatenate(variances)))

    def _averaged(
        self,
        parts: Iterable[_Part],
        others: Floats,
        is_nominal: bool,
        constant: float,
        is_joint: bool = False,
    ) -> Floats:
        other_counts = self._sum(others)
        centred = self._centred(others)
        # With one side near 1, the product of the two sums of squares fits in a float.
        centred = times_power_of_2(centred, -np.frexp(np.abs(centred).max(axis=0))[1])
        other_squares = self._sum(centred * centred)
        weighted = others * self._weights
        terms = []
        for part in parts:
            spreads = np.sqrt(np.outer(part.squares, other_squares))
            require_no_overflow(spreads)
            products = self._products(part, centred)
            correlations = np.where(spreads == 0, constant, np.abs(ratio(products, spreads)))
            is_label = self._layout.is_indicator[part.columns]
            averages = (
                in_order(correlations * other_counts) / self._total
                if is_nominal
                else correlations[:, 0]
            )
            averages[is_label] *= part.sums[is_label]
            if is_joint:
                averages[is_label] = in_order(
                    (part.cells[:, is_label].T @ weighted) * correlations[is_label]
                )
            terms.append(averages)
        sums = np.bincount(self._layout.sources, np.concatenate(terms))
        return np.asarray(sums / np.where(self._is_nominal, self._total, 1))

    def _products(self, part: _Part, centred: Floats) -> Floats:
        """Sum the weighted products about the means, with each of the `centred` columns."""
        if part.centred is not None:
            return np.column_stack([self._sum(part.centred * one[:, None]) for one in centred.T])
        weighted = centred * self._weights if self._is_weighted else centred
        leftover = np.outer(part.sums / self._total, weighted.sum(axis=0))
        return np.asarray(part.cells.T @ weighted - leftover)

    def _parts(self, most_dense_cells: int) -> Iterator[_Part]:
        width = len(self._layout.sources)
        rows = len(self._weights)
        stored = matrix.stored(self._values).size
        if width * rows > max(most_dense_cells, _CELLS_A_VALUE * stored):
            yield from self._sparse_parts
            return
        for columns in matrix.row_slices(width, rows, _CELLS_IN_CACHE):
            cells = self._layout.dense_part(self._values, columns)
            centred = self._centred(cells)
            yield _Part(columns, cells, centred, self._sum(cells), self._sum(centred * centred))

    @cached_property
    def _kept_parts(self) -> list[_Part]:
        """Keep the parts for the many calls of `with_predictor`, unless they are too large."""
        is_small = len(self._layout.sources) * len(self._weights) <= _MOST_CELLS_KEPT
        return list(self._parts(_MOST_CELLS_TO_PAIR)) if is_small else []

    @cached_property
    def _sparse_parts(self) -> list[_Part]:
        encoded = self._layout.of(matrix.sparse(self._values))
        weights = self._weights[:, 0]
        moments = Moments(encoded.shape[1]).add(encoded, weights)
        sums = weights @ encoded
        squares = np.where(moments.is_constant, 0, moments.scaled_squares)
        by_column = encoded.tocsc()
        most_labels = max(int(np.diff(self._layout.starts).max()), self._classes.shape[1])
        return [
            _Part(columns, by_column[:, columns], None, sums[columns], squares[columns])
            for columns in matrix.row_slices(len(sums), most_labels)
        ]

    def _centred(self, cells: Floats) -> Floats:
        is_constant = (cells == cells[0]).all(axis=0)
        return np.asarray(cells - np.where(is_constant, cells[0], self._mean(cells)))

    def _mean(self, cells: Floats) -> Floats:
        return np.asarray(self._sum(cells) / self._total)

    def _sum(self, cells: Floats) -> Floats:
        terms = np.ascontiguousarray(cells * self._weights if self._is_weighted else cells)
        # NumPy adds whole rows in their order, but a lone column in pairs.
        return in_order(terms, axis=0) if terms.shape[1] == 1 else np.asarray(terms.sum(axis=0))


def _in_safe_units(values: Matrix) -> Matrix:
    """Bring near 1 any column that is too large or small to square."""
    ranges = Ranges(values.shape[1])
    ranges.widen(values)
    return times_power_of_2(values, -ranges.exponents)
