"""One pass over a table, which finds what its columns hold and spools their cells."""

import itertools
import pickle
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Flags, Floats
from arfftools.data.core.schema import Kind
from arfftools.formats.csv.cells import CellParser
from arfftools.formats.csv.numbers import NumberColumns, with_words_read
from arfftools.formats.csv.scanned import CsvScanner, Scanned, as_words
from arfftools.formats.csv.table import RowChunk, TextTable
from arfftools.formats.first_pass import Spool, TextCounter
from arfftools.support.parallel import map_ahead

_PARSING_THREADS = 4
_NUMBERS_PER_TEXT = 8  # with fewer, Arrow is faster than the scanner
_LONGEST_FOOTNOTE = 20  # rows
_LONGEST_MISSING_WORD = 12  # with room for spaces around it


class CellBlock(NamedTuple):
    """Some rows. Each array has a row for each column of its kind."""

    numbers: Floats
    words: list[str]
    codes: NDArray[np.int32]  # into `words`

    def counts(self, place: int) -> dict[str, int]:
        """The words of one text column, in order of appearance."""
        codes, firsts, counts = np.unique(self.codes[place], return_index=True, return_counts=True)
        order = np.argsort(firsts)
        words = map(self.words.__getitem__, codes[order].tolist())
        return dict(zip(words, counts[order].tolist(), strict=True))


class _Parsed(NamedTuple):
    block: CellBlock
    numbers: NumberColumns
    points: tuple[Flags, Flags] | None
    last_start: str  # the first cell of the last row, at least if it is a word
    lone_rows: int = 0  # how many rows at the end have only their first cell


class Survey:
    """Takes `texts` as text, and tries all other columns as numbers."""

    def __init__(self, table: TextTable, texts: set[int], forced: set[int], ids: set[int]) -> None:
        self._table = table
        self._parser = CellParser.for_request(table.request)
        self.texts = sorted(texts)
        self.numeric = [c for c in range(len(table.layout.names)) if c not in texts]
        self._forced = {place for place, column in enumerate(self.numeric) if column in forced}
        self._ids = [place for place, column in enumerate(self.numeric) if column in ids]
        self._spool = Spool()
        width = len(table.layout.names)
        suits_scanner = _NUMBERS_PER_TEXT * len(texts) < width and not self._parser.decimal_comma
        self._scanner = CsvScanner(width, texts) if suits_scanner else None
        # Where semicolons separate the cells, 1.200 often means 1200.
        self._checks_points = table.delimiter == ";" and not self._parser.decimal_comma
        self._has_loaded_arrow = False
        self.rows = 0
        self.last_start, self.lone_rows = "", 0
        self.text_counts = {column: TextCounter() for column in self.texts}
        self.missing: dict[int, Counter[str]] = defaultdict(Counter)  # how missing is written
        self.non_numbers: dict[int, str] = {}
        self.units: dict[int, set[str]] = defaultdict(set)
        self.has_number, self.has_fraction, self._has_sure_point = np.zeros(
            (3, len(self.numeric)), dtype=bool
        )
        self._ambiguous_points: dict[int, float] = {}
        self._run()

    def blocks(self) -> Iterator[CellBlock]:
        return map(pickle.loads, self._spool)  # only what `_run` pickled in this process

    def all_texts(self, column: int) -> Iterable[str]:
        """Every text of a column, in order of appearance. `text_counts` may be only a sample."""
        if not self.text_counts[column].is_sample:
            return self.text_counts[column].counts
        place = self.texts.index(column)
        return dict.fromkeys(text for block in self.blocks() for text in block.counts(place))

    def ambiguous_points(self) -> dict[int, float]:
        """The columns in which every point could separate thousands, each with an example."""
        found = self._ambiguous_points.items()
        return {self.numeric[p]: number for p, number in found if not self._has_sure_point[p]}

    def _run(self) -> None:
        dashes: dict[int, str] = {}
        for chunk, quick in map_ahead(self._parse, self._table.chunks(), _PARSING_THREADS):
            parsed = quick or self._by_arrow(chunk)
            for place, cell in parsed.numbers.non_numbers.items():
                self.non_numbers.setdefault(self.numeric[place], cell)
            if self.non_numbers and not self.rows:
                return  # most columns of text show it at once, so starting over costs little
            dashes |= parsed.numbers.dashes
            self._count(parsed)
        for place, cell in dashes.items():
            if not self.has_number[place] and place not in self._forced:
                self.non_numbers.setdefault(self.numeric[place], cell)

    def _parse(self, chunk: RowChunk) -> tuple[RowChunk, _Parsed | None]:
        """On any thread. Loading Arrow is left to the caller's, which outlives the others."""
        parsed = None if self._ids or self._checks_points else self._without_arrow(chunk)
        return chunk, parsed or (self._by_arrow(chunk) if self._has_loaded_arrow else None)

    def _without_arrow(self, chunk: RowChunk) -> _Parsed | None:
        if chunk.is_small:
            rows = self._table.rows(chunk)
            parsed = self._from_scan(as_words(rows, len(self._table.layout.names)))
            return parsed._replace(lone_rows=_lone_rows(row[1:] for row in reversed(rows)))
        if not self._scanner or not chunk.regular:
            return None
        scanned = self._scanner.scan(chunk.regular.text, chunk.regular.dialect)
        return self._from_scan(scanned) if scanned else None

    def _by_arrow(self, chunk: RowChunk) -> _Parsed:
        from arfftools.formats.csv import by_arrow

        self._has_loaded_arrow = True
        columns = self._table.columns(chunk)
        rows = len(columns[0])
        numeric = [columns[column] for column in self.numeric]
        numbers = by_arrow.read_numbers(numeric, rows, self._parser, self._forced)
        for place in self._ids:
            if cell := by_arrow.rewritten_cell(numeric[place]):
                numbers.non_numbers.setdefault(place, cell)
        words, codes = by_arrow.read_texts([columns[column] for column in self.texts])
        has_points = self._checks_points and numeric
        return _Parsed(
            CellBlock(numbers.values, words, codes.reshape(len(self.texts), rows)),
            numbers,
            by_arrow.points_may_be_thousands(numeric, numbers.values) if has_points else None,
            columns[0][-1].as_py() if rows else "",
            _lone_rows((c[row].as_py() for c in columns[1:]) for row in reversed(range(rows))),
        )

    def _from_scan(self, scanned: Scanned) -> _Parsed:
        values, columns, rows = scanned.values, scanned.columns, scanned.rows
        is_text = np.isin(columns, self.texts)
        odd_words, odd_codes = _coded(itertools.compress(scanned.words, (~is_text).tolist()))
        places = np.searchsorted(self.numeric, columns[~is_text]), rows[~is_text]
        numeric = matrix.take_columns(values.T, self.numeric).copy().T
        numbers = with_words_read(numeric, odd_words, odd_codes, places, self._parser, self._forced)
        words, codes = _coded(itertools.compress(scanned.words, is_text.tolist()))
        block = CellBlock(numbers.values, words, codes.reshape(len(self.texts), values.shape[1]))
        last_start = np.flatnonzero((columns == 0) & (rows == values.shape[1] - 1))
        return _Parsed(block, numbers, None, "".join(scanned.words[at] for at in last_start))

    def _count(self, parsed: _Parsed) -> None:
        block, values = parsed.block, parsed.numbers.values
        if not values.shape[1]:
            return
        self.rows += values.shape[1]
        self.last_start, self.lone_rows = parsed.last_start, parsed.lone_rows
        if not self.has_number.all():
            self.has_number |= ~np.isnan(values).all(axis=1)
        if not self.has_fraction.all():
            self.has_fraction |= (values > np.floor(values)).any(axis=1)
        for place, units in parsed.numbers.units.items():
            self.units[self.numeric[place]] |= units - {""}
        if parsed.points:
            has_point, could = parsed.points
            self._has_sure_point |= (has_point & ~could).any(axis=1)
            for place in np.flatnonzero(has_point.any(axis=1) & ~self._has_sure_point).tolist():
                self._ambiguous_points.setdefault(place, values[place, has_point[place]][0])
        if self.non_numbers:
            return  # there will be another pass
        short = (word for word in block.words if len(word) <= _LONGEST_MISSING_WORD)
        missing = [word for word in short if self._parser.is_missing(word, False)]
        for place, column in enumerate(self.texts):
            counts = block.counts(place)
            self.text_counts[column].add(counts)
            self.missing[column].update({word: counts[word] for word in missing if word in counts})
        self._spool.add(pickle.dumps(block, pickle.HIGHEST_PROTOCOL))


def _lone_rows(from_last: Iterable[Iterable[str]]) -> int:
    """How many of the last rows, given without their first cells, are blank, as footnotes are."""
    rows = itertools.islice(from_last, _LONGEST_FOOTNOTE)
    return len(list(itertools.takewhile(lambda cells: not any(map(str.strip, cells)), rows)))


def _coded(cells: Iterable[str]) -> tuple[list[str], NDArray[np.int32]]:
    known: dict[str, int] = {}
    codes = [known.setdefault(cell, len(known)) for cell in cells]
    return list(known), np.array(codes, np.int32)


def survey(table: TextTable, chosen: Mapping[int, Kind], ids: set[int]) -> Survey:
    """A survey in which the numeric columns hold only numbers.

    A column `chosen` to be numeric may hold $5 or 007. Any other of `ids` is text unless its
    numbers come out as written.
    """
    forced = {column for column, kind in chosen.items() if kind == "numeric"}
    texts, ids = chosen.keys() - forced, ids - forced
    non_numbers: dict[int, str] = {}
    while (found := Survey(table, {*texts, *non_numbers}, forced, ids)).non_numbers:
        non_numbers |= found.non_numbers
    for column, cell in non_numbers.items():
        found.text_counts[column].counts.setdefault(cell, 1)  # a sample may lack it
    return found
