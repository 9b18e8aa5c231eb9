"""The base of the filters that replace all predictors with a few dense, numbered columns."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.features import Features, require_no_overflow
from arfftools.data.keys import watched_for_keys
from arfftools.data.matrix import Floats, Matrix
from arfftools.data.schema import Schema
from arfftools.data.stream import Stream
from arfftools.filters.new_columns import NewColumns
from arfftools.steps.filter import ColumnFilter

# Subtracting an offset this large after the product would cost digits, so it is done before.
_FAR = 1e4


class Projection(ColumnFilter):
    """Gives `_project` the predictors as numbers: nominals one-hot, and gaps filled by `fill_`."""

    _prefix: ClassVar[str]  # of the new columns' names, as in PC1
    fill_: Floats

    @abstractmethod
    def _prepare_projection(self) -> int:
        """Build what `_project` needs, after `fit` or loading. Gives the number of new columns."""

    @abstractmethod
    def _project(self, features: Matrix) -> Floats: ...

    def _prepare(self) -> Schema:
        self._features = Features(self.input_schema_)
        self._dim = self._prepare_projection()
        names = (f"{self._prefix}{number}" for number in range(1, self._dim + 1))
        self._layout = NewColumns(self.input_schema_, self._features.columns, names)
        return self._layout.schema

    def _dense_width(self) -> int:
        return self._dim + self._features.added_width

    def _transform_training(self, stream: Stream) -> Stream:
        return super()._transform_training(watched_for_keys(stream))

    def _apply(self, block: Dataset) -> Matrix:
        points = self._project(self._features.filled(block, self.fill_))
        require_no_overflow(points)
        return self._layout.around(points, block)


def projected(projection: Projection, features: Matrix) -> Floats:
    """The new columns for rows that `Features.filled` has already made."""
    return projection._project(features)


class LinearMap:
    """(x - centre) @ axes, computed without making sparse rows dense."""

    def __init__(self, centre: Floats, axes: Floats) -> None:
        self._centre = centre if centre.any() else None
        self._axes = np.ascontiguousarray(axes)
        if self._centre is not None:
            reach = np.abs(centre) * np.maximum(axes.max(axis=1), -axes.min(axis=1))
            self._far = np.flatnonzero(reach > _FAR)
            self._offset = np.where(reach > _FAR, 0, centre) @ self._axes

    def __call__(self, filled: Matrix) -> Floats:
        if self._centre is None:
            return np.asarray(filled @ self._axes)
        if not matrix.is_sparse(filled):
            return np.asarray((filled - self._centre) @ self._axes)
        if len(self._far):
            centred = matrix.dense(filled[:, self._far]) - self._centre[self._far]
            filled = matrix.replace_columns(filled, self._far, centred)
        return np.asarray(filled @ self._axes - self._offset)
