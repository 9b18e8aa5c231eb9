"""Predictors as plain numbers, with nominals spread over 0/1 columns as Weka spreads them."""

from collections.abc import Iterable

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset, pieces
from arfftools.data.matrix import Floats, Indices, Matrix
from arfftools.data.moments import Moments
from arfftools.data.schema import Schema, columns_of, predictors_of
from arfftools.support.errors import DataError, quoted
from arfftools.support.limits import require_cells

_TIE = 1e-12  # label shares this close are a tie, which the earliest label wins


def require_finite(values: Matrix, schema: Schema, sources: Indices) -> None:
    """Refuse infinity. `sources` gives the attribute behind each column of `values`."""
    infinite = np.isinf(matrix.stored(values))
    if infinite.any():
        name = schema.names[sources[np.argmax(matrix.column_sums(values, infinite) > 0)]]
        raise DataError(
            f"attribute {quoted(name)} holds infinity, which has no mean or distance; "
            "drop it with `arfftools remove`, or write those values as ?"
        )


def require_no_overflow(values: Matrix) -> None:
    if not np.isfinite(matrix.stored(values)).all():
        raise DataError("the values are so large that the arithmetic overflows; scale them down")


def no_predictors(schema: Schema, subject: str) -> DataError:
    cause = f"{subject} a numeric or nominal attribute besides the class"
    if len(predictors_of(schema, "string")):
        cause += "; `arfftools vectorize` makes them from text"
    return DataError(cause)


class Features:
    """One column for a number or a nominal of up to two labels, else one for each label."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.columns = predictors_of(schema, "numeric", "nominal")
        if not len(self.columns):
            raise no_predictors(schema, "this needs")
        labels = np.array([len(schema.attributes[column].labels) for column in self.columns])
        self._widths = np.where(labels > 2, labels, 1)
        self._starts = np.cumsum(self._widths) - self._widths
        self.sources = np.repeat(self.columns, self._widths)
        self.width = len(self.sources)
        self.is_nominal = np.isin(self.sources, columns_of(schema, "nominal"))

    @property
    def names(self) -> list[str]:
        names = []
        for column in self.columns.tolist():
            attribute = self.schema.attributes[column]
            # Of two labels, the one column stands for the second.
            labels = attribute.labels if len(attribute.labels) > 2 else attribute.labels[-1:]
            names += [f"{attribute.name}={label}" for label in labels] or [attribute.name]
        return names

    def of(self, block: Dataset) -> Matrix:
        """The block's features. A missing nominal is NaN in each of its columns."""
        values = matrix.take_columns(block.values, self.columns)
        require_finite(values, self.schema, self.columns)
        if self.width == len(self.columns):
            return values
        parts, done = [], 0
        for index in np.flatnonzero(self._widths > 1).tolist():
            codes, labels = matrix.column(values, index), self._widths[index]
            parts += [values[:, done:index], _indicators(codes, labels, block.is_sparse)]
            done = index + 1
        return matrix.stack([*parts, values[:, done:]], axis=1)

    def moments(self, blocks: Iterable[Dataset]) -> Moments:
        moments = Moments(self.width)
        for block in blocks:
            for piece in pieces(block, self.width - len(self.columns)):
                moments.add(self.of(piece), piece.weights)
        return moments

    def replacements(self, moments: Moments) -> Floats:
        """What stands in for a missing value: the mean of a number, the mode of a nominal."""
        mean = moments.mean
        fill = np.where(self.is_nominal, mean > 0.5 + _TIE, mean)
        for index in np.flatnonzero(self._widths > 1):
            shares = mean[self._starts[index] :][: self._widths[index]]
            fill[self._starts[index] :][: len(shares)] = 0
            fill[self._starts[index] + np.argmax(shares >= shares.max() - _TIE)] = 1
        return fill


def _indicators(codes: Floats, labels: int, is_sparse: bool) -> Matrix:
    gaps = np.isnan(codes)
    if not is_sparse:
        require_cells(len(codes), labels, "a column for each label")
        return np.where(gaps[:, None], np.nan, codes[:, None] == np.arange(labels))
    known, missing = np.flatnonzero(~gaps), np.flatnonzero(gaps)
    rows = np.concatenate([known, missing.repeat(labels)])
    columns = np.concatenate([codes[known].astype(int), np.tile(np.arange(labels), len(missing))])
    return matrix.sparse((np.where(gaps[rows], np.nan, 1.0), (rows, columns)), (len(codes), labels))
