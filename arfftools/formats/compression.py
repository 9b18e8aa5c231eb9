"""The kinds of compression that are read from any file, and written to a name that asks for one."""

import io
import os
import zlib
from collections.abc import Callable
from typing import IO, NamedTuple

from arfftools.support.input_file import Location

MAGIC_BYTES = 10  # enough to tell them all


class Compression(NamedTuple):
    name: str
    magic: tuple[bytes, ...]  # the ways in which its data may start
    unpacking: Callable[[IO[bytes]], io.BufferedIOBase]
    packing: Callable[[IO[bytes]], io.BufferedIOBase]


def _read_gzip(file: IO[bytes]) -> io.BufferedIOBase:
    import gzip

    return gzip.GzipFile(fileobj=file)


def _write_gzip(file: IO[bytes]) -> io.BufferedIOBase:
    import gzip

    # Higher levels take several times as long for a tenth less.
    return gzip.GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0)


def _read_bzip2(file: IO[bytes]) -> io.BufferedIOBase:
    import bz2

    return bz2.BZ2File(file)


def _write_bzip2(file: IO[bytes]) -> io.BufferedIOBase:
    import bz2

    return bz2.BZ2File(file, "wb")


def _read_xz(file: IO[bytes]) -> io.BufferedIOBase:
    import lzma

    return lzma.LZMAFile(file)


def _write_xz(file: IO[bytes]) -> io.BufferedIOBase:
    import lzma

    return lzma.LZMAFile(file, "wb", preset=1)  # as with gzip, higher ones are far slower


# Text may start with BZh too, so the mark of the first block, or of the end, must follow.
_BZIP2_MAGIC = tuple(
    b"BZh%d%b" % (level, mark) for level in range(1, 10) for mark in (b"1AY&SY", b"\x17rE8P\x90")
)
COMPRESSIONS = {
    ".gz": Compression("gzip", (b"\x1f\x8b",), _read_gzip, _write_gzip),
    ".bz2": Compression("bzip2", _BZIP2_MAGIC, _read_bzip2, _write_bzip2),
    ".xz": Compression("xz", (b"\xfd7zXZ\0",), _read_xz, _write_xz),
}


def compression_named(path: Location) -> Compression | None:
    return COMPRESSIONS.get(os.path.splitext(path)[1].lower())


def compression_of(start: bytes) -> Compression | None:
    return next((kind for kind in COMPRESSIONS.values() if start.startswith(kind.magic)), None)


def without_compression(path: str) -> str:
    """Drop any last .gz, .bz2 or .xz."""
    return os.path.splitext(path)[0] if compression_named(path) else path


def is_damage(error: Exception) -> bool:
    """Tell whether an error in unpacking lies in the data, and not in the disk or in us."""
    import lzma

    if isinstance(error, OSError):
        return error.errno is None
    return isinstance(error, EOFError | zlib.error | lzma.LZMAError)
