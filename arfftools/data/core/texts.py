"""Values as text: numbers as labels, and whether a column of text holds labels at all."""

import math
from collections.abc import Collection

import numpy as np

from arfftools.data.core.strings import Strings

_WEKA_DECIMALS = 6
MOST_LABELS = 50  # more distinct texts than this, if most occur once, are free text
_WORDS_IN_PROSE = 4


def format_exactly(number: float) -> str:
    """Give the shortest text that reads back as this number, with no exponent: 1e3 is "1000"."""
    if math.isinf(number):
        return "Infinity" if number > 0 else "-Infinity"
    return np.format_float_positional(number + 0.0, trim="-")


def format_as_weka(number: float, decimals: int = _WEKA_DECIMALS) -> str:
    """Write at most so many decimals, with halves away from zero, and no exponent or trailing zero.

    As in Weka, a negative number that rounds to zero is "-0".
    """
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else format_exactly(number)
    text = np.format_float_positional(float(number), trim="-")
    if len(text.partition(".")[2]) <= decimals:
        return text
    from decimal import ROUND_HALF_UP, Context, Decimal

    wide = Context(prec=len(text), rounding=ROUND_HALF_UP)
    text = f"{wide.quantize(Decimal(float(number)), Decimal(10) ** -decimals):f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def format_aligned(number: float | None, width: int, decimals: int) -> str:
    """Do as `format_as_weka` does, padded so that the points of a column line up. None is NaN."""
    text = format_as_weka(math.nan if number is None else number, decimals)
    indent = width - len(text.partition(".")[0]) - (decimals + 1 if decimals else 0)
    return text if indent < 0 else (" " * indent + text).ljust(width)


def format_as_java(number: float) -> str:
    """Write as Java's Double.toString: 75.0, with an exponent below 0.001 or from 10 million."""
    if math.isinf(number):
        return format_exactly(number)
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return repr(float(number))
    digits, _, exponent = np.format_float_scientific(float(number), trim="0").partition("e")
    return f"{digits}E{int(exponent)}"


def is_free_text(texts: Collection[str] | Strings, rows: int, distinct: int | None = None) -> bool:
    """Tell free text from labels, by the distinct texts, or by a sample and their number."""
    count = len(texts) if distinct is None else distinct
    if 2 * count <= rows or not count:
        return False
    if count > MOST_LABELS:
        return True
    return sum(len(text.split()) for text in filter(None, texts)) >= _WORDS_IN_PROSE * len(texts)


def parse_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
