"""The header comments that say how a table was read, so that new data is read the same way."""

from dataclasses import replace
from typing import Any

import orjson

from arfftools.data.schema import Schema

READ_WITH = "read with"  # the options that gave the cells their values, by name
MISSING_NUMBERS = "missing numbers"  # those of the codes for missing that are numbers
EMPTY_COLUMNS = "empty columns"  # the predictors that had no value, whose type is a guess


def recorded(schema: Schema, topic: str) -> Any:
    """What `with_recorded` put in the header, or None. A comment that is damaged counts as none."""
    for text in schema.comments:
        if text.startswith(_opening(topic)):
            try:  # spreadsheets pad a comment with commas
                return orjson.loads(text.removeprefix(_opening(topic)).rstrip(" ,"))
            except orjson.JSONDecodeError:
                return None
    return None


def recorded_list(schema: Schema, topic: str, kind: type) -> list[Any]:
    """The recorded items that are of this type."""
    items = recorded(schema, topic)
    return [item for item in items if isinstance(item, kind)] if isinstance(items, list) else []


def with_recorded(schema: Schema, topic: str, value: Any) -> Schema:
    """The header with this JSON value as its one comment on the topic. An empty value is none."""
    others = [text for text in schema.comments if not text.startswith(_opening(topic))]
    own = [_opening(topic) + orjson.dumps(value).decode()] if value else []
    comments = (*others, *own)
    return schema if comments == schema.comments else replace(schema, comments=comments)


def is_about_reading(comment: str) -> bool:
    return comment.startswith(tuple(map(_opening, (READ_WITH, MISSING_NUMBERS, EMPTY_COLUMNS))))


def after_filter(trained: Schema, output: Schema, schema: Schema) -> Schema:
    """`schema` less the reading options, if a filter from `trained` to `output` makes new values.

    New data has then been through the filter too, and a 0 that the filter made is no missing code.
    """
    if not any(map(is_about_reading, schema.comments)):
        return schema
    if not output.fingerprint and output.positions.keys() <= trained.positions.keys():
        return schema
    return with_recorded(with_recorded(schema, READ_WITH, None), MISSING_NUMBERS, None)


def _opening(topic: str) -> str:
    return f" arfftools {topic}: "
