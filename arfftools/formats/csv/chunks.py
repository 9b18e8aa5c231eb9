"""Cutting a CSV file's text between rows, into chunks that can be split on any thread.

The splitter gets the chunks whose quotes are all in their proper places. Python's csv module gets
the rest.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from arfftools.formats import files
from arfftools.formats.csv.dialect import (
    DOUBLE_QUOTES,
    NO_QUOTES,
    SINGLE_QUOTES,
    Dialect,
    text_lines,
)
from arfftools.formats.csv.layout import TableLayout
from arfftools.formats.csv.splitting import find_last_row_end
from arfftools.formats.csv.table import RegularText, RowChunk
from arfftools.formats.first_pass import Spool
from arfftools.formats.lines import count_lines, numbered, whole_lines
from arfftools.formats.request import ReadRequest
from arfftools.support import limits
from arfftools.support.errors import DataError

CHUNK_BYTES = 2**20


class RereadableText:
    """A source's text, which can be read many times: a pipe's is kept in a temporary file."""

    def __init__(self, source: files.Location) -> None:
        self._source = source
        self._copy: Spool | None = None
        if not files.can_reread(source):
            self._copy = Spool(chunk for _, chunk in self.chunks())

    def chunks(self, first_line: int = 1) -> Iterator[tuple[int, bytes]]:
        """Give runs of whole lines from this line on, each with the number of its first."""
        runs = self._copy or whole_lines(files.utf8_chunks(self._source, CHUNK_BYTES))
        for line, chunk in numbered(runs):
            if line < first_line:
                chunk = b"".join(chunk.splitlines(keepends=True)[first_line - line :])
            if chunk:
                yield max(line, first_line), chunk


class _Cut(NamedTuple):
    """The whole rows of a text, and a last row whose quote is still open."""

    chunk: RowChunk
    rest: bytes
    rest_line: int


class ChunkReader:
    """Cuts a file's text between rows into chunks, for the splitter or the csv module."""

    def __init__(
        self, request: ReadRequest, text: RereadableText, dialect: Dialect, layout: TableLayout
    ) -> None:
        self._request = request
        self._text = text
        self._dialect = dialect
        self._first_line = layout.first_line
        width = len(layout.names)
        self._may_have_stray_quote = request.csv.quote is None and width > 1
        # Spreadsheets end each row with the same number of empty cells.
        self._span = max(width, len(layout.first_rows[0].cells)) if layout.first_rows else width

    def chunks(self) -> Iterator[RowChunk]:
        text = b""
        line = 0
        awaited_bytes = 0
        for next_line, next_text in self._text.chunks(self._first_line):
            if not text:
                line = next_line
            text += next_text
            if len(text) < awaited_bytes:
                continue
            chunk, text, line = self._cut(text, line)
            yield chunk
            if len(text) > limits.MAX_LINE_BYTES:
                raise unbalanced(self._request, line)
            awaited_bytes = 2 * len(text)  # or a very long cell would be gone over for each chunk
        if text:
            chunk, text, line = self._cut(text, line)
            yield chunk
            if text:
                raise unbalanced(self._request, line)

    def _cut(self, text: bytes, line: int) -> _Cut:
        regular = find_last_row_end(text, self._dialect)
        if regular:
            end, may_have_breaks = regular
            rest = text[end:]
            rest_line = line + count_lines(text[:end]) if rest else line
            cut = _Cut(self._regular_chunk(text[:end], line, may_have_breaks), rest, rest_line)
        else:
            may_have_breaks = (self._dialect.quote or '"').encode() in text
            cut = self._cut_irregular(text, line)
        if may_have_breaks and self._may_have_stray_quote:
            self._refuse_stray_quote(cut.chunk)
        return cut

    def _cut_irregular(self, text: bytes, line: int) -> _Cut:
        lines = text_lines(text)
        rows, open_line, bad_line = self._dialect.split(lines, line)
        if bad_line:
            raise unbalanced(self._request, bad_line)
        chunk = RowChunk(rows.copy)
        if open_line is None:
            return _Cut(chunk, b"", line)
        return _Cut(chunk, "".join(lines[open_line - line :]).encode(), open_line)

    def _refuse_stray_quote(self, chunk: RowChunk) -> None:
        """Refuse cells of several lines that each look like a row, as between two stray quotes.

        One such cell that does not shows that the file's writer knew how to quote.
        """
        long_rows = [row for row in chunk.rows() if row.has_line_break]
        if not long_rows:
            return
        delimiter = self._dialect.delimiter
        texts = (delimiter.join(row.cells) for row in long_rows)
        lines = (line for text in texts for line in re.split(r"[\r\n]+", text))
        if all(line.count(delimiter) == self._span - 1 for line in lines):
            option = DOUBLE_QUOTES if self._dialect.quote == '"' else SINGLE_QUOTES[1]
            cause = "a quote makes one cell of several lines that look like rows"
            choices = NO_QUOTES, ("if they are one cell", option)
            raise self._request.error(cause, long_rows[0].line, *choices)
        self._may_have_stray_quote = False

    def _regular_chunk(self, text: bytes, line: int, has_breaks: bool) -> RowChunk:
        return RowChunk(
            lambda: self._dialect.split(text_lines(text), line).rows,
            RegularText(text, self._dialect, has_breaks),
        )


def unbalanced(request: ReadRequest, line: int) -> DataError:
    cause = 'the quotes are unbalanced; inside quotes, a quote is written twice, as ""'
    return request.error(cause, line, NO_QUOTES)
