"""The training rows as the terms of a product, as far as those do not depend on the queries."""

from functools import cached_property

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats, Indices, Matrix
from arfftools.data.search.distance import Scale
from arfftools.data.statistics.moments import Moments

# A nominal that needs more terms than this is cheaper to compare directly.
_MOST_LABEL_TERMS = 64
# So that many labels cannot take up the memory, dense rows get only this many in all, or else
# two for each nominal, which is no more than its column takes.
_MOST_LABEL_CELLS = 2**26
# A sum's error grows with its terms, while the distances draw together. Dense rows with more
# numbers than this, and than there are rows, would nearly all need a second look.
_MOST_SINGLE_NUMBERS = 1000


class Terms:
    """Sparse rows give sparse terms: a zero, and a nominal's first label, have none."""

    def __init__(self, rows: Matrix, label_counts: Indices, seen: Moments, scale: Scale) -> None:
        self.rows = rows
        self.is_sparse = matrix.is_sparse(rows)
        self.numeric = np.flatnonzero(label_counts < 0)
        is_wide = len(self.numeric) > max(_MOST_SINGLE_NUMBERS, rows.shape[0])
        self.precision: type = np.float64 if is_wide and not self.is_sparse else np.float32
        self.unit = np.where(np.isinf(scale.span), 1, scale.span)[self.numeric]
        self.centre = np.zeros(len(self.numeric)) if self.is_sparse else seen.mean[self.numeric]
        numbers = matrix.take_columns(rows, self.numeric)
        with np.errstate(over="ignore", invalid="ignore"):
            cells = matrix.stored(numbers) - matrix.per_stored(numbers, self.centre)
            cells /= matrix.per_stored(numbers, self.unit)
            gaps = np.isnan(cells)
            cells[gaps] = 0
            self.numbers = matrix.with_stored(numbers, cells).astype(self.precision)
        # Places in `numeric` of the columns with gaps, and for each a term that indicates them.
        self.incomplete = np.flatnonzero(seen.known_weight[self.numeric] < rows.shape[0])
        self.gaps = matrix.with_stored(numbers, gaps)[:, self.incomplete].astype(np.float32)
        if self.is_sparse:
            self.gaps.eliminate_zeros()
        self._encode_labels(label_counts)

    def columns(self, indices: Indices | list[int]) -> Floats:
        return matrix.dense(matrix.take_columns(self._by_column, indices))

    @cached_property
    def _by_column(self) -> Matrix:
        return self.rows.tocsc() if self.is_sparse else self.rows

    def _encode_labels(self, label_counts: Indices) -> None:
        """Make a term for each later label that occurs, and one for a nominal's gaps."""
        count = self.rows.shape[0]
        nominal = np.flatnonzero(label_counts >= 0)
        labels = label_counts[nominal]
        codes = matrix.take_columns(self.rows, nominal)
        # Every label of every nominal has a slot, and its gaps have the one after.
        owners = np.arange(len(nominal)).repeat(labels + 1)
        firsts = np.cumsum(labels + 1) - (labels + 1)
        slots = np.fmin(matrix.stored(codes), matrix.per_stored(codes, labels)).astype(np.intp)
        slots += matrix.per_stored(codes, firsts)
        has_term = np.bincount(slots.ravel(), minlength=len(owners)) > 0
        has_term[firsts] = False

        needs = np.bincount(owners[has_term], minlength=len(nominal))
        is_encoded = needs <= _MOST_LABEL_TERMS
        if not self.is_sparse:
            order = np.argsort(needs, kind="stable")
            room = max(_MOST_LABEL_CELLS // count, 2 * len(nominal))
            is_encoded[order] &= np.cumsum(needs[order]) <= room
        self.encoded = nominal[is_encoded]
        self.compared = nominal[~is_encoded]

        used = np.flatnonzero(has_term & is_encoded[owners])
        self.label_columns = nominal[owners[used]]
        self.label_codes = used - firsts[owners[used]]  # a gap's is that of no label
        term_of = np.full(len(owners), len(used))  # the other slots share a term, which is dropped
        term_of[used] = np.arange(len(used))
        shape = (count, len(used) + 1)
        if self.is_sparse:
            indicators = matrix.sparse((np.ones(len(slots)), term_of[slots], codes.indptr), shape)
            indicators = indicators.astype(np.float32)
        else:
            indicators = np.zeros(shape, dtype=np.float32)
            indicators.ravel()[term_of[slots] + shape[1] * np.arange(count)[:, None]] = 1
        self.labels = indicators[:, :-1]
