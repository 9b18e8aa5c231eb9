# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
# mypy: allow-untyped-decorators
"""The loop of a shuffle, in which each swap depends on those before. Compiled where possible."""

import cython

Item = cython.fused_type(cython.uint, cython.Py_ssize_t)


def swap_down(
    items: Item[::1],  # type: ignore[valid-type]
    top: cython.Py_ssize_t,
    partners: cython.Py_ssize_t[::1],
) -> None:
    """Swap the items below `top`, from the last one down, each with its partner."""
    step: cython.Py_ssize_t
    place: cython.Py_ssize_t
    for step in range(partners.shape[0]):
        place = top - 1 - step
        items[place], items[partners[step]] = items[partners[step]], items[place]  # type: ignore[index]
