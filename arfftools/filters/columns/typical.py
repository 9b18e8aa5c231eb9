"""What stands in for a missing value: the mean of a number, the mode of a nominal."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.features import require_finite, require_no_overflow
from arfftools.data.matrix import Floats, Indices
from arfftools.data.running import RunningMoments
from arfftools.data.schema import Schema, columns_of
from arfftools.filters.columns.entries import LabelTally, label_counts, starts_of

_TIE = 1e-12  # weights this close, as a share, are a tie, which the earliest label wins


def typical_values(schema: Schema, blocks: Iterable[Dataset], columns: Indices) -> Floats:
    """For every attribute: its weighted mean or mode if it is among `columns`, and else NaN."""
    is_nominal = np.isin(columns, columns_of(schema, "nominal"))
    numeric, nominal = columns[~is_nominal], columns[is_nominal]
    labels = label_counts(schema, nominal)
    moments, starts = RunningMoments(len(numeric)), starts_of(labels + 1)
    counts = np.zeros(starts[-1])
    for block in blocks:
        numbers = matrix.take_columns(block.values, numeric)
        require_finite(numbers, schema, numeric)
        moments.add(numbers, block.weights)
        tally = LabelTally(matrix.take_columns(block.values, nominal), labels, block.weights)
        counts += tally.by(np.zeros(len(block), dtype=np.intp), 1)[:, 0]
    require_no_overflow(moments.mean)
    typical = np.full(len(schema.attributes), np.nan)
    typical[numeric] = moments.mean
    typical[nominal] = [_mode(counts[start : end - 1]) for start, end in pairwise(starts.tolist())]
    return typical


def _mode(counts: Floats) -> float:
    return float(np.argmax(counts >= counts.max() * (1 - _TIE))) if len(counts) else np.nan
