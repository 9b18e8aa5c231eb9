"""From the text of whole rows to their numbers and words, by the splitter."""

import csv
import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Flags, Floats, Indices
from arfftools.data.core.strings import Bytes, Strings
from arfftools.formats.csv import _splitter
from arfftools.formats.csv.dialect import Dialect
from arfftools.formats.lines import count_lines

_ODD_CELL_FIELDS = 4
_RARE_SPACES = b"\v\f\x1c\x1d\x1e\x1f"  # no delimiters, though Python strips them from a line


class SplitCells(NamedTuple):
    """Some rows. A place is an index among the columns of numbers, or among those of text."""

    numbers: Floats  # a row for each place; NaN where the cell is no plain number
    texts: Strings  # the columns of text, one after another
    odd_cells: Strings  # those among the numbers that are neither plain nor empty, by place
    odd_places: Indices
    odd_rows: Indices
    point_gaps: NDArray[np.intc]  # as `numbers`: the bytes from a point to its cell's end, or 0


class CellSplitter:
    """Splits a table's rows on any thread. `is_numeric` has a flag for each column."""

    def __init__(
        self,
        is_numeric: Flags,
        header_cells: Sequence[str],
        decimal_comma: bool = False,
        finds_points: bool = False,
    ) -> None:
        number_places = np.cumsum(is_numeric) - 1
        text_places = -np.cumsum(~is_numeric, dtype=np.intc)
        self._places = np.where(is_numeric, number_places, text_places).astype(np.intc)
        self._number_count = int(is_numeric.sum())
        self._header = Strings.of(header_cells)
        self._header_offsets = matrix.starts_of(self._header.lengths).astype(np.intp)
        self._point = ord("," if decimal_comma else ".")
        self._finds_points = finds_points

    def split_text(self, text: bytes, dialect: Dialect) -> SplitCells | None:
        """Split whole rows. None if one is short, long, all white space, or the header again."""
        if dialect.delimiter == " ":
            text = text.replace(b"\t", b" ")
            dialect = Dialect(" ", quote=None)
        return self._split(text, dialect, is_checked=False)

    def split_rows(self, rows: list[list[str]]) -> SplitCells:
        """Take rows that have a cell for each column. Writing them out is the quickest way in."""
        cells = self._split(_all_quoted(rows), Dialect(), is_checked=True)
        assert cells is not None
        return cells

    def _split(self, text: bytes, dialect: Dialect, is_checked: bool) -> SplitCells | None:
        ended = _with_line_end(text)
        editable = np.frombuffer(ended, np.uint8).copy()
        width = len(self._places)
        # Where each line is a row, the arrays are filled exactly and need no copy.
        room = min(count_lines(ended), len(ended) // width + 1)
        numbers = np.empty((self._number_count, room))
        starts, ends = np.empty((2, width - self._number_count, room), np.intp)
        odd_cells = np.empty((numbers.size, _ODD_CELL_FIELDS), np.intc)
        point_gaps = np.empty((self._number_count if self._finds_points else 0, room), np.intc)
        outputs = [array.data for array in (numbers, starts, ends, odd_cells, point_gaps)]
        marks = ord(dialect.delimiter), _quote_byte(dialect), self._point
        splitter = _splitter.Splitter(editable.data, marks, self._places.data, outputs)
        counts = splitter.split(self._header.text.data, self._header_offsets.data, is_checked)
        if counts is None:
            return None
        rows, odd_count = counts
        by_place = np.argsort(odd_cells[:odd_count, 0], kind="stable")
        odd_places, odd_rows, odd_starts, odd_ends = odd_cells[by_place].T.astype(np.intp)
        return SplitCells(
            numbers[:, :rows],
            _spans(editable, starts[:, :rows].ravel(), ends[:, :rows].ravel()),
            _spans(editable, odd_starts, odd_ends),
            odd_places,
            odd_rows,
            point_gaps[:, :rows],
        )


def find_last_row_end(text: bytes, dialect: Dialect) -> tuple[int, bool] | None:
    """Find where the last whole row ends, and whether a cell holds a line end.

    None if the splitter cannot take this text.
    """
    if not dialect.delimiter.isascii() or dialect.quote not in (None, '"', "'"):
        return None
    has_runs = dialect.delimiter == " "
    if has_runs and (not text.isascii() or any(space in text for space in _RARE_SPACES)):
        return None
    if dialect.quote is None or dialect.quote.encode() not in text:
        return len(text), False
    has_escapes = dialect.quote == "'" and b"\\" in text
    if has_runs or has_escapes:
        return None
    cutter = _splitter.RowCutter(_with_line_end(text), ord(dialect.delimiter), ord(dialect.quote))
    cut = cutter.last_row_end()
    return cut and (min(cut[0], len(text)), cut[1])


def _all_quoted(rows: list[list[str]]) -> bytes:
    """Write rows as CSV. Where no cell has a quote, joining is several times as fast."""
    joined = ('"' + '"\n"'.join(map('","'.join, rows)) + '"\n').encode()
    quotes = np.count_nonzero(np.frombuffer(joined, np.uint8) == ord('"'))
    if quotes == 2 * sum(map(len, rows)):
        return joined
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue().encode()


def _with_line_end(text: bytes) -> bytes:
    return text if text.endswith((b"\n", b"\r")) else text + b"\n"


def _quote_byte(dialect: Dialect) -> int:
    return ord(dialect.quote) if dialect.quote else -1


def _spans(text: Bytes, starts: Indices, ends: Indices) -> Strings:
    return Strings(text, starts, ends, np.zeros(len(starts), dtype=bool))
