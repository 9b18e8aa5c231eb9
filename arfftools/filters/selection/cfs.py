"""Hall's correlation-based feature selection: Weka's CfsSubsetEval with BestFirst."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.in_use import columns_in_use, narrowed
from arfftools.data.core.matrix import Floats, Indices
from arfftools.filters.selection.correlations import Correlations
from arfftools.filters.selection.rank import candidates
from arfftools.filters.selection.tables import NEGLIGIBLE, Tables, symmetric_uncertainty

_PATIENCE = 5  # the length of the queue, and how many fruitless steps end the search
_IMPROVEMENT = 1e-5


class _Associations(NamedTuple):
    with_class: Floats
    with_predictor: Callable[[int], Floats]
    scales: Floats


class _Subset(NamedTuple):
    merit: float
    members: tuple[int, ...]


def best_subset(data: Dataset) -> tuple[Indices, Floats]:
    """Give the chosen columns, ascending, and the association of each with the class."""
    if not data.schema.is_too_wide_to_list:
        return _best_of_all(data)
    used = columns_in_use(data)
    chosen, scores = _best_of_all(narrowed(data, used))
    return used[chosen], scores


def _best_of_all(data: Dataset) -> tuple[Indices, Floats]:
    exact, rounded = _associations(data)
    members = _search(rounded)[0].members
    chosen = np.array(sorted(_with_local_additions(members, rounded)), dtype=np.intp)
    return candidates(data.schema)[chosen], exact.with_class[chosen]


def search_path(data: Dataset) -> tuple[float, list[tuple[int, ...]]]:
    """Search, and give the best merit and the subsets that were extended, in order."""
    best, expanded = _search(_associations(data)[1])
    return best.merit, expanded


def _associations(data: Dataset) -> tuple[_Associations, _Associations]:
    """Measure the attributes against the class and each other: exactly, and as Weka rounds."""
    target = data.schema.class_attribute
    columns = candidates(data.schema)
    measure = _of_labels if target and target.kind == "nominal" else _of_amounts
    exact = measure(data, columns)
    return exact, _Associations(
        _as_weka_keeps(exact.with_class),
        functools.cache(lambda index: _as_weka_keeps(exact.with_predictor(index))),
        exact.scales,
    )


def _of_labels(data: Dataset, columns: Indices) -> _Associations:
    tables = Tables(data, columns)

    def with_predictor(index: int) -> Floats:
        uncertainty = tables.uncertainty_with(index)
        return np.where(uncertainty < NEGLIGIBLE, 1, uncertainty)

    uncertainty = tables.with_class(symmetric_uncertainty)
    with_class = np.where(uncertainty < NEGLIGIBLE, 0, uncertainty)
    return _Associations(with_class, with_predictor, np.ones(len(columns)))


def _of_amounts(data: Dataset, columns: Indices) -> _Associations:
    correlations = Correlations(data, columns, data.weights)
    with_class = correlations.with_class()
    deviations = correlations.deviations()
    scales = np.where(deviations == 0, 1, deviations)
    return _Associations(with_class, correlations.with_predictor, scales)


def _as_weka_keeps(associations: Floats) -> Floats:
    return associations.astype(np.float32).astype(float)


def _search(associations: _Associations) -> tuple[_Subset, list[tuple[int, ...]]]:
    """Find the best subset, and those that were extended on the way."""
    best = _Subset(0.0, ())
    queue = [best]
    fruitless = 0
    expanded = []
    while queue and fruitless < _PATIENCE:
        members = queue.pop(0).members
        expanded.append(members)
        absent = np.delete(np.arange(len(associations.scales)), list(members))
        merits = _merits_with_one_more(members, associations)[absent]
        fruitless += 1
        for index in np.flatnonzero(merits - best.merit > _IMPROVEMENT):
            if merits[index] - best.merit > _IMPROVEMENT:
                best = _Subset(merits[index], (*members, absent[index]))
                fruitless = 0
        leaders = np.argsort(-merits, kind="stable")[:_PATIENCE]
        queue += [_Subset(merits[index], (*members, absent[index])) for index in leaders]
        queue = sorted(queue, key=lambda subset: -subset.merit)[:_PATIENCE]
    return best, expanded


def _merits_with_one_more(members: tuple[int, ...], associations: _Associations) -> Floats:
    with_class, with_predictor, scales = associations
    relevance = 0.0
    redundancy = 0.0
    overlap = np.zeros(len(scales))
    for member in sorted(members):
        relevance += scales[member] * with_class[member]
        redundancy += scales[member] * (scales[member] + 2 * overlap[member])
        overlap += scales[member] * with_predictor(member)
    spread = np.sqrt(redundancy + scales * (scales + 2 * overlap))
    return np.asarray((relevance + scales * with_class) / spread)


def _with_local_additions(members: tuple[int, ...], associations: _Associations) -> set[int]:
    """Add each predictor that is tied to the class at least as closely as to any that is chosen."""
    with_class, with_predictor, _ = associations
    chosen = set(members)
    closest = np.zeros(len(with_class))
    for member in members:
        closest = np.maximum(closest, with_predictor(member))
    for index in np.argsort(-with_class, kind="stable").tolist():
        if index not in chosen and closest[index] <= with_class[index]:
            chosen.add(index)
            closest = np.maximum(closest, with_predictor(index))
    return chosen
