"""Fisher's linear discriminants, with shrinkage of the covariance within the classes."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Annotated

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.labels import class_values, with_known_class, with_nominal_class
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.core.stream import Stream
from arfftools.data.statistics.features import Features
from arfftools.data.statistics.moments import require_usable_weights
from arfftools.filters.projections.decomposition import Goal, PreparedRows, with_fixed_signs
from arfftools.filters.projections.projection import LinearMap, Projection, heaviest
from arfftools.filters.projections.spectrum import has_many_labels, with_sparse_labels
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.traits import STANDARDIZED, Traits
from arfftools.support import progress
from arfftools.support.checks import dimension
from arfftools.support.errors import DataError, OptionError, counted, note, warn
from arfftools.support.limits import require_cells
from arfftools.support.options import Option

_DIRECT_WIDTH = 3000  # with more columns, their covariance matrix is never formed
_LEAST_SHRINKAGE = 1e-6  # of those that are estimated, so that the matrix has an inverse
_PROBES = 32  # random vectors that measure a covariance matrix which is not formed
_TOLERANCE = 1e-9
_MOST_ITERATIONS = 2000
_NEGLIGIBLE = 1e-12  # of variances, since each column's is 1


@dataclass(eq=False)
class LDA(Projection):
    """Reduce to the directions that separate the classes.

    Fisher's linear discriminants of the standardised data: at most one fewer than the classes.
    To score the result, put this step in a --recipe: it sees the class. Holds the data in memory;
    sparse data stays sparse while it learns.

    Example:
      arfftools lda ionosphere.arff -o small.arff

    Attributes:
        axes_, eigenvalues_: A column for each discriminant, and its variance between the classes
            over that within them.
        fill_, centre_, factor_: An input x (fill_ if missing) is used as (x - centre_) * factor_.
        shrinkage_: The shrinkage that was given or estimated.
        columns_: Of very wide data, the columns in use, which the others describe; or else None.
    """

    dim: Annotated[
        int | None, Option("Keep N discriminants. [default: all]", "N", check=dimension)
    ] = None
    shrinkage: Annotated[
        float | None,
        Option("From 0 (none) to 1 (ignore correlations). [default: Ledoit and Wolf's]", "X"),
    ] = None

    name = "lda"
    _size_option = "dim"
    _prefix = "LD"
    traits = Traits(uses_class=True, needs_true_predictors=True, scaling=STANDARDIZED)
    _learned = ("fill_", "centre_", "factor_", "axes_", "eigenvalues_", "shrinkage_", "columns_")

    def _check_options(self) -> None:
        shrinkage = self.shrinkage
        if shrinkage is not None and not (isinstance(shrinkage, Real) and 0 <= shrinkage <= 1):
            raise OptionError(
                f"must be a number from 0 to 1, not {shrinkage!r}", option="--shrinkage"
            )

    def _learn(self, stream: Stream) -> None:
        data = with_known_class(with_nominal_class(self._in_use(stream).collect(), "lda"))
        require_usable_weights(data.weights)
        data = data if data.weights.all() else data.take(data.weights > 0)
        present, classes = np.unique(class_values(data), return_inverse=True)
        if len(present) < 2:
            raise DataError("lda needs at least two rows of different classes")
        features = Features(data.schema)
        data = with_sparse_labels(data) if has_many_labels(features) else data
        rows = PreparedRows(features, data, Goal(center=True, scale=True, dim=None, percent=100))
        self.fill_, self.centre_, self.factor_, *_ = rows.preparation
        # Columns of zeros would water down the variance that shrinkage moves towards.
        in_use = np.flatnonzero((self.factor_ != 0) | (self.centre_ != 0) | features.is_nominal)
        with progress.track("finding discriminants"):
            scatter = _Scatter(rows.only(in_use), classes, float(data.weights.sum()))
            given = self.shrinkage
            self.shrinkage_ = scatter.estimated_shrinkage() if given is None else float(given)
            self.eigenvalues_, axes = scatter.discriminants(self.shrinkage_)
        self.axes_ = np.zeros((features.width, axes.shape[1]))
        self.axes_[in_use] = axes
        available = counted(len(self.eigenvalues_), "discriminant")
        if self.dim and self.dim > len(self.eigenvalues_):
            warn(f"these {len(present)} classes have only {available}, not {self.dim}")
        self._shrink(self.dim or len(present))
        kept = counted(len(self.eigenvalues_), "discriminant")
        note(f"kept {kept}, with shrinkage {self.shrinkage_:.3g}")

    def _shrink(self, size: int) -> None:
        self.axes_ = self.axes_[:, :size]
        self.eigenvalues_ = self.eigenvalues_[:size]

    def _prepare_projection(self) -> int:
        self._map = LinearMap(self.centre_, self.axes_, self.factor_)
        return len(self.eigenvalues_)

    def _project(self, features: Matrix) -> Floats:
        return self._map(features)

    def _describe(self) -> Learned:
        names = self._features.names
        return learned_table(
            discriminant=range(1, self._dim + 1),
            eigenvalue=self.eigenvalues_,
            attributes=[[names[i] for i in heaviest(axis)] for axis in self.axes_.T],
        )


class _Scatter:
    """The covariances of the prepared rows P: B'B between the classes, and P'P - B'B within."""

    def __init__(self, rows: PreparedRows, classes: Indices, total_weight: float) -> None:
        self._rows = rows
        self._classes = classes
        self._total_weight = total_weight
        count, self._width = rows.rows.shape
        self._class_count = int(classes.max()) + 1
        require_cells(count + 4 * self._width, self._class_count, "the class means")
        # A row's class mean, weighted as the row is, is its part times its class's row of B.
        self._parts = rows.roots / np.sqrt(np.bincount(classes, rows.roots**2))[classes]
        members = np.zeros((count, self._class_count))
        members[np.arange(count), classes] = self._parts
        self._between = rows.transposed_times(members).T
        overlaps = rows.times(self._between.T)[np.arange(count), classes]
        mean_squares = np.square(self._between).sum(axis=1)[classes]
        distances = rows.squared_lengths() - self._parts * (
            2 * overlaps - self._parts * mean_squares
        )
        self._squared_distances = np.maximum(distances, 0)  # of the rows from their class means
        self._mean_variance = float(self._squared_distances.sum()) / self._width

    def estimated_shrinkage(self) -> float:
        """Estimate it as Ledoit and Wolf (2004) do, from the rows less their class means."""
        if self._width <= _DIRECT_WIDTH:
            squares = float(np.square(self._within).sum())
        else:
            random = np.random.default_rng(0)
            probes = (random.choice([-1.0, 1.0], self._width) for _ in range(_PROBES))
            squares = sum(float(np.square(self._within_times(p)).sum()) for p in probes) / _PROBES
        weights = self._rows.roots**2
        count = self._total_weight if self._total_weight > 1 else len(weights)
        noise = (weights.sum() * (self._squared_distances**2 / weights).sum() - squares) / count
        spread = squares - self._width * self._mean_variance**2
        return float(np.clip(noise / spread if spread > 0 else 1, _LEAST_SHRINKAGE, 1))

    def discriminants(self, shrinkage: float) -> tuple[Floats, Floats]:
        """Find the eigenvalues, and axes along which the shrunk variance within classes is 1."""
        solved = self._solved(shrinkage)
        values, rotation = np.linalg.eigh(self._between @ solved)
        values = values[:0:-1]
        rotation = rotation[:, :0:-1]  # the means' own mean takes one away
        is_real = values > _NEGLIGIBLE * max(values[0], 1)
        if not is_real.any():
            raise DataError("the classes have the same means, so no direction separates them")
        axes = solved @ (rotation[:, is_real] / np.sqrt(values[is_real]))
        # The prepared rows' variances are over one less than their weight, and these are over all.
        axes *= np.sqrt(self._total_weight / self._rows.preparation.divisor)
        return values[is_real], with_fixed_signs(axes)

    def _solved(self, shrinkage: float) -> Floats:
        """Multiply B' by the inverse of the shrunk covariance within the classes."""
        if self._mean_variance < _NEGLIGIBLE:  # each class is one point
            return self._between.T
        ridge = shrinkage * self._mean_variance
        if self._width > _DIRECT_WIDTH:
            return self._by_iteration(shrinkage, ridge)
        shrunk = (1 - shrinkage) * self._within
        shrunk[np.diag_indices(self._width)] += ridge
        if shrinkage >= _LEAST_SHRINKAGE:
            return np.asarray(np.linalg.solve(shrunk, self._between.T))
        return np.asarray(np.linalg.pinv(shrunk, _NEGLIGIBLE, hermitian=True) @ self._between.T)

    def _by_iteration(self, shrinkage: float, ridge: float) -> Floats:
        from scipy.sparse.linalg import LinearOperator, cg

        def times(vector: Floats) -> Floats:
            return (1 - shrinkage) * self._within_times(vector) + ridge * vector

        if not shrinkage:
            raise OptionError(f"with over {_DIRECT_WIDTH:,} columns, --shrinkage must be above 0")
        operator = LinearOperator((self._width, self._width), times, dtype=np.float64)
        solutions = []
        for class_mean in self._between:
            solution, failure = cg(operator, class_mean, rtol=_TOLERANCE, maxiter=_MOST_ITERATIONS)
            if failure:
                raise DataError(
                    f"lda does not converge with a shrinkage of {shrinkage:.3g}",
                    advice="give a larger --shrinkage, such as 0.1",
                )
            solutions.append(solution)
        return np.column_stack(solutions)

    def _within_times(self, vector: Floats) -> Floats:
        total = self._rows.transposed_times(self._rows.times(vector))
        return np.asarray(total - (self._between @ vector) @ self._between)

    @cached_property
    def _within(self) -> Floats:
        rows = self._rows
        within = np.zeros((self._width, self._width))
        for part in matrix.row_slices(*rows.rows.shape):
            residuals = matrix.dense(rows.rows[part]) - np.outer(rows.roots[part], rows.offset)
            residuals -= self._parts[part, None] * self._between[self._classes[part]]
            within += residuals.T @ residuals
        return within
