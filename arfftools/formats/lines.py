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

_WIDE_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# Formats that are binary, though they may open with text.
_BINARY_SIGNATURES = (b"%PDF-", b"HEADER RECORD*")
_CONTROL_BYTE = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_SAMPLE_BYTES = 4096
_BINARY_CONTROL_SHARE = 0.01  # random bytes have ten times as many
_NUL_IN_LINE = re.compile(rb"[^\r\n\0]*+\0")  # in the first, it is a sign of UTF-16


def whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes | None]:
    """Give runs of whole lines, less any BOM. None is a line past the limit, and the last item."""
    unfinished: list[bytes | memoryview] = []
    length = 0
    bom = codecs.BOM_UTF8
    for chunk in chunks:
        # A CR at the very end may be half of a CRLF, so it waits for the next chunk.
        end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
        if end:
            yield b"".join([*unfinished, memoryview(chunk)[:end]]).removeprefix(bom)
            unfinished = []
            length = 0
            bom = b""
        unfinished.append(chunk[end:])
        length += len(chunk) - end
        if length > MAX_LINE_BYTES:
            yield None
            return
    if length:
        yield b"".join(unfinished).removeprefix(bom)


def numbered(chunks: Iterable[bytes | None]) -> Iterator[tuple[int, bytes]]:
    """Check that runs of `whole_lines` are UTF-8, and give each with its first line's number."""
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
            bad_line = line + count_lines(chunk[: error.start])
            raise not_text(chunk, line=bad_line) from None
        if line == 1 and _NUL_IN_LINE.match(chunk):
            raise not_text(chunk, line=1)
        if chunk.endswith((FAILURE_MARK + b"\n", FAILURE_MARK + b"\r\n")):
            raise DataError(STAGE_FAILED, line=line + count_lines(chunk) - 1)
        yield line, chunk
        line += count_lines(chunk)


def numbered_text(source: files.Location) -> Iterator[tuple[int, bytes]]:
    return numbered(whole_lines(files.utf8_chunks(source)))


class NotTextError(DataError):
    """Bytes that are not text in UTF-8."""


def not_text(
    contents: bytes = b"", source: str | None = None, line: int | None = None
) -> NotTextError:
    """Make the refusal of bytes that are no UTF-8 text: is it another encoding, or no text?"""
    if _is_binary(contents):
        advice = "export it as CSV, or name its format with --from"
        return NotTextError("this is binary data, not text", source, line, advice=advice)
    advice = "name its encoding with --encoding (such as cp1252 or utf-16)"
    return NotTextError("the text is not UTF-8", source, line, advice=advice)


def _is_binary(contents: bytes) -> bool:
    sample = contents.rstrip(b"\0")[:_SAMPLE_BYTES]
    if sample.startswith(_WIDE_BOMS):
        return False
    has_controls = len(_CONTROL_BYTE.findall(sample)) > _BINARY_CONTROL_SHARE * len(sample)
    has_zero_word = bytes(4) in sample  # not even UTF-32 has one
    return has_controls or has_zero_word or contents.startswith(_BINARY_SIGNATURES)


def count_lines(text: bytes) -> int:
    """Count the line ends: LF, CRLF and CR."""
    codes = np.frombuffer(text, np.uint8)
    is_feed = codes == ord("\n")
    if b"\r" not in text:
        return int(np.count_nonzero(is_feed))
    is_return = codes == ord("\r")
    pairs = np.count_nonzero(is_return[:-1] & is_feed[1:])
    return int(np.count_nonzero(is_feed | is_return) - pairs)
