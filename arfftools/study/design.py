"""The splits of a study, and the trials that each one is to have."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from arfftools.data.dataset import Dataset
from arfftools.data.labels import class_values
from arfftools.evaluation.splits import DEFAULT_SPLIT, Pair, fold_rows, split_rows, training_size
from arfftools.study.settings import StudySettings, known_methods, unreduced_names
from arfftools.study.workers import require_few_enough


class Split(NamedTuple):
    repeat: int  # from 1, like `fold`
    fold: int | None


class Slot(NamedTuple):
    """What tells one trial from another."""

    split: Split
    method: str
    run: int
    dim: int | None
    classifier: str


def splits_of(settings: StudySettings) -> Iterator[Split]:
    folds = range(1, settings.folds + 1) if settings.folds else [None]
    return (Split(repeat, fold) for repeat in range(1, settings.repeats + 1) for fold in folds)


def slots_of(settings: StudySettings) -> list[Slot]:
    methods = known_methods(settings)
    runs = {name: settings.runs if methods[name].is_random else 1 for name in settings.methods}
    unreduced, dims = unreduced_names(settings).values(), settings.dims or ()
    a_split = (len(unreduced) + sum(runs.values()) * len(dims)) * len(settings.classifiers)
    require_few_enough(a_split * settings.repeats * (settings.folds or 1))
    reductions: list[tuple[str, int, int | None]] = [(name, 1, None) for name in unreduced]
    for method, count in runs.items():
        reductions += itertools.product([method], range(1, count + 1), dims)
    return [
        Slot(split, *reduction, classifier)
        for split in splits_of(settings)
        for reduction in reductions
        for classifier in settings.classifiers
    ]


def rows_of(data: Dataset, settings: StudySettings, split: Split) -> Pair:
    seed = settings.split_seed + split.repeat - 1
    if settings.folds and split.fold:
        pairs = fold_rows(
            class_values(data), settings.folds, seed, stratify=not settings.regression
        )
        return next(itertools.islice(pairs, split.fold - 1, None))
    if settings.test_rows is not None:
        return split_rows(len(data), len(data) - settings.test_rows, seed)
    return split_rows(len(data), training_size(len(data), settings.split or DEFAULT_SPLIT), seed)


def seed_of(settings: StudySettings, split: Split, run: int) -> int:
    """Each run on each split has its own."""
    earlier_splits = (split.repeat - 1) * (settings.folds or 1) + (split.fold or 1) - 1
    return settings.seed + earlier_splits * settings.runs + run - 1
