"""The base of the filters that replace all predictors with a few dense, numbered columns."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.in_use import only_in_use
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import Stream
from arfftools.data.statistics.features import Features, require_no_overflow
from arfftools.filters.new_columns import NewColumns
from arfftools.steps.filter import ColumnFilter

# Subtracting an offset this large after the product would cost digits, so it is done before.
FAR = 1e4
_HEAVIEST = 5  # attributes shown for an axis: as many as Weka puts in a component's name


class Projection(ColumnFilter):
    """Gives `_project` the predictors as numbers: nominals one-hot, and gaps filled by `fill_`."""

    _prefix: ClassVar[str]  # of the new columns' names, as in PC1
    fill_: Floats
    columns_: Indices | None = None  # the columns that it looks at, unless that is all

    @abstractmethod
    def _prepare_projection(self) -> int:
        """Build what `_project` needs, after `fit` or loading. Gives the number of new columns."""

    @abstractmethod
    def _project(self, features: Matrix) -> Floats: ...

    def _in_use(self, stream: Stream) -> Stream:
        """Drop wide data's columns of zeros, for a projection that gives those no weight."""
        if stream.schema.is_wide:
            stream, self.columns_ = only_in_use(stream)
        return stream

    def _prepare(self) -> Schema:
        self._features = Features(self.input_schema_, self.columns_)
        self._dim = self._prepare_projection()
        names = (f"{self._prefix}{number}" for number in range(1, self._dim + 1))
        replaced = self.input_schema_.predictor_span("numeric", "nominal")
        self._layout = NewColumns(self.input_schema_, replaced, names)
        return self._layout.schema

    def _input_read(self) -> list[str]:
        schema = self.input_schema_
        return [
            attribute.name
            for column, attribute in schema.listed_attributes()
            if attribute.kind in ("numeric", "nominal") and schema.role(column) == "predictor"
        ]

    def _dense_width(self) -> int:
        return self._dim + self._features.added_width

    def _apply(self, block: Dataset) -> Matrix:
        points = self._project(self._features.filled(block, self.fill_))
        require_no_overflow(points)
        return self._layout.around(points, block)


def projected(projection: Projection, features: Matrix) -> Floats:
    """Project rows that `Features.filled` has already made."""
    return projection._project(features)


def heaviest(axis: Floats) -> Indices:
    return np.argsort(-np.abs(axis), kind="stable")[:_HEAVIEST]


def centred_in(rows: Matrix, columns: Indices, centre: Floats) -> Matrix:
    """Subtract `centre` from sparse rows, in only these columns."""
    if not len(columns):
        return rows
    centred = matrix.dense(matrix.take_columns(rows, columns)) - centre[columns]
    return matrix.replace_columns(rows, columns, centred)


class LinearMap:
    """((x - centre) * factor) @ axes, computed without making sparse rows dense."""

    def __init__(self, centre: Floats, axes: Floats, factor: Floats | None = None) -> None:
        if factor is not None and (factor[axes.any(axis=1)] != 1).any():
            axes = axes * factor[:, None]
        self._centre = centre if centre.any() else None
        self._axes = np.ascontiguousarray(axes)
        if self._centre is not None:
            reach = np.abs(centre) * np.maximum(axes.max(axis=1), -axes.min(axis=1))
            self._far = np.flatnonzero(reach > FAR)
            self._offset = np.where(reach > FAR, 0, centre) @ self._axes

    def __call__(self, filled: Matrix) -> Floats:
        if self._centre is None:
            return np.asarray(filled @ self._axes)
        if not matrix.is_sparse(filled):
            return np.asarray((filled - self._centre) @ self._axes)
        return np.asarray(centred_in(filled, self._far, self._centre) @ self._axes - self._offset)
