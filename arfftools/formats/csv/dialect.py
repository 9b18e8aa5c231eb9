"""How a file's lines are cut into cells."""

import csv
import io
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from arfftools.formats.csv.cells import unguard
from arfftools.support import limits

NO_QUOTES = ("if quotes are part of the text", "--quote none")
SINGLE_QUOTES = ("if single quotes enclose the cells", '--quote "\'"')
DOUBLE_QUOTES = "--quote '\"'"

_SINGLE_QUOTED = re.compile(r"'(?>(?:\\.|[^'\\])*)'")
_WEKA_ESCAPE = re.compile(r"""\\(['"\\%ntr])""")
_UNESCAPED = {"'": "''", "n": "\n", "t": "\t", "r": "\r"}
_FIELD_LIMIT_LOCK = threading.Lock()


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        """List the cells that are not empty, without the spaces around them."""
        return list(filter(None, map(str.strip, self.cells)))

    @property
    def filled_width(self) -> int:
        """Count the cells, less the empty ones that spreadsheets add at the end."""
        width = len(self.cells)
        while width and not self.cells[width - 1].strip():
            width -= 1
        return width

    @property
    def has_line_break(self) -> bool:
        return any("\n" in cell or "\r" in cell for cell in self.cells)

    @property
    def next_line(self) -> int:
        """Give the line after the last that the row takes up in CSV."""
        return self.line + 1 + len(re.findall(r"\r\n?|\n", ",".join(self.cells)))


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
    is_quote_assumed: bool = False  # neither an option nor the first lines showed which it is

    def split(self, lines: Iterable[str], first_line: int, most: int | None = None) -> SplitRows:
        """Split rows with Python's csv module, which is slower than the splitter but forgiving."""
        has_ended = False

        def prepared_lines() -> Iterator[str]:
            nonlocal has_ended
            yield from map(self._prepared, lines)
            has_ended = True

        reader = csv.reader(
            prepared_lines(),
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


def text_lines(chunk: bytes) -> list[str]:
    return list(io.StringIO(chunk.decode(), newline=""))


def opens_single_quote(cell: str) -> bool:
    """Tell a quote from the apostrophe that keeps a spreadsheet from running a formula."""
    return cell.startswith("'") and (unguard(cell) == cell or cell.endswith("'"))


def is_single_quoted(cell: str) -> bool:
    return bool(_SINGLE_QUOTED.fullmatch(cell.strip()))


def _unescape(escape: re.Match[str]) -> str:
    return _UNESCAPED.get(escape[1], escape[1])


@contextmanager
def _long_fields() -> Iterator[None]:
    """Raise the csv module's limit briefly, since it has one for the whole process."""
    with _FIELD_LIMIT_LOCK:
        before = csv.field_size_limit(limits.MAX_LINE_BYTES)
        try:
            yield
        finally:
            csv.field_size_limit(before)
