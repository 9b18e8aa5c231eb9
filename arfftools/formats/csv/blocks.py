"""Turning a survey's spooled cells into blocks of typed rows."""

import operator
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Schema
from arfftools.data.core.strings import Strings
from arfftools.formats.csv.readers import CellReader, ColumnReader, StringReader, WordReader
from arfftools.formats.csv.survey import CellBlock, Survey
from arfftools.support.parallel import map_ahead

_BUILDING_THREADS = 2


@dataclass
class _Run:
    """Numeric columns that are neighbours. As a slice, they copy several times as fast."""

    source: int  # the first one's place among the survey's numbers
    target: int  # and among the attributes
    length: int = 1


class BlockBuilder:
    """`columns` are the file's columns that became attributes, and `readers` go by column."""

    def __init__(
        self, survey: Survey, schema: Schema, columns: list[int], readers: Mapping[int, WordReader]
    ) -> None:
        self._survey = survey
        self._schema = schema
        targets = {column: target for target, column in enumerate(columns)}
        self._runs = _runs(survey.numeric, targets)
        # These go by place among the survey's texts.
        self._targets = [targets[column] for column in survey.texts]
        self._column_readers: dict[int, ColumnReader] = {}
        self._string_places: dict[StringReader, list[int]] = defaultdict(list)
        self._cell_readers = np.full(len(survey.texts), None)
        for place, column in enumerate(survey.texts):
            reader = readers[column]
            if isinstance(reader, CellReader):
                self._cell_readers[place] = reader.read
            elif isinstance(reader, StringReader):
                self._string_places[reader].append(place)
            else:
                self._column_readers[place] = reader
        self._is_read_by_cell = self._cell_readers.astype(bool)

    def blocks(self) -> Iterator[Dataset]:
        yield from map_ahead(self._dataset, self._survey.blocks(), _BUILDING_THREADS)

    def _dataset(self, block: CellBlock) -> Dataset:
        rows = block.numbers.shape[1]
        by_column = np.empty((rows, len(self._schema.attributes))).T
        for run in self._runs:
            numbers = block.numbers[run.source : run.source + run.length]
            by_column[run.target : run.target + run.length] = numbers
        meanings = self._read_by_cell(block)
        for place, read in self._column_readers.items():
            meanings[block.word_range(place)] = read(block.words[block.word_range(place)])
        strings: dict[int, Strings] = {}
        for reader, places in self._string_places.items():
            strings |= _read_strings(block, reader, places, meanings)
        by_column[self._targets] = meanings.take(block.codes)
        named = {
            self._schema.names[self._targets[place]]: strings[place] for place in sorted(strings)
        }
        return Dataset(self._schema, by_column.T, np.ones(rows), named)

    def _read_by_cell(self, block: CellBlock) -> Floats:
        """Give a value for each word, filled in for all the columns with a `CellReader` at once."""
        word_counts = np.diff(block.word_starts)
        codes = np.flatnonzero(self._is_read_by_cell.repeat(word_counts))
        readers = self._cell_readers.repeat(word_counts * self._is_read_by_cell)
        meanings = np.empty(len(block.words))
        meanings[codes] = list(map(operator.call, readers, block.words[codes].tolist()))
        return meanings


def _read_strings(
    block: CellBlock, reader: StringReader, places: list[int], meanings: Floats
) -> dict[int, Strings]:
    """Read these columns' strings at once, and put their words' markers in `meanings`."""
    word_counts = np.diff(block.word_starts)
    is_chosen = np.zeros(len(word_counts), dtype=bool)
    is_chosen[places] = True
    codes = np.flatnonzero(is_chosen.repeat(word_counts))
    words = reader.read(block.words[codes])
    meanings[codes] = words.markers()
    skipped_words = block.word_starts[places] - matrix.starts_of(word_counts[places])[:-1]
    cells = words[(block.codes[places] - skipped_words[:, None]).ravel()]
    rows = block.codes.shape[1]
    return {place: cells[n * rows : (n + 1) * rows] for n, place in enumerate(places)}


def _runs(numeric_columns: list[int], targets: Mapping[int, int]) -> list[_Run]:
    runs: list[_Run] = []
    for source, column in enumerate(numeric_columns):
        if column not in targets:
            continue
        last = runs[-1] if runs else None
        if last and source - last.source == last.length == targets[column] - last.target:
            last.length += 1
        else:
            runs.append(_Run(source, targets[column]))
    return runs
