"""Choosing the type of a column that is not all plain numbers, and reading its cells."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

from arfftools.data.core.schema import Attribute, Kind, label_codes
from arfftools.formats.csv.cells import (
    ALWAYS_MISSING,
    DATE_LIKE,
    CellParser,
    is_code,
    is_formatted_number,
    is_measurement,
    seconds,
)
from arfftools.formats.csv.date_patterns import fitting_patterns
from arfftools.formats.csv.dialect import is_single_quoted
from arfftools.formats.csv.messages import MOST_MISSING_WORDS, ColumnMessages
from arfftools.formats.csv.survey import Survey
from arfftools.formats.dates import date_format
from arfftools.formats.iso_dates import iso_pattern, parse_iso, widest_iso_pattern
from arfftools.support.errors import DataError, note, quoted

# From a cell to its value: a string or None, or else a number or NaN.
CellReader = Callable[[str], float | str | None]

_MOST_NUMBERS_AS_LABELS = 20
_MOST_FRACTIONS_AS_LABELS = 5
_FULL_YEAR = re.compile(r"\b(1[89]|2[01])\d\d(?!\d)")
_DIGITS_TO_ZERO = str.maketrans("123456789", "0" * 9)
# A word for missing, and the labels among which it may be one more: Namibia, North America, sodium.
_LABELS_LIKE = {
    "NA": re.compile(r"(?!NO)[A-Z]{2}|EMEA|APAC|LATAM"),
    "na": re.compile(r"(?!no)[a-z]{2}"),
    "Na": re.compile(r"(?!No)[A-Z][a-z]?"),
}
_STATES_BUT_NO_COUNTRIES = {"FL", "NY", "OH", "TX"}  # the USA has no state NA


class TypedColumn(NamedTuple):
    attribute: Attribute
    read: CellReader


class TextColumn:
    """One column of text. `kind` is the type that an option or the training header gives it."""

    def __init__(self, survey: Survey, column: int, kind: Kind | None) -> None:
        self._survey = survey
        self._column = column
        self._request = survey.table.request
        self._name = survey.table.layout.names[column]
        self._parser = CellParser.for_request(self._request)
        self._messages = ColumnMessages(survey.table, column, kind)
        self._counts = survey.text_counts[column].counts

    def inferred(self) -> TypedColumn:
        """Take the type that the cells show, or raise DataError if they are ambiguous."""
        if dates := self._as_dates(self._request.csv.date_format):
            return dates
        non_numbers = [cell for cell in self._known if self._parser.number(cell) is None]
        if non_numbers and self._is_mostly(DATE_LIKE.fullmatch):
            return self._as_dates_of_unknown_pattern()
        if self._holds_times():
            first = self._known[0]
            example = f"{quoted(first)} is {seconds(first):.15g}"
            note(f"read as seconds: {quoted(self._name)}, where {example}")
            return self._as_times()
        if self._known and not non_numbers:
            raise self._messages.code(next(filter(is_code, self._known)))
        self._refuse_numbers(non_numbers)
        counter = self._survey.text_counts[self._column]
        is_free_text = counter.is_free_text(self._labels(self._counts), self._survey.rows)
        typed = self.chosen("string" if is_free_text else "nominal")
        self._messages.warn_of_similar_labels(typed.attribute.labels)
        return typed

    def chosen(self, kind: Kind) -> TypedColumn:
        """Take the type that an option asks for, or raise DataError if a cell does not fit it."""
        if kind == "numeric" and self._holds_times():
            return self._as_times()
        if kind == "numeric":  # some cell is no number, or this would be no text column
            read = partial(self._parser.number, drop_unit=True)
            misfit = next(cell for cell in self._known if read(cell) is None)
            raise self._messages.not_a_number(misfit, self._known)
        self._refuse_late_single_quotes()
        self._refuse_label_like_missing()
        if kind != "nominal":
            return self.as_strings()
        labels = self._labels(self._survey.all_texts(self._column))
        if all(self._parser.number(label) is not None for label in labels):
            labels.sort(key=lambda label: self._parser.number(label) or 0)
        return self._as_labels(Attribute.nominal(self._name, labels))

    def like(self, trained: Attribute) -> TypedColumn:
        """Take the training data's type, with any new labels added at the end."""
        if trained.kind == "nominal":
            code_of = self._label_finder(trained)
            cells = self._survey.all_texts(self._column)
            unseen = self._labels(cell for cell in cells if code_of(cell) is None)
            return self._as_labels(replace(trained, labels=(*trained.labels, *unseen)))
        if trained.kind == "date":
            typed = self._as_dates(self._request.csv.date_format, trained.date_format)
            typed = typed or self._as_dates_in(trained.date_format)
        else:
            typed = self.chosen(trained.kind)
        return TypedColumn(replace(typed.attribute, mark=trained.mark), typed.read)

    def as_id(self) -> TypedColumn:
        """Keep every cell as written, even NA."""
        parser = replace(self._parser, keep_na=True)
        return TypedColumn(Attribute(self._name, "string", mark="id"), partial(_string, parser))

    def as_strings(self) -> TypedColumn:
        return TypedColumn(Attribute(self._name, "string"), partial(_string, self._parser))

    @cached_property
    def _known(self) -> list[str]:
        """List the distinct cells that are not missing; of very many, the first ones."""
        is_missing = partial(self._parser.is_missing, among_numbers=True)
        return [cell for cell in self._counts if not is_missing(cell)]

    def _is_mostly(self, matches: Callable[[str], object]) -> bool:
        return 2 * sum(1 for cell in self._known if matches(cell.strip())) > len(self._known)

    # Numbers and times

    def _refuse_numbers(self, non_numbers: list[str]) -> None:
        """Refuse a column that may well be numbers, but for a few words or their format."""
        words = {cell for cell in non_numbers if not is_formatted_number(cell)}
        numbers = [cell for cell in self._known if cell not in words]
        number_rows = sum(self._counts[cell] for cell in numbers)
        word_rows = sum(self._counts[cell] for cell in words)
        has_few_words = len(words) <= MOST_MISSING_WORDS
        if numbers and (number_rows >= word_rows or (has_few_words and _are_amounts(numbers))):
            raise self._messages.not_a_number(non_numbers[0], self._known)
        if words and all(map(is_measurement, words)) and _are_amounts(self._known):
            raise self._messages.formatted_number(non_numbers[0], self._known)

    def _holds_times(self) -> bool:
        """Tell whether most cells are times or durations. Reading any other is then an error."""
        return self._is_mostly(lambda cell: seconds(self._parser.text(cell)) is not None)

    def _as_times(self) -> TypedColumn:
        def read(cell: str) -> float:
            if self._parser.is_missing(cell, among_numbers=True):
                return math.nan
            number = seconds(self._parser.text(cell.strip()))
            if number is None:
                raise self._messages.not_a_time(cell, self._known)
            return number

        return TypedColumn(Attribute(self._name), read)

    # Dates

    def _as_dates(self, *patterns: str | None) -> TypedColumn | None:
        """Read dates, if most cells fit one of these patterns or are ISO's."""
        is_iso = self._is_mostly(iso_pattern)
        iso_patterns = self._iso_patterns() if is_iso else []
        for pattern in filter(None, patterns):
            if pattern in iso_patterns:
                break
            if self._is_mostly(date_format(pattern).regex.fullmatch):
                return self._as_dates_in(pattern)
        if not is_iso:
            return None
        widest = widest_iso_pattern(iso_patterns)  # dates may stand among dates with a time
        attribute = Attribute(self._name, "date", date_format=widest)
        return TypedColumn(attribute, partial(self._date, pattern=widest, is_iso=True))

    def _iso_patterns(self) -> list[str]:
        texts = self._survey.all_texts(self._column)
        by_shape = {text.translate(_DIGITS_TO_ZERO): text for text in texts}
        patterns = dict.fromkeys(iso_pattern(text.strip()) for text in by_shape.values())
        return list(filter(None, patterns))

    def _as_dates_in(self, pattern: str) -> TypedColumn:
        attribute = Attribute(self._name, "date", date_format=date_format(pattern).pattern)
        return TypedColumn(attribute, partial(self._date, pattern=pattern, is_iso=False))

    def _as_dates_of_unknown_pattern(self) -> TypedColumn:
        """Take the one pattern that reads them all, refuse two, and keep the text if none does."""
        dates = [cell for cell in self._known if DATE_LIKE.fullmatch(cell.strip())]
        example = dates[0].strip()
        patterns = fitting_patterns(example, list(map(str.strip, dates)))
        if len(patterns) > 1:  # a later day may tell them apart
            texts = (text.strip() for text in self._survey.all_texts(self._column))
            by_day = {text.partition(" ")[0]: text for text in texts}
            patterns = fitting_patterns(example, list(filter(DATE_LIKE.fullmatch, by_day.values())))
        if len(patterns) == 1 and _FULL_YEAR.search(example):
            return self._as_dates_in(next(iter(patterns)))
        if patterns and not self._request.csv.date_format:
            raise self._messages.ambiguous_date(dates[0], patterns)
        if fitting_patterns(example, [example]):  # otherwise they are no dates, but such as 1.0.2
            self._messages.warn_of_dates_as_text(example)
        return self.as_strings()

    def _date(self, cell: str, pattern: str, is_iso: bool) -> float:
        if self._parser.is_missing(cell, among_numbers=True):
            return math.nan
        text = self._parser.text(cell.strip())
        try:
            if is_iso and (moment := parse_iso(text)) is not None:
                return moment
            moment, rest = date_format(pattern).parse(text)
            if not rest:
                return moment
            cause = f"it runs on past {quoted(pattern)}"
        except DataError as error:
            cause = error.cause
        raise self._messages.not_a_date(cell, cause, self._known)

    # Labels and strings

    def _labels(self, cells: Iterable[str]) -> list[str]:
        is_missing = partial(self._parser.is_missing, among_numbers=False)
        known = (cell for cell in dict.fromkeys(cells) if not is_missing(cell))
        return list(dict.fromkeys(map(self._parser.label, known)))

    def _as_labels(self, attribute: Attribute) -> TypedColumn:
        code_of = self._label_finder(attribute)

        def read(cell: str) -> float:
            code = code_of(cell)
            return math.nan if code is None else code

        return TypedColumn(attribute, read)

    def _label_finder(self, attribute: Attribute) -> Callable[[str], int | None]:
        """Make a function from a cell to its label's index or None. 1.0 finds the label 1."""
        parser = self._parser
        codes = label_codes(attribute.labels)

        def number(text: str) -> float | None:
            return None if is_code(text) else parser.number(text)

        by_number = {number(label): code for label, code in reversed(codes.items())}
        by_number.pop(None, None)

        def code_of(cell: str) -> int | None:
            if cell.strip() in ALWAYS_MISSING:
                return None
            for label in (parser.text(cell), parser.label(cell)):
                if label in codes:
                    return codes[label]
            if parser.is_missing(cell, among_numbers=False):
                return None
            return by_number.get(number(cell))

        return code_of

    def _refuse_label_like_missing(self) -> None:
        """Refuse NA among labels such as DE and FR, unless the numbers use it for missing too."""
        if self._request.like or any(state in self._counts for state in _STATES_BUT_NO_COUNTRIES):
            return
        layout = self._survey.table.layout
        for cell in sorted(self._survey.missing_words[self._column]):
            word = cell.strip()
            if word not in _LABELS_LIKE or word in self._parser.missing:
                continue
            if not self._is_mostly(_LABELS_LIKE[word].fullmatch):
                continue
            if not any(word in layout.first_cells(column) for column in self._survey.numeric):
                raise self._messages.label_or_missing(cell)

    def _refuse_late_single_quotes(self) -> None:
        """Refuse Weka's quotes if the first of them came too late to show the dialect."""
        dialect = self._survey.table.dialect
        if dialect and dialect.is_quote_assumed:
            spaced = [cell for cell in self._counts if " " in cell.strip()]
            if spaced and all(map(is_single_quoted, spaced)):
                raise self._messages.single_quoted(spaced[0])


def _string(parser: CellParser, cell: str) -> str | None:
    if parser.is_missing(cell, among_numbers=False):
        return None
    return parser.text(cell).replace("\r\n", "\n")


def _are_amounts(numbers: list[str]) -> bool:
    """Tell whether there are too many different numbers for them to be labels, as doses are."""
    fractions = sum("." in cell or "," in cell for cell in numbers)
    return len(numbers) > _MOST_NUMBERS_AS_LABELS or fractions > _MOST_FRACTIONS_AS_LABELS
