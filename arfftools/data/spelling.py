"""Numbers as labels and in printed trees: no exponent, no trailing zero."""

import math

import numpy as np

_WEKA_DECIMALS = 6


def spell_exactly(number: float) -> str:
    if math.isinf(number):
        return "Infinity" if number > 0 else "-Infinity"
    return np.format_float_positional(number + 0.0, trim="-")


def spell_as_weka(number: float) -> str:
    """At most six decimals, halves away from zero."""
    text = spell_exactly(number)
    if len(text.partition(".")[2]) <= _WEKA_DECIMALS:
        return text
    from decimal import ROUND_HALF_UP, Decimal

    rounded = Decimal(number).quantize(Decimal(10) ** -_WEKA_DECIMALS, ROUND_HALF_UP)
    return f"{rounded:f}".rstrip("0").rstrip(".")
