"""Each tree's rows and random seed, as Weka draws them."""

import math
import re
from typing import NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.core.schema import Attribute
from arfftools.data.core.texts import format_as_weka
from arfftools.formats.dates import date_format
from arfftools.formats.numbers import format_each
from arfftools.support.errors import DataError
from arfftools.support.java_random import JavaRandom, as_java_int, java_hash
from arfftools.support.ordering import sum_in_order

# Weka's quoting, which differs from our writer's for odd spaces and control characters.
_ESCAPES = str.maketrans(
    {"\t": r"\t", "\n": r"\n", "\r": r"\r", "\x1e": r"\u001E"} | {c: "\\" + c for c in "\\'\"%"}
)
_PLAIN_NUMBER = re.compile(r"-?\d+\.\d{1,6}")
_HALF_OF_LAST_DECIMAL = 5e-7  # just under a half in binary, yet Weka rounds it up
_ENCODING = ("utf-8", "surrogatepass")
_MILLION = 1e6  # Weka writes six decimals
# Between these sizes, a number with six decimals is written with just those, and no exponent.
_LEAST_PLAIN = 1e-5
_MOST_PLAIN = 1e9


class Bag(NamedTuple):
    rows: Indices  # among those that have a class
    counts: Indices  # how often each was drawn
    seed: int  # for the tree's choice of attributes


class Bags:
    """Samples with replacement, in proportion to the rows' weights.

    `columns` are the predictors and the class: Weka seeds a tree with the text of one of its rows.
    """

    def __init__(
        self, data: Dataset, has_class: Indices, columns: Indices, size: int, trees: int, seed: int
    ) -> None:
        self._data = data
        self._has_class = has_class
        self._columns = columns
        self._is_number = matrix.places_among(data.schema.columns("numeric"), columns) >= 0
        self._size = size
        self._seed = as_java_int(seed)
        self._tree_seeds = JavaRandom(self._seed).ints(trees).tolist()
        self._limits, self._aliases = _alias_table(data.weights)

    def draw(self, tree: int) -> Bag | None:
        """Draw the bag of this tree. None if no row that was drawn has a class."""
        draws = len(self._data) * JavaRandom(as_java_int(self._seed + tree)).uniforms(self._size)
        drawn = draws.astype(np.intp)
        moved = np.flatnonzero(draws >= self._limits[drawn])
        drawn[moved] = self._aliases[drawn[moved]]
        counts = np.bincount(drawn, minlength=len(self._data))[self._has_class]
        rows = np.flatnonzero(counts)
        if not len(rows):
            return None
        seed = self._tree_seeds[tree]
        picked = rows[JavaRandom(seed).integers(np.array([len(rows)]))[0]]
        return Bag(rows, counts[rows], seed + java_hash(self._text(self._has_class[picked])))

    def _text(self, row: int) -> str:
        """Write the row as Weka does."""
        if not self._data.is_sparse:
            cells = self._data.values[row, self._columns]
            return b",".join(self._words(np.arange(len(cells)), cells)).decode(*_ENCODING)
        stored = self._data.values[[row]][:, self._columns].tocoo()
        stored.sum_duplicates()
        stored.eliminate_zeros()
        pairs = zip(stored.col.tolist(), self._words(stored.col, stored.data), strict=True)
        return "{" + b",".join(b"%d %b" % pair for pair in pairs).decode(*_ENCODING) + "}"

    def _words(self, places: Indices, cells: Floats) -> list[bytes]:
        """Write the cells at these places of a row: the ordinary numbers at once, then the rest."""
        sizes = np.abs(cells)
        is_plain = ((sizes >= _LEAST_PLAIN) & (sizes < _MOST_PLAIN)) | (cells == 0)
        millionths = np.where(is_plain, cells, 0) * _MILLION
        whole = np.rint(millionths)
        is_plain &= np.abs(millionths - whole) < 0.5  # a half may come of the product's rounding
        words = format_each(whole / _MILLION)
        others = np.flatnonzero(~(is_plain & self._is_number[places]))
        columns = self._columns[places[others]].tolist()
        attributes = self._data.schema.attributes
        for other, column, cell in zip(
            others.tolist(), columns, cells[others].tolist(), strict=True
        ):
            words[other] = _word(attributes[column], cell).encode(*_ENCODING)
        return words


def _alias_table(weights: Floats) -> tuple[Floats, Indices]:
    """Build Walker's table: a draw in [i, i + 1) is row i below its limit, and else its alias."""
    total = sum_in_order(weights)
    if not total > 0:
        raise DataError("every training row has weight 0")
    scaled = len(weights) * (weights / total)
    light = np.flatnonzero(scaled < 1)
    heavy = np.flatnonzero(scaled >= 1)[::-1]
    aliases = np.arange(len(weights))
    if len(light) and len(heavy):
        order = [*light.tolist(), *heavy.tolist()]
        remaining = scaled.tolist()
        donor = len(light)
        for row in order[:-1]:
            aliases[row] = order[donor]
            remaining[order[donor]] += remaining[row] - 1
            if remaining[order[donor]] < 1:
                donor += 1
            if donor == len(order):
                break
        scaled = np.array(remaining)
    return scaled + np.arange(len(weights)), aliases


def _word(attribute: Attribute, cell: float) -> str:
    if math.isnan(cell):
        return "?"
    if attribute.kind == "nominal":
        return _quoted(attribute.labels[int(cell)])
    if attribute.kind == "date":
        return _quoted(date_format(attribute.date_format, as_weka=True).format(cell))
    if _PLAIN_NUMBER.fullmatch(text := repr(cell)):  # the quick way, which also keeps -0's sign
        return text.removesuffix(".0")
    return format_as_weka(2 * cell if abs(cell) == _HALF_OF_LAST_DECIMAL else cell)


def _quoted(text: str) -> str:
    escaped = text.translate(_ESCAPES)
    is_bare = escaped == text and text not in ("", "?") and not any(c in text for c in " ,{}")
    return text if is_bare else f"'{escaped}'"
