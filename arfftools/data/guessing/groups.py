"""Finding a predictor that acts as a group: one that names a patient, say, who has several rows.

A classifier can learn each group's class by heart, so a random split would give the class away.
"""

import re
from collections.abc import Iterable

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import class_values, holds_labels
from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.guessing.keys import KEY_NAME, SURE_KEY_NAME

_MEMBER_NAME = re.compile(
    r"(?i)(patient|subject|participant|person|user|customer|client|speaker|student|animal)(id|no)?"
)
_FEWEST_GROUPS = 20
_FEWEST_OF_OTHER_CLASSES = 10  # groups: those of a common class have only that one by chance
# How much the class may vary inside a group, as a share of how much it varies among all rows.
_MOST_VARIATION = 0.1
_MOST_VARIATION_IF_NAMED = 0.75  # the name says that it is a group, so any sign is enough
# Along a quantity that decides the class, such as age, a class seldom returns. Along codes it does.
_FEWEST_RETURNS = 10
_FEWEST_ROWS_SEEN = 20_000
_ROWS_SEEN_A_LABEL = 50
_FIRST_LOOK = 100  # rows, which rule out the numbers that are not whole
_MOST_UNNAMED_COLUMNS = 200
_MOST_COUNTED_VALUES = 2000
_MOST_COUNTED_CLASSES = 50
_ROWS_SEEN_AT_EACH_END = 10_000  # for numbers with no telling name, of which there may be many


def predictors_like_groups(data: Dataset) -> list[str]:
    """Name the predictors with many values that repeat, each with nearly one class."""
    schema = data.schema
    suspects = declared_suspects(schema)
    return [*acting_as_groups(data, suspects), *_unnamed_groups(data, suspects)]


def declared_suspects(schema: Schema) -> list[int]:
    """List the predictors that may be groups by the header: by their many labels, or their name."""
    if not _has_usable_class(schema):
        return []
    return [
        column
        for column, attribute in schema.listed_attributes()
        if _is_suspect(attribute) and schema.role(column) == "predictor"
    ]


def acting_as_groups(data: Dataset, suspects: Iterable[int]) -> list[str]:
    """Name those of these columns whose values tell a row's class from that of its fellows."""
    names = []
    for column in suspects:
        name = data.schema.names[column]
        is_named = SURE_KEY_NAME.search(name) or _MEMBER_NAME.fullmatch(name)
        most_variation = _MOST_VARIATION_IF_NAMED if is_named else _MOST_VARIATION
        if _group_classes(_enough_rows(data, column), column, most_variation) is not None:
            names.append(name)
    return names


def _enough_rows(data: Dataset, column: int) -> Dataset:
    """Thin out the rows of a nominal that has far more of them than labels: sorting is the cost."""
    label_count = len(data.schema.attributes[column].labels)
    wanted = max(_FEWEST_ROWS_SEEN, _ROWS_SEEN_A_LABEL * label_count)
    if not label_count or len(data) < 2 * wanted:
        return data
    return data.take(np.linspace(0, len(data) - 1, wanted).astype(np.intp))


def _has_usable_class(schema: Schema) -> bool:
    target = schema.class_attribute
    return target is not None and target.kind in ("nominal", "numeric")


def _is_suspect(attribute: Attribute) -> bool:
    if attribute.kind == "numeric":
        return bool(KEY_NAME.search(attribute.name) or _MEMBER_NAME.fullmatch(attribute.name))
    return len(attribute.labels) >= _FEWEST_GROUPS


def _unnamed_groups(data: Dataset, suspects: list[int]) -> list[str]:
    """Name the other columns of whole numbers that are codes for groups."""
    schema = data.schema
    if data.is_sparse or not _has_usable_class(schema) or not _has_labels(data):
        return []
    columns = matrix.as_indices(schema.predictor_span("numeric")[:_MOST_UNNAMED_COLUMNS])
    if len(data) > 2 * _ROWS_SEEN_AT_EACH_END:  # a sorted file has other classes at its end
        data = data.take(np.arange(-_ROWS_SEEN_AT_EACH_END, _ROWS_SEEN_AT_EACH_END) % len(data))
    first = data.values[:_FIRST_LOOK, columns]
    may_be_codes = ~(first > np.floor(first)).any(axis=0)
    names: list[str] = []
    if not may_be_codes.any():
        return names
    assert schema.class_index is not None
    class_codes = data.codes(schema.names[schema.class_index])
    for column in columns[may_be_codes].tolist():
        if column in suspects or _mixes_classes(data.values[:, column].copy(), class_codes):
            continue
        classes = _group_classes(data, column, _MOST_VARIATION)
        if classes is not None and _returns(classes) >= _FEWEST_RETURNS:
            names.append(schema.names[column])
    return names


def _mixes_classes(cells: Floats, class_codes: Indices) -> bool:
    """Rule out a column of small whole numbers by counting, which is far quicker than sorting.

    `_disagreement` is at least the share of rows that are not of their group's commonest class.
    """
    is_counted = (class_codes >= 0) & (cells >= 0) & (cells < _MOST_COUNTED_VALUES)
    values = cells[is_counted]
    whole = values.astype(np.intp)
    class_count = int(class_codes.max(initial=0)) + 1
    if class_count > _MOST_COUNTED_CLASSES or not np.array_equal(whole, values):
        return False
    size = (int(whole.max(initial=0)) + 1) * class_count
    counts = np.bincount(whole * class_count + class_codes[is_counted], minlength=size)
    in_commonest = counts.reshape(-1, class_count).max(axis=1).sum()
    return bool(len(values) - in_commonest > _MOST_VARIATION * len(cells))


def _returns(classes: Floats) -> int:
    """Count how often the class changes to one that it has been before."""
    return int(np.count_nonzero(np.diff(classes))) + 1 - len(set(classes.tolist()))


def _has_labels(data: Dataset) -> bool:
    assert data.schema.class_index is not None
    return holds_labels(data, data.schema.class_index)


def _group_classes(data: Dataset, column: int, most_variation: float) -> Floats | None:
    """Give a class of each group, in the order of their values. None if these are no groups."""
    cells = matrix.column(data.values, column)
    classes = class_values(data)
    known = np.flatnonzero(np.isfinite(classes) & ~np.isnan(cells))
    order = known[np.lexsort((classes[known], cells[known]))]
    sizes = _run_lengths(cells[order])
    has_fellows = np.repeat(sizes > 1, sizes)
    sizes = sizes[sizes > 1]
    if len(sizes) < _FEWEST_GROUPS or 2 * (sizes - 1).sum() < len(known):
        return None
    classes = classes[order][has_fellows]
    group_classes: Floats = classes[np.cumsum(sizes) - 1 - sizes // 2]  # the median
    if len(sizes) - _run_lengths(np.sort(group_classes)).max() < _FEWEST_OF_OTHER_CLASSES:
        return None
    variation = _disagreement if _has_labels(data) else _variance
    overall = variation(np.sort(classes), np.array([len(classes)]))
    return group_classes if variation(classes, sizes) <= most_variation * overall else None


def _disagreement(labels: Floats, sizes: Indices) -> float:
    """Give the chance that a row and a fellow differ. Each group's labels are in order."""
    groups = np.repeat(np.arange(len(sizes)), sizes)
    starts_group = np.diff(groups, prepend=-1) > 0
    starts = np.flatnonzero(starts_group | (np.diff(labels, prepend=-1) != 0))
    alike = np.diff(starts, append=len(labels))
    agreeing = alike * (alike - 1) / (sizes[groups[starts]] - 1)
    return float(1 - agreeing.sum() / len(labels))


def _variance(amounts: Floats, sizes: Indices) -> float:
    """Give the variance inside the groups, pooled."""
    means = np.add.reduceat(amounts, np.cumsum(sizes) - sizes) / sizes
    return float(np.square(amounts - np.repeat(means, sizes)).sum() / (sizes - 1).sum())


def _run_lengths(ordered: Floats) -> Indices:
    """Count each different value of a sorted column. np.unique would load numpy.ma."""
    ends = np.flatnonzero(np.append(ordered[1:] > ordered[:-1], True))[: len(ordered)]
    return np.diff(ends, prepend=-1)
