"""Weka's percentage split and its cross-validation folds."""

import math
from collections.abc import Iterator

import numpy as np

from arfftools.data.dataset import Dataset
from arfftools.data.matrix import Floats, Indices
from arfftools.support.checks import percent, random_seed, whole_number
from arfftools.support.errors import DataError, OptionError, counted
from arfftools.support.java_random import JavaRandom

DEFAULT_SPLIT = "67%"
DEFAULT_SPLIT_SEED = 1

Pair = tuple[Indices, Indices]  # training rows and test rows


def split(
    data: Dataset, share: str | float = DEFAULT_SPLIT, seed: int = DEFAULT_SPLIT_SEED
) -> tuple[Dataset, Dataset]:
    """The training and test rows of Weka's -split-percentage with -s `seed`."""
    train, test = split_rows(len(data), training_size(len(data), share), seed)
    return data.take(train), data.take(test)


def training_share(share: str | float) -> float:
    value = percent(share, "--split")
    if not 0 < value < 100:
        raise OptionError("--split must be above 0% and below 100%")
    return value


def training_size(rows: int, share: str | float) -> int:
    return math.floor(rows * training_share(share) / 100 + 0.5)


def split_rows(rows: int, training: int, seed: int) -> Pair:
    if not 0 < training < rows:
        part = "train" if training <= 0 else "test"
        raise DataError(f"splitting {counted(rows, 'row')} this way leaves none to {part} on")
    order = JavaRandom(random_seed(seed)).shuffled(rows)
    return order[:training], order[training:]


def require_rows_for_folds(rows: int, folds: int) -> None:
    if whole_number(folds, "--folds", least=2) > rows:
        raise DataError(f"{folds} folds need as many rows, and the data has {rows:,}")


def fold_rows(classes: Floats, folds: int, seed: int, *, stratify: bool = True) -> Iterator[Pair]:
    """The training and test rows of each fold. A continuous class is not stratified."""
    require_rows_for_folds(len(classes), folds)
    random = JavaRandom(random_seed(seed))
    order = random.shuffled(len(classes))
    if stratify:
        order = _grouped(order, np.nan_to_num(classes, nan=-1).tolist())
        tests = [order[fold::folds] for fold in range(folds)]
    else:
        tests = np.array_split(order, folds)
    for fold, test in enumerate(tests):
        train = np.concatenate(tests[:fold] + tests[fold + 1 :])
        yield train[random.shuffled(len(train))], test


def _grouped(shuffled: Indices, classes: list[float]) -> Indices:
    """Gather each class by swaps. A stable sort would give other folds than Weka's."""
    order, grouped = shuffled.tolist(), 0
    while grouped < len(order):
        label = classes[order[grouped]]
        for position in range(grouped, len(order)):
            if classes[order[position]] == label:
                order[grouped], order[position] = order[position], order[grouped]
                grouped += 1
    return np.array(order)
