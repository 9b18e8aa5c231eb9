"""How features are readied for a decomposition, as Weka's PrincipalComponents readies them."""

from typing import NamedTuple, Self

import numpy as np

from arfftools.data.features import TOO_SMALL, Features, require_no_overflow, require_scalable
from arfftools.data.matrix import Floats
from arfftools.data.moments import Moments
from arfftools.support.errors import DataError, counted

_ROUNDING = 1e-9
_LEAST_VARIANCE = 1e-290  # below it, the smaller components lose digits
NO_VARIANCE = "every attribute is constant or missing, so there is no variance to keep"


class Preparation(NamedTuple):
    """A prepared value is (x - centre) * factor, with `fill` for a missing x."""

    fill: Floats
    centre: Floats
    factor: Floats  # 0 drops a constant column
    total_variance: float
    divisor: float

    @classmethod
    def of(cls, features: Features, moments: Moments, *, center: bool, scale: bool) -> Self:
        total, known = moments.total_weight, moments.known_weight
        if moments.rows < (2 if center else 1) or not total:
            rows = counted(moments.rows, "row") if total else "no row with any weight"
            raise DataError(f"components need at least two rows, and the data has {rows}")
        fill = features.replacements(moments)
        # The filled-in values are a second group of rows, all alike.
        gap, filled_share = fill - moments.mean, np.maximum(total - known, 0) / total
        mean = moments.mean + gap * filled_share
        # Weights count as repeats, unless they are shares that sum to 1 or less.
        divisor = total - 1 if total > 1 + _ROUNDING else total
        exponents = moments.exponents  # a gap is 0 unless its column is 0/1, so it needs none
        squares = moments.scaled_squares + gap**2 * known * filled_share
        squares = np.where(moments.is_constant, 0, squares)
        if not center:
            squares += total * np.ldexp(mean, -exponents) ** 2
        if not squares.any():
            raise DataError(NO_VARIANCE)
        with np.errstate(over="ignore"):
            deviation = np.ldexp(np.sqrt(squares / divisor), exponents)
            variance = np.sign(squares) if scale else np.ldexp(squares / divisor, 2 * exponents)
            total_variance = float(variance.sum())
            require_no_overflow(total_variance * divisor)
        if scale:
            require_scalable(moments, deviation)
        if total_variance < _LEAST_VARIANCE:
            raise DataError(TOO_SMALL)
        factor = (variance > 0) / (np.where(deviation > 0, deviation, 1) if scale else 1.0)
        return cls(fill, mean * center, factor, total_variance, divisor)
