"""What the writers share."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats, Indices, Objects
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.stream import Stream
from arfftools.data.core.texts import format_exactly
from arfftools.formats.dates import date_format
from arfftools.formats.lines import FAILURE_MARK
from arfftools.formats.numbers import format_rows
from arfftools.support import progress
from arfftools.support.allow import is_allowed, refusal
from arfftools.support.errors import DataError, first_few, quoted, warn
from arfftools.support.parallel import map_ahead

_CELLS_AT_ONCE = 2**16  # their text stays in the cache
_TEXT_AT_ONCE = 2**25
_THREADS = 4  # more would outrun the one thread that writes
_NAMES_IN_MESSAGE = 6
_MAKES_NUMBERS = {"nominal": "onehot", "string": "vectorize", "relational": "remove"}


class Style(NamedTuple):
    decimals: int | None = None
    raw_text: bool = False


class RowFormatter:
    """Writes dense rows as delimited text, for ARFF and CSV. `quote` makes a cell of any text."""

    def __init__(
        self, schema: Schema, style: Style, quote: Callable[[str], str], gap: bytes, comma: bytes
    ) -> None:
        self._schema = schema
        self._style = style
        self._quote = quote
        self._gap = gap
        self._comma = comma
        # One table of every nominal column's labels as they are written, each set led by `gap`.
        words: list[bytes] = []
        starts: dict[tuple[str, ...], int] = {}
        self._starts, self._counts = np.zeros((2, len(schema.attributes)), dtype=np.intp)
        for column in schema.columns("nominal"):
            labels = schema.attributes[column].labels
            if labels not in starts:
                starts[labels] = len(words) + 1
                words += [gap, *(quote(label).encode() for label in labels)]
            self._starts[column] = starts[labels]
            self._counts[column] = len(labels)
        self._words = matrix.objects(words)
        # Neighbouring columns of one kind are formatted together.
        self._runs = schema.kind_runs()

    def lines(self, block: Dataset) -> list[bytes]:
        """Give a line for each row, without its line end."""
        values = matrix.dense(block.values)
        parts: list[Iterable[bytes]] = []
        for kind, run in self._runs:
            cells = values[:, run]
            if kind == "numeric":
                parts.append(format_rows(cells, self._style.decimals, self._gap, self._comma))
            elif kind == "nominal":
                parts += self._labels(cells, run).T.tolist()
            else:
                parts += (self._cells(block, a) for a in self._schema.attributes[run])
        return list(map(self._comma.join, zip(*parts, strict=True)))

    def _labels(self, codes: Floats, columns: slice | Indices) -> Objects:
        require_label_indices(codes, self._counts[columns])
        offsets = np.where(np.isnan(codes), -1, codes).astype(np.intp)
        return np.asarray(self._words[self._starts[columns] + offsets])

    def _cells(self, block: Dataset, attribute: Attribute) -> list[bytes]:
        as_text = self._formatter(attribute)
        cells = block.column(attribute.name)
        try:
            return [self._gap if c is None else self._quote(as_text(c)).encode() for c in cells]
        except DataError as error:
            raise DataError(f"attribute {quoted(attribute.name)}: {error.cause}") from None

    def _formatter(self, attribute: Attribute) -> Callable[[Any], str]:
        return cell_formatter(attribute)


def cell_formatter(attribute: Attribute) -> Callable[[Any], str]:
    """Give the function that turns a cell, as `Dataset.column` gives it, into text."""
    if attribute.kind == "date":
        return date_format(attribute.date_format).format
    return format_exactly if attribute.kind == "numeric" else str


def require_label_indices(codes: Floats, counts: int | Indices) -> None:
    if ((codes < 0) | (codes >= counts) | (codes > np.floor(codes))).any():
        raise DataError("a nominal column holds a number that is not the index of a label")


@contextmanager
def marking_failure(data: Stream, file: IO[bytes]) -> Iterator[None]:
    """End a failed output with a mark that fails the next stage: a pipe takes nothing back."""
    data.first_block()  # so that a fault in the first block leaves no output at all
    try:
        yield
    except BaseException:
        with suppress(OSError):
            file.write(b"\n" + FAILURE_MARK + b"\n")
        raise


def write_lines(
    data: Stream,
    file: IO[bytes],
    header: bytes,
    lines_of: Callable[[Dataset], list[bytes]],
    is_dense: bool = False,
) -> None:
    """Write a header, then a line for each row. `is_dense` if a sparse row shows its zeros.

    `lines_of` runs on other threads, while this one reads, computes and writes.
    """
    label_length = sum(
        max(map(len, a.labels), default=0) for _, a in data.schema.listed_attributes()
    )
    # Strings are formatted under the GIL, where threads would only take turns.
    threads = 1 if len(data.schema.object_columns()) else _THREADS

    def parts() -> Iterator[Dataset]:
        for block in data:
            stored = math.ceil(matrix.stored(block.values).size / max(1, len(block)))
            width = len(data.schema.attributes) if is_dense else stored
            most_rows = _CELLS_AT_ONCE // max(1, width)
            with progress.track("writing", len(block)) as advance:
                for rows in slices_to_write(block, most_rows, label_length * threads):
                    yield block.take(rows)
                    advance(rows.stop - rows.start)

    with marking_failure(data, file):
        file.write(header)
        for text in map_ahead(lambda part: b"\n".join([*lines_of(part), b""]), parts(), threads):
            file.write(text)


def slices_to_write(block: Dataset, most_rows: int, label_length: int = 0) -> Iterator[slice]:
    """Cut runs of up to `most_rows` rows, or fewer if their strings or labels are long.

    A long text that is held once may stand in every row. `label_length` is the most in one row.
    """
    longest = (max(map(len, filter(None, cells)), default=0) for cells in block.objects.values())
    fitting = _TEXT_AT_ONCE // max(1, label_length + sum(longest))
    return matrix.row_slices(len(block), 1, min(most_rows, fitting))


def without_weights(data: Stream, target: str) -> Stream:
    """Give the same rows, but refuse weights, which `target` cannot hold, unless allowed."""
    if is_allowed("lost-weights"):
        return data

    def blocks() -> Iterator[Dataset]:
        for block in data:
            if has_weights(block):
                raise lost_weights(data.schema, f"{target} has no place for row weights")
            yield block

    return Stream(data.schema, blocks())


def has_weights(block: Dataset) -> bool:
    return bool((block.weights != 1).any())


def lost_weights(schema: Schema, cause: str, formats: str = "ARFF or Parquet") -> DataError:
    """Make the refusal to write rows without their weights, which these `formats` would keep."""
    advice = f"write {formats}"
    if any(step.name == "balance" for step in schema.provenance.history):
        advice += ", or balance by copying rows, with `balance --method oversample`"
    return refusal("lost-weights", cause, advice)


def require_numeric_predictors(schema: Schema, target: str) -> None:
    for column in schema.predictors("nominal", "string", "relational"):
        attribute = schema.attributes[column]
        raise DataError(
            f"{target} holds only numbers, and {quoted(attribute.name)} is {attribute.kind}",
            advice=f"run `arfftools {_MAKES_NUMBERS[attribute.kind]}` first",
        )


def warn_of_dropped_columns(schema: Schema, target: str, kept: int | None = None) -> None:
    """Name the ids and other labels, which are left out lest they become predictors."""
    dropped = [c for c in schema.other_columns() if c not in (schema.class_index, kept)]
    if dropped:
        names = [quoted(schema.names[column]) for column in dropped]
        warn(f"{target} has no place for {first_few(names, _NAMES_IN_MESSAGE)}")


def refuse_relational(schema: Schema, target: str) -> None:
    for column in schema.columns("relational"):
        raise DataError(
            f"{target} cannot hold the relational attribute {quoted(schema.names[column])}",
            advice="drop it with `arfftools remove`",
        )
