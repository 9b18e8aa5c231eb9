"""Cells that could be read in several ways: each message names the options that settle it."""

import itertools
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import replace

from arfftools.data.schema import Attribute, Kind
from arfftools.formats.csv.cells import (
    DATE_LIKE,
    Spelling,
    is_formatted_number,
    seconds,
    thousands_marks,
)
from arfftools.formats.csv.date_patterns import fitting_patterns
from arfftools.formats.csv.dialect import Row
from arfftools.formats.csv.table import Table
from arfftools.support.errors import DataError, counted, quoted, shell_word, warn

_Choice = tuple[str, str]
_KIND_PURPOSES: dict[Kind, str] = {
    "numeric": "to read numbers",
    "nominal": "if the column holds labels",
    "string": "to keep it as text",
}
_LONGEST_ADVISED_WORD = 40
_MOST_MISSING_WORDS = 3
_COMMENT_STARTS = ("# ", "% ", "// ")


class NumberFormatError(DataError):
    """A cell is a number, but not in the format that the options give."""


class Doubts:
    def __init__(self, table: Table, chosen: Mapping[int, Kind]) -> None:
        self._table, self._request, self._names = table, table.request, table.layout.names
        self._spelling = Spelling.asked_by(table.request)
        self._chosen = chosen

    def not_a_number(self, column: int, cell: str, cells: list[str]) -> DataError:
        if not is_formatted_number(cell):
            words = [other for other in cells if not is_formatted_number(other)]
            cause = "is not a number" + (", as the header asks" if self._request.like else "")
            return self._misfit(column, cell, cause, words, "nominal", "string")
        numbers = [other for other in cells if is_formatted_number(other)]
        if readings := list(self._readings(column, cell, numbers)):
            cause, choices = "is a formatted number", readings + self._as_kinds(column, "nominal")
        else:
            cause = "is like a number, but no one set of marks reads the whole column"
            choices = self._as_kinds(column, "nominal", "string")
        return NumberFormatError(*self.error(column, cell, cause, *choices).args)

    def code(self, column: int, cell: str) -> DataError:
        choices = self._as_kinds(column, "string", "nominal", "numeric")
        return self.error(column, cell, "would not survive as a number", *choices)

    def not_a_date(self, column: int, cell: str, cause: str, cells: list[str]) -> DataError:
        if DATE_LIKE.fullmatch(cell.strip()):
            choices = self._date_readings(cell, cells) + self._as_kinds(column, "string")
            return self.error(column, cell, f"is like a date, but {cause}", *choices)
        return self._misfit(column, cell, f"is no date: {cause}", [cell], "string")

    def not_a_time(self, column: int, cell: str, cells: list[str]) -> DataError:
        words = [other for other in cells if seconds(other) is None] or [cell]
        return self._misfit(column, cell, "is no time, unlike the others", words, "nominal")

    def error(self, column: int, cell: str, cause: str, *choices: _Choice) -> DataError:
        line = self._table.line_with(column, cell)
        text = self._text(column, f"{quoted(cell)} {cause}", *self._header_rows(line), *choices)
        return DataError(text, self._request.name, line)

    def warn_of_dates(self, column: int, cells: list[str]) -> None:
        cell = next(cell for cell in cells if DATE_LIKE.fullmatch(cell.strip()))
        cause = f"dates such as {quoted(cell)} are read as text"
        if not (choices := self._date_readings(cell, cells)):
            cause += ", and no one --date-format was found for them"
        self.warn(column, cause, *choices, *self._as_kinds(column, "string"))

    def warn(self, column: int, cause: str, *choices: _Choice) -> None:
        warn(f"{self._request.name}: {self._text(column, cause, *choices)}")

    def warn_of_mixture(self, column: int, number: str, kind: Kind) -> None:
        cause = f"text is mixed with numbers such as {quoted(number)}, and all is read as {kind}"
        self.warn(column, cause, ("to confirm that", self._option(column, kind)))

    def warn_of_gap(self, column: int, cell: str, count: int) -> None:
        cause = f"{quoted(cell)} is read as missing in {counted(count, 'row')}"
        self.warn(column, cause, ("to keep it", "--keep-na"))

    def warn_of_near_twins(self, column: int, attribute: Attribute) -> None:
        seen: dict[str, str] = {}
        for label in attribute.labels:
            plain = " ".join(unicodedata.normalize("NFKC", label).casefold().rstrip(".").split())
            if seen.setdefault(plain, label) != label:
                self.warn(
                    column,
                    f"it has both {quoted(seen[plain])} and {quoted(label)}; "
                    "if they are one label, `arfftools relabel` merges them",
                )
                return

    def _text(self, column: int, cause: str, *choices: _Choice) -> str:
        text = f"column {quoted(self._names[column])}: {cause}"
        return f"{text}; {self._request.advice(*choices)}" if choices else text

    def _misfit(
        self, column: int, cell: str, cause: str, misfits: list[str], *kinds: Kind
    ) -> DataError:
        """Only a few plain words can mean missing: <0.5 and the ticket A/5 21171 are values."""
        words = list(dict.fromkeys(word.strip() for word in misfits))
        choices = self._as_kinds(column, *kinds)
        if len(words) <= _MOST_MISSING_WORDS and all(map(_may_mean_missing, words)):
            options = " ".join(f"--missing {shell_word(word)}" for word in words)
            purpose = "if it means missing" if len(words) == 1 else "if such words mean missing"
            choices.insert(0, (purpose, options))
        return self.error(column, cell, cause, *choices)

    def _date_readings(self, cell: str, cells: list[str]) -> list[_Choice]:
        """Each --date-format that reads all the dates among these cells."""
        if self._request.csv.date_format:  # another would take its place
            return []
        dates = [other.strip() for other in cells if DATE_LIKE.fullmatch(other.strip())]
        return [
            (f"to read it as {day}", f"--date-format {shell_word(pattern)}")
            for pattern, day in fitting_patterns(cell.strip(), dates).items()
        ]

    def _as_kinds(self, column: int, *kinds: Kind) -> list[_Choice]:
        if self._request.like:  # it has set the types
            return []
        return [(_KIND_PURPOSES[kind], self._option(column, kind)) for kind in kinds]

    def _option(self, column: int, kind: Kind) -> str:
        name = self._names[column]
        item = name if _is_plain_name(name) else f"0{column + 1}"
        return f"--{kind} {shell_word(item)}"

    def _readings(self, column: int, cell: str, cells: list[str]) -> Iterator[_Choice]:
        """Each way in which more options would read all these cells, by the fewest options."""
        given, seen = self._spelling, set()
        is_forced = self._request.like is not None or self._chosen.get(column) == "numeric"
        for drop_unit, comma in itertools.product((is_forced, True), (given.decimal_comma, True)):
            marks = thousands_marks(comma)
            for mark in [m for m in (None, *marks) if given.thousands in (None, m)]:
                spelling = replace(given, decimal_comma=comma, thousands=mark)
                numbers = tuple(spelling.number(other, drop_unit=drop_unit) for other in cells)
                if None in numbers or numbers in seen:
                    continue
                seen.add(numbers)
                options = ["--decimal-comma"] if comma != given.decimal_comma else []
                if mark and not given.thousands:
                    options.append(f"--thousands {shell_word(mark)}")
                if drop_unit != is_forced:
                    options.append(self._option(column, "numeric"))
                number = spelling.number(cell, drop_unit=drop_unit)
                yield f"to read it as {number:.15g}", " ".join(options)

    def _header_rows(self, line: int | None) -> list[_Choice]:
        """The options that pass over the first rows, if they are no data and this line is one."""
        rows, header = self._table.layout.first_rows, self._table.layout.header
        wordy = list(itertools.takewhile(lambda row: not _is_like_data(row, rows), rows))
        if len(wordy) == len(rows) or line not in [row.line for row in wordy]:
            return []
        skipped = self._request.csv.skip_rows
        choices = [("if the row holds units", f"--skip-rows {skipped + len(wordy)}")]
        names = [cell.strip() for cell in wordy[-1].cells[: len(self._names)]]
        if header and not skipped and all(names) and len(set(names)) == len(names):
            title = "if a title stands above the names", f"--skip-lines {wordy[-1].line - 1}"
            choices.insert(0 if header.cells[0].startswith(_COMMENT_STARTS) else 1, title)
        return choices


def _is_like_data(row: Row, rows: list[Row]) -> bool:
    """Does it hold a number, a date, a time or a bound such as <0.5, or a label of other rows?"""
    texts = [cell.strip() for cell in row.cells]
    if any(is_formatted_number(text.lstrip("<>=≤≥~ ")) for text in texts):
        return True
    if any(DATE_LIKE.fullmatch(text) or seconds(text) is not None for text in texts):
        return True
    pairs = (zip(texts, other.cells, strict=False) for other in rows if other.line > row.line)
    return any(text and text == cell.strip() for pair in pairs for text, cell in pair)


def _may_mean_missing(word: str) -> bool:
    is_short = len(word) <= _LONGEST_ADVISED_WORD
    return is_short and word.isprintable() and not any(map(str.isdigit, word))


def _is_plain_name(name: str) -> bool:
    """Can it stand in a list of columns as it is?"""
    is_position = name[0].isdigit() or name.partition("-")[0] in ("first", "last")
    is_short = len(name) <= _LONGEST_ADVISED_WORD
    return is_short and name.isprintable() and not is_position and not set(name) & set(",'\"")
