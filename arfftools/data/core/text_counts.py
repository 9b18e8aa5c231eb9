"""Counting a column's different texts in bounded memory, to tell labels from free text."""

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from arfftools.data.core.matrix import Indices
from arfftools.data.core.strings import Strings
from arfftools.data.core.texts import MOST_LABELS, is_free_text
from arfftools.support.limits import MAX_LABELS

_SAMPLE_BYTES = 2**20
_BYTES_PER_TEXT = 100  # what Python spends on a counted text, beyond its letters
_GROWTH = 4  # of the hashes, between two sorts
_MOST_PARTS = 16  # each may keep a chunk of the file in memory

_Size = TypeVar("_Size", int, Indices)


class TextCounter:
    """Counts a column's texts in order of appearance. Of very many, it holds the first ones."""

    def __init__(self, keeps_all: bool = False) -> None:
        self._parts = [(Strings.of([]), np.empty(0, np.intp))]  # texts, and the count of each
        self._keeps_all = keeps_all
        self._size = 0  # of the parts, which may repeat each other's texts
        self._is_full = False
        self._hashes: list[np.ndarray] = []  # of every text, once those held are only a sample
        self._merged = 0
        self._unmerged = 0

    @property
    def is_sample(self) -> bool:
        return bool(self._hashes)

    @property
    def sample_room(self) -> float:
        """The `counted_size` of the texts that it surely takes before it stops holding more."""
        return math.inf if self._is_full or self._keeps_all else _SAMPLE_BYTES - self._size

    def add(self, texts: Strings, counts: Indices) -> None:
        """Count some texts, none of them missing, each as often as `counts` says."""
        if not self._is_full:
            self._parts.append((texts, counts))
            self._size += _python_size(texts)
            may_be_full = self._size > _SAMPLE_BYTES and not self._keeps_all
            if may_be_full or len(self._parts) > _MOST_PARTS:
                is_many = len(self.counted()[0]) > MOST_LABELS
                self._is_full = may_be_full and is_many and self._size > _SAMPLE_BYTES
        elif self._merged <= MAX_LABELS:
            if not self.is_sample:
                self._hashes.append(self.counted()[0].hashes())
            self._hashes.append(texts.hashes())
            self._unmerged += len(texts)
            if self._unmerged > min(_GROWTH * self._merged, MAX_LABELS):
                self._merge()

    def include(self, text: str) -> None:
        """Hold a text of the column, which a sample may lack."""
        if self.is_sample and text not in self.counted()[0].tolist():
            self._parts.append((Strings.of([text]), np.ones(1, np.intp)))

    def counted(self) -> tuple[Strings, Indices]:
        """Give the different texts that are held, packed, and the count of each."""
        if len(self._parts) > 1:
            texts = Strings.concatenate([texts for texts, _ in self._parts])
            codes, first_rows = texts.codes()
            counts = np.bincount(codes, np.concatenate([counts for _, counts in self._parts]))
            self._parts = [(texts[first_rows].packed(), counts.astype(np.intp))]
            self._size = _python_size(self._parts[0][0])
        return self._parts[0]

    def is_free_text(self, labels: Callable[[], Strings], rows: int) -> bool:
        """Tell free text from labels. `labels` makes such of the texts, if they are all held."""
        if not self.is_sample:
            return is_free_text(labels(), rows)
        self._merge()
        return self._merged > MAX_LABELS or is_free_text(Strings.of([]), rows, self._merged)

    def _merge(self) -> None:
        hashes = np.sort(np.concatenate(self._hashes))
        self._hashes = [hashes[np.append(True, hashes[1:] != hashes[:-1])]]
        self._merged = len(self._hashes[0])
        self._unmerged = 0


def counted_size(length: _Size, texts: _Size) -> _Size:
    """Give the memory that so many texts of this total length take once they are counted."""
    return length + _BYTES_PER_TEXT * texts


def _python_size(texts: Strings) -> int:
    return counted_size(texts.total_length, len(texts))
