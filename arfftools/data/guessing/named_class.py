"""Finding a class that is not the last column, where the user has named none."""

import re
from dataclasses import replace

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import holds_labels
from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import selection_text, with_class
from arfftools.data.core.stream import Stream
from arfftools.support.errors import DataError, quoted, shell_line
from arfftools.support.weka_mode import is_weka_mode

_CLASS_NAME = re.compile(
    r"[\W_]*(class|label|target)([\W_]*(label|attribute|name|att))?[\W_]*", re.I
)
_ROWS_SEEN = 1000
_FEWEST_WORDS = 50
_LEADING_COLUMNS = 2  # where a table of counts, or of pixels, has its class: first, or after an id


def with_named_class(stream: Stream, *, must_be_sure: bool = False) -> Stream:
    """Take a column of labels that is named as the class, if the last column holds no labels.

    If both could be the class, the last stays, unless `must_be_sure`: then the data is refused.
    """
    schema = stream.schema
    if not _is_class_a_guess(schema):
        return stream
    if (column := _class_ahead_of_words(schema)) is not None:
        return _with_class_at(stream, column)
    rival = _named_labels(stream)
    if rival is None:
        return stream
    assert schema.class_index is not None
    if not holds_labels(stream.peek(_ROWS_SEEN), schema.class_index):
        return _with_class_at(stream, rival)
    if not must_be_sure:
        return stream
    options = [shell_line(["--class", selection_text([schema.names[rival]])]), "--class last"]
    raise DataError(
        f"the class may be {quoted(schema.names[rival])}, by its name, or the last attribute, "
        f"{quoted(schema.class_name)}",
        advice=f"say which, with {' or '.join(options)}",
    )


def _is_class_a_guess(schema: Schema) -> bool:
    """Tell whether the class is the class only because it is last."""
    target = schema.class_attribute
    if target is None or target.mark or schema.roles.is_class_chosen or is_weka_mode():
        return False
    is_last = schema.class_index == with_class(schema, "last").class_index
    return is_last and not _CLASS_NAME.fullmatch(target.name)


def _with_class_at(stream: Stream, column: int) -> Stream:
    schema = replace(stream.schema, class_index=column)
    return stream.with_schema(schema.with_roles(is_class_chosen=True))


def _class_ahead_of_words(schema: Schema) -> int | None:
    """Find the one nominal that Weka's StringToWordVector has left ahead of its words."""
    if "StringToWordVector" not in schema.relation or schema.attributes[-1].kind != "numeric":
        return None
    nominals = schema.predictors("nominal")
    return int(nominals[0]) if len(nominals) == 1 else None


def _named_labels(stream: Stream) -> int | None:
    """Find the first predictor that holds labels, and is named class, label or target."""
    schema = stream.schema
    for column, attribute in schema.listed_attributes():
        if not _CLASS_NAME.fullmatch(attribute.name) or schema.role(column) != "predictor":
            continue
        rows = stream.peek(_ROWS_SEEN)
        if holds_labels(rows, column) and not _counts_a_word(rows, column):
            return column
    return None


def _counts_a_word(rows: Dataset, column: int) -> bool:
    schema = rows.schema
    if schema.attributes[column].kind != "numeric":
        return False
    steps = {entry.name for entry in schema.provenance.history}
    if "vectorize" in steps or "StringToWordVector" in schema.relation:
        return True
    if column < _LEADING_COLUMNS or len(schema.attributes) < _FEWEST_WORDS:
        return False
    cells = matrix.stored(rows.values)
    return rows.is_sparse or bool(((cells >= 0) & (cells == np.floor(cells))).all())
