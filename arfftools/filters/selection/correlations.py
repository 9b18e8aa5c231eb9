"""Pearson's correlation of every predictor at once. A nominal is a 0/1 column for each label."""

from collections.abc import Iterator

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.features import (
    finite_columns,
    require_no_overflow,
    typical_values,
)
from arfftools.data.matrix import Floats, Indices, Matrix, ratio
from arfftools.data.moments import Ranges, times_power_of_2
from arfftools.data.nominals import Indicators, label_counts
from arfftools.filters.selection.tables import in_order

_CELLS_IN_CACHE = 2**17


class Correlations:
    """Gaps take the mean or the mode. Only a few columns are dense at a time."""

    def __init__(self, data: Dataset, columns: Indices, weights: Floats) -> None:
        fill = np.nan_to_num(typical_values(data.schema, [data], columns)[columns])
        values = matrix.fill_missing(matrix.take_columns(data.values, columns), fill)
        values = _in_safe_units(values)
        self._values = values.tocsc() if data.is_sparse else values
        self._weights, self._total = weights[:, None], weights.sum()
        self._is_weighted = bool((weights != 1).any())
        self._layout = Indicators(label_counts(data.schema, columns))
        self._is_nominal = self._layout.is_indicator[self._layout.starts[:-1]]
        target = np.array([data.schema.class_index])
        classes = matrix.dense(finite_columns(data, target))
        self._class_layout = Indicators(label_counts(data.schema, target))
        self._classes = self._class_layout.of(_in_safe_units(classes))

    def with_class(self) -> Floats:
        """The absolute correlation, averaged over labels by their shares of the rows."""
        return self._averaged(self._classes, bool(self._class_layout.is_indicator[0]), constant=0)

    def with_predictor(self, index: int) -> Floats:
        """As CFS has it: two nominals go by joint shares, and what is constant is redundant."""
        part = slice(*self._layout.starts[index : index + 2])
        cells, is_nominal = (
            self._layout.dense_part(self._values, part),
            bool(self._is_nominal[index]),
        )
        found = self._averaged(cells, is_nominal, constant=1, is_joint=is_nominal)
        return np.where((is_nominal | self._is_nominal) & (found == 0), 1, found)

    def deviations(self) -> Floats:
        """A nominal's variance is that of its labels, averaged by their shares."""
        variances = [
            np.where(self._layout.is_indicator[part], self._mean(cells), 1)
            * self._mean(np.square(self._centred(cells)))
            for part, cells in self._parts()
        ]
        return np.sqrt(np.bincount(self._layout.sources, np.concatenate(variances)))

    def _averaged(
        self, others: Floats, is_nominal: bool, constant: float, is_joint: bool = False
    ) -> Floats:
        other_counts = self._sum(others)
        terms = []
        for part, cells in self._parts():
            found, labels = self._absolute(cells, others, constant), self._layout.is_indicator[part]
            averages = in_order(found * other_counts) / self._total if is_nominal else found[:, 0]
            averages[labels] *= self._sum(cells[:, labels])
            if is_joint:
                joint_counts = cells[:, labels].T @ (others * self._weights)
                averages[labels] = in_order(joint_counts * found[labels])
            terms.append(averages)
        sums = np.bincount(self._layout.sources, np.concatenate(terms))
        return np.asarray(sums / np.where(self._is_nominal, self._total, 1))

    def _absolute(self, cells: Floats, others: Floats, constant: float) -> Floats:
        cells, others = self._centred(cells), self._centred(others)
        # With one side near 1, the product of the two sums of squares fits in a float.
        others = times_power_of_2(others, -np.frexp(np.abs(others).max(axis=0))[1])
        spreads = np.sqrt(np.outer(self._sum(cells * cells), self._sum(others * others)))
        require_no_overflow(spreads)
        products = np.column_stack([self._sum(cells * other[:, None]) for other in others.T])
        return np.where(spreads == 0, constant, np.abs(ratio(products, spreads)))

    def _parts(self) -> Iterator[tuple[slice, Floats]]:
        width, rows = len(self._layout.sources), len(self._weights)
        for part in matrix.row_slices(width, rows, _CELLS_IN_CACHE):
            yield part, self._layout.dense_part(self._values, part)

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
    """The columns, with any that is too large or small to square brought near 1."""
    ranges = Ranges(values.shape[1])
    ranges.widen(values)
    return times_power_of_2(values, -ranges.exponents)
