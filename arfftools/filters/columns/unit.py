"""Scaling rows to length 1, as scikit-learn's Normalizer does."""

from dataclasses import dataclass

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Matrix
from arfftools.data.core.stream import Stream
from arfftools.data.statistics.features import no_predictors
from arfftools.filters.row_lengths import (
    numeric_predictor_names,
    numeric_predictors,
    with_length,
    with_numeric_predictors,
)
from arfftools.steps.filter import ColumnFilter
from arfftools.steps.traits import Traits


@dataclass(eq=False)
class Unit(ColumnFilter):
    """Scale each row to length 1, so that distance ranks as cosine does.

    Only the numeric predictors count and change. Zeros and gaps stay, and sparse data stays
    sparse. Streams in constant memory.

    Example:
      arfftools rp spam.arff --dim 20 | arfftools unit -o directions.arff

    Attributes:
        output_schema_: The input's header. Nothing is learned from the rows.

    In Python:
        >>> data = arfftools.Dataset.from_arrays([[3, 4], [0, 0]])
        >>> arfftools.Unit().fit_transform(data).to_rows()
        [[0.6, 0.8], [0.0, 0.0]]
    """

    name = "unit"
    traits = Traits(learns_from_rows=False, keeps_sparse=True, needs_true_predictors=True)

    def _learn(self, stream: Stream) -> None:
        if not len(stream.schema.predictor_span("numeric")):
            raise no_predictors(stream.schema, "unit needs", ("numeric",))

    @property
    def _leaves_fingerprint(self) -> bool:
        return True  # so that a model of scaled rows refuses raw ones

    def _hashed_header(self) -> None:
        """Leave the header out of the fingerprint: sparse files of any width scale alike."""

    def _input_read(self) -> list[str]:
        return numeric_predictor_names(self.input_schema_)

    def _apply(self, block: Dataset) -> Matrix:
        return with_numeric_predictors(block, with_length(numeric_predictors(block)))
