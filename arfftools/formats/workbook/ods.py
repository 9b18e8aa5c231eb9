"""OpenDocument workbooks.

calamine is not used for them: it loads every sheet with its repeats written out, and gives neither
merged cells nor durations.
"""

import datetime
import re
from dataclasses import dataclass, field, replace
from typing import Any
from xml.parsers import expat
from zipfile import ZipFile

from arfftools.formats.workbook.sheet import (
    Sheet,
    require_cells_within_limit,
    require_text_within_limit,
)
from arfftools.support import limits
from arfftools.support.errors import DataError

_CELL_TAGS = ("table:table-cell", "table:covered-table-cell")
_BLANKS = {"text:s": " ", "text:tab": "\t", "text:line-break": "\n"}
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:(\d+\.?\d*)S)?")
_UNIT_SECONDS = (86_400, 3600, 60, 1)


@dataclass
class _PackedSheet(Sheet):
    """Only the rows that have values, and in `spans` the rows that each fills by being repeated."""

    spans: list[range] = field(default_factory=list)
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
        self._sheet, self._rows, self._column = _PackedSheet([]), range(0), 0
        self._values: list[Any] = []  # of the row in hand
        self._cell: dict[str, str] = {}  # the attributes of the cell in hand
        self._paragraphs: list[list[str]] = []
        self._depth: int | None = None  # of the element in hand below its cell
        self._is_in_paragraph = False
        self._spaces = 0
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._add_text
        with archive.open("content.xml") as content:
            parser.ParseFile(content)

    def is_filled(self, name: str) -> bool:
        return self._sheets[name].width > 0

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
            self._cell, self._paragraphs, self._depth = attributes, [], 0
        elif tag == "table:table-row":
            end = self._rows.stop + _count(attributes, "table:number-rows-repeated")
            self._rows, self._column, self._values = range(self._rows.stop, end), 0, []
        elif tag == "table:table":
            name = attributes.get("table:name", "")
            self._sheet, self._rows = _PackedSheet([]), range(0)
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
        elif tag == "table:table-row" and self._values:
            self._sheet.rows.append(self._values)
            self._sheet.spans.append(self._rows)

    def _end_cell(self) -> None:
        cell, sheet, row, column = self._cell, self._sheet, self._rows.start, self._column
        repeats = _count(cell, "table:number-columns-repeated")
        self._column += repeats
        value = _value(cell, self._paragraphs)
        if value == "":
            if "table:formula" in cell and "office:value-type" not in cell and not self._paragraphs:
                sheet.formulas_without_value += repeats * len(self._rows)
            return
        sheet.height, sheet.width = self._rows.stop, max(sheet.width, self._column)
        if sheet.height * sheet.width > limits.MAX_SHEET_CELLS:
            sheet.rows.clear()  # it is refused, but only if it is asked for
            return
        self._values += [""] * (column - len(self._values)) + [value] * repeats
        down = _count(cell, "table:number-rows-spanned") - 1
        across = _count(cell, "table:number-columns-spanned") - 1
        if down or across:
            sheet.merged.append(((row, column), (row + down, column + across)))


def _count(attributes: dict[str, str], name: str) -> int:
    return max(1, int(attributes[name])) if name in attributes else 1


def _value(cell: dict[str, str], paragraphs: list[list[str]]) -> Any:
    """A number, a truth value, a date, seconds, or text, which is "" for an empty cell."""
    if cell.get("calcext:value-type") == "error":
        return "#N/A"
    if "office:value" in cell:
        return float(cell["office:value"])
    if "office:boolean-value" in cell:
        return cell["office:boolean-value"].lower() == "true"
    if "office:date-value" in cell:
        return datetime.datetime.fromisoformat(cell["office:date-value"])
    if duration := _DURATION.fullmatch(cell.get("office:time-value", "")):
        sign, *counts = duration.groups()
        seconds = sum(float(n or 0) * unit for n, unit in zip(counts, _UNIT_SECONDS, strict=True))
        return -seconds if sign else seconds
    return cell.get("office:string-value") or "\n".join(map("".join, paragraphs))
