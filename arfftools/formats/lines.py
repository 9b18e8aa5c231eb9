"""Cutting chunks of bytes at line ends."""

import codecs
from collections.abc import Iterable, Iterator

from arfftools.support.limits import MAX_LINE_BYTES

LINE_TOO_LONG = f"the line is longer than the limit of {MAX_LINE_BYTES >> 20} MB"
NOT_UTF8 = "the text is not UTF-8; name its encoding with --encoding (such as cp1252 or utf-16)"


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
