"""Numbers that stand for labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, require_dataset, with_values
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Attribute
from arfftools.data.core.texts import format_exactly, parse_number
from arfftools.support.errors import DataError, OptionError, first_few, nearest, note, quoted, warn

# Whole numbers are taken for a measurement when there are more than this many, with few rows each.
_MANY_LABELS = 20
_FEW_ROWS_A_LABEL = 4
MAX_CLASSES = 5_000
REGRESSION_HELP = "A class of whole numbers holds amounts, not labels."
_OTHER_CLASS = "pick another with --class"
_HINT = " (with --regression, as amounts)"


def is_continuous(distinct: Floats, rows: int) -> bool:
    if (distinct != np.floor(distinct)).any() or len(distinct) > MAX_CLASSES:
        return True
    return len(distinct) > _MANY_LABELS and _FEW_ROWS_A_LABEL * len(distinct) > rows


def class_values(data: Dataset) -> Floats:
    """Label indices or numbers, with NaN for missing."""
    assert data.schema.class_index is not None
    return matrix.column(data.values, data.schema.class_index)


def is_regression(data: Dataset) -> bool:
    """True if the class is numeric. Whole numbers are amounts until `with_scorable_class`."""
    target = data.schema.class_attribute
    return target is not None and target.kind == "numeric"


def with_nominal_class(data: Dataset, purpose: str = "this", advice: str = _OTHER_CLASS) -> Dataset:
    """Like `with_scorable_class`, for a `purpose` that cannot take a continuous class."""
    data = with_scorable_class(data, hint="")
    target = data.schema.class_attribute
    if target and target.kind != "nominal":
        raise DataError(
            f"the class {quoted(target.name)} is continuous, and {purpose} needs labels; "
            f"{advice}, or run `arfftools nominal` first if its values are labels"
        )
    return data


def with_scorable_class(
    data: Dataset, test: Dataset | None = None, *, regression: bool = False, hint: str = _HINT
) -> Dataset:
    """A class of whole numbers, `test`'s too, becomes nominal. A continuous one stays numeric.

    The schema then says so, for the steps that see only some of the rows, or no --regression.
    """
    require_dataset(data)
    index, target = data.schema.class_index, data.schema.class_attribute
    if index is None or target is None:
        raise DataError("this needs a class; name one with --class")
    name = quoted(target.name)
    if len(target.labels) > MAX_CLASSES:
        raise DataError(f"the class {name} has more labels than the limit of {MAX_CLASSES:,}")
    if target.kind == "numeric" and (regression or data.schema.roles.amounts == target.name):
        return _with_amounts(data, target)
    if target.kind == "nominal" and not regression:
        return data
    if target.kind == "nominal":
        raise DataError(f"the class {name} has labels, and regression needs numbers")
    if target.kind != "numeric":
        raise DataError(f"the class {name} is a {target.kind} attribute; pick one with --class")
    numbers = matrix.column(data.values, index)
    known = ~np.isnan(numbers)
    distinct = np.array(sorted(set(numbers[known].tolist())))  # np.unique would load numpy.ma
    unseen = distinct[:0]
    if test is not None and target.name in test.schema.positions:
        others = [cell for cell in test.column(target.name) if isinstance(cell, float)]
        unseen = np.setdiff1d(others, distinct)
        distinct = np.union1d(distinct, others)
    if len(data) and not len(distinct):
        raise DataError(f"the class {name} is missing in every row; pick another with --class")
    if is_continuous(distinct, int(known.sum())):
        return _with_amounts(data, target)
    if len(unseen):
        listed = first_few(list(map(format_exactly, unseen)), 3)
        warn(
            f"the class {name} has test labels that the training data lacks, so those rows can "
            f"only be wrong: {listed}; do both files code it alike?"
        )
    say = warn if len(distinct) > _MANY_LABELS else note
    say(f"the class {name} is numeric; its {len(distinct)} whole numbers are taken as labels{hint}")
    nominal = replace(target, kind="nominal", labels=tuple(map(format_exactly, distinct)))
    codes = np.where(known, np.searchsorted(distinct, numbers), np.nan)
    values = matrix.replace_columns(data.values, [index], codes[:, None])
    return with_values(data, data.schema.with_attributes({index: nominal}), values)


def _with_amounts(data: Dataset, target: Attribute) -> Dataset:
    if data.schema.roles.amounts == target.name:
        return data
    return replace(data, schema=data.schema.with_roles(amounts=target.name))


def with_known_class(data: Dataset) -> Dataset:
    is_known = ~np.isnan(class_values(data))
    return data if is_known.all() else data.take(is_known)


def label_index(label: str, labels: Sequence[str], owner: str = "the class") -> int:
    """The place of a label that the user typed among those of the class, or of another `owner`."""
    index = find_label(label, labels)
    if index is None:
        raise no_such_label(label, labels, owner)
    return index


def find_label(label: str, labels: Sequence[str]) -> int | None:
    """By its text, or else as the one label that is the same number: a file's +1 is read as 1."""
    if label in labels:
        return labels.index(label)
    number = parse_number(label)
    same = [index for index, own in enumerate(labels) if parse_number(own) == number]
    return same[0] if len(same) == 1 else None


def no_such_label(label: str, labels: Sequence[str], owner: str = "the class") -> OptionError:
    listed = first_few(list(map(quoted, labels[:5])), 5, len(labels))
    hint = nearest(label, labels, f"its labels are {listed}" if labels else "it has none")
    return OptionError(f"{owner} has no label {quoted(label)}; {hint}")
