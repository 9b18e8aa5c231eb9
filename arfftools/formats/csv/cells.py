"""What one cell of a CSV file means: a missing value, a number, a time or text."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from arfftools.data.core.matrix import Flags
from arfftools.data.core.strings import Strings
from arfftools.formats.csv import times
from arfftools.formats.csv.words import WordSieve, may_be_decomposed, may_be_padded_or_guarded
from arfftools.formats.request import ReadRequest
from arfftools.support.errors import OptionError

ALWAYS_MISSING = {"", "?"}
_USUALLY_MISSING = {"na", "n/a", "#n/a", "#na", "nan", "null", "<na>", "\\n"}
_FORMULA_ERRORS = {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
_MISSING_AMONG_NUMBERS = {"none", "-", "--", ".", "–", "\N{EM DASH}"}  # elsewhere they are labels

DATE_LIKE = re.compile(
    r"(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|(\d\d?[-. ]+)?"
    r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*+[-. ]+(\d\d?,? )?\d{2,4})"
    r"([ T,]+\d+:.*)?"
)
_NUMBER = re.compile(r"[+-]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[+-]?\d++)?|inf|infinity)", re.A | re.I)
_CODE = re.compile(r"0[0-9]++|-?[0-9]{16,}")
_VAST = re.compile(r"[+-]?\d++\.?\d*+e\+?\d{3,}", re.A | re.I)
_CURRENCY = (
    r"(?:(?:US|AU?|CA?|HK|MX|NT|NZ|R|S)?\$|[¢-¥฿\u20a0-\u20bf]|kr\.?|zł|Kč|Fr\.|Rs\.?"
    "|AED|ARS|AUD|BDT|BGN|BRL|CAD|CHF|CLP|CNY|COP|CZK|DKK|EGP|EUR|GBP|GHS|HKD|HUF|IDR|ILS|INR|ISK"
    "|JPY|KES|KRW|KWD|LKR|MAD|MXN|MYR|NGN|NOK|NZD|PEN|PHP|PKR|PLN|QAR|RMB|RON|RSD|RUB|SAR|SEK|SGD"
    "|THB|TRY|TWD|UAH|USD|VND|ZAR)"
)
_UNIT = re.compile(rf"(?<![\w.,]){_CURRENCY} ?(?=[-+(.,\d])| ?(?:%|{_CURRENCY})(?=[)-]?$)")
_CURRENCY_CODES = {"$": "USD", "US$": "USD", "€": "EUR", "£": "GBP", "₹": "INR", "Fr.": "CHF"}
_MEASURE = re.compile(
    r"(?<=\d) ?([µμmck]?m[²³23]?|[µμmk]?g|[md]?[lL]|m?s|sec|min|h|°[CF]?|[kMG]?(?:Hz|Wh?|B)|[hk]Pa"
    r"|km/h|m/s|mph|lbs?|oz|ft|kcal|bpm|mmHg|ppm|days|years)$"
)
_DASHES = re.compile("[-–\N{EM DASH}]+")
_LONG_WORD = re.compile("[A-Za-z]{4}")  # no currency is one, and this is far quicker to find
# A number with the separators of any country: 1,200.50, 1'000, 1,5E+03
_ANY_FORMAT = re.compile(r"[-+]?[.,]?\d[\d.,' ]*+(?:[eE][+-]?\d++)?", re.A)

# Earlier apostrophes count, so that text which already looks guarded survives the round trip.
_FORMULA = re.compile(r"'*+[\t\r]|'*+\s*+[=+\-@]")
_PLAIN_NUMBER = re.compile(r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?")


@dataclass(frozen=True)
class CellParser:
    """How a file writes numbers and missing values. Its methods read one cell."""

    missing: Collection[str] = ()
    keep_na: bool = False
    decimal_comma: bool = False
    thousands: str | None = None
    raw_text: bool = False
    drops_measures: bool = False  # mm and kg count as units, as % and currencies always do

    def __post_init__(self) -> None:
        if self.thousands not in (None, *thousands_separators(self.decimal_comma)):
            raise OptionError(
                "takes a space, an apostrophe or a comma; with --decimal-comma, "
                "a point in place of the comma",
                option="--thousands",
            )

    @classmethod
    def for_request(cls, request: ReadRequest) -> Self:
        options = request.csv
        return cls(
            missing=tuple(options.missing or ()),
            keep_na=options.keep_na,
            decimal_comma=options.decimal_comma,
            thousands=options.thousands,
            raw_text=request.raw_text,
            drops_measures=options.numeric is not None,
        )

    @cached_property
    def missing_numbers(self) -> list[float]:
        """List the codes for missing as numbers: -999 also means -999.0, but 00 is not 0."""
        words = [word for word in self.missing if not is_code(word)]
        numbers = (parser.number(word) for word in words for parser in (self, CellParser()))
        return [number for number in numbers if number is not None]

    def is_missing(self, cell: str, among_numbers: bool) -> bool:
        text = cell.strip()
        if text in ALWAYS_MISSING or text in self.missing:
            return True
        if self.missing_numbers and not is_code(text) and self.number(text) in self.missing_numbers:
            return True
        word = text.lower()
        if among_numbers and word in _MISSING_AMONG_NUMBERS:
            return not self.keep_na
        return (word in _USUALLY_MISSING or word in _FORMULA_ERRORS) and not self.keep_na

    def are_missing(self, cells: Strings, among_numbers: bool) -> Flags:
        """Do as `is_missing` does for many cells."""
        flags = self._missing_sieve.candidates(cells)
        rows = np.flatnonzero(flags)
        flags[rows] = [self.is_missing(cell, among_numbers) for cell in cells[rows].tolist()]
        return flags

    @cached_property
    def _missing_sieve(self) -> WordSieve:
        words = [*ALWAYS_MISSING, *_USUALLY_MISSING, *_FORMULA_ERRORS, *_MISSING_AMONG_NUMBERS]
        if not self.missing_numbers:
            return WordSieve([*words, *self.missing])
        ends_of_numbers = [*"0123456789+-−.,'\u2019", "inf", "infinity"]
        return WordSieve([*words, *self.missing, *ends_of_numbers], has_any_middle=True)

    def is_word(self, cell: str) -> bool:
        """Tell whether the cell is neither missing nor any kind of number."""
        is_number = self.number(cell) is not None or is_formatted_number(cell)
        return not (is_number or self.is_missing(cell, among_numbers=True))

    def number(self, cell: str, *, drop_unit: bool = False) -> float | None:
        text = self.split_unit(cell)[0] if drop_unit else _plainly_written(cell)
        if self.thousands and self.thousands in text:
            sep = re.escape(self.thousands)
            groups = rf"(\d{{1,3}}({sep}\d{{3}})*|\d\d?({sep}\d\d)+){sep}\d{{3}}"  # or India's
            if not re.fullmatch(rf"[+-]?{groups}([^\d{sep}]\d*)?", text):
                return None
            text = text.replace(self.thousands, "")
        if self.decimal_comma:
            text = "" if "." in text else text.replace(",", ".")
        return float(text) if _NUMBER.fullmatch(text) else None

    def split_unit(self, cell: str) -> tuple[str, str]:
        """Split a cell into its number and its unit, which is "" if it has none."""
        text = _plainly_written(cell)
        if self.drops_measures and (measure := _MEASURE.search(text)):
            return text[: measure.start()], measure[1]
        return _split_currency(text)

    def text(self, cell: str) -> str:
        return cell if self.raw_text else unguard(cell)

    def label(self, cell: str) -> str:
        return unicodedata.normalize("NFC", self.text(cell.strip()))

    def labels(self, cells: Strings) -> Strings:
        """Do as `label` does for many cells, and give the different labels of those not missing."""
        cells = cells[~self.are_missing(cells, among_numbers=False)].packed()
        rows = np.flatnonzero(may_be_padded_or_guarded(cells) | may_be_decomposed(cells))
        if len(rows):
            cells = cells.replaced(rows, Strings.of(map(self.label, cells[rows].tolist())))
        return cells[cells.codes()[1]]


def guard(text: str) -> str:
    """Put an apostrophe before a text that a spreadsheet would run. `unguard` undoes it."""
    return f"'{text}" if _is_formula(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _is_formula(text[1:]) else text


def with_plain_spaces(cell: str) -> str:
    """Strip a cell, and replace the no-break spaces that stand in numbers and before AM or PM."""
    return cell.strip().replace("\u202f", " ").replace("\u00a0", " ")


def _plainly_written(cell: str) -> str:
    """Do as `with_plain_spaces` does, and put ASCII's signs for typographic ones."""
    return with_plain_spaces(cell).replace("−", "-").replace("\u2019", "'")


def _is_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _PLAIN_NUMBER.fullmatch(text)


def thousands_separators(decimal_comma: bool) -> list[str]:
    return ["." if decimal_comma else ",", " ", "'"]


def _split_currency(cell: str) -> tuple[str, str]:
    """Split off a currency or a % sign. Accounts write -5 as (5) or 5-."""
    text = _plainly_written(cell).removeprefix("'")
    unit = _UNIT.search(text)
    if unit:
        text = text[: unit.start()] + text[unit.end() :]
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1].strip()
    elif text.endswith("-"):
        text = "-" + text[:-1]
    return text, unit[0].strip() if unit else ""


def different_units(units: Iterable[str]) -> list[str]:
    """List the units, with one spelling of each: € and EUR are the same."""
    by_code = {_CURRENCY_CODES.get(unit, unit): unit for unit in sorted(units) if unit}
    return list(by_code.values())


def is_formatted_number(cell: str) -> bool:
    """Tell whether it is a number as a spreadsheet shows one: $1,200.50, 12 %, (300), 70 CHF."""
    return not _LONG_WORD.search(cell) and bool(_ANY_FORMAT.fullmatch(_split_currency(cell)[0]))


def is_measurement(cell: str) -> bool:
    """Tell whether it is a number with a unit of measure: 39.1 mm."""
    number, unit = CellParser(drops_measures=True).split_unit(cell)
    return bool(unit and _ANY_FORMAT.fullmatch(number))


def is_dashes(cell: str) -> bool:
    return bool(_DASHES.fullmatch(cell))


def seconds(cell: str) -> float | None:
    """Read a time of day as the seconds since midnight, or a duration in seconds."""
    return times.seconds(_plainly_written(cell))


def is_code(cell: str) -> bool:
    """Tell whether a number would spoil it: 007, twenty digits, or 12E4567, which is infinite."""
    text = cell.strip()
    if _VAST.fullmatch(text):
        return math.isinf(float(text))
    return bool(_CODE.fullmatch(text)) and f"{float(text):.0f}" != text
