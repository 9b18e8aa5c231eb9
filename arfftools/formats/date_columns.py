"""Dates a column at a time, for the patterns that are a plain run of numbers and words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arfftools.data.core.matrix import Floats
from arfftools.data.core.strings import Strings
from arfftools.formats import _dates

LETTERS = frozenset(_dates.QUANTITIES)
FIRST_YEAR = 1583  # the first that is Gregorian throughout

_LONGEST_NUMBER = len("9999")


class Part(NamedTuple):
    """A number of at least `width` digits when written or, with no width, one of some `words`.

    Each word comes with its value, and the first for a value is the one that is written.
    """

    letter: str
    width: int = 0
    fewest_digits: int = 0
    most_digits: int = 0
    least: int = 0
    most: int = 0
    is_fraction: bool = False
    words: Sequence[tuple[str, int]] = ()

    @classmethod
    def literal(cls, text: str) -> "Part":
        return cls("'", words=[(text, 0)])


class DateColumns:
    """Reads and writes the dates that fit these parts. The others it leaves to `DateFormat`."""

    def __init__(self, parts: Sequence[Part]) -> None:
        part_rows = []
        word_rows: list[tuple[int, int, int]] = []
        self._letters = b""
        self._longest = 0
        for part in parts:
            first_word = len(word_rows)
            lengths = [_LONGEST_NUMBER, part.width]
            for word, value in part.words:
                start = len(self._letters)
                self._letters += word.encode()
                word_rows.append((start, len(self._letters), value))
                lengths.append(len(self._letters) - start)
            quantity = _dates.QUANTITIES.index(part.letter)
            part_rows.append((quantity, *part[1:-1], first_word, len(word_rows)))
            self._longest += max(lengths)
        self._parts = np.array(part_rows, np.intc)
        self._words = np.array(word_rows or [(0, 0, 0)], np.intc)

    def parse(self, texts: Strings) -> Floats:
        """Give epoch milliseconds, and NaN for a text that is missing or does not fit."""
        moments = np.empty(len(texts))
        self._layout().parse(*texts.buffers(), moments.data)
        return moments

    def format(self, moments: Floats) -> Strings:
        """Give the texts that read back as these very moments. The others are missing."""
        text = np.empty(len(moments) * self._longest, np.uint8)
        offsets = np.empty(len(moments) + 1, np.intp)
        self._layout().format(moments.data, text.data, offsets.data)
        texts = Strings.from_offsets(text[: offsets[-1]], offsets)
        return texts.with_missing(self.parse(texts) != moments)

    def _layout(self) -> _dates.Layout:
        values = np.zeros(len(LETTERS), np.longlong)
        return _dates.Layout(self._parts.data, self._words.data, self._letters, values.data)
