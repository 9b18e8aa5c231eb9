"""Weka's kernel estimates for naive Bayes: a normal curve on each value that a class has seen."""

from typing import NamedTuple, Self

import numpy as np

from arfftools.data.core.matrix import Floats, Indices

# As in Weka, a sum stops once the kernels further out could add less than this part of it.
_TOLERANCE = 0.01


class Kernels(NamedTuple):
    """Several estimates, one after another. The centres of each are ascending."""

    centres: Floats
    weights: Floats
    sizes: Indices  # how many kernels each estimate has

    @classmethod
    def of(cls, estimates: Indices, values: Floats, weights: Floats, count: int) -> Self:
        """Gather observations, each of which belongs to one of `count` estimates."""
        order = np.lexsort((values, estimates))
        estimates = estimates[order]
        values = values[order]
        is_new = np.ones(len(order), dtype=bool)
        is_new[1:] = (estimates[1:] != estimates[:-1]) | (values[1:] != values[:-1])
        sums = np.bincount(np.cumsum(is_new) - 1, weights[order]).astype(float)
        return cls(values[is_new], sums, np.bincount(estimates[is_new], minlength=count))

    def split(self) -> list[tuple[Floats, Floats]]:
        """List the centres and weights of each estimate."""
        ends = np.cumsum(self.sizes)[:-1]
        return list(zip(np.split(self.centres, ends), np.split(self.weights, ends), strict=True))


def bandwidth(centres: Floats, weights: Floats) -> float:
    return float(np.ptp(centres) / np.sqrt(weights.sum())) if len(centres) else 0.0


def interval_probability(distance: Floats, step: Floats, deviation: Floats) -> Floats:
    """Compute a normal curve's mass in an interval of width `step`, this far from its mean."""
    from scipy.special import ndtr

    return np.asarray(
        ndtr((distance + step / 2) / deviation) - ndtr((distance - step / 2) / deviation)
    )


def kernel_probabilities(
    estimates: list[tuple[Floats, Floats]], values: list[Floats], steps: Floats, widths: Floats
) -> Floats:
    """Compute the mass around each of `values[i]` under `estimates[i]`, all end to end.

    Each sum walks outward from its value, up and then down, and all the sums walk together.
    """
    centres_by_estimate, weights_by_estimate = zip(*estimates, strict=True)
    centres = np.concatenate(centres_by_estimate)
    weights = np.concatenate(weights_by_estimate)
    edges = np.cumsum([0, *map(len, centres_by_estimate)])
    # From here on, arrays have an entry for each value.
    points = np.concatenate(values)
    estimate_of = np.repeat(np.arange(len(values)), list(map(len, values)))
    offsets = np.concatenate(list(map(np.searchsorted, centres_by_estimate, values)))
    nearest = edges[estimate_of] + offsets
    totals = np.array(list(map(np.sum, weights_by_estimate)))[estimate_of]
    unseen = totals.copy()
    sums = np.zeros(len(points))
    for direction, places in ((1, nearest.copy()), (-1, nearest - 1)):
        walking = np.arange(len(points))
        while len(walking):
            kernel = places[walking]
            estimate = estimate_of[walking]
            is_inside = (edges[estimate] <= kernel) & (kernel < edges[estimate + 1])
            walking = walking[is_inside]
            kernel = kernel[is_inside]
            estimate = estimate[is_inside]
            distances = centres[kernel] - points[walking]
            mass = interval_probability(distances, steps[estimate], widths[estimate])
            sums[walking] += mass * weights[kernel]
            unseen[walking] -= weights[kernel]
            places[walking] += direction
            is_done = mass * unseen[walking] < sums[walking] * _TOLERANCE
            walking = walking[~is_done]
    return np.asarray(sums / np.where(totals > 0, totals, 1))
