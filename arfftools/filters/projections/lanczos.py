"""The largest eigenvalues of a symmetric matrix, by block Lanczos iteration with thick restarts.

ARPACK multiplies by one vector at a time, and so waits for memory. A block of vectors takes little
longer than one does. Restarts are as in Wu and Simon (2000).
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats, Matrix
from arfftools.filters.projections import _squared
from arfftools.support.parallel import map_ahead

# Multiplies the matrix by BLOCK vectors, which are rows both in and out.
Product = Callable[[Floats], Floats]

BLOCK = 8  # as in `_squared`
_ROUNDING = float(np.finfo(float).eps)
_TOLERANCE = 1e-12  # of a residual, as a share of its eigenvalue
_TIE = 1e-9
_PARTS = 4  # of a sparse product. It is fixed so that sums round alike on any number of cores.
_LEAST_PARTED_CELLS = 2**18
_BASES_FILLED = 5  # 2 for a steep spectrum, and 10 for a flat one
# On two cores, for one vector: each cell of the matrix, and each of the basis.
_CELL_SECONDS = 2e-10
_BASIS_SECONDS = 2e-10


def basis_size(count: int) -> int:
    """Count the vectors that are held in finding so many eigenvalues."""
    return BLOCK * (count // 4 + 10)


def seconds(order: int, cells: int, count: int) -> float:
    """Estimate the time of `largest`, if the product reads so many cells."""
    size = basis_size(count)
    return _BASES_FILLED * size * (cells * _CELL_SECONDS + order * size * _BASIS_SECONDS)


def largest(product: Product, order: int, count: int) -> tuple[Floats, Floats] | None:
    """Find `count` eigenvalues, largest first, and their vectors as columns. None if it stalls.

    The matrix must have no negative eigenvalue, rounding apart.
    """
    if order <= 2 * basis_size(count):
        units = (np.eye(BLOCK, order, first) for first in range(0, order, BLOCK))
        values, vectors = np.linalg.eigh(np.vstack(list(map(product, units)))[:order])
        return values[::-1][:count], vectors[:, ::-1][:, :count]
    krylov = _Krylov(product, order, basis_size(count))
    if not krylov.converge(count):
        return None
    # A block finds only as many copies of an eigenvalue as it has vectors. Another finds more.
    while _may_lack_copies(values := krylov.values[:count]):
        krylov.start_beside(count)
        if not krylov.converge(count + 1):
            return None
        if np.allclose(krylov.values[:count], values, _TIE, _ROUNDING * values[0]):
            break
    return krylov.values[:count], krylov.basis[:count].T.copy()


def squared(rows: Matrix) -> Product:
    """Build the product with `rows.T @ rows`, which is never formed."""
    if not matrix.is_sparse(rows) or not _squared.COMPILED:
        return lambda vectors: np.asarray((rows @ vectors.T).T @ rows)
    starts = rows.indptr.astype(np.intp)
    columns = rows.indices.astype(np.intc, copy=False)
    part_count = _PARTS if rows.nnz >= _LEAST_PARTED_CELLS else 1
    cuts = np.searchsorted(starts, np.linspace(0, rows.nnz, part_count + 1))
    parts = [starts[first : last + 1] for first, last in pairwise(cuts)]

    def product(vectors: Floats) -> Floats:
        flat = vectors.T.ravel()

        def of_part(part: matrix.Indices) -> Floats:
            sums = np.zeros(len(flat))
            _squared.add_product(part.data, columns.data, rows.data.data, flat.data, sums.data)
            return sums

        return np.reshape(sum(map_ahead(of_part, parts, _PARTS)), (-1, BLOCK)).T.copy()

    return product


def _may_lack_copies(values: Floats) -> bool:
    """Tell whether a whole block of these values are equal, and greater than the last."""
    margins = _TIE * values + _ROUNDING * values[0]
    is_tied = values[: 1 - BLOCK] - values[BLOCK - 1 :] <= margins[: 1 - BLOCK]
    return bool((is_tied & (values - values[-1] > margins)[: 1 - BLOCK]).any())


def _whitened(block: Floats) -> Floats:
    """Mix the rows into nearly orthonormal ones. Any that all but depend on the rest stay short."""
    block = block / (np.abs(block).max() or 1)
    squares, rotation = np.linalg.eigh(block @ block.T)
    least = _ROUNDING * max(squares[-1], 1)
    return np.asarray((rotation / np.sqrt(np.maximum(squares, least))).T @ block)


class _Krylov:
    """An orthonormal `basis`, whose first rows are the eigenvectors so far, of these `values`.

    The block after those is the next to be multiplied.
    """

    def __init__(self, product: Product, order: int, size: int) -> None:
        self._product = product
        self._size = size
        self._random = np.random.default_rng(0)
        self.basis = np.empty((size + BLOCK, order))
        self.values = np.empty(0)
        self.start_beside(0)

    def start_beside(self, count: int) -> None:
        """Keep so many eigenvectors, which have converged, and go on from a random block."""
        self.values = self.values[:count]
        self._place(self._random.standard_normal((BLOCK, self.basis.shape[1])), count)

    def converge(self, count: int) -> bool:
        """Iterate until so many eigenvalues are exact, and tell whether that was reached."""
        kept = count + (self._size - count) // 4
        order = self.basis.shape[1]
        for _ in range(3 * order // self._size):  # by then a direct solver would have been done
            residuals = self._cycle(kept)[:count]
            if (residuals <= _TOLERANCE * self.values[:count] + _ROUNDING * self.values[0]).all():
                return True
        return False

    def _cycle(self, kept: int) -> Floats:
        """Fill the basis, shrink it to the `kept` best vectors, and give their residuals."""
        basis = self.basis
        projected = np.diag(np.pad(self.values, (0, self._size - len(self.values))))
        near = 0  # the first vector that the next product can overlap, rounding apart
        for first in range(len(self.values), self._size - BLOCK + 1, BLOCK):
            end = first + BLOCK
            block = self._product(basis[first:end])
            overlaps = block @ basis[near:end].T
            projected[first:end, near:end] = overlaps
            block -= overlaps @ basis[near:end]
            self._place(block, end)
            near = first
        coupling = basis[end : end + BLOCK] @ block.T
        values, vectors = np.linalg.eigh(projected[:end, :end])
        best = vectors[:, ::-1][:, :kept]
        self.values = values[::-1][:kept]
        basis[:kept] = best.T @ basis[:end]
        basis[kept : kept + BLOCK] = basis[end : end + BLOCK]
        return np.asarray(np.hypot.reduce(coupling @ best[-BLOCK:]))  # squares might underflow

    def _place(self, block: Floats, first: int) -> None:
        """Put the block in the basis at `first`, orthonormal to the rows before it."""
        earlier = self.basis[:first]
        while True:
            block = _whitened(block)
            block -= (block @ earlier.T) @ earlier
            squares, rotation = np.linalg.eigh(block @ block.T)
            block = rotation.T @ block
            if squares[0] > 1 / 2:  # so little was taken away that the rest is accurate
                break
            is_lost = squares < _ROUNDING
            block[is_lost] = self._random.standard_normal((is_lost.sum(), block.shape[1]))
        self.basis[first : first + BLOCK] = block / np.sqrt(squares)[:, None]
