"""Rows of numbers and bare words between commas are ARFF's rows too, and its scanner reads them
in less than half of Arrow's time. Anything on which the two formats could differ is left to Arrow.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from arfftools.data.matrix import Floats, Indices
from arfftools.data.schema import Attribute, Schema
from arfftools.formats.arff import _scanner
from arfftools.formats.arff.rows import RowReader
from arfftools.formats.csv.cells import SHORTEST_LONG_CODE

_ARFF_SYNTAX = b"\"'%{}"


class Scanned(NamedTuple):
    """`words` are the cells of the text columns, and those that the scanner took for no number."""

    values: Floats  # a row for each column
    words: list[str]
    columns: Indices  # of each word
    rows: Indices


class UnquotedReader:
    def __init__(self, width: int, texts: Collection[int]) -> None:
        attributes = [
            Attribute(str(c), "string" if c in texts else "numeric") for c in range(width)
        ]
        self._reader = RowReader(Schema("", tuple(attributes)))
        self._width = width

    def scan(self, text: bytes) -> Scanned | None:
        if not _scanner.COMPILED or not _is_unquoted(text):
            return None
        scan = self._reader.scan(text)
        kinds, rows, _, starts, ends, columns, _, _ = scan.events.T.astype(np.intp)
        if not len(scan.values) or (kinds != _scanner.CELL).any():
            return None
        if (scan.values >= SHORTEST_LONG_CODE).any():
            return None
        spans = zip(starts.tolist(), ends.tolist(), strict=True)
        words = [text[start:end].decode() for start, end in spans]
        return Scanned(scan.values.reshape(-1, self._width).T, words, columns, rows)


def _is_unquoted(text: bytes) -> bool:
    """No quote, space or empty cell, and no cell that starts like the code 007."""
    if any(sign in text for sign in _ARFF_SYNTAX):
        return False
    codes = np.frombuffer(b"\n" + text, np.uint8)
    is_break = codes == ord("\n")
    if b"\r" in text:
        is_break |= codes == ord("\r")
    if np.count_nonzero(codes <= ord(" ")) > np.count_nonzero(is_break):
        return False
    is_comma = codes == ord(",")
    is_edge = is_break | is_comma
    if (is_comma[:-1] & is_edge[1:]).any() or (is_break[:-1] & is_comma[1:]).any():
        return False
    return not (is_edge[:-2] & (codes[1:-1] == ord("0")) & (codes[2:] >= ord("0"))).any()
