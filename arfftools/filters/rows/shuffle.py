"""Weka's Randomize."""

from dataclasses import dataclass

from arfftools.data.dataset import Dataset
from arfftools.data.matrix import Matrix
from arfftools.data.schema import Schema
from arfftools.data.stream import Stream, as_stream
from arfftools.filters.base import Filter
from arfftools.support.checks import random_seed
from arfftools.support.java_random import JavaRandom


@dataclass(eq=False)
class Shuffle(Filter):
    """Put the rows in the order that Weka's Randomize gives for this seed. Holds the data."""

    seed: int = 42

    name = "shuffle"

    def _check_options(self) -> None:
        random_seed(self.seed)

    def _reads_rows_to_fit(self) -> bool:
        return False

    def _prepare(self) -> Schema:
        return self.input_schema_

    def _apply(self, block: Dataset) -> Matrix:
        return block.values

    def _transform_stream(self, stream: Stream, schema: Schema) -> Stream:
        data = super()._transform_stream(stream, schema).collect()
        return as_stream(data.take(JavaRandom(int(self.seed)).shuffled(len(data))))
