"""Opening input, and replacing output whole or not at all."""

import codecs
import errno
import gzip
import io
import itertools
import os
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any, cast

from arfftools.formats import overwrites
from arfftools.formats.overwrites import STDIN, STDOUT, is_same_file
from arfftools.support import progress
from arfftools.support.errors import DataError, OptionError, quoted
from arfftools.support.input_file import Location as Location
from arfftools.support.input_file import encoding_of

STANDARD = "-"
BLOCK_BYTES = 2**20
_GZIP_MAGIC = b"\x1f\x8b"
_ZIP_MAGIC = b"PK\x03\x04"
_PARQUET_START = b"PAR1\x15"
_GZIP_LEVEL = 3  # higher levels take several times as long for a tenth less


def is_standard(location: Location) -> bool:
    return os.fspath(location) == STANDARD


def input_name(source: Location) -> str:
    return "stdin" if is_standard(source) else os.fspath(source)


def path_text(location: object, step: str) -> str:
    """The path of a file that a step reads. A table in memory is refused."""
    if not isinstance(location, str | os.PathLike):
        raise OptionError(
            f"{step} takes the path of a file, not a {type(location).__name__}; save a table "
            "first, with arfftools.write"
        )
    return os.fspath(location)


def stem(source: Location) -> str:
    return os.path.splitext(os.path.basename(input_name(source)).removesuffix(".gz"))[0]


def extension(path: Location) -> str:
    """The lower-case extension under any .gz."""
    return os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1]


def can_reread(source: Location) -> bool:
    """Only a regular file, and not one behind /dev/stdin, starts over when opened again."""
    return not is_standard(source) and os.path.isfile(source) and not is_same_file(source, STDIN)


def utf8_chunks(source: Location, size: int = BLOCK_BYTES) -> Iterator[bytes]:
    """The text as UTF-8. Bytes that do not decode stay invalid, to be reported by their line."""
    encoding = encoding_of(source)
    try:
        "".encode(encoding)
        is_utf8 = codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
    except LookupError:
        raise OptionError(f"--encoding {quoted(encoding)} is not a text encoding") from None
    chunks = unpacked_chunks(source, size)
    first = next(chunks, b"")
    if first.startswith(_ZIP_MAGIC):
        cause = "this is a zip file, not text; if it is a workbook, say so with --from xlsx"
        raise DataError(cause, input_name(source))
    if first.startswith(_PARQUET_START):
        raise DataError("this is Parquet, not text; say so with --from parquet", input_name(source))
    chunks = itertools.chain([first], chunks)
    if is_utf8:
        yield from chunks
        return
    try:
        for text in codecs.iterdecode(chunks, encoding, "surrogateescape"):
            yield text.encode("utf-8", "surrogatepass")
    except UnicodeError:
        raise DataError(
            f"the text is not {encoding}; check --encoding", input_name(source)
        ) from None


def unpacked_chunks(source: Location, size: int = BLOCK_BYTES) -> Iterator[bytes]:
    chunks = _raw_chunks(source, max(size, len(_GZIP_MAGIC)))
    first = next(chunks, b"")
    chunks = itertools.chain([first], chunks)
    if not first.startswith(_GZIP_MAGIC):
        yield from filter(None, chunks)
        return
    try:
        with gzip.GzipFile(fileobj=io.BufferedReader(_ChunkFile(chunks))) as text:
            while chunk := _read_block(text, size):
                yield chunk
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise DataError(f"the gzip data is damaged: {error}", input_name(source)) from None


def seekable(source: Location, most_bytes: float) -> IO[bytes]:
    """For formats whose index is at their end. A pipe or a .gz is copied to a temporary file."""
    if can_reread(source) and not os.fspath(source).lower().endswith(".gz"):
        overwrites.declare_input(source)
        return open(source, "rb")
    import tempfile

    with ExitStack() as stack:
        copy = stack.enter_context(tempfile.TemporaryFile())
        for chunk in unpacked_chunks(source):
            copy.write(chunk)
            if copy.tell() > most_bytes:
                raise DataError(f"the input is past the limit of {most_bytes / 2**30:g} GB")
        copy.seek(0)
        stack.pop_all()
        return copy


def _raw_chunks(source: Location, size: int) -> Iterator[bytes]:
    if is_standard(source) and not hasattr(sys.stdin, "buffer"):  # a StringIO
        yield sys.stdin.read().encode()
        return
    overwrites.declare_input(STDIN if is_standard(source) else source)
    with ExitStack() as stack:
        file = sys.stdin.buffer if is_standard(source) else stack.enter_context(open(source, "rb"))
        is_file = can_reread(source)
        if is_file:
            advance = stack.enter_context(progress.track("reading", os.path.getsize(source)))
        while chunk := _read_block(cast("io.BufferedReader", file), size):
            if is_file:
                advance(len(chunk))
            yield chunk


class _ChunkFile(io.RawIOBase):
    """Chunks as a file, since a pipe cannot go back over what was looked at."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._left = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._left))
        buffer[:size], self._left = self._left[:size], self._left[size:]
        return size


def _read_block(file: io.BufferedIOBase, size: int) -> bytes:
    """Like `read`, which would sleep through a Ctrl-C that comes while a pipe is trickling."""
    parts = []
    while size and (part := file.read1(size)):
        parts.append(part)
        size -= len(part)
    return b"".join(parts)


@contextmanager
def until_reader_leaves() -> Iterator[None]:
    """End quietly when the other end of a pipe closes, as `head` does."""
    try:
        yield
    except OSError as error:
        # Windows calls it an invalid argument.
        is_closed = os.name == "nt" and (error.errno, error.filename) == (errno.EINVAL, "stdout")
        if not (is_closed or isinstance(error, BrokenPipeError)):
            raise


def is_replaceable(target: Location) -> bool:
    """False for standard output, pipes and devices, which can only be written in place."""
    if target == STANDARD or is_same_file(target, STDOUT):
        return False
    return os.path.isfile(target) or not os.path.exists(target)


@contextmanager
def writing(target: Location) -> Iterator[IO[bytes]]:
    """A file that takes the target's place only if the block ends well. Compresses .gz."""
    try:
        with _replacing(target) if is_replaceable(target) else _in_place(target) as file:
            if os.fspath(target).lower().endswith(".gz"):
                with gzip.GzipFile("", "wb", _GZIP_LEVEL, file, mtime=0) as packed:
                    yield cast("IO[bytes]", packed)
            else:
                yield file
    except OSError as error:
        error.filename = error.filename or ("stdout" if target == STANDARD else os.fspath(target))
        raise


@contextmanager
def _in_place(target: Location) -> Iterator[IO[bytes]]:
    if target != STANDARD and not is_same_file(target, STDOUT):
        with open(target, "wb") as file:
            yield file
        return
    sys.stdout.flush()
    if target != STANDARD or sys.stdout is sys.__stdout__:
        # A buffer of our own: an unbuffered sys.stdout may write only part of what it is given.
        with open(STDOUT, "wb", closefd=False) as file:
            yield file
    elif hasattr(sys.stdout, "buffer"):
        yield sys.stdout.buffer
    else:  # a notebook's output, or a StringIO
        held = io.BytesIO()
        yield held
        try:
            sys.stdout.write(held.getvalue().decode())
        except UnicodeDecodeError:
            raise OptionError("this stdout takes only text; write to a file") from None


@contextmanager
def _replacing(target: Location) -> Iterator[IO[bytes]]:
    if not os.path.basename(target):
        raise OptionError(f"{quoted(os.fspath(target))} is no name for a file")
    overwrites.require_unread(target)
    path = os.path.realpath(target)  # a symbolic link stays, and its file is replaced
    draft = os.path.join(os.path.dirname(path), f".arfftools-{os.urandom(6).hex()}.part")
    exists = os.path.exists(path)
    if exists and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(target))
    try:
        with open(draft, "xb") as file:
            if exists:
                os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
            yield file
            if exists:  # or a power cut could leave neither the old contents nor the new
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, path)
    except BaseException as error:
        with suppress(OSError):
            os.remove(draft)
        if isinstance(error, OSError) and error.filename == draft:
            error.filename = os.fspath(target)
        raise
