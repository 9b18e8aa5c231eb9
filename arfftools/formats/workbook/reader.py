"""A sheet's cells are written as CSV would hold them, and then read by CSV's rules."""

import datetime
import itertools
import zipfile
import zlib
from collections.abc import Sequence
from typing import IO, Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError

from arfftools.data.core.frames import seconds
from arfftools.data.core.stream import Stream
from arfftools.formats import files
from arfftools.formats.csv.cells import CellParser
from arfftools.formats.csv.dialect import Row
from arfftools.formats.csv.layout import SAMPLE_ROWS, find_layout
from arfftools.formats.csv.table import TextTable, in_chunks
from arfftools.formats.csv.typed import typed_stream
from arfftools.formats.request import ReadRequest
from arfftools.formats.workbook.excel import ExcelWorkbook, XlsxWorkbook
from arfftools.formats.workbook.ods import OdsWorkbook
from arfftools.formats.workbook.sheet import Sheet, Workbook, cell_name, require_text_within_limit
from arfftools.support import limits
from arfftools.support.errors import (
    ArffToolsError,
    DataError,
    OptionError,
    counted,
    first_few,
    quoted,
    shell_word,
    warn,
)

_SHEETS_IN_MESSAGE = 8
_STORE_VALUES = "open the workbook in a spreadsheet, recalculate it and save it"
# What zipfile and the XML parsers raise, and what a part that is absent or no number leads to.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, LookupError, ValueError)


def open_workbook(request: ReadRequest) -> Stream:
    """One sheet of an .xlsx, .xls or .ods file, which is told by its contents."""
    sheet = _load(request)
    rows = _rows(request, sheet)
    if not request.csv.skip_lines and request.csv.header is not False:
        rows = _without_title(request, rows)
    layout = find_layout(request, rows[: SAMPLE_ROWS + request.csv.skip_rows])
    body = [row for row in rows if row.line >= layout.first_line]
    _warn_of_merged_columns(request, sheet, rows)
    _warn_of_formulas(request, sheet)
    for column, name in enumerate(() if sheet.formulas_without_value else layout.names):
        if body and column not in layout.unnamed and not any(row.cells[column] for row in body):
            cause = f"column {quoted(name)} is empty; if it holds formulas, {_STORE_VALUES}"
            warn(f"{request.name}: {cause}")
    return typed_stream(TextTable(request, layout, lambda: in_chunks(body, len(layout.names))))


def _load(request: ReadRequest) -> Sheet:
    with files.seekable(request.source, limits.MAX_WORKBOOK_BYTES) as file:
        try:
            book = _workbook(file)
            if request.sheet is None:
                return book.sheet(_first_sheet(request, book))
            name = _sheet_name(str(request.sheet), book.names)
            if not book.is_filled(name):
                raise DataError(f"the sheet {quoted(name)} is empty")
            return book.sheet(name)
        except ArffToolsError:
            raise
        except CalamineError as error:
            cause = f"the workbook cannot be read ({quoted(str(error))})"
            raise DataError(f"{cause}; if it is CSV under another name, say --from csv") from None
        except (*_DAMAGE, ExpatError, ParseError) as error:
            raise DataError(f"the workbook is damaged ({quoted(str(error))})") from None


def _workbook(file: IO[bytes]) -> Workbook:
    if not zipfile.is_zipfile(file):
        return ExcelWorkbook(file)
    archive = zipfile.ZipFile(file)
    size = sum(member.file_size for member in archive.infolist())
    if size > limits.MAX_WORKBOOK_BYTES:
        raise DataError(
            f"the workbook unpacks to {size / 2**30:,.1f} GB, past the limit of "
            f"{limits.MAX_WORKBOOK_BYTES >> 30} GB; save the sheet as CSV"
        )
    if damaged := archive.testzip():  # which also proves the sizes that the members claim
        raise zipfile.BadZipFile(f"bad checksum of {damaged}")
    if "content.xml" in archive.namelist():
        return OdsWorkbook(archive)
    index = next((n for n in archive.namelist() if n.lower().endswith("workbook.xml")), None)
    return XlsxWorkbook(file, archive, index) if index else ExcelWorkbook(file)


def _sheet_name(choice: str, names: list[str]) -> str:
    if choice in names:
        return choice
    if choice.isdecimal() and 1 <= int(choice) <= len(names):
        return names[int(choice) - 1]
    raise OptionError(f"there is no sheet {quoted(choice)}; the workbook has {_listed(names)}")


def _first_sheet(request: ReadRequest, book: Workbook) -> str:
    filled = filter(book.is_filled, book.visible)
    first, second = next(filled, None), next(filled, None)
    if first is None:
        raise DataError("the workbook is empty")
    if second is not None:
        cause = f"of the sheets {_listed(book.visible)}, {quoted(first)} is read"
        request.warn(cause, None, ("to read another", f"--sheet {shell_word(second)}"))
    return first


def _listed(names: list[str]) -> str:
    return first_few(list(map(quoted, names)), _SHEETS_IN_MESSAGE)


def _warn_of_formulas(request: ReadRequest, sheet: Sheet) -> None:
    if count := sheet.formulas_without_value:
        cause = f"no value is stored for {counted(count, 'formula')}, so each is read as missing"
        warn(f"{request.name}: {cause}; {_STORE_VALUES}")
    if count := sheet.formulas_with_placeholder:
        warn(
            f"{request.name}: the value of {counted(count, 'formula')} is read as 0, which "
            f"XlsxWriter and the like store in place of a result; {_STORE_VALUES}"
        )


def _warn_of_merged_columns(request: ReadRequest, sheet: Sheet, table: list[Row]) -> None:
    """One value across several columns may be meant for each, or be a heading or a remark."""
    for first, last in sheet.merged:
        if first[1] < last[1] and table[0].line <= first[0] + 1 <= table[-1].line:
            warn(
                f"{request.name}: a merged cell that spans columns, such as {cell_name(first)}:"
                f"{cell_name(last)}, is read in the first of them, and the others are empty"
            )
            return


def _rows(request: ReadRequest, sheet: Sheet) -> list[Row]:
    """The rows that are not blank, numbered as in the sheet."""
    columns = _columns(sheet)
    require_text_within_limit(sum(len(c) for cells in columns for c in cells if type(c) is str))
    skipped = max(0, request.csv.skip_lines - sheet.start[0])
    texts = [_as_text(column[skipped:], request.csv.decimal_comma) for column in columns]
    numbered = enumerate(zip(*texts, strict=True), start=sheet.start[0] + skipped + 1)
    return _trimmed(
        [Row(line, list(cells)) for line, cells in numbered if any(map(str.strip, cells))]
    )


def _columns(sheet: Sheet) -> list[list[Any]]:
    """The cells by column. A merged cell's value is in each of its rows that is not blank."""
    columns = list(map(list, zip(*sheet.rows, strict=True)))
    for (top, left), (bottom, _) in sheet.merged:
        top, bottom, left = top - sheet.start[0], bottom - sheet.start[0], left - sheet.start[1]
        if top >= 0 and 0 <= left < len(columns):
            for row in range(top + 1, min(bottom + 1, len(sheet.rows))):
                if any(cell != "" for cell in sheet.rows[row]):
                    columns[left][row] = columns[left][top]
    return columns


def _trimmed(rows: list[Row]) -> list[Row]:
    """Without the blank columns to the left of the table."""
    margin = min(
        (next(c for c, cell in enumerate(r.cells) if cell.strip()) for r in rows), default=0
    )
    return [Row(line, cells[margin:]) for line, cells in rows] if margin else rows


def _as_text(column: Sequence[Any], decimal_comma: bool) -> list[str]:
    # A moment at midnight comes as a bare date, but a column's dates need one pattern.
    moments = [cell for cell in column if isinstance(cell, datetime.datetime)]
    has_time = any(moment.time() != datetime.time() for moment in moments)
    precision = "milliseconds" if any(moment.microsecond for moment in moments) else "seconds"

    def as_text(cell: Any) -> str:
        if isinstance(cell, str):
            return cell.lstrip(" ")
        if isinstance(cell, bool):
            return str(cell).upper()
        if isinstance(cell, datetime.date):
            if not isinstance(cell, datetime.datetime):
                cell = datetime.datetime.combine(cell, datetime.time())
            return str(cell.isoformat(" ", precision) if has_time else cell.date())
        text = repr(cell if isinstance(cell, int | float) else seconds(cell)).removesuffix(".0")
        return text.replace(".", ",") if decimal_comma else text

    return list(map(as_text, column))


def _without_title(request: ReadRequest, rows: list[Row]) -> list[Row]:
    """A title is rows of one cell each, above a row of several words."""

    def filled(row: Row) -> list[str]:
        return [cell for cell in row.cells if cell.strip()]

    title = list(itertools.takewhile(lambda row: len(filled(row)) == 1, rows))
    table = rows[len(title) :]
    if not title or len(table) < 2 or not all(map(CellParser().is_word, filled(table[0]))):
        return rows
    # pandas writes no name above its index, so a frame of one column starts in the same way.
    if len(title) == 1 and len(rows[0].cells) == 2 and not rows[0].cells[0].strip():
        return rows
    choice = "to confirm that", f"--skip-lines {table[0].line - 1}"
    request.warn(f"the rows above row {table[0].line} are taken for a title", None, choice)
    return _trimmed(table)
