"""What a data set holds, counted in one pass."""

from typing import Any

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.moments import require_usable_weights
from arfftools.data.schema import role_of
from arfftools.data.spelling import spell_exactly
from arfftools.data.stream import Stream, as_stream

_MOST_NUMERIC_CLASSES = 100


def describe(data: Dataset | Stream) -> dict[str, Any]:
    """Rows, attributes, missing values and class counts: what ``info --json`` prints."""
    schema, target = data.schema, data.schema.class_attribute
    rows, weight, is_sparse = 0, 0.0, False
    missing = np.zeros(len(schema.attributes))
    counts: dict[float, int] | None = (
        {} if target and target.kind in ("nominal", "numeric") else None
    )
    for block in as_stream(data):
        require_usable_weights(np.abs(block.weights))
        rows += len(block)
        weight += float(block.weights.sum())
        is_sparse |= block.is_sparse
        missing += matrix.missing_counts(block.values)
        if counts is not None and target and schema.class_index is not None:
            classes = matrix.column(block.values, schema.class_index)
            values, found = np.unique(classes[~np.isnan(classes)], return_counts=True)
            for value, count in zip(values.tolist(), found.tolist(), strict=True):
                counts[value] = counts.get(value, 0) + count
            is_varied = len(counts) > _MOST_NUMERIC_CLASSES or (values != np.floor(values)).any()
            if target.kind == "numeric" and is_varied:
                counts = None
    class_counts = None
    if counts is not None and target:
        class_counts = {label: counts.get(code, 0) for code, label in enumerate(target.labels)}
        class_counts = class_counts or {spell_exactly(v): counts[v] for v in sorted(counts)}
    return {
        "relation": schema.relation,
        "rows": rows,
        "total_weight": weight,
        "sparse": is_sparse,
        "fingerprint": schema.fingerprint,
        "missing": int(missing.sum()),
        "attributes": [
            {"name": a.name, "type": a.kind, "labels": list(a.labels), "missing": int(missing[c])}
            | {"role": role_of(schema, c)}
            for c, a in enumerate(schema.attributes)
        ],
        "class": target.name if target else None,
        "class_counts": class_counts,
    }
