"""Numbers as Weka writes them in a printed model."""

import math

from arfftools.data.core.texts import format_aligned, format_as_weka

_DECIMALS = 4
_COEFFICIENT_WIDTH = 12


def format_figure(number: float) -> str:
    """Write a number with the decimals that a printed model has by default."""
    return format_as_weka(number, _DECIMALS)


def format_coefficient(number: float) -> str:
    return format_aligned(number, _COEFFICIENT_WIDTH, _DECIMALS)


def room_for(*numbers: float) -> int:
    """Compute the width that Weka allows the largest of these, with a sign and four decimals."""
    largest = max(map(abs, numbers), default=0)
    return (int(math.log10(largest)) if 1 <= largest < math.inf else 1) + _DECIMALS + 2
