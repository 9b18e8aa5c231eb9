"""Weka's lists of positions, such as 1,3-5,last, and the same columns in our options."""

import itertools
from collections.abc import Iterable

from arfftools.data.core.schema import Kind, Schema
from arfftools.data.core.selection import select, span_ends
from arfftools.support.errors import OptionError, quoted
from arfftools.weka.table.calls import StepCall
from arfftools.weka.table.scheme import Scheme, UnsupportedError


class HeaderNeededError(UnsupportedError):
    """The translation depends on the data's attributes, which were not given."""


def require_header(schema: Schema | None, translated: str) -> Schema:
    """Give the header, for a translation that cannot do without."""
    if schema is None:
        raise HeaderNeededError(f"translating {translated} needs the data's header")
    return schema


def class_labels(schema: Schema) -> tuple[str, ...]:
    return schema.class_attribute.labels if schema.class_attribute else ()


def is_range(text: str) -> bool:
    return all(map(_is_span, text.split(",")))


def _is_span(text: str) -> bool:
    return span_ends(text.lower(), 1) is not None


def positions(text: str, count: int, *, may_descend: bool = False) -> list[int]:
    """List the indices, from 0, that a range names among `count` things, in the order given.

    To most of Weka's classes 3-1 is 1-3. With `may_descend` it is 3,2,1.
    """
    indices: list[int] = []
    for item in filter(None, map(str.strip, text.split(","))):
        ends = span_ends(item.lower(), count)
        if ends is None or min(ends) < 1 or max(ends) > count:
            raise OptionError(f"the range {quoted(item)} is not within 1-{count}")
        span = range(min(ends) - 1, max(ends))
        indices += reversed(span) if may_descend and ends[0] > ends[1] else span
    return indices


def position(text: str, count: int) -> int:
    """Give the index of the one thing that first, last or a number names."""
    indices = positions(text, count)
    if len(indices) != 1:
        raise OptionError(f"expected first, last or one number, not {quoted(text)}")
    return indices[0]


def range_text(indices: Iterable[int], prefix: str = "") -> str:
    """Write indices as a range: the inverse of `positions`. `prefix` goes before each span."""
    spans = []
    for _, run in itertools.groupby(enumerate(indices), lambda pair: pair[1] - pair[0]):
        first, *others = (index + 1 for _, index in run)
        spans.append(f"{prefix}{first}-{others[-1]}" if others else f"{prefix}{first}")
    return ",".join(spans)


def our_list(columns: Iterable[int], schema: Schema) -> str:
    """Write a value for --attributes. A leading 0 tells a position from a name such as 3."""
    return range_text(columns, "0" if any(map(_is_span, schema.names)) else "")


def wekas_list(selection: str, schema: Schema | None) -> str:
    """Write Weka's range for our list of attributes, which may hold names."""
    without_spaces = selection.replace(" ", "")
    if schema is None and is_range(without_spaces):
        return without_spaces
    header = require_header(schema, f"the names in {quoted(selection)}")
    return range_text(select(header, selection))


def other_columns(columns: Iterable[int | None], schema: Schema) -> list[int]:
    listed = set(columns)
    return [column for column in range(len(schema.attributes)) if column not in listed]


def chosen_columns(scheme: Scheme, schema: Schema, flag: str = "-R") -> list[int]:
    """List the columns that the flag names; with -V, the others."""
    listed = positions(scheme[flag], len(schema.attributes))
    return other_columns(listed, schema) if scheme.values.get("-V") else sorted(set(listed))


def on_columns(
    step: StepCall,
    scheme: Scheme,
    schema: Schema | None,
    *kinds: Kind,
    flag: str = "-R",
    spares_class: bool = True,
) -> list[StepCall]:
    """Limit the step to the chosen columns of these kinds. If there are none, give no step."""
    is_inverted = scheme.values.get("-V")
    if spares_class and not is_inverted and scheme[flag] == "first-last":
        return [step]
    if schema is None and not is_inverted:
        return [step.with_options(attributes=scheme[flag])]
    header = require_header(schema, f"{scheme.name} -V")
    spared = header.class_index if spares_class else None
    columns = [
        column
        for column in chosen_columns(scheme, header, flag)
        if header.attributes[column].kind in kinds and column != spared
    ]
    return [step.with_options(attributes=our_list(columns, header))] if columns else []
