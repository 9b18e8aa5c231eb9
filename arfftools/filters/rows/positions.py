"""Choosing rows by number: sizes such as 10%, and ranges such as 1-100,200-last."""

import math
import re
import sys
from typing import NamedTuple

import numpy as np

from arfftools.data.core.matrix import Flags
from arfftools.data.core.selection import span_ends
from arfftools.support.errors import OptionError, quoted

END = sys.maxsize  # what "last" stands for while the rows are not counted

_SIZE = re.compile(r"(?P<rows>[0-9]{1,12})|(?P<percent>[0-9]{1,9}\.?[0-9]*|\.[0-9]+) ?%")


class Size(NamedTuple):
    number: float
    is_percent: bool

    def rounded(self, total: int) -> int:
        """Count this much of `total` rows. A half rounds up, as in Weka's RemovePercentage."""
        return math.floor(total * self.number / 100 + 0.5) if self.is_percent else int(self.number)


def read_size(typed: str | int, flag: str, *, allow_zero: bool = False) -> Size:
    match = _SIZE.fullmatch(str(typed).strip())
    if not match or not (allow_zero or float(match["rows"] or match["percent"])):
        wanted = "a share such as 10%, or a number of rows" + ("" if allow_zero else ", above 0")
        raise OptionError(f"takes {wanted}, not {quoted(str(typed))}", option=flag)
    return Size(float(match["rows"] or match["percent"]), not match["rows"])


def read_spans(typed: str | int, flag: str, last: int = END) -> list[tuple[int, int]]:
    """Read the first and last row of each range, counted from 1."""
    spans = []
    for item in str(typed).split(","):
        without_spaces = "-".join(end.strip() for end in item.split("-"))
        low, high = span_ends(without_spaces, last) or (0, 0)
        if last == END and not 1 <= low <= high:
            raise OptionError(
                f"takes rows from 1 and rising ranges, such as 1-100,200-last, not {quoted(item)}",
                option=flag,
            )
        spans.append((low, high))
    return spans


def is_within(spans: list[tuple[int, int]], before: int, rows: int) -> Flags:
    """Flag, of `rows` rows that follow `before` others, those that a span holds."""
    flags = np.zeros(rows, dtype=bool)
    for low, high in spans:
        flags[max(low - 1 - before, 0) : max(high - before, 0)] = True
    return flags
