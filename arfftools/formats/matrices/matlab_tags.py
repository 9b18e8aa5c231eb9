"""What must be known of a .mat file before SciPy reads it. Each element starts with a tag."""

import struct
import zlib
from collections.abc import Iterator
from typing import IO

_BYTE_ORDER_AT = 126  # the last two bytes of the file's header
_COMPRESSED = 15
_ELEMENT_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 14, 16, 17, 18}


def checked_sizes(file: IO[bytes]) -> Iterator[int]:
    """Give each variable's bytes once unpacked, which SciPy does not tell of a sparse one."""
    file.seek(_BYTE_ORDER_AT)
    tag = struct.Struct("<II" if file.read(2) == b"IM" else ">II")
    while len(head := file.read(tag.size)) == tag.size:
        kind, size = tag.unpack(head)
        end = file.tell() + size
        if kind == _COMPRESSED:
            inner_head = zlib.decompressobj().decompress(file.read(1024), tag.size)
            _, size = tag.unpack(inner_head)
        else:
            _check_elements(file, tag, end)
        yield size
        file.seek(end)


def _check_elements(file: IO[bytes], tag: struct.Struct, end: int) -> None:
    """Raise ValueError for an element of no known type, on which SciPy would crash."""
    while file.tell() < end:
        kind, size = tag.unpack(file.read(tag.size))
        is_within_tag = kind >> 16  # a small element has its size there, and then its data
        if kind & 0xFFFF not in _ELEMENT_TYPES:
            raise ValueError("an element is of no known type")
        if not is_within_tag:
            padding = -size % tag.size
            file.seek(file.tell() + size + padding)
