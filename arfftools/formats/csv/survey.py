"""One pass over a table, which finds what its columns hold and spools their cells."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core.matrix import Floats, Indices
from arfftools.data.core.schema import Kind
from arfftools.data.core.strings import Strings
from arfftools.formats.csv.cells import CellParser
from arfftools.formats.csv.numbers import NumberColumns, read_numbers
from arfftools.formats.csv.splitting import CellSplitter, SplitCells
from arfftools.formats.csv.table import RowChunk, TextTable
from arfftools.formats.csv.word_counts import WordCounts, Words
from arfftools.formats.first_pass import ObjectSpool
from arfftools.support.parallel import map_ahead

_PARSING_THREADS = 4


class CellBlock(NamedTuple):
    """Some rows. `numbers` and `codes` have a row for each column of their kind."""

    numbers: Floats
    words: Strings  # each text column's different cells in order of appearance, packed
    word_starts: Indices  # where each column's start among them, and where the last one's end
    codes: NDArray[np.unsignedinteger[Any]]  # into `words`

    def word_range(self, place: int) -> slice:
        return slice(self.word_starts[place], self.word_starts[place + 1])


class _Parsed(NamedTuple):
    block: CellBlock
    numbers: NumberColumns
    word_counts: Indices
    missing_words: Indices  # their codes
    point_gaps: NDArray[np.intc]
    pickled_block: list[bytes | memoryview]


class Survey:
    """Takes `texts` as text, and tries all other columns as numbers.

    A column is an index in the file, and a place is an index in `numeric` or in `texts`. The
    arrays go by place in `numeric`, and the dictionaries by column.
    """

    def __init__(self, table: TextTable, texts: set[int], forced: set[int]) -> None:
        width = len(table.layout.names)
        self.table = table
        self.texts = sorted(texts)
        self.numeric = [column for column in range(width) if column not in texts]
        self.rows = 0
        self._word_counts = WordCounts(len(self.texts))
        self.text_counts = dict(zip(self.texts, self._word_counts.counters, strict=True))
        self.missing_words: dict[int, set[str]] = defaultdict(set)
        self.non_numbers: dict[int, str] = {}  # the first in each column that was tried as numbers
        self.units: dict[int, set[str]] = defaultdict(set)
        self.number_counts = np.zeros(len(self.numeric), dtype=int)
        self.sums = np.zeros(len(self.numeric))
        self.last_numbers = np.full(len(self.numeric), np.nan)
        self.has_fraction = np.zeros(len(self.numeric), dtype=bool)

        self.parser = CellParser.for_request(table.request)
        self._forced = {place for place, column in enumerate(self.numeric) if column in forced}
        self._spool = ObjectSpool()
        # Where semicolons separate the cells, 1.200 often means 1200.
        has_semicolons = table.dialect is not None and table.dialect.delimiter == ";"
        is_point_known = self.parser.decimal_comma or self.parser.thousands == ","
        self._checks_points = has_semicolons and not is_point_known
        self._has_decimal_point = False
        self._first_point: tuple[int, float] | None = None
        is_numeric = ~np.isin(np.arange(width), self.texts)
        self._splitter = CellSplitter(
            is_numeric, table.header_cells, self.parser.decimal_comma, self._checks_points
        )

    def blocks(self) -> Iterator[CellBlock]:
        return iter(self._spool)

    def all_words(self, column: int) -> Iterable[Strings]:
        """Give every text of a column in order of appearance, some perhaps more than once.

        `text_counts` may be only a sample.
        """
        if not self.text_counts[column].is_sample:
            return [self.text_counts[column].counted()[0]]
        place = self.texts.index(column)
        return (block.words[block.word_range(place)].packed() for block in self.blocks())

    def empty_columns(self) -> set[int]:
        return set(itertools.compress(self.numeric, self.number_counts == 0))

    def ambiguous_point(self) -> tuple[int, float] | None:
        """Give a column and a number in it, if every point in the table could part thousands."""
        return None if self._has_decimal_point else self._first_point

    def early_non_numbers(self) -> dict[int, str]:
        """Try the first rows, where most columns of text show it, to save `run` a false start."""
        chunk = next(iter(self.table.chunks()), None)
        if chunk is None:
            return {}
        cells = self.table.split(chunk.head(), self._splitter)
        by_place = read_numbers(cells, self.parser, self._forced).non_numbers
        return {self.numeric[place]: cell for place, cell in by_place.items()}

    def run(self) -> None:
        dashes: dict[int, str] = {}
        for parsed in map_ahead(self._parse, self.table.chunks(), _PARSING_THREADS):
            for place, cell in parsed.numbers.non_numbers.items():
                self.non_numbers.setdefault(self.numeric[place], cell)
            if self.non_numbers and not self.rows:
                return  # starting over costs little
            dashes |= parsed.numbers.dashes
            self._add(parsed)
        self._word_counts.flush()
        for place, cell in dashes.items():
            if not self.number_counts[place] and place not in self._forced:
                self.non_numbers.setdefault(self.numeric[place], cell)

    def _parse(self, chunk: RowChunk) -> _Parsed:
        """Parse on any thread."""
        cells = self.table.split(chunk, self._splitter)
        numbers = read_numbers(cells, self.parser, self._forced)
        block, word_counts = _coded(cells, numbers.values, len(self.texts))
        is_missing = self.parser.are_missing(block.words, among_numbers=False)
        pickled = ObjectSpool.pickled(block)
        missing_words = np.flatnonzero(is_missing)
        return _Parsed(block, numbers, word_counts, missing_words, cells.point_gaps, pickled)

    def _add(self, parsed: _Parsed) -> None:
        values = parsed.numbers.values
        if not values.shape[1]:
            return
        self.rows += values.shape[1]
        self._add_numbers(values)
        for place, units in parsed.numbers.units.items():
            self.units[self.numeric[place]] |= units
        if self._checks_points and not self._has_decimal_point:
            self._add_points(values, parsed.point_gaps)
        if not self.non_numbers:  # otherwise there will be another pass
            self._add_texts(parsed)
            self._spool.add(parsed.pickled_block)

    def _add_numbers(self, values: Floats) -> None:
        self.last_numbers = values[:, -1].copy()
        self.number_counts += values.shape[1]
        with np.errstate(over="ignore", invalid="ignore"):
            sums = values.sum(axis=1)
            # Only the columns with gaps need the slower sum.
            has_gaps = np.isnan(sums)
            with_gaps = values[has_gaps]
            sums[has_gaps] = np.nansum(with_gaps, axis=1)
            self.sums += sums
        self.number_counts[has_gaps] -= np.isnan(with_gaps).sum(axis=1)
        if not self.has_fraction.all():
            self.has_fraction |= (values > np.floor(values)).any(axis=1)

    def _add_points(self, values: Floats, point_gaps: NDArray[np.intc]) -> None:
        """Look for a point that cannot part thousands, as the one in 1.200 can."""
        has_point = (point_gaps > 0) & ~np.isnan(values)
        sizes = np.abs(values)
        may_be_thousands = (point_gaps == len(".200")) & (sizes >= 1) & (sizes < 1000)
        self._has_decimal_point |= bool((has_point & ~may_be_thousands).any())
        if self._first_point is None and has_point.any():
            place, row = np.argwhere(has_point)[0]
            self._first_point = self.numeric[place], values[place, row]

    def _add_texts(self, parsed: _Parsed) -> None:
        block = parsed.block
        self._word_counts.add(Words(block.words, parsed.word_counts, block.word_starts))
        places = np.searchsorted(block.word_starts, parsed.missing_words, side="right") - 1
        for place, word in zip(places, block.words[parsed.missing_words].tolist(), strict=True):
            self.missing_words[self.texts[place]].add(word)


def _coded(cells: SplitCells, numbers: Floats, text_columns: int) -> tuple[CellBlock, Indices]:
    """Number the different cells of each text column, and count the rows that have each."""
    rows = numbers.shape[1]
    codes, first_cells, counts = cells.texts.counted_codes(np.full(text_columns, rows))
    word_starts = np.searchsorted(first_cells, np.arange(text_columns + 1) * rows)
    by_column = codes.astype(np.min_scalar_type(len(first_cells))).reshape(text_columns, rows)
    block = CellBlock(numbers, cells.texts[first_cells].packed(), word_starts, by_column)
    return block, counts


def survey_columns(table: TextTable, kinds: Mapping[int, Kind]) -> Survey:
    """Survey the table until the numeric columns hold only numbers.

    A column that `kinds` says is numeric may hold $5 or 007.
    """
    forced = {column for column, kind in kinds.items() if kind == "numeric"}
    texts = kinds.keys() - forced
    non_numbers = Survey(table, texts, forced).early_non_numbers()
    while True:
        survey = Survey(table, {*texts, *non_numbers}, forced)
        survey.run()
        if not survey.non_numbers:
            break
        non_numbers |= survey.non_numbers
    for column, cell in non_numbers.items():
        survey.text_counts[column].include(cell)
    return survey
