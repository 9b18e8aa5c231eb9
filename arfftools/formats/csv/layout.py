"""Where a table's names and rows are, judged from its first rows."""

import itertools
import re
from collections import Counter
from dataclasses import dataclass

from arfftools.formats.csv.cells import ALWAYS_MISSING, CellParser, is_dashes
from arfftools.formats.csv.dialect import NO_QUOTES, SINGLE_QUOTES, Row, opens_single_quote
from arfftools.formats.csv.header import Column, TopRow, rows_without_values
from arfftools.formats.request import ReadRequest
from arfftools.support import limits
from arfftools.support.errors import DataError, counted, quoted

SAMPLE_ROWS = 200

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
        """Give a row's cells, one for each column."""
        width = len(self.names)
        cells = row.cells
        if self.header and cells == self.header.cells and width > 1:
            cause = "the header is repeated among the rows, so delete it there"
            raise request.error(cause, row.line, ("if both are data", "--no-header"))
        if len(cells) == width:
            return cells
        if len(cells) >= self.least_cells and row.filled_width <= width:
            return (cells + [""] * (width - len(cells)))[:width]
        cause = f"the row has {counted(len(cells), 'cell')} for {counted(width, 'column')}"
        if row.has_line_break:
            cause += ", and a quote that runs over several lines"
            raise request.error(cause, row.line, NO_QUOTES)
        if len(cells) < width:
            raise request.error(cause, row.line)
        if any(map(opens_single_quote, cells)) and not request.csv.quote:
            raise request.error(cause, row.line, SINGLE_QUOTES)
        raise DataError(cause, line=row.line, advice="a cell with the delimiter in it needs quotes")

    def first_cells(self, column: int) -> list[str]:
        """List the cells of a column in the first rows, less the empty ones."""
        cells = (row.cells[column].strip() for row in self.first_rows if column < len(row.cells))
        return list(filter(None, cells))


def find_layout(request: ReadRequest, rows: list[Row], may_lack_corner: bool = True) -> TableLayout:
    """Find the layout from the first rows. With `may_lack_corner`, R's short header is allowed."""
    if not rows:
        raise DataError("the input is empty", line=1)
    header = rows[0]
    if header.cells[0].lower().startswith("@relation"):
        raise DataError("this is ARFF, not CSV", line=header.line, advice="say so with --from arff")
    if len(header.cells) > limits.MAX_ATTRIBUTES:
        raise DataError(f"the columns are past the limit of {limits.MAX_ATTRIBUTES:,}")
    parser = CellParser.for_request(request)
    if _has_no_header(request, parser, rows):
        return _without_header(request, rows)

    body = rows[1 + request.csv.skip_rows :]
    written = _header_cells(request, parser, header, body, may_lack_corner)
    names = [parser.text(name) or _default_name(column) for column, name in enumerate(written)]
    if request.csv.header is None:
        if not (request.like and request.like.positions.keys() & names):
            _require_names(request, parser, Row(header.line, written), body)
        if not request.csv.skip_rows:
            _refuse_second_header(request, parser, body)
    index_columns = list(itertools.takewhile(_INDEX_NAME.fullmatch, written[:-1]))
    return TableLayout(
        names=_made_distinct(request, names),
        header=header,
        first_rows=body,
        first_line=body[0].line if body else rows[-1].next_line,
        least_cells=len(names),
        unnamed=frozenset(column for column, name in enumerate(written) if not name),
        row_names=range(len(index_columns)),
    )


def _default_name(column: int) -> str:
    return f"column{column + 1}"


def _has_no_header(request: ReadRequest, parser: CellParser, rows: list[Row]) -> bool:
    if request.csv.header is not None:
        return not request.csv.header
    # New data without names may have its columns in another order than the training data.
    if request.csv.skip_rows or (request.like and request.like.names[0] != _default_name(0)):
        return False
    is_as_wide = len(rows) > 1 and len(rows[0].cells) == len(rows[1].cells)
    return is_as_wide and TopRow(parser, rows[0], rows[1:]).can_only_be_data


def _without_header(request: ReadRequest, rows: list[Row]) -> TableLayout:
    body = rows[request.csv.skip_rows :]
    least_cells = max(row.filled_width for row in body or rows)
    width = max(least_cells, min(len(row.cells) for row in body or rows))
    names = list(request.like.names[:width]) if request.like else []
    names += map(_default_name, range(len(names), width))
    first_line = body[0].line if body else rows[-1].next_line
    unnamed = frozenset(range(least_cells, width))
    return TableLayout(names, None, body, first_line, least_cells, unnamed)


def _header_cells(
    request: ReadRequest, parser: CellParser, header: Row, body: list[Row], may_lack_corner: bool
) -> list[str]:
    """Give a name for each column, empty where there is none. Refuse a row that fits no rows."""
    cells = [cell.strip() for cell in header.cells]
    named = header.filled_width
    wider = [row for row in body if row.filled_width > named]
    narrower = [row for row in body if len(row.cells) < named]
    if 2 * len(wider) > len(body):
        misfit = max(wider, key=lambda row: row.filled_width)
        width = misfit.filled_width
        if named > 1 and not TopRow(parser, body[0], body[1:]).heads_numbers:
            if len(misfit.cells) <= len(cells) and 2 * named > width:
                return cells[:width]
            if may_lack_corner and width == len(cells) + 1 and _has_row_names(parser, body):
                return ["", *cells]
    elif len(narrower) > 1 and 2 * len(narrower) > len(body):
        misfit = next(row for row in body if len(row.cells) == len(narrower[-1].cells))
    else:
        return cells[:named]

    cause = (
        f"the header has {counted(named, 'name')}, but line {misfit.line} has "
        f"{counted(misfit.filled_width, 'cell')}"
    )
    below = [row for row in body if row.line > misfit.line]
    has_words = any(map(parser.is_word, misfit.cells))
    if has_words and not TopRow(parser, misfit, below).is_mostly_like_data:
        choice = "if a title stands above it", f"--skip-lines {misfit.line - 1}"
    else:
        choice = "to read the rows without names", f"--skip-lines {body[0].line - 1} --no-header"
    raise request.error(cause, header.line, choice)


def _has_row_names(parser: CellParser, body: list[Row]) -> bool:
    firsts = [row.cells[0].strip() for row in body]
    is_one_kind = all(map(str.isdecimal, firsts)) or all(map(parser.is_word, firsts))
    return is_one_kind and len(set(firsts)) == len(firsts)


def _require_names(request: ReadRequest, parser: CellParser, row: Row, body: list[Row]) -> None:
    """Refuse a first row that may be names and may be data."""
    top = TopRow(parser, row, body)
    if top.can_only_be_names:
        return
    if top.is_mostly_numbers:
        cause = f"the first row holds numbers such as {quoted(top.number_cells[0])}"
    else:
        cause = f"the first row's {quoted(top.cells_like_data[0])} is like the cells below it"
    raise request.error(cause, row.line, *_HEADER_OR_NOT)


def _refuse_second_header(request: ReadRequest, parser: CellParser, body: list[Row]) -> None:
    """Refuse rows below the names that describe the columns.

    Above numbers or dates, such a row draws the error of a cell that does not fit its column.
    """
    if count := _count_type_rows(body):
        cause = "the row seems to give the columns' types"
    elif count := _count_question_rows(parser, body):
        cause = "the row seems to be a second header, such as a survey's questions"
    elif body and _is_rule(body[0]):
        count = 1
        cause = "the row holds only dashes, as a row of units may"
    else:
        return
    choices = ("if so", f"--skip-rows {count}"), ("if it is data", "--header")
    raise request.error(cause, body[0].line, *choices)


def _count_type_rows(body: list[Row]) -> int:
    if len(body) < 3:
        return 0
    types, roles, third = ([cell.strip().lower() for cell in row.cells] for row in body[:3])
    if not all(map(_TYPE.fullmatch, types)) or all(map(_TYPE.fullmatch, third)):
        return 0
    if all(map(_ROLE.fullmatch, roles)):
        return 2 if any(len(cell) > 1 for cell in types + roles) else 0
    return 1 if sum(len(cell) > 1 for cell in types) > 1 else 0


def _count_question_rows(parser: CellParser, body: list[Row]) -> int:
    wordy = rows_without_values(parser, body) or body[:1]
    if len(body) <= len(wordy) or TopRow(parser, body[0], body[1:]).holds_a_value:
        return 0
    columns = TopRow(parser, body[0], body[len(wordy) :]).columns
    headings = sum(map(_has_heading, columns))
    return len(wordy) if headings > 1 or 2 * headings > len(columns) else 0


def _has_heading(column: Column) -> bool:
    """Tell whether the top cell is a question above answers, or longer than every label below."""
    questions = (cell for cell in column.below if cell.endswith("?") and cell != "?")
    if column.top.endswith("?") and column.top != "?" and not any(questions):
        return True
    return column.has_foreign_top and len(column.top) > max(map(len, column.below))


def _is_rule(row: Row) -> bool:
    cells = [cell for cell in row.filled if cell not in ALWAYS_MISSING]
    return len(row.cells) > 1 and bool(cells) and all(map(is_dashes, cells))


def _made_distinct(request: ReadRequest, names: list[str]) -> list[str]:
    """Number the repeats of a name: the second `size` becomes `size_2`."""
    taken = set(names)
    if len(taken) == len(names):
        return names
    uses: Counter[str] = Counter()
    distinct = []
    for name in names:
        uses[name] += 1
        while uses[name] > 1 and f"{name}_{uses[name]}" in taken:
            uses[name] += 1
        distinct.append(f"{name}_{uses[name]}" if uses[name] > 1 else name)
        taken.add(distinct[-1])
    old, new = next(pair for pair in zip(names, distinct, strict=True) if pair[0] != pair[1])
    request.warn(f"the column name {quoted(old)} is repeated, so it becomes {quoted(new)}", None)
    return distinct
