"""Refusing data that Weka refuses, or treats in a way that our steps do not."""

from collections.abc import Callable

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.labels import class_values
from arfftools.data.schema import KINDS, Schema, predictors_of
from arfftools.data.stream import Stream, rereadable
from arfftools.schemes.scheme import Scheme


def _class_kind(schema: Schema) -> str | None:
    return schema.class_attribute.kind if schema.class_attribute else None


def _lacks_values(data: Dataset) -> bool:
    return bool(matrix.missing_counts(data.values)[predictors_of(data.schema, *KINDS)].any())


def _lacks_classes(data: Dataset) -> bool:
    return data.schema.class_index is not None and bool(np.isnan(class_values(data)).any())


def _has_unused_labels(data: Dataset) -> bool:
    target = data.schema.class_attribute
    return target is not None and len(set(class_values(data).tolist())) < len(target.labels)


# What a row's `refuses` may name, besides kinds of attribute.
_IN_HEADER: dict[str, Callable[[Schema], bool]] = {
    "a numeric class": lambda schema: _class_kind(schema) not in ("nominal", None),
    "a string class": lambda schema: _class_kind(schema) == "string",
    "labels beside a numeric class": lambda schema: (
        _class_kind(schema) == "numeric" and len(predictors_of(schema, "nominal")) > 0
    ),
}
_IN_ROWS: dict[str, Callable[[Dataset], bool]] = {
    "weights": lambda data: bool((data.weights != 1).any()),
    "missing values": _lacks_values,
    "missing classes": _lacks_classes,
    "unused class labels": _has_unused_labels,
}


def checked(scheme: Scheme, stream: Stream) -> Stream:
    """The same rows, once the class and those that it holds, apart from models, can take them."""
    for flag in scheme.row.flags:
        if flag.holds == "evaluator":
            stream = checked(scheme[flag.name], stream)
    refuses = scheme.row.refuses
    for case in refuses(scheme) if callable(refuses) else refuses:
        if case in _IN_ROWS:
            stream = rereadable(stream)
            is_there = _IN_ROWS[case](stream.collect())
        elif case in _IN_HEADER:
            is_there = _IN_HEADER[case](stream.schema)
        else:
            is_there = any(predictors_of(stream.schema, k).size for k in KINDS if k == case)
            case += " attributes"
        if is_there:
            raise scheme.refusal(f"on data with {case}")
    return stream


def require_no_resampling(meta: Scheme, inner: Scheme, data: Dataset) -> None:
    """A meta classifier would draw rows by their weights for a class that takes none."""
    if not inner.row.takes_weights and _IN_ROWS["weights"](data):
        raise meta.refusal(f"with {inner.name} on weighted rows")
