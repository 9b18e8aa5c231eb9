"""Flags and functions that many rows share."""

import re
from typing import Any

from arfftools.data.core.schema import Schema
from arfftools.support.errors import DataError, quoted
from arfftools.weka.table.calls import StepCall, call
from arfftools.weka.table.ranges import other_columns, our_list, wekas_list
from arfftools.weka.table.scheme import UNCHECKED, Flag, FlagUse, Options, WekaClass, Words

ALL = Flag("-R", "first-last", FlagUse.READ, becomes="--attributes")
INVERT = Flag("-V", ours=FlagUse.READ)
EUCLIDEAN = WekaClass("core.EuclideanDistance", "distance", flags=[Flag("-R", "first-last")])


def filter_row(name: str, step: str, *flags: Flag, **fields: Any) -> WekaClass:
    """Make a filter's row. `name` is what follows weka.filters, less "unsupervised"."""
    package = "unsupervised." if name.startswith(("attribute.", "instance.")) else ""
    return WekaClass(f"filters.{package}{name}", "filter", step, (*flags, UNCHECKED), **fields)


def whole_part(name: str, default: float, becomes: str) -> Flag:
    """Make a flag whose number Weka cuts to a whole one."""
    return Flag(
        name,
        default,
        FlagUse.READ,
        read=lambda text: re.sub(r"\.[0-9]*$", "", text),
        becomes=becomes,
    )


def unless_default(name: str, default: Any, ours: str | FlagUse = FlagUse.DEFAULT_ONLY) -> Flag:
    """Make a flag that Weka lists only when it has another value."""
    return Flag(name, default, ours, is_listed=lambda scheme: scheme[name] != default)


def list_options(options: Options, schema: Schema | None) -> Words:
    """Give Weka's -R for our --attributes."""
    if "--attributes" not in options:
        return []
    return ["-R", wekas_list(options.pop("--attributes"), schema)]


def kept_in_order(kept: list[int], schema: Schema) -> list[StepCall]:
    """Give the steps that leave these columns, in this order."""
    if len(set(kept)) < len(kept):
        raise DataError("the range lists an attribute twice")
    steps = []
    if removed := other_columns(kept, schema):
        steps.append(call("remove", attributes=our_list(removed, schema)))
    if kept != sorted(kept):
        places = {column: place for place, column in enumerate(sorted(kept))}
        order = [places[column] for column in kept]
        steps.append(call("reorder", attributes=our_list(order, schema)))
    return steps


def new_column(name: str, formula: str, place: int, schema: Schema) -> list[StepCall]:
    """Give the steps that put a computed column at this index."""
    if name in schema.positions:
        raise DataError(f"there is an attribute named {quoted(name)} already")
    derive = call("derive", formulas=[f"{column_term(name)}={formula}"])
    return [derive, *new_column_moved(place, schema)]


def new_column_moved(place: int, schema: Schema) -> list[StepCall]:
    """Move a new column to this index. Our steps put it before the class."""
    width = len(schema.attributes)
    made_at = width if schema.class_index is None else schema.class_index
    if place == made_at:
        return []
    order = [column for column in range(width + 1) if column != made_at]
    order.insert(place, made_at)
    return [call("reorder", attributes=our_list(order, schema))]


def renamed(new_names: dict[str, str]) -> list[StepCall]:
    """Give the step that renames these attributes, if any name changes."""
    changed = {old: new for old, new in new_names.items() if old != new}
    return [call("rename", map=changed)] if changed else []


def column_term(name: str) -> str:
    """Quote an attribute's name for one of our expressions."""
    return "`" + name.replace("`", "``") + "`"


def label_term(label: str) -> str:
    """Quote a label for one of our expressions."""
    return "'" + label.replace("'", "''") + "'"
