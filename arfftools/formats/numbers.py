"""Formatting whole blocks of numbers so that they read back exactly."""

import numpy as np

from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.core.strings import Bytes, Strings
from arfftools.formats import _formatter
from arfftools.support.checks import whole_number

_MAX_DECIMALS = 15
_ALWAYS_WHOLE = 2.0**53


def check_decimals(decimals: int | None) -> None:
    if decimals is not None:
        whole_number(decimals, "--decimals", least=0, most=_MAX_DECIMALS)


def rounded(values: Floats, decimals: int | None) -> Floats:
    check_decimals(decimals)
    if decimals is None:
        return values
    with np.errstate(over="ignore", invalid="ignore"):
        has_fraction = np.abs(values) * 10.0**decimals < _ALWAYS_WHOLE
        return np.where(has_fraction, np.round(values, decimals) + 0.0, values)


def format_each(values: Floats) -> list[bytes]:
    return _lines(values[:, None]).tobytes().splitlines()


def format_column(values: Floats) -> Strings:
    """Write each number as a cell. NaN is missing."""
    text = _lines(values[:, None])
    ends = np.flatnonzero(text == ord("\n"))
    starts = np.append(0, ends + 1)[:-1]
    return Strings(text, starts, ends, np.isnan(values)).with_missing(np.isnan(values))


def format_pairs(
    indices: Indices, values: Floats, decimals: int | None, sign: bytes
) -> list[bytes]:
    """Write the cells of sparse rows: each index and its value, with the sign between."""
    pairs = np.column_stack([indices, rounded(values, decimals)])
    return _lines(pairs, ord(sign)).tobytes().splitlines()


def _lines(values: Floats, delimiter: int = 0) -> Bytes:
    """Write a matrix of numbers, a line for each row."""
    values = np.asarray(values, dtype=float)
    text = np.empty(values.size * (_formatter.LONGEST_NUMBER + 1) + 1, np.uint8)
    length = _formatter.numbers(values.data, values.view(np.uint64).data, delimiter, text.data)
    return text[:length]
