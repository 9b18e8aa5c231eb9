"""Weka's Normalize."""

from dataclasses import dataclass

import numpy as np

from arfftools.data.features import require_no_overflow
from arfftools.data.matrix import Floats
from arfftools.data.moments import Moments
from arfftools.filters.columns.scaling import Scaling
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.traits import NORMALIZED, Traits


@dataclass(eq=False)
class Normalize(Scaling):
    """Scale numeric attributes to the range 0 to 1.

    The class is left alone, and a constant attribute becomes 0. A file is read twice, in constant
    memory; a pipe is held in memory.

    Example:
      arfftools normalize spam.arff -o scaled.arff

    Attributes:
        shift_, scale_: Each numeric predictor's least value, and its range (infinity if constant).
    """

    name = "normalize"
    _traits = Traits(scaling=NORMALIZED)

    def _shift_and_scale(self, moments: Moments) -> tuple[Floats, Floats]:
        shift = np.where(np.isinf(moments.low), 0, moments.low)
        ranges = np.where(moments.is_constant, 0, moments.high - shift)
        require_no_overflow(ranges)
        # Dividing by infinity makes a constant column 0 for new values too, as in Weka.
        return shift, np.where(moments.is_constant, np.inf, ranges)

    def _describe(self) -> Learned:
        names, ranges = self._names_of(self._columns), np.nan_to_num(self.scale_, posinf=0)
        return learned_table(attribute=names, min=self.shift_, max=self.shift_ + ranges)
