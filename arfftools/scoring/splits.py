"""Which rows train and which test: Weka's percentage split, its folds, or a test file."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Annotated, Any, NamedTuple

import numpy as np

from arfftools.data.core.dataset import Dataset, require_dataset
from arfftools.data.core.labels import class_values, is_regression
from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.core.roles import NO_COLUMN
from arfftools.scoring.dependent_rows import (
    deal_groups,
    group_codes,
    row_times,
    time_cuts,
    with_split_columns,
)
from arfftools.support.checks import percent, random_seed, whole_number
from arfftools.support.errors import DataError, OptionError, counted
from arfftools.support.java_random import JavaRandom
from arfftools.support.options import Option, check_declared
from arfftools.support.ordering import grouped_by_class

DEFAULT_SPLIT = "67%"
DEFAULT_SPLIT_SEED = 1
REPEATS_HELP = "Repeat the split or the folds N times, with the next seeds."

Pair = tuple[Indices, Indices]  # training rows and test rows


def training_percent(share: str | float, flag: str = "--split") -> float:
    value = percent(share, flag)
    if not 0 < value < 100:
        raise OptionError(f"{flag} must be above 0% and below 100%")
    return value


def percent_text(share: str | float) -> str:
    """Write the training share in the one form that folders keep: 67%."""
    return f"{training_percent(share):.15g}%"


def _is_column(choice: str | None) -> bool:
    return choice not in (None, NO_COLUMN)


def _check_folds(folds: Any, flag: str) -> None:
    if not hasattr(folds, "get_n_splits"):
        whole_number(folds, flag, least=2)


Percent = Annotated[
    str | float | None,
    Option("The share of rows to train on. [default: 67%]", "PERCENT", check=training_percent),
]
TestRows = Annotated[
    int | None, Option("Test on N rows, in place of --split.", "N", check=whole_number)
]
Folds = Annotated[int | None, Option("Cross-validate, in N folds.", "N", check=_check_folds)]
SplitSeed = Annotated[
    int, Option("The seed that shuffles the rows. Weka's -s.", "N", check=random_seed)
]
Group = Annotated[
    str | None,
    Option(
        "Keep rows with one value of it on one side; or none. [default: an id that repeats]",
        "COLUMN",
    ),
]
Time = Annotated[
    str | None, Option("Train on earlier rows, and test on later ones; or none.", "COLUMN")
]


class Split(NamedTuple):
    repeat: int  # from 1, like `fold`
    fold: int | None
    train: Indices
    test: Indices


@dataclass(frozen=True, eq=False, kw_only=True)
class Splitter:
    """Gives the splits of a data set: by default, one with 67% of the rows to train on.

    `folds` may also be a scikit-learn splitter. Repeat r uses the seed `seed` + r - 1.
    `group` and `time` act through the header: see `prepared`.
    """

    split: Percent = None
    test_rows: TestRows = None
    folds: Folds = None
    repeats: Annotated[int | None, Option(REPEATS_HELP, "N", check=whole_number)] = None
    seed: SplitSeed = DEFAULT_SPLIT_SEED
    group: Group = None
    time: Time = None
    test: Dataset | None = None

    def __post_init__(self) -> None:
        check_declared(self)
        kinds = ("split", "test_rows", "folds", "test")
        given = ["--" + kind.replace("_", "-") for kind in kinds if getattr(self, kind) is not None]
        if len(given) > 1:
            raise OptionError(f"give {given[0]} or {given[1]}, not both")
        if self.test is not None:
            require_dataset(self.test)
        if _is_column(self.group) and _is_column(self.time):
            raise OptionError("give --group or --time, not both: a group's rows may span all times")
        if (self.repeats or 1) > 1 and (reason := self._reason_for_one_repeat()):
            raise OptionError(f"{reason}, so --repeats would only give the same split again")

    def _reason_for_one_repeat(self) -> str | None:
        if _is_column(self.time):
            return "--time leaves nothing to chance"
        if self.test is not None:
            return "--test gives the test rows"
        return "the splitter has its own seed" if self.is_foreign else None

    @property
    def is_foreign(self) -> bool:
        """True if `folds` is one of scikit-learn's splitters."""
        return hasattr(self.folds, "get_n_splits")

    @property
    def names_a_column(self) -> bool:
        return _is_column(self.group) or _is_column(self.time)

    @property
    def only_groups(self) -> bool:
        """True if nothing was given that decides a split, but perhaps the group."""
        options = (self.split, self.test_rows, self.folds, self.repeats, self.time, self.test)
        return all(option is None for option in options)

    def prepared(self, data: Dataset) -> Dataset:
        """Record the group or time column in the header. All rows must have a value there."""
        require_dataset(data)
        if self.group is None and self.time is None:
            return data
        data = replace(data, schema=with_split_columns(data.schema, self.group, self.time))
        for read in (group_codes, row_times):  # each raises for values that it cannot use
            read(data)
        return data

    def splits(self, data: Dataset, repeat: int | None = None) -> Iterator[Split]:
        """Give the splits of one repeat, or of all. The data comes from the gate, `prepare`."""
        for number in [repeat] if repeat else range(1, (self.repeats or 1) + 1):
            for fold, rows in enumerate(self._pairs(data, self.seed + number - 1), start=1):
                yield Split(number, None if self.folds is None else fold, *rows)

    def tables(self, data: Dataset, split: Split) -> tuple[Dataset, Dataset]:
        """Give the training and test rows of one of its splits."""
        if self.test is not None:
            return data, self.test
        return data.take(split.train), data.take(split.test)

    def cut(self, data: Dataset, order: Indices, fold: int, stratify: bool) -> Pair:
        """Make one split of independent rows that stand in this order. Nothing more is shuffled."""
        if self.folds is None:
            training = self._training_rows(len(data))
            return order[:training], order[training:]
        _require_rows(self.folds, len(data))
        target = data.schema.class_attribute
        has_labels = stratify and target is not None and target.kind == "nominal"
        tests = _dealt(order, class_values(data) if has_labels else None, self.folds)
        test = tests.pop(fold - 1)
        return np.concatenate(tests), test

    def _pairs(self, data: Dataset, seed: int) -> Iterator[Pair]:
        folds: Any = self.folds
        if isinstance(folds, Integral):
            _require_rows(int(folds), len(data))
        if self.test is not None:
            yield np.arange(len(data)), np.arange(len(self.test))
        elif self.is_foreign:
            yield from folds.split(data.values, class_values(data), group_codes(data))
        elif (groups := group_codes(data)) is not None:
            yield from self._group_pairs(data, groups, JavaRandom(random_seed(seed)))
        elif (times := row_times(data)) is not None:
            yield from self._time_pairs(times)
        elif folds is None:
            yield split_rows(len(data), self._training_rows(len(data)), seed)
        else:
            yield from fold_rows(class_values(data), folds, seed, stratify=not is_regression(data))

    def _group_pairs(self, data: Dataset, groups: Indices, random: JavaRandom) -> Iterator[Pair]:
        if self.folds is None:
            training = self._training_rows(len(data))
            sizes = np.array([len(data) - training, training], dtype=float)
        else:
            sizes = np.ones(self.folds)
        parts = deal_groups(data, groups, sizes, random)
        order = random.shuffled(len(data))
        for tested in range(self.folds or 1):
            yield order[parts[order] != tested], order[parts[order] == tested]

    def _time_pairs(self, times: Floats) -> Iterator[Pair]:
        """Cut the rows into one window more than the folds. Each trains on all those before it."""
        order = np.argsort(times, kind="stable")
        rows = len(times)
        if self.folds is None:
            wanted = [self._training_rows(rows)]
        else:
            wanted = [rows * window // (self.folds + 1) for window in range(1, self.folds + 1)]
        for start, end in itertools.pairwise([*time_cuts(times[order], wanted), rows]):
            yield order[:start], order[start:end]

    def _training_rows(self, rows: int) -> int:
        if self.test_rows is None:
            training = math.floor(rows * training_percent(self.split or DEFAULT_SPLIT) / 100 + 0.5)
        else:
            training = rows - self.test_rows
        if not 0 < training < rows:
            part = "train" if training <= 0 else "test"
            raise DataError(f"splitting {counted(rows, 'row')} this way leaves none to {part} on")
        return training


def split_rows(rows: int, training: int, seed: int) -> Pair:
    order = JavaRandom(random_seed(seed)).shuffled(rows)
    return order[:training], order[training:]


def fold_rows(classes: Floats, folds: int, seed: int, *, stratify: bool = True) -> Iterator[Pair]:
    """Give the training and test rows of each fold, as Weka orders them."""
    random = JavaRandom(random_seed(seed))
    tests = _dealt(random.shuffled(len(classes)), classes if stratify else None, folds)
    for fold, test in enumerate(tests):
        train = np.concatenate(tests[:fold] + tests[fold + 1 :])
        yield train[random.shuffled(len(train))], test


def _dealt(order: Indices, classes: Floats | None, folds: int) -> list[Indices]:
    """Deal out each fold's test rows: class by class or, with no classes, in runs."""
    if classes is None:
        return np.array_split(order, folds)
    order = grouped_by_class(order, np.nan_to_num(classes, nan=-1).tolist())
    return [order[fold::folds] for fold in range(folds)]


def _require_rows(folds: int, rows: int) -> None:
    if folds > rows:
        raise DataError(f"{folds} folds need as many rows, and the data has {rows:,}")
