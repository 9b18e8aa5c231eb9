"""Giving a column of text its type, and each of its cells a value."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace

from arfftools.data.schema import Attribute, Kind, label_codes
from arfftools.formats.csv.cells import (
    ALWAYS_MISSING,
    DATE_LIKE,
    Spelling,
    is_code,
    is_formatted_number,
    seconds,
)
from arfftools.formats.csv.doubts import Doubts
from arfftools.formats.csv.survey import Survey
from arfftools.formats.dates import ISO_PATTERNS, date_format
from arfftools.formats.request import Request
from arfftools.support.errors import DataError, note, quoted


class TextColumn:
    """A column that the survey took as text. `column` is its place in the file."""

    def __init__(self, request: Request, survey: Survey, doubts: Doubts, column: int) -> None:
        self._spelling = Spelling.asked_by(request)
        self._date_pattern = request.csv.date_format
        self._survey, self._doubts, self._column = survey, doubts, column
        self._tally = survey.tallies[column]
        self._known = [c for c in self._tally.counts if not self._spelling.is_missing(c, True)]

    def inferred(self, name: str, is_id: bool) -> Attribute:
        """An id need not be a sound number or date, so it is never in doubt."""
        if is_id:
            return Attribute(name, "string")
        others = [cell for cell in self._known if self._spelling.number(cell) is None]
        if dated := self._dated(name, self._date_pattern):
            return dated
        if others and self._is_mostly(DATE_LIKE.fullmatch):
            self._doubts.warn_of_dates(self._column, self._known)
            return Attribute(name, "string")
        if self._holds_times():
            first = self._known[0]
            note(f"read as seconds: {quoted(name)}, where {quoted(first)} is {seconds(first):.15g}")
            return Attribute(name)
        if self._known and not others:
            raise self._doubts.code(self._column, next(filter(is_code, self._known)))
        counts = self._tally.counts
        words = {cell for cell in others if not is_formatted_number(cell)}
        numeric = [cell for cell in self._known if cell not in words]
        if numeric and sum(counts[c] for c in numeric) >= sum(counts[c] for c in words):
            raise self._doubts.not_a_number(self._column, others[0], self._known)
        is_text = self._tally.is_free_text(self._labels(counts), self._survey.rows)
        attribute = self.chosen(name, "string" if is_text else "nominal")
        self._doubts.warn_of_near_twins(self._column, attribute)
        if numeric:
            self._doubts.warn_of_mixture(self._column, min(numeric), attribute.kind)
        return attribute

    def chosen(self, name: str, kind: Kind) -> Attribute:
        if kind == "numeric" and self._holds_times():
            return Attribute(name)
        if kind == "numeric":  # or the survey would not have taken it as text
            read = self._spelling.number
            cell = next(cell for cell in self._known if read(cell, drop_unit=True) is None)
            raise self._doubts.not_a_number(self._column, cell, self._known)
        if kind != "nominal":
            return Attribute(name, "string")
        labels = self._labels(self._survey.whole_tally(self._column).counts)
        if all(self._spelling.number(label) is not None for label in labels):
            labels.sort(key=lambda label: self._spelling.number(label) or 0)
        return Attribute.nominal(name, labels)

    def like(self, trained: Attribute) -> Attribute:
        """The trained attribute, with any labels that it lacks added at the end."""
        if trained.kind == "date":
            patterns = self._date_pattern, trained.date_format
            return replace(self._dated(trained.name, *patterns) or trained, mark=trained.mark)
        if trained.kind == "numeric" and trained.mark == "id":
            return replace(trained, kind="string")
        if trained.kind != "nominal":
            return replace(self.chosen(trained.name, trained.kind), mark=trained.mark)
        code_of = self._label_finder(trained)
        cells = self._survey.whole_tally(self._column).counts
        unseen = self._labels(cell for cell in cells if code_of(cell) is None)
        return replace(trained, labels=(*trained.labels, *unseen))

    def warn_of_gaps(self, attribute: Attribute) -> None:
        """NA may be Namibia."""
        if attribute.kind in ("nominal", "string"):
            sure = {*ALWAYS_MISSING, *self._spelling.missing, *attribute.labels}
            for cell, count in self._survey.gaps[self._column].items():
                if cell.strip() not in sure and self._spelling.number(cell) is None:
                    self._doubts.warn_of_gap(self._column, cell, count)

    def reader(self, attribute: Attribute) -> Callable[[str], float | str | None]:
        """What gives each cell its value: a string or None, or else a number or NaN."""
        if attribute.kind == "string":
            return self._string
        if attribute.kind == "date":
            return lambda cell: self._moment(cell, attribute.date_format)
        if attribute.kind == "numeric":
            return self._seconds
        code_of = self._label_finder(attribute)
        return lambda cell: math.nan if (code := code_of(cell)) is None else code

    def _string(self, cell: str) -> str | None:
        if self._spelling.is_missing(cell, False):
            return None
        return self._spelling.text(cell).replace("\r\n", "\n")

    def _moment(self, cell: str, pattern: str) -> float:
        if self._spelling.is_missing(cell, True):
            return math.nan
        text = self._spelling.text(cell.strip())
        if pattern in ISO_PATTERNS and not ISO_PATTERNS[pattern].fullmatch(text):
            pattern = _iso_pattern(text) or pattern
        try:
            moment, rest = date_format(pattern).parse(text)
            if not rest:
                return moment
            cause = f"it runs on past {quoted(pattern)}"
        except DataError as error:
            cause = error.cause
        raise self._doubts.not_a_date(self._column, cell, cause, self._known)

    def _seconds(self, cell: str) -> float:
        if self._spelling.is_missing(cell, True):
            return math.nan
        if (number := seconds(self._spelling.text(cell))) is None:
            raise self._doubts.not_a_time(self._column, cell, self._known)
        return number

    def _holds_times(self) -> bool:
        """Is it mostly times or durations? Reading it then names any cell that is none."""
        return self._is_mostly(lambda cell: seconds(self._spelling.text(cell)) is not None)

    def _label_finder(self, attribute: Attribute) -> Callable[[str], int | None]:
        """A cell's label is the one that is spelled like it, or else is the same number: 1.0, 1."""
        spelling = self._spelling
        codes = label_codes(attribute.labels)

        def number(text: str) -> float | None:
            return None if is_code(text) or attribute.mark == "id" else spelling.number(text)

        by_number = {number(label): code for label, code in reversed(codes.items())}
        by_number.pop(None, None)

        def code_of(cell: str) -> int | None:
            if cell.strip() in ALWAYS_MISSING:
                return None
            for label in (spelling.text(cell), spelling.label(cell)):
                if label in codes:
                    return codes[label]
            return None if spelling.is_missing(cell, False) else by_number.get(number(cell))

        return code_of

    def _labels(self, cells: Iterable[str]) -> list[str]:
        known = (cell for cell in cells if not self._spelling.is_missing(cell, False))
        return list(dict.fromkeys(map(self._spelling.label, known)))

    def _dated(self, name: str, *patterns: str | None) -> Attribute | None:
        """A column of mostly dates. Reading it then names any cell that is none."""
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
