"""Predictors as plain numbers, with nominals spread over 0/1 columns as Weka spreads them."""

from collections.abc import Container, Iterable
from functools import cached_property

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, pieces
from arfftools.data.core.matrix import Flags, Floats, Indices, Matrix
from arfftools.data.core.schema import Schema
from arfftools.data.statistics.moments import Moments
from arfftools.data.statistics.nominals import Indicators, LabelFrequencies, label_counts
from arfftools.data.statistics.running import RunningMoments
from arfftools.support.errors import DataError, quoted

TOO_SMALL = "the values are so small that the arithmetic underflows; scale them up"
_LEAST_DEVIATION = 1e-306
_MANY_LABELS = 256  # past this, a nominal's 0/1 columns are worked on as sparse ones
_TIE = 1e-12  # label shares this close are a tie, which the earliest label wins


def require_finite(values: Matrix, schema: Schema, sources: range | Indices) -> None:
    """Refuse infinity. `sources` gives the attribute behind each column of `values`."""
    infinite = np.isinf(matrix.stored(values))
    if infinite.any():
        name = schema.names[sources[np.argmax(matrix.column_sums(values, infinite) > 0)]]
        raise DataError(
            f"attribute {quoted(name)} holds infinity, which has no mean or distance",
            advice="drop it with `arfftools remove`, or write those values as ?",
        )


def finite_columns(data: Dataset, columns: range | Indices) -> Matrix:
    values = matrix.take_columns(data.values, columns)
    require_finite(values, data.schema, columns)
    return values


def require_no_overflow(values: Matrix) -> None:
    if not np.isfinite(matrix.stored(values)).all():
        raise DataError(
            "the values are so large that the arithmetic overflows", advice="scale them down"
        )


def require_scalable(moments: Moments, deviations: Floats) -> None:
    """Refuse the very ends of a float's range, where a difference or a reciprocal overflows."""
    with np.errstate(over="ignore"):
        require_no_overflow(np.where(moments.is_constant, 0, moments.high - moments.low))
    require_no_overflow(deviations)
    if ((deviations > 0) & (deviations < _LEAST_DEVIATION)).any():
        raise DataError(TOO_SMALL)


def no_predictors(schema: Schema, subject: str, kinds: Container[str] = ("nominal",)) -> DataError:
    """Make the error for data with no usable predictor, naming the step that would make some."""
    wanted = "numeric or nominal" if "nominal" in kinds else "numeric"
    advice = ""
    if len(schema.predictors("relational")):
        advice = "`arfftools flatten` makes them from series"
    elif len(schema.predictors("string")):
        advice = '`vectorize` makes them from text, as in --recipe "vectorize | nbm"'
    return DataError(f"{subject} a {wanted} attribute besides the class", advice=advice)


class Features:
    """One column for a number or a nominal of up to two labels, else one for each label."""

    def __init__(self, schema: Schema, among: Indices | None = None) -> None:
        """Lay out the predictors, or those of them that are `among` these columns."""
        self.schema = schema
        self.span = schema.predictor_span("numeric", "nominal")  # `columns`, perhaps as a range
        if among is not None:
            others = [*schema.other_columns(), *schema.columns("string", "date", "relational")]
            self.span = among[~np.isin(among, others)]
        if not len(self.span):
            raise no_predictors(schema, "this needs")
        has_nominals = len(schema.predictors("nominal")) > 0
        labels = label_counts(schema, self.columns) if has_nominals else np.zeros(1, np.intp)
        one_hot = np.flatnonzero(labels > 2).tolist()
        # The features of each nominal that has one for each label, by its index in `columns`.
        self._indicator_slices = {i: slice(*self._indicators.starts[i : i + 2]) for i in one_hot}
        self.width = len(self.span) + int((labels[one_hot] - 1).sum())
        self.most_labels = int(labels.max())
        self._has_sparse_indicators = self.most_labels > _MANY_LABELS
        # How many more dense columns than it had `filled` and `moments` make of a row.
        self.added_width = 0 if self._has_sparse_indicators else self.width - len(self.span)

    @cached_property
    def columns(self) -> Indices:
        return matrix.as_indices(self.span)

    @cached_property
    def sources(self) -> Indices:
        """Give the column behind each feature."""
        return self.columns[self._indicators.sources] if self._indicator_slices else self.columns

    @cached_property
    def is_nominal(self) -> Flags:
        return np.isin(self.sources, self.schema.columns("nominal"))

    @cached_property
    def _indicators(self) -> Indicators:
        labels = label_counts(self.schema, self.columns)
        return Indicators(np.where(labels > 2, labels, 0))

    @property
    def names(self) -> list[str]:
        names = []
        for column in self.columns.tolist():
            attribute = self.schema.attributes[column]
            if len(attribute.labels) > 2:
                names += [f"{attribute.name}={label}" for label in attribute.labels]
            elif attribute.labels:  # of two labels, the one column stands for the second
                names.append(f"{attribute.name}={attribute.labels[-1]}")
            else:
                names.append(attribute.name)
        return names

    def of_columns(self, columns: Indices) -> Indices:
        """List the features that these ascending columns give."""
        if isinstance(self.span, range) and not self._indicator_slices:
            is_inside = (columns >= self.span.start) & (columns < self.span.stop)
            return columns[is_inside] - self.span.start
        return np.flatnonzero(np.isin(self.sources, columns))

    def columns_behind(self, features: Indices) -> Indices:
        """List the columns that give these ascending features."""
        if isinstance(self.span, range) and not self._indicator_slices:
            return features + self.span.start
        return np.unique(self.sources[features])

    def of(self, block: Dataset) -> Matrix:
        """Give the block's features. A missing nominal is NaN in each of its columns."""
        values = finite_columns(block, self.span)
        return self._indicators.of(values) if self._indicator_slices else values

    def filled(self, block: Dataset, fill: Floats) -> Matrix:
        """Give the features with `fill` for gaps, which are filled before making the indicators.

        Of a nominal's columns, `fill` is 1 for one at most, and 0 for the others.
        """
        if not self._indicator_slices:
            return matrix.fill_missing(finite_columns(block, self.span), fill)
        by_column = fill[self._indicators.starts[:-1]]
        for index, place in self._indicator_slices.items():
            by_column[index] = fill[place].argmax() if fill[place].any() else -1
        values = matrix.fill_missing(finite_columns(block, self.columns), by_column)
        return self._indicators.of(matrix.sparse(values) if self._has_sparse_indicators else values)

    def as_columns(self, features: Floats) -> Floats:
        """Invert `of`, to give a column for each of `columns`: for a nominal, the nearest label."""
        if not self.is_nominal.any():
            return features
        starts = self._indicators.starts[:-1]
        values = np.where(self.is_nominal, features > 0.5, features)[:, starts]
        for index, place in self._indicator_slices.items():
            values[:, index] = features[:, place].argmax(axis=1)
        labels = label_counts(self.schema, self.columns)
        values[:, self.is_nominal[starts] & (labels == 0)] = np.nan
        return values

    def moments(self, blocks: Iterable[Dataset]) -> Moments:
        if self._has_sparse_indicators:
            return self._moments_by_nominal(blocks)
        moments = Moments(self.width)
        for block in blocks:
            for piece in pieces(block, self.added_width):
                moments.add(self.of(piece), piece.weights)
        return moments

    def replacements(self, moments: Moments) -> Floats:
        """Give what stands in for a missing value: a number's mean, or a nominal's mode."""
        mean = moments.mean
        fill = np.where(self.is_nominal, mean > 0.5 + _TIE, mean)
        for place in self._indicator_slices.values():
            fill[place] = np.arange(place.stop - place.start) == _mode(mean[place])
        return fill

    def _moments_by_nominal(self, blocks: Iterable[Dataset]) -> Moments:
        """Measure each nominal on the rows where it is known, so that no gap is spread."""
        slices = self._indicator_slices
        by_column = Moments(len(self.columns))
        nominals = {index: Moments(place.stop - place.start) for index, place in slices.items()}
        for block in blocks:
            values = finite_columns(block, self.columns)
            by_column.add(values, block.weights)
            for index, label_moments in nominals.items():
                codes = matrix.column(values, index)
                known = ~np.isnan(codes)
                flags = Indicators(np.array([len(label_moments.low)])).of(
                    matrix.sparse(codes[known, None])
                )
                label_moments.add(flags, block.weights[known])
        moments = Moments(self.width)
        moments.rows = by_column.rows
        moments.total_weight = by_column.total_weight
        moments.copy_columns(self._indicators.starts[:-1], by_column)
        for index, label_moments in nominals.items():
            moments.copy_columns(slices[index], label_moments)
        return moments


def typical_values(schema: Schema, blocks: Iterable[Dataset], columns: Indices) -> Floats:
    """Give each of `columns` its weighted mean or mode, and every other attribute NaN."""
    is_nominal = np.isin(columns, schema.columns("nominal"))
    numeric = columns[~is_nominal]
    labels = LabelFrequencies(schema, columns[is_nominal])
    moments = RunningMoments(len(numeric))
    for block in blocks:
        moments.add(finite_columns(block, numeric), block.weights)
        labels.add(block, weighted=True)
    require_no_overflow(moments.mean)
    typical = np.full(len(schema.attributes), np.nan)
    typical[numeric] = moments.mean
    typical[labels.columns] = list(map(_mode, labels.by_column()))
    return typical


def _mode(counts: Floats) -> float:
    return float(np.argmax(counts >= counts.max() * (1 - _TIE))) if len(counts) else np.nan
