"""Kernel PCA."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats, Matrix
from arfftools.data.core.stream import Stream
from arfftools.data.statistics.features import Features, require_no_overflow
from arfftools.filters.parts import for_each_part
from arfftools.filters.projections import eigen, lanczos
from arfftools.filters.projections.decomposition import NO_VARIANCE, Preparation, with_fixed_signs
from arfftools.filters.projections.kernels import KERNELS, Kernel
from arfftools.filters.projections.pca import warn_if_past_rank
from arfftools.filters.projections.projection import Projection
from arfftools.filters.width import PRUNE_ADVICE, require_modest_width
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.traits import STANDARDIZED, Traits
from arfftools.support import progress
from arfftools.support.checks import dimension, positive
from arfftools.support.errors import DataError, OptionError
from arfftools.support.limits import require_cells
from arfftools.support.options import Option

_KERNEL_COPIES = 3  # matrices of rows x rows that fitting holds, and of rows x features
_CACHED_CELLS = 2**18
_FEWEST_ROWS = 64  # a product of fewer waits for memory
_ZERO_EIGENVALUE = 1e-10  # as a share of the largest


@dataclass(eq=False)
class KernelPCA(Projection):
    """Reduce with kernel PCA.

    The data is standardised first, and a row's weight counts as repeats of it. Holds the data in
    memory, and a matrix of rows x rows.

    Example:
      arfftools kpca ionosphere.arff --dim 10 --kernel rbf -o small.arff

    Attributes:
        fill_, centre_, factor_: An input x (fill_ if missing) is used as (x - centre_) * factor_.
        rows_, kernel_means_: The training rows so scaled, and each one's mean kernel value.
        axes_: The eigenvectors of the centred kernel matrix, each over its eigenvalue's root.
        eigenvalues_: Those eigenvalues.
    """

    dim: Annotated[int, Option("Keep N components.", "N", check=dimension)]
    kernel: Annotated[
        str, Option("rbf, poly (of degree 3), linear or cosine.", "KIND", tuple(KERNELS))
    ] = "rbf"
    gamma: Annotated[
        float | None, Option("For rbf and poly. [default: 1/columns]", "X", check=positive)
    ] = None

    name = "kpca"
    _size_option = "dim"
    _prefix = "KPC"
    traits = Traits(holds_training_rows=True, needs_true_predictors=True, scaling=STANDARDIZED)
    _learned = ("fill_", "centre_", "factor_", "rows_", "kernel_means_", "axes_", "eigenvalues_")

    def _check_options(self) -> None:
        if self.gamma is not None and self.kernel not in ("rbf", "poly"):
            raise OptionError(f"the {self.kernel} kernel has no --gamma")

    def _learn(self, stream: Stream) -> None:
        require_modest_width(stream.schema, self.name)
        data = stream.collect()
        features = Features(stream.schema)
        require_cells(_KERNEL_COPIES * len(data), len(data), "the kernel matrix and its copies")
        require_cells(
            _KERNEL_COPIES * len(data), features.width, "the standardised rows", f"; {PRUNE_ADVICE}"
        )
        preparation = Preparation.of(features, features.moments([data]), center=True, scale=True)
        self.fill_ = preparation.fill
        self.centre_ = preparation.centre
        self.factor_ = preparation.factor
        self.rows_ = self._standardized(features.filled(data, self.fill_))
        roots = np.sqrt(data.weights)[:, None]
        similarities = self._centred_similarities(data.weights)
        with progress.track("finding components"):
            self.eigenvalues_, vectors = _largest(similarities, min(self.dim, len(data)))
        if not len(self.eigenvalues_):
            raise DataError(NO_VARIANCE)
        warn_if_past_rank(self.dim, len(self.eigenvalues_))
        self.axes_ = with_fixed_signs(vectors * roots) / np.sqrt(self.eigenvalues_)

    def _centred_similarities(self, weights: Floats) -> Floats:
        """Build the weighted, centred kernel matrix, and learn `kernel_means_` on the way."""
        kernel = self._new_kernel()
        count = len(weights)
        shares = weights / weights.sum()
        roots = np.sqrt(weights)
        similarities = np.empty((count, count))
        means = np.empty(count)

        def measure(rows: slice) -> None:
            means[rows] = kernel(self.rows_[rows], similarities[rows]) @ shares

        def centre(rows: slice) -> None:
            part = similarities[rows]
            part -= means
            part -= means[rows, None] - means @ shares
            if (roots != 1).any():
                part *= roots[rows, None] * roots

        _for_cached_rows(measure, count, count)
        require_no_overflow(means)
        _for_cached_rows(centre, count, count)
        self.kernel_means_ = means
        return similarities

    def _shrink(self, size: int) -> None:
        self.axes_ = self.axes_[:, :size]
        self.eigenvalues_ = self.eigenvalues_[:size]

    def _prepare_projection(self) -> int:
        self._kernel = self._new_kernel()
        return int(self.axes_.shape[1])

    def _dense_width(self) -> int:
        return int(max(self.rows_.shape[1], self._dim))

    def _describe(self) -> Learned:
        return learned_table(component=range(1, self._dim + 1), eigenvalue=self.eigenvalues_)

    def _project(self, features: Matrix) -> Floats:
        rows = self._standardized(features)
        points = np.empty((len(rows), self._dim))

        def project(part: slice) -> None:
            similarities = self._kernel(rows[part])
            similarities -= self.kernel_means_
            similarities -= similarities.mean(axis=1, keepdims=True)
            points[part] = similarities @ self.axes_

        _for_cached_rows(project, len(rows), len(self.rows_))
        return points

    def _standardized(self, features: Matrix) -> Floats:
        return np.asarray((matrix.dense(features) - self.centre_) * self.factor_)

    def _new_kernel(self) -> Kernel:
        return Kernel(self.kernel, self.rows_, self.gamma or 1 / self.rows_.shape[1])


def _for_cached_rows(work: Callable[[slice], None], rows: int, width: int) -> None:
    for_each_part(work, rows, width, max(_CACHED_CELLS, _FEWEST_ROWS * width))


def _largest(centred: Floats, count: int) -> tuple[Floats, Floats]:
    """Find up to `count` eigenvalues that are not zero, largest first, with their vectors."""
    order = len(centred)
    pairs = None
    if lanczos.seconds(order, centred.size, count) < eigen.seconds(order):
        pairs = lanczos.largest(lambda vectors: (centred @ vectors.T).T.copy(), order, count)
    solution = eigen.Eigen.of(*pairs, order) if pairs else eigen.of_products(centred, order)
    count = min(count, int((solution.values > solution.values[:1] * _ZERO_EIGENVALUE).sum()))
    return solution.values[:count], solution.vectors(count) if count else centred[:, :0]
