"""Weka's Normalize."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats, Matrix
from arfftools.data.core.stream import Stream
from arfftools.data.statistics.features import require_no_overflow
from arfftools.data.statistics.moments import Moments
from arfftools.filters.columns.scaling import Scaling
from arfftools.filters.spread import is_flat
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.traits import NORMALIZED, Traits
from arfftools.support.checks import finite
from arfftools.support.errors import OptionError
from arfftools.support.options import Option
from arfftools.support.weka_mode import is_weka_mode


@dataclass(eq=False)
class Normalize(Scaling):
    """Scale numeric attributes to the range 0 to 1, or another.

    The class is left alone. A constant attribute becomes 0, or the end of the range that is nearest
    to 0. A file is read twice, in constant memory; a pipe is held in memory.

    Examples:
      arfftools normalize spam.arff -o scaled.arff
      arfftools normalize spam.arff --min -1 --max 1 -o signed.arff

    Attributes:
        shift_, scale_: Each numeric predictor's least value, and its range (infinity if constant).
        constant_: What a constant attribute becomes.
    """

    min: Annotated[float, Option("What the least value becomes.", "X", check=finite)] = 0.0
    max: Annotated[float, Option("What the greatest value becomes.", "X", check=finite)] = 1.0

    name = "normalize"
    _learned = ("shift_", "scale_", "constant_")
    traits = Traits(scaling=NORMALIZED, works_by_column=True)

    def _check_options(self) -> None:
        if not 0 < self.max - self.min < np.inf:
            raise OptionError(
                f"{self.min:g} to --max {self.max:g} is no usable range", option="--min"
            )

    @property
    def _is_unit_range(self) -> bool:
        return (self.min, self.max) == (0, 1)

    def _learn(self, stream: Stream) -> None:
        super()._learn(stream)
        self.constant_ = 0.0 if is_weka_mode() else float(np.clip(0, self.min, self.max))

    def _shift_and_scale(self, moments: Moments) -> tuple[Floats, Floats]:
        is_constant = is_flat(moments)
        shift = np.where(np.isinf(moments.low), 0, moments.low)
        ranges = np.where(is_constant, 0, moments.high - shift)
        require_no_overflow(ranges)
        # Dividing by infinity makes a constant column 0 for new values too, as in Weka.
        return shift, np.where(is_constant, np.inf, ranges)

    def _moves_zero(self) -> bool:
        return self.min != 0 or super()._moves_zero()

    def _scaled(self, numbers: Matrix) -> Floats:
        unit = super()._scaled(numbers)
        if self._is_unit_range:
            return unit
        starts = np.where(np.isinf(self.scale_), self.constant_, self.min)
        return np.asarray(unit * (self.max - self.min) + matrix.per_stored(numbers, starts))

    def _describe(self) -> Learned:
        names = self._names_of(self._columns)
        ranges = np.nan_to_num(self.scale_, posinf=0)
        return learned_table(attribute=names, min=self.shift_, max=self.shift_ + ranges)
