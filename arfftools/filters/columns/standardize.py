"""Weka's Standardize."""

from dataclasses import dataclass

from arfftools.data.matrix import Floats
from arfftools.data.moments import Moments
from arfftools.data.running import RunningMoments
from arfftools.filters.columns.scaling import Scaling, deviations
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.traits import STANDARDIZED, Traits


@dataclass(eq=False)
class Standardize(Scaling):
    """Give numeric attributes mean 0 and deviation 1.

    The class is left alone. Sparse data becomes dense. A file is read twice, in constant memory;
    a pipe is held in memory.

    Example:
      arfftools standardize spam.arff -o z-scores.arff

    Attributes:
        shift_, scale_: Each numeric predictor's mean, and its deviation (1 if it has none).
    """

    name = "standardize"
    _traits = Traits(scaling=STANDARDIZED)
    _statistics = RunningMoments

    def _shift_and_scale(self, moments: Moments) -> tuple[Floats, Floats]:
        return moments.mean, deviations(moments)

    def _describe(self) -> Learned:
        names = self._names_of(self._columns)
        return learned_table(attribute=names, mean=self.shift_, sd=self.scale_)
