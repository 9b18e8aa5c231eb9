"""The discrete cosine transform as a reduction, after Bingham and Mannila (2001)."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from arfftools.data.core.matrix import Floats, Matrix
from arfftools.data.core.stream import Stream
from arfftools.data.statistics.features import Features, require_no_overflow
from arfftools.filters.projections.projection import Projection
from arfftools.filters.width import require_modest_width
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.traits import Traits
from arfftools.support.checks import dimension
from arfftools.support.errors import counted, warn
from arfftools.support.limits import require_cells
from arfftools.support.options import Option


@dataclass(eq=False)
class DCT(Projection):
    """Reduce to each row's lowest frequencies.

    The first coefficients of the orthonormal DCT-II. It suits columns in a natural order, as in a
    signal or an image. A gap gets its column's mean or commonest label. A file is read twice, in
    constant memory; a pipe is held in memory.

    Example:
      arfftools dct ionosphere.arff --dim 10 -o small.arff

    Attributes:
        fill_: What stands in for a missing value of each input column.
    """

    dim: Annotated[int, Option("Keep N coefficients.", "N", check=dimension)]

    name = "dct"
    _size_option = "dim"
    _prefix = "DCT"
    traits = Traits(needs_true_predictors=True)
    _learned = ("fill_",)
    _fingerprints_rows = False

    def _learn(self, stream: Stream) -> None:
        require_modest_width(stream.schema, self.name)
        features = Features(stream.schema)
        require_cells(features.width, min(self.dim, features.width), "the table of cosines")
        self.fill_ = features.replacements(features.moments(stream))
        require_no_overflow(self.fill_)

    def _transform_training(self, stream: Stream) -> Stream:
        if self.dim > self._dim:
            warn(f"a row has only {counted(self._dim, 'coefficient')}, not {self.dim}")
        return super()._transform_training(stream)

    def _prepare_projection(self) -> int:
        width = self._features.width
        dim = min(int(self.dim), width)
        require_cells(width, dim, "the table of cosines")
        angles = np.outer(np.arange(width) + 0.5, np.arange(dim) * np.pi / width)
        self._cosines = np.cos(angles, out=angles)
        self._cosines *= np.sqrt(np.where(np.arange(dim) == 0, 1, 2) / width)
        return dim

    def _describe(self) -> Learned:
        return learned_table(attribute=self._features.names, fill=self.fill_)

    def _project(self, features: Matrix) -> Floats:
        return np.asarray(features @ self._cosines)

    def _fingerprinted_options(self) -> list[Any]:
        """Give none: only the order of the input's columns counts, and that is hashed anyway."""
        return []
