"""Class probabilities from the scores of a machine for each pair of classes: SMO's -M."""

import itertools

import numpy as np

from arfftools.classifiers.logistic import Logistic
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.core.schema import Attribute, Schema

_SCORED = Schema("scores", (Attribute("score"), Attribute.nominal("class", ("earlier", "later"))))
_TOLERANCE = 1e-3  # Weka's: coupling stops once no probability moves by more


def fit_sigmoids(scores: Floats, classes: Indices, weights: Floats) -> Floats:
    """For each pair of the classes present: a slope, an intercept, and the weight of its rows.

    The first two turn its column of `scores` into the log odds of the earlier class.
    """
    sigmoids = np.empty((scores.shape[1], 3))
    for pair, (earlier, later) in enumerate(itertools.combinations(np.unique(classes), 2)):
        own = (classes == earlier) | (classes == later)
        rows = np.column_stack([scores[own, pair], classes[own] == later])
        model = Logistic().fit(Dataset(_SCORED, rows, weights[own]))
        sigmoids[pair] = model.coefficients_[0, 0], model.intercepts_[0], weights[own].sum()
    return sigmoids


def coupled_probabilities(scores: Floats, sigmoids: Floats, count: int) -> Floats:
    """Of each of `count` classes, by Hastie and Tibshirani's pairwise coupling."""
    from scipy.special import expit

    slopes, intercepts, weights = sigmoids.T
    observed = expit(scores * slopes + intercepts)
    if count == 2:
        return np.hstack([observed, 1 - observed])
    earlier, later = np.triu_indices(count, 1)

    def wins(chances: Floats) -> Floats:
        """Each class's expected weight of wins, from the earlier one's chance in each pair."""
        totals = np.zeros((count, len(chances)))
        np.add.at(totals, earlier, (weights * chances).T)
        np.add.at(totals, later, (weights * (1 - chances)).T)
        return totals.T

    aims, probabilities = wins(observed), np.full((len(scores), count), 1 / count)
    moving = np.arange(len(scores))
    while len(moving):
        before = probabilities[moving]
        in_pair = before[:, earlier] + before[:, later]
        expected = wins(before[:, earlier] / np.where(in_pair > 0, in_pair, 1))
        after = before * aims[moving] / np.where(expected > 0, expected, np.inf)
        probabilities[moving] = after / after.sum(axis=1, keepdims=True)
        moving = moving[(np.abs(after - before) > _TOLERANCE).any(axis=1)]
    return probabilities
