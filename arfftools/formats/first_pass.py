"""What a first pass over a source keeps for the second, in bounded memory."""

import tempfile
import weakref
from collections.abc import Iterable, Iterator

_SPOOL_MEMORY_BYTES = 2**23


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
