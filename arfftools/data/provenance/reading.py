"""The header comments that say how a table was read, so that new data is read the same way."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import orjson

from arfftools.data.core.schema import Schema

READ_WITH = "read with"  # the options that gave the cells their values, by name
MISSING_NUMBERS = "missing numbers"  # those of the codes for missing that are numbers
EMPTY_COLUMNS = "empty columns"  # the predictors that had no value, whose type is a guess
_COMMENT = re.compile(r" arfftools ([a-z ]+): (.*)")


def comment_on(topic: str, value: Any) -> str:
    return f" arfftools {topic}: {orjson.dumps(value).decode()}"


def parsed_comment(text: str) -> tuple[str | None, Any]:
    """The topic and the JSON value of what `comment_on` wrote. Any other comment has neither."""
    if match := _COMMENT.fullmatch(text.rstrip(" ,")):  # spreadsheets pad it with commas
        with suppress(orjson.JSONDecodeError):
            return match[1], orjson.loads(match[2])
    return None, None


def recorded(schema: Schema, topic: str) -> Any:
    """What `with_recorded` put in the header, or None."""
    return dict(map(parsed_comment, schema.comments)).get(topic)


def recorded_list(schema: Schema, topic: str, kind: type) -> list[Any]:
    """The recorded items that are of this type."""
    items = recorded(schema, topic)
    return [item for item in items if isinstance(item, kind)] if isinstance(items, list) else []


def with_recorded(schema: Schema, topic: str, value: Any) -> Schema:
    """The header with this JSON value as its one comment on the topic. An empty value is none."""
    others = [text for text in schema.comments if parsed_comment(text)[0] != topic]
    comments = (*others, comment_on(topic, value)) if value else tuple(others)
    return schema if comments == schema.comments else replace(schema, comments=comments)


def is_about_reading(comment: str) -> bool:
    return parsed_comment(comment)[0] in (READ_WITH, MISSING_NUMBERS, EMPTY_COLUMNS)


def after_filter(trained: Schema, output: Schema, schema: Schema) -> Schema:
    """`schema` less the reading options, if a filter from `trained` to `output` makes new values.

    New data has then been through the filter too, and a 0 that the filter made is no missing code.
    """
    if not any(map(is_about_reading, schema.comments)):
        return schema
    # A new column is likely to hold 0 and 1, but not a code such as -999.
    may_hold_a_code = {0, 1} & {*recorded_list(schema, MISSING_NUMBERS, float)}
    has_new_columns = not output.positions.keys() <= trained.positions.keys()
    if not output.fingerprint and not (has_new_columns and may_hold_a_code):
        return schema
    return with_recorded(with_recorded(schema, READ_WITH, None), MISSING_NUMBERS, None)
