"""Refusing data that Weka refuses, or treats in a way that our steps do not."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import class_values
from arfftools.data.core.schema import KINDS, Schema
from arfftools.data.core.stream import Stream
from arfftools.data.statistics.moments import Moments
from arfftools.schemes.scheme import SPARSE_ENDS, Scheme

_EXACT_PARTS = 1024  # sums of multiples of 1/1024 are not rounded


def _class_kind(schema: Schema) -> str | None:
    return schema.class_attribute.kind if schema.class_attribute else None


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
    """Whether a constant column's mean may come out a little off its value."""
    numbers = matrix.take_columns(data.values, data.schema.predictors("numeric"))
    seen = Moments(numbers.shape[1]).add(numbers, np.ones(len(data)))
    constants = seen.low[(seen.low == seen.high) & (seen.low != 0)]
    return bool(len(constants) and (np.append(constants, data.weights) * _EXACT_PARTS % 1).any())


def _hides_zeros(data: Dataset, with_class: bool) -> bool:
    """Weka's distances take no range from the zeros after a sparse row's last stored value."""
    if not data.is_sparse or not len(data):
        return False
    width = len(data.schema.attributes)
    columns = np.arange(width) if with_class else np.array(data.schema.predictors(*KINDS))
    values: Any = matrix.take_columns(data.values, columns)
    rows, places = values.nonzero()
    last = np.full(len(data), -1)
    np.maximum.at(last, rows, places)
    reaching = len(data) - np.searchsorted(np.sort(last), np.arange(len(columns)))
    has_seen_zero = reaching > np.bincount(places, minlength=len(columns))
    is_number = np.isin(columns, data.schema.predictors("numeric"))
    return bool((is_number & (reaching < len(data)) & ~has_seen_zero).any())


# What a row's `refuses` may name, besides kinds of attribute.
_IN_HEADER: dict[str, Callable[[Schema], bool]] = {
    "a numeric class": lambda schema: _class_kind(schema) not in ("nominal", None),
    "attribute weights": lambda schema: any(a.weight != 1 for _, a in schema.listed_attributes()),
    "a string class": lambda schema: _class_kind(schema) == "string",
    "labels beside a numeric class": lambda schema: (
        _class_kind(schema) == "numeric" and len(schema.predictors("nominal")) > 0
    ),
}
_IN_ROWS: dict[str, Callable[[Dataset], bool]] = {
    "weights": lambda data: bool((data.weights != 1).any()),
    "missing values": _lacks_values,
    "missing classes": _lacks_classes,
    "unused class labels": _has_unused_labels,
    "one class only": _has_one_class,
    "a constant attribute and fractions": _has_rounded_constant,
    "sparse rows": lambda data: data.is_sparse,
    "zeros only at the ends of sparse rows": partial(_hides_zeros, with_class=True),
    SPARSE_ENDS: partial(_hides_zeros, with_class=False),
}


def checked(scheme: Scheme, stream: Stream) -> Stream:
    """The same rows, once the class and those that it holds, apart from models, can take them."""
    for flag in scheme.row.flags:
        if flag.holds == "evaluator":
            stream = checked(scheme[flag.name], stream)
    refuses = scheme.row.refuses
    cases = [*(refuses(scheme) if callable(refuses) else refuses)]
    for case in cases + ["attribute weights"] * (not scheme.row.takes_attribute_weights):
        if case in _IN_ROWS:
            stream = stream.rereadable()
            is_there = _IN_ROWS[case](stream.collect())
        elif case in _IN_HEADER:
            is_there = _IN_HEADER[case](stream.schema)
        else:
            is_there = any(stream.schema.predictors(k).size for k in KINDS if k == case)
            case += " attributes"
        if is_there:
            raise scheme.refusal(f"on data with {case}")
    return stream


def require_no_resampling(meta: Scheme, inner: Scheme, data: Dataset) -> None:
    """A meta classifier would draw rows by their weights for a class that takes none."""
    if not inner.row.takes_weights and _IN_ROWS["weights"](data):
        raise meta.refusal(f"with {inner.name} on weighted rows")
