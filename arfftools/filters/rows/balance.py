"""Weka's ClassBalancer, SpreadSubsample and Resample, and SMOTE."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Annotated, NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.frames import label_text
from arfftools.data.core.labels import (
    label_index,
    with_nominal_class,
    with_scorable_class,
)
from arfftools.data.core.matrix import Indices
from arfftools.data.core.stream import Stream, as_stream
from arfftools.data.statistics.features import finite_columns
from arfftools.data.statistics.moments import require_usable_weights
from arfftools.filters.columns import cuts
from arfftools.filters.rows import draws
from arfftools.filters.rows.smote import NEIGHBOURS, Smote
from arfftools.filters.width import require_few_unused
from arfftools.steps.filter import RowFilter
from arfftools.steps.traits import Traits
from arfftools.support.checks import positive, whole_number
from arfftools.support.errors import (
    DataError,
    OptionError,
    counted,
    quoted,
    warn,
)
from arfftools.support.java_random import JavaRandom
from arfftools.support.options import Option, Seed, given_options
from arfftools.support.ordering import sum_in_order

_BINS_OF_AMOUNTS = 10
_MOST_PERCENT = 10**9


def _reweighted(
    step: "Balance", data: Dataset, classes: draws.ClassRows, random: JavaRandom
) -> Dataset:
    require_usable_weights(data.weights)
    weights = data.weights.copy()
    # Added in order, as in Weka: the classes now tie, and last bits decide between them.
    totals = np.array([sum_in_order(weights[rows]) for rows in classes.rows])
    share = sum_in_order(totals) / (np.count_nonzero(totals) or 1)
    for rows, total in zip(classes.rows, totals, strict=True):
        if total:
            weights[rows] = share * weights[rows] / total
    return replace(data, weights=weights)


def _undersampled(
    step: "Balance", data: Dataset, classes: draws.ClassRows, random: JavaRandom
) -> Dataset:
    sizes = list(map(len, classes.rows))
    most = min(sizes) * (step.ratio or 1)
    counts = [int(min(size, most, step.max_rows or size)) for size in sizes]
    drawn = [draws.by_discarding(*pair, random) for pair in zip(classes.rows, counts, strict=True)]
    return data.take(np.concatenate([*drawn, classes.unknown]))


def _oversampled(
    step: "Balance", data: Dataset, classes: draws.ClassRows, random: JavaRandom
) -> Dataset:
    size = max(map(len, classes.rows))
    draws.require_room(data, size * len(classes.rows))
    drawn = [draws.with_replacement(rows, size, random) for rows in classes.rows]
    return data.take(np.concatenate([*drawn, classes.unknown]))


def _with_synthetic_rows(
    step: "Balance", data: Dataset, classes: draws.ClassRows, random: JavaRandom
) -> Dataset:
    largest = max(map(len, classes.rows))
    smote = Smote(data, step.neighbours or NEIGHBOURS)
    chosen = classes.rows if step.label is None else [_rows_of(step.label, data, classes)]
    if step.percent is not None:
        rows = min(chosen, key=len)
        count = int(len(rows) * step.percent / 100)
        if not count:
            warn(f"{step.percent:g}% of {counted(len(rows), 'row')} is no new row")
        draws.require_room(data, len(data) + count)
        return Dataset.concatenate([data, smote.wekas_rows(rows, step.percent, random)])
    draws.require_room(data, largest * len(classes.rows))
    new = [
        smote.new_rows(rows, largest - len(rows), random) for rows in chosen if len(rows) < largest
    ]
    return Dataset.concatenate([data, *new])


def _rows_of(label: str, data: Dataset, classes: draws.ClassRows) -> Indices:
    assert data.schema.class_attribute
    firsts = data.take([rows[0] for rows in classes.rows]).column(data.schema.class_attribute.name)
    by_label = dict(zip(map(label_text, firsts), classes.rows, strict=True))
    labels = data.schema.class_attribute.labels or list(by_label)
    if (text := labels[label_index(label_text(label), labels)]) not in by_label:
        raise OptionError(f"no row has the class {quoted(text)}")
    return by_label[text]


def _check_ratio(value: object, flag: str) -> None:
    if not isinstance(value, Real) or not float(value) >= 1:
        raise OptionError(f"must be at least 1, not {value}", option=flag)


def _check_percent(value: object, flag: str) -> None:
    if positive(value, flag) > _MOST_PERCENT:
        raise OptionError(f"{value} is past the limit of {_MOST_PERCENT:,}", option=flag)


class _Strategy(NamedTuple):
    run: Callable[["Balance", Dataset, draws.ClassRows, JavaRandom], Dataset]
    traits: Traits
    takes_amounts: bool = False
    options: tuple[str, ...] = ()  # besides the method and the seed


_WEIGHS = Traits(uses_class=True, keeps_sparse=True, sets_weights=True)
_DRAWS = Traits(uses_class=True, keeps_sparse=True, chooses_rows=True, is_random=True)
_METHODS = {
    "weights": _Strategy(_reweighted, _WEIGHS, takes_amounts=True),
    "undersample": _Strategy(_undersampled, _DRAWS, options=("ratio", "max_rows")),
    "oversample": _Strategy(_oversampled, replace(_DRAWS, copies_rows=True)),
    "smote": _Strategy(
        _with_synthetic_rows,
        replace(_DRAWS, copies_rows=True, needs_true_predictors=True),
        options=("label", "percent", "neighbours"),
    ),
}
_RATIO = Option(
    "undersample: keep up to X times the smallest class's rows; inf for all. [default: 1]",
    "X",
    check=_check_ratio,
)
_MAX_ROWS = Option("undersample: and at most N rows of a class.", "N", check=whole_number)
_LABEL = Option("smote: add to this class alone.", "LABEL", is_private=True)
_PERCENT = Option(
    "smote: add P new rows for each 100 of the smallest class, or of --label: the rows of Weka's "
    "SMOTE.",
    "P",
    check=_check_percent,
)
_NEIGHBOURS = Option(
    f"smote: how many of the nearest. [default: {NEIGHBOURS}]", "K", check=whole_number
)


@dataclass(eq=False)
class Balance(RowFilter):
    """Give every class an equal say.

    weights changes only the rows' weights. undersample draws from each class as many rows as the
    smallest has; oversample, with replacement, as many as the largest has. smote brings each up to
    the largest with new rows, between a row and one of its nearest; scale the numbers first if
    their units differ. To score the result, put this step in a --recipe. Holds the data in memory.

    Examples:
      arfftools balance ionosphere.arff --method smote -o even.arff
      arfftools balance ionosphere.arff --method undersample --ratio 1.5
    """

    method: Annotated[str, Option(f"{', '.join(_METHODS)}.", "KIND", tuple(_METHODS))] = "weights"
    seed: Seed = 1
    ratio: Annotated[float | None, _RATIO] = None
    max_rows: Annotated[int | None, _MAX_ROWS] = None
    label: Annotated[str | None, _LABEL] = None
    percent: Annotated[float | None, _PERCENT] = None
    neighbours: Annotated[int | None, _NEIGHBOURS] = None

    name = "balance"

    def _check_options(self) -> None:
        for name, method in _METHODS.items():
            if name != self.method and (given := given_options(self).keys() & method.options):
                raise OptionError(f"--{min(given).replace('_', '-')} needs --method {name}")

    @property
    def traits(self) -> Traits:
        return _METHODS[self.method].traits

    def _preview(self, stream: Stream) -> None:
        if self.method == "smote":
            require_few_unused(stream, "smote")

    def _rows(self, stream: Stream) -> Stream:
        data = stream.collect()
        method = _METHODS[self.method]
        if method.takes_amounts:
            labelled = _with_amounts_binned(with_scorable_class(data, takes_codes=True))
        else:
            labelled = with_nominal_class(data, f"--method {self.method}")
        classes = draws.rows_by_class(labelled)
        if not classes.rows:
            raise DataError("no row has a class, so there is nothing to balance")
        return as_stream(method.run(self, data, classes, JavaRandom(int(self.seed))))


def _with_amounts_binned(data: Dataset) -> Dataset:
    index = data.schema.class_index
    if index is None or data.schema.attributes[index].kind == "nominal":
        return data
    amounts = matrix.dense(finite_columns(data, np.array([index])))
    bin_cuts = cuts.by_width(
        np.nanmin(amounts, axis=0), np.nanmax(amounts, axis=0), _BINS_OF_AMOUNTS
    )
    return replace(
        data, values=matrix.replace_columns(data.values, [index], bin_cuts.bins(amounts))
    )
