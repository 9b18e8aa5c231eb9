"""The parts of a checked expression, and the rows that they are computed on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Flags
from arfftools.data.core.schema import DEFAULT_DATE_FORMAT, Attribute

# Floats with NaN for missing, or objects that are text with None for missing.
Cells = NDArray[Any]


@dataclass
class Inputs:
    """The cells of each column that an expression reads, all of one length."""

    columns: dict[str, Cells]
    row_numbers: Cells
    # Where an operation on known values gave no number, as log(-1) does.
    is_impossible: Flags = field(init=False)
    # In a chain, the result of the operations before the one that is being computed.
    so_far: Cells = field(init=False)

    def __post_init__(self) -> None:
        self.is_impossible = np.zeros(len(self.row_numbers), dtype=bool)

    @classmethod
    def of(cls, block: Dataset, names: Iterable[str], rows_before: int) -> Self:
        """Take these columns of a block that has `rows_before` rows before it in its stream."""
        numbers = np.arange(len(block)) + (rows_before + 1.0)
        return cls({name: cells_of(block, name) for name in names}, numbers)

    def __len__(self) -> int:
        return len(self.row_numbers)


class Term(NamedTuple):
    """What a part of an expression gives, and how.

    A "duration" is one date less another. "missing" is the kind of ?, which suits any place.
    """

    kind: Literal["numeric", "nominal", "string", "date", "duration", "missing"]
    compute: Callable[[Inputs], Cells]
    labels: tuple[str, ...] = ()
    date_format: str = DEFAULT_DATE_FORMAT

    @property
    def is_text(self) -> bool:
        return self.kind in ("nominal", "string")


def constant(value: float | str | None) -> Callable[[Inputs], Cells]:
    cell = np.array([value], dtype=float if isinstance(value, float) else object)
    return lambda inputs: cell.repeat(len(inputs))


def is_gap(cells: Cells) -> Flags:
    return np.asarray(np.equal(cells, np.array(None)) if cells.dtype == object else np.isnan(cells))


def decoded(attribute: Attribute, numbers: Cells) -> Cells:
    """Turn a nominal's codes into its labels, and leave other numbers as they are."""
    if attribute.kind != "nominal":
        return numbers
    return matrix.objects([*attribute.labels, None])[np.nan_to_num(numbers, nan=-1).astype(np.intp)]


def encoded(attribute: Attribute, cells: Cells) -> Cells:
    """Give the numbers that stand for these cells among a Dataset's values."""
    if attribute.kind == "string":
        return np.where(is_gap(cells), np.nan, 0.0)
    if attribute.kind == "nominal":
        codes = {label: code for code, label in enumerate(attribute.labels)}
        return np.array([codes.get(cell, np.nan) for cell in cells], dtype=float)
    return cells + 0.0  # -0 would be written with its sign


def cells_of(block: Dataset, name: str) -> Cells:
    if name in block.objects:
        return np.asarray(block.objects[name])
    column = block.schema.positions[name]
    return decoded(block.schema.attributes[column], matrix.column(block.values, column))
