"""How features are readied for a decomposition, as Weka's PrincipalComponents readies them."""

from typing import NamedTuple, Self

import numpy as np

from arfftools.data.features import Features, require_no_overflow
from arfftools.data.matrix import Floats
from arfftools.data.moments import Moments
from arfftools.support.errors import DataError, counted

_ROUNDING = 1e-9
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
        require_no_overflow(np.where(moments.is_constant, 0, moments.squares))
        fill = features.replacements(moments)
        # The filled-in values are a second group of rows, all alike.
        gap, filled_share = fill - moments.mean, np.maximum(total - known, 0) / total
        mean = moments.mean + gap * filled_share
        # Weights count as repeats, unless they are shares that sum to 1 or less.
        divisor = total - 1 if total > 1 + _ROUNDING else total
        with np.errstate(over="ignore", invalid="ignore"):
            squares = moments.squares + gap**2 * known * filled_share
            squares = np.where(moments.is_constant, 0, squares)
            variance = (squares if center else squares + total * mean**2) / divisor
        require_no_overflow(variance.sum())
        if not variance.any():
            raise DataError(NO_VARIANCE)
        factor = (variance > 0) / (np.sqrt(np.where(variance > 0, variance, 1)) if scale else 1.0)
        return cls(fill, mean * center, factor, float(variance @ factor**2), divisor)
