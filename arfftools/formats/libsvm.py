"""libsvm's format: a row is its class, then INDEX:VALUE for each value that is not zero."""

import io
import itertools
import re
from dataclasses import replace
from typing import IO

import numpy as np

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.matrix import Floats, Matrix
from arfftools.data.schema import Attribute, Schema, predictors_of, role_of
from arfftools.data.stream import Stream, as_stream, first_block
from arfftools.data.texts import format_exactly
from arfftools.formats import files
from arfftools.formats.arff.tokens import parse_number
from arfftools.formats.lines import numbered_text
from arfftools.formats.numbers import format_each, rounded
from arfftools.formats.output import Style, without_weights, write_lines
from arfftools.formats.request import ReadRequest
from arfftools.support import limits
from arfftools.support.errors import DataError, first_few, note, quoted, warn

_NAMES_IN_MESSAGE = 6
_BYTES_PER_VALUE = 12
_QUERY = re.compile(rb"^[^#\s]+\s+qid:", re.MULTILINE)


def open_libsvm(request: ReadRequest) -> Stream:
    """Holds the rows, since the last of them may be the widest."""
    parts: list[tuple[Matrix, Floats]] = []
    has_queries, stored = False, 0
    for line, text in numbered_text(request.source, request.encoding):
        parts.append(_parse(text.splitlines(), line))
        has_queries |= b"qid:" in text and bool(_QUERY.search(text))
        stored += parts[-1][0].nnz + len(parts[-1][1])
        limits.require_memory(stored * _BYTES_PER_VALUE, "holding the data")
    if not stored:
        raise DataError("the input is empty", line=1)
    if has_queries:
        warn(f"{request.name}: the rows have a qid, which is left out")
    # Indices count from 1, but scikit-learn writes them from 0.
    first = 0 if any((part.indices == 0).any() for part, _ in parts) else 1
    if request.like and "x0" in request.like.positions:
        first = 0
    last = max(int(part.indices.max(initial=0)) for part, _ in parts)
    attributes, target = _attributes(request.like, first, last)
    for part, _ in parts:
        part.resize(part.shape[0], first + len(attributes))
    predictors = matrix.stack([part for part, _ in parts], axis=0)[:, first:]
    classes = np.concatenate([classes for _, classes in parts])
    if target.kind == "nominal":
        target, classes = _as_labels(target, classes)
    values = matrix.stack([predictors, classes[:, None]], axis=1)
    values.eliminate_zeros()
    schema = request.with_roles(Schema(files.stem(request.source), (*attributes, target)))
    return as_stream(Dataset(schema, values, np.ones(len(classes))))


def write_libsvm(data: Stream, file: IO[bytes], style: Style) -> None:
    """Not by scikit-learn, whose 16 digits do not read back exactly."""
    schema = data.schema
    target, columns = schema.class_index, predictors_of(schema, "numeric", "date")
    if target is None or schema.attributes[target].kind in ("string", "relational"):
        raise DataError("libsvm needs a numeric or nominal class; name one with --class")
    for column in predictors_of(schema, "nominal", "string", "relational"):
        attribute = schema.attributes[column]
        fix = {"nominal": "onehot", "string": "vectorize"}.get(attribute.kind, "remove")
        raise DataError(
            f"libsvm holds only numbers, and {quoted(attribute.name)} is {attribute.kind}; "
            f"run `arfftools {fix}` first"
        )
    dropped = [n for c, n in enumerate(schema.names) if role_of(schema, c) in ("id", "label")]
    if dropped:
        warn(f"libsvm has no place for {first_few(list(map(quoted, dropped)), _NAMES_IN_MESSAGE)}")
    labels = schema.attributes[target].labels
    numbers = _label_numbers(labels)
    if list(map(parse_number, labels)) != numbers.tolist():
        pairs = [f"{code} is {quoted(label)}" for code, label in enumerate(labels)]
        # CSV's labels come in order of appearance, so a second file may well number them otherwise.
        starts_with_first = matrix.column(first_block(data).values, target)[:1].tolist() == [0]
        say = warn if starts_with_first and list(labels) != sorted(labels) else note
        say(
            f"libsvm's classes are numbers: {first_few(pairs, _NAMES_IN_MESSAGE)}; for the same "
            "numbers in a test file, convert it with --like and the training file"
        )

    def lines(block: Dataset) -> list[bytes]:
        values = matrix.sparse(block.values[:, columns])
        values.sum_duplicates()
        values.eliminate_zeros()
        classes = matrix.column(block.values, target)
        if np.isnan(classes).any():
            raise DataError("libsvm cannot hold a missing class; see `arfftools rows --complete`")
        if np.isnan(values.data).any():
            raise DataError("libsvm cannot hold a missing value; run `arfftools impute` first")
        words = zip(
            format_each(values.indices + 1), format_each(values.data, style.decimals), strict=True
        )
        pairs = list(map(b":".join, words))
        starts = format_each(
            numbers[classes.astype(int)] if labels else rounded(classes, style.decimals)
        )
        spans = itertools.pairwise(values.indptr.tolist())
        return [
            b" ".join([start, *pairs[a:b]]) for start, (a, b) in zip(starts, spans, strict=True)
        ]

    write_lines(without_weights(data, "libsvm"), file, b"", lines)


def _parse(lines: list[bytes], first_line: int) -> tuple[Matrix, Floats]:
    from sklearn.datasets import load_svmlight_file

    try:
        values, classes = load_svmlight_file(io.BytesIO(b"\n".join(lines)), zero_based=True)
        if values.shape[1] < limits.MAX_ATTRIBUTES:
            return matrix.sparse(values), classes
        cause = f"an index is past the limit of {limits.MAX_ATTRIBUTES:,} attributes"
    except (ValueError, OverflowError, IndexError):
        cause = "expected a number for the class, then INDEX:VALUE pairs with ascending indices"
    if len(lines) > 1:  # scikit-learn names no line, so the faulty one is found by halving
        half = len(lines) // 2
        _parse(lines[:half], first_line)
        _parse(lines[half:], first_line + half)
    raise DataError(f"{quoted(lines[0].decode())}: {cause}", line=first_line)


def _attributes(like: Schema | None, first: int, last: int) -> tuple[list[Attribute], Attribute]:
    """The predictors and the class. The file has no names, so it takes trained ones in order."""
    known = (
        [] if like is None else [like.attributes[c] for c in predictors_of(like, "numeric", "date")]
    )
    if like and first == 0 and known[:1] == [Attribute("x1")] and _is_numbered(known):
        known.insert(0, Attribute("x0"))  # which was zero in all of training
    extra = [Attribute(f"x{index}") for index in range(first + len(known), last + 1)]
    target = like.class_attribute if like else None
    return known + extra, target or Attribute("class")


def _is_numbered(attributes: list[Attribute]) -> bool:
    return all(attribute.name == f"x{n}" for n, attribute in enumerate(attributes, start=1))


def _label_numbers(labels: tuple[str, ...]) -> Floats:
    """What stands for each label: its own number, if all are numbers, or else its index."""
    numbers = np.array([parse_number(label) for label in labels], dtype=float)
    is_sound = np.isfinite(numbers).all() and len(set(numbers)) == len(labels)
    return numbers if is_sound else np.arange(len(labels), dtype=float)


def _as_labels(trained: Attribute, classes: Floats) -> tuple[Attribute, Floats]:
    codes = {number: code for code, number in enumerate(_label_numbers(trained.labels).tolist())}
    unseen = sorted(set(classes[~np.isnan(classes)].tolist()) - codes.keys())
    labels = list(dict.fromkeys([*trained.labels, *map(format_exactly, unseen)]))
    codes |= {number: labels.index(format_exactly(number)) for number in unseen}
    indices = np.array([codes.get(number, np.nan) for number in classes.tolist()], dtype=float)
    return replace(trained, labels=tuple(labels)), indices
