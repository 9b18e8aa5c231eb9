"""Where a table's names and rows are, judged from its first rows."""

import itertools
import re
from dataclasses import dataclass

from arfftools.data.core.schema import repeated
from arfftools.formats.csv.cells import DATE_LIKE, CellParser
from arfftools.formats.csv.dialect import NO_QUOTES, SINGLE_QUOTES, Row, opens_single_quote
from arfftools.formats.request import ReadRequest
from arfftools.support import limits
from arfftools.support.errors import DataError, counted, quoted

SAMPLE_ROWS = 200
COMMENT_STARTS = ("# ", "% ", "// ")

# What pandas and readr call a column without a name, once they have read it.
_INDEX_NAME = re.compile(r"|Unnamed: 0(\.\d+)?|\.\.\.1")
# Orange and some databases put each column's type below its name, and Orange then its role.
_TYPE = re.compile(r"discrete|continuous|string|text|time|numeric|nominal|float|int(eger)?|[dcst]?")
_ROLE = re.compile(r"class|meta|ignore|weight|[cmiw]?")
_HEADER_OR_NOT = ("if it is data", "--no-header"), ("if these are the names", "--header")


@dataclass(frozen=True)
class TableLayout:
    """A table's column names, and where its rows of data start."""

    names: list[str]
    header: Row | None
    first_rows: list[Row]  # of data
    first_line: int  # no row of data starts above this
    least_cells: int  # a row may leave out the columns after these
    unnamed: frozenset[int] = frozenset()  # the columns to drop if they turn out empty
    row_names: range = range(0)  # the columns that look like a frame's index

    def fitted(self, row: Row, request: ReadRequest) -> list[str]:
        """A row's cells, one for each column."""
        width, cells = len(self.names), row.cells
        if self.header and cells == self.header.cells and width > 1:
            cause = "the header is repeated among the rows, so delete it there"
            raise request.error(cause, row.line, ("if both are data", "--no-header"))
        if len(cells) == width:
            return cells
        if len(cells) >= self.least_cells and filled_width(cells) <= width:
            return (cells + [""] * (width - len(cells)))[:width]
        cause = f"the row has {counted(len(cells), 'cell')} for {counted(width, 'column')}"
        if has_line_break(row):
            cause += f", and a quote that runs over several lines; {request.advice(NO_QUOTES)}"
        elif len(cells) > width and any(map(opens_single_quote, cells)) and not request.csv.quote:
            cause += f"; {request.advice(SINGLE_QUOTES)}"
        elif len(cells) > width:
            cause += "; a cell with the delimiter in it needs quotes"
        raise DataError(cause, line=row.line)


def find_layout(request: ReadRequest, rows: list[Row], may_lack_corner: bool = True) -> TableLayout:
    """The layout that the first rows show. With `may_lack_corner`, R's short header is allowed."""
    if not rows:
        raise DataError("the input is empty", line=1)
    first, parser, skipped = rows[0], CellParser.for_request(request), request.csv.skip_rows
    if first.cells[0].lower().startswith("@relation"):
        raise DataError("this is ARFF, not CSV; say so with --from arff", line=first.line)
    if len(first.cells) > limits.MAX_ATTRIBUTES:
        raise DataError(f"the columns are past the limit of {limits.MAX_ATTRIBUTES:,}")
    header = None if request.csv.header is False else first
    start = skipped + 1 if header else skipped
    body = rows[start:]
    first_line = body[0].line if body else rows[-1].line + 1 + _line_breaks(rows[-1])
    if header is None:
        least = max(filled_width(row.cells) for row in body or rows)
        width = max(least, min(len(row.cells) for row in body or rows))
        known = list(request.like.names) if request.like else []
        names = (known + [f"column{column + 1}" for column in range(len(known), width)])[:width]
        return TableLayout(names, None, body, first_line, least, frozenset(range(least, width)))
    given = _header_cells(request, parser, header, body, may_lack_corner)
    names = [parser.text(name) or f"column{column + 1}" for column, name in enumerate(given)]
    if request.csv.header is None and not (request.like and request.like.positions.keys() & names):
        _check_missing_header(request, parser, Row(header.line, given), body)
    _warn_of_type_rows(request, body)
    if len(set(names)) < len(names):
        cause = f"the column name {quoted(repeated(names))} is used twice, so rename one"
        raise request.error(cause, header.line, ("if this row is data", "--no-header"))
    unnamed = frozenset(column for column, name in enumerate(given) if not name)
    index_columns = len(list(itertools.takewhile(_INDEX_NAME.fullmatch, given[:-1])))
    return TableLayout(names, header, body, first_line, len(names), unnamed, range(index_columns))


def filled_width(cells: list[str]) -> int:
    """The number of cells, less the empty ones that spreadsheets add at the end."""
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width


def has_line_break(row: Row) -> bool:
    return any("\n" in cell or "\r" in cell for cell in row.cells)


def _line_breaks(row: Row) -> int:
    return len(re.findall(r"\r\n?|\n", ",".join(row.cells)))


def _header_cells(
    request: ReadRequest, parser: CellParser, header: Row, body: list[Row], may_lack_corner: bool
) -> list[str]:
    """A name for each column, empty where there is none. A title in its place is refused."""
    cells = [cell.strip() for cell in header.cells]
    named = filled_width(cells)
    wider = [row for row in body if filled_width(row.cells) > named]
    narrower = [row for row in body if len(row.cells) < named]
    if 2 * len(wider) > len(body):
        real = max(wider, key=lambda row: filled_width(row.cells))
        width = filled_width(real.cells)
        if named > 1 and not _heads_numbers(parser, body[0], body[1:]):
            if width <= len(cells) and 2 * named > width:
                hint = "if a cell has the delimiter in it, it needs quotes"
                request.warn(f"the last column has values but no name; {hint}", header.line)
                return cells[:width]
            if may_lack_corner and width == len(cells) + 1 and _has_row_names(parser, body):
                return ["", *cells]
    elif len(narrower) > 1 and 2 * len(narrower) > len(body):
        real = next(row for row in body if len(row.cells) == len(narrower[-1].cells))
    else:
        return cells[:named]
    cause = (
        f"the header has {counted(named, 'name')}, but line {real.line} has "
        f"{counted(filled_width(real.cells), 'cell')}"
    )
    if any(map(parser.is_word, real.cells)) and not _is_like_the_rest(parser, real, body):
        choice = "if a title stands above it", f"--skip-lines {real.line - 1}"
    else:
        choice = "to read the rows without names", f"--skip-lines {body[0].line - 1} --no-header"
    raise request.error(cause, header.line, choice)


def _columns_below(row: Row, below: list[Row]) -> list[tuple[str, tuple[str, ...]]]:
    """Each of the row's cells with the cells under it."""
    even = [other.cells for other in below if len(other.cells) >= filled_width(row.cells)]
    return list(zip(row.cells, zip(*even, strict=False), strict=False))


def _kind(parser: CellParser, cell: str) -> str | None:
    if parser.is_missing(cell, True):
        return None
    if DATE_LIKE.fullmatch(cell.strip()):
        return "date"
    return "word" if parser.is_word(cell) else "number"


def _common_kind(parser: CellParser, cells: tuple[str, ...]) -> str | None:
    """The kind, number or date, if all the known cells are that, or else None."""
    found = None
    for kind in filter(None, (_kind(parser, cell) for cell in cells)):
        if kind == "word" or found not in (None, kind):
            return None
        found = kind
    return found


def _heads_numbers(parser: CellParser, row: Row, below: list[Row]) -> bool:
    """Does a column of numbers or dates have something else at its top, as in a header?"""
    for top, cells in _columns_below(row, below):
        kind = _common_kind(parser, cells)
        if kind and _kind(parser, top) not in (None, kind):
            return True
    return False


def _cells_like_data(parser: CellParser, row: Row, below: list[Row]) -> list[str]:
    """The row's cells that recur in their columns, or are numbers or dates like those below."""
    others = [other for other in below if other.cells != row.cells] or below
    if _heads_numbers(parser, row, others):
        return []
    return [
        top
        for top, cells in _columns_below(row, others)
        if _kind(parser, top) and (top in cells or _common_kind(parser, cells))
    ]


def _is_like_the_rest(parser: CellParser, row: Row, body: list[Row]) -> bool:
    below = [other for other in body if other.line > row.line]
    return 2 * len(_cells_like_data(parser, row, below)) > len(row.cells)


def _has_row_names(parser: CellParser, body: list[Row]) -> bool:
    firsts = [row.cells[0].strip() for row in body]
    is_one_kind = all(map(str.isdecimal, firsts)) or all(map(parser.is_word, firsts))
    return is_one_kind and len(set(firsts)) == len(firsts)


def _warn_of_type_rows(request: ReadRequest, body: list[Row]) -> None:
    if len(body) < 3 or request.csv.skip_rows or request.csv.header:
        return
    types, roles, third = ([cell.strip().lower() for cell in row.cells] for row in body[:3])
    if not all(map(_TYPE.fullmatch, types)) or all(map(_TYPE.fullmatch, third)):
        return
    has_roles = all(map(_ROLE.fullmatch, roles))
    words = [cell for cell in types + roles * has_roles if len(cell) > 1]
    if len(words) > 1 or (words and has_roles):
        choices = ("if so", f"--skip-rows {1 + has_roles}"), ("if it is data", "--header")
        request.warn("the row seems to give the columns' types", body[0].line, *choices)


def _check_missing_header(
    request: ReadRequest, parser: CellParser, row: Row, body: list[Row]
) -> None:
    numbers = [cell for cell in row.cells if parser.number(cell) is not None]
    if 2 * len(numbers) >= len(row.cells):
        cause = f"the first row holds numbers such as {quoted(numbers[0])}"
        raise request.error(cause, row.line, *_HEADER_OR_NOT)
    if alike := _cells_like_data(parser, row, body):
        cause = f"the first row's {quoted(alike[0])} is like the cells below it"
        if 2 * len(alike) > len(row.cells):
            raise request.error(cause, row.line, *_HEADER_OR_NOT)
        request.warn(cause, row.line, *_HEADER_OR_NOT)
    elif row.cells[0].startswith(COMMENT_STARTS) and len(body) > 1:
        # Above numbers, the real names draw an error of their own.
        first, below = body[0], body[1:]
        is_data = _cells_like_data(parser, first, below) or not all(
            map(parser.is_word, first.cells)
        )
        if not is_data and not _heads_numbers(parser, first, below):
            skip = "if so", f"--skip-lines {first.line - 1}"
            request.warn("this looks like a comment", row.line, skip, _HEADER_OR_NOT[1])
