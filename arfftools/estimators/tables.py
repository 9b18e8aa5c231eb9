"""Reading scikit-learn's X, which may be a frame, an array, a sparse matrix or nested lists."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import issparse

from arfftools.data.core.dataset import is_missing
from arfftools.data.core.frames import from_series
from arfftools.data.core.matrix import Objects
from arfftools.support.errors import OptionError

Columns = Sequence[int | str] | None


def is_frame(X: Any) -> bool:
    return hasattr(X, "columns") and hasattr(X, "isna")


def date_columns(X: Any) -> list[int]:
    if not is_frame(X):
        return []
    return [index for index, dtype in enumerate(X.dtypes) if dtype.kind == "M"]


def with_dates_as_numbers(X: Any) -> Any:
    """Turn a frame's dates into epoch milliseconds, as in Weka."""
    dated = [X.columns[index] for index in date_columns(X)]
    X = X.copy() if dated else X
    for name in dated:
        X[name] = from_series(str(name), X[name])[1]
    return X


def cells_of(X: Any) -> Objects:
    """Copy X into a table of Python objects, with NaN for every kind of missing."""
    cells = np.array(X.toarray() if issparse(X) else X, dtype=object)
    if cells.ndim != 2:
        raise OptionError("X must have two dimensions: a row for each sample")
    gaps = X.isna().to_numpy() if is_frame(X) else np.vectorize(is_missing, otypes=[bool])(cells)
    cells[gaps] = np.nan
    return cells


def nominal_labels(X: Any, chosen: Columns) -> dict[int, list[Any]]:
    """Find each nominal column's labels: its declared categories, or else its values in order."""
    if chosen is None and not _may_hold_text(X):
        return {}
    cells = cells_of(X)
    declared = _indices_of(chosen, list(getattr(X, "columns", ())), cells.shape[1])
    dtypes = list(X.dtypes) if is_frame(X) else []
    labels = {}
    for index, column in enumerate(cells.T):
        known = [cell for cell in column if not is_missing(cell)]
        if dtypes and hasattr(dtypes[index], "categories"):
            labels[index] = list(dtypes[index].categories)
        elif index in declared or any(isinstance(cell, str | bool) for cell in known):
            labels[index] = sorted(set(known), key=lambda cell: (isinstance(cell, str), cell))
    return labels


def _may_hold_text(X: Any) -> bool:
    if is_frame(X):
        return any(dtype.kind in "ObUS" for dtype in X.dtypes)
    return not issparse(X) and np.asarray(X).dtype.kind in "ObU"


def _indices_of(chosen: Columns, names: list[Any], width: int) -> set[int]:
    indices = set()
    for column in () if chosen is None else chosen:
        if column not in (names if isinstance(column, str) else range(width)):
            raise OptionError(f"nominal lists {column!r}, which is no column of X")
        indices.add(names.index(column) if isinstance(column, str) else column)
    return indices
