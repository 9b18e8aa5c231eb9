"""Values as text: numbers as labels, and whether a column of text holds labels at all."""

import math
from collections.abc import Collection

import numpy as np

_WEKA_DECIMALS = 6
MOST_LABELS = 50  # more distinct texts than this, if most occur once, are free text
_WORDS_IN_PROSE = 4


def format_exactly(number: float) -> str:
    """The shortest text that reads back as this number, with no exponent: 1e3 is "1000"."""
    if math.isinf(number):
        return "Infinity" if number > 0 else "-Infinity"
    return np.format_float_positional(number + 0.0, trim="-")


def format_as_weka(number: float, decimals: int = _WEKA_DECIMALS) -> str:
    """At most so many decimals, halves away from zero."""
    text = format_exactly(number)
    if len(text.partition(".")[2]) <= decimals:
        return text
    from decimal import ROUND_HALF_UP, Decimal

    rounded = Decimal(number).quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)
    return f"{rounded:f}".rstrip("0").rstrip(".")


def format_as_java(number: float) -> str:
    """Java's Double.toString: 75.0, and with an exponent below 0.001 or from 10 million."""
    if math.isinf(number):
        return format_exactly(number)
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return repr(float(number))
    digits, _, exponent = np.format_float_scientific(float(number), trim="0").partition("e")
    return f"{digits}E{int(exponent)}"


def is_free_text(texts: Collection[str], rows: int, distinct: int | None = None) -> bool:
    """`texts` are the distinct ones, or a sample of them if `distinct` gives their number."""
    count = len(texts) if distinct is None else distinct
    if 2 * count <= rows or not count:
        return False
    words = (len(text.split()) for text in texts)
    return count > MOST_LABELS or sum(words) >= _WORDS_IN_PROSE * len(texts)
