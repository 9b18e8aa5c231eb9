"""The rows of the filters that change labels, or fill gaps with a constant."""

from typing import Any

from arfftools.data.core.schema import Schema
from arfftools.weka.table.calls import StepCall, call
from arfftools.weka.table.cases import WEIGHTS
from arfftools.weka.table.classes.common import INVERT, filter_row, list_options, renamed
from arfftools.weka.table.ranges import (
    chosen_columns,
    is_range,
    other_columns,
    our_list,
    position,
    require_header,
)
from arfftools.weka.table.scheme import (
    CLASS_TOO,
    FilterWays,
    Flag,
    FlagUse,
    Options,
    Scheme,
    Storage,
    Words,
)


def _listed_columns(scheme: Scheme, schema: Schema, flag: str) -> list[int]:
    """Read a range, or names with commas between: these filters take both."""
    if is_range(scheme[flag]) or not scheme[flag]:
        return chosen_columns(scheme, schema, flag)
    names = set(map(str.strip, scheme[flag].split(",")))
    if unknown := names - set(schema.names):
        raise scheme.refusal(f"{flag} with the unknown attribute {min(unknown)}")
    named = sorted(schema.positions[name] for name in names)
    return other_columns(named, schema) if scheme.values.get("-V") else named


def _relabel(mapping: dict[str, str], column: int, schema: Schema) -> list[StepCall]:
    return [call("relabel", attributes=our_list([column], schema), map=mapping)] if mapping else []


def _rename_labels(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    header = require_header(schema, scheme.name)
    pairs = [[part.strip() for part in pair.split(":")] for pair in scheme["-N"].split(",")]
    if not scheme["-R"] or any(len(pair) != 2 for pair in pairs):
        raise scheme.refusal("without -R, or without pairs such as -N old:new")
    key = str.lower if scheme["-I"] else str
    new_labels = {key(old): new for old, new in pairs}
    steps = []
    for column in _listed_columns(scheme, header, "-R"):
        labels = header.attributes[column].labels
        mapping = {label: new_labels[key(label)] for label in labels if key(label) in new_labels}
        steps += _relabel(mapping, column, header)
    return steps


def _merge_two(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    header = require_header(schema, scheme.name)
    column = position(scheme["-C"], len(header.names))
    labels = header.attributes[column].labels
    if not labels or column == header.class_index:
        raise scheme.refusal("on the class, or on an attribute without labels")
    first = position(scheme["-F"], len(labels))
    second = position(scheme["-S"], len(labels))
    if second <= first:
        raise scheme.refusal("with -S at or before -F")
    merged = f"{labels[first]}_{labels[second]}"
    return _relabel({labels[first]: merged, labels[second]: merged}, column, header)


def _merge_rare(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    header = require_header(schema, scheme.name)
    columns = [
        column
        for column in chosen_columns(scheme, header)
        if header.attributes[column].labels and column != header.class_index
    ]
    if not columns:
        return []
    return [call("relabel", merge_rare=scheme["-N"], attributes=our_list(columns, header))]


def _merge_rare_options(options: Options, schema: Schema | None) -> Words | None:
    if not options.keys() >= {"--merge-rare", "--attributes"}:
        return None
    return ["-N", options.pop("--merge-rare"), *list_options(options, schema)]


def _merged_names(scheme: Scheme, fitted: Any) -> list[StepCall]:
    pairs = zip(fitted.input_schema_.attributes, fitted.output_schema_.attributes, strict=True)
    merged = [before.name for before, after in pairs if before != after]
    return renamed({name: f"{name}_merged_infrequent_values" for name in merged})


def _constants(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    header = require_header(schema, scheme.name)
    spared = None if scheme.unsets_class else header.class_index
    listed = [column for column in _listed_columns(scheme, header, "-A") if column != spared]
    if any(header.attributes[column].kind not in ("numeric", "nominal") for column in listed):
        raise scheme.refusal("on strings or dates", "-A leaves them out")
    steps = []
    for kind, value in (("numeric", scheme["-R"]), ("nominal", scheme["-N"])):
        columns = [column for column in listed if header.attributes[column].kind == kind]
        if not columns:
            continue
        if any(value in header.attributes[column].labels for column in columns):
            raise scheme.refusal("with a label that is there already, on which Weka fails,")
        if not value:
            raise scheme.refusal(f"on {kind} attributes with no constant for them")
        steps.append(call("impute", value=value, attributes=our_list(columns, header)))
    return steps


CLASSES = (
    filter_row(
        "attribute.RenameNominalValues",
        "relabel",
        Flag("-R", "", FlagUse.READ, becomes="--attributes"),
        INVERT,
        Flag("-N", "", FlagUse.READ, becomes="--map"),
        Flag("-I", ours=FlagUse.READ),
        steps=_rename_labels,
    ),
    filter_row(
        "attribute.MergeTwoValues",
        "relabel",
        Flag("-C", "last", FlagUse.READ, becomes="--attributes"),
        Flag("-F", "first", FlagUse.READ),
        Flag("-S", "last", FlagUse.READ),
        steps=_merge_two,
    ),
    filter_row(
        "attribute.MergeInfrequentNominalValues",
        "relabel",
        Flag("-N", 2, FlagUse.READ, becomes="--merge-rare"),
        Flag("-R", "", FlagUse.READ, becomes="--attributes", is_listed=lambda scheme: True),
        INVERT,
        steps=_merge_rare,
        options=_merge_rare_options,
        refuses=[WEIGHTS],
        ways=FilterWays(storage=Storage.DENSE, finishing=_merged_names),
    ),
    filter_row(
        "attribute.ReplaceMissingWithUserConstant",
        "impute",
        Flag("-A", "first-last", FlagUse.READ, becomes="--attributes"),
        Flag("-N", "", FlagUse.READ, becomes="--value"),
        Flag("-R", "0", FlagUse.READ, becomes="--value"),
        Flag("-F", "yyyy-MM-dd'T'HH:mm:ss", FlagUse.NO_EFFECT),
        CLASS_TOO,
        steps=_constants,
    ),
)
