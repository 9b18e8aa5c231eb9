"""One pass over a table, which finds what its columns hold and spools their cells."""

import itertools
import pickle
from collections import defaultdict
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
_LONGEST_MISSING_WORD = 12  # with room for spaces around it


class CellBlock(NamedTuple):
    """Some rows. Each array has a row for each column of its kind."""

    numbers: Floats
    words: list[str]
    codes: NDArray[np.int32]  # into `words`

    def counts(self, place: int) -> dict[str, int]:
        """Count the words of one text column, in order of appearance."""
        codes, firsts, counts = np.unique(self.codes[place], return_index=True, return_counts=True)
        order = np.argsort(firsts)
        words = map(self.words.__getitem__, codes[order].tolist())
        return dict(zip(words, counts[order].tolist(), strict=True))


class _Parsed(NamedTuple):
    block: CellBlock
    numbers: NumberColumns
    points: tuple[Flags, Flags] | None = None  # from `points_may_be_thousands`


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
        self.text_counts = {column: TextCounter() for column in self.texts}
        self.missing_words: dict[int, set[str]] = defaultdict(set)
        self.non_numbers: dict[int, str] = {}  # the first in each column that was tried as numbers
        self.units: dict[int, set[str]] = defaultdict(set)
        self.number_counts = np.zeros(len(self.numeric), dtype=int)
        self.sums = np.zeros(len(self.numeric))
        self.last_numbers = np.full(len(self.numeric), np.nan)
        self.has_fraction = np.zeros(len(self.numeric), dtype=bool)

        self._parser = CellParser.for_request(table.request)
        self._forced = {place for place, column in enumerate(self.numeric) if column in forced}
        self._spool = Spool()
        suits_scanner = _NUMBERS_PER_TEXT * len(texts) < width and not self._parser.decimal_comma
        self._scanner = CsvScanner(width, texts) if suits_scanner else None
        self._has_loaded_arrow = False
        # Where semicolons separate the cells, 1.200 often means 1200.
        has_semicolons = table.dialect is not None and table.dialect.delimiter == ";"
        is_point_known = self._parser.decimal_comma or self._parser.thousands == ","
        self._checks_points = has_semicolons and not is_point_known
        self._has_decimal_point = False
        self._first_point: tuple[int, float] | None = None
        self._run()

    def blocks(self) -> Iterator[CellBlock]:
        return map(pickle.loads, self._spool)  # only what `_run` pickled in this process

    def all_texts(self, column: int) -> Iterable[str]:
        """Give every text of a column in order of appearance, some perhaps more than once.

        `text_counts` may be only a sample.
        """
        if not self.text_counts[column].is_sample:
            return self.text_counts[column].counts
        place = self.texts.index(column)
        return (text for block in self.blocks() for text in block.counts(place))

    def empty_columns(self) -> set[int]:
        return set(itertools.compress(self.numeric, self.number_counts == 0))

    def ambiguous_point(self) -> tuple[int, float] | None:
        """Give a column and a number in it, if every point in the table could part thousands."""
        return None if self._has_decimal_point else self._first_point

    def _run(self) -> None:
        dashes: dict[int, str] = {}
        for chunk, parsed in map_ahead(self._parse, self.table.chunks(), _PARSING_THREADS):
            parsed = parsed or self._by_arrow(chunk)
            for place, cell in parsed.numbers.non_numbers.items():
                self.non_numbers.setdefault(self.numeric[place], cell)
            if self.non_numbers and not self.rows:
                return  # most columns of text show it at once, so starting over costs little
            dashes |= parsed.numbers.dashes
            self._add(parsed)
        for place, cell in dashes.items():
            if not self.number_counts[place] and place not in self._forced:
                self.non_numbers.setdefault(self.numeric[place], cell)

    def _parse(self, chunk: RowChunk) -> tuple[RowChunk, _Parsed | None]:
        """Parse on any thread. Loading Arrow is left to the caller's, which outlives the others."""
        parsed = None if self._checks_points else self._without_arrow(chunk)
        if parsed is None and self._has_loaded_arrow:
            parsed = self._by_arrow(chunk)
        return chunk, parsed

    def _without_arrow(self, chunk: RowChunk) -> _Parsed | None:
        if chunk.is_small:
            return self._from_scan(as_words(self.table.rows(chunk), len(self.table.layout.names)))
        if not self._scanner or not chunk.regular:
            return None
        scanned = self._scanner.scan(chunk.regular.text, chunk.regular.dialect)
        return self._from_scan(scanned) if scanned else None

    def _by_arrow(self, chunk: RowChunk) -> _Parsed:
        from arfftools.formats.csv import by_arrow

        self._has_loaded_arrow = True
        columns = self.table.columns(chunk)
        rows = len(columns[0])
        numeric = [columns[column] for column in self.numeric]
        numbers = by_arrow.read_numbers(numeric, rows, self._parser, self._forced)
        words, codes = by_arrow.read_texts([columns[column] for column in self.texts])
        block = CellBlock(numbers.values, words, codes.reshape(len(self.texts), rows))
        if not (self._checks_points and numeric):
            return _Parsed(block, numbers)
        return _Parsed(block, numbers, by_arrow.points_may_be_thousands(numeric, numbers.values))

    def _from_scan(self, scanned: Scanned) -> _Parsed:
        is_text = np.isin(scanned.columns, self.texts)
        # The words among the numbers, such as NA or $5.
        odd_words, odd_codes = _coded(itertools.compress(scanned.words, (~is_text).tolist()))
        odd_places = np.searchsorted(self.numeric, scanned.columns[~is_text])
        odd_cells = odd_places, scanned.rows[~is_text]
        values = matrix.take_columns(scanned.values.T, self.numeric).copy().T
        numbers = with_words_read(
            values, odd_words, odd_codes, odd_cells, self._parser, self._forced
        )
        words, codes = _coded(itertools.compress(scanned.words, is_text.tolist()))
        rows = scanned.values.shape[1]
        return _Parsed(
            CellBlock(numbers.values, words, codes.reshape(len(self.texts), rows)), numbers
        )

    def _add(self, parsed: _Parsed) -> None:
        values = parsed.numbers.values
        if not values.shape[1]:
            return
        self.rows += values.shape[1]
        self._add_numbers(values)
        for place, units in parsed.numbers.units.items():
            self.units[self.numeric[place]] |= units
        if parsed.points:
            self._add_points(values, *parsed.points)
        if not self.non_numbers:  # otherwise there will be another pass
            self._add_texts(parsed.block)
            self._spool.add(pickle.dumps(parsed.block, pickle.HIGHEST_PROTOCOL))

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

    def _add_points(self, values: Floats, has_point: Flags, may_be_thousands: Flags) -> None:
        self._has_decimal_point |= bool((has_point & ~may_be_thousands).any())
        if self._first_point is None and has_point.any():
            place, row = np.argwhere(has_point)[0]
            self._first_point = self.numeric[place], values[place, row]

    def _add_texts(self, block: CellBlock) -> None:
        short_words = (word for word in block.words if len(word) <= _LONGEST_MISSING_WORD)
        missing = [word for word in short_words if self._parser.is_missing(word, False)]
        for place, column in enumerate(self.texts):
            counts = block.counts(place)
            self.text_counts[column].add(counts)
            self.missing_words[column].update(word for word in missing if word in counts)


def _coded(cells: Iterable[str]) -> tuple[list[str], NDArray[np.int32]]:
    """Give the distinct cells, and the index of each cell among them."""
    known: dict[str, int] = {}
    codes = [known.setdefault(cell, len(known)) for cell in cells]
    return list(known), np.array(codes, np.int32)


def survey_columns(table: TextTable, kinds: Mapping[int, Kind]) -> Survey:
    """Survey the table until the numeric columns hold only numbers.

    A column that `kinds` says is numeric may hold $5 or 007.
    """
    forced = {column for column, kind in kinds.items() if kind == "numeric"}
    texts = kinds.keys() - forced
    non_numbers: dict[int, str] = {}
    while (survey := Survey(table, {*texts, *non_numbers}, forced)).non_numbers:
        non_numbers |= survey.non_numbers
    for column, cell in non_numbers.items():
        survey.text_counts[column].counts.setdefault(cell, 1)  # a sample may lack it
    return survey
