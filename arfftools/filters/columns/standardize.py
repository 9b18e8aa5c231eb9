"""Weka's Standardize and Center."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from arfftools.data.core.matrix import Floats
from arfftools.data.statistics.features import require_no_overflow
from arfftools.data.statistics.moments import Moments
from arfftools.data.statistics.running import RunningMoments
from arfftools.filters.columns.scaling import Scaling, deviations
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.traits import RAW, STANDARDIZED, Traits
from arfftools.support.options import Option


@dataclass(eq=False)
class Standardize(Scaling):
    """Give numeric attributes mean 0 and deviation 1.

    The class is left alone. Sparse data becomes dense. A file is read twice, in constant memory;
    a pipe is held in memory.

    Example:
      arfftools standardize spam.arff -o z-scores.arff

    Attributes:
        shift_, scale_: Each numeric predictor's mean, and its deviation: 1 if none is used, and
            infinity if it is constant but for rounding.

    In Python:
        >>> data = arfftools.Dataset.from_arrays([[10], [20], [30]])
        >>> arfftools.Standardize().fit_transform(data).column("x1")
        [-1.0, 0.0, 1.0]
    """

    center_only: Annotated[bool, Option("Subtract the mean, and keep the units.")] = False

    name = "standardize"
    _statistics = RunningMoments

    @property
    def traits(self) -> Traits:
        return Traits(scaling=RAW if self.center_only else STANDARDIZED, works_by_column=True)

    def _shift_and_scale(self, moments: Moments) -> tuple[Floats, Floats]:
        if self.center_only:
            require_no_overflow(moments.mean)
            return moments.mean, np.ones(len(moments.mean))
        return moments.mean, deviations(moments)

    def _describe(self) -> Learned:
        names = self._names_of(self._columns)
        if self.center_only:
            return learned_table(attribute=names, mean=self.shift_)
        return learned_table(attribute=names, mean=self.shift_, sd=self.scale_)
