"""Each group of rows' least rough distance, from products that never leave the cache."""

from typing import Any

import numpy as np

from arfftools.data.search.product import GROUP, Factors, Product, aligned

_DISTANCES_IN_CACHE = 2**17
_FEWEST_GROUPS = 16  # in a tile, to be worth a call to BLAS

# A rough distance over m nominals is a whole number from -m to m. With m added, it fits in a byte,
# and a single-precision number from 2²³ to 2²⁴ holds three of them, in its last 23 bits.
_MOST_PACKED_NOMINALS = 63
_SHIFTS = np.array([0, 8, 16], dtype=np.uint32)
_MASKS = np.array([255, 255, 127], dtype=np.uint32)
_PLACE_VALUES = (2**_SHIFTS).astype(np.float32)
_ALL_ZERO = 2**23
_ALL_GREATEST = 2**24 - 1


def least_of_groups(product: Product, factors: Factors) -> Any:
    """Give a row for each group, and a column for each query. Nothing may be left over."""
    nominals = product.nominals_alone
    if 0 < nominals <= _MOST_PACKED_NOMINALS:
        return _least_by_threes(product.rows, factors, nominals)
    return _least(product.rows, factors.columns, np.float32)


def _least_by_threes(rows: Any, factors: Factors, nominals: int) -> Any:
    """Put three queries in each column of the product, and compare its bytes."""
    rows = rows.copy()
    is_spare = np.isinf(rows[:, 0])  # of nominals alone, the other norms are 0
    rows[:, 0] = np.where(is_spare, _ALL_GREATEST, _ALL_ZERO + nominals * _PLACE_VALUES.sum())
    terms, queries = factors.columns.shape
    width = -(-queries // (len(_SHIFTS) * GROUP)) * GROUP
    padded = np.zeros((terms, len(_SHIFTS) * width), dtype=np.float32)
    padded[:, :queries] = factors.columns
    columns = aligned(terms, width)
    np.matmul(_PLACE_VALUES, padded.reshape(terms, len(_SHIFTS), width), out=columns)
    columns[0] = 1
    bits = _least(rows, columns, np.uint8).view(np.uint32)
    counts = (bits[:, None] >> _SHIFTS[:, None]) & _MASKS[:, None]
    return np.subtract(counts.reshape(len(bits), -1)[:, :queries], nominals, dtype=np.float32)


def _least(rows: Any, columns: Any, compared_as: type) -> Any:
    rows = rows.reshape(GROUP, -1, rows.shape[1])
    groups = rows.shape[1]
    width = columns.shape[1]
    least = aligned(groups, width).view(compared_as)
    step = max(_FEWEST_GROUPS, _DISTANCES_IN_CACHE // (GROUP * width))
    tile = aligned(GROUP, step, width)
    for start in range(0, groups, step):
        some = rows[:, start : start + step]
        rough = np.matmul(some, columns, out=tile[:, : some.shape[1]])
        np.minimum.reduce(rough.view(compared_as), axis=0, out=least[start : start + step])
    return least
