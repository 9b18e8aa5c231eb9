"""Weka's two Resample filters."""

import math
import re
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from arfftools.data.labels import with_nominal_class
from arfftools.data.stream import Stream, as_stream
from arfftools.filters.rows import draws
from arfftools.steps.filter import RowFilter
from arfftools.steps.traits import Traits
from arfftools.support.errors import DataError, OptionError, counted, quoted, warn
from arfftools.support.java_random import JavaRandom
from arfftools.support.options import Option, Seed

_SIZE = re.compile(r"(?P<rows>[0-9]{1,12})|(?P<percent>[0-9]{1,9}\.?[0-9]*|\.[0-9]+) ?%")


@dataclass(eq=False)
class Sample(RowFilter):
    """Draw rows at random, as Weka's Resample does.

    Rows keep their weights, which do not affect the draw. In a recipe, test rows are all kept.
    Holds the data in memory.

    Example:
      arfftools sample spam.arff --size 500 --stratify -o some.arff
    """

    size: Annotated[str | int, Option("A share such as 10%, or a number of rows.", "SIZE")] = "100%"
    replace: Annotated[bool, Option("A row may be drawn again.")] = False
    stratify: Annotated[bool, Option("Draw from each class in turn, keeping its share.")] = False
    seed: Seed = 1

    name = "sample"

    def _size(self) -> tuple[float, bool]:
        """The number, and whether it is a percentage."""
        match = _SIZE.fullmatch(str(self.size).strip())
        if not match or not float(match["rows"] or match["percent"]):
            wanted = "a share such as 10%, or a number of rows, above 0"
            raise OptionError(f"--size takes {wanted}, not {quoted(str(self.size))}")
        return float(match["rows"] or match["percent"]), not match["rows"]

    def _check_options(self) -> None:
        size, is_percent = self._size()
        if is_percent and size > 100 and not self.replace:
            raise OptionError("a --size above 100% needs --replace")

    @property
    def _traits(self) -> Traits:
        return Traits(
            learns_from_rows=self.stratify,
            uses_class=self.stratify,
            copies_rows=self.replace,
            chooses_rows=True,
            is_random=True,
            keeps_sparse=True,
        )

    def _rows(self, stream: Stream) -> Stream:
        data = stream.collect()
        groups = [np.arange(len(data))]
        if self.stratify:
            classes, unknown = draws.rows_by_class(with_nominal_class(data, "--stratify"))
            groups = [*classes, unknown]
        counts = self._counts([len(rows) for rows in groups])
        draws.require_room(data, sum(counts))
        if left_out := np.count_nonzero(list(map(len, groups))) - np.count_nonzero(counts):
            lost = f"{left_out:,} of the classes" if self.stratify else "the data"
            warn(f"--size {self.size} leaves no row of {lost}")
        draw = draws.with_replacement if self.replace else draws.by_swapping
        random = JavaRandom(int(self.seed))
        drawn = [draw(rows, count, random) for rows, count in zip(groups, counts, strict=True)]
        return as_stream(data.take(np.concatenate(drawn)))

    def _counts(self, sizes: list[int]) -> list[int]:
        (wanted, is_percent), total = self._size(), sum(sizes)
        if is_percent:  # the two filters round in their own ways
            shares = [wanted / 100 * n if self.stratify else n * wanted / 100 for n in sizes]
            return list(map(math.floor, shares))
        if not total or (wanted > total and not self.replace):
            hint = "; --replace can draw more" if total else ""
            raise DataError(
                f"--size is {self.size}, and the data has {counted(total, 'row')}{hint}"
            )
        # The rows that rounding down leaves over go to the classes that it cost most.
        counts, remainders = np.divmod(np.array(sizes, dtype=float) * wanted, total)
        counts[np.argsort(-remainders, kind="stable")[: int(wanted - counts.sum())]] += 1
        return list(map(int, counts))
