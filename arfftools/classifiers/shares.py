"""Ways to class probabilities that several classifiers share."""

import numpy as np

from arfftools.data.matrix import Floats, Indices


def softmax(logs: Floats) -> Floats:
    odds = np.exp(logs - logs.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def certain(winners: Indices, count: int) -> Floats:
    """Probability 1 for each row's winner."""
    return np.asarray(winners[:, None] == np.arange(count), dtype=float)
