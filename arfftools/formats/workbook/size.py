"""Refusing a workbook that is too large, before it is loaded."""

import re
import zipfile
import zlib
from typing import IO

from arfftools.formats.files import BLOCK_BYTES
from arfftools.support import limits
from arfftools.support.errors import DataError

# An .xlsx cell that has contents, such as <c r="B7" t="n">, with its column and row.
_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)??r=["']([A-Z]+)(\d{1,12})["'][^<>]*+(?<!/)>""")
_LETTERS = 26
_LONGEST_TAG = 1024


def require_modest_zip(file: IO[bytes]) -> None:
    """A sheet is loaded as a full rectangle, so two cells far apart can take all the memory."""
    if not zipfile.is_zipfile(file):
        return
    try:
        with zipfile.ZipFile(file) as archive:
            size = sum(member.file_size for member in archive.infolist())
            if size > limits.MAX_WORKBOOK_BYTES:
                raise DataError(
                    f"the workbook unpacks to {size / 2**30:,.1f} GB, past the limit of "
                    f"{limits.MAX_WORKBOOK_BYTES >> 30} GB; save the sheet as CSV"
                )
            for member in archive.infolist():
                # Reading to the end also proves the size that the member claims.
                with archive.open(member) as part:
                    require_modest_sheet(*_extent(part))
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError) as error:
        raise DataError(f"the workbook is damaged: {error}") from None


def require_modest_sheet(rows: int, columns: int) -> None:
    if rows * columns > limits.MAX_SHEET_CELLS:
        raise DataError(
            f"a sheet spans {rows:,} rows and {columns:,} columns, past the limit of "
            f"{limits.MAX_SHEET_CELLS:,} cells; clear any stray cell, or save the sheet as CSV"
        )


def _extent(part: IO[bytes]) -> tuple[int, int]:
    last_row, columns, tail = 0, {b""}, b""
    while chunk := part.read(BLOCK_BYTES):
        if cells := _CELL.findall(tail + chunk):
            letters, rows = zip(*cells, strict=True)
            columns = {max(columns.union(letters), key=lambda name: (len(name), name))}
            last_row = max(last_row, *map(int, set(rows)))
        tail = chunk[-_LONGEST_TAG:]
    width = 0
    for letter in columns.pop():
        width = width * _LETTERS + letter - ord("A") + 1
    return last_row, width
