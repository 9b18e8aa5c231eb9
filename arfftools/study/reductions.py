"""Reducing one split by one method, at each dimension."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from arfftools.data.dataset import Dataset
from arfftools.data.matrix import Floats
from arfftools.data.moments import Moments
from arfftools.evaluation.scoring import Part
from arfftools.filters.columns.scaling import deviations
from arfftools.filters.columns.standardize import Standardize
from arfftools.filters.projections.projection import Nested, cut_to
from arfftools.steps.base import recipe_text, unfitted
from arfftools.steps.filter import Filter, RowFilter
from arfftools.study.methods import SCALERS, STANDARDIZED
from arfftools.study.settings import StudySettings

# Classifiers that predict the same wherever each attribute has its zero.
_BLIND_TO_CENTRING = ("j48", "ib1", "ibk", "knn", "oner", "zeror", "forest")


class Reduced(NamedTuple):
    """`seconds` is what fitting and applying the steps would take for this dimension alone."""

    part: Part
    last_step: Filter | None
    seconds: float


@dataclass(eq=False)
class _Uncentred(Standardize):
    """Leaves sparse data sparse."""

    def _shift_and_scale(self, moments: Moments) -> tuple[Floats, Floats]:
        return np.zeros_like(moments.mean), deviations(moments)


def centres_sparse_data(settings: StudySettings) -> bool:
    """That makes it dense, so it is done only where it can change a score."""
    names = (text.replace(":", " ").split()[0] for text in settings.classifiers)
    return settings.standardize and any(name not in _BLIND_TO_CENTRING for name in names)


def scaling_steps(scaling: str, data: Dataset, settings: StudySettings) -> list[Filter]:
    if scaling == STANDARDIZED and data.is_sparse and not centres_sparse_data(settings):
        return [_Uncentred()]
    return SCALERS[scaling]


def reduced(steps: Sequence[Filter], part: Part, everything: Dataset | None = None) -> Reduced:
    """The steps are fitted on the training rows, unless `everything` is given to fit them on."""
    started, (train, test, rows), fitted = time.perf_counter(), part, None
    for step in steps:
        fitted = unfitted(step)
        if everything is None:
            train = fitted.fit_transform(train)
        else:
            fitted.fit(everything)
            everything = everything if step is steps[-1] else fitted.transform(everything)
            train = fitted.transform(train)
        test = test if isinstance(fitted, RowFilter) else fitted.transform(test)
    return Reduced(Part(train, test, rows), fitted, time.perf_counter() - started)


def at_each_dimension(
    recipes: dict[int, list[Filter]], part: Part, everything: Dataset | None
) -> Iterator[Reduced]:
    """In the order of `recipes`. One fit serves them all where the method allows it."""
    *ahead, last = recipes[max(recipes)]
    if not _are_nested(recipes) or (ahead and everything is not None):
        yield from (reduced(steps, part, everything) for steps in recipes.values())
        return
    assert isinstance(last, Nested)
    started = time.perf_counter()
    train, test, rows = reduced(ahead, part).part
    whole = unfitted(last).fit(train if everything is None else everything)
    # The fit is the cost, whatever is kept of it: each dimension is charged it all.
    fit_seconds = time.perf_counter() - started
    for dim in recipes:
        step, started = cut_to(whole, dim), time.perf_counter()
        smaller = Part(step.transform(train), step.transform(test), rows)
        yield Reduced(smaller, step, fit_seconds + time.perf_counter() - started)


def _are_nested(recipes: dict[int, list[Filter]]) -> bool:
    """Do they differ only in how many columns the last step keeps, of the same first ones?"""
    others = set()
    for dim, (*ahead, last) in recipes.items():
        if not isinstance(last, Nested) or vars(last)["dim"] != dim:
            return False
        alike = unfitted(last)
        vars(alike)["dim"] = max(recipes)
        others.add(tuple(map(recipe_text, [*ahead, alike])))
    return len(others) == 1
