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


def format_as_weka(number: float) -> str:
    """At most six decimals, halves away from zero."""
    text = format_exactly(number)
    if len(text.partition(".")[2]) <= _WEKA_DECIMALS:
        return text
    from decimal import ROUND_HALF_UP, Decimal

    rounded = Decimal(number).quantize(Decimal(10) ** -_WEKA_DECIMALS, ROUND_HALF_UP)
    return f"{rounded:f}".rstrip("0").rstrip(".")


def is_free_text(texts: Collection[str], rows: int, distinct: int | None = None) -> bool:
    """`texts` are the distinct ones, or a sample of them if `distinct` gives their number."""
    count = len(texts) if distinct is None else distinct
    if 2 * count <= rows or not count:
        return False
    words = (len(text.split()) for text in texts)
    return count > MOST_LABELS or sum(words) >= _WORDS_IN_PROSE * len(texts)
