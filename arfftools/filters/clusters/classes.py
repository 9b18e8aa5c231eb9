"""Weka's "classes to clusters": how well the clusters agree with a class that they never saw."""

from typing import Any

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import MAX_CLASSES, class_values, with_scorable_class
from arfftools.data.core.matrix import Indices
from arfftools.support.errors import silenced


def classes_to_clusters(data: Dataset, clusters: Indices, count: int) -> dict[str, Any] | None:
    """Count each cluster's rows by class, give it a class, and count the rows that have another.

    None unless the class has labels, in some row. Weights are ignored, as in Weka.
    """
    target = data.schema.class_attribute
    if target is None or target.kind not in ("nominal", "numeric"):
        return None
    if len(target.labels) > MAX_CLASSES or np.isnan(class_values(data)).all():
        return None
    with silenced():
        data = with_scorable_class(data)
    labels = data.schema.attributes[data.schema.positions[target.name]].labels
    if not labels:
        return None
    classes = class_values(data)
    is_known = ~np.isnan(classes)
    counts = np.zeros((count, len(labels)), dtype=np.intp)
    np.add.at(counts, (clusters[is_known], classes[is_known].astype(np.intp)), 1)
    incorrect = int(counts.sum()) - _most_matched(counts)
    return {
        "class": target.name,
        "labels": list(labels),
        "counts": counts.tolist(),
        "assigned": [None if code is None else labels[code] for code in _matching(counts)],
        "incorrect": incorrect,
        "percent_incorrect": 100 * incorrect / len(data),
    }


def _matching(counts: Indices) -> list[int | None]:
    """Give each cluster a different class, or none: the first of the best matchings."""
    assigned: list[int | None] = []
    unmatched = counts.copy()
    rows_to_match = _most_matched(counts)
    for class_counts in counts:
        unmatched = unmatched[1:]
        choice = None
        if _most_matched(unmatched) < rows_to_match:  # this cluster needs a class
            taken = [code for code in assigned if code is not None]
            for choice in np.setdiff1d(np.flatnonzero(class_counts), taken).tolist():
                if (
                    class_counts[choice] + _most_matched(np.delete(unmatched, choice, axis=1))
                    == rows_to_match
                ):
                    break
            rows_to_match -= int(class_counts[choice])
            unmatched[:, choice] = 0
        assigned.append(choice)
    return assigned


def _most_matched(counts: Indices) -> int:
    """Count the most rows that can be in a cluster of their own class."""
    from scipy.optimize import linear_sum_assignment

    return int(counts[linear_sum_assignment(counts, maximize=True)].sum())
