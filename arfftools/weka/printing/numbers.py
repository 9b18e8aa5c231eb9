"""The number formats that only Weka's reports use."""

import math
from decimal import ROUND_HALF_UP, Context, Decimal

from arfftools.data.core.matrix import Floats

_WIDE = Context(prec=1000, rounding=ROUND_HALF_UP)  # enough for any double
_LEAST_FRACTION = 0.01


def matrix_decimals(fractions: Floats) -> int:
    """Choose a printed matrix's decimals, given how far each cell is from a whole number."""
    return 2 if (fractions >= _LEAST_FRACTION).any() else 0


def format_fixed(value: float | None, decimals: int) -> str:
    """Write exactly so many decimals, rounded as Java's formatter does; ? if undefined."""
    if value is None or math.isnan(value):
        return "?"
    return f"{_WIDE.quantize(Decimal(repr(float(value))), Decimal(10) ** -decimals):f}"
