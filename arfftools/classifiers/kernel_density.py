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
        """From observations, each of which belongs to one of `count` estimates."""
        order = np.lexsort((values, estimates))
        estimates, values = estimates[order], values[order]
        is_new = np.ones(len(order), dtype=bool)
        is_new[1:] = (estimates[1:] != estimates[:-1]) | (values[1:] != values[:-1])
        sums = np.bincount(np.cumsum(is_new) - 1, weights[order]).astype(float)
        return cls(values[is_new], sums, np.bincount(estimates[is_new], minlength=count))

    def split(self) -> list[tuple[Floats, Floats]]:
        """The centres and weights of each estimate."""
        ends = np.cumsum(self.sizes)[:-1]
        return list(zip(np.split(self.centres, ends), np.split(self.weights, ends), strict=True))


def bandwidth(centres: Floats, weights: Floats) -> float:
    return float(np.ptp(centres) / np.sqrt(weights.sum())) if len(centres) else 0.0


def interval_probability(distance: Floats, step: Floats, deviation: Floats) -> Floats:
    """A normal curve's mass in an interval of width `step`, at this distance from its mean."""
    from scipy.special import ndtr

    return np.asarray(
        ndtr((distance + step / 2) / deviation) - ndtr((distance - step / 2) / deviation)
    )


def kernel_probabilities(
    estimates: list[tuple[Floats, Floats]], values: list[Floats], steps: Floats, widths: Floats
) -> Floats:
    """The mass around each of `values[i]` under `estimates[i]`, all end to end.

    Each sum walks outward from its value, up and then down, and all the sums walk together.
    """
    owners = np.repeat(np.arange(len(values)), [len(own) for own in values])
    centres, weights = (np.concatenate(part) for part in zip(*estimates, strict=True))
    edges = np.cumsum([0, *(len(own) for own, _ in estimates)])
    nearest = edges[owners] + np.concatenate(
        [np.searchsorted(own, asked) for (own, _), asked in zip(estimates, values, strict=True)]
    )
    totals = np.array([own.sum() for _, own in estimates])[owners]
    points, sums, unseen = np.concatenate(values), np.zeros(len(owners)), totals.copy()
    for direction, places in ((1, nearest.copy()), (-1, nearest - 1)):
        walking = np.arange(len(owners))
        while len(walking):
            at, own = places[walking], owners[walking]
            is_inside = (edges[own] <= at) & (at < edges[own + 1])
            walking, at, own = walking[is_inside], at[is_inside], own[is_inside]
            mass = interval_probability(centres[at] - points[walking], steps[own], widths[own])
            sums[walking] += mass * weights[at]
            unseen[walking] -= weights[at]
            places[walking] += direction
            walking = walking[~(mass * unseen[walking] < sums[walking] * _TOLERANCE)]
    return np.asarray(sums / np.where(totals > 0, totals, 1))
