"""Errors and warnings about ambiguous cells. Each names the options that would resolve it."""

import itertools
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from arfftools.data.core.roles import NO_COLUMN
from arfftools.data.core.schema import Kind
from arfftools.data.core.selection import UNNAMED_CLASS, selection_text
from arfftools.formats.csv.cells import (
    DATE_LIKE,
    CellParser,
    different_units,
    is_formatted_number,
    is_measurement,
    seconds,
    thousands_separators,
)
from arfftools.formats.csv.date_patterns import fitting_patterns
from arfftools.formats.csv.dialect import DOUBLE_QUOTES, SINGLE_QUOTES
from arfftools.formats.csv.header import rows_without_values
from arfftools.formats.csv.table import TextTable
from arfftools.formats.request import Choice
from arfftools.support.errors import DataError, first_few, quoted, shell_word

MOST_MISSING_WORDS = 3

_KIND_PURPOSES: dict[Kind, str] = {
    "numeric": "to read numbers",
    "nominal": "if the column holds labels",
    "string": "to keep it as text",
}
_LONGEST_ADVISED_WORD = 40
_UNITS_IN_MESSAGE = 6


class NumberFormatError(DataError):
    """A cell is a number, but not in the format that the options give."""


class ColumnMessages:
    """The errors and warnings about one column. `kind` is its type, if an option gave one."""

    def __init__(self, table: TextTable, column: int, kind: Kind | None = None) -> None:
        self._table = table
        self._request = table.request
        self._column = column
        self._name = table.layout.names[column]
        self._kind = kind

    # Numbers and times

    def not_a_number(self, cell: str, cells: list[str]) -> DataError:
        if is_formatted_number(cell):
            return self.formatted_number(cell, list(filter(is_formatted_number, cells)))
        words = [other for other in cells if not is_formatted_number(other)]
        cause = "is not a number, as the header asks" if self._request.like else "is not a number"
        return self._misfit(cell, cause, words, "nominal", "string")

    def formatted_number(self, cell: str, numbers: list[str]) -> DataError:
        has_measures = is_measurement(cell) and not self._request.like
        parser = replace(CellParser.for_request(self._request), drops_measures=has_measures)
        units = different_units(parser.split_unit(number)[1] for number in numbers)
        if len(units) > 1:
            return self.mixed_units(units)
        if readings := list(self._number_readings(parser, cell, numbers)):
            cause = "is a formatted number"
            choices = readings + self._as_kinds("nominal")
        else:
            cause = "is like a number, but no one number format reads the whole column"
            choices = self._as_kinds("nominal", "string")
        error = self._cell_error(cell, cause, *choices)
        return NumberFormatError(error.cause, error.source, error.line, advice=error.advice)

    def mixed_units(self, units: list[str]) -> DataError:
        listed = first_few(units, _UNITS_IN_MESSAGE)
        cause = f"its numbers have different units ({listed}), so convert them to one"
        return self._request.error(self._about_column(cause), None, *self._as_kinds("string"))

    def ambiguous_point(self, number: float) -> DataError:
        cell = f"{number:.3f}"
        return self._cell_error(
            cell,
            "has a point that may part thousands",
            (f"to read it as {cell.replace('.', '')}", "--decimal-comma --thousands ."),
            (f"to read it as {number:g}", "--thousands ,"),
        )

    def code(self, cell: str) -> DataError:
        choices = self._as_id() + self._as_kinds("string", "nominal", "numeric")
        return self._cell_error(cell, "would not survive as a number", *choices)

    def not_a_time(self, cell: str, cells: list[str]) -> DataError:
        words = [other for other in cells if seconds(other) is None] or [cell]
        return self._misfit(cell, "is no time, unlike the others", words, "nominal")

    # Dates

    def not_a_date(self, cell: str, cause: str, cells: list[str]) -> DataError:
        if not DATE_LIKE.fullmatch(cell.strip()):
            return self._misfit(cell, f"is no date: {cause}", [cell], "string")
        choices = self._as_kinds("string")
        if not self._request.csv.date_format:  # or another would take its place
            dates = list(filter(DATE_LIKE.fullmatch, map(str.strip, cells)))
            choices = _date_readings(fitting_patterns(cell.strip(), dates)) + choices
        return self._cell_error(cell, f"is like a date, but {cause}", *choices)

    def ambiguous_date(self, cell: str, patterns: Mapping[str, str]) -> DataError:
        choices = _date_readings(patterns) + self._as_kinds("string") + self._as_id()
        cause = "can be read in more than one way" if len(patterns) > 1 else "has no full year"
        return self._cell_error(cell, cause, *choices)

    def warn_of_dates_as_text(self, cell: str) -> None:
        self._warn(f"dates such as {quoted(cell)} stay text, since no one pattern reads them all")

    def warn_of_serial_dates(self) -> None:
        self._warn(
            "it is read as numbers, which look like a spreadsheet's count of days; "
            "for dates, give the column a date's format there and save it again"
        )

    # Labels

    def label_or_missing(self, cell: str) -> DataError:
        missing = "if it means missing", f"--missing {shell_word(cell.strip())}"
        return self._cell_error(cell, "is like the labels", ("if it is one", "--keep-na"), missing)

    def single_quoted(self, cell: str) -> DataError:
        as_text = "if they are part of the text", DOUBLE_QUOTES
        return self._cell_error(cell, "stands in single quotes", SINGLE_QUOTES, as_text)

    def warn_of_similar_labels(self, labels: Sequence[str]) -> None:
        # Most columns are cleared at once, by a coarser comparison of all their labels.
        folded = unicodedata.normalize("NFKC", "\0".join(labels)).casefold()
        letters = "".join(folded.replace(".", "").split()).split("\0")
        if len(set(letters)) == len(letters):
            return
        first_spellings: dict[str, str] = {}
        for label in labels:
            words = unicodedata.normalize("NFKC", label).casefold().rstrip(".").split()
            first = first_spellings.setdefault(" ".join(words), label)
            if first != label:
                self._warn(
                    f"it has both {quoted(first)} and {quoted(label)}; "
                    "if they are one label, `arfftools relabel` merges them",
                )
                return

    # The parts of a message

    def _about_column(self, cause: str) -> str:
        return f"column {quoted(self._name)}: {cause}"

    def _warn(self, cause: str) -> None:
        self._request.warn(self._about_column(cause), None)

    def _cell_error(self, cell: str, cause: str, *choices: Choice) -> DataError:
        line = self._table.line_with(self._column, cell)
        cause = self._about_column(f"{quoted(cell)} {cause}")
        return self._request.error(cause, line, *self._as_header_rows(line), *choices)

    def _misfit(self, cell: str, cause: str, misfits: list[str], *kinds: Kind) -> DataError:
        """Offer --missing only for a few plain words: <0.5 and the ticket A/5 21171 are values."""
        words = list(dict.fromkeys(word.strip() for word in misfits))
        choices = self._as_kinds(*kinds)
        if len(words) <= MOST_MISSING_WORDS and all(map(_may_mean_missing, words)):
            options = " ".join(f"--missing {shell_word(word)}" for word in words)
            purpose = "if it means missing" if len(words) == 1 else "if such words mean missing"
            choices.insert(0, (purpose, options))
        return self._cell_error(cell, cause, *choices)

    def _as_kinds(self, *kinds: Kind) -> list[Choice]:
        if self._request.like:  # it has set the types
            return []
        return [(_KIND_PURPOSES[kind], self._kind_option(kind)) for kind in kinds]

    def _kind_option(self, kind: Kind) -> str:
        item = self._name if _is_plain_name(self._name) else f"0{self._column + 1}"
        return f"--{kind} {shell_word(item)}"

    def _as_id(self) -> list[Choice]:
        """Offer --id, with the ids so far, since it is given only once. The class can be no id."""
        request = self._request
        spellings = {self._name, str(self._column + 1)}
        if self._column == 0:
            spellings.add("first")
        if self._column == len(self._table.layout.names) - 1:
            spellings.update(("last", UNNAMED_CLASS))
        if request.class_attribute in spellings or not request.takes_ids:
            return []
        given = request.id_attributes
        ids = [] if given is None or given == NO_COLUMN else [selection_text(given)]
        ids.append(selection_text([self._name]))
        return [("if it is an id", f"--id {shell_word(','.join(ids))}")]

    def _number_readings(self, given: CellParser, cell: str, cells: list[str]) -> Iterator[Choice]:
        """Offer each way in which more options would read all these cells, by the fewest."""
        is_numeric = self._request.like is not None or self._kind == "numeric"
        readings = set()
        for drop_unit, comma in itertools.product((is_numeric, True), (given.decimal_comma, True)):
            for separator in (None, *thousands_separators(comma)):
                if given.thousands not in (None, separator):
                    continue
                parser = replace(given, decimal_comma=comma, thousands=separator)
                numbers = tuple(parser.number(other, drop_unit=drop_unit) for other in cells)
                if None in numbers or numbers in readings:
                    continue
                readings.add(numbers)
                options = ["--decimal-comma"] if comma != given.decimal_comma else []
                if separator and not given.thousands:
                    options.append(f"--thousands {shell_word(separator)}")
                if drop_unit != is_numeric:
                    options.append(self._kind_option("numeric"))
                number = parser.number(cell, drop_unit=drop_unit)
                yield f"to read it as {number:.15g}", " ".join(options)

    def _as_header_rows(self, line: int | None) -> list[Choice]:
        """Offer to pass over the first rows, if they are no data and this line is one of them."""
        layout = self._table.layout
        wordy = rows_without_values(CellParser.for_request(self._request), layout.first_rows)
        if line not in [row.line for row in wordy]:
            return []
        skipped = self._request.csv.skip_rows
        choices = [("if the row holds units", f"--skip-rows {skipped + len(wordy)}")]
        names = [cell.strip() for cell in wordy[-1].cells[: len(layout.names)]]
        if layout.header and not skipped and all(names) and len(set(names)) == len(names):
            title = "if a title stands above the names", f"--skip-lines {wordy[-1].line - 1}"
            choices.append(title)
        return choices


def _date_readings(patterns: Mapping[str, str]) -> list[Choice]:
    return [
        (f"to read it as {day}", f"--date-format {shell_word(pattern)}")
        for pattern, day in patterns.items()
    ]


def _may_mean_missing(word: str) -> bool:
    is_short = len(word) <= _LONGEST_ADVISED_WORD
    return is_short and word.isprintable() and not any(map(str.isdigit, word))


def _is_plain_name(name: str) -> bool:
    """Tell whether it can stand in a list of columns as it is."""
    is_position = name[0].isdigit() or name.partition("-")[0] in ("first", "last")
    is_short = len(name) <= _LONGEST_ADVISED_WORD
    return is_short and name.isprintable() and not is_position and not set(name) & set(",'\"")
