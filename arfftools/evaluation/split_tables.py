"""Giving one split as two tables."""

import itertools
from contextlib import suppress

import numpy as np

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import with_scorable_class
from arfftools.data.guessing.keys import note_keys
from arfftools.evaluation.gate import prepare
from arfftools.scoring.splits import DEFAULT_SPLIT, DEFAULT_SPLIT_SEED, Splitter
from arfftools.support.allow import Allowed, allowing
from arfftools.support.checks import whole_number
from arfftools.support.errors import DataError, OptionError, note, quoted
from arfftools.support.java_random import JavaRandom


def split(
    data: Dataset,
    share: str | float = DEFAULT_SPLIT,
    seed: int = DEFAULT_SPLIT_SEED,
    *,
    group: str | None = None,
    time: str | None = None,
    folds: int | None = None,
    fold: int | None = None,
    stratify: bool = True,
    shuffle: bool = True,
    allow: Allowed = (),
) -> tuple[Dataset, Dataset]:
    """Give the training and test rows that `evaluate` uses: Weka's -split-percentage and -s.

    With `folds`, the test rows are the fold numbered `fold`, from 1, and the training rows are the
    other folds in turn, as in Weka's StratifiedRemoveFolds or, without `stratify`, RemoveFolds.

    In Python:
      >>> train, test = arfftools.split(arfftools.read("ionosphere.arff"), "80%")
      >>> len(train), len(test)
      (281, 70)
    """
    percentage = None if folds is not None and share == DEFAULT_SPLIT else share
    splitter = Splitter(split=percentage, folds=folds, seed=seed, group=group, time=time)
    with allowing(allow):
        return split_tables(data, splitter, fold, stratify=stratify, shuffle=shuffle)


def split_tables(
    data: Dataset,
    splitter: Splitter,
    fold: int | None = None,
    *,
    stratify: bool = True,
    shuffle: bool = True,
) -> tuple[Dataset, Dataset]:
    """Give the two tables of one split, with the class as it was given."""
    if splitter.folds is None and (fold is not None or not stratify):
        raise OptionError("--fold and --no-stratify need --folds")
    number = 1 if fold is None else whole_number(fold, "--fold")
    if number > (splitter.folds or 1):
        raise OptionError(f"there is no fold {number} among {splitter.folds} folds")
    job = prepare(data, [], splitter, None)
    group = job.conditions.group
    note_keys(job.conditions.keys)
    if group and splitter.group is None:
        note(f"each {quoted(group)} is on one side, since that id repeats")
    labelled = job.data
    with suppress(DataError):  # a class that cannot be scored is not stratified
        labelled = with_scorable_class(job.data)
    if not group and not job.conditions.time:
        order = JavaRandom(splitter.seed).shuffled(len(data)) if shuffle else np.arange(len(data))
        train, test = splitter.cut(labelled, order, number, stratify)
    elif stratify and shuffle:
        *_, train, test = next(itertools.islice(splitter.splits(labelled), number - 1, None))
    else:
        raise OptionError("--no-stratify and --no-shuffle do not go with --group or --time")
    # A group stays one. The time is not recorded, or later splits of these files would follow it.
    schema = job.data.schema.with_roles(time=None)
    if job.conditions.time:  # a patient may then well be on both sides
        schema = schema.with_roles(declined=schema.roles.declined | {"group"})
    rows = job.data.with_schema(schema)
    return rows.take(train), rows.take(test)
