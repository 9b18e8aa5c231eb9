"""Turning a survey's spooled cells into blocks of typed rows."""

import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Schema
from arfftools.data.core.strings import Strings
from arfftools.formats.csv.readers import CellReader, WordReader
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
        by_place = [readers[column] for column in survey.texts]
        self._column_readers = {
            place: read for place, read in enumerate(by_place) if not isinstance(read, CellReader)
        }
        self._cell_readers = matrix.objects(
            [reader.read if isinstance(reader, CellReader) else None for reader in by_place]
        )

    def blocks(self) -> Iterator[Dataset]:
        yield from map_ahead(self._dataset, self._survey.blocks(), _BUILDING_THREADS)

    def _dataset(self, block: CellBlock) -> Dataset:
        rows = block.numbers.shape[1]
        by_column = np.empty((rows, len(self._schema.attributes))).T
        for run in self._runs:
            numbers = block.numbers[run.source : run.source + run.length]
            by_column[run.target : run.target + run.length] = numbers
        strings = {}
        meanings = self._read_by_cell(block)
        for place, read in self._column_readers.items():
            word_range = block.word_range(place)
            values = read(block.words[word_range])
            if isinstance(values, Strings):
                name = self._schema.names[self._targets[place]]
                strings[name] = values[block.codes[place] - word_range.start]
                values = values.markers()
            meanings[word_range] = values
        by_column[self._targets] = meanings.take(block.codes)
        return Dataset(self._schema, by_column.T, np.ones(rows), strings)

    def _read_by_cell(self, block: CellBlock) -> Floats:
        """Give a value for each word, filled in for all the columns with a `CellReader` at once."""
        word_counts = np.diff(block.word_starts)
        codes = np.flatnonzero(self._cell_readers.astype(bool).repeat(word_counts))
        readers = self._cell_readers.repeat(word_counts)[codes]
        meanings = np.empty(len(block.words))
        meanings[codes] = list(map(operator.call, readers, block.words[codes].tolist()))
        return meanings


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
