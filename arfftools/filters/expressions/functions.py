"""The table of an expression's operators and functions, as they act on arrays."""

import functools
import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from arfftools.data.core.conversions import DAY_MS
from arfftools.data.core.matrix import Floats, Objects
from arfftools.formats.dates import calendar_day

_HOUR_MS = DAY_MS // 24
_THURSDAY = 3  # days from a Monday to 1970-01-01
_LEAST_WHOLE = 2.0**52  # from here up, a float has no fraction


class Function(NamedTuple):
    """It gives numbers. A row with a missing argument is made missing afterwards."""

    compute: Callable[..., Any]
    takes: Literal["number", "date", "text"] = "number"
    least: int = 1  # arguments
    most: float = 1


def _operator(compute: Callable[..., Any]) -> Function:
    return Function(compute, least=2, most=2)


def _of_many(compute: np.ufunc) -> Function:
    return Function(lambda *cells: functools.reduce(compute, cells), least=2, most=math.inf)


def _round(numbers: Floats, decimals: Floats | float = 0.0) -> Floats:
    """Round halves away from zero, as a spreadsheet does."""
    factor = 10.0 ** np.abs(np.trunc(decimals))
    scaled = np.where(decimals < 0, numbers / factor, numbers * factor)
    whole = np.trunc(scaled)
    whole += np.trunc(2 * (scaled - whole))
    rounded = np.where(decimals < 0, whole * factor, whole / factor)
    return np.where(np.abs(scaled) < _LEAST_WHOLE, rounded, numbers)


def _length(texts: Objects) -> Floats:
    return np.array([len(text or "") for text in texts], dtype=float)


def _calendar_part(index: int) -> Function:
    def compute(moments: Floats) -> Floats:
        days, places = np.unique(np.nan_to_num(moments // DAY_MS), return_inverse=True)
        return np.array([calendar_day(int(day))[index] for day in days], dtype=float)[places]

    return Function(compute, "date")


FUNCTIONS = {
    "+": _operator(np.add),
    "-": _operator(np.subtract),
    "*": _operator(np.multiply),
    "/": _operator(np.divide),
    "%": _operator(np.mod),
    "^": _operator(np.power),
    "==": _operator(np.equal),
    "!=": _operator(np.not_equal),
    "<": _operator(np.less),
    "<=": _operator(np.less_equal),
    ">": _operator(np.greater),
    ">=": _operator(np.greater_equal),
    "unary -": Function(np.negative),
    "unary +": Function(np.positive),
    "not": Function(np.logical_not),
    "log": Function(np.log),
    "log1p": Function(np.log1p),
    "log10": Function(np.log10),
    "exp": Function(np.exp),
    "sqrt": Function(np.sqrt),
    "abs": Function(np.abs),
    "round": Function(_round, most=2),
    "rint": Function(np.rint),
    "floor": Function(np.floor),
    "ceil": Function(np.ceil),
    "sin": Function(np.sin),
    "cos": Function(np.cos),
    "tan": Function(np.tan),
    "min": _of_many(np.minimum),
    "max": _of_many(np.maximum),
    "length": Function(_length, "text"),
    "year": _calendar_part(0),
    "month": _calendar_part(1),
    "day": _calendar_part(2),
    "weekday": Function(lambda moments: (moments // DAY_MS + _THURSDAY) % 7 + 1, "date"),
    "hour": Function(lambda moments: moments % DAY_MS // _HOUR_MS, "date"),
    "days": Function(lambda end, start=0.0: (end - start) / DAY_MS, "date", most=2),
}
