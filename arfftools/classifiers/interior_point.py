"""A linear SVM by Mehrotra's interior-point method, for data with far more rows than columns.

A step costs rows x columns², and a few dozen are enough, where LIBSVM's time goes as rows².
"""

from typing import NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Flags, Floats, Matrix

_MOST_STEPS = 200
_TOLERANCE = 1e-8  # of the duality gap, as a part of the objective
_TO_THE_BOUNDARY = 0.995  # the part of the way there that a step may go
_FEWEST_ROWS_TO_SAMPLE = 10_000
_ROWS_A_COLUMN_TO_SAMPLE = 200
_SAMPLE_PART = 0.15
_SAMPLE_TOLERANCE = 1e-3
_NEAR_PART = 0.15
_MOST_NEAR_PART = 0.6


class Plane(NamedTuple):
    weights: Floats
    intercept: float
    is_support: Flags  # for each row


def fit_plane(rows: Matrix, signs: Floats, costs: Floats) -> Plane | None:
    """Minimise ½|w|² + Σ cost·max(0, 1 - sign·(w·row + b)). None if that does not converge."""
    design = matrix.stack([rows, np.ones((len(signs), 1))], axis=1) * signs[:, None]
    design = matrix.as_matrix(design)
    return _solve_near_margin(design, costs) or _solve(design, costs)


def _solve_near_margin(design: Matrix, costs: Floats) -> Plane | None:
    """Solve with the rows that a sample's plane puts near the margin. None if that is no help.

    Rows beyond the margin add nothing, and those short of it add as much as their mean does. If
    each stays on its side, the plane is therefore that of all the rows.
    """
    count, width = design.shape
    if count < max(_FEWEST_ROWS_TO_SAMPLE, _ROWS_A_COLUMN_TO_SAMPLE * width):
        return None
    sample = np.flatnonzero(np.random.default_rng(0).random(count) < _SAMPLE_PART)
    plane = _solve(design[sample], costs[sample] / _SAMPLE_PART, _SAMPLE_TOLERANCE)
    if plane is None:
        return None
    past_margin = design @ np.append(plane.weights, plane.intercept) - 1
    is_short = past_margin < 0
    is_near = np.zeros(count, dtype=bool)
    is_near[np.argsort(np.abs(past_margin))[: int(_NEAR_PART * count)]] = True
    while is_near.mean() < _MOST_NEAR_PART:
        short_costs = costs * (is_short & ~is_near)
        short_cost = short_costs.sum()
        parts = [design[is_near]]
        part_costs = costs[is_near]
        if short_cost:
            parts.append((short_costs @ design)[None] / short_cost)
            part_costs = np.append(part_costs, short_cost)
        plane = _solve(matrix.stack(parts, axis=0), part_costs)
        if plane is None:
            return None
        past_margin = design @ np.append(plane.weights, plane.intercept) - 1
        has_crossed = ~is_near & (is_short != (past_margin < 0))
        if not has_crossed.any():
            is_short[is_near] = plane.is_support[: is_near.sum()]
            return plane._replace(is_support=is_short)
        is_near |= has_crossed
    return None


@np.errstate(all="ignore")  # a step that overflows never meets the tolerance
def _solve(design: Matrix, costs: Floats, tolerance: float = _TOLERANCE) -> Plane | None:
    """Solve for all of `design`: the rows with a 1 added for the intercept, times their signs."""
    count, width = design.shape
    penalty = np.append(np.ones(width - 1), 0)  # the intercept has none
    plane = np.zeros(width)
    # For each row: its multiplier, and that one's room below the cost; then the row's distance
    # past the margin, and its hinge loss. At the optimum, `state[:2] * state[2:]` is 0.
    state = np.array([costs / 2, costs / 2, np.ones(count), np.full(count, 2.0)])
    for _step in range(_MOST_STEPS):
        multipliers, _, past_margin, losses = state
        gap = _duality_gap(state)
        objective = penalty @ plane**2 / 2 + costs @ losses
        if gap < tolerance * objective:
            return Plane(plane[:-1], float(plane[-1]), multipliers / costs > past_margin)
        try:
            system = _NewtonSystem(design, penalty, plane, state)
            _, trial = system.direction(np.zeros((2, count)))
            trial_gap = _duality_gap(state + _longest_step(state, trial) * trial)
            centring = (trial_gap / gap) ** 3 * gap / (2 * count)
            plane_change, state_change = system.direction(centring - trial[:2] * trial[2:])
        except np.linalg.LinAlgError:
            break
        step = _TO_THE_BOUNDARY * _longest_step(state, state_change)
        plane = plane + step * plane_change
        state = state + step * state_change
    return None


class _NewtonSystem:
    """The optimality conditions, linearised at one point and reduced to the plane's unknowns."""

    def __init__(self, design: Matrix, penalty: Floats, plane: Floats, state: Floats) -> None:
        self._design = design
        self._state = state
        self._row_weights = 1 / (state[2:] / state[:2]).sum(axis=0)
        weighted = design * np.sqrt(self._row_weights)[:, None]
        self._matrix = matrix.dense(weighted.T @ weighted) + np.diag(penalty)
        self._shortfalls = 1 - design @ plane
        self._residual = design.T @ state[0] - penalty * plane

    def direction(self, products: Floats) -> tuple[Floats, Floats]:
        """Find the changes of plane and state that bring `state[:2] * state[2:]` to `products`."""
        multipliers = self._state[:2]
        distances = self._state[2:]
        aims = self._shortfalls + products[0] / multipliers[0] - products[1] / multipliers[1]
        right = self._residual + self._design.T @ (aims * self._row_weights)
        plane = np.linalg.solve(self._matrix, right)
        change = np.outer([1, -1], (aims - self._design @ plane) * self._row_weights)
        return plane, np.vstack([change, (products - distances * change) / multipliers - distances])


def _longest_step(state: Floats, change: Floats) -> float:
    """Find the longest step, up to 1, that leaves nothing negative."""
    return float(1 / max(1, (-change / state).max()))


def _duality_gap(state: Floats) -> np.float64:
    return np.float64((state[:2] * state[2:]).sum())
