"""Bringing awkward data to a form that the decomposition takes exactly, and at a fair cost."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Indices
from arfftools.data.core.stream import Stream, as_stream, derived, map_blocks
from arfftools.data.statistics.features import Features, typical_values
from arfftools.data.statistics.moments import Ranges, times_power_of_2
from arfftools.filters.projections.decomposition import Goal, Preparation, Spectrum, decompose
from arfftools.support.errors import DataError, quoted

# Data with this many features is held in memory by every route.
_HELD_WIDTH = 3000
_FEATURES_A_COLUMN = 10  # from here on, sparse products beat dense ones


class _ExtremeError(DataError):
    """Products of the values would overflow or underflow."""


def spectrum_of(stream: Stream, goal: Goal) -> Spectrum:
    features = Features(stream.schema)
    if has_many_labels(features):
        stream = as_stream(with_sparse_labels(stream.collect()))
    if not goal.scale:
        return decompose(stream, goal)
    try:
        return decompose(_refusing_extremes(stream, features.columns), goal)
    except _ExtremeError:
        if not stream.can_restart:
            raise
    return _in_other_units(stream, features, goal)


def has_many_labels(features: Features) -> bool:
    """Tell whether the features are many, and mostly the zeros of nominals."""
    is_mostly_zeros = features.width > _FEATURES_A_COLUMN * len(features.span)
    return features.most_labels > _HELD_WIDTH or (features.width > _HELD_WIDTH and is_mostly_zeros)


def with_sparse_labels(data: Dataset) -> Dataset:
    """Make the data sparse and fill its nominals' gaps, so that each takes one cell a row."""
    modes = typical_values(data.schema, [data], data.schema.predictors("nominal"))
    return replace(data, values=matrix.fill_missing(data.values, modes)).to_sparse()


def _refusing_extremes(stream: Stream, columns: Indices) -> Stream:
    def blocks() -> Iterator[Dataset]:
        ranges = Ranges(len(stream.schema.attributes))
        for block in stream:
            ranges.widen(block.values)
            yield block
        for column in columns[((ranges.exponents != 0) & ~ranges.is_constant)[columns]]:
            raise _ExtremeError(
                f"the values of {quoted(stream.schema.names[column])} are too large or small to "
                "decompose in one reading; name a file, or run `arfftools standardize` first"
            )

    return derived(stream, stream.schema, blocks)


def _in_other_units(stream: Stream, features: Features, goal: Goal) -> Spectrum:
    """Decompose in units near 1, since scaled columns have the same components in any units."""
    moments = features.moments(stream)
    preparation = Preparation.of(features, moments, center=goal.center, scale=True)
    exponents = np.zeros(len(stream.schema.attributes), dtype=np.intp)
    exponents[features.sources] = moments.exponents

    def measured(block: Dataset) -> Dataset:
        return replace(block, values=times_power_of_2(block.values, -exponents))

    spectrum = decompose(map_blocks(stream, stream.schema, measured), goal)
    return spectrum._replace(preparation=preparation)
