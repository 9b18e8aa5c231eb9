"""Formatting whole blocks of numbers so that they read back exactly."""

import numpy as np

from arfftools.data.core.matrix import Floats, Indices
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


def format_rows(
    values: Floats, decimals: int | None = None, missing: bytes = b"?", delimiter: bytes = b","
) -> list[bytes]:
    """Write each row of a matrix as its numbers, with the delimiter, of one byte, between."""
    if not len(values):
        return []
    values = np.asarray(rounded(values, decimals), dtype=float)
    return (_rows if _formatter.COMPILED else _rows_by_orjson)(values, missing, delimiter)


def format_each(values: Floats) -> list[bytes]:
    return format_rows(values[:, None])


def format_pairs(
    indices: Indices, values: Floats, decimals: int | None, sign: bytes
) -> list[bytes]:
    """Write the cells of sparse rows: each index and its value, with the sign between."""
    return format_rows(np.column_stack([indices, rounded(values, decimals)]), delimiter=sign)


def _rows(values: Floats, missing: bytes, delimiter: bytes) -> list[bytes]:
    bits = values.view(np.uint64)
    ends = np.empty(len(values) + 1, np.intp)
    return _formatter.rows(values.data, bits.data, ends.data, missing, ord(delimiter))


def _rows_by_orjson(values: Floats, missing: bytes, delimiter: bytes) -> list[bytes]:
    """Write the same text by orjson, which holds the GIL but beats the uncompiled formatter."""
    import orjson

    text = orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY)
    text = text.replace(b".0,", b",").replace(b".0]", b"]")
    odd = values[~np.isfinite(values)]
    if len(odd):  # orjson writes null for each of them
        words = np.where(odd > 0, b"Infinity", np.where(odd < 0, b"-Infinity", missing))
        text = text.replace(b"null", b"%b") % tuple(words.tolist())
    return text[2:-2].replace(b",", delimiter).split(b"]%b[" % delimiter)
