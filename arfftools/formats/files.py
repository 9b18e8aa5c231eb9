"""Opening input, and replacing output whole or not at all."""

import codecs
import errno
import io
import itertools
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import IO, Any, TypeVar, cast

from arfftools.formats import compression, overwrites
from arfftools.formats.overwrites import STDIN, STDOUT, is_same_file
from arfftools.support import progress
from arfftools.support.errors import DataError, OptionError, quoted
from arfftools.support.input_file import InputFile, encoding_of
from arfftools.support.input_file import Location as Location

STANDARD = "-"
BLOCK_BYTES = 2**20
# How our binary formats start, what such a file is, and what to do if it came as text.
_BINARY_STARTS = (
    (b"PK\x03\x04", "a zip file", "unzip it; or if it is a workbook, say so with --from xlsx"),
    (b"\xd0\xcf\x11\xe0", "an Office file", "if it is a workbook, say so with --from xls"),
    (b"PAR1\x15", "Parquet", "say so with --from parquet"),
    (b"\x93NUMPY", "a NumPy array", "say so with --from npy"),
    ((b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT"), "MATLAB data", "say so with --from mat"),
)

_Finding = TypeVar("_Finding")


@dataclass(frozen=True)
class _OpenPipe(InputFile):
    """A pipe that has been opened already, with the blocks that it has yet to give."""

    blocks: Iterator[bytes]


def is_standard(location: Location) -> bool:
    return os.fspath(location) == STANDARD


def input_name(source: Location) -> str:
    return "stdin" if is_standard(source) else os.fspath(source)


def path_text(location: object, step: str) -> str:
    """Give the path of a file that a step reads. A table in memory is refused."""
    if not isinstance(location, str | os.PathLike):
        raise OptionError(
            f"{step} takes the path of a file, not a {type(location).__name__}; save a table "
            "first, with arfftools.write"
        )
    return os.fspath(location)


def stem(source: Location) -> str:
    name = compression.without_compression(os.path.basename(input_name(source)))
    return os.path.splitext(name)[0]


def extension(path: Location) -> str:
    """Give the lower-case extension under any .gz, .bz2 or .xz."""
    return os.path.splitext(compression.without_compression(os.fspath(path)))[1].lower()


def can_reread(source: Location) -> bool:
    """Tell whether it starts over when opened again, as a file does and /dev/stdin may not."""
    return not is_standard(source) and os.path.isfile(source) and not is_same_file(source, STDIN)


def peek(source: Location, look: Callable[[Location], _Finding]) -> tuple[_Finding, Location]:
    """Let `look` read the start of a source. Give its finding, and a source that is still whole."""
    if can_reread(source):
        return look(source), source
    unread = _raw_chunks(source, BLOCK_BYTES)
    seen: list[bytes] = []

    def remembering() -> Iterator[bytes]:
        for block in unread:
            seen.append(block)
            yield block

    pipe = _OpenPipe(os.fspath(source), encoding_of(source), remembering())
    return look(pipe), replace(pipe, blocks=itertools.chain(seen, unread))


def utf8_chunks(source: Location, size: int = BLOCK_BYTES) -> Iterator[bytes]:
    """Give the text as UTF-8. Bytes that do not decode stay invalid, for their line's error."""
    encoding = encoding_of(source)
    try:
        "".encode(encoding)
        is_utf8 = codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
    except LookupError:
        cause = f"{quoted(encoding)} is not a text encoding"
        raise OptionError(cause, option="--encoding") from None
    chunks = unpacked_chunks(source, size)
    first = next(chunks, b"")
    for start, title, advice in _BINARY_STARTS:
        if first.startswith(start):
            raise DataError(f"this is {title}, not text", input_name(source), advice=advice)
    chunks = itertools.chain([first], chunks)
    if is_utf8:
        yield from chunks
        return
    try:
        for text in codecs.iterdecode(chunks, encoding, "surrogateescape"):
            yield text.encode("utf-8", "surrogatepass")
    except UnicodeError:
        cause = f"the text is not {encoding}"
        raise DataError(cause, input_name(source), advice="check --encoding") from None


def unpacked_chunks(source: Location, size: int = BLOCK_BYTES) -> Iterator[bytes]:
    """Give the bytes, unpacked if they start as compressed data does."""
    chunks = _raw_chunks(source, max(size, compression.MAGIC_BYTES))
    first = next(chunks, b"")
    chunks = itertools.chain([first], chunks)
    kind = compression.compression_of(first)
    if kind is None:
        yield from filter(None, chunks)
        return
    try:
        with kind.unpacking(_as_file(chunks)) as unpacked:
            yield from _blocks_of(unpacked, size)
    except Exception as error:
        if not compression.is_damage(error):
            raise
        raise DataError(f"the {kind.name} data is damaged: {error}", input_name(source)) from None


def seekable(source: Location, most_bytes: float) -> IO[bytes]:
    """Open a file whose index is at its end. A pipe or compressed file is copied out first."""
    if can_reread(source) and not compression.compression_named(source):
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
    if isinstance(source, _OpenPipe):
        # Sums round alike only if a pipe is cut where a file would be.
        blocks = source.blocks
        yield from blocks if size == BLOCK_BYTES else _blocks_of(_as_file(blocks), size)
        return
    if is_standard(source) and not hasattr(sys.stdin, "buffer"):  # a StringIO
        yield sys.stdin.read().encode()
        return
    overwrites.declare_input(STDIN if is_standard(source) else source)
    with ExitStack() as stack:
        file = sys.stdin.buffer if is_standard(source) else stack.enter_context(open(source, "rb"))
        is_file = can_reread(source)
        if is_file:
            advance = stack.enter_context(progress.track("reading", os.path.getsize(source)))
        for chunk in _blocks_of(cast("io.BufferedReader", file), size):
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
        buffer[:size] = self._left[:size]
        self._left = self._left[size:]
        return size


def _as_file(chunks: Iterator[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_ChunkFile(chunks))


def _blocks_of(file: io.BufferedIOBase, size: int) -> Iterator[bytes]:
    while block := _read_block(file, size):
        yield block


def _read_block(file: io.BufferedIOBase, size: int) -> bytes:
    """Read a block. A plain `read` would sleep through a Ctrl-C while a pipe is trickling."""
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


def is_stored(target: Location) -> bool:
    """Tell whether the output ends in a file, by name or by the shell's >, and not in a pipe."""
    return os.path.isfile(STDOUT) if is_standard(target) else is_replaceable(target)


def is_replaceable(target: Location) -> bool:
    """Tell a file from standard output, pipes and devices, which are written in place."""
    if target == STANDARD or is_same_file(target, STDOUT):
        return False
    return os.path.isfile(target) or not os.path.exists(target)


@contextmanager
def writing(target: Location) -> Iterator[IO[bytes]]:
    """Open a file that takes the target's place if the block ends well, compressed as named."""
    try:
        with _replacing(target) if is_replaceable(target) else _in_place(target) as file:
            if kind := compression.compression_named(target):
                with kind.packing(file) as packed:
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
