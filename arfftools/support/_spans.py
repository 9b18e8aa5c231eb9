"""Steps over spans of bytes, for loops that run uncompiled. Compiled ones inline `_spans.pxd`."""

from typing import Any

_ALL_BITS = 2**64 - 1


def skip_plain(text: Any, at: int, limit: int, stop: int, other_stop: int) -> int:
    """Skip some bytes that are neither below `limit` nor a stop. The caller's loop does the rest.

    Python gains nothing by skipping any.
    """
    return at


def key_of(text: Any, start: int, end: int) -> int:
    """Give 64 bits by which a hash table finds this span. They are not to be stored."""
    return hash(bytes(text[start:end])) & _ALL_BITS


def are_same(text: Any, start: int, other_text: Any, other_start: int, length: int) -> bool:
    """Tell whether two spans that have the same key and length have the same bytes."""
    return bool(text[start : start + length] == other_text[other_start : other_start + length])
