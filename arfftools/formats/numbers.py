"""Formatting whole blocks of numbers so that they read back exactly."""

import numpy as np

from arfftools.data.matrix import Floats
from arfftools.formats import _formatter
from arfftools.support.checks import whole_number

_MAX_DECIMALS = 15
_LONG_ROW = 32  # from this many numbers on, seeking each row's end is faster than `split`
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
    """Each row of a matrix as its numbers, with the delimiter, of one byte, between."""
    if not len(values):
        return []
    values = np.asarray(rounded(values, decimals), dtype=float)
    text = (_lines if _formatter.COMPILED else _lines_by_orjson)(values, missing, delimiter)
    if values.shape[1] < _LONG_ROW:
        return text.split(b"\n")
    rows, start = [], 0
    while (end := text.find(b"\n", start)) >= 0:
        rows.append(text[start:end])
        start = end + 1
    return [*rows, text[start:]]


def format_each(values: Floats, decimals: int | None = None) -> list[bytes]:
    return format_rows(values[:, None], decimals)


def _lines(values: Floats, missing: bytes, delimiter: bytes) -> bytes:
    """The rows with line ends between them. Other threads run meanwhile."""
    return _formatter.lines(values.data, values.view(np.uint64).data, missing, ord(delimiter))


def _lines_by_orjson(values: Floats, missing: bytes, delimiter: bytes) -> bytes:
    """The same text. orjson holds the GIL, but is far faster than the formatter as plain Python."""
    import orjson

    text = orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY)
    text = text.replace(b".0,", b",").replace(b".0]", b"]")
    odd = values[~np.isfinite(values)]
    if len(odd):  # orjson writes null for each of them
        words = np.where(odd > 0, b"Infinity", np.where(odd < 0, b"-Infinity", missing))
        text = text.replace(b"null", b"%b") % tuple(words.tolist())
    return text[2:-2].replace(b"],[", b"\n").replace(b",", delimiter)
