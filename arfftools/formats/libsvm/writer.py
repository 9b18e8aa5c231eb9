"""Writing libsvm. scikit-learn's writer will not do: its 16 digits do not read back exactly."""

import itertools
from typing import IO

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema
from arfftools.data.core.stream import Stream
from arfftools.formats import output
from arfftools.formats.arff.tokens import parse_number
from arfftools.formats.libsvm.classes import label_numbers
from arfftools.formats.libsvm.labels import are_indicators, label_lists
from arfftools.formats.numbers import format_each, format_pairs, rounded
from arfftools.support.errors import DataError, first_few, note, quoted

_NAMES_IN_MESSAGE = 6


def write_libsvm(data: Stream, file: IO[bytes], style: output.Style) -> None:
    schema = data.schema
    target = schema.class_index
    if target is None or schema.attributes[target].kind in ("string", "relational"):
        raise DataError("libsvm needs a numeric or nominal class", advice="name one with --class")
    output.require_numeric_predictors(schema, "libsvm")
    has_label_lists = bool(schema.predicted_labels) and are_indicators(schema)
    unlisted = schema.all_columns_but(schema.marked_columns("label") if has_label_lists else [])
    written = schema.only_columns(unlisted)
    output.warn_of_dropped_columns(written, "libsvm", kept=_query_column(written))
    predictors = schema.predictor_span("numeric", "date")
    labels = schema.attributes[target].labels
    numbers = label_numbers(labels)
    if list(map(parse_number, labels)) != numbers.tolist():
        codes = [f"{code} is {quoted(label)}" for code, label in enumerate(sorted(labels))]
        note(
            f"libsvm's classes are numbers: {first_few(codes, _NAMES_IN_MESSAGE)}; if a test file "
            "has other labels, convert it with --like and the training file"
        )

    def lines(block: Dataset) -> list[bytes]:
        values = matrix.sparse(matrix.take_columns(block.values, predictors)).copy()
        values.sum_duplicates()
        values.eliminate_zeros()
        classes = matrix.column(block.values, target)
        if np.isnan(classes).any():
            advice = "see `arfftools rows --complete`"
            raise DataError("libsvm cannot hold a missing class", advice=advice)
        if np.isnan(values.data).any():
            advice = "run `arfftools impute` first"
            raise DataError("libsvm cannot hold a missing value", advice=advice)
        classes = numbers[classes.astype(int)] if labels else rounded(classes, style.decimals)
        openings = label_lists(block) if has_label_lists else format_each(classes)
        pairs = format_pairs(values.indices + 1, values.data, style.decimals, b":")
        spans = itertools.pairwise(values.indptr.tolist())
        return [
            b" ".join([opening, *pairs[start:end]])
            for opening, (start, end) in zip(_with_queries(block, openings), spans, strict=True)
        ]

    rows = output.without_weights(data, "libsvm")
    output.write_rows(rows, file, b"", lambda block: output.joined_lines(lines(block)))


def _query_column(schema: Schema) -> int | None:
    """Find the id that libsvm does have a place for."""
    column = schema.positions.get("qid")
    return column if column in schema.marked_columns("id") else None


def _with_queries(block: Dataset, openings: list[bytes]) -> list[bytes]:
    """Put each row's qid, if it has one, after its class."""
    if _query_column(block.schema) is None:
        return openings
    for row, cell in enumerate(block.column("qid")):
        if cell is not None:
            query = parse_number(str(cell))
            if query is None or not query.is_integer():
                cause = f"libsvm's qid is a whole number, and {quoted(str(cell))} is none"
                raise DataError(cause, advice="drop it with `arfftools remove --attributes qid`")
            openings[row] += b" qid:%d" % query
    return openings
