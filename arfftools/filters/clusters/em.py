"""Weka's EM: a mixture in which each cluster treats its columns as independent."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats
from arfftools.filters.clusters.kmeans import k_means
from arfftools.filters.clusters.points import CACHED_CELLS, Points
from arfftools.support import progress
from arfftools.support.errors import DataError
from arfftools.support.java_random import JavaRandom
from arfftools.support.limits import require_cells

MAX_ITERATIONS = 100
_LEAST_DEVIATION = 1e-6
_LEAST_GAIN = 1e-6  # in log likelihood, for another iteration or another cluster
_K_MEANS_RUNS = 10
_FOLDS = 10
_DISCARDED_DRAWS = 10
_FAILURES_A_CLUSTER = 6  # so many starts that lose a cluster, and it tries one cluster fewer
_LOG_ROOT_2_PI = math.log(math.sqrt(2 * math.pi))


class Mixture(NamedTuple):
    """A line for each cluster. `means` and `deviations` have a place for each numeric column."""

    priors: Floats
    means: Floats
    deviations: Floats
    label_counts: Floats  # each label's weight plus one, for one nominal column after another

    def memberships(self, points: Points) -> tuple[Floats, Floats]:
        """Give each row's probability of being in each cluster, and its log density."""
        require_cells(len(points), len(self.priors), "the rows' memberships")
        scores = self._label_scores(points) + np.log(self.priors)
        scores -= (np.log(self.deviations) + _LOG_ROOT_2_PI).sum(axis=1)
        halved_precisions = 0.5 / np.square(self.deviations)
        for part, numbers in _numbers(points):
            for cluster, mean in enumerate(self.means):
                scores[part, cluster] -= np.square(numbers - mean) @ halved_precisions[cluster]
        highest = scores.max(axis=1)
        if not np.isfinite(highest).all():
            raise DataError("the values are so large that EM's arithmetic overflows; scale them")
        memberships = np.exp(scores - highest[:, None])
        totals = memberships.sum(axis=1)
        return memberships / totals[:, None], highest + np.log(totals)

    def _label_scores(self, points: Points) -> Floats:
        layout = points.layout
        if not layout.is_nominal.any():
            return np.zeros((len(points), len(self.priors)))
        counts = np.ones((len(self.priors), layout.width))  # a number's 1 in 1 adds nothing
        counts[:, layout.is_label] = self.label_counts
        logs = np.log(counts / np.add.reduceat(counts, layout.starts, axis=1)[:, layout.columns])
        firsts = logs[:, layout.starts]
        slopes = logs - firsts[:, layout.columns]
        return np.asarray(points.features @ slopes.T + firsts.sum(axis=1))


def em(
    points: Points, count: int | None, seed: int, max_iterations: int = MAX_ITERATIONS
) -> tuple[Mixture, int]:
    """Fit the mixture, and count its iterations. Without `count`, cross-validation chooses."""
    if count is None:
        count = _best_count(points, seed, max_iterations)
    return _fit(points, points, count, seed, max_iterations)


def _best_count(points: Points, seed: int, max_iterations: int) -> int:
    """Add clusters for as long as the log likelihood of held-out rows rises."""
    if len(points) < _FOLDS:
        return 1
    random = JavaRandom(seed)
    tests = np.array_split(random.shuffled(len(points)), _FOLDS)
    trains = [np.concatenate(tests[:fold] + tests[fold + 1 :]) for fold in range(_FOLDS)]
    trains = [rows[random.shuffled(len(rows))] for rows in trains]
    folds = [
        (train, test)
        for train, test in zip(trains, tests, strict=True)
        if points.weights[train].any() and points.weights[test].any()
    ]
    best_likelihood = -math.inf
    count = 0
    with progress.track("choosing the number of clusters") as advance:
        while folds and count < len(trains[0]):
            scores = []
            for train, test in folds:
                mixture, _ = _fit(points.take(train), points, count + 1, seed, max_iterations)
                _, densities = mixture.memberships(points.take(test))
                scores.append(np.average(densities, weights=points.weights[test]))
                advance(1)
            if not np.mean(scores) - best_likelihood > _LEAST_GAIN:
                break
            best_likelihood = float(np.mean(scores))
            count = count + 1
    return max(count, 1)


def _fit(
    points: Points, everything: Points, count: int, seed: int, max_iterations: int
) -> tuple[Mixture, int]:
    """Fit `count` clusters. If one loses all its weight, start again from `everything`."""
    random = JavaRandom(seed)
    random.uniforms(_DISCARDED_DRAWS)
    overall = np.maximum(_deviations(points, points.weights[:, None])[0], _LEAST_DEVIATION)
    start = _start(points, count, random, overall)
    failures = 0
    while not (fitted := _iterate(points, start, overall, max_iterations)):
        failures += 1
        random = JavaRandom(seed + failures)
        random.ints(3 * _DISCARDED_DRAWS)  # each time a uniform, which is two, and one
        count = len(start.priors)
        if failures % _FAILURES_A_CLUSTER == 0:
            count -= 1
        start = _start(everything, count, random, overall)
    return fitted


def _start(points: Points, count: int, random: JavaRandom, overall: Floats) -> Mixture:
    """Start from the best of several runs of k-means. `overall` has all the rows' deviations."""
    runs = (k_means(points, count, seed) for seed in random.ints(_K_MEANS_RUNS).tolist())
    best = min(runs, key=lambda run: run.squared_error)
    require_cells(len(points), len(best.sizes), "the rows' memberships")
    weights = (best.clusters[:, None] == np.arange(len(best.sizes))) * points.weights[:, None]
    deviations = _deviations(points, weights)
    deviations = np.where(deviations < _LEAST_DEVIATION, overall, deviations)
    deviations[best.sizes <= 1] = _LEAST_DEVIATION
    means = best.centres[:, ~points.layout.is_nominal]
    return Mixture(best.sizes / best.sizes.sum(), means, deviations, _label_counts(points, weights))


def _iterate(
    points: Points, mixture: Mixture, overall: Floats, max_iterations: int
) -> tuple[Mixture, int] | None:
    """Improve the mixture until it settles; None if a cluster loses all its weight."""
    previous_mixture = mixture
    previous_likelihood = -math.inf
    for iteration in range(max_iterations):
        memberships, densities = mixture.memberships(points)
        likelihood = densities @ points.weights / points.weights.sum()
        if likelihood - previous_likelihood < _LEAST_GAIN:
            if likelihood < previous_likelihood:
                return previous_mixture, iteration - 1
            return mixture, iteration
        previous_mixture = mixture
        previous_likelihood = likelihood
        mixture = _update(points, memberships, overall)
        if not mixture.priors.all():
            return None
    return mixture, max_iterations


def _update(points: Points, memberships: Floats, overall: Floats) -> Mixture:
    weights = memberships * points.weights[:, None]
    sizes = weights.sum(axis=0)
    sums, squares = np.zeros((2, len(sizes), len(overall)))
    for part, numbers in _numbers(points):
        sums += np.einsum("ik,ij->kj", weights[part], numbers)
        squares += np.einsum("ik,ij->kj", weights[part], np.square(numbers))
    totals = sizes[:, None]
    deviations = np.sqrt((squares - sums * sums / totals) / totals)
    deviations = np.where(deviations > _LEAST_DEVIATION, deviations, overall)
    return Mixture(sizes / sizes.sum(), sums / totals, deviations, _label_counts(points, weights))


def _deviations(points: Points, weights: Floats) -> Floats:
    """Compute the numbers' deviations under each column of `weights`, dividing by weight - 1."""
    sizes = weights.sum(axis=0)[:, None]
    means = sum(weights[part].T @ numbers for part, numbers in _numbers(points)) / sizes
    squares = np.zeros(means.shape)
    for part, numbers in _numbers(points):
        for cluster, mean in enumerate(means):
            squares[cluster] += weights[part, cluster] @ np.square(numbers - mean)
    return np.sqrt(squares / np.where(sizes > 1, sizes - 1, np.inf))


def _label_counts(points: Points, weights: Floats) -> Floats:
    layout = points.layout
    if not layout.is_nominal.any():
        return np.empty((weights.shape[1], 0))
    counts = layout.with_first_labels(weights.T @ points.features, weights.sum(axis=0))
    return counts[:, layout.is_label] + 1


def _numbers(points: Points) -> Iterator[tuple[slice, Floats]]:
    """Yield runs of rows, with their numeric columns made dense."""
    is_nominal = points.layout.is_nominal
    for part in matrix.row_slices(len(points), len(is_nominal), CACHED_CELLS):
        cells = matrix.dense(points.values[part])
        yield part, cells[:, ~is_nominal] if is_nominal.any() else cells
