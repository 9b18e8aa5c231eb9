"""Writing .npz: X and y for `numpy.load`, or sparse rows as `scipy.sparse.load_npz` takes them."""

import io
from typing import IO, Any

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import first_number
from arfftools.data.core.stream import Stream
from arfftools.formats import output
from arfftools.formats.matrices.choice import COLUMN_NAMES, PREDICTORS
from arfftools.formats.numbers import rounded
from arfftools.support.errors import DataError, quoted


def write_npz(data: Stream, file: IO[bytes], style: output.Style) -> None:
    schema = data.schema
    output.refuse_relational(schema, "npz")
    output.require_numeric_predictors(schema, "npz")
    rows = output.without_weights(data, "npz").collect()
    columns = schema.predictor_span("numeric", "date")
    values = matrix.take_columns(rows.values, columns)
    arrays = _sparse_arrays(values, style) if rows.is_sparse else _dense_arrays(values, style)
    if first_number(schema, columns) != 1:
        schema.require_listable("the names in npz")
        arrays[COLUMN_NAMES] = np.array([schema.names[column] for column in columns], str)
    if schema.class_attribute:
        arrays["y"] = _classes(rows, style)
    output.warn_of_dropped_columns(schema, "npz")
    archive = io.BytesIO()  # a zip file is written by seeking, which a pipe cannot do
    np.savez(archive, **arrays)
    file.write(archive.getbuffer())


def _dense_arrays(values: matrix.Matrix, style: output.Style) -> dict[str, Any]:
    return {PREDICTORS: rounded(values, style.decimals)}


def _sparse_arrays(values: matrix.Matrix, style: output.Style) -> dict[str, Any]:
    return {
        "format": b"csr",
        "shape": values.shape,
        "data": rounded(values.data, style.decimals),
        "indices": values.indices,
        "indptr": values.indptr,
    }


def _classes(rows: Dataset, style: output.Style) -> Any:
    """Give numbers, or else text, in which a missing class is empty."""
    schema = rows.schema
    assert schema.class_index is not None
    if schema.attributes[schema.class_index].kind in ("numeric", "date"):
        return rounded(matrix.column(rows.values, schema.class_index), style.decimals)
    labels = rows.column(schema.class_name)
    if "" in labels:
        cause = f"in npz an empty class is a missing one, and {quoted(schema.class_name)} has one"
        raise DataError(cause, advice="name it with `arfftools relabel`")
    return np.array([label or "" for label in labels], str)
