"""What a first pass over a table keeps, in bounded memory: its bytes, and its distinct texts."""

import tempfile
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from arfftools.data.core.texts import MOST_LABELS, is_free_text
from arfftools.support.limits import MAX_LABELS

_SPOOL_MEMORY_BYTES = 2**23
_SAMPLE_BYTES = 2**20
_BYTES_PER_TEXT = 100  # what Python spends on a counted text, beyond its letters


class Spool:
    """Chunks of bytes in a temporary file, which has no name and goes when the spool does."""

    def __init__(self, chunks: Iterable[bytes] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(_SPOOL_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._sizes: list[int] = []
        for chunk in chunks:
            self.add(chunk)

    def add(self, chunk: bytes) -> None:
        """Store a chunk. All are added before any is read."""
        try:
            self._sizes.append(self._file.write(chunk))
        except OSError as error:
            error.filename = f"a temporary file in {tempfile.gettempdir()} (TMPDIR moves it)"
            raise

    def keeping(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """Pass the chunks on, and add each."""
        for chunk in chunks:
            self.add(chunk)
            yield chunk

    def __iter__(self) -> Iterator[bytes]:
        position = 0
        for size in self._sizes:
            self._file.seek(position)  # another reader may have been here meanwhile
            yield self._file.read(size)
            position += size


class TextCounter:
    """`counts` holds the texts in order of appearance. Of very many, it holds the first ones."""

    def __init__(self, keeps_all: bool = False) -> None:
        self.counts: Counter[str] = Counter()
        self._keeps_all = keeps_all
        self._size = 0
        self._hashes: list[np.ndarray] = []  # of every text, once `counts` is only a sample
        self._merged = 0
        self._unmerged = 0

    @property
    def is_sample(self) -> bool:
        return bool(self._hashes)

    def add(self, counts: Mapping[str, int]) -> None:
        is_full = self._size > _SAMPLE_BYTES and len(self.counts) > MOST_LABELS
        if self._keeps_all or not is_full:
            new = counts.keys() - self.counts.keys() if self.counts else counts
            self._size += sum(map(len, new)) + _BYTES_PER_TEXT * len(new)
            self.counts.update(counts)
        elif self._merged <= MAX_LABELS:
            for texts in [counts] if self.is_sample else [self.counts, counts]:
                self._hashes.append(np.fromiter(map(hash, texts), np.int64, len(texts)))
            self._unmerged += len(counts)
            if self._unmerged > self._merged:
                self._merge()

    def is_free_text(self, labels: list[str], rows: int) -> bool:
        """Tell free text from labels. `labels` are what the texts of `counts` would be as such."""
        if not self.is_sample:
            return is_free_text(labels, rows)
        self._merge()
        return self._merged > MAX_LABELS or is_free_text(labels, rows, self._merged)

    def _merge(self) -> None:
        hashes = np.sort(np.concatenate(self._hashes))
        self._hashes = [hashes[np.append(True, hashes[1:] != hashes[:-1])]]
        self._merged = len(self._hashes[0])
        self._unmerged = 0
