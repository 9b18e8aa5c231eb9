"""Errors and warnings about ambiguous cells. Each names the options that would resolve it."""

import itertools
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from arfftools.data.core.schema import Attribute, Kind
from arfftools.data.core.selection import selection_text
from arfftools.formats.csv.cells import (
    DATE_LIKE,
    CellParser,
    is_formatted_number,
    seconds,
    thousands_separators,
)
from arfftools.formats.csv.date_patterns import fitting_patterns
from arfftools.formats.csv.dialect import Row
from arfftools.formats.csv.layout import COMMENT_STARTS
from arfftools.formats.csv.table import TextTable
from arfftools.formats.request import Choice
from arfftools.support.errors import DataError, counted, quoted, shell_word

_KIND_PURPOSES: dict[Kind, str] = {
    "numeric": "to read numbers",
    "nominal": "if the column holds labels",
    "string": "to keep it as text",
}
_LONGEST_ADVISED_WORD = 40
_MOST_MISSING_WORDS = 3


class NumberFormatError(DataError):
    """A cell is a number, but not in the format that the options give."""


class ColumnWarnings:
    """The errors and warnings about one column. `chosen` is its type, if an option gave one."""

    def __init__(self, table: TextTable, column: int, chosen: Kind | None = None) -> None:
        self._table, self._request, self._column = table, table.request, column
        self._name, self._chosen = table.layout.names[column], chosen

    def not_a_number(self, cell: str, cells: list[str]) -> DataError:
        if not is_formatted_number(cell):
            words = [other for other in cells if not is_formatted_number(other)]
            cause = "is not a number" + (", as the header asks" if self._request.like else "")
            return self._misfit(cell, cause, words, "nominal", "string")
        numbers = [other for other in cells if is_formatted_number(other)]
        if readings := list(self._readings(cell, numbers)):
            cause, choices = "is a formatted number", readings + self._as_kinds("nominal")
        else:
            cause = "is like a number, but no one number format reads the whole column"
            choices = self._as_kinds("nominal", "string")
        error = self.error(cell, cause, *choices)
        return NumberFormatError(error.cause, error.source, error.line)

    def code(self, cell: str) -> DataError:
        choices = self._as_id() + self._as_kinds("string", "nominal", "numeric")
        return self.error(cell, "would not survive as a number", *choices)

    def not_a_date(self, cell: str, cause: str, cells: list[str]) -> DataError:
        if DATE_LIKE.fullmatch(cell.strip()):
            choices = self._date_readings(cell, cells) + self._as_kinds("string")
            return self.error(cell, f"is like a date, but {cause}", *choices)
        return self._misfit(cell, f"is no date: {cause}", [cell], "string")

    def not_a_time(self, cell: str, cells: list[str]) -> DataError:
        words = [other for other in cells if seconds(other) is None] or [cell]
        return self._misfit(cell, "is no time, unlike the others", words, "nominal")

    def error(self, cell: str, cause: str, *choices: Choice) -> DataError:
        line = self._table.line_with(self._column, cell)
        cause = f"column {quoted(self._name)}: {quoted(cell)} {cause}"
        return self._request.error(cause, line, *self._header_rows(line), *choices)

    def warn_of_dates(self, cells: list[str]) -> None:
        cell = next(cell for cell in cells if DATE_LIKE.fullmatch(cell.strip()))
        cause = f"dates such as {quoted(cell)} are read as text"
        if not (choices := self._date_readings(cell, cells)):
            cause += ", and no one --date-format was found for them"
        self.warn(cause, *choices, *self._as_kinds("string"))

    def warn(self, cause: str, *choices: Choice) -> None:
        self._request.warn(f"column {quoted(self._name)}: {cause}", None, *choices)

    def warn_of_mixture(self, number: str, kind: Kind) -> None:
        cause = f"text is mixed with numbers such as {quoted(number)}, and all is read as {kind}"
        self.warn(cause, ("to confirm that", self._option(kind)))

    def warn_of_missing_word(self, cell: str, count: int) -> None:
        cause = f"{quoted(cell)} is read as missing in {counted(count, 'row')}"
        self.warn(cause, ("to keep it", "--keep-na"))

    def warn_of_similar_labels(self, attribute: Attribute) -> None:
        seen: dict[str, str] = {}
        for label in attribute.labels:
            plain = " ".join(unicodedata.normalize("NFKC", label).casefold().rstrip(".").split())
            if seen.setdefault(plain, label) != label:
                self.warn(
                    f"it has both {quoted(seen[plain])} and {quoted(label)}; "
                    "if they are one label, `arfftools relabel` merges them",
                )
                return

    def _misfit(self, cell: str, cause: str, misfits: list[str], *kinds: Kind) -> DataError:
        """Only a few plain words can mean missing: <0.5 and the ticket A/5 21171 are values."""
        words = list(dict.fromkeys(word.strip() for word in misfits))
        choices = self._as_kinds(*kinds)
        if len(words) <= _MOST_MISSING_WORDS and all(map(_may_mean_missing, words)):
            options = " ".join(f"--missing {shell_word(word)}" for word in words)
            purpose = "if it means missing" if len(words) == 1 else "if such words mean missing"
            choices.insert(0, (purpose, options))
        return self.error(cell, cause, *choices)

    def _date_readings(self, cell: str, cells: list[str]) -> list[Choice]:
        """Each --date-format that reads all the dates among these cells."""
        if self._request.csv.date_format:  # another would take its place
            return []
        dates = [other.strip() for other in cells if DATE_LIKE.fullmatch(other.strip())]
        return [
            (f"to read it as {day}", f"--date-format {shell_word(pattern)}")
            for pattern, day in fitting_patterns(cell.strip(), dates).items()
        ]

    def _as_kinds(self, *kinds: Kind) -> list[Choice]:
        if self._request.like:  # it has set the types
            return []
        return [(_KIND_PURPOSES[kind], self._option(kind)) for kind in kinds]

    def _as_id(self) -> list[Choice]:
        """--id is given once, so the advice repeats the ids so far. The class can be none."""
        request, names = self._request, self._table.layout.names
        place = self._column + 1
        ways = (self._name, str(place), {1: "first", len(names): "last"}.get(place))
        is_class = (
            request.class_attribute is not None and (request.class_attribute or "last") in ways
        )
        if is_class or not request.takes_ids:
            return []
        item = self._name if _is_plain_name(self._name) else selection_text([self._name])
        given = [] if request.id_attributes is None else [selection_text(request.id_attributes)]
        return [("if it is an id", f"--id {shell_word(','.join([*given, item]))}")]

    def _option(self, kind: Kind) -> str:
        item = self._name if _is_plain_name(self._name) else f"0{self._column + 1}"
        return f"--{kind} {shell_word(item)}"

    def _readings(self, cell: str, cells: list[str]) -> Iterator[Choice]:
        """Each way in which more options would read all these cells, by the fewest options."""
        given, seen = CellParser.for_request(self._request), set()
        is_forced = self._request.like is not None or self._chosen == "numeric"
        for drop_unit, comma in itertools.product((is_forced, True), (given.decimal_comma, True)):
            separators = thousands_separators(comma)
            for separator in [m for m in (None, *separators) if given.thousands in (None, m)]:
                parser = replace(given, decimal_comma=comma, thousands=separator)
                numbers = tuple(parser.number(other, drop_unit=drop_unit) for other in cells)
                if None in numbers or numbers in seen:
                    continue
                seen.add(numbers)
                options = ["--decimal-comma"] if comma != given.decimal_comma else []
                if separator and not given.thousands:
                    options.append(f"--thousands {shell_word(separator)}")
                if drop_unit != is_forced:
                    options.append(self._option("numeric"))
                number = parser.number(cell, drop_unit=drop_unit)
                yield f"to read it as {number:.15g}", " ".join(options)

    def _header_rows(self, line: int | None) -> list[Choice]:
        """The options that pass over the first rows, if they are no data and this line is one."""
        rows, header = self._table.layout.first_rows, self._table.layout.header
        wordy = list(itertools.takewhile(lambda row: not _is_like_data(row, rows), rows))
        if len(wordy) == len(rows) or line not in [row.line for row in wordy]:
            return []
        skipped = self._request.csv.skip_rows
        choices = [("if the row holds units", f"--skip-rows {skipped + len(wordy)}")]
        names = [cell.strip() for cell in wordy[-1].cells[: len(self._table.layout.names)]]
        if header and not skipped and all(names) and len(set(names)) == len(names):
            title = "if a title stands above the names", f"--skip-lines {wordy[-1].line - 1}"
            choices.insert(0 if header.cells[0].startswith(COMMENT_STARTS) else 1, title)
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
