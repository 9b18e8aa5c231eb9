"""Keeping the words of middling frequency."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Floats
from arfftools.data.core.selection import Attributes
from arfftools.data.core.stream import Stream
from arfftools.filters.column_choice import ColumnChoice, columns_outside, select_among
from arfftools.filters.width import require_modest_width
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
    traits = Traits(keeps_sparse=True, works_by_column=True)

    def _check_options(self) -> None:
        if self.min is None and self.max is None:
            raise OptionError("give a bound: --min, --max or both")
        self._bounds(0)

    def _bounds(self, rows: int) -> tuple[float, float]:
        low = -np.inf if self.min is None else _bound(self.min, rows, "--min")
        return low, np.inf if self.max is None else _bound(self.max, rows, "--max")

    def _learn(self, stream: Stream) -> None:
        schema = stream.schema
        keeps_unused = self._bounds(1)[0] <= 0
        if keeps_unused or self.attributes is not None:
            require_modest_width(schema, "prune with --attributes or without --min")
        words = schema.predictor_span("numeric")
        if not len(words):
            raise DataError(
                "there are no word columns to prune", advice="`arfftools vectorize` makes them"
            )
        if self.attributes is not None:
            numeric = matrix.as_indices(words)
            words = select_among(schema, self.attributes, numeric, "numeric predictor")
        frequencies, rows = self._frequencies(stream)
        low, high = self._bounds(rows)
        is_within = (frequencies >= low - _ROUNDING) & (frequencies <= high + _ROUNDING)
        others = columns_outside(schema, words)
        is_within[others] = True
        self.kept_ = np.flatnonzero(is_within)
        kept_words = len(self.kept_) - len(others)
        if not kept_words:
            raise DataError(f"no word has a frequency from {low:g} to {high:g}; widen the bounds")
        note(f"kept {kept_words:,} of {len(words):,} words")

    def _frequencies(self, stream: Stream) -> tuple[Floats, int]:
        """Count each column's documents or occurrences, and the rows."""
        frequencies = np.zeros(len(stream.schema.attributes))
        rows = 0
        for block in stream:
            values = np.nan_to_num(matrix.stored(block.values))
            counts = values if self.by == "count" else (values != 0).astype(float)
            if block.is_sparse:
                np.add.at(frequencies, block.values.indices, counts)
            else:
                frequencies += counts.sum(axis=0)
            rows += len(block)
        return frequencies, rows


def _bound(value: int | str, rows: int, option: str) -> float:
    text = str(value).strip()
    if text.endswith("%"):
        return percent(text, option) * rows / 100
    if not text.isdecimal():
        raise OptionError(
            f"takes a whole count or a share like 1%, not {quoted(text)}", option=option
        )
    return float(text)
