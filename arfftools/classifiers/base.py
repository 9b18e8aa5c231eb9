"""What every classifier is, and the checks that they share."""

from abc import ABC, abstractmethod
from typing import ClassVar, Self

import numpy as np

from arfftools.data import matrix
from arfftools.data.alignment import align
from arfftools.data.dataset import Dataset
from arfftools.data.labels import with_nominal_class
from arfftools.data.matrix import Floats, Indices, Matrix
from arfftools.data.moments import require_usable_weights
from arfftools.data.schema import KINDS, Kind, Schema, object_columns, predictors_of
from arfftools.support.errors import DataError, OptionError, quoted
from arfftools.support.limits import require_cells


class Classifier(ABC):
    """A classifier is a dataclass whose fields are its options; they are checked in `fit`."""

    # The kinds of attribute that it can use. It leaves the others out.
    _kinds: ClassVar[tuple[Kind, ...]] = ("numeric", "nominal")
    # The slow imports that it puts off until it runs.
    _imports: ClassVar[tuple[str, ...]] = ()

    schema_: Schema
    labels_: tuple[str, ...]

    @property
    @abstractmethod
    def name(self) -> str:
        """As ``--classifier`` spells it."""

    def fit(self, data: Dataset) -> Self:
        """Learn from the rows that have a class."""
        self._check_options()
        data = with_nominal_class(data)
        schema, classes = data.schema, class_codes(data)
        self._columns = predictors_of(schema, *self._kinds)
        if not len(self._columns):
            hint = "; `arfftools vectorize` makes them from text" * bool(object_columns(schema))
            raise DataError(f"{self.name} needs a numeric or nominal attribute to learn from{hint}")
        has_class = ~np.isnan(classes)
        if not has_class.any():
            raise DataError("no training row has a class")
        require_usable_weights(data.weights)
        self.schema_ = schema
        self.labels_ = schema.class_attribute.labels if schema.class_attribute else ()
        chosen = [schema.attributes[column] for column in self._columns]
        self._label_counts = np.array(
            [len(a.labels) if a.kind == "nominal" else -1 for a in chosen]
        )
        labelled = data if has_class.all() else data.take(has_class)
        self._fit(labelled, classes[has_class].astype(np.intp), data)
        return self

    def predict_proba(self, data: Dataset) -> Floats:
        """For each row, the probability of each of `labels_`."""
        if not hasattr(self, "schema_"):
            raise OptionError(f"this {type(self).__name__} is not fitted yet: call fit first")
        require_cells(len(data), len(self.labels_), "the class probabilities")
        if not len(data):
            return np.empty((0, len(self.labels_)))
        return self._probabilities(align(data, self.schema_))

    def predict(self, data: Dataset) -> list[str]:
        """The likeliest label of each row; on a tie, the earliest."""
        return [self.labels_[code] for code in self.predict_proba(data).argmax(axis=1)]

    def _check_options(self) -> None:  # noqa: B027
        """Raise OptionError for a bad option."""

    @abstractmethod
    def _fit(self, data: Dataset, classes: Indices, everything: Dataset) -> None:
        """`data` is the rows with a class; `everything` includes the others."""

    @abstractmethod
    def _probabilities(self, data: Dataset) -> Floats: ...

    def _values(self, data: Dataset) -> Matrix:
        return matrix.take_columns(data.values, self._columns)

    def _left_out(self, schema: Schema) -> list[str]:
        others = predictors_of(schema, *(kind for kind in KINDS if kind not in self._kinds))
        return [quoted(schema.names[column]) for column in others]


def class_codes(data: Dataset) -> Floats:
    assert data.schema.class_index is not None
    return matrix.column(data.values, data.schema.class_index)
