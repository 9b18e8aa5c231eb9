"""From a CSV file to a rectangle of text cells. Python's csv module does the parsing."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from arfftools.formats import files
from arfftools.formats.lines import LINE_TOO_LONG, NOT_UTF8, whole_lines
from arfftools.support import limits
from arfftools.support.errors import DataError, OptionError, counted, note, quoted

DELIMITERS = ("\t", ";", ",")
_SAMPLE_ROWS = 50
_MEMORY_PER_BYTE = 10  # each cell becomes a Python string
_EXCEL_HINT = re.compile(r"sep=(.)\s*")
_TITLE_FIX = "if a title stands above the header, skip its lines with --skip-lines"


class Table(NamedTuple):
    names: list[str] | None  # None without a header
    columns: list[tuple[str, ...]]
    lines: list[int]  # where each row starts
    header_line: int
    delimiter: str


class _Row(NamedTuple):
    line: int
    cells: list[str]


def delimiter_option(text: str) -> str:
    delimiter = "\t" if text in ("tab", r"\t") else text
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise OptionError(f"--delimiter takes one character or the word tab, not {quoted(text)}")
    return delimiter


def read_table(
    source: files.Location, encoding: str, delimiter: str | None, skip_lines: int, header: bool
) -> Table:
    lines = _lines(source, encoding)
    if len(lines) > skip_lines and (hint := _EXCEL_HINT.fullmatch(lines[skip_lines])):
        delimiter, skip_lines = delimiter or hint[1], skip_lines + 1
    delimiter = delimiter_option(delimiter) if delimiter else _find_delimiter(lines, skip_lines)
    rows = list(_rows(lines, skip_lines, delimiter))
    if not rows:
        raise DataError("the input is empty", line=1)
    first = rows[0]
    if first.cells[0].lower().startswith("@relation"):
        raise DataError("this is ARFF, not CSV; say so with --from arff", line=first.line)
    if header:
        _refuse_title(rows)
    width = _filled_width(first.cells) if header else max(_filled_width(r.cells) for r in rows)
    if width > limits.MAX_ATTRIBUTES:
        raise DataError(f"the columns are past the limit of {limits.MAX_ATTRIBUTES:,}")
    body = rows[1:] if header else rows
    for line, cells in body:
        if len(cells) < width or _filled_width(cells) > width:
            fix = "; a cell with the delimiter in it needs quotes" if len(cells) > width else ""
            count = counted(len(cells), "cell")
            raise DataError(f"the row has {count} for {counted(width, 'column')}{fix}", line=line)
        if header and cells == first.cells and width > 1:
            raise DataError("the header is repeated among the rows; delete it there", line=line)
    columns = list(zip(*(row.cells[:width] for row in body), strict=True)) or [()] * width
    names = [name.strip() for name in first.cells[:width]] if header else None
    return Table(names, columns, [row.line for row in body], first.line, delimiter)


def _lines(source: files.Location, encoding: str) -> list[str]:
    lines: list[str] = []
    size = 0
    for chunk in whole_lines(files.utf8_chunks(source, encoding)):
        if chunk is None:
            raise DataError(LINE_TOO_LONG, line=len(lines) + 1)
        size += len(chunk)
        limits.require_memory(size * _MEMORY_PER_BYTE, "holding the CSV")
        try:
            lines += io.StringIO(chunk.decode(), newline="")
        except UnicodeDecodeError as error:
            line = len(lines) + len(chunk[: error.start + 1].splitlines())
            raise DataError(NOT_UTF8, line=line) from None
    if lines:
        lines[-1] = lines[-1].rstrip("\x1a\0")  # the padding of DOS and of old archives
        if "\0" in lines[0]:
            raise DataError(NOT_UTF8, line=1)
    return lines


def _rows(lines: list[str], skip: int, delimiter: str) -> Iterator[_Row]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_BYTES))
    remaining = itertools.islice(lines, skip, None)
    reader = csv.reader(remaining, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skip + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield _Row(line, cells)
            line = skip + reader.line_num + 1
    except csv.Error as error:
        cause = f'the quotes are unbalanced ({error}); inside quotes, write a quote as ""'
        raise DataError(cause, line=line) from None


def _find_delimiter(lines: list[str], skip: int) -> str:
    """The delimiter that cuts the most of the first rows into one number of columns."""
    scores = {}
    for delimiter in DELIMITERS:
        widths: list[int] = []
        try:
            for row in itertools.islice(_rows(lines, skip, delimiter), _SAMPLE_ROWS):
                widths.append(len(row.cells))
        except DataError:
            pass  # quotes that only another delimiter explains, or a fault to be reported later
        usual = Counter(width for width in widths if width > 1).most_common(1)
        # Decimal commas cut the rows evenly too, but not the header.
        scores[delimiter] = (usual[0][1], usual[0][0] == widths[0]) if usual else (0, False)
    best = max(scores.values())
    winners = [delimiter for delimiter in DELIMITERS if scores[delimiter] == best]
    if not best[0] or not (best[1] or 2 * best[0] > min(len(lines), _SAMPLE_ROWS)):
        if "|" in "".join(lines[skip : skip + 1]):
            raise DataError("the columns seem to be cut by |; say so with --delimiter '|'", line=1)
        return ","
    if len(winners) > 1:
        choices = " or ".join(map(repr, winners))
        raise DataError(f"the delimiter could be {choices}; name it with --delimiter", line=1)
    if winners[0] != ",":
        note(f"the delimiter is {winners[0]!r}")
    return winners[0]


def _filled_width(cells: list[str]) -> int:
    """The number of cells, less the empty ones that spreadsheets add at the end."""
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width


def _refuse_title(rows: list[_Row]) -> None:
    sample = rows[1:_SAMPLE_ROWS]
    named = _filled_width(rows[0].cells)
    wider = [row for row in sample if _filled_width(row.cells) > named]
    if 2 * len(wider) > len(sample):
        widest = max(wider, key=lambda row: _filled_width(row.cells))
        raise DataError(
            f"the header has {counted(named, 'name')}, but line {widest.line} has "
            f"{_filled_width(widest.cells)} cells; {_TITLE_FIX} {widest.line - 1}",
            line=rows[0].line,
        )
