"""OpenDocument workbooks.

calamine is not used for them: it loads every sheet with its repeats written out, and gives neither
merged cells nor durations.
"""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any
from xml.parsers import expat
from zipfile import ZipFile

from arfftools.formats.workbook.sheet import (
    MergedCell,
    Sheet,
    require_cells_within_limit,
    require_text_within_limit,
)
from arfftools.support import limits
from arfftools.support.errors import DataError

_ROWS_COUNTED = 100
_CELL_TAGS = ("table:table-cell", "table:covered-table-cell")
_BLANKS = {"text:s": " ", "text:tab": "\t", "text:line-break": "\n"}
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:(\d+\.?\d*)S)?")
_UNIT_SECONDS = (86_400, 3600, 60, 1)
# LibreOffice stores a truth value as the number 1 or 0, and shows it in the user's language.
_TRUTH_FORMULAS = ("of:=TRUE()", "of:=FALSE()")
_TRUTH_WORDS = re.compile(
    "TRUE|FALSE|WAHR|FALSCH|VRAI|FAUX|VERDADERO|VERDADEIRO|VERO|FALSO|WAAR|ONWAAR|PRAWDA|FAŁSZ"
    "|PRAVDA|NEPRAVDA|SANT|SANN|SAND|FALSKT?|USANN|TOSI|EPÄTOSI|IGAZ|HAMIS|ИСТИНА|ЛОЖЬ"
)


@dataclass
class _PackedSheet(Sheet):
    """Only the rows that have values, and in `spans` the rows that each fills by being repeated."""

    spans: list[range] = field(default_factory=list)
    cell_counts: list[int] = field(default_factory=list)  # of the first rows
    height: int = 0
    width: int = 0


class OdsWorkbook:
    def __init__(self, archive: ZipFile) -> None:
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise DataError("the workbook has a password; save it without one")
        self.names: list[str] = []
        self.visible: list[str] = []
        self._sheets: dict[str, _PackedSheet] = {}
        self._hidden_styles: set[str | None] = set()
        self._style: str | None = None
        self._sheet = _PackedSheet([])
        self._rows = range(0)  # that the row in hand fills
        self._column = 0
        self._cell_count = 0  # of the values in the row in hand
        self._values: list[Any] = []  # of the row in hand
        self._cell: dict[str, str] = {}  # the attributes of the cell in hand
        self._paragraphs: list[list[str]] = []
        self._depth: int | None = None  # of the element in hand below its cell
        self._is_in_paragraph = False
        self._spaces = 0
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._add_text
        with archive.open("content.xml") as content:
            parser.ParseFile(content)

    def cells_per_row(self, name: str) -> Iterator[int]:
        return iter(self._sheets[name].cell_counts)

    def sheet(self, name: str) -> Sheet:
        packed = self._sheets[name]
        require_cells_within_limit(packed.height, packed.width)
        rows: list[list[Any]] = [[""] * packed.width] * packed.height
        for numbers, values in zip(packed.spans, packed.rows, strict=True):
            values += [""] * (packed.width - len(values))
            rows[numbers.start : numbers.stop] = [values] * len(numbers)
        return replace(packed, rows=rows)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._depth is not None:
            self._depth += 1
            if self._depth == 1 and tag == "text:p":  # a comment's paragraphs lie deeper
                self._is_in_paragraph = True
                self._paragraphs.append([])
            elif tag in _BLANKS:
                count = _count(attributes, "text:c")
                self._spaces += count
                require_text_within_limit(self._spaces)
                self._add_text(_BLANKS[tag] * count)
        elif tag in _CELL_TAGS:
            self._cell = attributes
            self._paragraphs = []
            self._depth = 0
        elif tag == "table:table-row":
            end = self._rows.stop + _count(attributes, "table:number-rows-repeated")
            self._rows = range(self._rows.stop, end)
            self._column = self._cell_count = 0
            self._values = []
        elif tag == "table:table":
            name = attributes.get("table:name", "")
            self._sheet = _PackedSheet([])
            self._rows = range(0)
            self._sheets.setdefault(name, self._sheet)
            self.names.append(name)
            if attributes.get("table:style-name", "") not in self._hidden_styles:
                self.visible.append(name)
        elif tag == "style:style":
            self._style = attributes.get("style:name")
        elif tag == "style:table-properties" and attributes.get("table:display") == "false":
            self._hidden_styles.add(self._style)

    def _add_text(self, text: str) -> None:
        if self._is_in_paragraph:
            self._paragraphs[-1].append(text)

    def _end(self, tag: str) -> None:
        if self._depth:
            self._depth -= 1
            self._is_in_paragraph &= self._depth > 0
        elif self._depth == 0:
            self._depth = None
            self._end_cell()
        elif tag == "table:table-row":
            self._end_row()

    def _end_row(self) -> None:
        sheet = self._sheet
        if self._values:
            sheet.rows.append(self._values)
            sheet.spans.append(self._rows)
        if self._cell_count and len(sheet.cell_counts) < _ROWS_COUNTED:
            sheet.cell_counts += [self._cell_count] * min(len(self._rows), _ROWS_COUNTED)

    def _end_cell(self) -> None:
        cell = self._cell
        sheet = self._sheet
        row = self._rows.start
        column = self._column
        repeats = _count(cell, "table:number-columns-repeated")
        self._column += repeats
        value = _value(cell, self._paragraphs)
        if value == "":
            if "table:formula" in cell and "office:value-type" not in cell and not self._paragraphs:
                sheet.uncomputed.setdefault(row, column)
            return
        self._cell_count += repeats
        sheet.height = self._rows.stop
        sheet.width = max(sheet.width, self._column)
        if sheet.height * sheet.width > limits.MAX_SHEET_CELLS:
            sheet.rows.clear()  # it is refused, but only if it is asked for
            return
        self._values += [""] * (column - len(self._values)) + [value] * repeats
        down = _count(cell, "table:number-rows-spanned") - 1
        across = _count(cell, "table:number-columns-spanned") - 1
        if down or across:
            sheet.merged.append(MergedCell(row, column, row + down, column + across))


def _count(attributes: dict[str, str], name: str) -> int:
    return max(1, int(attributes[name])) if name in attributes else 1


def _value(cell: dict[str, str], paragraphs: list[list[str]]) -> Any:
    """Read a number, a truth value, a date, seconds, or text, which is "" for an empty cell."""
    if cell.get("calcext:value-type") == "error":
        return "#N/A"
    if "office:value" in cell:
        number = float(cell["office:value"])
        is_truth = number in (0, 1) and (
            cell.get("table:formula") in _TRUTH_FORMULAS
            or _TRUTH_WORDS.fullmatch(_shown(paragraphs))
        )
        return bool(number) if is_truth else number
    if "office:boolean-value" in cell:
        return cell["office:boolean-value"].lower() == "true"
    if "office:date-value" in cell:
        return datetime.datetime.fromisoformat(cell["office:date-value"])
    if duration := _DURATION.fullmatch(cell.get("office:time-value", "")):
        sign, *counts = duration.groups()
        seconds = sum(float(n or 0) * unit for n, unit in zip(counts, _UNIT_SECONDS, strict=True))
        return -seconds if sign else seconds
    return cell.get("office:string-value") or _shown(paragraphs)


def _shown(paragraphs: list[list[str]]) -> str:
    return "\n".join(map("".join, paragraphs))
