"""Weka's ClassBalancer, SpreadSubsample and Resample, and SMOTE."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.features import finite_columns
from arfftools.data.labels import with_nominal_class, with_scorable_class
from arfftools.data.moments import require_usable_weights
from arfftools.data.stream import Stream, as_stream
from arfftools.filters.columns import cuts
from arfftools.filters.rows import draws
from arfftools.filters.rows.smote import Smote
from arfftools.steps.filter import RowFilter
from arfftools.steps.traits import Traits
from arfftools.support.errors import DataError
from arfftools.support.java_random import JavaRandom
from arfftools.support.options import Option, Seed

_BINS_OF_AMOUNTS = 10


def _reweighted(data: Dataset, classes: draws.ClassRows, random: JavaRandom) -> Dataset:
    require_usable_weights(data.weights)
    weights = data.weights.copy()
    totals = [weights[rows].sum() for rows in classes.rows]
    for rows, total in zip(classes.rows, totals, strict=True):
        if total:
            weights[rows] = sum(totals) / np.count_nonzero(totals) * weights[rows] / total
    return replace(data, weights=weights)


def _undersampled(data: Dataset, classes: draws.ClassRows, random: JavaRandom) -> Dataset:
    size = min(map(len, classes.rows))
    drawn = [draws.by_discarding(rows, size, random) for rows in classes.rows]
    return data.take(np.concatenate([*drawn, classes.unknown]))


def _oversampled(data: Dataset, classes: draws.ClassRows, random: JavaRandom) -> Dataset:
    size = max(map(len, classes.rows))
    drawn = [draws.with_replacement(rows, size, random) for rows in classes.rows]
    return data.take(np.concatenate([*drawn, classes.unknown]))


def _with_synthetic_rows(data: Dataset, classes: draws.ClassRows, random: JavaRandom) -> Dataset:
    size, smote = max(map(len, classes.rows)), Smote(data)
    new = [
        smote.new_rows(rows, size - len(rows), random) for rows in classes.rows if len(rows) < size
    ]
    return Dataset.concatenate([data, *new])


class _Strategy(NamedTuple):
    run: Callable[[Dataset, draws.ClassRows, JavaRandom], Dataset]
    traits: Traits
    takes_amounts: bool = False


_WEIGHS = Traits(uses_class=True, keeps_sparse=True)
_DRAWS = replace(_WEIGHS, chooses_rows=True, is_random=True)
_METHODS = {
    "weights": _Strategy(_reweighted, _WEIGHS, takes_amounts=True),
    "undersample": _Strategy(_undersampled, _DRAWS),
    "oversample": _Strategy(_oversampled, replace(_DRAWS, copies_rows=True)),
    "smote": _Strategy(_with_synthetic_rows, replace(_DRAWS, copies_rows=True)),
}


@dataclass(eq=False)
class Balance(RowFilter):
    """Give every class an equal say.

    weights changes only the rows' weights. undersample draws from each class as many rows as the
    smallest has; oversample, with replacement, as many as the largest has. smote brings each up to
    the largest with new rows, between a row and one of its 5 nearest; scale the numbers first if
    their units differ. To score the result, put this step in a --recipe. Holds the data in memory.

    Example:
      arfftools balance ionosphere.arff --method smote -o even.arff
    """

    method: Annotated[str, Option(f"{', '.join(_METHODS)}.", "KIND", tuple(_METHODS))] = "weights"
    seed: Seed = 1

    name = "balance"

    @property
    def _traits(self) -> Traits:
        return _METHODS[self.method].traits

    def _rows(self, stream: Stream) -> Stream:
        data, method = stream.collect(), _METHODS[self.method]
        if method.takes_amounts:
            labelled = _with_amounts_binned(with_scorable_class(data, hint=""))
        else:
            labelled = with_nominal_class(data, f"--method {self.method}")
        classes = draws.rows_by_class(labelled)
        if not classes.rows:
            raise DataError("no row has a class, so there is nothing to balance")
        if method.traits.copies_rows:
            draws.require_room(data, max(map(len, classes.rows)) * len(classes.rows))
        return as_stream(method.run(data, classes, JavaRandom(int(self.seed))))


def _with_amounts_binned(data: Dataset) -> Dataset:
    index = data.schema.class_index
    if index is None or data.schema.attributes[index].kind == "nominal":
        return data
    amounts = matrix.dense(finite_columns(data, np.array([index])))
    found = cuts.by_width(np.nanmin(amounts, axis=0), np.nanmax(amounts, axis=0), _BINS_OF_AMOUNTS)
    return replace(data, values=matrix.replace_columns(data.values, [index], found.bins(amounts)))
