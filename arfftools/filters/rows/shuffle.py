"""Weka's Randomize."""

from dataclasses import dataclass

from arfftools.data.alignment import Alignment
from arfftools.data.stream import Stream, as_stream
from arfftools.steps.base import as_fitted
from arfftools.steps.filter import Data, RowFilter, like
from arfftools.steps.options import Seed
from arfftools.support.java_random import JavaRandom


@dataclass(eq=False)
class Shuffle(RowFilter):
    """Shuffle the rows as Weka's Randomize does.

    Holds the data in memory.

    Example:
      arfftools shuffle spam.arff --seed 7 -o shuffled.arff
    """

    seed: Seed = 42

    name = "shuffle"

    def transform(self, data: Data) -> Data:
        """On its own it shuffles any rows. In a Pipeline, new rows keep their order."""
        fitted, stream = as_fitted(self), as_stream(data)
        aligned = Alignment(stream.schema, fitted.input_schema_).of_stream(stream)
        return like(data, fitted._rows(aligned))

    def _rows(self, stream: Stream) -> Stream:
        data = stream.collect()
        return as_stream(data.take(JavaRandom(int(self.seed)).shuffled(len(data))))
