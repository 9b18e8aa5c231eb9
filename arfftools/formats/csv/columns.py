"""Choosing the type of a column that is not all plain numbers, and reading its cells."""

import itertools
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from arfftools.data.core.schema import Attribute, Kind
from arfftools.data.core.strings import Strings
from arfftools.data.core.text_counts import TextCounter
from arfftools.formats.csv.cells import (
    DATE_LIKE,
    is_code,
    is_formatted_number,
    is_measurement,
    seconds,
    with_plain_spaces,
)
from arfftools.formats.csv.date_patterns import fitting_patterns
from arfftools.formats.csv.dialect import is_single_quoted
from arfftools.formats.csv.labels import LabelReader
from arfftools.formats.csv.messages import MOST_MISSING_WORDS, ColumnMessages
from arfftools.formats.csv.readers import CellReader, StringReader, WordReader, read_dates
from arfftools.formats.csv.survey import Survey
from arfftools.formats.csv.times import parse_clock_column
from arfftools.formats.csv.words import WordSieve, may_have_digits, shapes
from arfftools.formats.dates import date_format
from arfftools.formats.iso_dates import iso_pattern, parse_iso, parse_iso_column, widest_iso_pattern
from arfftools.support.errors import DataError, note, quoted

_MOST_LABELS_READ_BY_CELL = 200
_MOST_NUMBERS_AS_LABELS = 20
_MOST_FRACTIONS_AS_LABELS = 5
_FEWEST_CODES = 10  # that show a column to be text, though most of its cells are only digits
_LEAST_SHARE_OF_CODES = 0.1
_FULL_YEAR = re.compile(r"\b(1[89]|2[01])\d\d(?!\d)")
# The numbers that have no digit.
_INFINITIES = WordSieve(["+inf", "-inf", "−inf", "infinity"], has_any_middle=True)
# A word for missing, and the labels among which it may be one more: Namibia, North America, sodium.
_LABELS_LIKE = {
    "NA": re.compile(r"(?!NO)[A-Z]{2}|EMEA|APAC|LATAM"),
    "na": re.compile(r"(?!no)[a-z]{2}"),
    "Na": re.compile(r"(?!No)[A-Z][a-z]?"),
}
_STATES_BUT_NO_COUNTRIES = {"FL", "NY", "OH", "TX"}  # the USA has no state NA


class TypedColumn(NamedTuple):
    attribute: Attribute
    read: WordReader


class TextColumn:
    """One column of text. `kind` is the type that an option or the training header gives it."""

    def __init__(self, survey: Survey, column: int, kind: Kind | None) -> None:
        self._survey = survey
        self._column = column
        self._request = survey.table.request
        self._name = survey.table.layout.names[column]
        self._parser = survey.parser
        self._messages = ColumnMessages(survey.table, column, kind)
        self._counter = survey.text_counts[column]

    def inferred(self) -> TypedColumn:
        """Take the type that the cells show, or raise DataError if they are ambiguous."""
        if dates := self._as_dates(self._request.csv.date_format):
            return dates
        non_numbers = self._non_numbers()
        if non_numbers and self._is_mostly_shaped(DATE_LIKE.fullmatch):
            return self._as_dates_of_unknown_pattern()
        if self._holds_times():
            first = next(cell for cell in self._known if self._seconds(cell) is not None)
            example = f"{quoted(first)} is {self._seconds(first):.15g}"
            note(f"read as seconds: {quoted(self._name)}, where {example}")
            return self._as_times()
        if self._known and not non_numbers:
            raise self._messages.code(next(filter(is_code, self._known)))
        self._refuse_numbers(non_numbers)
        labels = partial(self._parser.labels, self._counter.counted()[0])
        is_free_text = self._counter.is_free_text(labels, self._survey.rows)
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
        labels = self._parser.labels(self._all_cells()).tolist()
        if all(self._parser.number(label) is not None for label in labels):
            labels.sort(key=lambda label: self._parser.number(label) or 0)
        return self._as_labels(Attribute.nominal(self._name, labels))

    def like(self, trained: Attribute) -> TypedColumn:
        """Take the training data's type, with any new labels added at the end."""
        if trained.kind == "nominal":
            cells = self._all_cells()
            codes = LabelReader(self._parser, trained.labels).read_column(cells)
            unseen = self._parser.labels(cells[np.isnan(codes)]).tolist()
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
        attribute = Attribute(self._name, "string", mark="id")
        return TypedColumn(attribute, StringReader(parser))

    def as_strings(self) -> TypedColumn:
        return TypedColumn(Attribute(self._name, "string"), StringReader(self._parser))

    # The cells. Of very many different ones, all but `_all_cells` see only the first.

    def _all_cells(self) -> Strings:
        if not self._counter.is_sample:
            return self._counter.counted()[0]
        counter = TextCounter(keeps_all=True)
        for words in self._survey.all_words(self._column):
            counter.add(words, np.ones(len(words), np.intp))
        return counter.counted()[0]

    @cached_property
    def _counts(self) -> dict[str, int]:
        cells, counts = self._counter.counted()
        return dict(zip(cells.tolist(), counts.tolist(), strict=True))

    @cached_property
    def _known_cells(self) -> Strings:
        """Give the different cells that are not missing."""
        cells = self._counter.counted()[0]
        return cells[~self._parser.are_missing(cells, among_numbers=True)].packed()

    @cached_property
    def _known(self) -> list[str]:
        return self._known_cells.tolist()

    @cached_property
    def _shapes(self) -> dict[str, int]:
        """Count the known cells that may be values, with each digit as 0. Ids have few shapes."""
        cells = self._known_cells
        return shapes(cells[may_have_digits(cells) | _INFINITIES.candidates(cells)])

    def _is_mostly_shaped(self, matches: Callable[[str], object]) -> bool:
        """Do as `_is_mostly` does, for a test that needs digits but does not tell them apart."""
        matching = sum(count for shape, count in self._shapes.items() if matches(shape.strip()))
        return 2 * matching > len(self._known_cells)

    def _is_mostly(self, matches: Callable[[str], object]) -> bool:
        return 2 * sum(1 for cell in self._known if matches(cell.strip())) > len(self._known)

    # Numbers and times

    def _non_numbers(self) -> list[str]:
        if all(self._parser.number(shape) is None for shape in self._shapes):
            return self._known
        return [cell for cell in self._known if self._parser.number(cell) is None]

    def _refuse_numbers(self, non_numbers: list[str]) -> None:
        """Refuse a column that may well be numbers, but for a few words or their format."""
        words = non_numbers
        if any(map(is_formatted_number, self._shapes)):
            words = [cell for cell in words if not is_formatted_number(cell)]
        if len(words) < len(self._known):
            numbers = list(itertools.filterfalse(set(words).__contains__, self._known))
            number_rows = sum(self._counts[cell] for cell in numbers)
            word_rows = sum(self._counts[cell] for cell in words)
            if _are_codes(words, numbers) and word_rows >= _LEAST_SHARE_OF_CODES * number_rows:
                return
            has_few_words = len(words) <= MOST_MISSING_WORDS
            if number_rows >= word_rows or (has_few_words and _are_amounts(numbers)):
                raise self._messages.not_a_number(non_numbers[0], self._known)
        if words and all(map(is_measurement, words)) and _are_amounts(self._known):
            raise self._messages.formatted_number(non_numbers[0], self._known)

    def _holds_times(self) -> bool:
        """Tell whether most cells are times or durations. Reading any other is then an error."""

        def is_time(cell: str) -> bool:
            return self._seconds(cell) is not None

        return self._is_mostly_shaped(is_time) and self._is_mostly(is_time)

    def _seconds(self, cell: str) -> float | None:
        return seconds(self._parser.text(cell.strip()))

    def _as_times(self) -> TypedColumn:
        def parse_other(cell: str) -> float:
            number = self._seconds(cell)
            if number is None:
                raise self._messages.not_a_time(cell, self._known)
            return number

        remembering = CellReader(parse_other).read
        read = partial(read_dates, self._parser, parse_clock_column, remembering)
        return TypedColumn(Attribute(self._name), read)

    # Dates

    def _as_dates(self, *patterns: str | None) -> TypedColumn | None:
        """Read dates, if most cells fit one of these patterns or are ISO's."""
        is_iso = self._is_mostly_shaped(iso_pattern)
        iso_patterns = self._iso_patterns() if is_iso else []
        for pattern in filter(None, patterns):
            if pattern in iso_patterns:
                break
            if self._are_mostly_dates_in(pattern):
                return self._as_dates_in(pattern)
        if not is_iso:
            return None
        widest = widest_iso_pattern(iso_patterns)  # dates may stand among dates with a time
        attribute = Attribute(self._name, "date", date_format=widest)
        parse_other = partial(self._date, pattern=widest, is_iso=True)
        read = partial(read_dates, self._parser, parse_iso_column, parse_other)
        return TypedColumn(attribute, read)

    def _are_mostly_dates_in(self, pattern: str) -> bool:
        fits = date_format(pattern).regex.fullmatch
        return self._is_mostly(lambda cell: fits(cell) or fits(with_plain_spaces(cell)))

    def _iso_patterns(self) -> list[str]:
        blocks = self._survey.all_words(self._column)
        all_shapes = dict.fromkeys(itertools.chain.from_iterable(map(shapes, blocks)))
        patterns = dict.fromkeys(iso_pattern(shape.strip()) for shape in all_shapes)
        return list(filter(None, patterns))

    def _as_dates_in(self, pattern: str) -> TypedColumn:
        dates = date_format(pattern)
        attribute = Attribute(self._name, "date", date_format=dates.pattern)
        parse_other = partial(self._date, pattern=pattern, is_iso=False)
        read = partial(read_dates, self._parser, dates.parse_column, parse_other)
        return TypedColumn(attribute, read)

    def _as_dates_of_unknown_pattern(self) -> TypedColumn:
        """Take the one pattern that reads them all, refuse two, and keep the text if none does."""
        dates = [cell for cell in self._known if DATE_LIKE.fullmatch(cell.strip())]
        example = with_plain_spaces(dates[0])
        patterns = fitting_patterns(example, list(map(with_plain_spaces, dates)))
        if len(patterns) > 1:  # a later day may tell them apart
            texts = map(with_plain_spaces, self._all_cells().tolist())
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
        text = self._parser.text(cell.strip())
        if not date_format(pattern).regex.match(text):
            text = with_plain_spaces(text)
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

    def _as_labels(self, attribute: Attribute) -> TypedColumn:
        reader = LabelReader(self._parser, attribute.labels)
        has_many = len(attribute.labels) > _MOST_LABELS_READ_BY_CELL
        return TypedColumn(attribute, reader.read_column if has_many else CellReader(reader.read))

    def _refuse_label_like_missing(self) -> None:
        """Refuse NA among labels such as DE and FR, unless the numbers use it for missing too."""
        missing_words = self._survey.missing_words[self._column]
        if self._request.like or not any(cell.strip() in _LABELS_LIKE for cell in missing_words):
            return
        if any(state in self._counts for state in _STATES_BUT_NO_COUNTRIES):
            return
        layout = self._survey.table.layout
        for cell in sorted(missing_words):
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
            cells = self._counter.counted()[0]
            if ord("'") not in cells.text:
                return
            spaced = [cell for cell in cells.tolist() if " " in cell.strip()]
            if spaced and all(map(is_single_quoted, spaced)):
                raise self._messages.single_quoted(spaced[0])


def _are_codes(words: list[str], numbers: list[str]) -> bool:
    """Tell whether these are all codes of which some have letters, as 61709 and PC 17599 are."""
    lettered = [word for word in words if word[:1].isalpha() and word[-1:].isdigit()]
    is_common = len(lettered) >= max(_FEWEST_CODES, len(words) / 2)
    return is_common and all(number.strip().isdigit() for number in numbers)


def _are_amounts(numbers: list[str]) -> bool:
    """Tell whether there are too many different numbers for them to be labels, as doses are."""
    fractions = sum("." in cell or "," in cell for cell in numbers)
    return len(numbers) > _MOST_NUMBERS_AS_LABELS or fractions > _MOST_FRACTIONS_AS_LABELS
