"""Excel's workbooks, read by calamine.

calamine aborts the process when it runs out of memory, and does not tell which cells are formulas.
So the XML of an .xlsx sheet is first searched for both, with patterns, which is far faster than
parsing it.
"""

import posixpath
import re
import struct
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO, Any
from xml.etree import ElementTree
from zipfile import ZipFile

import python_calamine as calamine

from arfftools.formats.files import BLOCK_BYTES
from arfftools.formats.workbook.sheet import (
    RECALCULATE,
    MergedCell,
    Sheet,
    cell_name,
    column_number,
    require_cells_within_limit,
    require_text_within_limit,
)
from arfftools.support import limits
from arfftools.support.errors import DataError, quoted

_ROWS_COUNTED = 100
_SHORTEST_SHARED_CELL = len('<c t="s"><v>0</v></c>')
_ROOT_PREFIX = re.compile(rb"<(\w+:)(?:worksheet|sst)\b")
# A cell that has contents, such as <c r="B7" t="n">, with its column and row.
_PLACED_CELL = re.compile(rb"""<c\s(?:[^<>]*?\s)??r=["']([A-Z]+)(\d{1,12})["'][^<>]*+(?<!/)>""")
_UNPLACED_CELL = re.compile(rb"<c(?![^<>]*?\sr=)[\s>]")
_ROW_NUMBER = re.compile(rb"""<row\s(?:[^<>]*?\s)??r=["'](\d{1,12})""")
_SHARED_STRING = re.compile(rb"""t=["']s["'][^<>]*+>\s*+<v>\s*+(\d{1,12})""")
_VALUE = re.compile(rb"<(?:v>[^<]|is>)")
# A cell with a formula: its attributes, and the value that is stored with it.
_FORMULA = re.compile(rb"<c\b([^<>]*+)>\s*+<f\b[^<>]*+>(?:[^<]*+</f>)?\s*+(?:<v\b[^<>]*+>([^<]*))?")
_TEXT_TYPE = re.compile(rb"""t=["'](?:str|inlineStr)""")
_REFERENCE = re.compile(rb"""\br=["']([A-Z]{1,3})(\d{1,12})""")

# Records of an .xls file. xlwt cannot compute formulas, and stores an empty text as their value.
_XLWT_AUTHOR = b"\x5c\x00\x70\x00None "
_XLS_SHEET_START = b"\x09\x08\x10\x00\x00\x06\x10\x00"
_XLS_EMPTY_FORMULA = re.compile(rb"\x06\x00..(....)..\x03\x00{5}\xff\xff", re.DOTALL)


def verify_members(archive: ZipFile, names: Iterable[str]) -> None:
    """Read them to their ends, which checks their checksums and so the sizes that they claim."""
    for name in names:
        with archive.open(name) as member:
            while member.read(BLOCK_BYTES):
                pass


class ExcelWorkbook:
    """Any workbook that calamine reads. Its sheets are loaded unseen."""

    def __init__(self, file: IO[bytes]) -> None:
        file.seek(0)
        self._book = calamine.CalamineWorkbook.from_filelike(file)
        self.names = self._book.sheet_names
        self.visible = [
            sheet.name
            for sheet in self._book.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
            and sheet.typ == calamine.SheetTypeEnum.WorkSheet
        ]

    def cells_per_row(self, name: str) -> Iterator[int]:
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
        for row in _python_rows(sheet, _ROWS_COUNTED):
            yield len(row) - row.count("")

    def sheet(self, name: str) -> Sheet:
        return self._loaded(name, may_have_merged=True)

    def _loaded(self, name: str, may_have_merged: bool) -> Sheet:
        """Load a sheet. For its merged cells, calamine parses it a second time."""
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=may_have_merged)
        require_cells_within_limit(sheet.height, sheet.width)
        ranges = sheet.merged_cell_ranges if may_have_merged else []
        merged = [MergedCell(*first, *last) for first, last in ranges]
        return Sheet(_python_rows(sheet), sheet.start or (0, 0), merged)


class XlsWorkbook(ExcelWorkbook):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self._file = file

    def sheet(self, name: str) -> Sheet:
        sheet = super().sheet(name)
        self._file.seek(0)
        workbook_records, *sheet_records = self._file.read().split(_XLS_SHEET_START)
        if _XLWT_AUTHOR in workbook_records:
            for position in _XLS_EMPTY_FORMULA.findall(sheet_records[self.names.index(name)]):
                row, column = struct.unpack("<HH", position)
                sheet.uncomputed.setdefault(row, column)
        return sheet


class XlsxWorkbook(ExcelWorkbook):
    """`index` is the name of the archive's workbook.xml."""

    def __init__(self, file: IO[bytes], archive: ZipFile, index: str) -> None:
        self._archive = archive
        self._members = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        folder, name = posixpath.split(index.lower().replace("\\", "/"))
        self._strings = posixpath.join(folder, "sharedstrings.xml")
        # A worksheet is verified by `sheet`, and calamine opens none before that.
        worksheets = posixpath.join(folder, "worksheets", "sheet")
        members = self._members.items()
        verify_members(archive, [name for path, name in members if not path.startswith(worksheets)])
        super().__init__(file)
        links = archive.read(self._members[posixpath.join(folder, "_rels", f"{name}.rels")])
        targets = {
            link.get("Id"): posixpath.join("/", folder, link.get("Target", "").lower())
            for link in ElementTree.fromstring(links)
        }
        book = ElementTree.fromstring(archive.read(index))
        self._paths = {
            sheet.get("name"): posixpath.normpath(targets[value]).lstrip("/")
            for sheet in book.iterfind("{*}sheets/{*}sheet")
            for key, value in sheet.items()
            if key.endswith("}id")
        }
        # Programs that cannot compute formulas ask Excel to do so when it opens the file.
        settings = book.iterfind("{*}calcPr")
        self._asks_to_compute = any(s.get("fullCalcOnLoad") in ("1", "true") for s in settings)

    def cells_per_row(self, name: str) -> Iterator[int]:
        for xml in self._runs(self._paths[name], b"<row"):
            for row in xml.split(b"<row")[1:]:
                yield len(_VALUE.findall(row))

    def sheet(self, name: str) -> Sheet:
        height = width = 0
        size = 0
        uncomputed: dict[int, int] = {}
        may_have_merged = False
        for xml in self._runs(self._paths[name], b"<row"):
            may_have_merged |= b"mergeCell" in xml
            height, width = _extent(xml, height, width)
            require_cells_within_limit(height, width)
            size += len(xml)
            for row, column in self._uncomputed_formulas(xml) if b"<f" in xml else ():
                uncomputed.setdefault(row, column)
        self._require_shared_text_within_limit(name, most_cells=size // _SHORTEST_SHARED_CELL)
        return replace(self._loaded(name, may_have_merged), uncomputed=uncomputed)

    def _require_shared_text_within_limit(self, name: str, most_cells: int) -> None:
        lengths = self._string_lengths()
        if most_cells * max(lengths, default=0) <= limits.MAX_SHEET_TEXT:
            return
        text_length = 0
        for xml in self._runs(self._paths[name], b"<row"):
            text_length += sum(lengths[int(index)] for index in _SHARED_STRING.findall(xml))
            require_text_within_limit(text_length)

    def _uncomputed_formulas(self, xml: bytes) -> Iterator[tuple[int, int]]:
        """Find the formulas with no value, as openpyxl saves them, or with XlsxWriter's 0."""
        for formula in _FORMULA.finditer(xml):
            attributes, value = formula.groups(b"")
            lacks_value = not value.strip() and not _TEXT_TYPE.search(attributes)
            if not lacks_value and not (value == b"0" and self._asks_to_compute):
                continue
            reference = _REFERENCE.search(attributes)
            if reference is None:  # so it cannot be shown to lie outside the table
                raise DataError("a formula was saved without its value", advice=RECALCULATE)
            yield int(reference[2]) - 1, column_number(reference[1]) - 1

    def _string_lengths(self) -> list[int]:
        """Count the bytes of each shared string, with those of any markup inside it."""
        runs = self._runs(self._strings, b"<si") if self._strings in self._members else ()
        return [length for xml in runs for length in map(len, xml.split(b"<si")[1:])]

    def _runs(self, path: str, tag: bytes) -> Iterator[bytes]:
        """Give a member's XML, without a namespace prefix, in runs cut only before `tag`."""
        with self._archive.open(self._members[path]) as member:
            xml = member.read(BLOCK_BYTES)
            prefix = root[1] if (root := _ROOT_PREFIX.search(xml)) else b""
            while xml:
                more = member.read(BLOCK_BYTES)
                end = max(0, xml.rfind(b"<" + prefix + tag[1:])) if more else len(xml)
                run = xml[:end]
                xml = xml[end:] + more
                if len(xml) > limits.MAX_LINE_BYTES:
                    raise DataError(f"a row is past the limit of {limits.MAX_LINE_BYTES >> 20} MB")
                if prefix:
                    run = run.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</")
                yield run


def _python_rows(sheet: calamine.CalamineSheet, most: int | None = None) -> list[list[Any]]:
    try:
        return sheet.to_python(nrows=most)
    except BaseException as error:
        # A vast negative duration makes Rust panic, with a class that cannot be imported.
        if type(error).__name__ not in ("OverflowError", "PanicException"):
            raise
        cause = f"the sheet {quoted(sheet.name)} has a duration of millions of years"
        raise DataError(cause, advice="give that cell the format of a number") from None


def _extent(xml: bytes, rows: int, columns: int) -> tuple[int, int]:
    """Widen a sheet's height and width so far, to hold these rows too."""
    last_row = xml[max(0, xml.rfind(b"<row")) :]
    likely = _extent_by_each_cell(last_row, rows, columns)
    if min(likely) and not _cell_outside(*likely).search(xml):
        return likely
    return _extent_by_each_cell(xml, rows, columns)


def _cell_outside(rows: int, columns: int) -> re.Pattern[bytes]:
    """Make a pattern for any cell that does not plainly lie within this height and width."""
    last_column = cell_name(0, columns - 1).removesuffix("1")
    reference = _up_to(last_column, "A", "Z") + _up_to(str(rows), "0", "9")
    return re.compile(rf'<c(?! r="{reference}")[\s>]'.encode())


def _up_to(last: str, lowest: str, highest: str) -> str:
    """Make a pattern for the numerals up to `last`, whose digits go from `lowest` to `highest`."""
    digit = f"[{lowest}-{highest}]"
    choices = []
    for place, limit in enumerate(last[:-1]):
        if limit > lowest:
            smaller = f"[{lowest}-{chr(ord(limit) - 1)}]"
            choices.append(f"{last[:place]}{smaller}{digit * (len(last) - place - 1)}")
    choices.append(f"{last[:-1]}[{lowest}-{last[-1]}]")
    if len(last) > 1:  # the shorter ones are rarer, so they are tried last
        choices.append(f"{digit}{{1,{len(last) - 1}}}")
    return f"(?:{'|'.join(choices)})"


def _extent_by_each_cell(xml: bytes, rows: int, columns: int) -> tuple[int, int]:
    if _UNPLACED_CELL.search(xml):  # such a cell comes after the one before it, and so does a row
        numbers = list(map(int, _ROW_NUMBER.findall(xml)))
        lines = xml.replace(b"<c>", b"<c >").replace(b"<c/>", b"<c />").split(b"<row")[1:]
        rows = max([rows, *numbers]) + len(lines) - len(numbers)
        columns = max([columns, *(line.count(b"<c ") for line in lines)])
        if xml.count(b"r=") == len(numbers):  # no cell has a position, so spare the slow search
            return rows, columns
    if cells := _PLACED_CELL.findall(xml):
        letters, digits = zip(*cells, strict=True)
        last_column = max(set(letters), key=lambda name: (len(name), name))
        rows = max(rows, *map(int, set(digits)))
        columns = max(columns, column_number(last_column))
    return rows, columns
