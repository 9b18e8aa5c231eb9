"""Rescaling a numeric class that Weka's arithmetic could not split.

Weka wants a split to save 1e-6 of squared error, and finds that as a difference of large sums.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from arfftools.classifiers.forest.nodes import Nodes
from arfftools.data.core.matrix import Floats
from arfftools.data.statistics.moments import Moments
from arfftools.support.weka_mode import is_weka_mode

# A class with a smaller deviation, in itself or over its mean, is split too seldom or by chance.
_LEAST_DEVIATION = 3e-3
_LEAST_RELATIVE_DEVIATION = 1e-6


class TargetScale(NamedTuple):
    """The trees are grown on (class - origin) / unit."""

    origin: float = 0.0
    unit: float = 1.0

    @classmethod
    def of(cls, targets: Floats) -> Self:
        """Leave these as they are, unless they vary too little."""
        moments = Moments(1).add(targets[:, None], np.ones(len(targets)))
        mean = float(moments.mean[0])
        deviation = float(moments.deviation[0])
        least = max(_LEAST_DEVIATION, _LEAST_RELATIVE_DEVIATION * abs(mean))
        if is_weka_mode() or not 0 < deviation < least:
            return cls()
        # A power of two changes no digit.
        return cls(mean, math.ldexp(0.5, math.frexp(deviation)[1]))

    def apply(self, targets: Floats) -> Floats:
        return (targets - self.origin) / self.unit

    def undo(self, nodes: Nodes) -> Nodes:
        """Put the leaves' means back in the units of the class."""
        if self == TargetScale():
            return nodes
        is_stored = np.diff(nodes.answer_starts) > 0  # a mean of 0 is not
        means = np.zeros(len(is_stored))
        means[is_stored] = nodes.answers
        return nodes._replace(
            answer_starts=np.arange(len(means) + 1, dtype=np.intc),
            answer_classes=np.zeros(len(means), dtype=np.intc),
            answers=means * self.unit + self.origin,
        )
