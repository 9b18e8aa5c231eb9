"""What the writers share."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset, warn_of_lost_weights
from arfftools.data.matrix import Floats, Indices, Objects
from arfftools.data.schema import Kind, Schema, columns_of
from arfftools.data.stream import Stream, first_block
from arfftools.formats.lines import marking_failure
from arfftools.support import progress
from arfftools.support.errors import DataError, quoted

_CELLS_AT_ONCE = 2**16  # their text stays in the cache
_TEXT_AT_ONCE = 2**25


@dataclass(frozen=True)
class Style:
    decimals: int | None = None
    raw_text: bool = False


class LabelWords:
    """One table of every nominal column's labels as they are written, each set led by `missing`."""

    def __init__(self, schema: Schema, format: Callable[[str], bytes], missing: bytes) -> None:
        words: list[bytes] = []
        starts: dict[tuple[str, ...], int] = {}
        self._starts, self._counts = np.zeros((2, len(schema.attributes)), dtype=np.intp)
        for column in columns_of(schema, "nominal"):
            labels = schema.attributes[column].labels
            if labels not in starts:
                starts[labels] = len(words) + 1
                words += [missing, *map(format, labels)]
            self._starts[column], self._counts[column] = starts[labels], len(labels)
        self._words = matrix.objects(words)
        self.is_nominal = self._starts > 0

    def of(self, codes: Floats, columns: slice | Indices) -> Objects:
        require_label_indices(codes, self._counts[columns])
        offsets = np.where(np.isnan(codes), -1, codes).astype(np.intp)
        return np.asarray(self._words[self._starts[columns] + offsets])


def require_label_indices(codes: Floats, counts: int | Indices) -> None:
    if ((codes < 0) | (codes >= counts) | (codes > np.floor(codes))).any():
        raise DataError("a nominal column holds a number that is not the index of a label")


def runs_of_kinds(schema: Schema) -> list[tuple[Kind, slice]]:
    """Neighbouring columns of one kind, which can be formatted together."""
    runs, start = [], 0
    for kind, run in itertools.groupby(attribute.kind for attribute in schema.attributes):
        runs.append((kind, slice(start, start := start + len(list(run)))))
    return runs


def write_lines(
    data: Stream,
    file: IO[bytes],
    header: bytes,
    lines_of: Callable[[Dataset], list[bytes]],
    is_dense: bool = False,
) -> None:
    """A header, then a line for each row. `is_dense` if a sparse row's line shows its zeros."""
    first_block(data)  # so that a fault in the first block leaves no output at all
    label_length = sum(max(map(len, a.labels), default=0) for a in data.schema.attributes)
    with marking_failure(file):
        file.write(header)
        for block in data:
            stored = math.ceil(matrix.stored(block.values).size / max(1, len(block)))
            width = len(data.schema.attributes) if is_dense else stored
            with progress.track("writing", len(block)) as advance:
                for rows in slices_to_write(block, _CELLS_AT_ONCE // max(1, width), label_length):
                    file.write(b"\n".join([*lines_of(block.take(rows)), b""]))
                    advance(rows.stop - rows.start)


def slices_to_write(block: Dataset, most_rows: int, label_length: int = 0) -> Iterator[slice]:
    """Runs of up to `most_rows` rows, or fewer if their strings or labels are long.

    A long text that is held once may stand in every row. `label_length` is the most in one row.
    """
    longest = (max(map(len, filter(None, cells)), default=0) for cells in block.objects.values())
    fitting = _TEXT_AT_ONCE // max(1, label_length + sum(longest))
    return matrix.row_slices(len(block), 1, min(most_rows, fitting))


def minding_weights(data: Stream, target: str) -> Stream:
    """The same rows, with one warning if they have weights that `target` cannot hold."""

    def blocks() -> Iterator[Dataset]:
        has_warned = False
        for block in data:
            if not has_warned:
                warn_of_lost_weights(block, target)
                has_warned = bool((block.weights != 1).any())
            yield block

    return Stream(data.schema, blocks())


def refuse_kind(schema: Schema, kind: Kind, target: str) -> None:
    for column in columns_of(schema, kind):
        raise DataError(
            f"{target} cannot hold the {kind} attribute {quoted(schema.names[column])}; "
            "drop it with `arfftools remove`"
        )
