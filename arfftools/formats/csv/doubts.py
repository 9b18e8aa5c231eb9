"""Cells that could be read in several ways: each message names the options that settle it."""

import itertools
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from arfftools.data.schema import Attribute, Kind
from arfftools.formats.csv.cells import Spelling, is_formatted_number, thousands_marks
from arfftools.formats.csv.table import Table
from arfftools.support.errors import DataError, counted, quoted, shell_word, warn

_Choice = tuple[str, str]
_KIND_PURPOSES: dict[Kind, str] = {
    "numeric": "to read numbers",
    "nominal": "if the column holds labels",
    "string": "to keep it as text",
}
_LONGEST_ADVISED_WORD = 40


class Doubts:
    def __init__(self, table: Table, chosen: Mapping[int, Kind]) -> None:
        self._table, self._request, self._names = table, table.request, table.layout.names
        self._spelling = Spelling.asked_by(table.request)
        self._chosen = chosen

    def not_a_number(self, column: int, cell: str, cells: Iterable[str]) -> DataError:
        if not is_formatted_number(cell):
            return self._misfit(column, cell, "is not a number", "nominal")
        numbers = [other for other in cells if is_formatted_number(other)]
        readings = list(self._readings(column, cell, numbers))
        if not readings:
            cause = "is like a number, but no one set of marks reads the whole column"
            return self._misfit(column, cell, cause, "nominal", "string")
        choices = *readings, *self._as_kinds(column, "nominal")
        return self.error(column, cell, "is a formatted number", *choices)

    def code(self, column: int, cell: str) -> DataError:
        choices = self._as_kinds(column, "string", "nominal", "numeric")
        return self.error(column, cell, "would not survive as a number", *choices)

    def not_a_date(self, column: int, cell: str, cause: str) -> DataError:
        return self._misfit(column, cell, f"is no date: {cause}", "string")

    def error(self, column: int, cell: str, cause: str, *choices: _Choice) -> DataError:
        line = self._table.line_with(column, cell)
        if skipped := self._rows_of_units(line):
            choices = ("if the row holds units", f"--skip-rows {skipped}"), *choices
        text = self._text(column, f"{quoted(cell)} {cause}", *choices)
        return DataError(text, self._request.name, line)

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

    def _misfit(self, column: int, cell: str, cause: str, *kinds: Kind) -> DataError:
        word, choices = cell.strip(), self._as_kinds(column, *kinds)
        if word.isprintable() and len(word) <= _LONGEST_ADVISED_WORD:
            choices.insert(0, ("if it means missing", f"--missing {shell_word(word)}"))
        return self.error(column, cell, cause, *choices)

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

    def _rows_of_units(self, line: int | None) -> int:
        """The --skip-rows that passes the first rows if they hold no number, and this is one."""
        rows = self._table.layout.first_rows
        wordy = list(itertools.takewhile(lambda row: self._is_wordy(row.cells), rows))
        if len(wordy) == len(rows) or line not in [row.line for row in wordy]:
            return 0
        return self._request.csv.skip_rows + len(wordy)

    def _is_wordy(self, cells: list[str]) -> bool:
        return not any(map(is_formatted_number, cells))


def _is_plain_name(name: str) -> bool:
    """Can it stand in a list of columns as it is?"""
    is_position = name[0].isdigit() or name.partition("-")[0] in ("first", "last")
    is_short = len(name) <= _LONGEST_ADVISED_WORD
    return is_short and name.isprintable() and not is_position and not set(name) & set(",'\"")
