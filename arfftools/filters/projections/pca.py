"""Principal components, as Weka's PrincipalComponents gives them up to sign."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.in_use import only_in_use
from arfftools.data.core.matrix import Floats, Matrix, ratio
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import Stream, as_stream
from arfftools.data.statistics.features import Features, require_no_overflow
from arfftools.filters.projections.decomposition import (
    SOLVERS,
    Goal,
    with_fixed_signs,
)
from arfftools.filters.projections.projection import LinearMap, Projection, heaviest
from arfftools.filters.projections.rp import warn_if_one_column_dominates
from arfftools.filters.projections.spectrum import spectrum_of
from arfftools.filters.width import require_modest_width
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.filter import with_true_predictors
from arfftools.steps.traits import RAW, STANDARDIZED, Traits
from arfftools.support.checks import dimension, one_of, percent
from arfftools.support.errors import OptionError, counted, note, warn
from arfftools.support.limits import require_cells
from arfftools.support.options import Option

_DEFAULT_VARIANCE = "95%"
_FLOATS_A_LOADING = 30  # the memory that its dict takes


@dataclass(eq=False)
class PCA(Projection):
    """Reduce to principal components.

    The data is standardised first, as in Weka. A file with more rows than columns (up to 3,000
    columns) is read twice, in constant memory; other data, and a pipe, are held in memory.

    Example:
      arfftools pca ionosphere.arff --dim 10 --save pca.filter -o small.arff

    Attributes:
        components_, eigenvalues_: A unit vector for each component, as a row, and its variance.
        total_variance_, retained_percent_: All the variance, and the components' share of it.
        fill_, centre_, factor_: An input x (fill_ if missing) is used as (x - centre_) * factor_.
        columns_: Of very wide data, the columns in use, which the others describe; or else None.

    In Python:
        >>> pca = arfftools.PCA(2)
        >>> pca.fit_transform(arfftools.read("ionosphere.arff")).schema.names
        ('PC1', 'PC2', 'class')
        >>> round(pca.retained_percent_, 1)
        39.5
    """

    dim: Annotated[int | None, Option("Keep N components.", "N", check=dimension)] = None
    variance: Annotated[
        str | float | None, Option("Or enough for this share. [default: 95%]", "PERCENT")
    ] = None
    covariance: Annotated[bool, Option("Centre the data, but do not scale it.")] = False
    center: Annotated[bool, Option("With --no-center, neither centre nor scale: LSI.")] = True
    # covariance, gram and iterative give the same answer; auto picks by the shape of the data.
    solver: str = "auto"
    whiten: Annotated[bool, Option("Give each component variance 1.")] = False
    reconstruct: Annotated[
        bool, Option("Write the input's columns, rebuilt from the components.")
    ] = False

    name = "pca"
    _size_option = "dim"
    _prefix = "PC"
    _learned = (
        "fill_",
        "centre_",
        "factor_",
        "components_",
        "eigenvalues_",
        "total_variance_",
        "columns_",
    )

    @property
    def retained_percent_(self) -> float:
        """Give the share of the variance that the components hold."""
        return 100 * float(self.eigenvalues_.sum()) / self.total_variance_

    @property
    def traits(self) -> Traits:
        is_scaled = self.center and not self.covariance and not self.reconstruct
        return Traits(needs_true_predictors=True, scaling=STANDARDIZED if is_scaled else RAW)

    def _check_options(self) -> None:
        self._goal()
        if self.whiten and self.reconstruct:
            raise OptionError("give --whiten or --reconstruct, not both")

    def _goal(self) -> Goal:
        if self.dim is not None and self.variance is not None:
            raise OptionError("give --dim or --variance, not both")
        share = percent(_DEFAULT_VARIANCE if self.variance is None else self.variance, "--variance")
        if not share:
            raise OptionError("must be above 0%", option="--variance")
        solver = one_of(self.solver, SOLVERS, "solver")
        return Goal(self.center, self.center and not self.covariance, self.dim, share, solver)

    def _learn(self, stream: Stream) -> None:
        if self.reconstruct:
            require_modest_width(stream.schema, "pca --reconstruct")
        goal = self._goal()
        spectrum = spectrum_of(self._in_use(stream), goal)
        rank = len(spectrum.eigenvalues)
        count = min(rank, goal.dim or spectrum.count_for(goal.percent))
        warn_if_past_rank(goal.dim, rank)
        self.fill_, self.centre_, self.factor_, self.total_variance_, _ = spectrum.preparation
        self.eigenvalues_ = spectrum.eigenvalues[:count]
        self.components_ = with_fixed_signs(spectrum.axes(count)).T
        note(f"kept {counted(count, 'component')}, {self.retained_percent_:.2f}% of the variance")

    def _shrink(self, size: int) -> None:
        self.components_ = self.components_[:size]
        self.eigenvalues_ = self.eigenvalues_[:size]

    def _prepare_projection(self) -> int:
        axes = self.components_.T
        axes = axes / np.sqrt(self.eigenvalues_) if self.whiten else axes
        self._map = LinearMap(self.centre_, axes, self.factor_)
        return len(self.components_)

    def _prepare(self) -> Schema:
        reduced = super()._prepare()
        return self.input_schema_ if self.reconstruct else reduced

    def _dense_width(self) -> int:
        rebuilt = len(self.input_schema_.attributes) + self._features.width
        return rebuilt if self.reconstruct else super()._dense_width()

    def _apply(self, block: Dataset) -> Matrix:
        if not self.reconstruct:
            return super()._apply(block)
        scaled = self._project(self._features.filled(block, self.fill_)) @ self.components_
        # A column that was constant in training has no factor, and gets that constant.
        rebuilt = np.where(self.factor_ > 0, self.centre_ + ratio(scaled, self.factor_), self.fill_)
        require_no_overflow(rebuilt)
        values = matrix.dense(block.values).copy()
        values[:, block.schema.predictors("numeric")] = 0  # those not in use in training too
        values[:, self._features.columns] = self._features.as_columns(rebuilt)
        return values

    def _transform_training(self, stream: Stream) -> Stream:
        if self.covariance:
            warn_if_one_column_dominates(stream.first_block(), "try without --covariance")
        return super()._transform_training(stream)

    def _describe(self) -> Learned:
        names = self._features.names
        return learned_table(
            component=range(1, self._dim + 1),
            eigenvalue=self.eigenvalues_,
            retained_percent=100 * np.cumsum(self.eigenvalues_) / self.total_variance_,
            attributes=[[names[i] for i in heaviest(axis)] for axis in self.components_],
        )

    def _project(self, features: Matrix) -> Floats:
        return self._map(features)


def warn_if_past_rank(dim: int | None, rank: int) -> None:
    if dim and dim > rank:
        warn(f"the data has rank {rank}, so there are {counted(rank, 'component')}, not {dim}")


class Component(NamedTuple):
    """Component number `dim`: its eigenvalue, the variance retained up to it, and its own share."""

    dim: int
    eigenvalue: float
    retained_percent: float
    percent: float


def retained_variance(
    data: Dataset | Stream,
    dims: Sequence[int] | None = None,
    *,
    covariance: bool = False,
    center: bool = True,
) -> list[Component]:
    """Measure what PCA would keep at each of `dims`, or at every dimension up to the rank."""
    return variance_and_loadings(as_stream(data), dims, covariance, center, loadings=False)[0]


def variance_and_loadings(
    data: Stream,
    dims: Sequence[int] | None,
    covariance: bool,
    center: bool,
    loadings: bool,
    all_loadings: bool = False,
) -> tuple[list[Component], list[dict[str, Any]]]:
    """Give `retained_variance`, and each component's heaviest `loadings` or `all_loadings`."""
    wanted = [dimension(dim, "--dims") for dim in dims or ()]
    goal = Goal(center, center and not covariance, max(wanted, default=None), percent=100)
    data = with_true_predictors(data)
    if data.schema.is_wide:
        data, _ = only_in_use(data)
    spectrum = spectrum_of(data, goal)
    rank = len(spectrum.eigenvalues)
    warn_if_past_rank(goal.dim, rank)
    eigenvalues = np.append(spectrum.eigenvalues, 0)  # the last serves every dim past the rank
    total = spectrum.preparation.total_variance
    retained = np.minimum(100 * np.cumsum(eigenvalues) / total, 100)
    components = []
    for dim in wanted or range(1, rank + 1):
        place = min(dim - 1, rank)
        eigenvalue = float(eigenvalues[place])
        own_share = min(100 * eigenvalue / total, 100)
        components.append(Component(dim, eigenvalue, float(retained[place]), own_share))
    if not (loadings or all_loadings):
        return components, []
    count = min(rank, goal.dim or rank)
    names = Features(data.schema).names
    if all_loadings:
        require_cells(count * _FLOATS_A_LOADING, len(names), "listing every loading")
    axes = with_fixed_signs(spectrum.axes(count)).T
    return components, [
        {"dim": dim, "attributes": _loadings(axis, names, all_loadings)}
        for dim, axis in enumerate(axes, start=1)
    ]


def _loadings(axis: Floats, names: list[str], lists_all: bool) -> list[dict[str, Any]]:
    features = range(len(names)) if lists_all else heaviest(axis).tolist()
    return [{"name": names[feature], "loading": float(axis[feature])} for feature in features]
