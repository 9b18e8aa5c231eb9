"""The rows of the filters that rename or reorder columns, or remove them by name."""

import re

from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import select_in_order
from arfftools.support.errors import quoted
from arfftools.weka.table.calls import StepCall, call
from arfftools.weka.table.classes.columns import REMOVE
from arfftools.weka.table.classes.common import (
    ALL,
    INVERT,
    filter_row,
    kept_in_order,
    renamed,
)
from arfftools.weka.table.ranges import (
    chosen_columns,
    other_columns,
    positions,
    range_text,
    require_header,
)
from arfftools.weka.table.scheme import FilterWays, Flag, FlagUse, Options, Scheme, Words

# Java's regular expressions and Python's agree, apart from these constructs.
_ONLY_IN_JAVA = re.compile(r"\\[pPQhHRz]|&&|\[[^]]*(?<!\\)\[")
_ESCAPE_OR_GROUP = re.compile(r"\\(.)|\$([0-9])")


def _java_pattern(scheme: Scheme, flag: str) -> re.Pattern[str]:
    try:
        if not _ONLY_IN_JAVA.search(scheme[flag]):
            return re.compile(scheme[flag], re.ASCII)
    except re.error:
        pass
    raise scheme.refusal(f"{flag} {quoted(scheme[flag])}")


def _rename(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    header = require_header(schema, scheme.name)
    pattern = _java_pattern(scheme, "-find")
    template = "" if scheme["-remove"] else scheme["-replace"]
    groups = [int(group) for _, group in _ESCAPE_OR_GROUP.findall(template) if group]
    if max(groups, default=0) > pattern.groups:
        raise scheme.refusal(f"-replace {quoted(template)}", "-find has no such group")

    def replacement(match: re.Match[str]) -> str:
        def meaning(mark: re.Match[str]) -> str:
            escaped, group = mark.groups()
            if escaped:
                return escaped
            return match[int(group)] or ""  # a group may have matched nothing

        return _ESCAPE_OR_GROUP.sub(meaning, template)

    count = 0 if scheme["-all"] else 1
    names = (header.names[column] for column in chosen_columns(scheme, header))
    return renamed({name: pattern.sub(replacement, name, count=count) for name in names})


def _reorder(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    header = require_header(schema, scheme.name)
    columns = positions(scheme["-R"], len(header.names), may_descend=True)
    if len(set(columns)) < len(columns):
        raise scheme.refusal("with an attribute listed twice")
    return kept_in_order(columns, header)


def _reorder_options(options: Options, schema: Schema | None) -> Words:
    header = require_header(schema, "reorder")
    first = select_in_order(header, options.pop("--attributes"))
    return ["-R", range_text([*first, *other_columns(first, header)])]


def _remove_by_name(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    if schema is None and not scheme["-V"]:
        return [call("remove", matching=_java_pattern(scheme, "-E").pattern)]
    header = require_header(schema, scheme.name)
    return kept_in_order(_kept_by_name(scheme, header), header)


def _kept_by_name(scheme: Scheme, schema: Schema) -> list[int]:
    pattern = _java_pattern(scheme, "-E")
    keeps_matches = scheme["-V"]
    return [
        column
        for column, name in enumerate(schema.names)
        if bool(pattern.fullmatch(name)) == keeps_matches or column == schema.class_index
    ]


def _by_name_options(options: Options, schema: Schema | None) -> Words | None:
    return ["-E", options.pop("--matching")] if "--matching" in options else None


def _inner_remove(scheme: Scheme, schema: Schema) -> str:
    kept = _kept_by_name(scheme, schema)
    listed = kept if scheme["-V"] else other_columns(kept, schema)
    return REMOVE.scheme({"-V": scheme["-V"], "-R": range_text(listed)}).relation_suffix


CLASSES = (
    filter_row(
        "attribute.RenameAttribute",
        "rename",
        Flag("-find", r"([\s\S]+)", FlagUse.READ),
        Flag("-replace", "$0", FlagUse.READ, is_listed=lambda scheme: not scheme["-remove"]),
        Flag("-remove", ours=FlagUse.READ),
        Flag("-all", ours=FlagUse.READ),
        Flag("-R", "first-last", FlagUse.READ),
        INVERT,
        steps=_rename,
        instead="`rename --map OLD=NEW`",
    ),
    filter_row("attribute.Reorder", "reorder", ALL, steps=_reorder, options=_reorder_options),
    filter_row(
        "attribute.RemoveByName",
        "remove",
        Flag("-E", "^.*id$", FlagUse.READ, becomes="--matching"),
        INVERT,
        steps=_remove_by_name,
        options=_by_name_options,
        ways=FilterWays(added_to_relation=_inner_remove),
    ),
)
