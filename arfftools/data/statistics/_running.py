# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
# mypy: allow-untyped-decorators
"""Sums taken one row after another (West 1979), so that they round as Weka's do.

The last digit matters: a tree's cut often lies exactly halfway between two standardised values,
and rounding then decides the side that a third one falls on. Compiled where possible.
"""

import cython


def add_rows(
    values: cython.const[cython.double][::1],  # type: ignore[valid-type]
    weights: cython.const[cython.double][::1],  # type: ignore[valid-type]
    state: cython.double[::1],
    starts_at_first_value: cython.bint,
) -> None:
    """Add to `state`, four numbers a column: its known weight, sum, running mean and squares.

    Weka's filters start the mean at the first value, and its learners at 0. With weights, that
    changes the last digit.
    """
    rows: cython.Py_ssize_t = len(weights)
    width: cython.Py_ssize_t = len(state) // 4
    row: cython.Py_ssize_t
    column: cython.Py_ssize_t
    value: cython.double
    weight: cython.double
    step: cython.double
    with cython.nogil:
        for row in range(rows):
            weight = weights[row]
            for column in range(width if weight else 0):
                value = values[row * width + column]
                if value != value:
                    continue
                if starts_at_first_value and not state[4 * column]:
                    state[4 * column + 2] = value
                state[4 * column] += weight
                state[4 * column + 1] += weight * value
                step = weight * (value - state[4 * column + 2])
                state[4 * column + 2] += step / state[4 * column]
                state[4 * column + 3] += step * (value - state[4 * column + 2])
