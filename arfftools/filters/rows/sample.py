"""Weka's two Resample filters."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from arfftools.data.core.labels import with_nominal_class
from arfftools.data.core.matrix import Indices
from arfftools.data.core.stream import Stream, as_stream
from arfftools.filters.rows import draws
from arfftools.filters.rows.positions import read_size
from arfftools.steps.filter import RowFilter
from arfftools.steps.traits import Traits
from arfftools.support.checks import finite
from arfftools.support.errors import DataError, OptionError, counted, warn
from arfftools.support.java_random import JavaRandom
from arfftools.support.options import Option, Seed

_BIAS = Option(
    "Draw from each class in turn, from 0 (keeping its share) to 1 (equally many).",
    "X",
    check=finite,
)


@dataclass(eq=False)
class Sample(RowFilter):
    """Draw rows at random, as Weka's Resample does.

    Rows keep their weights, which do not affect the draw. In a recipe, test rows are all kept.
    Holds the data in memory.

    Examples:
      arfftools sample spam.arff --size 500 --stratify -o some.arff
      arfftools sample spam.arff --size 500 --stratify --invert -o rest.arff
    """

    size: Annotated[str | int, Option("A share such as 10%, or a number of rows.", "SIZE")] = "100%"
    replace: Annotated[bool, Option("A row may be drawn again.")] = False
    stratify: Annotated[bool, Option("Draw from each class in turn, keeping its share.")] = False
    seed: Seed = 1
    bias: Annotated[float | None, _BIAS] = None
    invert: Annotated[bool, Option("Keep the rows that are not drawn.")] = False

    name = "sample"

    def _check_options(self) -> None:
        size, is_percent = read_size(self.size, "--size")
        if is_percent and size > 100 and not self.replace:
            raise OptionError(
                "above 100% needs rows drawn with replacement",
                option="--size",
                advice="add --replace",
            )
        if self.bias is not None and not 0 <= self.bias <= 1:
            raise OptionError(f"takes a number from 0 to 1, not {self.bias:g}", option="--bias")

    @property
    def _is_by_class(self) -> bool:
        return self.stratify or self.bias is not None

    @property
    def traits(self) -> Traits:
        return Traits(
            learns_from_rows=self._is_by_class,
            uses_class=self._is_by_class,
            copies_rows=self.replace and not self.invert,
            chooses_rows=True,
            is_random=True,
            keeps_sparse=True,
        )

    def _rows(self, stream: Stream) -> Stream:
        data = stream.collect()
        groups = [np.arange(len(data))]
        if self._is_by_class:
            purpose = "--stratify" if self.stratify else "--bias"
            classes, unknown = draws.rows_by_class(with_nominal_class(data, purpose))
            groups = [*classes, unknown]
        sizes = [len(rows) for rows in groups]
        counts = self._possible(self._counts(sizes), sizes)
        draws.require_room(data, sum(counts))
        random = JavaRandom(int(self.seed))
        kept = [self._kept(rows, count, random) for rows, count in zip(groups, counts, strict=True)]
        left_out = sum(size > 0 and not len(rows) for size, rows in zip(sizes, kept, strict=True))
        if left_out:
            lost = f"{left_out:,} of the classes" if self._is_by_class else "the data"
            warn(f"a size of {self.size} leaves no row of {lost}")
        return as_stream(data.take(np.concatenate(kept)))

    def _kept(self, rows: Indices, count: int, random: JavaRandom) -> Indices:
        if self.replace:
            drawn = draws.with_replacement(rows, count, random)
            return np.setdiff1d(rows, drawn) if self.invert else drawn
        if self.invert:
            return draws.left_by_swapping(rows, count, random)
        return draws.by_swapping(rows, count, random)

    def _counts(self, sizes: list[int]) -> list[int]:
        wanted, is_percent = read_size(self.size, "--size")
        total = sum(sizes)
        biased = self._biased(sizes)
        if is_percent:  # the two filters round in their own ways
            exact = [wanted / 100 * n if self._is_by_class else n * wanted / 100 for n in biased]
            return list(map(math.floor, exact))
        if not total or (wanted > total and not self.replace):
            raise DataError(
                f"is {self.size}, and the data has {counted(total, 'row')}",
                advice="--replace can draw more" if total else "",
                option="--size",
            )
        # The rows that rounding down leaves over go to the classes that it cost most.
        counts, remainders = np.divmod(np.array(biased) * wanted, total)
        counts[np.argsort(-remainders, kind="stable")[: int(wanted - counts.sum())]] += 1
        return list(map(int, counts))

    def _biased(self, sizes: list[int]) -> list[float]:
        """Move each class's size towards their mean. The last group lacks a class, and stays."""
        if not self.bias:
            return list(map(float, sizes))
        *classes, unknown = sizes
        bias = self.bias
        known = sum(classes)
        return [*((1 - bias) * n + bias * known / len(classes) for n in classes), unknown]

    def _possible(self, counts: list[int], sizes: list[int]) -> list[int]:
        possible = counts if self.replace else list(map(min, counts, sizes))
        if lacking := sum(counts) - sum(possible):
            warn(
                f"the bias asks for {counted(lacking, 'row')} more than the small classes have, "
                "so the sample is smaller and less even",
                advice="--replace can draw them",
            )
        return possible
