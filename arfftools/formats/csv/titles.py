"""What stands above a table's header: comments, a title, or the details of an export."""

import itertools
import re

from arfftools.formats.csv.cells import CellParser
from arfftools.formats.csv.dialect import Dialect, Row
from arfftools.formats.csv.header import TopRow
from arfftools.formats.request import ReadRequest

COMMENT_STARTS = ("# ", "% ", "// ")

_MOST_TITLE_ROWS = 30
_PLAIN_COMMENT = re.compile(r"#[ #\r\n]|% |// ")


def count_comment_lines(lines: list[str]) -> int:
    """Count the first lines that are blank or start as comments do, if others follow them."""
    marked = ("#", *COMMENT_STARTS)
    leading = list(
        itertools.takewhile(lambda line: line.startswith(marked) or line.isspace(), lines)
    )
    comments = [line for line in leading if not line.isspace()]
    if not comments or len(leading) == len(lines):
        return 0
    is_a_name = len(comments) == 1 and not _PLAIN_COMMENT.match(comments[0])  # such as #id
    return 0 if is_a_name else len(leading)


def count_sure_comments(comments: list[str], dialect: Dialect, next_row: Row) -> int:
    """Count the comment lines, less those at their end that are cut like the table's rows."""

    def fits_table(line: str) -> bool:
        rows = dialect.split([line], 1).rows
        if not rows or (rows[0].filled_width == 1 and len(next_row.cells) > 1):
            return False
        is_too_long = rows[0].filled_width > len(next_row.cells)
        return not is_too_long and len(rows[0].cells) >= next_row.filled_width

    fitting = {number for number, line in enumerate(comments) if fits_table(line)}
    comments_are_rows = 0 in fitting and 2 * len(fitting) > len(comments)
    if comments_are_rows:
        return 0
    count = len(comments)
    while count and (count - 1 in fitting or comments[count - 1].isspace()):
        count -= 1
    return count


def without_title(request: ReadRequest, rows: list[Row]) -> list[Row]:
    """Leave out the rows above the header, unless the options say where the table starts."""
    if request.csv.skip_lines or request.csv.header is False:
        return rows
    parser = CellParser.for_request(request)
    skipped = _title_length(parser, rows) or _details_length(parser, rows)
    rows = rows[skipped:]
    return rows if request.csv.header else _without_comments(request, parser, rows)


def _title_length(parser: CellParser, rows: list[Row]) -> int:
    """Count the rows of one cell each that stand above a header."""
    title = list(itertools.takewhile(lambda row: len(row.filled) == 1, rows[:_MOST_TITLE_ROWS]))
    if not title or len(rows) < len(title) + 2:
        return 0
    # pandas writes no name above its index, so a frame of one column starts in the same way.
    if len(title) == 1 and len(title[0].cells) == 2 and not title[0].cells[0].strip():
        return 0
    header, *body = rows[len(title) :]
    names = TopRow(parser, header, body)
    full_rows = sum(len(row.cells) >= header.filled_width for row in body)
    if len(header.filled) == 1 or 2 * full_rows < len(body) or not names.can_only_be_names:
        return 0
    # With none of these signs, it may be a column of texts that have commas in them.
    is_set_apart = header.line > title[-1].next_line or len(title[0].cells) > 2
    return len(title) if is_set_apart or names.heads_numbers or names.heads_labels else 0


def _details_length(parser: CellParser, rows: list[Row]) -> int:
    """Count the short rows, such as `Station,Oslo`, that a blank line parts from a header."""
    for count, row in enumerate(rows[1:_MOST_TITLE_ROWS], start=1):
        is_after_gap = row.line > rows[count - 1].next_line
        if is_after_gap and all(len(above.filled) < len(row.filled) for above in rows[:count]):
            names = TopRow(parser, row, rows[count + 1 :])
            if names.heads_numbers and names.can_only_be_names:
                return count
    return 0


def _without_comments(request: ReadRequest, parser: CellParser, rows: list[Row]) -> list[Row]:
    """Leave out comments that happen to have a cell for each column."""
    comments = list(itertools.takewhile(lambda row: row.cells[0].startswith(COMMENT_STARTS), rows))
    table = rows[len(comments) :]
    if not comments or len(table) < 2:
        return rows
    names = TopRow(parser, table[0], table[1:])
    if names.holds_a_value:
        return rows  # the names are in the comment, as NumPy writes them
    choices = (
        ("if it is one", f"--skip-lines {table[0].line - 1}"),
        ("if it holds the names", "--header"),
    )
    if not names.heads_numbers:
        raise request.error("this looks like a comment", rows[0].line, *choices)
    cause = "this is taken for a comment, though it has a cell for each column"
    request.warn(cause, rows[0].line, *choices)
    return table
