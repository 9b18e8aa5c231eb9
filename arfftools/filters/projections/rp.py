"""Random projection, with the matrix that Weka's RandomProjection draws."""

import math
from dataclasses import dataclass, replace
from itertools import compress
from typing import Annotated, Any

import numpy as np

from arfftools.data import matrix as matrices
from arfftools.data.dataset import Dataset
from arfftools.data.features import Features
from arfftools.data.matrix import Floats, Matrix
from arfftools.data.stream import Stream, first_block
from arfftools.filters.columns.scaling import deviations
from arfftools.filters.projections.projection import LinearMap, Projection
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.traits import RAW, STANDARDIZED, Traits
from arfftools.support.checks import dimension
from arfftools.support.errors import note, quoted, warn
from arfftools.support.java_random import JavaRandom
from arfftools.support.limits import require_cells
from arfftools.support.options import Option, Seed

MATRICES = ("gaussian", "sign", "sparse")
MATRIX_HELP = "RP's entries: gaussian, sign (+1 or -1) or sparse (Weka's default)."
STANDARDIZE_HELP = "First give each numeric attribute mean 0, deviation 1."
# A fair die picks from these: two thirds are zero, and the variance is still 1.
_SPARSE_ENTRIES = np.array([-1, 1, 0, 0, 0, 0]) * math.sqrt(3)
_ENTRIES_AT_ONCE = 2**17
_SAMPLE_CELLS = 2**20


@dataclass(eq=False)
class RandomProjection(Projection):
    """Reduce by random projection.

    E = XP/√dim, where P is the matrix that Weka draws for the seed. Streams in constant memory;
    --standardize reads a file twice and holds a pipe.

    Example:
      arfftools rp ionosphere.arff --dim 10 --standardize -o small.arff

    Attributes:
        centre_, scale_: Each input column's mean and deviation if standardised, and else 0 and 1.
    """

    dim: Annotated[int, Option("Project to N columns.", "N", check=dimension)]
    matrix: Annotated[str, Option(MATRIX_HELP, "KIND", MATRICES)] = "gaussian"
    seed: Seed = 42
    standardize: Annotated[bool, Option(STANDARDIZE_HELP)] = False
    sqrt_dim: Annotated[
        bool, Option("Divide by the root of --dim, which keeps distances. Weka does not.")
    ] = True

    name = "rp"
    _prefix = "K"
    # The matrix is not among them: the seed gives it again.
    _learned = ("centre_", "scale_")

    def _transform_training(self, stream: Stream) -> Stream:
        if self.dim > self._features.width:
            note(f"{self.dim} dimensions are more than the {self._features.width} of the input")
        if not self.standardize:
            warn_if_one_column_dominates(first_block(stream), "try --standardize")
        return super()._transform_training(stream)

    @property
    def _traits(self) -> Traits:
        scaling = STANDARDIZED if self.standardize else RAW
        return Traits(learns_from_rows=self.standardize, is_random=True, scaling=scaling)

    def _learn(self, stream: Stream) -> None:
        features = Features(stream.schema)
        require_cells(features.width, self.dim, "the projection matrix")
        self.centre_, self.scale_ = np.zeros(features.width), np.ones(features.width)
        if self.standardize:
            moments = features.moments(stream)
            self.centre_ = np.where(features.is_nominal, 0, moments.mean)
            self.scale_ = np.where(features.is_nominal, 1, deviations(moments))

    def _prepare_projection(self) -> int:
        axes = self._draw()
        if self.standardize or self.sqrt_dim:
            axes /= self.scale_[:, None] * (math.sqrt(self.dim) if self.sqrt_dim else 1)
        self.fill_, self._map = self.centre_, LinearMap(self.centre_, axes)
        return int(self.dim)

    def _describe(self) -> Learned:
        table = learned_table(attribute=self._features.names, mean=self.centre_, sd=self.scale_)
        return list(compress(table, ~self._features.is_nominal & self.standardize))

    def _project(self, features: Matrix) -> Floats:
        return self._map(features)

    def _fingerprint_values(self) -> list[Any]:
        options = (int(self.dim), self.matrix, int(self.seed), bool(self.sqrt_dim))
        return [options, self._class_draw(), self.centre_, self.scale_]

    def _class_draw(self) -> list[int]:
        """Weka draws an entry for the class too, in its place, and does not use it."""
        index = self.input_schema_.class_index
        return [] if index is None else [int(np.searchsorted(self._features.sources, index))]

    def _draw(self) -> Floats:
        require_cells(self._features.width, self.dim, "the projection matrix")
        random, unused = JavaRandom(int(self.seed)), self._class_draw()
        draws = self._features.width + len(unused)
        axes = np.empty((self._features.width, self.dim))
        for outputs in matrices.row_slices(self.dim, draws, _ENTRIES_AT_ONCE):
            count = (outputs.stop - outputs.start) * draws
            if self.matrix == "gaussian":
                entries = random.gaussians(count)
            elif self.matrix == "sign":
                entries = np.where(random.uniforms(count) < 0.5, -1.0, 1.0)
            else:
                entries = _SPARSE_ENTRIES[(6 * random.uniforms(count)).astype(np.intp)]
            axes[:, outputs] = np.delete(entries.reshape(-1, draws), unused, axis=1).T
        return axes


def warn_if_one_column_dominates(data: Dataset, advice: str) -> None:
    """Judges by the first rows, so that a stream need not be read twice."""
    features = Features(data.schema)
    rows = _SAMPLE_CELLS // (len(features.columns) + features.added_width)
    sample = data.take(slice(max(2, rows)))
    deviation = features.moments([replace(sample, weights=np.ones(len(sample)))]).deviation
    if features.width < 2 or not 0 < deviation.max() < np.inf:
        return
    top, share = int(deviation.argmax()), 1 / ((deviation / deviation.max()) ** 2).sum()
    # Among two or three columns, a bare majority is no sign of a wrong scale.
    if share > max(0.5, min(0.9, 2 / features.width)) and not features.is_nominal[top]:
        name = quoted(data.schema.names[features.sources[top]])
        warn(f"{name} holds {share:.0%} of the variance and will dominate; {advice}")
