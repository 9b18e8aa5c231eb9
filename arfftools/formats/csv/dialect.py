"""How a file's lines are cut into cells, and finding that out from its first lines."""

import csv
import re
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from arfftools.formats import files
from arfftools.formats.csv.cells import CellParser, unguard
from arfftools.formats.request import ReadRequest
from arfftools.support import limits
from arfftools.support.errors import DataError, OptionError, note, quoted, shell_word

NO_QUOTES = ("if quotes are part of the text", "--quote none")
SINGLE_QUOTES = ("if single quotes enclose the cells", '--quote "\'"')

_DELIMITERS = ("\t", ";", ",")
_DELIMITER_WORDS = {"tab": "\t", r"\t": "\t", "space": " "}
_SAMPLE_ROWS = 50
_SMALLEST_GRID = 3  # fewer rows, or words in each, may be alike in length by chance
_SINGLE_QUOTED = re.compile(r"'(?>(?:\\.|[^'\\])*)'")
_WEKA_ESCAPE = re.compile(r"""\\(['"\\%ntr])""")
_UNESCAPED = {"'": "''", "n": "\n", "t": "\t", "r": "\r"}
_FIELD_LIMIT_LOCK = threading.Lock()


class Row(NamedTuple):
    line: int
    cells: list[str]


class SplitRows(NamedTuple):
    """The rows of some lines, up to the first fault in their quotes."""

    rows: list[Row]  # without the blank ones
    open_line: int | None = None  # where a row starts whose quote the lines did not close
    bad_line: int | None = None  # where a row starts that has text after a closing quote


@dataclass(frozen=True)
class Dialect:
    """A space as the delimiter stands for any run of spaces and tabs."""

    delimiter: str = ","
    quote: str | None = '"'

    def split(self, lines: Iterable[str], first_line: int, most: int | None = None) -> SplitRows:
        """Rows up to the first fault, by Python's csv module: slower than Arrow, but forgiving."""
        has_ended = False

        def fed() -> Iterator[str]:
            nonlocal has_ended
            yield from map(self._prepared, lines)
            has_ended = True

        reader = csv.reader(
            fed(),
            delimiter=self.delimiter,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        rows: list[Row] = []
        line = first_line
        try:
            with _long_fields():
                for cells in reader:
                    if any(map(str.strip, cells)):
                        rows.append(Row(line, cells))
                    if len(rows) == most:
                        break
                    line = first_line + reader.line_num
        except csv.Error:
            return SplitRows(rows, open_line=line) if has_ended else SplitRows(rows, bad_line=line)
        return SplitRows(rows)

    def _prepared(self, line: str) -> str:
        if self.delimiter == " ":
            line = line.replace("\t", " ").rstrip() + "\n"
        if self.quote == "'" and "\\" in line:
            line = _SINGLE_QUOTED.sub(lambda cell: _WEKA_ESCAPE.sub(_unescape, cell[0]), line)
        return line


def unbalanced(request: ReadRequest, line: int) -> DataError:
    cause = 'the quotes are unbalanced; inside quotes, a quote is written twice, as ""'
    return request.error(cause, line, NO_QUOTES)


def find_dialect(
    request: ReadRequest, lines: list[str], first_line: int, hint: str | None
) -> Dialect:
    """What the options say, and for the rest what the first lines show."""
    given = request.csv.quote
    if given not in (None, "none") and (len(given) != 1 or given.isspace()):
        raise OptionError(f"--quote takes one character or the word none, not {quoted(given)}")
    dialect = Dialect(quote=None if given == "none" else given or '"')
    if named := request.csv.delimiter or hint:
        delimiter = _DELIMITER_WORDS.get(named, named)
        if len(delimiter) != 1 or delimiter in (dialect.quote, "\r", "\n"):
            raise OptionError(
                f"--delimiter takes one character, or the word tab or space, not {quoted(named)}"
            )
    else:
        delimiter = _find_delimiter(request, dialect, lines, first_line)
    dialect = replace(dialect, delimiter=delimiter)
    if given is None:
        _check_single_quotes(request, dialect, lines, first_line)
    return dialect


def _find_delimiter(
    request: ReadRequest, dialect: Dialect, lines: list[str], first_line: int
) -> str:
    """The delimiter that cuts the most of the first rows into one number of columns."""
    scores = {d: _evenness(replace(dialect, delimiter=d), lines) for d in _DELIMITERS}
    if not any(count for count, _ in scores.values()):  # perhaps a stray quote hides it
        scores = {d: _evenness(Dialect(d, None), lines[:1]) for d in _DELIMITERS}
        if not dialect.split(lines, first_line, _SAMPLE_ROWS).bad_line:
            scores = dict.fromkeys(_DELIMITERS, (0, False))
    count, fits_header = max(scores.values())
    is_most = 2 * count > min(len(lines), _SAMPLE_ROWS)
    if not fits_header:
        other = _other_delimiter(dialect, lines, is_most)
        if other:
            choices = ("if so", f"--delimiter {other}"), ("if not", "--delimiter ','")
            raise request.error(f"the columns seem to be cut by {other}", first_line, *choices)
        if not is_most:
            return "\t" if _is_tsv(request) else ","
    winners = [d for d in _DELIMITERS if scores[d] == (count, fits_header)]
    if len(winners) > 1 and not (_is_tsv(request) and "\t" in winners):
        words = ["tab" if d == "\t" else shell_word(d) for d in winners]
        ways = [(f"for {word}", f"--delimiter {word}") for word in words]
        raise request.error(f"the delimiter could be {' or '.join(words)}", first_line, *ways)
    if winners[0] != ("\t" if _is_tsv(request) else ","):
        note(f"the delimiter is {winners[0]!r}")
    return winners[0]


def _is_tsv(request: ReadRequest) -> bool:
    return request.format == "tsv" or files.extension(request.source) == ".tsv"


def _evenness(dialect: Dialect, lines: list[str]) -> tuple[int, bool]:
    """How many rows have the usual number of cells, and whether the first is one of them."""
    widths = [len(row.cells) for row in dialect.split(lines, 1, _SAMPLE_ROWS).rows]
    usual = Counter(width for width in widths if width > 1).most_common(1)
    # Decimal commas cut the rows evenly too, but not the header.
    return (usual[0][1], usual[0][0] == widths[0]) if usual else (0, False)


def _other_delimiter(dialect: Dialect, lines: list[str], has_rival: bool) -> str | None:
    """A delimiter that is never taken unasked, since it is as likely to be text."""
    rows = replace(dialect, delimiter=" ").split(lines, 1, _SAMPLE_ROWS).rows
    if not has_rival and rows and "|" in lines[rows[0].line - 1]:
        return "'|'"
    if len(rows) < 2 or len(rows[-1].cells) < 2:
        return None
    width = len(rows[-1].cells)
    even = [row for row in rows if len(row.cells) == width]
    if has_rival and (len(even) < len(rows) or any(c.endswith((",", ";")) for c in rows[-1].cells)):
        return None
    is_lined_up = 2 * sum("  " in lines[row.line - 1].strip() for row in even) > len(rows)
    # R writes no name above its row names.
    is_even = all(len(row.cells) == width for row in rows[1:]) and (
        len(rows[0].cells) == width or lines[rows[-1].line - 1].startswith('"')
    )
    has_numbers = any(
        not any(map(CellParser().is_word, column))
        for column in zip(*(row.cells for row in even[1:] or even), strict=True)
    )
    is_grid = min(width, len(rows)) >= _SMALLEST_GRID
    return "space" if is_lined_up or (is_even and (has_numbers or is_grid)) else None


def _check_single_quotes(
    request: ReadRequest, dialect: Dialect, lines: list[str], first: int
) -> None:
    """Weka and OpenML put single quotes around cells, which by default are part of the text."""
    bare = re.compile(f"(^|{re.escape(dialect.delimiter)}) *'")  # and not inside double quotes
    start = next((n for n, line in enumerate(lines) if "'" in line and bare.search(line)), None)
    if start is None:
        return
    rows = dialect.split(lines, first, start + _SAMPLE_ROWS).rows
    suspects = (row for row in rows if bare.search(lines[row.line - first]))
    opening = [
        (line, cell) for line, cells in suspects for cell in cells if opens_single_quote(cell)
    ]
    if not opening:
        return
    single = replace(dialect, quote="'").split(lines, first, start + _SAMPLE_ROWS)
    if single.open_line or single.bad_line or len(single.rows) != len(rows):
        return
    line, cell = opening[0]
    cause = f"{quoted(cell)} starts with a single quote"
    if len({len(row.cells) for row in rows}) > len({len(row.cells) for row in single.rows}):
        raise request.error(cause, line, SINGLE_QUOTES)
    request.warn(cause, line, SINGLE_QUOTES, ("if they are part of the text", "--quote '\"'"))


def opens_single_quote(cell: str) -> bool:
    return cell.startswith("'") and (unguard(cell) == cell or cell.endswith("'"))


def _unescape(escape: re.Match[str]) -> str:
    return _UNESCAPED.get(escape[1], escape[1])


@contextmanager
def _long_fields() -> Iterator[None]:
    """The csv module has one limit for the whole process, so it is put back at once."""
    with _FIELD_LIMIT_LOCK:
        before = csv.field_size_limit(limits.MAX_LINE_BYTES)
        try:
            yield
        finally:
            csv.field_size_limit(before)
