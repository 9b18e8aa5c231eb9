"""Three routes to the same principal components, and the choice between them by cost."""

import copy
import itertools
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset, pieces
from arfftools.data.core.matrix import Floats, Indices, Matrix, ratio
from arfftools.data.core.stream import Stream
from arfftools.data.statistics.features import (
    TOO_SMALL,
    Features,
    require_no_overflow,
    require_scalable,
)
from arfftools.data.statistics.moments import Moments
from arfftools.filters.projections import eigen, lanczos
from arfftools.filters.spread import is_flat
from arfftools.support import progress
from arfftools.support.errors import DataError, counted
from arfftools.support.limits import require_cells

SOLVERS = ("auto", "covariance", "gram", "iterative")
# Up to this order, a full eigendecomposition takes seconds and a few hundred megabytes.
_DIRECT_ORDER = 3000
# Iteration loses to it once more than this share of the components is wanted.
_ITERATIVE_SHARE = 0.2
_FIRST_GUESS = 64  # components to try first when a share of the variance is asked for
_EIGH_COPIES = 4  # matrices of its order that LAPACK's solver holds
_MOST_HELD_CELLS = 2**23  # of tall sparse data, for iteration; more streams by the covariance
# Seconds on two cores. Only their ratios matter.
_DENSE_PRODUCT = 1.5e-11  # a term of a matrix product
_SPARSE_PRODUCT = 1e-8
_DENSE_CELL = 8e-9  # preparing a cell for the covariance
_LEAST_SAVED = 0.02
_TIE = 1e-9
# An eigenvalue below this share of the largest has lost most of its digits. They can be won back
# if the cause is that some columns are this many times the size of others.
_BLURRED = 1e-9
_UNEVEN = 1e3
_LEAST_VARIANCE = 1e-290  # below it, the smaller components lose digits
NO_VARIANCE = "every attribute is constant or missing, so there is no variance to keep"


class Preparation(NamedTuple):
    """As Weka readies a value x for PCA: (x - centre) * factor, with `fill` for a missing x."""

    fill: Floats
    centre: Floats
    factor: Floats  # 0 drops a constant column
    total_variance: float
    divisor: float

    @classmethod
    def of(cls, features: Features, moments: Moments, *, center: bool, scale: bool) -> Self:
        total = moments.total_weight
        known = moments.known_weight
        if moments.rows < (2 if center else 1) or not total:
            rows = counted(moments.rows, "row") if total else "no row with any weight"
            raise DataError(f"components need at least two rows, and the data has {rows}")
        fill = features.replacements(moments)
        # The filled-in values are a second group of rows, all alike.
        gap = fill - moments.mean
        filled_share = np.maximum(total - known, 0) / total
        mean = moments.mean + gap * filled_share
        # Weights count as repeats, unless they are shares that sum to 1 or less.
        divisor = total - 1 if total > 1 + _TIE else total
        exponents = moments.exponents  # a gap is 0 unless its column is 0/1, so it needs none
        squares = moments.scaled_squares + gap**2 * known * filled_share
        squares = np.where(is_flat(moments), 0, squares)
        if not center:
            squares += total * np.ldexp(mean, -exponents) ** 2
        if not squares.any():
            raise DataError(NO_VARIANCE)
        with np.errstate(over="ignore"):
            deviation = np.ldexp(np.sqrt(squares / divisor), exponents)
            variance = np.sign(squares) if scale else np.ldexp(squares / divisor, 2 * exponents)
            total_variance = float(variance.sum())
            require_no_overflow(total_variance * divisor)
        if scale:
            require_scalable(moments, deviation)
        if total_variance < _LEAST_VARIANCE:
            raise DataError(TOO_SMALL)
        factor = (variance > 0) / (np.where(deviation > 0, deviation, 1) if scale else 1.0)
        return cls(fill, mean * center, factor, total_variance, divisor)


class Spectrum(NamedTuple):
    preparation: Preparation
    eigenvalues: Floats  # descending and positive: all of them, or at least as many as asked for
    axes: Callable[[int], Floats]  # the first so many unit eigenvectors, as columns

    def count_for(self, percent: float) -> int:
        """Count the components that first reach this share of the variance."""
        shares = 100 * np.cumsum(self.eigenvalues) / self.preparation.total_variance
        return int(np.searchsorted(shares, percent - _TIE)) + 1


class Goal(NamedTuple):
    """Which components to find, and of what."""

    center: bool
    scale: bool
    dim: int | None
    percent: float  # counts when there is no dim
    solver: str = "auto"


def decompose(stream: Stream, goal: Goal) -> Spectrum:
    with progress.track("finding components"):
        return _decompose(stream, goal)


def _decompose(stream: Stream, goal: Goal) -> Spectrum:
    features = Features(stream.schema)
    blocks = iter(stream)
    solver = goal.solver
    held: list[Dataset] = []
    if solver == "auto" and features.width <= _DIRECT_ORDER:
        # Tall data shows itself within its first rows, and the rest need not be held.
        rows = 0
        cells = 0
        for block in blocks:
            held.append(block)
            rows += len(block)
            cells += matrix.stored(block.values).size
            may_hold = block.is_sparse and cells <= _MOST_HELD_CELLS
            if rows >= features.width and not (
                may_hold and iteration_is_cheaper(rows, features.width, cells, goal.dim)
            ):
                solver = "covariance"
                break
    if solver == "covariance":
        return _by_covariance(features, itertools.chain(held, blocks), goal)
    data = Stream(stream.schema, itertools.chain(held, blocks)).collect()
    order = min(len(data), features.width)
    is_large = data.is_sparse and order > _DIRECT_ORDER
    cells = matrix.stored(data.values).size if data.is_sparse else len(data) * features.width
    is_cheaper = iteration_is_cheaper(len(data), features.width, cells, goal.dim)
    if solver == "iterative" or (solver == "auto" and (is_large or is_cheaper)):
        most = order - 1 if solver == "iterative" or is_cheaper else int(order * _ITERATIVE_SHARE)
        prepared = PreparedRows(features, data, goal)
        spectrum = _by_iteration(prepared, goal, most)
        if spectrum and not _is_blurred(spectrum, goal, prepared.sizes):
            return spectrum
    if solver != "gram" and len(data) > features.width:
        return _by_covariance(features, [data], goal)
    prepared = PreparedRows(features, data, goal)
    spectrum = Spectrum(prepared.preparation, *_by_gram(prepared))
    if _is_blurred(spectrum, goal, prepared.sizes):
        scaled = _by_gram(PreparedRows(features, data, goal._replace(scale=True)))
        return Spectrum(prepared.preparation, *eigen.of_uneven(scaled, prepared.sizes))
    return spectrum


def iteration_is_cheaper(rows: int, width: int, cells: int, dim: int | None) -> bool:
    """Compare the times of the two ways to find `dim` components, in a matrix of so many cells."""
    if dim is None:
        return False
    order = min(rows, width)
    products = min(rows * width * order * _DENSE_PRODUCT, cells**2 / width * _SPARSE_PRODUCT)
    if rows > width:  # the covariance is always summed from dense rows
        products = rows * width * (width * _DENSE_PRODUCT + _DENSE_CELL)
    direct = products + eigen.seconds(order)
    return direct > _LEAST_SAVED + lanczos.seconds(order, cells, dim)


def _sizes(features: Features, moments: Moments, goal: Goal) -> Floats:
    """Give the root mean square of each prepared column."""
    factor = Preparation.of(features, moments, center=goal.center, scale=True).factor
    return np.sign(factor) if goal.scale else ratio(1, factor)


def _is_blurred(spectrum: Spectrum, goal: Goal, sizes: Floats) -> bool:
    """Tell whether large columns drown a component that is asked for."""
    wanted = goal.dim or spectrum.count_for(goal.percent)
    if not goal.dim and goal.percent == 100:
        wanted = len(sizes)
    sharp = (spectrum.eigenvalues > _BLURRED * spectrum.eigenvalues[0]).sum()
    sizes = sizes[sizes > 0]
    return bool(sharp < min(wanted, len(sizes)) and sizes.max() > _UNEVEN * sizes.min())


def with_fixed_signs(axes: Floats) -> Floats:
    """Make each column's largest entry positive; of entries that tie, the first. Works in place."""
    least = np.maximum(axes.max(axis=0), -axes.min(axis=0)) * (1 - _TIE)
    leaders = np.argmax((axes >= least) | (axes <= -least), axis=0)
    axes *= np.sign(axes[leaders, np.arange(axes.shape[1])])
    axes += 0.0  # no negative zeros
    return axes


def _by_covariance(features: Features, blocks: Iterable[Dataset], goal: Goal) -> Spectrum:
    """Decompose in one pass. Products are taken about the first rows' mean, for accuracy."""
    width = features.width
    require_cells(_EIGH_COPIES * width, width, "the covariance matrix and its eigenvectors")
    moments = Moments(width)
    shift = np.zeros(width)
    products = np.zeros((width, width))
    # What fills a gap is known only at the end, so the gaps keep sums of their own.
    with_gaps: Floats | float = 0.0
    among_gaps: Floats | float = 0.0
    for piece in (piece for block in blocks for piece in pieces(block, width)):
        values = matrix.dense(features.of(piece))
        is_new = moments.known_weight == 0
        moments.add(values, piece.weights)
        if goal.center:
            shift = np.where(is_new, moments.mean, shift)
        roots = np.sqrt(piece.weights)[:, None]
        gaps = np.isnan(values)
        with np.errstate(over="ignore", invalid="ignore"):  # Preparation reports it
            shifted = values - shift
            if (roots != 1).any():
                shifted *= roots
            if gaps.any():
                shifted[gaps] = 0
                weighted_gaps = gaps * roots
                with_gaps += shifted.T @ weighted_gaps
                among_gaps += weighted_gaps.T @ weighted_gaps
            products += shifted.T @ shifted
    preparation = Preparation.of(features, moments, center=goal.center, scale=goal.scale)
    if isinstance(with_gaps, np.ndarray):
        fill = preparation.fill - shift
        products += with_gaps * fill + (with_gaps * fill).T + among_gaps * np.outer(fill, fill)
    drift = preparation.centre - shift
    products -= moments.total_weight * np.outer(drift, drift)
    products *= np.outer(preparation.factor, preparation.factor / preparation.divisor)
    spectrum = Spectrum(preparation, *eigen.of_products(products, width))
    if _is_blurred(spectrum, goal, sizes := _sizes(features, moments, goal)):
        scaled = eigen.of_products(products * ratio(1, sizes) * ratio(1, sizes)[:, None], width)
        return Spectrum(preparation, *eigen.of_uneven(scaled, sizes))
    return spectrum


class PreparedRows:
    """The prepared, weighted rows as `rows - outer(roots, offset)`, so that sparse stays sparse."""

    def __init__(self, features: Features, data: Dataset, goal: Goal) -> None:
        moments = features.moments([data])
        self.preparation = preparation = Preparation.of(
            features, moments, center=goal.center, scale=goal.scale
        )
        self.sizes = _sizes(features, moments, goal)
        values = matrix.fill_missing(features.of(data), preparation.fill)
        self.roots = np.sqrt(data.weights / preparation.divisor)
        # A column with no zero in it can be centred for free, and is then exact at any size.
        is_full = matrix.column_sums(values, matrix.stored(values) != 0) == len(data)
        centred_now = np.where(is_full | (not data.is_sparse), preparation.centre, 0)
        self.offset = (preparation.centre - centred_now) * preparation.factor
        cells = matrix.stored(values) - matrix.per_stored(values, centred_now)
        cells *= matrix.per_stored(values, preparation.factor)
        cells *= (
            self.roots.repeat(np.diff(values.indptr)) if data.is_sparse else self.roots[:, None]
        )
        self.rows: Matrix = matrix.with_stored(values, cells)

    def only(self, features: Indices) -> Self:
        """Copy these rows, with just these features."""
        narrow = copy.copy(self)
        narrow.rows = matrix.take_columns(self.rows, features)
        narrow.offset = self.offset[features]
        narrow.sizes = self.sizes[features]
        vars(narrow).pop("columns", None)  # the cached transpose
        return narrow

    def squared_lengths(self) -> Floats:
        uncentred = matrix.with_stored(self.rows, np.square(matrix.stored(self.rows))).sum(axis=1)
        overlaps = 2 * (self.rows @ self.offset) - self.roots * (self.offset @ self.offset)
        return np.asarray(uncentred - self.roots * overlaps)

    def times(self, vectors: Floats) -> Floats:
        return np.asarray(
            self.rows @ vectors - np.multiply.outer(self.roots, self.offset @ vectors)
        )

    def transposed_times(self, vectors: Floats) -> Floats:
        product = np.asarray(self.columns @ vectors)
        if self.offset.any():
            product -= np.multiply.outer(self.offset, self.roots @ vectors)
        return product

    @cached_property
    def columns(self) -> Matrix:
        """Transpose `rows`. Products with the result stay in the cache if the rows are few."""
        return matrix.sparse(self.rows.T) if matrix.is_sparse(self.rows) else self.rows.T

    def gram_correction(self) -> tuple[Floats, Floats]:
        """Give two thin matrices: the Gram matrix is `rows @ columns` less their product."""
        return _correction(self.rows, self.roots, self.offset)


def _correction(rows: Matrix, by_row: Floats, by_column: Floats) -> tuple[Floats, Floats]:
    """Factor what `rows @ rows.T` loses when `outer(by_row, by_column)` is taken from the rows."""
    overlap = rows @ by_column - by_row * (by_column @ by_column) / 2
    return np.column_stack([overlap, by_row]), np.vstack([by_row, overlap])


def _by_gram(prepared: PreparedRows) -> eigen.Eigen:
    rows = prepared.rows
    count, width = rows.shape
    require_cells(_EIGH_COPIES * count, count, "the Gram matrix and its eigenvectors")
    if matrix.is_sparse(rows):
        gram = np.empty((count, count))
        for part in matrix.row_slices(count, count):
            gram[part] = (rows[part] @ prepared.columns).toarray()
        gram -= np.matmul(*prepared.gram_correction())
    else:
        gram = rows @ rows.T
    return _from_gram(eigen.of_products(gram, max(count, width)), prepared)


def _from_gram(of_gram: eigen.Eigen, prepared: PreparedRows) -> eigen.Eigen:
    eigenvalues, vectors = of_gram

    def axes(wanted: int) -> Floats:
        require_cells(prepared.rows.shape[1], wanted, "the components")
        return prepared.transposed_times(vectors(wanted) / np.sqrt(eigenvalues[:wanted]))

    return eigen.Eigen(eigenvalues, axes)


def _gram_product(prepared: PreparedRows) -> lanczos.Product:
    """Build the product with the Gram matrix, which is never formed."""
    columns = prepared.columns
    diagonal = np.zeros(len(prepared.roots))
    if matrix.is_sparse(columns):
        # Most words of a text collection are in one row only, and add only to the diagonal.
        is_shared = np.diff(columns.indptr) > 1
        lone = columns[~is_shared]
        columns = columns[is_shared]
        diagonal = matrix.column_sums(lone, lone.data**2)
    uncentred = lanczos.squared(columns)
    left, right = prepared.gram_correction()
    return lambda vectors: uncentred(vectors) + diagonal * vectors - (vectors @ left) @ right


def _covariance_product(prepared: PreparedRows) -> lanczos.Product:
    uncentred = lanczos.squared(prepared.rows)
    left, right = _correction(prepared.rows.T, prepared.offset, prepared.roots)
    return lambda vectors: uncentred(vectors) - (vectors @ left) @ right


def _by_iteration(prepared: PreparedRows, goal: Goal, most: int) -> Spectrum | None:
    """Run Lanczos iteration; None if more than `most` components turn out to be needed."""
    count, width = prepared.rows.shape
    order = min(count, width)
    is_gram = count < width
    product = _gram_product(prepared) if is_gram else _covariance_product(prepared)
    wanted = goal.dim or min(_FIRST_GUESS, most)
    while 0 < wanted <= most:
        require_cells(width + _EIGH_COPIES * order, wanted, "the components")
        pairs = lanczos.largest(product, order, wanted)
        if pairs is None:
            break
        solution = eigen.Eigen.of(*pairs, max(count, width))
        solution = _from_gram(solution, prepared) if is_gram else solution
        spectrum = Spectrum(prepared.preparation, *solution)
        if goal.dim or spectrum.count_for(goal.percent) <= len(solution.values):
            return spectrum
        lacking = goal.percent / 100 * prepared.preparation.total_variance - solution.values.sum()
        wanted = max(2 * wanted, wanted + int(lacking / solution.values[-1]))
    return None
