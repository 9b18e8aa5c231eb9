"""What the writers share."""

import functools
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.conversions import require_label_indices
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.stream import Stream
from arfftools.data.core.strings import Strings
from arfftools.data.core.texts import format_exactly
from arfftools.formats.dates import date_format
from arfftools.formats.lines import FAILURE_MARK
from arfftools.formats.numbers import format_column
from arfftools.support import progress
from arfftools.support.allow import is_allowed, refusal
from arfftools.support.errors import DataError, first_few, quoted, warn
from arfftools.support.parallel import map_ahead

NO_LABEL_INDEX = "a nominal column holds a number that is not the index of a label"

_PLAIN_SIZES = (1e-5, 1e16)  # the formatter writes numbers beyond these with an exponent
_CELLS_AT_ONCE = 2**18
_TEXT_AT_ONCE = 2**25
_THREADS = 4  # more would outrun the one thread that writes
_NAMES_IN_MESSAGE = 6
_MAKES_NUMBERS = {"nominal": "onehot", "string": "vectorize", "relational": "remove"}


class Style(NamedTuple):
    decimals: int | None = None
    raw_text: bool = False


def cell_texts(block: Dataset, attribute: Attribute) -> Strings:
    """Do as `cell_formatter` does, for a whole column of any kind but relational."""
    if attribute.kind == "string":
        texts: Strings = block.objects[attribute.name]
        return texts
    numbers = matrix.column(block.values, block.schema.positions[attribute.name])
    if attribute.kind == "date":
        return date_format(attribute.date_format).format_column(numbers)
    if attribute.kind == "nominal":
        require_label_indices(numbers, len(attribute.labels))
        return label_texts(numbers, attribute.labels)
    return number_texts(numbers)


def label_texts(codes: Floats, labels: tuple[str, ...]) -> Strings:
    """Give the label of each index. NaN and -1 are missing."""
    return _labels_and_gap(labels)[np.nan_to_num(codes, nan=-1).astype(np.intp)]


def number_texts(numbers: Floats) -> Strings:
    """Do as `format_exactly` does, for a whole column."""
    texts = format_column(numbers + 0.0)  # -0 is 0
    sizes = np.abs(numbers)
    has_exponent = (sizes >= _PLAIN_SIZES[1]) | ((sizes < _PLAIN_SIZES[0]) & (sizes > 0))
    if not has_exponent.any():
        return texts
    return texts.replaced(has_exponent, Strings.of(map(format_exactly, numbers[has_exponent])))


@functools.lru_cache(maxsize=8)
def _labels_and_gap(labels: tuple[str, ...]) -> Strings:
    return Strings.of([*labels, None])


def cell_formatter(attribute: Attribute) -> Callable[[Any], str]:
    """Give the function that turns a cell, as `Dataset.column` gives it, into text."""
    if attribute.kind == "date":
        return date_format(attribute.date_format).format
    return format_exactly if attribute.kind == "numeric" else str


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


def joined_lines(lines: Iterable[bytes]) -> bytes:
    """Join lines that lack their ends, for `write_rows`."""
    return b"\n".join([*lines, b""])


def write_rows(
    data: Stream,
    file: IO[bytes],
    header: bytes,
    text_of: Callable[[Dataset], bytes | memoryview],
    is_dense: bool = False,
) -> None:
    """Write a header, then a line for each row. `is_dense` if a sparse row shows its zeros.

    `text_of` runs on other threads, while this one reads, computes and writes.
    """
    label_length = sum(
        max(map(len, a.labels), default=0) for _, a in data.schema.listed_attributes()
    )
    # Relational cells are formatted under the GIL, where threads would only take turns.
    threads = 1 if len(data.schema.columns("relational")) else _THREADS

    def parts() -> Iterator[Dataset]:
        for block in data:
            stored = math.ceil(matrix.stored(block.values).size / max(1, len(block)))
            width = len(data.schema.attributes) if is_dense else stored
            # A part has a cost for each column of strings, which more rows must share.
            most_rows = _CELLS_AT_ONCE // max(1, width) + len(block.objects)
            with progress.track("writing", len(block)) as advance:
                for rows in slices_to_write(block, most_rows, label_length * threads):
                    yield block.take(rows)
                    advance(rows.stop - rows.start)

    with marking_failure(data, file):
        file.write(header)
        for text in map_ahead(text_of, parts(), threads):
            file.write(text)


def slices_to_write(block: Dataset, most_rows: int, label_length: int = 0) -> Iterator[slice]:
    """Cut runs of up to `most_rows` rows, or fewer if their strings or labels are long.

    A long text that is held once may stand in every row. `label_length` is the most in one row.
    """
    longest = map(_longest_cell, block.objects.values())
    fitting = _TEXT_AT_ONCE // max(1, label_length + sum(longest))
    return matrix.row_slices(len(block), 1, min(most_rows, fitting))


def _longest_cell(cells: Any) -> int:
    if isinstance(cells, Strings):
        return int(cells.lengths.max(initial=0))
    return max(map(len, filter(None, cells)), default=0)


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
    if any(step.sets_weights for step in schema.provenance.history):
        advice += ", or balance by copying rows, with `balance --method oversample`"
    return refusal("lost-weights", cause, advice)


def require_numeric_predictors(schema: Schema, target: str) -> None:
    columns = schema.predictors("nominal", "string", "relational")
    if len(columns):
        attribute = schema.attributes[columns[0]]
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
    columns = schema.columns("relational")
    if len(columns):
        raise DataError(
            f"{target} cannot hold the relational attribute {quoted(schema.names[columns[0]])}",
            advice="drop it with `arfftools remove`",
        )
