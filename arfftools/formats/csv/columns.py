"""Choosing the type of a column that is not all plain numbers, and reading its cells."""

import math
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from arfftools.data.core.schema import Attribute, Kind, label_codes
from arfftools.formats.csv.cells import (
    ALWAYS_MISSING,
    DATE_LIKE,
    CellParser,
    is_code,
    is_formatted_number,
    seconds,
)
from arfftools.formats.csv.survey import Survey
from arfftools.formats.csv.table import TextTable
from arfftools.formats.csv.warnings import ColumnWarnings
from arfftools.formats.dates import ISO_PATTERNS, date_format
from arfftools.support.errors import DataError, note, quoted

_PADDED_FIELD = re.compile(r"\b([dMHh])\1\b")


class CellColumn:
    """One column of text: `inferred`, `chosen` or `like` gives its Attribute, `reader` its values.

    `column` is its index in the file, and `chosen` the type that an option gives it, if any.
    """

    def __init__(self, table: TextTable, survey: Survey, column: int, chosen: Kind | None) -> None:
        self._parser = CellParser.for_request(table.request)
        self._date_pattern = table.request.csv.date_format
        self._survey, self._column = survey, column
        self._warnings = ColumnWarnings(table, column, chosen)
        self._counted = survey.text_counts[column]
        self._known = [c for c in self._counted.counts if not self._parser.is_missing(c, True)]

    def inferred(self, name: str, is_id: bool) -> Attribute:
        """The type that the cells show, or DataError if they are ambiguous."""
        if is_id:
            return self._id(name)
        others = [cell for cell in self._known if self._parser.number(cell) is None]
        if dated := self._dated(name, self._date_pattern):
            return dated
        if others and self._is_mostly(DATE_LIKE.fullmatch):
            self._warnings.warn_of_dates(self._known)
            return Attribute(name, "string")
        if self._holds_times():
            first = self._known[0]
            note(f"read as seconds: {quoted(name)}, where {quoted(first)} is {seconds(first):.15g}")
            return Attribute(name)
        if self._known and not others:
            raise self._warnings.code(next(filter(is_code, self._known)))
        counts = self._counted.counts
        words = {cell for cell in others if not is_formatted_number(cell)}
        numeric = [cell for cell in self._known if cell not in words]
        if numeric and sum(counts[c] for c in numeric) >= sum(counts[c] for c in words):
            raise self._warnings.not_a_number(others[0], self._known)
        is_text = self._counted.is_free_text(self._labels(counts), self._survey.rows)
        attribute = self.chosen(name, "string" if is_text else "nominal")
        self._warnings.warn_of_similar_labels(attribute)
        if numeric:
            self._warnings.warn_of_mixture(min(numeric), attribute.kind)
        return attribute

    def chosen(self, name: str, kind: Kind) -> Attribute:
        """The type that an option asks for, or DataError if a cell does not fit it."""
        if kind == "numeric" and self._holds_times():
            return Attribute(name)
        if kind == "numeric":  # some cell is no number, or this would be no text column
            read = self._parser.number
            cell = next(cell for cell in self._known if read(cell, drop_unit=True) is None)
            raise self._warnings.not_a_number(cell, self._known)
        if kind != "nominal":
            return Attribute(name, "string")
        labels = self._labels(self._survey.all_texts(self._column))
        if all(self._parser.number(label) is not None for label in labels):
            labels.sort(key=lambda label: self._parser.number(label) or 0)
        return Attribute.nominal(name, labels)

    def like(self, trained: Attribute) -> Attribute:
        """The training data's type, with any new labels added at the end."""
        if trained.kind == "date":
            patterns = self._date_pattern, trained.date_format
            exact = self._dated_as_written(trained.name, *patterns) if trained.mark else None
            dated = exact or self._dated(trained.name, *patterns) or trained
            return replace(dated, mark=trained.mark)
        if trained.kind == "numeric" and trained.mark == "id":
            return replace(trained, kind="string")
        if trained.kind != "nominal":
            return replace(self.chosen(trained.name, trained.kind), mark=trained.mark)
        code_of = self._label_finder(trained)
        cells = self._survey.all_texts(self._column)
        unseen = self._labels(cell for cell in cells if code_of(cell) is None)
        return replace(trained, labels=(*trained.labels, *unseen))

    def warn_of_missing(self, attribute: Attribute) -> None:
        """Warn of words that are read as missing but may be labels: NA is also Namibia."""
        if attribute.kind in ("nominal", "string"):
            sure = {*ALWAYS_MISSING, *self._parser.missing, *attribute.labels}
            for cell, count in self._survey.missing[self._column].items():
                if cell.strip() not in sure and self._parser.number(cell) is None:
                    self._warnings.warn_of_missing_word(cell, count)

    def reader(self, attribute: Attribute) -> Callable[[str], float | str | None]:
        """A function from a cell to its value: a string or None, or else a number or NaN."""
        if attribute.kind == "string":
            return self._string
        if attribute.kind != "nominal":
            return lambda cell: self._date_or_time(cell, attribute)
        code_of = self._label_finder(attribute)
        return lambda cell: math.nan if (code := code_of(cell)) is None else code

    def _id(self, name: str) -> Attribute:
        """Text, unless --date-format asks for dates and they would come out as written."""
        pattern = self._date_pattern
        if pattern and self._is_mostly(date_format(pattern).regex.fullmatch):
            if dated := self._dated_as_written(name, pattern):
                return dated
            self._warnings.warn(
                "it stays text, since an id is kept as written and --date-format would change or "
                "refuse some cells; to read dates, leave it out of --id"
            )
        return Attribute(name, "string")

    def _dated_as_written(self, name: str, *patterns: str | None) -> Attribute | None:
        """A date attribute that writes every cell as it stands, perhaps without leading zeros."""
        cells = list(filter(None, map(self._string, self._survey.all_texts(self._column))))
        for given in filter(None, patterns):
            for pattern in (given, _PADDED_FIELD.sub(r"\1", given)):
                form = date_format(pattern)
                with suppress(DataError):
                    if all(form.format(form.parse(cell)[0]) == cell for cell in cells):
                        return Attribute(name, "date", date_format=pattern)
        return None

    def _string(self, cell: str) -> str | None:
        if self._parser.is_missing(cell, False):
            return None
        return self._parser.text(cell).replace("\r\n", "\n")

    def _date_or_time(self, cell: str, attribute: Attribute) -> float:
        if self._parser.is_missing(cell, True):
            return math.nan
        text, pattern = self._parser.text(cell.strip()), attribute.date_format
        if attribute.kind == "numeric":
            if (number := seconds(text)) is None:
                raise self._warnings.not_a_time(cell, self._known)
            return number
        if pattern in ISO_PATTERNS and not ISO_PATTERNS[pattern].fullmatch(text):
            pattern = _iso_pattern(text) or pattern
        try:
            moment, rest = date_format(pattern).parse(text)
            if not rest:
                return moment
            cause = f"it runs on past {quoted(pattern)}"
        except DataError as error:
            cause = error.cause
        raise self._warnings.not_a_date(cell, cause, self._known)

    def _holds_times(self) -> bool:
        """True if most cells are times or durations. Reading any other is then an error."""
        return self._is_mostly(lambda cell: seconds(self._parser.text(cell)) is not None)

    def _label_finder(self, attribute: Attribute) -> Callable[[str], int | None]:
        """A function from a cell to its label's index or None. The cell 1.0 finds the label 1."""
        parser = self._parser
        codes = label_codes(attribute.labels)

        def number(text: str) -> float | None:
            return None if is_code(text) or attribute.mark == "id" else parser.number(text)

        by_number = {number(label): code for label, code in reversed(codes.items())}
        by_number.pop(None, None)

        def code_of(cell: str) -> int | None:
            if cell.strip() in ALWAYS_MISSING:
                return None
            for label in (parser.text(cell), parser.label(cell)):
                if label in codes:
                    return codes[label]
            return None if parser.is_missing(cell, False) else by_number.get(number(cell))

        return code_of

    def _labels(self, cells: Iterable[str]) -> list[str]:
        known = (cell for cell in cells if not self._parser.is_missing(cell, False))
        return list(dict.fromkeys(map(self._parser.label, known)))

    def _dated(self, name: str, *patterns: str | None) -> Attribute | None:
        """A date attribute if most cells fit one of these patterns or ISO's, or else None."""
        found = dict.fromkeys(_iso_pattern(cell.strip()) for cell in self._known)
        iso_patterns = list(filter(None, found))
        for pattern in filter(None, patterns):
            if pattern in iso_patterns:
                break
            if self._is_mostly(date_format(pattern).regex.fullmatch):
                return Attribute(name, "date", date_format=pattern)
        if self._is_mostly(_iso_pattern):  # dates may stand among dates with a time
            return Attribute(name, "date", date_format=max(iso_patterns, key=len))
        return None

    def _is_mostly(self, matches: Callable[[str], object]) -> bool:
        return 2 * sum(1 for cell in self._known if matches(cell.strip())) > len(self._known)


def _iso_pattern(text: str) -> str | None:
    return next((pattern for pattern, shape in ISO_PATTERNS.items() if shape.fullmatch(text)), None)
