"""What a data set holds, counted in one pass."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.in_use import columns_in_use, in_large_blocks, narrowed
from arfftools.data.core.labels import class_values
from arfftools.data.core.matrix import Indices
from arfftools.data.core.selection import Selection, select
from arfftools.data.core.stream import Stream, as_stream
from arfftools.data.core.texts import format_exactly
from arfftools.data.statistics.distinct import DistinctCounter
from arfftools.data.statistics.moments import Moments, require_usable_weights
from arfftools.data.statistics.nominals import LabelFrequencies
from arfftools.support import limits
from arfftools.support.errors import OptionError

_MOST_NUMERIC_CLASSES = 100


def describe(data: Dataset | Stream, attributes: Selection | None = None) -> dict[str, Any]:
    """Count the rows and classes, and give each attribute's statistics, as ``info --json`` does.

    `attributes` lists only those. By default it lists all, except that of over a million
    attributes, those that are 0 in every row are left out. Past two million different values in
    all, the columns that have the most get None for `distinct` and `unique`.
    """
    if attributes is not None:
        return _describe_selected(data, select(data.schema, attributes))
    if not data.schema.is_too_wide_to_list:
        return describe_columns(data, range(len(data.schema.attributes)))
    stream = as_stream(data).rereadable()
    columns = columns_in_use(stream)
    return describe_columns(in_large_blocks(stream, len(columns)), columns)


def _describe_selected(data: Dataset | Stream, columns: list[int]) -> dict[str, Any]:
    if len(columns) > limits.MAX_ATTRIBUTES:
        raise OptionError(
            f"--attributes lists up to {limits.MAX_ATTRIBUTES:,}, not {len(columns):,}; "
            "name fewer, or use --json alone for those in use"
        )
    target = data.schema.class_index
    needed = columns if target is None else sorted({*columns, target})
    description = describe_columns(data, matrix.as_indices(needed))
    entries = dict(zip(needed, description["attributes"], strict=True))
    return description | {"attributes": [entries[c] | {"number": c + 1} for c in columns]}


def describe_columns(
    data: Dataset | Stream, columns: range | Indices, count_distinct: bool = True
) -> dict[str, Any]:
    """Do as `describe` does, for only these attributes. The class must be one of them."""
    is_all = len(columns) == len(data.schema.attributes)
    schema = data.schema if is_all else data.schema.only_columns(columns)
    target, all_missing = schema.class_attribute, 0
    rows, weight, is_sparse = 0, 0.0, False
    missing = np.zeros(len(schema.attributes))
    numeric = schema.columns("numeric")
    moments = Moments(len(numeric))
    classes: Counter[float] | None = Counter() if target and target.kind == "numeric" else None
    labels = LabelFrequencies(schema, schema.columns("nominal"))
    counter = DistinctCounter(schema)
    for whole in as_stream(data):
        all_missing += int(np.isnan(matrix.stored(whole.values)).sum())
        block = whole if is_all else narrowed(whole, columns, schema)
        require_usable_weights(np.abs(block.weights))
        rows += len(block)
        weight += float(block.weights.sum())
        is_sparse |= block.is_sparse
        missing += matrix.missing_counts(block.values)
        moments.add(matrix.take_columns(block.values, numeric), np.maximum(block.weights, 0))
        labels.add(block)
        if count_distinct:
            counter.add(block)
        classes = None if classes is None else _with_classes_of(block, classes)
    figures = dict(zip(numeric.tolist(), _statistics(moments), strict=True))
    distinct = counter.counts() if count_distinct else {}
    for column, counts in zip(labels.columns.tolist(), labels.by_column(), strict=True):
        pairs = zip(schema.attributes[column].labels, map(int, counts), strict=True)
        figures[column] = {"counts": dict(pairs)}
        distinct[column] = int((counts > 0).sum()), int((counts == 1).sum())
    attributes = [
        {"name": a.name, "type": a.kind, "labels": list(a.labels), "missing": int(missing[column])}
        | {"role": schema.role(column)}
        | dict(zip(("distinct", "unique"), distinct.get(column, (None, None)), strict=True))
        | figures.get(column, {})
        for column, a in enumerate(schema.attributes)
    ]
    if not is_all:
        for entry, column in zip(attributes, matrix.as_indices(columns).tolist(), strict=True):
            entry["number"] = column + 1
    class_counts = figures.get(schema.class_index, {}).get("counts")
    if classes is not None:
        class_counts = {format_exactly(value): classes[value] for value in sorted(classes)}
    return {
        "relation": schema.relation,
        "rows": rows,
        "total_weight": weight,
        "sparse": is_sparse,
        "fingerprint": schema.fingerprint,
        "missing": all_missing,
        "attribute_count": len(data.schema.attributes),
        "attributes": attributes,
        "class": target.name if target else None,
        "class_counts": class_counts,
    }


def _statistics(moments: Moments) -> Iterator[dict[str, Any]]:
    """Give each column's extremes, mean and deviation, with None for any that is not finite."""
    with np.errstate(over="ignore", invalid="ignore"):
        mean = np.where(moments.known_weight > 0, moments.mean, np.nan)
        sd = np.where(moments.known_weight > 1, np.sqrt(moments.variance), np.nan)
    table = {"min": moments.low, "max": moments.high, "mean": mean, "sd": sd}
    for line in np.transpose([*table.values()]).tolist():
        yield {key: x if math.isfinite(x) else None for key, x in zip(table, line, strict=True)}


def _with_classes_of(block: Dataset, counts: Counter[float]) -> Counter[float] | None:
    """Count a numeric class too, for as long as it holds a few whole numbers; then give None."""
    classes = class_values(block)
    values, found = np.unique(classes[~np.isnan(classes)], return_counts=True)
    counts.update(dict(zip(values.tolist(), found.tolist(), strict=True)))
    is_continuous = len(counts) > _MOST_NUMERIC_CLASSES or (values != np.floor(values)).any()
    return None if is_continuous else counts
