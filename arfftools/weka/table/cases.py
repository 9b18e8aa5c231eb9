"""Kinds of data that Weka refuses, or treats in a way that our steps do not."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import class_values
from arfftools.data.core.schema import KINDS, Kind, Schema
from arfftools.data.statistics.moments import Moments

_EXACT_PARTS = 1024  # sums of multiples of 1/1024 are not rounded


@dataclass(frozen=True)
class HeaderCase:
    """A kind of data that its header shows."""

    description: str  # follows "on data with"
    is_in: Callable[[Schema], bool]


@dataclass(frozen=True)
class RowsCase:
    """A kind of data that only its rows show."""

    description: str
    is_in: Callable[[Dataset], bool]


Case = HeaderCase | RowsCase


def _predictors_of_kind(kind: Kind) -> HeaderCase:
    return HeaderCase(f"{kind} attributes", lambda schema: len(schema.predictors(kind)) > 0)


def _class_kind(schema: Schema) -> str | None:
    return schema.class_attribute.kind if schema.class_attribute else None


def _has_attribute_weights(schema: Schema) -> bool:
    return any(attribute.weight != 1 for _, attribute in schema.listed_attributes())


def _has_labels_beside_numeric_class(schema: Schema) -> bool:
    return _class_kind(schema) == "numeric" and len(schema.predictors("nominal")) > 0


def _lacks_values(data: Dataset) -> bool:
    return bool(matrix.missing_counts(data.values)[data.schema.predictors(*KINDS)].any())


def _lacks_classes(data: Dataset) -> bool:
    return data.schema.class_index is not None and bool(np.isnan(class_values(data)).any())


def _has_unused_labels(data: Dataset) -> bool:
    target = data.schema.class_attribute
    return target is not None and len(set(class_values(data).tolist())) < len(target.labels)


def _has_one_class(data: Dataset) -> bool:
    classes = class_values(data)
    return len(np.unique(classes[~np.isnan(classes)])) == 1


def _has_rounded_constant(data: Dataset) -> bool:
    """Say whether a constant column's mean may come out a little off its value."""
    numbers = matrix.take_columns(data.values, data.schema.predictors("numeric"))
    moments = Moments(numbers.shape[1]).add(numbers, np.ones(len(data)))
    constants = moments.low[(moments.low == moments.high) & (moments.low != 0)]
    if not len(constants):
        return False
    terms = np.append(constants, data.weights)
    return bool((terms * _EXACT_PARTS % 1).any())


def _hides_zeros(data: Dataset, with_class: bool) -> bool:
    """Look for a column whose zeros all follow their sparse row's last stored value.

    Weka's distances leave those out of the column's range.
    """
    if not data.is_sparse or not len(data):
        return False
    width = len(data.schema.attributes)
    columns = np.arange(width) if with_class else np.array(data.schema.predictors(*KINDS))
    values: Any = matrix.take_columns(data.values, columns)
    rows, places = values.nonzero()
    last_stored = np.full(len(data), -1)
    np.maximum.at(last_stored, rows, places)
    rows_reaching = len(data) - np.searchsorted(np.sort(last_stored), np.arange(len(columns)))
    has_seen_zero = rows_reaching > np.bincount(places, minlength=len(columns))
    is_number = np.isin(columns, data.schema.predictors("numeric"))
    return bool((is_number & (rows_reaching < len(data)) & ~has_seen_zero).any())


NOMINALS = _predictors_of_kind("nominal")
DATES = _predictors_of_kind("date")
RELATIONAL = _predictors_of_kind("relational")
TEXTS = (_predictors_of_kind("string"), RELATIONAL)  # most classes refuse these
ATTRIBUTE_WEIGHTS = HeaderCase("attribute weights", _has_attribute_weights)
NUMERIC_CLASS = HeaderCase(
    "a numeric class", lambda schema: _class_kind(schema) not in ("nominal", None)
)
STRING_CLASS = HeaderCase("a string class", lambda schema: _class_kind(schema) == "string")
LABELS_BESIDE_NUMERIC_CLASS = HeaderCase(
    "labels beside a numeric class", _has_labels_beside_numeric_class
)
WEIGHTS = RowsCase("weights", lambda data: bool((data.weights != 1).any()))
MISSING_VALUES = RowsCase("missing values", _lacks_values)
MISSING_CLASSES = RowsCase("missing classes", _lacks_classes)
UNUSED_LABELS = RowsCase("unused class labels", _has_unused_labels)
ONE_CLASS = RowsCase("one class only", _has_one_class)
ROUNDED_CONSTANT = RowsCase("a constant attribute and fractions", _has_rounded_constant)
SPARSE_ROWS = RowsCase("sparse rows", lambda data: data.is_sparse)
SPARSE_ROW_ENDS = RowsCase(
    "zeros only at the ends of sparse rows", partial(_hides_zeros, with_class=True)
)
SPARSE_PREDICTOR_ENDS = RowsCase(
    "zeros only at the ends of sparse predictors", partial(_hides_zeros, with_class=False)
)
