"""Kernel PCA, on scikit-learn's kernels."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats, Matrix
from arfftools.data.core.stream import Stream
from arfftools.data.statistics.features import Features, require_no_overflow
from arfftools.filters.projections import eigen
from arfftools.filters.projections.decomposition import NO_VARIANCE, Preparation, with_fixed_signs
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

KERNELS = ("rbf", "poly", "linear", "cosine")
_KERNEL_COPIES = 3  # matrices of rows x rows that fitting holds, and of rows x features
# Iteration pays for up to this many components, where they are at most this share of the rows.
_ITERATIVE_COUNT = 10
_ITERATIVE_SHARE = 0.05
_RESTARTS = 100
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
        str, Option("rbf, poly (of degree 3), linear or cosine.", "KIND", KERNELS)
    ] = "rbf"
    gamma: Annotated[
        float | None, Option("For rbf and poly. [default: 1/columns]", "X", check=positive)
    ] = None

    name = "kpca"
    _size_option = "dim"
    _prefix = "KPC"
    traits = Traits(holds_training_rows=True, needs_true_predictors=True, scaling=STANDARDIZED)
    _learned = ("fill_", "centre_", "factor_", "rows_", "kernel_means_", "axes_", "eigenvalues_")
    _imports = ("sklearn.metrics.pairwise", "scipy.sparse.linalg")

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
        similarities = self._kernel(self.rows_)
        require_no_overflow(similarities)
        self.kernel_means_ = np.average(similarities, axis=0, weights=data.weights)
        similarities -= self.kernel_means_
        similarities -= np.average(similarities, axis=1, weights=data.weights)[:, None]
        roots = np.sqrt(data.weights)[:, None]
        similarities *= roots
        similarities *= roots.T
        with progress.track("finding components"):
            self.eigenvalues_, vectors = _largest(similarities, min(self.dim, len(data)))
        if not len(self.eigenvalues_):
            raise DataError(NO_VARIANCE)
        warn_if_past_rank(self.dim, len(self.eigenvalues_))
        self.axes_ = with_fixed_signs(vectors * roots) / np.sqrt(self.eigenvalues_)

    def _shrink(self, size: int) -> None:
        self.axes_ = self.axes_[:, :size]
        self.eigenvalues_ = self.eigenvalues_[:size]

    def _prepare_projection(self) -> int:
        return int(self.axes_.shape[1])

    def _dense_width(self) -> int:
        return int(max(self.rows_.shape))

    def _describe(self) -> Learned:
        return learned_table(component=range(1, self._dim + 1), eigenvalue=self.eigenvalues_)

    def _project(self, features: Matrix) -> Floats:
        similarities = self._kernel(self._standardized(features)) - self.kernel_means_
        return np.asarray((similarities - similarities.mean(axis=1, keepdims=True)) @ self.axes_)

    def _standardized(self, features: Matrix) -> Floats:
        return np.asarray((matrix.dense(features) - self.centre_) * self.factor_)

    def _kernel(self, rows: Floats) -> Floats:
        from sklearn.metrics.pairwise import pairwise_kernels

        gamma = self.gamma or 1 / rows.shape[1]
        return np.asarray(
            pairwise_kernels(rows, self.rows_, metric=self.kernel, filter_params=True, gamma=gamma)
        )


def _largest(centred: Floats, count: int) -> tuple[Floats, Floats]:
    """Find up to `count` eigenvalues that are not zero, largest first, with their vectors.

    Solvers for a few eigenvalues fail, or miss some, when many are equal, as they are under a
    narrow kernel. So only the solver for all of them is believed when it says that there are fewer.
    """
    from scipy.linalg import eigh
    from scipy.sparse.linalg import ArpackError, eigsh

    order = len(centred)
    with suppress(ArpackError, np.linalg.LinAlgError):
        if count <= _ITERATIVE_COUNT and _ITERATIVE_SHARE * order > _ITERATIVE_COUNT:
            start = np.random.default_rng(0).uniform(-1, 1, order)
            values, vectors = eigsh(centred, count, which="LA", v0=start, maxiter=_RESTARTS)
        else:
            values, vectors = eigh(centred, subset_by_index=(order - count, order - 1))
        if len(values) == count and values[0] > values[-1] * _ZERO_EIGENVALUE:
            return values[::-1], vectors[:, ::-1]
    whole = eigen.of_products(centred, order)
    count = min(count, int((whole.values > whole.values[:1] * _ZERO_EIGENVALUE).sum()))
    return whole.values[:count], whole.vectors(count) if count else centred[:, :0]
