"""What one cell of a CSV file spells: a missing value, a number or text."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

from arfftools.formats.csv.formulas import unguard
from arfftools.support.errors import OptionError

ALWAYS_MISSING = {"", "?"}
_USUALLY_MISSING = {"na", "n/a", "#n/a", "#na", "nan", "null", "<na>", "\\n"}
_MISSING_AMONG_NUMBERS = {"none", "-", "--", ".", "–", "\N{EM DASH}"}  # elsewhere they are labels

_NUMBER = re.compile(r"[+-]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[+-]?\d++)?|inf|infinity)", re.A | re.I)
_UNIT = re.compile(r"[$€£¥] ?| ?[%$€£¥]$")
_PLAIN_MARKS = str.maketrans("−\u00a0\u202f\u2019", "-  '")
# A number as a spreadsheet shows it: $1,200.50, 12 %, (300), 1'000, 5-, 1,5E+03
_FORMATTED = re.compile(r"'?[-+(]?[$€£¥]? ?[-+]?,?\d[\d.,' ]*+(?:[eE][+-]?\d++)?[%$€£¥)-]?")


@dataclass(frozen=True)
class Cells:
    missing: Collection[str]
    keep_na: bool
    decimal_comma: bool
    thousands: str | None
    raw_text: bool

    def __post_init__(self) -> None:
        marks = [" ", "'", "." if self.decimal_comma else ","]
        if self.thousands is not None and self.thousands not in marks:
            raise OptionError(
                "--thousands takes a space, an apostrophe or a comma; with --decimal-comma, "
                "a point in place of the comma"
            )

    def is_missing(self, cell: str, among_numbers: bool) -> bool:
        text = cell.strip()
        if text in ALWAYS_MISSING or text in self.missing:
            return True
        word = text.lower()
        is_usual = word in _USUALLY_MISSING or (among_numbers and word in _MISSING_AMONG_NUMBERS)
        return is_usual and not self.keep_na

    def number(self, cell: str, *, drop_unit: bool = False) -> float | None:
        text = cell.strip().translate(_PLAIN_MARKS)
        if drop_unit:
            text = _UNIT.sub("", text, count=1)
        if self.thousands and self.thousands in text:
            mark = re.escape(self.thousands)
            if not re.fullmatch(rf"[+-]?\d{{1,3}}({mark}\d{{3}})+([^\d{mark}]\d*)?", text):
                return None
            text = text.replace(self.thousands, "")
        if self.decimal_comma:
            text = "" if "." in text else text.replace(",", ".")
        return float(text) if _NUMBER.fullmatch(text) else None

    def text(self, cell: str) -> str:
        return cell if self.raw_text else unguard(cell)

    def label(self, cell: str) -> str:
        return unicodedata.normalize("NFC", self.text(cell.strip()))


def is_formatted_number(cell: str) -> bool:
    return bool(_FORMATTED.fullmatch(cell.strip().translate(_PLAIN_MARKS)))
