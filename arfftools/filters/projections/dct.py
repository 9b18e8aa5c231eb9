"""The discrete cosine transform as a reduction, after Bingham and Mannila (2001)."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Matrix
from arfftools.data.core.stream import Stream
from arfftools.filters.projections.projection import Projection
from arfftools.steps.traits import Traits
from arfftools.support.checks import dimension
from arfftools.support.errors import counted, warn
from arfftools.support.limits import require_cells
from arfftools.support.options import Option


@dataclass(eq=False)
class DCT(Projection):
    """Reduce to each row's lowest frequencies.

    The first coefficients of the orthonormal DCT-II. It suits columns in a natural order, as in a
    signal or an image. A missing value counts as 0. Streams in constant memory.

    Example:
      arfftools dct ionosphere.arff --dim 10 -o small.arff
    """

    dim: Annotated[int, Option("Keep N coefficients.", "N", check=dimension)]

    name = "dct"
    _size_option = "dim"
    _prefix = "DCT"
    traits = Traits(learns_from_rows=False)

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
        self.fill_ = np.zeros(width)
        return dim

    def _apply(self, block: Dataset) -> Matrix:
        if matrix.missing_counts(block.values)[self._features.columns].any():
            warn("dct takes missing values as 0; `arfftools impute` first would give them the mean")
        return super()._apply(block)

    def _project(self, features: Matrix) -> Floats:
        return np.asarray(features @ self._cosines)

    @property
    def _leaves_fingerprint(self) -> bool:
        return True

    def _fingerprinted_options(self) -> list[Any]:
        """Give none: only the order of the input's columns counts, and that is hashed anyway."""
        return []
