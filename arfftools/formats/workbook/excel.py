"""Excel's workbooks, read by calamine.

calamine aborts the process when it runs out of memory, and does not tell which cells are formulas.
So the XML of an .xlsx sheet is first searched for both, with patterns, which is far faster than
parsing it.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile

import python_calamine as calamine

from arfftools.formats.files import BLOCK_BYTES
from arfftools.formats.workbook.sheet import (
    LETTERS,
    Sheet,
    require_cells_within_limit,
    require_text_within_limit,
)
from arfftools.support import limits
from arfftools.support.errors import DataError, quoted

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

    def is_filled(self, name: str) -> bool:
        return self._book.get_sheet_by_name(name).start is not None

    def sheet(self, name: str) -> Sheet:
        found = self._book.get_sheet_by_name(name)
        require_cells_within_limit(found.height, found.width)
        try:
            rows = found.to_python()
        except BaseException as error:
            # A vast negative duration makes Rust panic, with a class that cannot be imported.
            if type(error).__name__ not in ("OverflowError", "PanicException"):
                raise
            cause = f"the sheet {quoted(name)} has a duration of millions of years"
            raise DataError(f"{cause}; give that cell the format of a number") from None
        return Sheet(rows, found.start or (0, 0), found.merged_cell_ranges or [])


class XlsxWorkbook(ExcelWorkbook):
    """`index` is the name of the archive's workbook.xml."""

    def __init__(self, file: IO[bytes], archive: ZipFile, index: str) -> None:
        self._archive = archive
        self._members = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        folder, name = posixpath.split(index.lower().replace("\\", "/"))
        self._strings = posixpath.join(folder, "sharedstrings.xml")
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
        self._is_uncomputed = any(s.get("fullCalcOnLoad") in ("1", "true") for s in settings)

    def is_filled(self, name: str) -> bool:
        return any(map(_VALUE.search, self._runs(self._paths[name], b"<row")))

    def sheet(self, name: str) -> Sheet:
        lengths = self._string_lengths()
        rows = columns = text = without_value = with_placeholder = 0
        for xml in self._runs(self._paths[name], b"<row"):
            rows, columns = _extent(xml, rows, columns)
            require_cells_within_limit(rows, columns)
            text += sum(lengths[int(index)] for index in _SHARED_STRING.findall(xml))
            require_text_within_limit(text)
            for attributes, value in _FORMULA.findall(xml) if b"<f" in xml else ():
                without_value += not value.strip() and not _TEXT_TYPE.search(attributes)
                with_placeholder += value == b"0" and self._is_uncomputed
        sheet = super().sheet(name)
        sheet.formulas_without_value = without_value
        sheet.formulas_with_placeholder = with_placeholder
        return sheet

    def _string_lengths(self) -> list[int]:
        """The bytes of each shared string, with those of any markup inside it."""
        runs = self._runs(self._strings, b"<si") if self._strings in self._members else ()
        return [len(string) for xml in runs for string in xml.split(b"<si")[1:]]

    def _runs(self, path: str, tag: bytes) -> Iterator[bytes]:
        """A member's XML, without a namespace prefix, in runs that are cut only before `tag`."""
        with self._archive.open(self._members[path]) as member:
            xml = member.read(BLOCK_BYTES)
            prefix = root[1] if (root := _ROOT_PREFIX.search(xml)) else b""
            while xml:
                more = member.read(BLOCK_BYTES)
                end = max(0, xml.rfind(b"<" + prefix + tag[1:])) if more else len(xml)
                run, xml = xml[:end], xml[end:] + more
                if len(xml) > limits.MAX_LINE_BYTES:
                    raise DataError(f"a row is past the limit of {limits.MAX_LINE_BYTES >> 20} MB")
                if prefix:
                    run = run.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</")
                yield run


def _extent(xml: bytes, rows: int, columns: int) -> tuple[int, int]:
    """A sheet's height and width so far, widened to hold these rows too."""
    if _UNPLACED_CELL.search(xml):  # such a cell comes after the one before it, and so does a row
        numbers = list(map(int, _ROW_NUMBER.findall(xml)))
        lines = xml.replace(b"<c>", b"<c >").replace(b"<c/>", b"<c />").split(b"<row")[1:]
        rows = max([rows, *numbers]) + len(lines) - len(numbers)
        columns = max([columns, *(line.count(b"<c ") for line in lines)])
        if xml.count(b"r=") == len(numbers):  # no cell has a position, so spare the slow search
            return rows, columns
    if cells := _PLACED_CELL.findall(xml):
        letters, digits = zip(*cells, strict=True)
        width = 0
        for letter in max(set(letters), key=lambda name: (len(name), name)):
            width = width * LETTERS + letter - ord("A") + 1
        rows, columns = max(rows, *map(int, set(digits))), max(columns, width)
    return rows, columns
