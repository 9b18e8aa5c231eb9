"""Formatting whole blocks of numbers so that they read back exactly."""

import numpy as np
import orjson

from arfftools.data.matrix import Floats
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
    """Each row of a matrix as its numbers, with the delimiter between."""
    values = rounded(values, decimals)
    text = orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY)
    is_whole = values == np.rint(values)
    if is_whole[:, :-1].any():
        text = text.replace(b".0,", b",")
    if is_whole[:, -1:].any():
        text = text.replace(b".0]", b"]")
    odd = ~np.isfinite(values)
    if odd.any():  # orjson writes null for each of them
        words = np.where(
            values[odd] > 0, b"Infinity", np.where(values[odd] < 0, b"-Infinity", missing)
        )
        text = text.replace(b"null", b"%b") % tuple(words.tolist())
    if delimiter != b",":
        text = text.replace(b",", delimiter)
    if values.shape[1] < _LONG_ROW or not len(values):
        return text[2:-2].split(b"]%b[" % delimiter) if len(values) else []
    rows, end = [], -1
    for _ in range(len(values)):
        start = end + len(b"],[")
        end = text.index(b"]", start)
        rows.append(text[start:end])
    return rows


def format_each(values: Floats, decimals: int | None = None) -> list[bytes]:
    return format_rows(values[None, :], decimals)[0].split(b",") if len(values) else []
