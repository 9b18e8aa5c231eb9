"""What a data set holds, counted in one pass."""

import math
from typing import Any

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.labels import class_values
from arfftools.data.moments import Moments, require_usable_weights
from arfftools.data.schema import Schema, columns_of, role_of
from arfftools.data.stream import Stream, as_stream
from arfftools.data.texts import format_exactly

_MOST_NUMERIC_CLASSES = 100


def describe(data: Dataset | Stream) -> dict[str, Any]:
    """Rows, attributes with their statistics, and class counts: what ``info --json`` prints."""
    schema, target = data.schema, data.schema.class_attribute
    rows, weight, is_sparse = 0, 0.0, False
    missing = np.zeros(len(schema.attributes))
    numbers, labels, whole_classes = _Numbers(schema), _Labels(schema), _WholeClasses(schema)
    for block in as_stream(data):
        require_usable_weights(np.abs(block.weights))
        rows += len(block)
        weight += float(block.weights.sum())
        is_sparse |= block.is_sparse
        missing += matrix.missing_counts(block.values)
        for tally in (numbers, labels, whole_classes):
            tally.add(block)
    figures = numbers.by_column() | labels.by_column()
    attributes = [
        {"name": a.name, "type": a.kind, "labels": list(a.labels), "missing": int(missing[column])}
        | {"role": role_of(schema, column)}
        | figures.get(column, {})
        for column, a in enumerate(schema.attributes)
    ]
    class_counts = whole_classes.counts()
    if schema.class_index in labels.columns:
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


class _Labels:
    """One array counts all the nominal columns' labels, a column after another."""

    def __init__(self, schema: Schema) -> None:
        self.columns: list[int] = columns_of(schema, "nominal").tolist()
        self._labels = [schema.attributes[column].labels for column in self.columns]
        self._starts = np.cumsum([0, *map(len, self._labels)])
        self._counts = np.zeros(self._starts[-1], dtype=np.int64)

    def add(self, block: Dataset) -> None:
        codes = matrix.take_columns(block.values, self.columns)
        places = matrix.stored(codes) + matrix.per_stored(codes, self._starts[:-1])
        np.add.at(self._counts, places[~np.isnan(places)].astype(np.intp), 1)
        if block.is_sparse:  # what a row leaves out is the first label
            omitted = len(block) - np.bincount(codes.indices, minlength=len(self.columns))
            has_labels = np.diff(self._starts) > 0
            self._counts[self._starts[:-1][has_labels]] += omitted[has_labels]

    def by_column(self) -> dict[Any, dict[str, Any]]:
        parts = np.split(self._counts, self._starts[1:])[:-1]
        return {
            column: {"counts": dict(zip(labels, counts.tolist(), strict=True))}
            for column, labels, counts in zip(self.columns, self._labels, parts, strict=True)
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
