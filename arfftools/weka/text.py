"""Numbers as Weka prints them, and printing."""

import math
from decimal import ROUND_HALF_UP, Context, Decimal

from arfftools.formats import files

_WIDE = Context(prec=1000, rounding=ROUND_HALF_UP)  # enough for any double


def number(value: float, decimals: int = 6) -> str:
    """At most so many decimals, with halves away from zero, and no exponent or trailing zero."""
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    digits = Decimal(repr(float(value)))
    if int(digits.as_tuple().exponent) < -decimals:
        digits = _WIDE.quantize(Decimal(value), Decimal(10) ** -decimals)
    text = f"{digits:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def aligned(value: float | None, width: int, decimals: int) -> str:
    """A `number` padded so that the points of a column line up. None is NaN."""
    text = number(math.nan if value is None else value, decimals)
    indent = width - len(text.partition(".")[0]) - (decimals + 1 if decimals else 0)
    return text if indent < 0 else (" " * indent + text).ljust(width)


def fixed(value: float | None, decimals: int) -> str:
    """Exactly so many decimals, rounded as Java's formatter does; ? if undefined."""
    if value is None or math.isnan(value):
        return "?"
    return f"{_WIDE.quantize(Decimal(repr(float(value))), Decimal(10) ** -decimals):f}"


def print_text(text: str, target: str = files.STANDARD) -> None:
    """Write the text as it is, in UTF-8."""
    with files.writing(target) as file:
        file.write(text.encode(errors="backslashreplace"))
