"""Predictors as plain numbers, with nominals spread over 0/1 columns as Weka spreads them."""

from collections.abc import Callable, Container, Iterable
from dataclasses import replace

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset, pieces
from arfftools.data.matrix import Floats, Indices, Matrix
from arfftools.data.moments import Moments
from arfftools.data.schema import Schema, columns_of, predictors_of
from arfftools.support.errors import DataError, quoted
from arfftools.support.limits import require_cells

TOO_SMALL = "the values are so small that the arithmetic underflows; scale them up"
_LEAST_DEVIATION = 1e-306
_MANY_LABELS = 256  # past this, a nominal's 0/1 columns are worked on as sparse ones
_GAP_COPIES = 8  # floats' worth of memory that each stored gap takes while it is made and filled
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


def require_scalable(moments: Moments, deviations: Floats) -> None:
    """Refuse the very ends of a float's range, where a difference or a reciprocal overflows."""
    with np.errstate(over="ignore"):
        require_no_overflow(np.where(moments.is_constant, 0, moments.high - moments.low))
    require_no_overflow(deviations)
    if ((deviations > 0) & (deviations < _LEAST_DEVIATION)).any():
        raise DataError(TOO_SMALL)


def no_predictors(schema: Schema, subject: str, kinds: Container[str] = ("nominal",)) -> DataError:
    wanted = "numeric or nominal" if "nominal" in kinds else "numeric"
    cause = f"{subject} a {wanted} attribute besides the class"
    if len(predictors_of(schema, "string")):
        cause += '; `vectorize` makes them from text, as in --recipe "vectorize | nbm"'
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
        self.most_labels = int(labels.max())
        self._is_wide = self.most_labels > _MANY_LABELS
        # How many more dense columns than it had `filled` and `moments` make of a row.
        self.added_width = 0 if self._is_wide else self.width - len(self.columns)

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
        return self._spread(
            block, lambda codes, place: _indicators(codes, _size(place), block.is_sparse)
        )

    def filled(self, block: Dataset, fill: Floats) -> Matrix:
        """The same with `fill` for what is missing, at a cost that many labels do not raise.

        Of a nominal's columns, `fill` is 1 for one at most, and 0 for the others.
        """

        def indicators(codes: Floats, place: slice) -> Matrix:
            stand_in = fill[place].argmax() if fill[place].any() else np.nan
            return _ones(np.where(np.isnan(codes), stand_in, codes), _size(place))

        values = self._spread(block, indicators) if self._is_wide else self.of(block)
        return matrix.fill_missing(values, fill)

    def moments(self, blocks: Iterable[Dataset]) -> Moments:
        if self._is_wide:
            return self._moments_by_nominal(blocks)
        moments = Moments(self.width)
        for block in blocks:
            for piece in pieces(block, self.added_width):
                moments.add(self.of(piece), piece.weights)
        return moments

    def replacements(self, moments: Moments) -> Floats:
        """What stands in for a missing value: the mean of a number, the mode of a nominal."""
        mean = moments.mean
        fill = np.where(self.is_nominal, mean > 0.5 + _TIE, mean)
        for place in self._places().values():
            fill[place] = 0
            fill[place.start + np.argmax(mean[place] >= mean[place].max() - _TIE)] = 1
        return fill

    def with_modes(self, data: Dataset) -> Dataset:
        """The data with the commonest label in each gap of a nominal that is spread."""
        fill, modes = self.replacements(self.moments([data])), np.full(data.values.shape[1], np.nan)
        for index, place in self._places().items():
            modes[self.columns[index]] = fill[place].argmax()
        return replace(data, values=matrix.fill_missing(data.values, modes))

    def _values(self, block: Dataset) -> Matrix:
        values = matrix.take_columns(block.values, self.columns)
        require_finite(values, self.schema, self.columns)
        return values

    def _places(self) -> dict[int, slice]:
        """The features of each nominal that is spread, by its index in `columns`."""
        ends = self._starts + self._widths
        spread = np.flatnonzero(self._widths > 1).tolist()
        return {index: slice(self._starts[index], ends[index]) for index in spread}

    def _spread(self, block: Dataset, indicators: Callable[[Floats, slice], Matrix]) -> Matrix:
        values = self._values(block)
        if self.width == len(self.columns):
            return values
        parts, done = [], 0
        for index, place in self._places().items():
            parts += [values[:, done:index], indicators(matrix.column(values, index), place)]
            done = index + 1
        return matrix.stack([*parts, values[:, done:]], axis=1)

    def _moments_by_nominal(self, blocks: Iterable[Dataset]) -> Moments:
        """Each nominal is measured on the rows where it is known, so no gap is spread."""
        places, unspread = self._places(), Moments(len(self.columns))
        nominals = {index: Moments(_size(place)) for index, place in places.items()}
        for block in blocks:
            values = self._values(block)
            unspread.add(values, block.weights)
            for index, own in nominals.items():
                codes = matrix.column(values, index)
                known = ~np.isnan(codes)
                own.add(_ones(codes[known], _size(places[index])), block.weights[known])
        moments = Moments(self.width)
        moments.rows, moments.total_weight = unspread.rows, unspread.total_weight
        moments.copy_columns(self._starts, unspread)
        for index, own in nominals.items():
            moments.copy_columns(places[index], own)
        return moments


def _size(place: slice) -> int:
    return int(place.stop - place.start)


def _ones(codes: Floats, labels: int) -> Matrix:
    """Sparse 0/1 columns, all 0 for a missing label."""
    known = np.flatnonzero(~np.isnan(codes))
    cells = (np.ones(len(known)), (known, codes[known].astype(np.intp)))
    return matrix.sparse(cells, (len(codes), labels))


def _indicators(codes: Floats, labels: int, is_sparse: bool) -> Matrix:
    gaps = np.isnan(codes)
    if not is_sparse:
        require_cells(len(codes), labels, "a column for each label")
        return np.where(gaps[:, None], np.nan, codes[:, None] == np.arange(labels))
    known, missing = np.flatnonzero(~gaps), np.flatnonzero(gaps)
    require_cells(_GAP_COPIES * len(missing), labels, "spreading gaps over a nominal's labels")
    rows = np.concatenate([known, missing.repeat(labels)])
    columns = np.concatenate([codes[known].astype(int), np.tile(np.arange(labels), len(missing))])
    return matrix.sparse((np.where(gaps[rows], np.nan, 1.0), (rows, columns)), (len(codes), labels))
