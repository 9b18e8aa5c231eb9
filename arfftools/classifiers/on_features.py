"""The base of the classifiers that take plain numbers."""

from abc import abstractmethod
from typing import Any, ClassVar

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.features import Features
from arfftools.data.matrix import Floats, Matrix
from arfftools.steps.classifier import Classifier
from arfftools.support.errors import DataError


class OnFeatures(Classifier):
    """Nominals become 0/1 columns, a gap the mean or mode, and rows without weight are left out."""

    _learned: ClassVar[tuple[str, ...]] = ("fill_",)

    def _fit(self, data: Dataset, classes: Any, everything: Dataset) -> None:
        has_weight = data.weights > 0
        if not has_weight.any():
            raise DataError("every training row has weight 0")
        if not has_weight.all():
            data, classes = data.take(has_weight), classes[has_weight]
        self.fill_ = self._features.replacements(self._features.moments([data]))
        self._fit_rows(self._rows(data), classes, data.weights)

    @abstractmethod
    def _fit_rows(self, rows: Matrix, classes: Any, weights: Floats) -> None: ...

    def _read_header(self) -> None:
        super()._read_header()
        self._features = Features(self.schema_)

    def _rows(self, data: Dataset) -> Matrix:
        return matrix.fill_missing(self._features.of(data), self.fill_)
