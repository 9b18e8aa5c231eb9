"""Turning a survey's spooled cells into blocks of typed rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema
from arfftools.formats.csv.columns import CellReader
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
        self, survey: Survey, schema: Schema, columns: list[int], readers: Mapping[int, CellReader]
    ) -> None:
        self._survey = survey
        self._schema = schema
        targets = {column: target for target, column in enumerate(columns)}
        self._runs = _runs(survey.numeric, targets)
        self._texts = [(targets[column], readers[column]) for column in survey.texts]

    def blocks(self) -> Iterator[Dataset]:
        yield from map_ahead(self._dataset, self._survey.blocks(), _BUILDING_THREADS)

    def _dataset(self, block: CellBlock) -> Dataset:
        rows = block.numbers.shape[1]
        by_column = np.empty((rows, len(self._schema.attributes))).T
        for run in self._runs:
            numbers = block.numbers[run.source : run.source + run.length]
            by_column[run.target : run.target + run.length] = numbers
        strings = {}
        for codes, (target, read) in zip(block.codes, self._texts, strict=True):
            distinct_codes, inverse = np.unique(codes, return_inverse=True)
            values = [read(block.words[code]) for code in distinct_codes.tolist()]
            attribute = self._schema.attributes[target]
            if attribute.kind == "string":
                strings[attribute.name] = matrix.objects(values)[inverse]
                values = [np.nan if text is None else 0.0 for text in values]
            by_column[target] = np.array(values, dtype=float)[inverse]
        return Dataset(self._schema, by_column.T, np.ones(rows), strings)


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
