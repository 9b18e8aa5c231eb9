"""Text as runs of whole lines, and the line that ends a failed output."""

import codecs
import re
from collections.abc import Iterable, Iterator

import numpy as np

from arfftools.formats import files
from arfftools.support.errors import DataError
from arfftools.support.limits import MAX_LINE_BYTES

FAILURE_MARK = b"{arfftools failed}"
STAGE_FAILED = "an earlier stage of the pipe failed, so this data is incomplete"
LINE_TOO_LONG = f"the line is longer than the limit of {MAX_LINE_BYTES >> 20} MB"
NOT_UTF8 = "the text is not UTF-8; name its encoding with --encoding (such as cp1252 or utf-16)"
_NUL_IN_LINE = re.compile(rb"[^\r\n\0]*+\0")  # in the first, it is a sign of UTF-16


def whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes | None]:
    """Runs of whole lines, less any BOM. None stands for a line past the limit, and ends it."""
    unfinished: list[bytes | memoryview] = []
    length, bom = 0, codecs.BOM_UTF8
    for chunk in chunks:
        # A CR at the very end may be half of a CRLF, so it waits for the next chunk.
        end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
        if end:
            yield b"".join([*unfinished, memoryview(chunk)[:end]]).removeprefix(bom)
            unfinished, length, bom = [], 0, b""
        unfinished.append(chunk[end:])
        length += len(chunk) - end
        if length > MAX_LINE_BYTES:
            yield None
            return
    if length:
        yield b"".join(unfinished).removeprefix(bom)


def numbered(chunks: Iterable[bytes | None]) -> Iterator[tuple[int, bytes]]:
    """Runs of `whole_lines` that are sound UTF-8, each with the number of its first line."""
    line = 1
    for chunk in chunks:
        if chunk is None:
            raise DataError(LINE_TOO_LONG, line=line)
        if not chunk.endswith((b"\n", b"\r")):
            chunk = chunk.rstrip(b"\x1a\0")  # the padding of DOS and of old archives
        try:
            if not chunk.isascii():
                chunk.decode()
        except UnicodeDecodeError as error:
            raise DataError(NOT_UTF8, line=line + count_lines(chunk[: error.start])) from None
        if line == 1 and _NUL_IN_LINE.match(chunk):
            raise DataError(NOT_UTF8, line=1)
        if chunk.endswith((FAILURE_MARK + b"\n", FAILURE_MARK + b"\r\n")):
            raise DataError(STAGE_FAILED, line=line + count_lines(chunk) - 1)
        yield line, chunk
        line += count_lines(chunk)


def numbered_text(source: files.Location) -> Iterator[tuple[int, bytes]]:
    return numbered(whole_lines(files.utf8_chunks(source)))


def count_lines(text: bytes) -> int:
    """The line ends: LF, CRLF and CR."""
    codes = np.frombuffer(text, np.uint8)
    is_feed = codes == ord("\n")
    if b"\r" not in text:
        return int(np.count_nonzero(is_feed))
    is_return = codes == ord("\r")
    pairs = np.count_nonzero(is_return[:-1] & is_feed[1:])
    return int(np.count_nonzero(is_feed | is_return) - pairs)
