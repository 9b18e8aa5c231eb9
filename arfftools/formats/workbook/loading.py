"""Opening a workbook of any kind, and choosing its sheet."""

import itertools
import zipfile
import zlib
from typing import IO
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError

from arfftools.formats import files
from arfftools.formats.request import ReadRequest
from arfftools.formats.workbook.excel import (
    ExcelWorkbook,
    XlsWorkbook,
    XlsxWorkbook,
    verify_members,
)
from arfftools.formats.workbook.ods import OdsWorkbook
from arfftools.formats.workbook.sheet import Sheet, Workbook
from arfftools.support import limits
from arfftools.support.errors import (
    ArffToolsError,
    DataError,
    OptionError,
    first_few,
    quoted,
    shell_word,
)

_SHEETS_IN_MESSAGE = 8
_MOST_ROWS_OF_NOTES = 30
# What zipfile and the XML parsers raise, and what a part that is absent or no number leads to.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, LookupError, ValueError)


def load_sheet(request: ReadRequest) -> Sheet:
    """Load one sheet of an .xlsx, .xls or .ods file, whose kind is told by its contents."""
    with files.seekable(request.source, limits.MAX_WORKBOOK_BYTES) as file:
        try:
            book = _workbook(file)
            if request.sheet is None:
                return book.sheet(_only_table(request, book))
            return book.sheet(_named_sheet(str(request.sheet), book))
        except ArffToolsError:
            raise
        except CalamineError as error:
            cause = f"the workbook cannot be read ({quoted(str(error))})"
            advice = "if it is CSV under another name, say --from csv"
            raise DataError(cause, advice=advice) from None
        except (*_DAMAGE, ExpatError, ParseError) as error:
            raise DataError(f"the workbook is damaged ({quoted(str(error))})") from None


def _workbook(file: IO[bytes]) -> Workbook:
    if not zipfile.is_zipfile(file):
        return XlsWorkbook(file)
    archive = zipfile.ZipFile(file)
    size = sum(member.file_size for member in archive.infolist())
    if size > limits.MAX_WORKBOOK_BYTES:
        raise DataError(
            f"the workbook unpacks to {size / 2**30:,.1f} GB, past the limit of "
            f"{limits.MAX_WORKBOOK_BYTES >> 30} GB; save the sheet as CSV"
        )
    members = archive.namelist()
    index = next((name for name in members if name.lower().endswith("workbook.xml")), None)
    if index and "content.xml" not in members:
        return XlsxWorkbook(file, archive, index)
    verify_members(archive, members)
    return OdsWorkbook(archive) if "content.xml" in members else ExcelWorkbook(file)


def _named_sheet(choice: str, book: Workbook) -> str:
    if choice in book.names:
        name = choice
    elif choice.isdecimal() and 1 <= int(choice) <= len(book.names):
        name = book.names[int(choice) - 1]
    else:
        listed = _listed(book.names)
        raise OptionError(f"there is no sheet {quoted(choice)}; the workbook has {listed}")
    if not any(book.cells_per_row(name)):
        raise DataError(f"the sheet {quoted(name)} is empty")
    return name


def _only_table(request: ReadRequest, book: Workbook) -> str:
    """Find the one visible sheet that holds a table, as opposed to nothing or a few notes."""
    shapes = {name: _first_cell_counts(book, name) for name in book.visible}
    filled = [name for name, counts in shapes.items() if counts]
    if not filled:
        raise DataError("the workbook is empty")
    tables = [name for name in filled if _is_table(shapes[name])]
    lists = [name for name in filled if len(shapes[name]) > 1]
    first, *others = tables or lists or filled
    if others:
        cause = f"the sheets {_listed([first, *others])} each hold a table"
        choices = (
            ("for the first", f"--sheet {shell_word(first)}"),
            ("for the second", f"--sheet {shell_word(others[0])}"),
        )
        raise request.error(cause, None, *choices)
    if first != filled[0]:
        request.warn(
            f"the sheet {quoted(first)} is read, as {quoted(filled[0])} has no table", None
        )
    return first


def _first_cell_counts(book: Workbook, name: str) -> list[int]:
    """Count the values in each of a sheet's first rows that are not blank."""
    counts = filter(None, book.cells_per_row(name))
    return list(itertools.islice(counts, _MOST_ROWS_OF_NOTES + 1))


def _is_table(cell_counts: list[int]) -> bool:
    wide_rows = sum(count > 1 for count in cell_counts)
    return wide_rows > 1 or len(cell_counts) > _MOST_ROWS_OF_NOTES


def _listed(names: list[str]) -> str:
    return first_few(list(map(quoted, names)), _SHEETS_IN_MESSAGE)
