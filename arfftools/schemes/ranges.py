"""Weka's lists of positions, such as 1,3-5,last, and the same columns in our options."""

import itertools
import re
import shlex
from collections.abc import Iterable

from arfftools.data.core.schema import Kind, Schema
from arfftools.data.core.selection import select
from arfftools.schemes.scheme import Scheme, UnsupportedError
from arfftools.support.errors import OptionError, quoted

_SPAN = re.compile(r"(first|last|[0-9]{1,9})(?:-(first|last|[0-9]{1,9}))?", re.IGNORECASE)


class HeaderNeededError(UnsupportedError):
    """The translation depends on the data's attributes, which were not given."""


def known(schema: Schema | None, what: object) -> Schema:
    """The header, for a translation that needs it."""
    if schema is None:
        raise HeaderNeededError(f"translating {what} needs the data's header")
    return schema


def class_labels(schema: Schema) -> tuple[str, ...]:
    return schema.class_attribute.labels if schema.class_attribute else ()


def is_range(text: str) -> bool:
    return all(map(_SPAN.fullmatch, text.split(",")))


def positions(text: str, count: int) -> list[int]:
    """The indices, from 0, that a range lists among `count` things, in the order given."""
    found: list[int] = []
    for item in filter(None, map(str.strip, text.split(","))):
        span = _SPAN.fullmatch(item)
        ends = [span[1], span[2] or span[1]] if span else ["0"]
        numbers = [{"first": 1, "last": count}.get(end.lower()) or int(end) for end in ends]
        if not 1 <= min(numbers) <= max(numbers) <= count:
            raise OptionError(f"the range {quoted(item)} is not within 1-{count}")
        found += range(min(numbers) - 1, max(numbers))
    return found


def position(text: str, count: int) -> int:
    """The index of the one thing that first, last or a number names."""
    found = positions(text, count)
    if len(found) != 1:
        raise OptionError(f"expected first, last or one number, not {quoted(text)}")
    return found[0]


def range_text(indices: Iterable[int], zero: str = "") -> str:
    """The inverse of `positions`. `zero` goes before each number."""
    spans = []
    for _, run in itertools.groupby(enumerate(indices), lambda pair: pair[1] - pair[0]):
        first, *others = (index + 1 for _, index in run)
        spans.append(f"{zero}{first}-{others[-1]}" if others else f"{zero}{first}")
    return ",".join(spans)


def our_list(columns: Iterable[int], schema: Schema) -> str:
    """A value for --attributes. A leading 0 tells a position from a name such as 3."""
    return range_text(columns, "0" if any(map(_SPAN.fullmatch, schema.names)) else "")


def chosen(scheme: Scheme, schema: Schema, flag: str = "-R") -> list[int]:
    """The columns that the flag lists; with -V, the others."""
    width = len(schema.attributes)
    listed = set(positions(scheme[flag], width))
    return sorted(set(range(width)) - listed if scheme.values.get("-V") else listed)


def on_columns(
    step: str,
    scheme: Scheme,
    schema: Schema | None,
    *kinds: Kind,
    flag: str = "-R",
    spares_class: bool = True,
) -> list[str]:
    """The step with --attributes for the chosen columns of these kinds; none if there are none."""
    is_plain = not scheme.values.get("-V")
    if spares_class and is_plain and scheme[flag] == "first-last":
        return [step]
    if schema is None and is_plain:
        return [f"{step} --attributes {shlex.quote(scheme[flag])}"]
    schema = known(schema, f"{scheme.name} -V")
    columns = [
        column
        for column in chosen(scheme, schema, flag)
        if schema.attributes[column].kind in kinds
        and not (spares_class and column == schema.class_index)
    ]
    return [f"{step} --attributes {our_list(columns, schema)}"] if columns else []


def wekas_list(selection: str, schema: Schema | None) -> str:
    """Weka's range for our list of attributes, which may hold names."""
    if schema is None and is_range(selection.replace(" ", "")):
        return selection.replace(" ", "")
    return range_text(select(known(schema, f"the names in {quoted(selection)}"), selection))
