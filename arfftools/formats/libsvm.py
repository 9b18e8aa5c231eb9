"""libsvm's format: a row is its class, then INDEX:VALUE for each value that is not zero."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Attribute, Schema, first_number, numbered_attributes
from arfftools.data.core.stream import Stream
from arfftools.data.core.texts import format_exactly
from arfftools.formats import _libsvm, files
from arfftools.formats.arff.rows import RowReader
from arfftools.formats.arff.tokens import parse_number
from arfftools.formats.first_pass import Spool
from arfftools.formats.lines import numbered, whole_lines
from arfftools.formats.numbers import format_each, format_pairs, rounded
from arfftools.formats.output import Style, without_weights, write_lines
from arfftools.formats.request import ReadRequest
from arfftools.support import limits
from arfftools.support.errors import DataError, blaming, first_few, note, quoted, warn
from arfftools.support.parallel import map_ahead
from arfftools.support.progress import note_if_uncompiled

_NAMES_IN_MESSAGE = 6
_THREADS = 3
_BLOCK_BYTES = 2**19  # a row of libsvm is short, and its projection may be ten times its size
_BAD_ROW = "expected a number for the class, then INDEX:VALUE pairs with ascending indices"
_CLASS_INDEX = -1


class _Cells(NamedTuple):
    """Some rows, each as its class and then its pairs."""

    indices: NDArray[np.int32]
    numbers: Floats
    has_queries: bool


def open_libsvm(request: ReadRequest) -> Stream:
    """Reads the rows twice, since the last of them may be the widest. A pipe goes to a spool."""

    def read() -> Iterator[bytes]:
        return files.utf8_chunks(request.source, _BLOCK_BYTES)

    spool = None if files.can_reread(request.source) else Spool()
    chunks = read() if spool is None else spool.keeping(read())
    target = request.like.class_attribute if request.like else None
    first, last, classes = _survey(request, chunks, bool(target and target.kind == "nominal"))
    target = _with_labels(target, classes) if target else Attribute("class")
    attributes = _attributes(request.like, first, last, target)
    schema = request.with_roles(Schema(files.stem(request.source), attributes))
    codes = _label_codes(target, request.like)

    def block_of(cells: _Cells) -> Dataset:
        is_class, width = cells.indices == _CLASS_INDEX, len(attributes) - 1
        columns, classes = cells.indices[~is_class] - first, cells.numbers[is_class]
        if len(columns) and not 0 <= columns.min() <= columns.max() < width:
            raise DataError("the file changed while it was being read")
        if target.kind == "nominal":
            classes = np.array([codes.get(number, np.nan) for number in classes.tolist()], float)
        starts = np.append(np.flatnonzero(is_class) - np.arange(len(classes)), len(columns))
        parts = (cells.numbers[~is_class], columns, starts.astype(np.int32))
        predictors = matrix.sparse(parts, (len(classes), width))
        values = matrix.stack([predictors, classes[:, None]], axis=1)
        values.eliminate_zeros()
        return Dataset(schema, values, np.ones(len(classes)))

    def blocks() -> Iterator[Dataset]:
        with blaming(request.name):
            yield from filter(len, map(block_of, _cells_of(read() if spool is None else spool)))

    return Stream(schema, blocks(), blocks)


def _survey(
    request: ReadRequest, chunks: Iterable[bytes], wants_classes: bool
) -> tuple[int, int, set[float]]:
    """The first index, the last, and the distinct classes if they are wanted."""
    # Indices count from 1, but scikit-learn writes them from 0.
    first = 0 if request.like and "x0" in request.like.positions else 1
    last, has_rows, has_queries, classes = 0, False, False, set[float]()
    for indices, numbers, has_query in _cells_of(chunks):
        first = 0 if (indices == 0).any() else first
        last = int(indices.max(initial=last))
        has_rows, has_queries = has_rows or len(indices) > 0, has_queries or has_query
        if wants_classes:
            classes.update(numbers[(indices == _CLASS_INDEX) & ~np.isnan(numbers)].tolist())
    if not has_rows:
        raise DataError("the input is empty", line=1)
    if has_queries:
        warn(f"{request.name}: the rows have a qid, which is left out")
    return first, last, classes


def write_libsvm(data: Stream, file: IO[bytes], style: Style) -> None:
    """Not by scikit-learn, whose 16 digits do not read back exactly."""
    schema = data.schema
    target, columns = schema.class_index, schema.predictor_span("numeric", "date")
    if target is None or schema.attributes[target].kind in ("string", "relational"):
        raise DataError("libsvm needs a numeric or nominal class; name one with --class")
    for column in schema.predictors("nominal", "string", "relational"):
        attribute = schema.attributes[column]
        fix = {"nominal": "onehot", "string": "vectorize"}.get(attribute.kind, "remove")
        raise DataError(
            f"libsvm holds only numbers, and {quoted(attribute.name)} is {attribute.kind}; "
            f"run `arfftools {fix}` first"
        )
    dropped = [schema.names[column] for column in schema.other_columns() if column != target]
    if dropped:
        warn(f"libsvm has no place for {first_few(list(map(quoted, dropped)), _NAMES_IN_MESSAGE)}")
    labels = schema.attributes[target].labels
    numbers = _label_numbers(labels)
    if list(map(parse_number, labels)) != numbers.tolist():
        pairs = [f"{code} is {quoted(label)}" for code, label in enumerate(labels)]
        # CSV's labels come in order of appearance, so a second file may well number them otherwise.
        starts_with_first = matrix.column(data.first_block().values, target)[:1].tolist() == [0]
        say = warn if starts_with_first and list(labels) != sorted(labels) else note
        say(
            f"libsvm's classes are numbers: {first_few(pairs, _NAMES_IN_MESSAGE)}; for the same "
            "numbers in a test file, convert it with --like and the training file"
        )

    def lines(block: Dataset) -> list[bytes]:
        values = matrix.sparse(matrix.take_columns(block.values, columns)).copy()
        values.sum_duplicates()
        values.eliminate_zeros()
        classes = matrix.column(block.values, target)
        if np.isnan(classes).any():
            raise DataError("libsvm cannot hold a missing class; see `arfftools rows --complete`")
        if np.isnan(values.data).any():
            raise DataError("libsvm cannot hold a missing value; run `arfftools impute` first")
        pairs = format_pairs(values.indices + 1, values.data, style.decimals, b":")
        starts = format_each(
            numbers[classes.astype(int)] if labels else rounded(classes, style.decimals)
        )
        spans = itertools.pairwise(values.indptr.tolist())
        return [
            b" ".join([start, *pairs[a:b]]) for start, (a, b) in zip(starts, spans, strict=True)
        ]

    write_lines(without_weights(data, "libsvm"), file, b"", lines)


def _cells_of(chunks: Iterable[bytes]) -> Iterator[_Cells]:
    note_if_uncompiled(_libsvm)
    numbers = RowReader(Schema("numbers", (Attribute("number"),)))
    texts = numbered(whole_lines(chunks))
    return map_ahead(lambda part: _parse(part[1], part[0], numbers), texts, _THREADS)


def _parse(text: bytes, first_line: int, reader: RowReader) -> _Cells:
    """The numbers are split off one to a line, so that ARFF's scanner can read them."""

    def fault(line: int, cause: str = _BAD_ROW) -> DataError:
        row = quoted(text.splitlines()[line].decode())
        return DataError(f"{row}: {cause}", line=first_line + int(line))

    def line_of(cell: int) -> int:
        return int(row_lines[np.count_nonzero(indices[: cell + 1] == _CLASS_INDEX) - 1])

    words = np.empty(len(text) + 1, np.uint8)
    indices, row_lines = np.empty((2, len(text) // 2 + 1), np.int32)
    outputs = (words.data, indices.data, row_lines.data)
    counts: Any = _libsvm.LibsvmScanner(text + b"\n", outputs, limits.MAX_LIBSVM_INDEX).split()
    is_sound, lines, _, cells, size, has_queries = counts
    scan = reader.scan(words[:size].tobytes())
    for *_, start, end, _, _, cell in scan.events.tolist():  # the rarer ways to write a number
        try:
            scan.values[cell] = float(scan.text[start:end])
        except ValueError:
            raise fault(line_of(cell)) from None
    if indices[:cells].max(initial=0) > limits.MAX_LIBSVM_INDEX:
        cause = f"an index is past the limit of {limits.MAX_LIBSVM_INDEX:,}"
        raise fault(line_of(int(indices[:cells].argmax())), cause)
    if not is_sound:
        raise fault(lines)
    return _Cells(indices[:cells].copy(), scan.values, has_queries)


def _attributes(
    like: Schema | None, first: int, last: int, target: Attribute
) -> tuple[Attribute, ...]:
    """The file has no names, so its predictors take trained ones in order."""
    columns = like.predictor_span("numeric", "date") if like else range(0)
    start = first_number(like, columns) if like else None
    if start is not None and start >= first:  # x0 may have been zero in all of training
        known, last = {}, max(last, start + len(columns) - 1)
    else:
        known = {place: like.attributes[c] for place, c in enumerate(columns)} if like else {}
    width = max(len(known), last + 1 - first)
    return numbered_attributes("x", range(first, first + width + 1), known | {width: target})


def _label_numbers(labels: tuple[str, ...]) -> Floats:
    """What stands for each label: its own number, if all are numbers, or else its index."""
    numbers = np.array([parse_number(label) for label in labels], dtype=float)
    is_sound = np.isfinite(numbers).all() and len(set(numbers)) == len(labels)
    return numbers if is_sound else np.arange(len(labels), dtype=float)


def _label_codes(target: Attribute, like: Schema | None) -> dict[float, int]:
    """The label's index for each number that may stand in the file."""
    trained = like.class_attribute.labels if like and like.class_attribute else ()
    by_text = {parse_number(label): code for code, label in enumerate(target.labels)}
    by_number = {number: code for code, number in enumerate(_label_numbers(trained).tolist())}
    return {number: code for number, code in by_text.items() if number is not None} | by_number


def _with_labels(trained: Attribute, classes: set[float]) -> Attribute:
    """The trained class, with a label for each of the numbers that stands for none of its own."""
    unseen = sorted(classes.difference(_label_numbers(trained.labels).tolist()))
    labels = dict.fromkeys([*trained.labels, *map(format_exactly, unseen)])
    return replace(trained, labels=tuple(labels))
