"""Making rows of a matrix of predictors and an array of classes."""

from dataclasses import replace
from typing import Any

import numpy as np

from arfftools.data.core import conversions, matrix
from arfftools.data.core.dataset import Dataset, cell_encoder, is_missing
from arfftools.data.core.frames import label_text
from arfftools.data.core.matrix import Floats, Matrix
from arfftools.data.core.schema import Attribute, Schema, first_number, numbered_attributes
from arfftools.data.core.selection import UNNAMED_CLASS
from arfftools.data.core.stream import Stream, as_stream
from arfftools.formats import files
from arfftools.formats.request import ReadRequest
from arfftools.support import limits
from arfftools.support.errors import DataError, counted


def as_rows(
    request: ReadRequest, predictors: Any, classes: Any = None, names: Any = None
) -> Stream:
    """Put the classes after the predictors. Without them, no column is taken for the class."""
    table = _numbers(predictors, "the matrix")
    rows, width = table.shape
    named = _predictor_attributes(request.like, width, names)
    targets: list[Attribute] = []
    if classes is not None:
        targets, class_values = _class_columns(request.like, classes, rows)
        table = matrix.stack([table, class_values], axis=1)
    elif request.class_attribute == UNNAMED_CLASS:
        request = replace(request, class_attribute=None)
    # New data's x1 is the first column, unless training had an x0.
    first = 0 if request.like and "x0" in request.like.positions else 1
    numbers = range(first, first + width + len(targets))
    attributes = numbered_attributes("x", numbers, named | dict(enumerate(targets, width)))
    schema = Schema(files.stem(request.source), attributes)
    if labels := schema.marked_columns("label"):
        schema = schema.with_labels(labels)
    schema = request.with_roles(schema, schema.class_index if targets else None)
    return as_stream(Dataset(schema, table, np.ones(rows)))


def _numbers(array: Any, name: str) -> Matrix:
    """Give a matrix of doubles. A vector is one column."""
    if array.dtype.kind not in "biuf":
        raise DataError(f"{name} holds {array.dtype.name}, and we read only real numbers")
    if array.ndim not in (1, 2):
        raise DataError(f"{name} has {array.ndim} dimensions; reshape it to rows and columns")
    if array.ndim == 1:
        array = array.reshape(-1, 1)
    limits.require_cells(array.shape[0], 1, f"the rows of {name}")
    if not matrix.is_sparse(array):
        return _doubles(array.ravel(), name).reshape(array.shape)
    if array.format in ("csr", "csc", "bsr"):
        array.check_format(full_check=True)  # SciPy's loops trust the indices
    by_row = array.tocsr()
    by_row.sum_duplicates()
    by_row.eliminate_zeros()
    return matrix.with_stored(by_row, _doubles(by_row.data, name))


def _doubles(numbers: Any, name: str) -> Floats:
    if numbers.dtype.kind in "iu" and len(numbers):
        extreme = max(int(numbers.max()), int(numbers.min()), key=abs)
        if abs(extreme) > conversions.LARGEST_EXACT_WHOLE:
            raise DataError(
                f"{extreme} in {name} would lose its last digits as a number; if it is a code, "
                "leave it out; if it is an amount, save it as floats"
            )
    return conversions.as_doubles(numbers)


def _predictor_attributes(like: Schema | None, width: int, names: Any) -> dict[int, Attribute]:
    """Give the attributes that are not just x1, x2, ...: the file's own, or the trained ones."""
    if names is not None and names.dtype.kind == "U" and names.shape == (width,):
        return dict(enumerate(map(Attribute, names.tolist())))
    if like is None:
        return {}
    trained = like.predictor_span("numeric", "date")
    if len(trained) != width:
        raise DataError(
            f"the matrix has {counted(width, 'column')} without names, and the training data had "
            f"{counted(len(trained), 'numeric predictor')}"
        )
    if first_number(like, trained) is not None:
        return {}
    return {place: like.attributes[column] for place, column in enumerate(trained)}


def _class_columns(like: Schema | None, classes: Any, rows: int) -> tuple[list[Attribute], Matrix]:
    """Give the class's attribute and column, or those of several labels."""
    if matrix.is_sparse(classes):
        classes = matrix.dense(_numbers(classes, "the class"))
    if classes.shape in ((rows,), (1, rows)):
        classes = classes.reshape(rows, 1)
    if classes.ndim != 2 or len(classes) != rows:
        raise DataError(f"the class has the shape {classes.shape}, for {counted(rows, 'row')}")
    count = classes.shape[1]
    if count > 1:
        labels = [Attribute(f"y{number}", mark="label") for number in range(1, count + 1)]
        return labels, _numbers(classes, "the class")
    name = like.class_name if like and like.class_attribute else "class"
    is_trained_as_labels = like and like.class_attribute and like.class_attribute.kind == "nominal"
    if classes.dtype.kind not in "USb" and not is_trained_as_labels:
        return [Attribute(name)], _numbers(classes, "the class")
    if classes.dtype.kind == "S":
        classes = np.strings.decode(classes)
    cells = [None if cell == "" or is_missing(cell) else cell for cell in classes[:, 0].tolist()]
    distinct = {cell for cell in cells if cell is not None}
    target = Attribute.nominal(name, map(label_text, sorted(distinct)))
    return [target], cell_encoder(target)(cells)[:, None]
