"""What a data set holds, counted in one pass."""

import math
from typing import Any

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.labels import class_values
from arfftools.data.moments import Moments, require_usable_weights
from arfftools.data.nominals import LabelFrequencies
from arfftools.data.schema import Schema, columns_of, role_of
from arfftools.data.stream import Stream, as_stream
from arfftools.data.texts import format_exactly

_MOST_NUMERIC_CLASSES = 100


def describe(data: Dataset | Stream) -> dict[str, Any]:
    """Rows, attributes with their statistics, and class counts: what ``info --json`` prints."""
    schema, target = data.schema, data.schema.class_attribute
    rows, weight, is_sparse = 0, 0.0, False
    missing = np.zeros(len(schema.attributes))
    numbers, whole_classes = _Numbers(schema), _WholeClasses(schema)
    labels = LabelFrequencies(schema, columns_of(schema, "nominal"))
    for block in as_stream(data):
        require_usable_weights(np.abs(block.weights))
        rows += len(block)
        weight += float(block.weights.sum())
        is_sparse |= block.is_sparse
        missing += matrix.missing_counts(block.values)
        for tally in (numbers, labels, whole_classes):
            tally.add(block)
    figures = numbers.by_column()
    for column, counts in zip(labels.columns.tolist(), labels.by_column(), strict=True):
        pairs = zip(schema.attributes[column].labels, map(int, counts), strict=True)
        figures[column] = {"counts": dict(pairs)}
    attributes = [
        {"name": a.name, "type": a.kind, "labels": list(a.labels), "missing": int(missing[column])}
        | {"role": role_of(schema, column)}
        | figures.get(column, {})
        for column, a in enumerate(schema.attributes)
    ]
    class_counts = whole_classes.counts()
    if target and target.kind == "nominal":
        class_counts = figures[schema.class_index]["counts"]
    return {
        "relation": schema.relation,
        "rows": rows,
        "total_weight": weight,
        "sparse": is_sparse,
        "fingerprint": schema.fingerprint,
        "missing": int(missing.sum()),
        "attributes": attributes,
        "class": target.name if target else None,
        "class_counts": class_counts,
    }


class _Numbers:
    def __init__(self, schema: Schema) -> None:
        self._columns = columns_of(schema, "numeric")
        self._moments = Moments(len(self._columns))

    def add(self, block: Dataset) -> None:
        weights = np.maximum(block.weights, 0)
        self._moments.add(matrix.take_columns(block.values, self._columns), weights)

    def by_column(self) -> dict[Any, dict[str, Any]]:
        moments = self._moments
        with np.errstate(over="ignore", invalid="ignore"):
            table = {
                "min": moments.low,
                "max": moments.high,
                "mean": np.where(moments.known_weight > 0, moments.mean, np.nan),
                "sd": np.where(moments.known_weight > 1, np.sqrt(moments.variance), np.nan),
            }
        lines = zip(self._columns.tolist(), np.transpose([*table.values()]).tolist(), strict=True)
        return {
            column: {k: x if math.isfinite(x) else None for k, x in zip(table, line, strict=True)}
            for column, line in lines
        }


class _WholeClasses:
    """A numeric class is counted too, for as long as it holds a few whole numbers."""

    def __init__(self, schema: Schema) -> None:
        target = schema.class_attribute
        self._counts: dict[float, int] | None = {} if target and target.kind == "numeric" else None

    def add(self, block: Dataset) -> None:
        if self._counts is None:
            return
        classes = class_values(block)
        values, found = np.unique(classes[~np.isnan(classes)], return_counts=True)
        for value, count in zip(values.tolist(), found.tolist(), strict=True):
            self._counts[value] = self._counts.get(value, 0) + count
        if len(self._counts) > _MOST_NUMERIC_CLASSES or (values != np.floor(values)).any():
            self._counts = None

    def counts(self) -> dict[str, int] | None:
        if self._counts is None:
            return None
        return {format_exactly(value): self._counts[value] for value in sorted(self._counts)}
