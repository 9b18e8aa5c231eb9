"""Opening a CSV file: its first lines give the dialect and the layout."""

import re
from collections.abc import Iterator

from arfftools.data.core.stream import Stream
from arfftools.formats.csv.chunks import ChunkReader, RereadableText, unbalanced
from arfftools.formats.csv.detection import find_dialect
from arfftools.formats.csv.dialect import Dialect, Row, text_lines
from arfftools.formats.csv.layout import SAMPLE_ROWS, find_layout
from arfftools.formats.csv.table import TextTable
from arfftools.formats.csv.titles import count_comment_lines, count_sure_comments, without_title
from arfftools.formats.csv.typed import typed_stream
from arfftools.formats.request import ReadRequest
from arfftools.support import limits

_EXCEL_HINT = re.compile(r"sep=(.)\s*")
_FEWEST_SAMPLE_ROWS = 4


class _Head:
    """A file's first lines, which grow by a chunk when more are needed."""

    def __init__(self, text: RereadableText, first_line: int) -> None:
        self.lines: list[str] = []
        self.first_line = first_line
        self._chunks: Iterator[tuple[int, bytes]] = text.chunks(first_line)
        self._size = 0

    def grow(self) -> bool:
        """Add a chunk's lines, or give False if there are no more."""
        if self._size > limits.MAX_HEADER_BYTES:
            return False
        _, chunk = next(self._chunks, (0, b""))
        self._size += len(chunk)
        self.lines += text_lines(chunk)
        return bool(chunk)

    def skip(self, count: int) -> None:
        del self.lines[:count]
        self.first_line += count

    def text_of(self, row: Row) -> str:
        """Give the line on which a row starts."""
        return self.lines[row.line - self.first_line]


def open_csv(request: ReadRequest) -> Stream:
    text = RereadableText(request.source)
    head = _Head(text, request.csv.skip_lines + 1)
    dialect = _read_dialect(request, head)
    rows = without_title(request, _first_rows(request, head, dialect))
    # Where commas separate the cells, a name too few may as well mean a decimal comma in each row.
    is_like_r = dialect.delimiter != "," or _are_numbered_or_quoted(rows[1:], head)
    layout = find_layout(request, rows, may_lack_corner=is_like_r)
    reader = ChunkReader(request, text, dialect, layout)
    return typed_stream(TextTable(request, layout, reader.chunks, dialect))


def _read_dialect(request: ReadRequest, head: _Head) -> Dialect:
    """Find the dialect, and move the head past Excel's `sep=` and any comments."""
    while len(head.lines) <= _FEWEST_SAMPLE_ROWS + request.csv.skip_rows and head.grow():
        pass
    hint = _EXCEL_HINT.fullmatch(head.lines[0]) if head.lines else None
    if hint:
        head.skip(1)
    comments = 0 if request.csv.skip_lines else count_comment_lines(head.lines)
    table_lines = head.lines[comments:]
    table_start = head.first_line + comments
    dialect = find_dialect(request, table_lines, table_start, hint[1] if hint else None)
    if comments and (rows := dialect.split(table_lines, table_start, 1).rows):
        head.skip(count_sure_comments(head.lines[:comments], dialect, rows[0]))
    return dialect


def _first_rows(request: ReadRequest, head: _Head, dialect: Dialect) -> list[Row]:
    fewest = _FEWEST_SAMPLE_ROWS + request.csv.skip_rows
    most = SAMPLE_ROWS + request.csv.skip_rows
    while True:
        rows, open_line, bad_line = dialect.split(head.lines, head.first_line, most)
        if len(rows) >= fewest:
            return rows
        if bad_line:
            raise unbalanced(request, bad_line)
        if not head.grow():
            break
    if open_line:
        raise unbalanced(request, open_line)
    return rows


def _are_numbered_or_quoted(body: list[Row], head: _Head) -> bool:
    return all(
        row.cells[0] == str(number) or head.text_of(row).startswith('"')
        for number, row in enumerate(body, start=1)
    )
