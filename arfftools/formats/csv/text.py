"""A CSV file as a table: its text is cut between rows, and Arrow cuts each chunk into cells.

Arrow takes text after a closing quote, and a quote left open, without complaint. So it gets only
chunks whose quotes are all in their proper places. Python's csv module gets the rest.
"""

import io
import re
from collections.abc import Iterator

import numpy as np

from arfftools.formats import files
from arfftools.formats.csv.dialect import NO_QUOTES, Dialect, Row, find_dialect, unbalanced
from arfftools.formats.csv.layout import SAMPLE_ROWS, TableLayout, find_layout, has_line_break
from arfftools.formats.csv.table import RegularText, RowChunk, TextTable
from arfftools.formats.first_pass import Spool
from arfftools.formats.lines import count_lines, numbered, whole_lines
from arfftools.formats.request import ReadRequest
from arfftools.support import limits

CHUNK_BYTES = 2**20

_EXCEL_HINT = re.compile(r"sep=(.)\s*")
_FEWEST_SAMPLE_ROWS = 4
_SMALL_BYTES = 2**15


class RereadableText:
    """A source's text, which can be read many times: a pipe's is kept in a temporary file."""

    def __init__(self, source: files.Location) -> None:
        self._source = source
        self._copy: Spool | None = None
        if not files.can_reread(source):
            self._copy = Spool(chunk for _, chunk in self.chunks())

    def chunks(self, first_line: int = 1) -> Iterator[tuple[int, bytes]]:
        """Runs of whole lines from this line on, each with the number of its first."""
        runs = self._copy or whole_lines(files.utf8_chunks(self._source, CHUNK_BYTES))
        for line, chunk in numbered(runs):
            if line < first_line:
                chunk = b"".join(chunk.splitlines(keepends=True)[first_line - line :])
            if chunk:
                yield max(line, first_line), chunk


def text_lines(chunk: bytes) -> list[str]:
    return list(io.StringIO(chunk.decode(), newline=""))


def csv_table(request: ReadRequest) -> TextTable:
    text = RereadableText(request.source)
    first_line = request.csv.skip_lines + 1
    chunks = text.chunks(first_line)
    lines = text_lines(next(chunks, (0, b""))[1])
    hint = _EXCEL_HINT.fullmatch(lines[0]) if lines else None
    if hint:
        lines, first_line = lines[1:], first_line + 1
    fewest = _FEWEST_SAMPLE_ROWS + request.csv.skip_rows
    while len(lines) < fewest and (more := next(chunks, None)):
        lines += text_lines(more[1])
    dialect = find_dialect(request, lines, first_line, hint[1] if hint else None)
    while True:
        head = dialect.split(lines, first_line, SAMPLE_ROWS + request.csv.skip_rows)
        if len(head.rows) >= fewest or head.bad_line or not (more := next(chunks, None)):
            break
        lines += text_lines(more[1])
        if sum(map(len, lines)) > limits.MAX_HEADER_BYTES:
            break
    if (faulty := head.bad_line or head.open_line) and len(head.rows) < fewest:
        raise unbalanced(request, faulty)
    # Where commas separate the cells, a name too few may as well mean a decimal comma in each row.
    is_like_r = dialect.delimiter != "," or _are_numbered_or_quoted(head.rows, lines, first_line)
    layout = find_layout(request, head.rows, may_lack_corner=is_like_r)
    header_text = lines[layout.header.line - first_line].strip() if layout.header else ""
    reader = _ChunkReader(request, text, dialect, layout, header_text.encode())
    return TextTable(request, layout, reader.chunks, dialect.delimiter)


def _are_numbered_or_quoted(rows: list[Row], lines: list[str], first_line: int) -> bool:
    return all(
        row.cells[0] == str(number) or lines[row.line - first_line].startswith('"')
        for number, row in enumerate(rows[1:], start=1)
    )


class _ChunkReader:
    """Cuts a file's text between rows into chunks, which Arrow or the csv module then split."""

    def __init__(
        self,
        request: ReadRequest,
        text: RereadableText,
        dialect: Dialect,
        layout: TableLayout,
        header_text: bytes,
    ) -> None:
        self._request, self._text, self._layout = request, text, layout
        self._dialect = dialect
        self._header_text = header_text if len(layout.names) > 1 else b""
        self._may_have_stray_quote = request.csv.quote is None and len(layout.names) > 1
        # Spreadsheets end each row with the same number of empty cells.
        self._span = max([len(layout.names), *(len(row.cells) for row in layout.first_rows[:1])])
        delimiter = dialect.delimiter
        self._suits_arrow = (
            delimiter.isascii() and delimiter != " " and dialect.quote in ('"', None)
        )

    def chunks(self) -> Iterator[RowChunk]:
        line, text, awaited = 0, b"", 0
        for start, more in self._text.chunks(self._layout.first_line):
            line, text = (line, text + more) if text else (start, more)
            if len(text) < awaited:
                continue
            chunk, text, line = self._cut(text, line)
            yield chunk
            if len(text) > limits.MAX_LINE_BYTES:
                raise unbalanced(self._request, line)
            awaited = 2 * len(text)  # or a very long cell would be gone over for each chunk
        if text:
            chunk, text, line = self._cut(text, line)
            yield chunk
            if text:
                raise unbalanced(self._request, line)

    def _cut(self, text: bytes, line: int) -> tuple[RowChunk, bytes, int]:
        """The whole rows; then the text and line of a last row whose quote is still open."""
        found = _regular_rows(text, self._dialect) if self._suits_arrow else None
        if found:
            end, has_breaks = found
            chunk, rest = self._regular_chunk(text[:end], line), text[end:]
            open_line = line + count_lines(text[:end]) if rest else None
        else:
            lines = text_lines(text)
            rows, open_line, bad_line = self._dialect.split(lines, line)
            if bad_line:
                raise unbalanced(self._request, bad_line)
            chunk, has_breaks = RowChunk(rows.copy, is_small=len(text) < _SMALL_BYTES), b'"' in text
            rest = "".join(lines[open_line - line :]).encode() if open_line else b""
        if has_breaks and self._may_have_stray_quote:
            self._check_stray_quote([row for row in chunk.rows() if has_line_break(row)])
        return chunk, rest, open_line or line

    def _check_stray_quote(self, long_rows: list[Row]) -> None:
        """Two stray quotes make one cell of all between them. Then each line looks like a row."""
        if not long_rows:
            return
        self._may_have_stray_quote = False
        delimiter = self._dialect.delimiter
        texts = (delimiter.join(row.cells) for row in long_rows)
        lines = (line for text in texts for line in re.split(r"[\r\n]+", text))
        if all(line.count(delimiter) == self._span - 1 for line in lines):
            choices = NO_QUOTES, ("if they are one cell", "--quote '\"'")
            cause = "a quote makes one cell of several lines that look like rows"
            self._request.warn(cause, long_rows[0].line, *choices)

    def _regular_chunk(self, text: bytes, line: int) -> RowChunk:
        has_header = self._header_text and self._header_text in text
        return RowChunk(
            lambda: self._dialect.split(text_lines(text), line).rows,
            None if has_header else RegularText(text, self._dialect, self._span),
            is_small=len(text) < _SMALL_BYTES,
        )


def _regular_rows(text: bytes, dialect: Dialect) -> tuple[int, bool] | None:
    """Where the last whole row ends, and whether any cell holds a line end.

    None unless each quote opens a cell, closes one, or is doubled. A quoted cell that starts with
    a space is left out too, so that spaces after a delimiter can all be stripped.
    """
    if dialect.quote is None or b'"' not in text:
        return len(text), False
    codes = np.frombuffer(b"\n" + text + b"\n", np.uint8)
    places = np.flatnonzero(codes <= ord('"'))  # one pass finds the quotes and the line ends
    found = codes[places]
    quotes = places[found == ord('"')]
    opening, closing = quotes[::2], quotes[1::2]
    is_edge = np.zeros(256, dtype=bool)
    is_edge[list(b'\r\n"' + dialect.delimiter.encode())] = True
    if not (is_edge[codes[opening - 1]].all() and is_edge[codes[closing + 1]].all()):
        return None
    if ((codes[opening + 1] == ord(" ")) & (codes[opening - 1] != ord('"'))).any():
        return None
    breaks = places[(found == ord("\n")) | (found == ord("\r"))]
    is_quoted = np.searchsorted(quotes, breaks) % 2 == 1
    return min(int(breaks[~is_quoted][-1]), len(text)), bool(is_quoted.any())
