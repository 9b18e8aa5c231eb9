"""Two ways to a chunk's cells without Arrow.

In rows that are mostly numbers, ARFF's scanner takes less than half of Arrow's time. And Python
reads a small chunk in less time than Arrow takes to load.
"""

import itertools
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.core.schema import Attribute, Schema
from arfftools.formats.arff import _scanner
from arfftools.formats.arff.rows import RowReader
from arfftools.formats.csv.dialect import Dialect

_DELIMITERS = (",", "\t", "|")  # none can be part of a number


class Scanned(NamedTuple):
    """`words` are the cells that are not in `values`, one column after another."""

    values: Floats  # a row for each column
    words: list[str]
    columns: Indices  # of each word
    rows: Indices


class CsvScanner:
    def __init__(self, width: int, texts: Collection[int]) -> None:
        attributes = [
            Attribute(str(c), "string" if c in texts else "numeric") for c in range(width)
        ]
        self._reader = RowReader(Schema("", tuple(attributes)))

    def scan(self, text: bytes, dialect: Dialect) -> Scanned | None:
        """Read plain numbers, with NaN for empty cells. The quotes must all be in place.

        None unless each row has a cell for each column, and a number after its first cell.
        """
        if not _scanner.COMPILED or dialect.delimiter not in _DELIMITERS:
            return None
        scanned = self._reader.scan_csv(text, dialect.delimiter, dialect.quote)
        if scanned is None:
            return None
        values, events = scanned
        _, rows, _, starts, ends, columns, is_quoted, _ = events.T.astype(np.intp)
        order = np.argsort(columns, kind="stable")
        spans = zip(*(part[order].tolist() for part in (starts, ends, is_quoted)), strict=True)
        words = [
            (text[start:end].replace(b'""', b'"') if has_quotes else text[start:end]).decode()
            for start, end, has_quotes in spans
        ]
        return Scanned(values.T, words, columns[order], rows[order])


def as_words(rows: list[list[str]], width: int) -> Scanned:
    """Take rows that are split already, and leave every cell as a word."""
    words = list(itertools.chain(*zip(*rows, strict=True)))
    columns, places = np.indices((width, len(rows))).reshape(2, -1)
    return Scanned(np.full((width, len(rows)), np.nan), words, columns, places)
