"""What stands below a table's data: rows of totals, and notes.

Only the last rows are looked at, and a total is checked against the sums of the survey.
"""

import math
import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from arfftools.formats.csv.cells import DATE_LIKE, CellParser, is_formatted_number
from arfftools.formats.csv.dialect import Row
from arfftools.formats.csv.layout import SAMPLE_ROWS
from arfftools.formats.csv.survey import Survey
from arfftools.formats.csv.table import RowChunk, TextTable
from arfftools.formats.request import Choice
from arfftools.support.weka_mode import is_weka_mode

_MOST_ROWS = 20  # of notes, and of totals
_NOTE = re.compile(r"[*#†‡]+ |(sources?|notes?|quelle) ?: |\(\d+ rows?( affected)?\)$|©", re.I)
_TOTAL = re.compile(
    r"((grand |sub-?)?total[est]?|totaal|sum|summe|(ins)?gesamt|razem|итого|合[計计]|总计):?", re.I
)
_MEAN = re.compile(r"(average|avg|mean):?", re.I)
# A row of data may start so too: Total Recall.
_PERHAPS_TOTAL = re.compile(r"totals?\b.+|.+\btotals?:?|all|overall", re.I)
_OTHER_SUMMARY = re.compile(r"(median|min(imum)?|max(imum)?|sd|std|stdev|count):?", re.I)
# With fewer addends than these, a row may equal their sum by chance.
_FEWEST_ADDENDS = 6
_FEWEST_ADDENDS_UNLABELLED = 3
_FEWEST_ROWS_IN_MEAN = 3
_ROUNDING = 1e-9
_DISPLAY_ROUNDING = 1e-3  # a spreadsheet adds up more digits than it shows
_KEEP_ALL: Choice = "if it is data", "--skip-footer 0"


@dataclass(frozen=True)
class Footer:
    """The last rows of a table that are left out. `is_doubtful` if they may be data."""

    totals: list[Row] = field(default_factory=list)
    notes: list[Row] = field(default_factory=list)
    is_doubtful: bool = False

    @property
    def rows(self) -> list[Row]:
        return self.totals + self.notes

    def report(self, table: TextTable) -> None:
        """Refuse a footer that may be data, and warn that any other is left out."""
        request = table.request
        if not self.rows:
            return
        first = self.rows[0]
        what = "a row of totals" if self.totals else "a note below the table"
        # A row that lacks cells cannot be kept.
        keep = [_KEEP_ALL] if len(first.cells) >= table.layout.least_cells else []
        if self.is_doubtful:
            skip = "if so", f"--skip-footer {len(self.rows)}"
            raise request.error(f"this looks like {what}", first.line, skip, *keep)
        request.warn(f"this is {what}, so the data ends above it", first.line)


def survey_above_footer(
    table: TextTable, survey: Callable[[TextTable], Survey]
) -> tuple[Survey, Footer]:
    """Survey the rows of data, and tell what stands below them."""
    given = 0 if is_weka_mode() else table.request.csv.skip_footer
    if given is not None:
        return survey(_less_last_rows(table, given)), Footer()

    footer = Footer()

    def count_footer(last_chunks: list[RowChunk]) -> int:
        nonlocal footer
        if _may_end_footer(last_chunks[-1]):
            footer = find_footer(table, [row for chunk in last_chunks for row in chunk.rows()])
        return len(footer.rows)

    body = survey(_trimmed(table, count_footer, held_chunks=2))
    if not footer.totals:
        if total := _last_row_if_sum(body):
            footer = replace(footer, totals=[total])
            body = survey(_less_last_rows(table, len(footer.rows)))
    elif not any(_sums_up(row, body) for row in footer.totals):
        label = footer.totals[0].filled[0]
        if _TOTAL.fullmatch(label) or _MEAN.fullmatch(label):
            footer = replace(footer, is_doubtful=True)
        else:
            footer = replace(footer, totals=[])
            body = survey(_less_last_rows(table, len(footer.rows)))
    return body, footer


def find_footer(table: TextTable, last_rows: list[Row]) -> Footer:
    """Find the notes, and above them the rows that are labelled as totals."""
    if len(table.layout.names) == 1:
        return Footer()
    footer = _find_notes(table, last_rows)
    above = last_rows[: len(last_rows) - len(footer.notes)]
    summaries = _last_while(lambda row: _is_summary(row.filled[0]), above)
    data = _sample_above(table, above, summaries)
    for start, row in enumerate(summaries):
        label = row.filled[0]
        is_total = (
            _TOTAL.fullmatch(label) or _MEAN.fullmatch(label) or _PERHAPS_TOTAL.fullmatch(label)
        )
        is_common_label = any(label in other.filled[:1] for other in data)
        if data and is_total and not is_common_label and any(map(is_formatted_number, row.cells)):
            return replace(footer, totals=summaries[start:])
    return footer


def _find_notes(table: TextTable, last_rows: list[Row]) -> Footer:
    layout = table.layout

    def is_short(row: Row) -> bool:
        return len(row.cells) < layout.least_cells

    def may_be_note(row: Row) -> bool:
        return row.filled_width == 1 or (is_short(row) and bool(_NOTE.match(row.filled[0])))

    candidates = _last_while(may_be_note, last_rows)
    data = _sample_above(table, last_rows, candidates)
    if not data:
        return Footer()
    parser = CellParser.for_request(table.request)
    first_cells = [row.cells[0].strip() for row in data]
    most_words = max(len(cell.split()) for cell in first_cells)
    starts_with_values = any(first_cells) and not any(_is_text(parser, c) for c in first_cells)
    has_lone_cells = any(row.filled_width == 1 for row in data)
    is_wide = len(layout.names) > 2  # with two columns, a text may simply lack its label

    for start, row in enumerate(candidates):
        text = row.filled[0]
        is_prose = len(text.split()) > max(1, most_words) and _is_text(parser, text)
        is_after_gap = row.line > max([data[-1], *candidates[:start]]).next_line
        is_marked = _NOTE.match(text) or _TOTAL.fullmatch(text)
        if is_marked and (is_wide or is_prose or is_after_gap or is_short(row)):
            return Footer(notes=candidates[start:])
        if is_prose and (starts_with_values or is_after_gap):
            return Footer(notes=candidates[start:])
        if is_prose and (is_wide or is_short(row)) and not has_lone_cells:
            return Footer(notes=candidates[start:], is_doubtful=True)
    return Footer()


def _is_text(parser: CellParser, cell: str) -> bool:
    return parser.is_word(cell) and not DATE_LIKE.fullmatch(cell)


def _is_summary(label: str) -> bool:
    patterns = _TOTAL, _MEAN, _PERHAPS_TOTAL, _OTHER_SUMMARY
    return any(pattern.fullmatch(label) for pattern in patterns)


def _last_while(matches: Callable[[Row], bool], rows: list[Row]) -> list[Row]:
    start = len(rows)
    while start > max(0, len(rows) - _MOST_ROWS) and matches(rows[start - 1]):
        start -= 1
    return rows[start:]


def _sample_above(table: TextTable, last_rows: list[Row], candidates: list[Row]) -> list[Row]:
    """List the table's first and last rows that stand above the candidates, if there are any."""
    if not candidates:
        return []
    rows = table.layout.first_rows + last_rows[-SAMPLE_ROWS:]
    return [row for row in rows if row.line < candidates[0].line]


def _sums_up(row: Row, body: Survey) -> bool:
    """Tell whether at least half of the row's numbers are their columns' sums, or their means."""
    parser = CellParser.for_request(body.table.request)
    is_mean = bool(_MEAN.fullmatch(row.filled[0]))
    if is_mean and body.rows < _FEWEST_ROWS_IN_MEAN:
        return False
    matches = []
    for place, column in enumerate(body.numeric):
        cell = row.cells[column] if column < len(row.cells) else ""
        number = parser.number(cell, drop_unit=True)
        if number is None or not body.sums[place]:
            continue
        expected = body.sums[place] / (body.number_counts[place] if is_mean else 1)
        decimals = len(f"{number:.12g}".partition(".")[2])
        last_digit = 10.0**-decimals
        matches.append(
            math.isclose(number, expected, rel_tol=_DISPLAY_ROUNDING, abs_tol=last_digit / 2)
        )
    return any(matches) and 2 * sum(matches) >= len(matches)


def _last_row_if_sum(body: Survey) -> Row | None:
    """Give the last row if, whatever its label, each of its numbers is the sum of those above."""
    last = body.last_numbers
    is_given = np.isfinite(last)
    halves = body.sums[is_given] / 2
    if not halves.any() or not np.allclose(last[is_given], halves, rtol=_ROUNDING, atol=0):
        return None
    # Only now is it worth a pass. In a column such as 0, 1, 0, 1, nothing was added up.
    addends = np.zeros(len(last), dtype=int)
    as_large = np.zeros(len(last), dtype=int)
    for block in body.blocks():
        sizes = np.abs(block.numbers)
        is_as_large = sizes >= np.abs(last)[:, None]
        addends += ((sizes > 0) & ~is_as_large).sum(axis=1)
        as_large += is_as_large.sum(axis=1)
    evidence = addends[(as_large == 1) & (addends >= _FEWEST_ADDENDS_UNLABELLED)].sum()
    row = body.table.row_at(body.rows - 1) if evidence else None
    if row is None:
        return None
    return row if evidence >= _FEWEST_ADDENDS or not row.cells[0].strip() else None


def _may_end_footer(chunk: RowChunk) -> bool:
    row = chunk.last_row()
    if row is None:
        return True
    label = row.filled[0]
    return row.filled_width == 1 or bool(_NOTE.match(label)) or _is_summary(label)


def _less_last_rows(table: TextTable, count: int) -> TextTable:
    return _trimmed(table, lambda last_chunks: count, held_chunks=count) if count else table


def _trimmed(
    table: TextTable, count_last_rows: Callable[[list[RowChunk]], int], held_chunks: int
) -> TextTable:
    """Hold back the last chunks, and leave out as many of their rows as the function says."""

    def chunks() -> Iterator[RowChunk]:
        held: deque[RowChunk] = deque()
        for chunk in table.chunks():
            if not chunk.is_blank():
                held.append(chunk)
            if len(held) > held_chunks:
                yield held.popleft()
        surplus = count_last_rows(list(held)) if held else 0
        while held and surplus:
            last = held.pop()
            rows = last.rows()
            if len(rows) > surplus:
                held.append(RowChunk(rows[:-surplus].copy))
            surplus = max(0, surplus - len(rows))
        yield from held

    return replace(table, chunks=chunks)
