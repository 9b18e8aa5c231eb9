"""The command line of weka.core.Instances."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import Stream, as_stream
from arfftools.formats import files
from arfftools.support.errors import (
    DataError,
    OptionError,
    quoted,
)
from arfftools.weka.commands.job import OurCommand
from arfftools.weka.files.reading import (
    header_difference,
    read_data,
    require_same_header,
)
from arfftools.weka.files.writing import print_text, write_arff
from arfftools.weka.fitting.steps import built
from arfftools.weka.printing.summary import data_summary
from arfftools.weka.table.calls import call
from arfftools.weka.table.scheme import (
    Words,
)

_USAGE = "Instances takes FILE; append, merge or headers with two files; or randomize SEED FILE"
_NAMED_ACTIONS = ("append", "merge", "headers", "randomize")


@dataclass(frozen=True)
class InstancesJob:
    """Summarise or shuffle a file, or compare, append or merge two."""

    action: str  # one of _NAMED_ACTIONS, or "summary"
    sources: Sequence[str]
    seed: int = 0

    @classmethod
    def parse(cls, words: Words) -> "InstancesJob":
        action = words[0].lower() if words else ""
        if len(words) == 1 and action not in _NAMED_ACTIONS:
            return cls("summary", words)
        if len(words) != 3 or action not in _NAMED_ACTIONS:
            raise OptionError(_USAGE)
        if action != "randomize":
            return cls(action, words[1:])
        try:
            return cls(action, words[2:], seed=int(words[1]))
        except ValueError:
            raise OptionError(f"randomize takes a whole number, not {quoted(words[1])}") from None

    def wekas_flags(self) -> Mapping[str, str]:
        return {"--seed": "the seed"}

    def run(self) -> None:
        streams = [read_data(source) for source in self.sources]
        first = streams[0]
        last = streams[-1]
        match self.action:
            case "summary":
                print_text(data_summary(first.collect()) + "\n")
            case "randomize":
                shuffled = built(call("shuffle", seed=self.seed)).fit_transform(first)
                write_arff(shuffled, files.STANDARD, gap="")
            case "headers":
                difference = header_difference(first.schema, last.schema)
                verdict = f"Headers don't match:\n{difference}" if difference else "Headers match"
                print_text(verdict + "\n")
            case "append":
                require_same_header(first.schema, last.schema, self.sources[-1])
                write_arff(Stream(first.schema, itertools.chain(first, last)), files.STANDARD)
            case "merge":
                merged = _merged(first.collect(), last.collect())
                write_arff(as_stream(merged), files.STANDARD, gap="")

    def explain(self) -> list[OurCommand]:
        match self.action:
            case "randomize":
                return [["shuffle", *self.sources, "--seed", str(self.seed)]]
            case "append":
                return [["append", *self.sources]]
            case "merge":
                return [["join", *self.sources]]
            case _:
                return [["info", source] for source in self.sources]


def _merged(left: Dataset, right: Dataset) -> Dataset:
    if len(left) != len(right):
        raise DataError(f"merge needs equally many rows, not {len(left):,} and {len(right):,}")
    relation = f"{left.schema.relation}_{right.schema.relation}"
    schema = Schema(relation, left.schema.attributes + right.schema.attributes, None)
    values = matrix.stack([left.values, right.values], axis=1)
    values = matrix.sparse(values) if left.is_sparse else matrix.dense(values)
    return Dataset(schema, values, np.ones(len(left)), {**left.objects, **right.objects})
