"""Eigenvalues and eigenvectors of matrices of sums of products."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from arfftools.data.core.matrix import Floats

_ROUNDING = float(np.finfo(float).eps)
# From this order on, the vectors that are not wanted cost more than loading SciPy's LAPACK.
_STAGED_ORDER = 1000
_LAPACK_BLOCK = 128  # room for LAPACK to work on this many columns at once
# Eigenvalues down to this share of the largest keep ten digits.
_LEVEL = 1e-6
_SECONDS_A_CUBE = 7e-11


class Eigen(NamedTuple):
    values: Floats  # descending and positive
    vectors: Callable[[int], Floats]  # the first so many, as unit columns

    @classmethod
    def of(cls, values: Floats, vectors: Floats, size: int) -> "Eigen":
        """Order them largest first, less those that rounding could have made in sums of `size`."""
        order = np.argsort(values, kind="stable")[::-1]
        rank = int((values > values.max() * max(size, 10) * _ROUNDING).sum())
        return cls(values[order[:rank]], lambda count: vectors[:, order[:count]])


def seconds(order: int) -> float:
    """Estimate the time of `of_products`, on two cores."""
    return _SECONDS_A_CUBE * order**3


def of_products(products: Floats, size: int) -> Eigen:
    if len(products) >= _STAGED_ORDER and (staged := _in_stages(products, size)):
        return staged
    return Eigen.of(*np.linalg.eigh(products), size)


def _in_stages(products: Floats, size: int) -> Eigen | None:
    """Take the steps of `eigh`, with the last and dearest only for the vectors asked for."""
    from scipy.linalg import lapack

    if not hasattr(lapack, "dstevd"):  # before SciPy 1.16
        return None
    room = _LAPACK_BLOCK * len(products)
    packed, diagonal, beside, scales, _ = lapack.dsytrd(products.T, lower=True, lwork=room)
    reflectors = np.asfortranarray(packed[1:, :-1])
    del packed
    values, vectors, failure = lapack.dstevd(diagonal, beside)
    if failure:
        return None
    reduced = Eigen.of(values, vectors, size)

    def restored(count: int) -> Floats:
        wanted = reduced.vectors(count)
        wanted[1:] = lapack.dormqr("L", "N", reflectors, scales, wanted[1:], room)[0]
        return wanted

    return Eigen(reduced.values, restored)


def of_uneven(scaled: Eigen, sizes: Floats) -> Eigen:
    """Solve for columns of very different sizes, from the solution for them scaled alike.

    One solution is accurate only against its largest eigenvalue. So the large components are
    taken out of a square root of the matrix, and what is left is solved again.
    """
    root = scaled.vectors(len(scaled.values)) * np.sqrt(scaled.values) * sizes[:, None]
    values = np.empty(0)
    axes = np.empty((len(root), 0))
    while root.any():
        root = _without(root, axes)
        remaining, rotation = np.linalg.eigh(root.T @ root)
        is_sure = remaining > remaining[-1] * _LEVEL
        if not is_sure.any():  # too small to square
            break
        values = np.append(values, remaining[is_sure])
        axes = np.hstack([axes, root @ rotation[:, is_sure] / np.sqrt(remaining[is_sure])])
        root = root @ rotation[:, ~is_sure]
    order = np.argsort(-values)
    return Eigen(values[order], lambda count: axes[:, order[:count]])


def _without(columns: Floats, axes: Floats) -> Floats:
    """Remove these axes, in passes: each leaves a trace 16 digits smaller, which may be large."""
    least = np.full(axes.shape[1], np.inf)
    while True:
        overlaps = axes.T @ columns
        traces = np.abs(overlaps).max(axis=1)
        if not (traces < least * _LEVEL).any():
            return columns
        columns = columns - axes @ overlaps
        least = np.minimum(least, traces)
