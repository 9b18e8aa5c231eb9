"""Finding predictors that only name their row."""

import re

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.matrix import Floats
from arfftools.data.schema import predictors_of
from arfftools.data.selection import selection_text
from arfftools.support.errors import quoted, shell_line, warn

_FEWEST_ROWS = 20  # among fewer, values differ by chance
_NEARLY_ALL = 0.9
_KEY_NAME = re.compile(r"(?i:(^|[\W_])(id|key|index|no|nr|num|number)\W*$)|[a-z]I[Dd]$")


def warn_of_keys(data: Dataset) -> None:
    if len(data) < _FEWEST_ROWS:
        return
    columns = predictors_of(data.schema, "numeric", "nominal")
    # The first rows rule out nearly every column, at next to no cost.
    first = matrix.dense(matrix.take_columns(data.values[:_FEWEST_ROWS], columns))
    ordered = np.sort(first, axis=0)
    distinct = 1 + (ordered[1:] > ordered[:-1]).sum(axis=0)
    is_whole = (first == np.floor(first)).all(axis=0)
    for column in columns[is_whole & (2 * distinct > _FEWEST_ROWS)].tolist():
        attribute, cells = data.schema.attributes[column], matrix.column(data.values, column)
        if len(set(cells[~np.isnan(cells)].tolist())) < _NEARLY_ALL * len(data):
            continue
        if attribute.kind == "nominal":
            sign = "has a label for nearly every row"
        elif _KEY_NAME.search(attribute.name) or _counts_rows(cells):
            sign = "looks like a row number or key"
        else:
            continue
        option = shell_line(["--id", selection_text([attribute.name])])
        name = quoted(attribute.name)
        warn(f"{name} {sign}, and is used as a predictor; if it is an id, pass {option}")


def _counts_rows(cells: Floats) -> bool:
    """Whole numbers that rise down the file, or that leave next to no gaps in any order."""
    if (cells != np.floor(cells)).any() or np.isinf(cells).any():
        return False
    return bool((np.diff(cells) > 0).all() or _NEARLY_ALL * np.ptp(cells) < len(cells))
