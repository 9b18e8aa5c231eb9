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


class Plane(NamedTuple):
    weights: Floats
    intercept: float
    is_support: Flags  # for each row


@np.errstate(all="ignore")  # a step that overflows never meets the tolerance
def fit_plane(rows: Matrix, signs: Floats, costs: Floats) -> Plane | None:
    """Minimise ½|w|² + Σ cost·max(0, 1 - sign·(w·row + b)). None if that does not converge."""
    count, width = rows.shape
    design = matrix.stack([rows, np.ones((count, 1))], axis=1) * signs[:, None]
    design = matrix.as_matrix(design)
    penalty = np.append(np.ones(width), 0)  # the intercept has none
    plane = np.zeros(width + 1)
    # For each row: its multiplier, and that one's room below the cost; then the row's distance
    # past the margin, and its hinge loss. At the optimum, `state[:2] * state[2:]` is 0.
    state = np.array([costs / 2, costs / 2, np.ones(count), np.full(count, 2.0)])
    for _step in range(_MOST_STEPS):
        multipliers, _, past_margin, losses = state
        gap = _duality_gap(state)
        objective = penalty @ plane**2 / 2 + costs @ losses
        if gap < _TOLERANCE * objective:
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
