"""One pass over a table, which finds what its columns hold and spools their cells."""

import itertools
import pickle
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from arfftools.data import matrix
from arfftools.data.matrix import Flags, Floats
from arfftools.data.schema import Kind
from arfftools.formats import arrow
from arfftools.formats.csv.cells import CellParser
from arfftools.formats.csv.numbers import (
    NumberColumns,
    points_may_be_thousands,
    read_numbers,
    rewritten_cell,
    with_words_read,
)
from arfftools.formats.csv.table import RowChunk, TextTable
from arfftools.formats.csv.unquoted import Scanned, UnquotedReader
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
        self._scanner = UnquotedReader(width, texts) if suits_scanner and not self._ids else None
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
        for parsed in map_ahead(self._parse, self._table.chunks(), _PARSING_THREADS):
            for place, cell in parsed.numbers.non_numbers.items():
                self.non_numbers.setdefault(self.numeric[place], cell)
            if self.non_numbers and not self.rows:
                return  # most columns of text show it at once, so starting over costs little
            dashes |= parsed.numbers.dashes
            self._count(parsed)
        for place, cell in dashes.items():
            if not self.has_number[place] and place not in self._forced:
                self.non_numbers.setdefault(self.numeric[place], cell)

    def _parse(self, chunk: RowChunk) -> _Parsed:
        if self._scanner and chunk.comma_text and (scanned := self._scanner.scan(chunk.comma_text)):
            return self._from_scan(scanned)
        columns = self._table.columns(chunk)
        rows = len(columns[0])
        numeric = [columns[column] for column in self.numeric]
        numbers = read_numbers(numeric, rows, self._parser, self._forced)
        for place in self._ids:
            if cell := rewritten_cell(numeric[place]):
                numbers.non_numbers.setdefault(place, cell)
        words: list[str] = []
        codes = np.empty(0, np.int32)
        if self.texts:
            words, codes = arrow.coded(pa.concat_arrays([columns[c] for c in self.texts]))
        # Where semicolons separate the cells, 1.200 often means 1200.
        is_ambiguous = self._table.delimiter == ";" and not self._parser.decimal_comma
        return _Parsed(
            CellBlock(numbers.values, words, codes.reshape(len(self.texts), rows)),
            numbers,
            points_may_be_thousands(numeric, numbers.values) if is_ambiguous and numeric else None,
            columns[0][-1].as_py() if rows else "",
            _lone_rows(columns),
        )

    def _from_scan(self, scanned: Scanned) -> _Parsed:
        values, columns, rows = scanned.values, scanned.columns, scanned.rows
        is_text = np.isin(columns, self.texts)
        odd_words, odd_codes = _coded(itertools.compress(scanned.words, ~is_text))
        places = np.searchsorted(self.numeric, columns[~is_text]), rows[~is_text]
        numeric = matrix.take_columns(values.T, self.numeric).copy().T
        numbers = with_words_read(numeric, odd_words, odd_codes, places, self._parser, self._forced)
        # The scanner passes over a ? in silence, so that is what each cell starts as.
        words, word_codes = _coded(["?", *itertools.compress(scanned.words, is_text)])
        codes = np.zeros((len(self.texts), values.shape[1]), np.int32)
        codes[np.searchsorted(self.texts, columns[is_text]), rows[is_text]] = word_codes[1:]
        is_last_start = (columns == 0) & (rows == values.shape[1] - 1)
        last_start = "".join(itertools.compress(scanned.words, is_last_start))
        return _Parsed(CellBlock(numbers.values, words, codes), numbers, None, last_start)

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


def _lone_rows(columns: list[arrow.Array]) -> int:
    """How many of the last rows have nothing after their first cell, as footnotes do."""
    last_rows = range(len(columns[0]))[: -_LONGEST_FOOTNOTE - 1 : -1]
    are_lone = (not any(cells[row].as_py().strip() for cells in columns[1:]) for row in last_rows)
    return len(list(itertools.takewhile(bool, are_lone)))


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
