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
    """Fit a slope and an intercept for each pair of the classes present, and weigh its rows.

    The first two turn the pair's column of `scores` into the log odds of the earlier class.
    """
    sigmoids = np.empty((scores.shape[1], 3))
    for pair, (earlier, later) in enumerate(itertools.combinations(np.unique(classes), 2)):
        is_in_pair = (classes == earlier) | (classes == later)
        rows = np.column_stack([scores[is_in_pair, pair], classes[is_in_pair] == later])
        curve = Logistic().fit(Dataset(_SCORED, rows, weights[is_in_pair]))
        pair_weight = weights[is_in_pair].sum()
        sigmoids[pair] = curve.coefficients_[0, 0], curve.intercepts_[0], pair_weight
    return sigmoids


def coupled_probabilities(scores: Floats, sigmoids: Floats, count: int) -> Floats:
    """Estimate the probabilities of `count` classes, by Hastie and Tibshirani's coupling."""
    from scipy.special import expit

    slopes, intercepts, weights = sigmoids.T
    observed = expit(scores * slopes + intercepts)
    if count == 2:
        return np.hstack([observed, 1 - observed])
    earlier, later = np.triu_indices(count, 1)

    def wins(chances: Floats) -> Floats:
        """Sum each class's expected weight of wins, from the earlier one's chance in each pair."""
        totals = np.zeros((count, len(chances)))
        np.add.at(totals, earlier, (weights * chances).T)
        np.add.at(totals, later, (weights * (1 - chances)).T)
        return totals.T

    observed_wins = wins(observed)
    probabilities = np.full((len(scores), count), 1 / count)
    moving = np.arange(len(scores))
    while len(moving):
        before = probabilities[moving]
        in_pair = before[:, earlier] + before[:, later]
        expected_wins = wins(before[:, earlier] / np.where(in_pair > 0, in_pair, 1))
        after = before * observed_wins[moving] / np.where(expected_wins > 0, expected_wins, np.inf)
        probabilities[moving] = after / after.sum(axis=1, keepdims=True)
        moving = moving[(np.abs(after - before) > _TOLERANCE).any(axis=1)]
    return probabilities
