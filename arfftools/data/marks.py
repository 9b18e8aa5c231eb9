"""Columns that are no predictors, and the header comments that carry that down a pipe."""

import re
from dataclasses import replace

import orjson

from arfftools.data.schema import MARKS, Schema, role_of, with_attributes
from arfftools.data.selection import Selection, select, with_class
from arfftools.support.errors import OptionError, quoted, warn

# Spreadsheets pad a comment with commas.
_COMMENT = re.compile(r' arfftools (id|label): (".*")[ ,]*')


def with_ids(schema: Schema, selection: Selection | None) -> Schema:
    """Mark these columns as ids. If the class was last and is one, the one before it takes over."""
    if selection is None:
        return schema
    ids = select(schema, selection)
    marked = with_attributes(schema, {c: replace(schema.attributes[c], mark="id") for c in ids})
    if schema.class_attribute is None or schema.class_index not in ids:
        return marked
    if schema.class_index != with_class(schema, "last").class_index:
        raise OptionError(f"{quoted(schema.class_attribute.name)} cannot be the class and an id")
    return with_class(marked, "last")


def warn_if_predictors(given: Schema, trained: Schema, ids: Selection | None) -> None:
    """Naming a column of new data as an id cannot undo what a fitted step learned from it."""
    for name in () if ids is None else (given.names[column] for column in select(given, ids)):
        if name in trained.positions and role_of(trained, trained.positions[name]) == "predictor":
            warn(
                f"{quoted(name)} was a predictor in training, so it is still used as one; "
                "to leave it out, pass this --id when training too"
            )


def mark_comments(schema: Schema) -> list[str]:
    return [
        f" arfftools {attribute.mark}: {orjson.dumps(attribute.name).decode()}"
        for attribute in schema.attributes
        if attribute.mark
    ]


def with_marks_read(schema: Schema) -> Schema:
    """The inverse of `mark_comments`. A comment about a column that is gone stays a comment."""
    marked, others = {}, []
    for text in schema.comments:
        match = _COMMENT.fullmatch(text)
        column = schema.positions.get(_name(match[2])) if match else None
        if match and column is not None:
            mark = MARKS[MARKS.index(match[1])]
            marked[column] = replace(schema.attributes[column], mark=mark)
        else:
            others.append(text)
    return replace(with_attributes(schema, marked), comments=tuple(others)) if marked else schema


def _name(text: str) -> str:
    try:
        return str(orjson.loads(text))
    except orjson.JSONDecodeError:
        return text
