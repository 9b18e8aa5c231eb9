"""Numbers that stand for labels."""

from dataclasses import replace

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset, require_dataset, with_values
from arfftools.data.matrix import Floats
from arfftools.data.schema import with_attributes
from arfftools.data.spelling import spell_exactly
from arfftools.support.errors import DataError, note, quoted, warn

# Whole numbers are taken for a measurement when there are more than this many, with few rows each.
_MANY_LABELS = 20
_FEW_ROWS_A_LABEL = 4
MAX_CLASSES = 5_000


def is_continuous(distinct: Floats, rows: int) -> bool:
    if (distinct != np.floor(distinct)).any() or len(distinct) > MAX_CLASSES:
        return True
    return len(distinct) > _MANY_LABELS and _FEW_ROWS_A_LABEL * len(distinct) > rows


def with_nominal_class(data: Dataset, test: Dataset | None = None) -> Dataset:
    """The data as a classifier needs it: whole-number labels, `test`'s too, become nominal."""
    require_dataset(data)
    index, target = data.schema.class_index, data.schema.class_attribute
    if index is None or target is None:
        raise DataError("scoring needs a class; name one with --class")
    name = quoted(target.name)
    if len(target.labels) > MAX_CLASSES:
        raise DataError(f"the class {name} has more labels than the limit of {MAX_CLASSES:,}")
    if target.kind == "nominal":
        return data
    if target.kind != "numeric":
        raise DataError(f"the class {name} is a {target.kind} attribute; pick one with --class")
    numbers = matrix.column(data.values, index)
    known = ~np.isnan(numbers)
    distinct = np.unique(numbers[known])
    if test is not None and target.name in test.schema.positions:
        others = [cell for cell in test.column(target.name) if isinstance(cell, float)]
        distinct = np.union1d(distinct, others)
    if is_continuous(distinct, int(known.sum())):
        raise DataError(
            f"the class {name} is continuous ({len(distinct):,} distinct values); pick another "
            "with --class, or run `arfftools nominal` first if its values are labels"
        )
    say = warn if len(distinct) > _MANY_LABELS else note
    say(f"the class {name} is numeric; its {len(distinct)} whole numbers are taken as labels")
    nominal = replace(target, kind="nominal", labels=tuple(map(spell_exactly, distinct)))
    codes = np.where(known, np.searchsorted(distinct, numbers), np.nan)
    values = matrix.replace_columns(data.values, [index], codes[:, None])
    return with_values(data, with_attributes(data.schema, {index: nominal}), values)
