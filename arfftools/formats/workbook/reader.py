"""Reading a sheet by CSV's rules, and refusing the cells that a sheet leaves in doubt."""

from collections.abc import Container

from arfftools.data.core.stream import Stream
from arfftools.formats.csv.cells import CellParser
from arfftools.formats.csv.dialect import Row
from arfftools.formats.csv.footer import find_footer
from arfftools.formats.csv.layout import SAMPLE_ROWS, find_layout
from arfftools.formats.csv.table import TextTable, in_chunks
from arfftools.formats.csv.titles import without_title
from arfftools.formats.csv.typed import typed_stream
from arfftools.formats.request import ReadRequest
from arfftools.formats.workbook.cells import text_rows, without_margin
from arfftools.formats.workbook.loading import load_sheet
from arfftools.formats.workbook.sheet import RECALCULATE, MergedCell, Sheet, cell_name
from arfftools.support import limits
from arfftools.support.errors import DataError


def open_workbook(request: ReadRequest) -> Stream:
    sheet = load_sheet(request)
    sheet_rows = text_rows(sheet, request.csv)
    rows = without_margin(without_title(request, without_margin(sheet_rows)))
    layout = find_layout(request, rows[: SAMPLE_ROWS + request.csv.skip_rows])
    body = [row for row in rows if row.line >= layout.first_line]
    table = TextTable(request, layout, lambda: in_chunks(body, len(layout.names)))

    data_lines = _data_lines(table, body)
    _refuse_uncomputed_formulas(sheet, table, data_lines)
    _refuse_merged_columns(sheet, table, [row for row in sheet_rows if row.line in data_lines])
    return typed_stream(table)


def _data_lines(table: TextTable, body: list[Row]) -> range:
    """Give the lines between the header and any footer. The last of them may look blank."""
    skipped = table.request.csv.skip_footer
    if skipped is None:
        footer = find_footer(table, body).rows
    else:
        footer = body[max(0, len(body) - skipped) :]
    header = table.layout.header
    start = (
        header.line + 1 if header and not table.request.csv.skip_rows else table.layout.first_line
    )
    return range(start, footer[0].line if footer else limits.MAX_SHEET_CELLS + 1)


def _refuse_uncomputed_formulas(sheet: Sheet, table: TextTable, data_lines: Container[int]) -> None:
    header = table.layout.header
    for row, column in sheet.uncomputed.items():
        line = row + 1
        if line in data_lines or (header and line == header.line):
            raise DataError(
                f"the formula in {cell_name(row, column)} was saved without its value",
                line=line,
                advice=RECALCULATE,
            )


def _refuse_merged_columns(sheet: Sheet, table: TextTable, data: list[Row]) -> None:
    """Refuse one value across several columns of data: it may be meant for each, or for one."""
    across = [merged for merged in sheet.merged if merged.left < merged.right]
    if not across:
        return
    parser = CellParser.for_request(table.request)
    header = table.layout.header
    offset = sheet.start[1]
    rows = {row.line: row for row in data}
    columns = enumerate(zip(*(row.cells for row in data), strict=True), start=offset)
    used_columns = {column for column, cells in columns if any(cells)}

    def covers_data(merged: MergedCell) -> bool:
        return any(merged.left < column <= merged.right for column in used_columns)

    for merged in filter(covers_data, across):
        line = merged.top + 1
        if header and line == header.line and table.request.csv.header is None:
            choices = (
                ("if the names are in the next row", f"--skip-lines {merged.bottom + 1}"),
                ("if they are in this one", "--header"),
            )
            raise table.request.error(f"{merged} is one name over several columns", line, *choices)
        if line in rows and merged.left >= offset:
            value = rows[line].cells[merged.left - offset]
            if not parser.is_missing(value, among_numbers=True):
                cause = f"the merged cell {merged} has one value for several columns"
                advice = "unmerge it, and fill in each column that the value is meant for"
                raise DataError(cause, line=line, advice=advice)
