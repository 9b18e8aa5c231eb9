"""Weka's Standardize."""

from dataclasses import dataclass

from arfftools.data.matrix import Floats
from arfftools.data.moments import Moments
from arfftools.filters.columns.scaling import Scaling, deviations


@dataclass(eq=False)
class Standardize(Scaling):
    """Give each numeric predictor mean 0 and standard deviation 1, honouring row weights."""

    name = "standardize"

    def _shift_and_scale(self, moments: Moments) -> tuple[Floats, Floats]:
        return moments.mean, deviations(moments)
