"""Weka's SimpleKMeans: Lloyd's algorithm, from rows drawn at random.

The result is that of measuring every row and summing every cluster in each iteration. Most of
that work is skipped: a row is measured again only once the centres have moved by more than its
nearest one's lead (Hamerly 2010), and the sums are updated for the rows that changed cluster.
"""

from typing import NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats, Indices
from arfftools.filters.clusters.points import CACHED_CELLS, EPSILON, Points, products, row_pieces
from arfftools.filters.parts import for_each_part
from arfftools.support.java_random import JavaRandom
from arfftools.support.ordering import sum_in_order

MAX_ITERATIONS = 500


class KMeansFit(NamedTuple):
    starts: Floats
    centres: Floats
    clusters: Indices  # of each row, in the last iteration
    sizes: Floats
    iterations: int
    squared_error: float


def k_means(
    points: Points, count: int, seed: int, max_iterations: int = MAX_ITERATIONS
) -> KMeansFit:
    """Find up to `count` clusters: fewer if too few rows differ, or if one loses all its rows."""
    starts, order = _starts(points, count, seed)
    state = _Lloyd(points, starts, order)
    previous = np.zeros(len(points), dtype=np.intp)
    iterations = 0
    has_changed = True
    while has_changed and iterations < max_iterations:
        clusters = state.assign()
        state.move_centres(clusters)
        # As in Weka, the numbers that are compared are those from before empty clusters went.
        has_changed = not np.array_equal(clusters, previous)
        previous = clusters
        iterations += 1
    centres, sizes = state.exact_centres()
    final = state.assign()
    distances = np.sqrt(points.squared_distances(centres, final))
    errors = np.bincount(final[order], (distances * (distances * points.weights))[order])
    error = float(sum_in_order(errors.astype(float)))
    return KMeansFit(starts, centres, state.clusters, sizes, iterations, error)


def _starts(points: Points, count: int, seed: int) -> tuple[Floats, Indices]:
    """Draw distinct rows to start from, and give the order that this leaves all the rows in."""
    random = JavaRandom(seed)
    order = np.arange(len(points))
    starts: dict[bytes, Floats] = {}
    undrawn = len(points)
    while undrawn and len(starts) < count:
        # Each draw finds one at most, so none of these is wasted.
        bounds = np.arange(undrawn, max(0, undrawn - count + len(starts)), -1)
        for drawn in random.integers(bounds).tolist():
            undrawn -= 1
            row = matrix.dense(points.values[order[drawn] : order[drawn] + 1])[0] + 0.0
            starts.setdefault(row.tobytes(), row)
            order[drawn], order[undrawn] = order[undrawn], order[drawn]
    return np.array(list(starts.values())), order


class _Screen:
    """Dense numbers in single precision: enough to show that most rows stay where they are."""

    def __init__(self, points: Points) -> None:
        self._scale = points.scale
        self._rows = np.empty(points.values.shape, dtype=np.float32)
        for part in row_pieces(points.values):
            self._rows[part] = self._centred(points.values[part])
        self._squares = matrix.squared_lengths(self._rows)
        # A rounding for each column and a few more, as a share of the squared lengths.
        self._error = 2 * (self._rows.shape[1] + 8) * float(np.finfo(np.float32).eps)

    def leads(self, rows: Indices, clusters: Indices, centres: Floats) -> Floats:
        """Bound from below how much nearer each row is to its own centre than to any other."""
        scaled = self._centred(centres).astype(np.float32)
        centre_squares = matrix.squared_lengths(scaled)
        leads = np.empty(len(rows))

        def measure(part: slice) -> None:
            squares = products(-2 * scaled, self._rows, rows[part])
            squares += centre_squares[:, None]
            assigned = (clusters[part], np.arange(squares.shape[1]))
            row_squares = self._squares[rows[part]]
            error = self._error * (row_squares + centre_squares.max())
            farthest = squares[assigned] + row_squares + error
            squares[assigned] = np.inf
            leads[part] = np.sqrt(squares.min(axis=0) + row_squares - error) - np.sqrt(farthest)

        for_each_part(measure, len(rows), len(centres), 2 * CACHED_CELLS)
        return leads

    def _centred(self, values: Floats) -> Floats:
        return self._scale.apply(values) - 0.5


class _Lloyd:
    """The state between iterations. `_centres` are within `_error` of those that Weka has."""

    def __init__(self, points: Points, starts: Floats, order: Indices) -> None:
        self._points = points
        self._order = order
        self._centres = starts
        self._error = 0.0
        self._exact: tuple[Floats, Floats] | None = (starts, np.zeros(len(starts)))
        self.clusters = np.full(len(points), -1)
        self._margins = np.zeros(len(points))  # the least lead of each row's nearest centre
        self._sums = np.zeros((len(starts), points.layout.width))
        self._rounding = 0.0  # a bound on the error in `_sums`, in units of a value's last digit
        # Small data gains nothing by updates, and with fractional weights they could break a tie
        # between two labels.
        self._is_updated = matrix.stored(points.values).size > CACHED_CELLS and not (
            points.layout.is_nominal.any() and (points.weights % 1).any()
        )
        is_plain = not (matrix.is_sparse(points.values) or points.layout.is_nominal.any())
        self._screen = _Screen(points) if self._is_updated and is_plain else None

    def assign(self) -> Indices:
        """Give the nearest centre to each row."""
        clusters = self.clusters.copy()
        rows = np.flatnonzero(~(self._margins > 2 * self._error))
        if self._screen and self.clusters[0] >= 0:
            self._margins[rows] = self._screen.leads(rows, clusters[rows], self._centres)
            rows = rows[~(self._margins[rows] > 2 * self._error)]
        clusters[rows], margins = self._points.estimate_nearest(rows, self._centres)
        self._margins[rows] = margins
        close = rows[~(margins > 2 * self._error)]
        if len(close):
            clusters[close] = self._points.exact_nearest(close, self.exact_centres()[0])
            self._margins[close] = 0
        return clusters

    def move_centres(self, clusters: Indices) -> None:
        """Move each centre to the middle of its rows, and drop those with no weight left."""
        points = self._points
        sizes = points.sizes(clusters, len(self._centres))
        if self._is_updated:
            self._update_sums(clusters)
        if not (is_kept := sizes > 0).all():
            self._margins[~is_kept[clusters]] = 0
            clusters = np.maximum(np.cumsum(is_kept) - 1, 0)[clusters]
            self._centres = self._centres[is_kept]
            self._sums = self._sums[is_kept]
            sizes = sizes[is_kept]
        self.clusters = clusters
        self._exact = None
        if self._is_updated:
            sums = points.layout.with_first_labels(self._sums, sizes)
            centres = points.layout.centres(sums, sizes[:, None])
            digits = 2 * len(points) + self._rounding / sizes.min()  # Weka's sums round too
            self._error = EPSILON * digits * points.magnitude
        else:
            centres, _ = self.exact_centres()
        shifts = points.shifts(self._centres, centres)
        self._margins -= (shifts + shifts.max())[clusters]
        self._centres = centres

    def exact_centres(self) -> tuple[Floats, Floats]:
        """Give the centres as Weka rounds them, and the clusters' weights."""
        if self._exact is None:
            points = self._points
            order = self._order
            count = len(self._centres)
            sizes = points.sizes(self.clusters, count, order)
            sums = points.sums(self.clusters, count, order)
            self._exact = points.layout.centres(sums, sizes[:, None]), sizes
        return self._exact

    def _update_sums(self, clusters: Indices) -> None:
        points = self._points
        count = len(self._centres)
        moved = np.flatnonzero(clusters != self.clusters)
        total = points.weights.sum()
        width = count + matrix.stored(points.features).size // len(points)
        for rows in (moved[part] for part in matrix.row_slices(len(moved), width, CACHED_CELLS)):
            weights = points.weights[rows]
            places = np.arange(len(rows))
            changes = np.zeros((count + 1, len(rows)))  # the last line is for cluster -1, or none
            changes[clusters[rows], places] = weights
            changes[self.clusters[rows], places] = -weights
            self._sums += changes[:count] @ points.features[rows]
            self._rounding += len(rows) * weights.sum() + total
