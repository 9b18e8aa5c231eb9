"""What standardize and normalize share: a shift and a divisor for each numeric predictor."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Matrix, ratio
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import Stream
from arfftools.data.statistics.features import finite_columns, require_scalable
from arfftools.data.statistics.moments import Moments
from arfftools.filters.spread import varies_by_rounding
from arfftools.filters.width import require_modest_width
from arfftools.steps.filter import ColumnFilter
from arfftools.support.errors import note, warn
from arfftools.support.weka_mode import is_weka_mode


class Scaling(ColumnFilter):
    _learned: ClassVar[tuple[str, ...]] = ("shift_", "scale_")
    _statistics: ClassVar[type[Moments]] = Moments

    @abstractmethod
    def _shift_and_scale(self, moments: Moments) -> tuple[Floats, Floats]: ...

    def _learn(self, stream: Stream) -> None:
        require_modest_width(stream.schema, self.name)
        self._columns = stream.schema.predictors("numeric")
        if not len(self._columns):
            note("nothing to scale: there is no numeric attribute besides the class")
        moments = self._statistics(len(self._columns))
        for block in stream:
            moments.add(finite_columns(block, self._columns), block.weights)
        with np.errstate(over="ignore", invalid="ignore"):
            self.shift_, self.scale_ = self._shift_and_scale(moments)

    def _prepare(self) -> Schema:
        self._columns = self.input_schema_.predictors("numeric")
        return self.input_schema_

    def _moves_zero(self) -> bool:
        return bool(self.shift_.any())

    def _dense_width(self) -> int:
        return len(self.input_schema_.attributes) if self._moves_zero() else 1

    def _apply(self, block: Dataset) -> Matrix:
        if block.is_sparse and self._moves_zero():
            block = block.to_dense()
        numbers = finite_columns(block, self._columns)
        scaled = matrix.with_stored(numbers, self._scaled(numbers))
        return matrix.replace_columns(block.values, self._columns, scaled)

    def _scaled(self, numbers: Matrix) -> Floats:
        """Give the new values, lined up with `matrix.stored(numbers)`."""
        shifted = matrix.stored(numbers) - matrix.per_stored(numbers, self.shift_)
        return np.asarray(shifted / matrix.per_stored(numbers, self.scale_) + 0.0)  # no -0


def deviations(moments: Moments) -> Floats:
    """Give each column's divisor: its deviation, 1 if it is constant, infinity if it is noise."""
    deviation = moments.deviation
    # Weights that sum to 1 or less cannot be repeats, so they are shares.
    has_shares = (moments.scaled_squares > 0) & ~moments.is_constant & (deviation == 0)
    if not is_weka_mode():
        variance = ratio(moments.scaled_squares, moments.known_weight)
        deviation = np.where(has_shares, np.ldexp(np.sqrt(variance), moments.exponents), deviation)
    elif has_shares.any():
        warn(
            "row weights that sum to 1 or less give no deviation, so some columns are only centred"
        )
    require_scalable(moments, deviation)
    deviation = np.where(deviation == 0, 1, deviation)
    return np.where(varies_by_rounding(moments), np.inf, deviation)
