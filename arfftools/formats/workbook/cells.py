"""A sheet's cells, written as CSV would hold them."""

import datetime
import itertools
from operator import length_hint
from typing import Any

from arfftools.data.core.frames import seconds
from arfftools.formats.csv.dialect import Row
from arfftools.formats.request import CsvOptions
from arfftools.formats.workbook.sheet import Sheet, require_text_within_limit


def text_rows(sheet: Sheet, options: CsvOptions) -> list[Row]:
    """List the rows that are not blank, numbered as in the sheet."""
    skipped = max(0, options.skip_lines - sheet.start[0])
    text_columns = []
    length = 0
    for cells in _columns(sheet):  # all that is done to a column finds it in the cache
        length += sum(map(length_hint, cells))  # which is 0 for all but a text
        require_text_within_limit(length)
        texts = _as_text(cells[skipped:], options.decimal_comma)
        text_columns.append(list(map(str.lstrip, texts, itertools.repeat(" "))))
    rows = map(list, zip(*text_columns, strict=True))
    numbered = map(Row._make, enumerate(rows, start=sheet.start[0] + skipped + 1))
    return [row for row in numbered if row.cells[0].strip() or any(map(str.strip, row.cells))]


def without_margin(rows: list[Row]) -> list[Row]:
    """Leave out the blank columns to the left of the table."""
    if any(row.cells[0].strip() for row in rows):
        return rows
    margin = min(map(_first_filled, rows), default=0)
    return [Row(line, cells[margin:]) for line, cells in rows] if margin else rows


def _first_filled(row: Row) -> int:
    return next(column for column, cell in enumerate(row.cells) if cell.strip())


def _columns(sheet: Sheet) -> list[list[Any]]:
    """List the cells by column. A merged cell's value is in each of its rows that is not blank."""
    cells = list(itertools.chain.from_iterable(sheet.rows))
    width = len(sheet.rows[0]) if sheet.rows else 0
    columns = [cells[column::width] for column in range(width)]
    first_row, first_column = sheet.start
    for merged in sheet.merged:
        top = merged.top - first_row
        left = merged.left - first_column
        if top < 0 or not 0 <= left < len(columns):
            continue
        for row in range(top + 1, min(merged.bottom - first_row + 1, len(sheet.rows))):
            if any(cell != "" for cell in sheet.rows[row]):
                columns[left][row] = columns[left][top]
    return columns


def _as_text(column: list[Any], decimal_comma: bool) -> list[str]:
    """Write a column's cells, each different one only once."""
    types = set(map(type, column))
    if types == {str}:
        return column
    distinct = set(column)
    # A moment at midnight comes as a bare date, but a column's dates need one pattern.
    moments = [cell for cell in distinct if isinstance(cell, datetime.datetime)]
    has_time = any(moment.time() != datetime.time() for moment in moments)
    precision = "milliseconds" if any(moment.microsecond for moment in moments) else "seconds"

    def as_text(cell: Any) -> str:
        if isinstance(cell, str):
            return cell
        if isinstance(cell, bool):
            return str(cell).upper()
        if isinstance(cell, datetime.date):
            if not isinstance(cell, datetime.datetime):
                cell = datetime.datetime.combine(cell, datetime.time())
            return str(cell.isoformat(" ", precision) if has_time else cell.date())
        text = repr(cell if isinstance(cell, int | float) else seconds(cell)).removesuffix(".0")
        return text.replace(".", ",") if decimal_comma else text

    if len(types & {int, float, bool}) > 1:  # 1 and True are equal, but written apart
        return list(map(as_text, column))
    texts = {cell: as_text(cell) for cell in distinct}
    if 0 in texts:  # and so are 0 and -0
        return [texts[cell] if cell != 0 else as_text(cell) for cell in column]
    return list(map(texts.__getitem__, column))
