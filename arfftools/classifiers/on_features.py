"""The base of the classifiers that take plain numbers, and what the linear ones share."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Matrix
from arfftools.data.statistics.features import Features, require_scalable
from arfftools.data.statistics.moments import Moments
from arfftools.steps.base import Learned
from arfftools.steps.classifier import Classifier
from arfftools.support.errors import DataError

_INTERCEPT = "(intercept)"


class OnFeatures(Classifier):
    """Nominals become 0/1 columns, a gap the mean or mode, and rows without weight are left out."""

    def _fit(self, data: Dataset, classes: Any, everything: Dataset) -> None:
        has_weight = data.weights > 0
        if not has_weight.any():
            raise DataError("every training row has weight 0")
        if not has_weight.all():
            data = data.take(has_weight)
            classes = classes[has_weight]
        self.fill_ = self._features.replacements(self._features.moments([data]))
        self._fit_rows(self._rows(data), classes, data.weights)

    @abstractmethod
    def _fit_rows(self, rows: Matrix, classes: Any, weights: Floats) -> None: ...

    def _read_header(self) -> None:
        super()._read_header()
        self._features = Features(self.schema_, self.columns_)

    def _rows(self, data: Dataset) -> Matrix:
        return matrix.fill_missing(self._features.of(data), self.fill_)


def rescaled(
    rows: Matrix, moments: Moments, origin: Floats, scale: Floats
) -> tuple[Matrix, Floats]:
    """Compute `(rows - shift) / scale`, and the shift: `origin`, or 0 to keep zeros sparse."""
    require_scalable(moments, np.where(np.isinf(scale), 0, scale))
    shift = np.where((moments.low <= 0) & (moments.high >= 0), 0, origin)
    cells = matrix.stored(rows) - matrix.per_stored(rows, shift)
    cells /= matrix.per_stored(rows, scale)
    return matrix.with_stored(rows, cells), shift


def weight_table(
    sums: Learned, names: Sequence[str], weights: Floats, intercepts: Floats
) -> Learned:
    """List each sum's terms that are not 0, then its intercept. `sums` has the first columns."""
    return [
        {**columns, "attribute": name, "weight": weight}
        for columns, row, intercept in zip(sums, weights.tolist(), intercepts.tolist(), strict=True)
        for name, weight in zip([*names, _INTERCEPT], [*row, intercept], strict=True)
        if weight or name == _INTERCEPT
    ]
