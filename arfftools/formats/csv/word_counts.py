"""Counting the words of a table's text columns, several blocks at once."""

import itertools
from typing import NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.core.strings import Strings
from arfftools.data.core.text_counts import TextCounter, counted_size

_COUNTED_BYTES = 2**15  # of each column's words at once
_MOST_BLOCKS = 16


class Words(NamedTuple):
    """The cells of the text columns, one column after another."""

    texts: Strings
    counts: Indices  # of the rows that have each
    starts: Indices  # of each column, and the last one's end


class WordCounts:
    """A counter for each column. Each call of one has a cost, so a wide table's blocks wait."""

    def __init__(self, columns: int) -> None:
        self.counters = [TextCounter() for _ in range(columns)]
        self._waiting: list[Words] = []
        self._rooms = self._sample_rooms()

    def add(self, words: Words) -> None:
        self._waiting.append(words)
        lengths = np.diff(matrix.starts_of(words.texts.lengths)[words.starts])
        self._rooms -= counted_size(lengths, np.diff(words.starts))
        # A sample decides its column's type, so it must end at the block that fills it.
        may_fill_sample = (self._rooms < 0).any()
        held = sum(len(block.texts.text) for block in self._waiting)
        is_much = held >= _COUNTED_BYTES * len(self.counters) or len(self._waiting) >= _MOST_BLOCKS
        if may_fill_sample or is_much:
            self.flush()

    def flush(self) -> None:
        """Give the counters all that waits."""
        if not self._waiting:
            return
        words = _by_column(self._waiting)
        parts = itertools.starmap(slice, itertools.pairwise(words.starts.tolist()))
        for counter, part in zip(self.counters, parts, strict=True):
            counter.add(words.texts[part], words.counts[part])
        self._waiting = []
        self._rooms = self._sample_rooms()

    def _sample_rooms(self) -> Floats:
        return np.array([counter.sample_room for counter in self.counters], float)


def _by_column(blocks: list[Words]) -> Words:
    """Join the words of several blocks. A column may then have a word more than once."""
    if len(blocks) == 1:
        return blocks[0]
    columns = np.arange(len(blocks[0].starts) - 1)
    places = np.concatenate([columns.repeat(np.diff(words.starts)) for words in blocks])
    order = np.argsort(places, kind="stable")
    texts = Strings.concatenate([words.texts for words in blocks])
    counts = np.concatenate([words.counts for words in blocks])
    return Words(texts[order], counts[order], np.sum([words.starts for words in blocks], axis=0))
