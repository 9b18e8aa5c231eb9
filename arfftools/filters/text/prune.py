"""Keeping the words of middling frequency."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.selection import Attributes, select
from arfftools.data.core.stream import Stream
from arfftools.filters.column_choice import ColumnChoice
from arfftools.steps.traits import Traits
from arfftools.support.checks import percent
from arfftools.support.errors import DataError, OptionError, note, quoted
from arfftools.support.options import Option

_ROUNDING = 1e-9  # 7% of 100 rows is 7.000000000000001


@dataclass(eq=False)
class Prune(ColumnChoice):
    """Keep the words of middling frequency.

    Both bounds are included. Every numeric attribute but the class counts as a word, unless
    --attributes names fewer. A file is read twice, in constant memory; a pipe is held in memory.

    Example:
      arfftools vectorize notes.arff | arfftools prune --min 2 --max 50% -o w.arff

    Attributes:
        kept_: The columns that stay.
    """

    min: Annotated[
        int | str | None, Option("A whole count, or a share of the rows: 1%.", "BOUND")
    ] = None
    max: Annotated[int | str | None, Option("As for --min.", "BOUND")] = None
    by: Annotated[
        str,
        Option("documents that have the word, or its total count.", "WHAT", ("documents", "count")),
    ] = "documents"
    attributes: Attributes = None

    name = "prune"
    traits = Traits(keeps_sparse=True)

    def _check_options(self) -> None:
        if self.min is None and self.max is None:
            raise OptionError("give a bound: --min, --max or both")
        self._bounds(0)

    def _bounds(self, rows: int) -> tuple[float, float]:
        low = -np.inf if self.min is None else _bound(self.min, rows, "--min")
        return low, np.inf if self.max is None else _bound(self.max, rows, "--max")

    def _learn(self, stream: Stream) -> None:
        schema = stream.schema
        words = schema.predictors("numeric")
        if self.attributes is not None:
            words = np.intersect1d(words, select(schema, self.attributes))
        if not len(words):
            raise DataError("there are no word columns to prune; `arfftools vectorize` makes them")
        frequency, rows = np.zeros(len(schema.attributes)), 0
        for block in stream:
            values = np.nan_to_num(matrix.stored(block.values))
            counts = values if self.by == "count" else (values != 0).astype(float)
            if block.is_sparse:
                np.add.at(frequency, block.values.indices, counts)
            else:
                frequency += counts.sum(axis=0)
            rows += len(block)
        low, high = self._bounds(rows)
        is_kept = ((frequency >= low - _ROUNDING) & (frequency <= high + _ROUNDING))[words]
        if not is_kept.any():
            raise DataError(f"no word has a frequency from {low:g} to {high:g}; widen the bounds")
        note(f"kept {int(is_kept.sum()):,} of {len(words):,} words")
        stays = np.ones(len(frequency), dtype=bool)
        stays[words] = is_kept
        self.kept_ = np.flatnonzero(stays)


def _bound(value: int | str, rows: int, option: str) -> float:
    text = str(value).strip()
    if text.endswith("%"):
        return percent(text, option) * rows / 100
    if not text.isdecimal():
        raise OptionError(f"{option} takes a whole count or a share like 1%, not {quoted(text)}")
    return float(text)
