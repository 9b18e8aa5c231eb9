"""Random projection, with a matrix that Weka's RandomProjection draws, or a hashed one."""

import math
from dataclasses import dataclass, replace
from itertools import compress
from typing import Annotated, Any

import numpy as np

from arfftools.data.core import matrix as matrices
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.in_use import columns_in_use, narrowed, only_in_use
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.core.stream import Stream
from arfftools.data.statistics.features import Features
from arfftools.filters.columns.scaling import deviations
from arfftools.filters.projections.hashed import HashedMap, libsvm_start, with_width_of
from arfftools.filters.projections.projection import LinearMap, Projection
from arfftools.filters.width import require_modest_width
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.traits import RAW, STANDARDIZED, Traits
from arfftools.support.checks import dimension
from arfftools.support.errors import note, quoted, warn
from arfftools.support.java_random import JavaRandom
from arfftools.support.limits import FLOAT_BYTES, require_cells
from arfftools.support.options import Option, Seed

MATRICES = ("gaussian", "sign", "sparse", "hashed")
MATRIX_HELP = (
    "RP's entries: gaussian, sign (+1 or -1), sparse (Weka's default), or hashed, for wide data."
)
STANDARDIZE_HELP = "First give each numeric attribute mean 0, deviation 1."
# A fair die picks from these: two thirds are zero, and the variance is still 1.
_SPARSE_ENTRIES = np.array([-1, 1, 0, 0, 0, 0]) * math.sqrt(3)
_ENTRIES_AT_ONCE = 2**17
_SAMPLE_CELLS = 2**20
STANDARDIZE_ADVICE = "try --standardize"
_SAMPLE_ROWS = 200  # of wide data
_LARGE_MATRIX_BYTES = 256 * 10**6


@dataclass(eq=False)
class RandomProjection(Projection):
    """Reduce by random projection.

    E = XP/√dim, where P is the matrix that Weka draws for the seed; a hashed P is never stored,
    and costs only by the non-zero values. Streams in constant memory; --standardize reads a file
    twice and holds a pipe.

    Example:
      arfftools rp ionosphere.arff --dim 10 --standardize -o small.arff

    Attributes:
        centre_, scale_: Each input column's mean and deviation if standardised, and else 0 and 1.
        scaled_: Of very wide data, the only input columns that those describe; or else None.

    In Python:
        >>> data = arfftools.read("ionosphere.arff")
        >>> arfftools.RandomProjection(3, seed=1).fit_transform(data).schema.names
        ('K1', 'K2', 'K3', 'class')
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
    _learned = ("centre_", "scale_", "scaled_")

    def _transform_training(self, stream: Stream) -> Stream:
        if self.dim > self._features.width:
            note(f"{self.dim} dimensions are more than the {self._features.width} of the input")
        if not self.standardize:
            warn_if_one_column_dominates(stream.first_block(), STANDARDIZE_ADVICE)
        return super()._transform_training(stream)

    @property
    def traits(self) -> Traits:
        scaling = STANDARDIZED if self.standardize else RAW
        return Traits(
            learns_from_rows=self.standardize,
            is_random=True,
            needs_true_predictors=True,
            scaling=scaling,
        )

    def _learn(self, stream: Stream) -> None:
        features = Features(stream.schema)
        self.scaled_: Indices | None = None
        if self.matrix != "hashed":
            require_modest_width(stream.schema, "rp without --matrix hashed")
            self._require_room(features.width)
            if (size := features.width * self.dim * FLOAT_BYTES) > _LARGE_MATRIX_BYTES:
                note(f"this matrix takes {size / 1e6:,.0f} MB; --matrix hashed takes none")
        if not self.standardize:
            width = 0 if stream.schema.is_wide else features.width
            self.centre_ = np.zeros(width)
            self.scale_ = np.ones(width)
            self.scaled_ = None if width else np.arange(0)
            return
        if stream.schema.is_wide:
            stream, columns = only_in_use(stream)
            self.scaled_ = features.of_columns(columns)
            features = Features(stream.schema)
        moments = features.moments(stream)
        self.centre_ = np.where(features.is_nominal, 0, moments.mean)
        self.scale_ = np.where(features.is_nominal, 1, deviations(moments))

    def _require_room(self, width: int) -> None:
        require_cells(width, self.dim, "the projection matrix", ", or use --matrix hashed")

    def _prepare_projection(self) -> int:
        self._map: LinearMap | HashedMap
        centre = self._centre()
        if self.matrix == "hashed":
            length = 1 if self.sqrt_dim else math.sqrt(self.dim)
            self._map = HashedMap(
                int(self.dim), int(self.seed), length, centre, self._scaled(), self.scale_
            )
        else:
            axes = self._draw()
            if self.standardize or self.sqrt_dim:
                _, scale = centre_and_scale(self)
                axes /= scale[:, None] * (math.sqrt(self.dim) if self.sqrt_dim else 1)
            self._map = LinearMap(centre, axes)
        self.fill_ = centre[: self._features.width]
        return int(self.dim)

    def _scaled(self) -> Indices:
        """List the features that `centre_` and `scale_` describe."""
        return np.arange(len(self.centre_)) if self.scaled_ is None else self.scaled_

    def _centre(self) -> Floats:
        """Give every feature's centre. Its zeros take no memory, since they are never written."""
        width = self._features.width
        if not self.standardize:
            return np.zeros(width)
        scaled = self._scaled()
        centre = np.zeros(int(scaled.max(initial=width - 1)) + 1)
        centre[scaled] = self.centre_
        return centre

    def _transform(self, stream: Stream, is_training: bool) -> Stream:
        """Take, if hashed, the sparse rows of a libsvm file of any width. `self` is a copy here."""
        is_new = stream.schema.attributes != self.input_schema_.attributes
        if self.matrix == "hashed" and is_new and stream.first_block().is_sparse:
            self.input_schema_ = with_width_of(stream.schema, self.input_schema_)
            self._prepare()
        return super()._transform(stream, is_training)

    def _describe(self) -> Learned:
        if not self.standardize:
            return []
        features = self._features
        if self.scaled_ is not None:
            features = Features(self.input_schema_, features.columns_behind(self.scaled_))
        table = learned_table(attribute=features.names, mean=self.centre_, sd=self.scale_)
        return list(compress(table, ~features.is_nominal))

    def _project(self, features: Matrix) -> Floats:
        return self._map(features)

    @property
    def _leaves_fingerprint(self) -> bool:
        return True

    def _fingerprinted_options(self) -> list[Any]:
        """Give what draws the matrix, in the form that stored files' fingerprints have."""
        options = (int(self.dim), self.matrix, int(self.seed), bool(self.sqrt_dim))
        if self.matrix == "hashed":
            return [options]
        width = self._features.width
        return [options, self._class_draw(), np.zeros(width), np.ones(width)]

    def _hashed_header(self) -> Any:
        """Leave out a libsvm file's width: files that count from the same index project alike."""
        start = libsvm_start(self.input_schema_) if self.matrix == "hashed" else None
        return super()._hashed_header() if start is None else start

    def _class_draw(self) -> list[int]:
        """Find the place of the entry that Weka draws for the class, and does not use."""
        index = self.input_schema_.class_index
        return [] if index is None else [int(np.searchsorted(self._features.sources, index))]

    def _draw(self) -> Floats:
        self._require_room(self._features.width)
        random = JavaRandom(int(self.seed))
        unused = self._class_draw()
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


def centre_and_scale(fitted: RandomProjection) -> tuple[Floats, Floats]:
    """Give every feature's centre and scale. Without --standardize, they take no memory."""
    centre = fitted._centre()
    if not fitted.standardize:
        return centre, np.broadcast_to(1.0, len(centre))
    scale = np.ones(len(centre))
    scale[fitted._scaled()] = fitted.scale_
    return centre, scale


def warn_if_one_column_dominates(data: Dataset, advice: str) -> None:
    if finding := dominance(data):
        warn(finding, advice=advice)


def dominance(data: Dataset) -> str | None:
    """Say which column holds most of the variance, if one does.

    It judges by the first rows, so that a stream need not be read twice.
    """
    if data.schema.is_wide and data.is_sparse:
        data = data.take(slice(_SAMPLE_ROWS))
        data = narrowed(data, columns_in_use(data))
    features = Features(data.schema)
    rows = _SAMPLE_CELLS // (len(features.span) + features.added_width)
    sample = data.take(slice(max(2, rows)))
    deviation = features.moments([replace(sample, weights=np.ones(len(sample)))]).deviation
    if features.width < 2 or not 0 < deviation.max() < np.inf:
        return None
    widest = int(deviation.argmax())
    share = 1 / ((deviation / deviation.max()) ** 2).sum()
    # Among two or three columns, a bare majority is no sign of a wrong scale.
    if share > max(0.5, min(0.9, 2 / features.width)) and not features.is_nominal[widest]:
        name = quoted(data.schema.names[features.sources[widest]])
        return f"{name} holds {share:.0%} of the variance and will dominate"
    return None
