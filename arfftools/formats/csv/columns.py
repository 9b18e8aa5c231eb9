"""Giving a column of text cells its type, or saying which option settles it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from arfftools.data.schema import Attribute
from arfftools.data.texts import is_free_text
from arfftools.formats.csv.cells import ALWAYS_MISSING, Cells, is_formatted_number
from arfftools.formats.dates import date_format
from arfftools.support.errors import DataError, counted, quoted, warn

_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")
_CODE = re.compile(r"0\d++|\d{16,}")  # as a number it would lose its zeros or its last digits
_ISO_PATTERNS = {
    re.compile(r"\d{4}-\d\d-\d\d"): "yyyy-MM-dd",
    re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d"): "yyyy-MM-dd'T'HH:mm:ss",
    re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"): "yyyy-MM-dd HH:mm:ss",
}
_DATE_LIKE = re.compile(
    r"(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|(\d\d?[-. ]+)?"
    r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*+[-. ]+(\d\d?,? )?\d{2,4})"
    r"([ T,]+\d+:.*)?"
)


@dataclass(frozen=True)
class ColumnReader:
    spelling: Cells
    lines: list[int]
    date_pattern: str | None

    def infer(self, name: str, cells: Sequence[str]) -> Attribute:
        known = [cell for cell in dict.fromkeys(cells) if not self.spelling.is_missing(cell, True)]
        others = [cell for cell in known if self.spelling.number(cell) is None]
        if not others:
            if not known and any(not self.spelling.is_missing(cell, False) for cell in cells):
                return self.nominal(name, cells)
            codes = [cell for cell in known if _CODE.fullmatch(cell.strip()) and _is_changed(cell)]
            if codes:
                cause = (
                    "would not survive as a number; choose with --string, --nominal or --numeric"
                )
                raise self._error(name, cells, codes[0], f"{cause} {quoted(name)}")
            return Attribute(name)
        if dated := self._dated(name, known):
            return dated
        words = {cell for cell in others if not is_formatted_number(cell)}
        numeric = set(known) - words
        if numeric and sum(c in numeric for c in cells) >= sum(c in words for c in cells):
            raise self._not_a_number(name, cells, others[0])
        attribute = self.nominal(name, cells)
        if is_free_text(attribute.labels, len(cells)):
            attribute = Attribute(name, "string")
        _warn_of_near_twins(attribute)
        if numeric:
            warn(
                f"column {quoted(name)} mixes text with numbers such as {quoted(min(numeric))}, "
                f"and is read as {attribute.kind}; confirm that with --{attribute.kind}"
            )
        return attribute

    def _dated(self, name: str, known: list[str]) -> Attribute | None:
        """A column of mostly dates. Reading it then names any cell that is none."""

        def is_mostly(shape: re.Pattern[str]) -> bool:
            return 2 * sum(bool(shape.fullmatch(cell.strip())) for cell in known) > len(known)

        if self.date_pattern and is_mostly(date_format(self.date_pattern).regex):
            return Attribute(name, "date", date_format=self.date_pattern)
        for shape, pattern in _ISO_PATTERNS.items():
            if is_mostly(shape):
                return Attribute(name, "date", date_format=pattern)
        if not is_mostly(_DATE_LIKE):
            return None
        warn(
            f"column {quoted(name)} has dates such as {quoted(known[0])}, and is read as text; "
            "to read dates, give --date-format their pattern of dd, MM and yyyy, such as dd/MM/yyyy"
        )
        return Attribute(name, "string")

    def nominal(self, name: str, cells: Sequence[str]) -> Attribute:
        known = (cell for cell in dict.fromkeys(cells) if not self.spelling.is_missing(cell, False))
        labels = list(dict.fromkeys(map(self.spelling.label, known)))
        numbers = {label: self.spelling.number(label) for label in labels}
        if None not in numbers.values():
            labels.sort(key=lambda label: numbers[label] or 0)
        return Attribute.nominal(name, labels)

    def read(self, attribute: Attribute, cells: Sequence[str]) -> list[Any]:
        """The cells as `Dataset.from_rows` takes them."""
        labels = set(attribute.labels)
        values = {
            cell: self._value(attribute, labels, cells, cell) for cell in dict.fromkeys(cells)
        }
        if attribute.kind in ("nominal", "string"):
            for cell, value in values.items():
                if value is None and cell.strip() not in (*ALWAYS_MISSING, *self.spelling.missing):
                    warn(
                        f"column {quoted(attribute.name)}: {quoted(cell)} is read as missing in "
                        f"{counted(cells.count(cell), 'row')}; to keep it, pass --keep-na"
                    )
        return [values[cell] for cell in cells]

    def _value(
        self, attribute: Attribute, labels: set[str], cells: Sequence[str], cell: str
    ) -> Any:
        name, kind = attribute.name, attribute.kind
        if cell.strip() not in ALWAYS_MISSING:
            for label in (self.spelling.text(cell), self.spelling.label(cell)):
                if label in labels:
                    return label
        if self.spelling.is_missing(cell, kind in ("numeric", "date")):
            return None
        if kind == "string":
            return self.spelling.text(cell).replace("\r\n", "\n")
        if kind == "numeric":
            number = self.spelling.number(cell, drop_unit=True)
            if number is None:
                raise self._not_a_number(name, cells, cell)
            return number
        if kind != "date":
            fix = f"to take it as missing, pass --missing {quoted(cell.strip())}"
            raise self._error(name, cells, cell, f"is no label of the --like header; {fix}")
        try:
            moment, rest = date_format(attribute.date_format).parse(
                self.spelling.text(cell.strip())
            )
        except DataError as error:
            raise self._error(name, cells, cell, f"is no date: {error.cause}") from None
        if rest:
            raise self._error(name, cells, cell, f"runs on past {quoted(attribute.date_format)}")
        return moment

    def _not_a_number(self, name: str, cells: Sequence[str], cell: str) -> DataError:
        as_labels = f"if the column holds labels, pass --nominal {quoted(name)}"
        if is_formatted_number(cell):
            fix = (
                "is a formatted number: name its marks with --decimal-comma or --thousands, "
                f"and drop a % or currency sign with --numeric {quoted(name)}"
            )
        else:
            fix = f"is not a number; if it means missing, pass --missing {quoted(cell.strip())}"
        return self._error(name, cells, cell, f"{fix}; {as_labels}")

    def _error(self, name: str, cells: Sequence[str], cell: str, cause: str) -> DataError:
        line = self.lines[cells.index(cell)]
        return DataError(f"column {quoted(name)}: {quoted(cell)} {cause}", line=line)


def _warn_of_near_twins(attribute: Attribute) -> None:
    seen: dict[str, str] = {}
    for label in attribute.labels:
        plain = " ".join(unicodedata.normalize("NFKC", label).casefold().rstrip(".").split())
        if seen.setdefault(plain, label) != label:
            warn(
                f"column {quoted(attribute.name)} has both {quoted(seen[plain])} and "
                f"{quoted(label)}; if they are one label, `arfftools relabel` merges them"
            )
            return


def warn_if_points_may_be_thousands(name: str, cells: Sequence[str]) -> None:
    """Where semicolons part the cells, 1.200 often means 1200."""
    dotted = [cell.strip() for cell in cells if "." in cell]
    if dotted and all(map(_THOUSANDS_OR_DECIMAL.fullmatch, dotted)):
        warn(
            f"column {quoted(name)}: the point in {quoted(dotted[0])} is read as a decimal point; "
            "if it marks thousands, pass --decimal-comma --thousands ."
        )


def _is_changed(code: str) -> bool:
    return f"{float(code):.0f}" != code.strip()
