"""Bringing awkward data to a form that the decomposition takes exactly, and at a fair cost."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.features import Features, typical_values
from arfftools.data.matrix import Indices
from arfftools.data.moments import Ranges, times_power_of_2
from arfftools.data.schema import predictors_of
from arfftools.data.stream import Stream, as_stream, can_restart, derived, map_blocks
from arfftools.filters.projections.decomposition import Goal, Preparation, Spectrum, decompose
from arfftools.support.errors import DataError, quoted

# Data with this many features is held in memory by every route.
_HELD_WIDTH = 3000


class _ExtremeError(DataError):
    """Products of the values would overflow or underflow."""


def spectrum_of(stream: Stream, goal: Goal) -> Spectrum:
    features = Features(stream.schema)
    if features.most_labels > _HELD_WIDTH:
        # Sparse and without gaps, a nominal takes one cell a row, not one for each label.
        data, nominal = stream.collect(), predictors_of(stream.schema, "nominal")
        values = matrix.fill_missing(data.values, typical_values(data.schema, [data], nominal))
        stream = as_stream(replace(data, values=values).to_sparse())
    if not goal.scale:
        return decompose(stream, goal)
    try:
        return decompose(_refusing_extremes(stream, features.columns), goal)
    except _ExtremeError:
        if not can_restart(stream):
            raise
    return _in_other_units(stream, features, goal)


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
    """Scaled columns have the same components in any units."""
    moments = features.moments(stream)
    preparation = Preparation.of(features, moments, center=goal.center, scale=True)
    exponents = np.zeros(len(stream.schema.attributes), dtype=np.intp)
    exponents[features.sources] = moments.exponents

    def measured(block: Dataset) -> Dataset:
        return replace(block, values=times_power_of_2(block.values, -exponents))

    spectrum = decompose(map_blocks(stream, stream.schema, measured), goal)
    return spectrum._replace(preparation=preparation)
