"""Finding a file's delimiter and quote from its first lines."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from arfftools.formats import files
from arfftools.formats.csv.cells import CellParser
from arfftools.formats.csv.dialect import Dialect, Row, is_single_quoted, opens_single_quote
from arfftools.formats.request import ReadRequest
from arfftools.support.errors import OptionError, quoted, shell_word

_DELIMITERS = ("\t", ";", ",")
_DELIMITER_WORDS = {"tab": "\t", r"\t": "\t", "space": " "}
_SAMPLE_ROWS = 50
_SMALLEST_GRID = 3  # fewer rows, or words in each, may be alike in length by chance


class _Evenness(NamedTuple):
    """How well a delimiter cuts the first rows. The greater is the better."""

    even_rows: int = 0  # that have the usual number of cells
    fits_header: bool = False  # decimal commas cut the rows evenly too, but not the header


def find_dialect(
    request: ReadRequest, lines: list[str], first_line: int, hinted_delimiter: str | None
) -> Dialect:
    """Take what the options say, and for the rest what the first lines show."""
    quote = request.csv.quote
    if quote not in (None, "none") and (len(quote) != 1 or quote.isspace()):
        cause = f"takes one character or the word none, not {quoted(quote)}"
        raise OptionError(cause, option="--quote")
    dialect = Dialect(quote=None if quote == "none" else quote or '"')
    if named := request.csv.delimiter or hinted_delimiter:
        delimiter = _DELIMITER_WORDS.get(named, named)
        if len(delimiter) != 1 or delimiter in (dialect.quote, "\r", "\n"):
            cause = f"takes one character, or the word tab or space, not {quoted(named)}"
            raise OptionError(cause, option="--delimiter")
    else:
        delimiter = _find_delimiter(request, dialect, lines, first_line)
    dialect = replace(dialect, delimiter=delimiter)
    return _with_quote_found(dialect, lines) if quote is None else dialect


def _find_delimiter(
    request: ReadRequest, dialect: Dialect, lines: list[str], first_line: int
) -> str:
    """Find the delimiter that cuts the most of the first rows into one number of columns."""
    scores = {mark: _evenness(replace(dialect, delimiter=mark), lines) for mark in _DELIMITERS}
    is_uncut = not any(score.even_rows for score in scores.values())
    if is_uncut and dialect.split(lines, first_line, _SAMPLE_ROWS).bad_line:
        # A stray quote may hide the delimiter.
        scores = {mark: _evenness(Dialect(mark, None), lines[:1]) for mark in _DELIMITERS}
    best = max(scores.values())
    sampled_lines = sum(not line.isspace() for line in lines[:_SAMPLE_ROWS])
    cuts_most = 2 * best.even_rows > sampled_lines
    is_tsv = request.format == "tsv" or files.extension(request.source) == ".tsv"
    is_cut_by_tabs = cuts_most and scores["\t"] == best
    if not best.fits_header and not is_cut_by_tabs:
        if unusual := _unusual_delimiter(dialect, lines, has_rival=cuts_most):
            choices = ("if so", f"--delimiter {unusual}"), ("if not", "--delimiter ','")
            raise request.error(f"the columns seem to be cut by {unusual}", first_line, *choices)
        if not cuts_most:
            return "\t" if is_tsv else ","
    winners = [mark for mark in _DELIMITERS if scores[mark] == best]
    if len(winners) > 1 and not (is_tsv and "\t" in winners):
        words = ["tab" if mark == "\t" else shell_word(mark) for mark in winners]
        ways = [(f"for {word}", f"--delimiter {word}") for word in words]
        raise request.error(f"the delimiter could be {' or '.join(words)}", first_line, *ways)
    return winners[0]


def _evenness(dialect: Dialect, lines: list[str]) -> _Evenness:
    widths = [len(row.cells) for row in dialect.split(lines, 1, _SAMPLE_ROWS).rows]
    counts = Counter(width for width in widths if width > 1)
    if not counts:
        return _Evenness()
    usual_width, even_rows = counts.most_common(1)[0]
    return _Evenness(even_rows, fits_header=usual_width == widths[0])


def _unusual_delimiter(dialect: Dialect, lines: list[str], has_rival: bool) -> str | None:
    """Name a delimiter that is never taken unasked, since it is as likely to be text."""
    rows = replace(dialect, delimiter=" ").split(lines, 1, _SAMPLE_ROWS).rows
    if not has_rival and rows and "|" in lines[rows[0].line - 1]:
        return "'|'"
    if len(rows) < 2 or len(rows[-1].cells) < 2:
        return None
    width = len(rows[-1].cells)
    even = [row for row in rows if len(row.cells) == width]
    has_spaced_commas = any(cell.endswith((",", ";")) for cell in rows[-1].cells)
    if has_rival and (len(even) < len(rows) or has_spaced_commas):
        return None
    is_lined_up = 2 * sum("  " in lines[row.line - 1].strip() for row in even) > len(rows)
    # R writes no name above its row names.
    fits_header = len(rows[0].cells) == width or lines[rows[-1].line - 1].startswith('"')
    is_even = fits_header and all(len(row.cells) == width for row in rows[1:])
    columns = zip(*(row.cells for row in even[1:] or even), strict=True)
    has_numbers = any(not any(map(CellParser().is_word, column)) for column in columns)
    is_grid = min(width, len(rows)) >= _SMALLEST_GRID
    return "space" if is_lined_up or (is_even and (has_numbers or is_grid)) else None


def _with_quote_found(dialect: Dialect, lines: list[str]) -> Dialect:
    """Take single quotes where they enclose cells, as in what Weka and OpenML write."""
    cell_start = f"(?:^|{re.escape(dialect.delimiter)}) *"
    single_start = re.compile(cell_start + "'")
    double_start = re.compile(cell_start + '"')
    has_double_quotes = any('"' in line and double_start.search(line) for line in lines)
    starts = (n for n, line in enumerate(lines) if "'" in line and single_start.search(line))
    start = next(starts, None)
    if start is None:
        return replace(dialect, is_quote_assumed=not has_double_quotes)

    single_quoted = replace(dialect, quote="'")
    most_rows = start + _SAMPLE_ROWS
    by_double = dialect.split(lines, 1, most_rows).rows
    by_single = single_quoted.split(lines, 1, most_rows)
    if not any(opens_single_quote(cell) for row in by_double for cell in row.cells):
        return dialect
    if by_single.open_line or by_single.bad_line or len(by_single.rows) < len(by_double):
        return dialect
    if _count_widths(by_single.rows) != _count_widths(by_double):
        is_more_even = _count_widths(by_single.rows) < _count_widths(by_double)
        return single_quoted if is_more_even else dialect
    return single_quoted if not has_double_quotes and _are_quotes_regular(by_double) else dialect


def _count_widths(rows: list[Row]) -> int:
    return len({len(row.cells) for row in rows})


def _are_quotes_regular(rows: list[Row]) -> bool:
    """Tell a writer's quotes from a quotation among other texts.

    A writer puts them around all texts with a space, in any column where it uses them.
    """
    body = rows[1:] or rows
    for column in zip(*(row.cells for row in body), strict=False):
        bare = [cell.strip() for cell in column if not is_single_quoted(cell)]
        if len(bare) < len(column) and any(" " in cell or "'" in cell for cell in bare):
            return False
    return any(is_single_quoted(cell) for row in rows for cell in row.cells)
