"""What a first pass over a source keeps for the second, in bounded memory."""

import itertools
import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

_SPOOL_MEMORY_BYTES = 2**23


class Spool:
    """Chunks of bytes in a temporary file, which has no name and goes when the spool does."""

    def __init__(self, chunks: Iterable[bytes] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(_SPOOL_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._sizes: list[int] = []
        for chunk in chunks:
            self.add(chunk)

    def add(self, chunk: bytes | memoryview) -> None:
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


class ObjectSpool:
    """Objects in a `Spool`. Their arrays go to it and come back with no copy under the GIL."""

    def __init__(self) -> None:
        self._spool = Spool()
        self._part_counts: list[int] = []

    @staticmethod
    def pickled(value: object) -> list[bytes | memoryview]:
        """Turn an object into what `add` takes, on any thread."""
        arrays: list[pickle.PickleBuffer] = []
        frame = pickle.dumps(value, pickle.HIGHEST_PROTOCOL, buffer_callback=arrays.append)
        return [frame, *(array.raw() for array in arrays)]

    def add(self, parts: list[bytes | memoryview]) -> None:
        self._part_counts.append(len(parts))
        for part in parts:
            self._spool.add(part)

    def __iter__(self) -> Iterator[Any]:
        parts = iter(self._spool)
        for count in self._part_counts:
            frame, *arrays = itertools.islice(parts, count)
            yield pickle.loads(frame, buffers=arrays)  # only what this process pickled
