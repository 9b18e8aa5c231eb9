"""Numbers that stand for labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, require_dataset, with_values
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Attribute
from arfftools.data.core.texts import format_exactly, parse_number
from arfftools.support.allow import refuse_unless_allowed
from arfftools.support.errors import DataError, OptionError, first_few, nearest, quoted, warn

_MOST_WHOLE_LABELS = 20  # more whole numbers than this are amounts, unless they are codes
_FEW_ROWS_A_LABEL = 4
MAX_CLASSES = 5_000
REGRESSION_HELP = "A class of whole numbers holds amounts, not labels."
_OTHER_CLASS = "pick another with --class"


def is_continuous(distinct: Floats, rows: int) -> bool:
    """Tell whether numbers are surely a measurement: not whole, or many with few rows each."""
    if (distinct != np.floor(distinct)).any() or len(distinct) > MAX_CLASSES:
        return True
    return len(distinct) > _MOST_WHOLE_LABELS and _FEW_ROWS_A_LABEL * len(distinct) > rows


def holds_labels(data: Dataset, column: int) -> bool:
    """Tell whether a column is nominal, or holds only a few whole numbers."""
    kind = data.schema.attributes[column].kind
    if kind != "numeric":
        return kind == "nominal"
    distinct = distinct_numbers(matrix.column(data.values, column))
    return len(distinct) > 0 and are_labels(distinct)


def are_labels(distinct: Floats, *, takes_codes: bool = False) -> bool:
    """Tell whether these ascending numbers stand for labels.

    A few whole numbers do. So do codes, from 0 or 1 with none absent, if `takes_codes`.
    """
    if (distinct != np.floor(distinct)).any():
        return False
    if len(distinct) <= _MOST_WHOLE_LABELS:
        return True
    are_codes = distinct[0] in (0, 1) and distinct[-1] - distinct[0] == len(distinct) - 1
    return bool(takes_codes and are_codes and len(distinct) <= MAX_CLASSES)


def distinct_numbers(numbers: Floats) -> Floats:
    """List the different known numbers, in order."""
    ordered = np.sort(numbers[~np.isnan(numbers)])  # np.unique would load numpy.ma
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] > ordered[:-1]]])


def class_values(data: Dataset) -> Floats:
    """Give the class's label indices or numbers, with NaN for missing."""
    assert data.schema.class_index is not None
    return matrix.column(data.values, data.schema.class_index)


def is_regression(data: Dataset) -> bool:
    """Tell if the class is numeric. Whole numbers are amounts until `with_scorable_class`."""
    target = data.schema.class_attribute
    return target is not None and target.kind == "numeric"


def with_nominal_class(data: Dataset, purpose: str = "this", advice: str = _OTHER_CLASS) -> Dataset:
    """Resolve the class as `with_scorable_class` does, for a `purpose` that takes only labels."""
    data = with_scorable_class(data, takes_codes=True)
    if is_regression(data):
        raise DataError(
            f"the class {quoted(data.schema.class_name)} is continuous, and {purpose} needs labels",
            advice=f"{advice}, or run `arfftools nominal` first if its values are labels",
        )
    return data


def with_scorable_class(
    data: Dataset,
    test: Dataset | None = None,
    *,
    regression: bool = False,
    takes_codes: bool = False,
) -> Dataset:
    """Make a class of whole numbers nominal, if they are labels: see `are_labels`.

    The numbers of `test` count too. A class of amounts stays numeric, and the schema says so, for
    the steps that see only some of the rows.
    """
    require_dataset(data)
    target = data.schema.class_attribute
    if target is None:
        raise DataError("this needs a class", advice="name one with --class")
    name = quoted(target.name)
    if len(target.labels) > MAX_CLASSES:
        raise DataError(f"the class {name} has more labels than the limit of {MAX_CLASSES:,}")
    if target.kind == "nominal" and regression:
        raise DataError(f"the class {name} has labels, and regression needs numbers")
    if target.kind == "nominal":
        return data
    if target.kind != "numeric":
        cause = f"the class {name} is a {target.kind} attribute"
        raise DataError(cause, advice="pick one with", advised_option="--class")
    if regression or data.schema.roles.amounts == target.name:
        return _with_amounts(data, target)
    trained = distinct_numbers(class_values(data))
    tested = distinct_numbers(_numbers_named(target.name, test))
    distinct = distinct_numbers(np.concatenate([trained, tested]))
    if len(data) and not len(distinct):
        raise DataError(f"the class {name} is missing in every row", advice=_OTHER_CLASS)
    if not are_labels(distinct, takes_codes=takes_codes):
        return _with_amounts(data, target)
    _require_same_coding(name, trained, tested)
    return _with_labels(data, target, distinct)


def _numbers_named(name: str, data: Dataset | None) -> Floats:
    if data is None or name not in data.schema.positions:
        return np.empty(0)
    return np.array([cell for cell in data.column(name) if isinstance(cell, float)])


def _require_same_coding(name: str, trained: Floats, tested: Floats) -> None:
    """Refuse test labels such as 1 and 2 where training has 0 and 1."""
    new = sorted({*tested.tolist()} - {*trained.tolist()})
    if not new:
        return
    listed = first_few(list(map(format_exactly, new)), 3)
    cause = f"the class {name} has test labels that the training data lacks: {listed}"
    if {*trained.tolist()} - {*tested.tolist()}:
        refuse_unless_allowed("far", cause, "`arfftools derive` can code both files alike")
    else:
        warn(f"{cause}. Those rows can only be wrong")


def _with_labels(data: Dataset, target: Attribute, distinct: Floats) -> Dataset:
    column = data.schema.positions[target.name]
    numbers = class_values(data)
    nominal = replace(target, kind="nominal", labels=tuple(map(format_exactly, distinct)))
    codes = np.where(np.isnan(numbers), np.nan, np.searchsorted(distinct, numbers))
    values = matrix.replace_columns(data.values, [column], codes[:, None])
    return with_values(data, data.schema.with_attributes({column: nominal}), values)


def _with_amounts(data: Dataset, target: Attribute) -> Dataset:
    if data.schema.roles.amounts == target.name:
        return data
    return replace(data, schema=data.schema.with_roles(amounts=target.name))


def with_known_class(data: Dataset) -> Dataset:
    is_known = ~np.isnan(class_values(data))
    return data if is_known.all() else data.take(is_known)


def label_index(label: str, labels: Sequence[str], owner: str = "the class") -> int:
    """Find a label that the user typed among those of the class, or of another `owner`."""
    index = find_label(label, labels)
    if index is None:
        raise no_such_label(label, labels, owner)
    return index


def find_label(label: str, labels: Sequence[str]) -> int | None:
    """Find a label by its text, or else as the one that is the same number: +1 is read as 1."""
    if label in labels:
        return labels.index(label)
    number = parse_number(label)
    same = [index for index, text in enumerate(labels) if parse_number(text) == number]
    return same[0] if len(same) == 1 else None


def no_such_label(label: str, labels: Sequence[str], owner: str = "the class") -> OptionError:
    listed = first_few(list(map(quoted, labels[:5])), 5, len(labels))
    hint = nearest(label, labels, f"its labels are {listed}" if labels else "it has none")
    return OptionError(f"{owner} has no label {quoted(label)}; {hint}")
