"""The table behind the forest's logarithm.

C's logarithm differs from Java's in the last bit for about one value in 6,000, and from one system
to another. That is enough to change most large forests with missing values, so `TreeGrower` has
its own. It writes x as 2^power * near * (1 + r), looks up the first two factors' logarithms, and
sums a series for the third. Each large term is a multiple of 2^-34, so that they add up exactly.
The result is correctly rounded, but for some values within 1e-11 of 1, where x log x is negligible.
"""

import functools
from typing import Any

import numpy as np

STEPS = 256  # `near` is a multiple of 1 / STEPS, between the square roots of 1/2 and 2
ROUNDER = 1.5 * 2**18  # adding and subtracting it leaves a multiple of 2^-34


@functools.cache
def table() -> Any:
    """Compute each log(step / STEPS) as a rounded part and the rest. Step 0 has log(2)."""
    from decimal import Context, Decimal

    context = Context(prec=32)
    parts = np.zeros((3 * STEPS // 2, 2))
    for step in (0, *range(7 * STEPS // 10, len(parts))):
        exact = context.ln(Decimal.from_float(step / STEPS or 2))
        high = (float(exact) + ROUNDER) - ROUNDER
        parts[step] = high, float(context.subtract(exact, Decimal.from_float(high)))
    return parts.ravel().data
