"""Warning of predictors that look like ids, since they only name their row."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.in_use import columns_in_use, narrowed
from arfftools.data.core.labels import class_values
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Attribute
from arfftools.data.core.selection import selection_text
from arfftools.data.core.stream import Stream, derived
from arfftools.data.statistics.nominals import LabelFrequencies
from arfftools.support.errors import quoted, shell_line, warn

_FEWEST_ROWS = 20  # among fewer, values differ by chance
_NEARLY_ALL = 0.9
_FEWEST_GROUPS = 20
_FEWEST_OF_OTHER_CLASSES = 10  # groups: those of a common class have only that one by chance
_ROUNDING = 1e-6
_A_LABEL_A_ROW = "has a label for nearly every row"
_KEY_NAME = re.compile(r"(?i:(^|[\W_])(id|key|index|no|nr|num|number)\W*$)|[a-z]I[Dd]$")


def warn_of_keys(data: Dataset, ignored: Collection[str] = ()) -> None:
    if len(data) < _FEWEST_ROWS:
        return
    if data.schema.is_wide:  # a key is not 0 in all of the first rows
        data = narrowed(data, columns_in_use(data.take(slice(_FEWEST_ROWS))))
    columns = data.schema.predictors("numeric", "nominal")
    # The first rows rule out nearly every column, at next to no cost.
    first = matrix.dense(matrix.take_columns(data.values[:_FEWEST_ROWS], columns))
    ordered = np.sort(first, axis=0)
    distinct = 1 + (ordered[1:] > ordered[:-1]).sum(axis=0)
    is_likely = (first == np.floor(first)).all(axis=0) | _rises_evenly(first)
    for column in columns[is_likely & (2 * distinct > _FEWEST_ROWS)].tolist():
        attribute, cells = data.schema.attributes[column], matrix.column(data.values, column)
        distinct_cells = len(set(cells[~np.isnan(cells)].tolist()))
        if attribute.name in ignored or distinct_cells < _NEARLY_ALL * len(data):
            continue
        if attribute.kind == "nominal":
            _warn_of_key(attribute, _A_LABEL_A_ROW)
        elif _KEY_NAME.search(attribute.name) or _counts_rows(cells) or _rises_evenly(cells):
            _warn_of_key(attribute, "looks like a row number or key")


def has_a_label_a_row(data: Dataset) -> bool:
    """True if some predictor has so many labels that `warn_of_keys` may name it."""
    nominals = (data.schema.attributes[c] for c in data.schema.predictors("nominal").tolist())
    fewest = _NEARLY_ALL * len(data)
    return len(data) >= _FEWEST_ROWS and any(len(own.labels) >= fewest for own in nominals)


def predictors_like_groups(data: Dataset) -> list[str]:
    """The nominals with many labels that repeat, each always with one class, as patients do."""
    schema, names = data.schema, list[str]()
    if schema.class_index is None:
        return names
    for column in schema.predictors("nominal").tolist():
        if not _FEWEST_GROUPS <= len(schema.attributes[column].labels) <= len(data) / 2:
            continue
        cells, classes = matrix.column(data.values, column), class_values(data)
        if np.isnan(cells).any():  # such rows could not be split by it
            continue
        is_known = ~np.isnan(classes)
        pairs = Counter(zip(cells[is_known].tolist(), classes[is_known].tolist(), strict=True))
        if len(pairs) > len({label for label, _ in pairs}):
            continue
        groups = sorted(Counter(own for (_, own), rows in pairs.items() if rows > 1).values())
        if sum(groups) >= _FEWEST_GROUPS and sum(groups[:-1]) >= _FEWEST_OF_OTHER_CLASSES:
            names.append(schema.names[column])
    return names


def _rises_evenly(cells: Floats) -> Any:
    """True if all steps down a column are equal, as a scaled row number's are. One per column."""
    with np.errstate(over="ignore", invalid="ignore"):
        steps = np.diff(cells, axis=0)
        return (np.abs(steps - steps[0]) < _ROUNDING * steps[0]).all(axis=0)


def watched_for_keys(stream: Stream) -> Stream:
    """The same rows. Once all have passed, it warns of nominals with a label for nearly each."""
    attributes = stream.schema.attributes
    suspects = [
        column
        for column in stream.schema.predictors("nominal").tolist()
        if len(attributes[column].labels) >= _NEARLY_ALL * _FEWEST_ROWS
    ]

    def blocks() -> Iterator[Dataset]:
        labels = LabelFrequencies(stream.schema, np.array(suspects, dtype=np.intp))
        for block in stream:
            labels.add(block)
            yield block
        suspects.clear()  # a second reading has nothing new to say
        if labels.rows >= _FEWEST_ROWS:
            for column in labels.columns[
                labels.labels_in_use() >= _NEARLY_ALL * labels.rows
            ].tolist():
                _warn_of_key(attributes[column], _A_LABEL_A_ROW)

    return derived(stream, stream.schema, blocks) if suspects else stream


def _warn_of_key(attribute: Attribute, sign: str) -> None:
    option = shell_line(["--id", selection_text([attribute.name])])
    name = quoted(attribute.name)
    warn(f"{name} {sign}, and is used as a predictor; if it is an id, pass {option}")


def _counts_rows(cells: Floats) -> bool:
    """Whole numbers that rise down the file, or that leave next to no gaps in any order."""
    if (cells != np.floor(cells)).any() or np.isinf(cells).any():
        return False
    return bool((np.diff(cells) > 0).all() or _NEARLY_ALL * np.ptp(cells) < len(cells))
