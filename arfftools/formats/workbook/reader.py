"""A sheet's cells are spelled as CSV would hold them, and then read by CSV's rules."""

import datetime
import itertools
from collections.abc import Sequence
from typing import Any

from arfftools.data.stream import Stream
from arfftools.formats import files
from arfftools.formats.csv.cells import Spelling
from arfftools.formats.csv.dialect import Row
from arfftools.formats.csv.layout import SAMPLE_ROWS, find_layout
from arfftools.formats.csv.table import Table, in_parts
from arfftools.formats.csv.typed import typed_stream
from arfftools.formats.request import Request
from arfftools.formats.workbook.size import require_modest_sheet, require_modest_zip
from arfftools.support import limits
from arfftools.support.errors import DataError, OptionError, first_few, quoted, shell_word, warn

_SHEETS_IN_MESSAGE = 8
_LONGEST_WHOLE = 1e15  # a spreadsheet keeps 15 digits


def open_workbook(request: Request) -> Stream:
    rows = _rows(request, _load(request))
    if not request.csv.skip_lines and request.csv.header is not False:
        rows = _without_title(request, rows)
    layout = find_layout(request, rows[: SAMPLE_ROWS + request.csv.skip_rows])
    body = [row for row in rows if row.line >= layout.first_line]
    for column, name in enumerate(layout.names):
        if body and column not in layout.unnamed and not any(row.cells[column] for row in body):
            warn(
                f"{request.name}: column {quoted(name)} is empty; if it holds formulas, "
                "open and save the workbook, so that their values are stored"
            )
    return typed_stream(Table(request, layout, lambda: in_parts(body, len(layout.names))))


def _load(request: Request) -> Any:
    try:
        import python_calamine as calamine
    except ImportError:
        raise OptionError(
            "reading a workbook needs python-calamine: pip install 'arfftools[all]'"
        ) from None
    with files.seekable(request.source, limits.MAX_WORKBOOK_BYTES) as file:
        require_modest_zip(file)
        file.seek(0)
        try:
            book = calamine.CalamineWorkbook.from_filelike(file)
            shown = [
                sheet.name
                for sheet in book.sheets_metadata
                if sheet.visible == calamine.SheetVisibleEnum.Visible
                and sheet.typ == calamine.SheetTypeEnum.WorkSheet
            ]
            if request.sheet is None:
                return _first_sheet(request, book, shown)
            return book.get_sheet_by_name(_sheet_name(str(request.sheet), book.sheet_names))
        except calamine.CalamineError as error:
            cause = f"the workbook cannot be read ({quoted(str(error))})"
            raise DataError(f"{cause}; if it is CSV under another name, say --from csv") from None


def _sheet_name(choice: str, names: list[str]) -> str:
    if choice in names:
        return choice
    if choice.isdecimal() and 1 <= int(choice) <= len(names):
        return names[int(choice) - 1]
    raise OptionError(f"there is no sheet {quoted(choice)}; the workbook has {_listed(names)}")


def _first_sheet(request: Request, book: Any, names: list[str]) -> Any:
    filled = (sheet for sheet in map(book.get_sheet_by_name, names) if sheet.start)
    first, second = next(filled, None), next(filled, None)
    if first is None:
        raise DataError("the workbook is empty")
    if second is not None:
        advice = request.advice(("to read another", f"--sheet {shell_word(second.name)}"))
        cause = f"of the sheets {_listed(names)}, {quoted(first.name)} is read"
        warn(f"{request.name}: {cause}; {advice}")
    return first


def _listed(names: list[str]) -> str:
    return first_few(list(map(quoted, names)), _SHEETS_IN_MESSAGE)


def _rows(request: Request, sheet: Any) -> list[Row]:
    """The rows that are not blank, numbered as in the sheet."""
    if not sheet.start:
        raise DataError(f"the sheet {quoted(sheet.name)} is empty")
    require_modest_sheet(sheet.height, sheet.width)
    skipped = max(0, request.csv.skip_lines - sheet.start[0])
    columns = zip(*sheet.to_python()[skipped:], strict=True)
    spelled = [_spelled(column, request.csv.decimal_comma) for column in columns]
    numbered = enumerate(zip(*spelled, strict=True), start=sheet.start[0] + skipped + 1)
    return _trimmed(
        [Row(line, list(cells)) for line, cells in numbered if any(map(str.strip, cells))]
    )


def _trimmed(rows: list[Row]) -> list[Row]:
    """Without the blank columns to the left of the table."""
    margin = min(
        (next(c for c, cell in enumerate(r.cells) if cell.strip()) for r in rows), default=0
    )
    return [Row(line, cells[margin:]) for line, cells in rows] if margin else rows


def _spelled(column: Sequence[Any], decimal_comma: bool) -> list[str]:
    # A moment at midnight comes as a bare date, but a column's dates need one pattern.
    moments = [cell for cell in column if isinstance(cell, datetime.datetime)]
    has_time = any(moment.time() != datetime.time() for moment in moments)
    precision = "milliseconds" if any(moment.microsecond for moment in moments) else "seconds"

    def spell(cell: Any) -> str:
        if isinstance(cell, str):
            return cell.lstrip(" ")
        if isinstance(cell, bool):
            return str(cell).upper()
        if isinstance(cell, int | float):
            text = repr(cell).removesuffix(".0") if abs(cell) < _LONGEST_WHOLE else f"{cell:.16e}"
            return text.replace(".", ",") if decimal_comma else text
        if isinstance(cell, datetime.date):
            if not isinstance(cell, datetime.datetime):
                cell = datetime.datetime.combine(cell, datetime.time())
            return str(cell.isoformat(" ", precision) if has_time else cell.date())
        return str(cell)

    return list(map(spell, column))


def _without_title(request: Request, rows: list[Row]) -> list[Row]:
    """A title is rows of one cell each, above a row of several words."""

    def filled(row: Row) -> list[str]:
        return [cell for cell in row.cells if cell.strip()]

    title = list(itertools.takewhile(lambda row: len(filled(row)) == 1, rows))
    table = rows[len(title) :]
    if not title or len(table) < 2 or not all(map(Spelling().is_word, filled(table[0]))):
        return rows
    # pandas writes no name above its index, so a frame of one column starts in the same way.
    if len(title) == 1 and len(rows[0].cells) == 2 and not rows[0].cells[0].strip():
        return rows
    advice = request.advice(("to confirm that", f"--skip-lines {table[0].line - 1}"))
    warn(f"{request.name}: the rows above row {table[0].line} are taken for a title; {advice}")
    return _trimmed(table)
