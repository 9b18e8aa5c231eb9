"""Weighing counts by their rarity, as scikit-learn's TfidfTransformer does."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.core.stream import Stream
from arfftools.data.statistics.features import no_predictors, require_no_overflow
from arfftools.filters.row_lengths import (
    numeric_predictor_names,
    numeric_predictors,
    with_length,
    with_numeric_predictors,
)
from arfftools.steps.base import Learned, learned_table
from arfftools.steps.filter import ColumnFilter
from arfftools.steps.traits import Traits
from arfftools.support.errors import DataError
from arfftools.support.limits import BLOCK_CELLS
from arfftools.support.options import Option


@dataclass(eq=False)
class TfIdf(ColumnFilter):
    """Weigh columns of counts by their rarity, and scale each row to length 1.

    Every numeric predictor counts as a word, and its weight is 1 + ln((1 + rows) / (1 + rows that
    have it)). Gaps stay, and sparse data stays sparse. A file is read twice, in constant memory; a
    pipe is held in memory.

    Example:
      arfftools vectorize notes.arff | arfftools tfidf --log -o weighted.arff

    Attributes:
        words_, idf_: The words that occur, by place among the numeric predictors; their weights.
        unseen_idf_: The weight of any other word.

    In Python:
        >>> counts = arfftools.Dataset.from_arrays([[1, 1], [1, 0]])
        >>> arfftools.TfIdf().fit_transform(counts).values.round(2).tolist()
        [[0.58, 0.81], [1.0, 0.0]]
    """

    log: Annotated[bool, Option("Use 1 + ln(count), so that repeats add less.")] = False

    name = "tfidf"
    traits = Traits(keeps_sparse=True, needs_true_predictors=True)
    _learned = ("words_", "idf_", "unseen_idf_")

    def _learn(self, stream: Stream) -> None:
        width = len(stream.schema.predictor_span("numeric"))
        if not width:
            raise no_predictors(stream.schema, "tfidf needs", ("numeric",))
        documents = np.zeros(width, dtype=np.intp)  # untouched pages cost nothing
        rows = 0
        for block in stream:
            counts = numeric_predictors(block)
            occurs = np.abs(matrix.stored(counts)) > 0
            if block.is_sparse:
                np.add.at(documents, counts.indices[occurs], 1)
            else:
                documents += occurs.sum(axis=0)
            rows += len(block)
        self.words_ = np.flatnonzero(documents)
        self.idf_ = smooth_idf(documents[self.words_], rows)
        self.unseen_idf_ = float(smooth_idf(np.zeros(1, dtype=np.intp), rows)[0])

    def _input_read(self) -> list[str]:
        return numeric_predictor_names(self.input_schema_)

    def _apply(self, block: Dataset) -> Matrix:
        counts = numeric_predictors(block)
        cells = matrix.stored(counts)
        if self.log:
            cells = _dampened(cells)
        weighted = cells * self._idf_of_cells(counts)
        require_no_overflow(weighted[np.isinf(weighted)])
        return with_numeric_predictors(block, with_length(matrix.with_stored(counts, weighted)))

    def _idf_of_cells(self, counts: Matrix) -> Floats:
        """Line up the words' weights with `matrix.stored(counts)`."""
        width = counts.shape[1]
        if width > BLOCK_CELLS and matrix.is_sparse(counts):  # too wide for a weight a column
            places = matrix.places_among(self.words_, counts.indices)
            return np.append(self.idf_, self.unseen_idf_)[places]  # an unseen word's place is -1
        idf = np.full(width, self.unseen_idf_)
        idf[self.words_] = self.idf_
        return matrix.per_stored(counts, idf)

    def _describe(self) -> Learned:
        numeric = self.input_schema_.predictor_span("numeric")
        columns = [numeric[word] for word in self.words_.tolist()]
        return learned_table(attribute=self._names_of(columns), idf=self.idf_)


def smooth_idf(documents: Indices, rows: int) -> Floats:
    """Weigh words by the documents that have them, as if one more document held every word."""
    return np.asarray(np.log((rows + 1) / (documents + 1)) + 1)


def _dampened(counts: Floats) -> Floats:
    if (counts < 0).any():
        raise DataError(
            "a negative value is no count, and has no logarithm", advice="leave out --log"
        )
    is_positive = counts > 0
    return np.where(is_positive, 1 + np.log(np.where(is_positive, counts, 1)), counts)
