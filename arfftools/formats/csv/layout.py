"""Where a table's names and rows are, judged from its first rows."""

import itertools
import re
from dataclasses import dataclass

from arfftools.data.schema import repeated
from arfftools.formats.csv.cells import DATE_LIKE, Spelling
from arfftools.formats.csv.dialect import NO_QUOTES, SINGLE_QUOTES, Row, opens_single_quote
from arfftools.formats.request import Request
from arfftools.support import limits
from arfftools.support.errors import DataError, counted, quoted, warn

SAMPLE_ROWS = 200

# What pandas and readr call a column without a name, once they have read it.
_INDEX_NAME = re.compile(r"|Unnamed: 0(\.\d+)?|\.\.\.1")
# Orange and some databases put each column's type below its name, and Orange then its role.
_TYPE = re.compile(r"discrete|continuous|string|text|time|numeric|nominal|float|int(eger)?|[dcst]?")
_ROLE = re.compile(r"class|meta|ignore|weight|[cmiw]?")
_NO_HEADER = ("if it is data", "--no-header")
_HEADER = ("if these are the names", "--header")


@dataclass(frozen=True)
class Layout:
    names: list[str]
    header: Row | None
    first_rows: list[Row]  # of data
    first_line: int  # no row of data starts above this
    least_cells: int  # a row may leave out the columns after these
    unnamed: frozenset[int] = frozenset()  # the columns to drop if they turn out empty
    row_names: range = range(0)  # the columns that look like a frame's index

    def fitted(self, row: Row, request: Request) -> list[str]:
        """A row's cells, one for each column."""
        width, cells = len(self.names), row.cells
        if self.header and cells == self.header.cells and width > 1:
            advice = request.advice(("if both are data", "--no-header"))
            cause = f"the header is repeated among the rows, so delete it there; {advice}"
            raise DataError(cause, line=row.line)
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


def find_layout(request: Request, rows: list[Row], may_lack_corner: bool = True) -> Layout:
    """`may_lack_corner` if a header that is one name short may be R's, above row names."""
    if not rows:
        raise DataError("the input is empty", line=1)
    first, spelling, skipped = rows[0], Spelling.asked_by(request), request.csv.skip_rows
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
        return Layout(names, None, body, first_line, least, frozenset(range(least, width)))
    given = _header_cells(request, spelling, header, body, may_lack_corner)
    names = [spelling.text(name) or f"column{column + 1}" for column, name in enumerate(given)]
    if request.csv.header is None and not (request.like and request.like.positions.keys() & names):
        _mind_missing_header(request, spelling, Row(header.line, given), body)
    _warn_of_type_rows(request, body)
    if len(set(names)) < len(names):
        cause = f"the column name {quoted(repeated(names))} is used twice, so rename one"
        advice = request.advice(("if this row is data", "--no-header"))
        raise DataError(f"{cause}; {advice}", line=header.line)
    unnamed = frozenset(column for column, name in enumerate(given) if not name)
    index_columns = len(list(itertools.takewhile(_INDEX_NAME.fullmatch, given[:-1])))
    return Layout(names, header, body, first_line, len(names), unnamed, range(index_columns))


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
    request: Request, spelling: Spelling, header: Row, body: list[Row], may_lack_corner: bool
) -> list[str]:
    """A name for each column, empty where there is none. A title in its place is refused."""
    cells = [cell.strip() for cell in header.cells]
    named = filled_width(cells)
    wider = [row for row in body if filled_width(row.cells) > named]
    narrower = [row for row in body if len(row.cells) < named]
    if 2 * len(wider) > len(body):
        real = max(wider, key=lambda row: filled_width(row.cells))
        width = filled_width(real.cells)
        if named > 1 and not _heads_numbers(spelling, body[0], body[1:]):
            if width <= len(cells) and 2 * named > width:
                warn(
                    f"{request.name}: line {header.line}: the last column has values but no name; "
                    "if a cell has the delimiter in it, it needs quotes"
                )
                return cells[:width]
            if may_lack_corner and width == len(cells) + 1 and _has_row_names(spelling, body):
                return ["", *cells]
    elif len(narrower) > 1 and 2 * len(narrower) > len(body):
        real = next(row for row in body if len(row.cells) == len(narrower[-1].cells))
    else:
        return cells[:named]
    cause = (
        f"the header has {counted(named, 'name')}, but line {real.line} has "
        f"{counted(filled_width(real.cells), 'cell')}"
    )
    if any(map(spelling.is_word, real.cells)) and not _is_like_the_rest(spelling, real, body):
        advice = request.advice(("if a title stands above it", f"--skip-lines {real.line - 1}"))
    else:
        options = f"--skip-lines {body[0].line - 1} --no-header"
        advice = request.advice(("to read the rows without names", options))
    raise DataError(f"{cause}; {advice}", line=header.line)


def _columns_below(row: Row, below: list[Row]) -> list[tuple[str, tuple[str, ...]]]:
    """Each of the row's cells with the cells under it."""
    even = [other.cells for other in below if len(other.cells) >= filled_width(row.cells)]
    return list(zip(row.cells, zip(*even, strict=False), strict=False))


def _kind(spelling: Spelling, cell: str) -> str | None:
    if spelling.is_missing(cell, True):
        return None
    if DATE_LIKE.fullmatch(cell.strip()):
        return "date"
    return "word" if spelling.is_word(cell) else "number"


def _measure(spelling: Spelling, cells: tuple[str, ...]) -> str | None:
    """number or date, if that is what all the known cells are."""
    found = None
    for kind in filter(None, (_kind(spelling, cell) for cell in cells)):
        if kind == "word" or found not in (None, kind):
            return None
        found = kind
    return found


def _heads_numbers(spelling: Spelling, row: Row, below: list[Row]) -> bool:
    """Does a column of numbers or dates have something else at its top, as in a header?"""
    for top, cells in _columns_below(row, below):
        measure = _measure(spelling, cells)
        if measure and _kind(spelling, top) not in (None, measure):
            return True
    return False


def _cells_like_data(spelling: Spelling, row: Row, below: list[Row]) -> list[str]:
    """The row's cells that recur in their columns, or are numbers or dates like those below."""
    others = [other for other in below if other.cells != row.cells] or below
    if _heads_numbers(spelling, row, others):
        return []
    return [
        top
        for top, cells in _columns_below(row, others)
        if _kind(spelling, top) and (top in cells or _measure(spelling, cells))
    ]


def _is_like_the_rest(spelling: Spelling, row: Row, body: list[Row]) -> bool:
    below = [other for other in body if other.line > row.line]
    return 2 * len(_cells_like_data(spelling, row, below)) > len(row.cells)


def _has_row_names(spelling: Spelling, body: list[Row]) -> bool:
    firsts = [row.cells[0].strip() for row in body]
    is_one_kind = all(map(str.isdecimal, firsts)) or all(map(spelling.is_word, firsts))
    return is_one_kind and len(set(firsts)) == len(firsts)


def _warn_of_type_rows(request: Request, body: list[Row]) -> None:
    if len(body) < 3 or request.csv.skip_rows or request.csv.header:
        return
    types, roles, third = ([cell.strip().lower() for cell in row.cells] for row in body[:3])
    if not all(map(_TYPE.fullmatch, types)) or all(map(_TYPE.fullmatch, third)):
        return
    has_roles = all(map(_ROLE.fullmatch, roles))
    words = [cell for cell in types + roles * has_roles if len(cell) > 1]
    if len(words) > 1 or (words and has_roles):
        skip = ("if so", f"--skip-rows {1 + has_roles}")
        advice = request.advice(skip, ("if it is data", "--header"))
        warn(f"{request.name}: line {body[0].line} seems to give the columns' types; {advice}")


def _mind_missing_header(request: Request, spelling: Spelling, row: Row, body: list[Row]) -> None:
    numbers = [cell for cell in row.cells if spelling.number(cell) is not None]
    advice = request.advice(_NO_HEADER, _HEADER)
    if 2 * len(numbers) >= len(row.cells):
        cause = f"the first row holds numbers such as {quoted(numbers[0])}; {advice}"
        raise DataError(cause, line=row.line)
    if alike := _cells_like_data(spelling, row, body):
        cause = f"the first row's {quoted(alike[0])} is like the cells below it; {advice}"
        if 2 * len(alike) > len(row.cells):
            raise DataError(cause, line=row.line)
        warn(str(DataError(cause, request.name, row.line)))
