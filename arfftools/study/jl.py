"""The Johnson–Lindenstrauss bounds, and the distortion that RP really causes."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from arfftools.data.core import matrix as matrices
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.statistics.features import Features, require_no_overflow
from arfftools.filters.projections.projection import projected
from arfftools.filters.projections.rp import RandomProjection, centre_and_scale
from arfftools.support.checks import dimension, whole_number
from arfftools.support.errors import DataError, OptionError
from arfftools.support.limits import require_cells

DEFAULT_PAIRS = 10_000
_MOST_PAIRS = 10**7
_LEAST_EPSILON = 1e-6


class Bounds(NamedTuple):
    """Dimensions that keep all squared distances among `rows` points within 1 ± `epsilon`."""

    rows: int
    epsilon: float
    beta: float
    dasgupta_gupta: int  # some projection does
    achlioptas: int  # a random one does, with probability 1 - rows ** -beta


class Distortion(NamedTuple):
    """How far projected squared distances are from the true ones: |ratio - 1| over the pairs."""

    dim: int
    pairs: int
    median: float
    percentile_95: float
    max: float


def jl_bounds(rows: int, epsilon: float, beta: float = 1) -> Bounds:
    """Compute both bounds for this many points."""
    whole_number(rows, "--rows", least=2, most=10**18)
    if not _LEAST_EPSILON <= epsilon < 1:
        raise OptionError(f"--epsilon must be between 0 and 1, not {epsilon:g}")
    if not 0 <= beta < 1e6:
        raise OptionError(f"--beta must be from 0 to a million, not {beta:g}")
    factor = math.log(rows) / (epsilon**2 / 2 - epsilon**3 / 3)
    dasgupta_gupta = math.ceil(4 * factor)
    achlioptas = math.ceil((4 + 2 * beta) * factor)
    return Bounds(rows, epsilon, beta, dasgupta_gupta, achlioptas)


def jl_distortion(
    data: Dataset,
    dims: Sequence[int],
    *,
    matrix: str = "gaussian",
    seed: int = 42,
    standardize: bool = False,
    pairs: int = DEFAULT_PAIRS,
) -> list[Distortion]:
    """Measure `rp` on sampled pairs of different rows, or on all pairs if there are fewer."""
    whole_number(pairs, "--pairs", most=_MOST_PAIRS)
    base = RandomProjection(1, matrix, seed, standardize).fit(data)
    first, second = _sampled_pairs(len(data), pairs, seed)
    data = data.with_schema(base.input_schema_)  # with any key taken for an id
    features = Features(data.schema)
    centre, scale = centre_and_scale(base)
    values = features.filled(data, centre)
    true_distances = _distances(values, first, second, scale)
    are_apart = true_distances > 0
    if not are_apart.any():
        raise DataError("there are no two different rows, so there is no distance to distort")
    distortions = []
    for dim in dims:
        projection = replace(base, dim=dimension(dim, "--dims")).fit(data)
        require_cells(len(data), dim, "the projected rows")
        with np.errstate(over="ignore", invalid="ignore"):
            distances = _distances(projected(projection, values), first, second, np.ones(dim))
            errors = np.abs((distances[are_apart] / true_distances[are_apart]) ** 2 - 1)
        require_no_overflow(errors)
        median, percentile_95, largest = np.percentile(errors, [50, 95, 100]).tolist()
        distortions.append(Distortion(dim, len(errors), median, percentile_95, largest))
    return distortions


def _sampled_pairs(rows: int, pairs: int, seed: int) -> tuple[Indices, Indices]:
    if rows * (rows - 1) // 2 <= pairs:
        first, second = np.triu_indices(rows, 1)
        return first, second
    random = np.random.default_rng(abs(seed))
    first = random.integers(rows, size=pairs)
    return first, (first + random.integers(1, rows, size=pairs)) % rows


def _distances(points: Matrix, first: Indices, second: Indices, scale: Floats) -> Floats:
    """Measure between pairs of rows. `hypot` forms no square, so 1e200 does as well as 1."""
    distances = np.zeros(len(first))
    row_size = matrices.stored(points).size // points.shape[0] if len(first) else 1
    for part in matrices.row_slices(len(first), row_size):
        with np.errstate(over="ignore", invalid="ignore"):
            steps = points[first[part]] - points[second[part]]
            cells = matrices.stored(steps) / matrices.per_stored(steps, scale)
            if matrices.is_sparse(steps):
                np.hypot.at(distances[part], steps.tocoo().row, cells)
            else:
                distances[part] = np.hypot.reduce(cells, axis=1, initial=0)
    require_no_overflow(distances)
    return distances
