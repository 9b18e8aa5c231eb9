"""Values that pandas and Parquet hold in other ways than we do: short floats and old dates."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core.matrix import Floats, Indices
from arfftools.support.errors import DataError, quoted, warn

LARGEST_EXACT_WHOLE = 2**53
DAY_MS = 86_400_000
_ROWS_AT_ONCE = 4000  # with a power of two, the columns would compete for the same cache lines
_FIRST_GREGORIAN_MS = np.datetime64("1582-10-15", "ms").astype(np.int64)


def as_doubles(numbers: NDArray[Any]) -> Floats:
    """Turn a float32 or float16 into its shortest decimal: 0.2, not 0.20000000298."""
    if numbers.dtype == np.float16:
        distinct, indices = np.unique(numbers, return_inverse=True)
        return distinct.astype(str).astype(float)[indices]
    if numbers.dtype == np.float32:
        import pyarrow as pa  # several times as fast as NumPy's way through text

        from arfftools.data.core.arrow import buffers

        texts = buffers.from_numpy(numbers, pa.float32()).cast(pa.string())
        return buffers.to_numpy(texts.cast(pa.float64()))
    return numbers.astype(float, copy=False)


def side_by_side(columns: Sequence[Floats], rows: int) -> Floats:
    """Lay columns out by row, a few rows at a time so that they stay in the cache."""
    values = np.empty((rows, len(columns)))
    for start in range(0, rows, _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        values[part] = np.array([column[part] for column in columns]).T
    return values


def label_indices(codes: Floats, label_count: int) -> NDArray[np.int32]:
    """Give a nominal column as integers, with -1 for missing."""
    codes = np.ascontiguousarray(codes)
    require_label_indices(codes, label_count)
    return np.where(np.isnan(codes), -1, codes).astype(np.int32)


def require_label_indices(codes: Floats, counts: int | Indices) -> None:
    if ((codes < 0) | (codes >= counts) | (codes > np.floor(codes))).any():
        raise DataError("a nominal column holds a number that is not the index of a label")


def warn_of_long_number(name: str, number: object) -> None:
    warn(
        f"column {quoted(name)}: {number} would lose its last digits as a number, "
        "so the column is read as strings"
    )


def epoch_milliseconds(moments: NDArray[np.datetime64]) -> Floats:
    """Give NumPy's dates as numbers, with NaN for NaT."""
    return np.where(np.isnat(moments), np.nan, moments.astype("datetime64[ms]").astype(np.int64))


def to_java_calendar(moments: Floats, name: str) -> Floats:
    """Give the milliseconds at which Java's calendar, and so ARFF, shows NumPy's dates.

    Before 15 October 1582 Java's calendar is Julian. NumPy's and Parquet's are always Gregorian.
    """
    if not (moments < _FIRST_GREGORIAN_MS).any():
        return moments
    shifted = moments + _julian_lag(moments)
    if ((moments < _FIRST_GREGORIAN_MS) & (shifted >= _FIRST_GREGORIAN_MS)).any():
        raise DataError(f"column {quoted(name)}: ARFF's calendar lacks 5 to 14 October 1582")
    return shifted


def to_gregorian(moments: Floats, name: str) -> NDArray[np.datetime64]:
    """Undo `to_java_calendar`, and give NumPy's dates."""
    shifted = moments
    if (moments < _FIRST_GREGORIAN_MS).any():
        shifted = moments - _julian_lag(moments - _julian_lag(moments))
        if (np.abs(shifted + _julian_lag(shifted) - moments) > 0).any():
            raise DataError(
                f"column {quoted(name)} has a 29 February before 1582 that the Gregorian calendar "
                "lacks; ARFF and CSV can hold it"
            )
    gaps = np.isnan(shifted)
    dates = np.where(gaps, 0, shifted).astype(np.int64).astype("datetime64[ms]")
    return np.where(gaps, np.datetime64("NaT", "ms"), dates)


def _julian_lag(moments: Floats) -> Floats:
    """Give the milliseconds by which the Julian calendar lags at each date; 0 from 1582."""
    is_old = moments < _FIRST_GREGORIAN_MS
    lags = np.zeros(len(moments))
    months = moments[is_old].astype(np.int64).astype("datetime64[ms]").astype("datetime64[M]")
    years = (months.astype(np.int64) - 2) // 12 + 1970  # from March, so that a leap day ends one
    lags[is_old] = (years // 100 - years // 400 - 2) * DAY_MS
    return lags
