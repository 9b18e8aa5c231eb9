"""The table's rows for the filters that change labels, or fill gaps with a constant."""

import shlex
from typing import Any

from arfftools.data.core.schema import Schema
from arfftools.schemes.columns import CLASS_TOO, INVERT, filter_row, list_options
from arfftools.schemes.formulas import mapping_words
from arfftools.schemes.ranges import chosen, is_range, known, our_list, position
from arfftools.schemes.scheme import Flag, Scheme, Use


def _listed(scheme: Scheme, schema: Schema, flag: str) -> list[int]:
    """These filters take a range, or names with commas between."""
    if is_range(scheme[flag]) or not scheme[flag]:
        return chosen(scheme, schema, flag)
    names = set(map(str.strip, scheme[flag].split(",")))
    if unknown := names - set(schema.names):
        raise scheme.refusal(f"{flag} with the unknown attribute {min(unknown)}")
    return [
        c for c, name in enumerate(schema.names) if (name in names) != bool(scheme.values.get("-V"))
    ]


def _relabel(mapping: dict[str, str], column: int, schema: Schema) -> list[str]:
    step = f"relabel --attributes {our_list([column], schema)} {mapping_words(mapping)}"
    return [step] if mapping else []


def _rename_labels(scheme: Scheme, schema: Schema | None) -> list[str]:
    header, key = known(schema, scheme.name), str.lower if scheme["-I"] else str
    pairs = [[part.strip() for part in pair.split(":")] for pair in scheme["-N"].split(",")]
    if not scheme["-R"] or any(len(pair) != 2 for pair in pairs):
        raise scheme.refusal("without -R, or without pairs such as -N old:new")
    new = {key(old): label for old, label in pairs}
    steps = []
    for column in _listed(scheme, header, "-R"):
        labels = header.attributes[column].labels
        steps += _relabel({x: new[key(x)] for x in labels if key(x) in new}, column, header)
    return steps


def _merge_two(scheme: Scheme, schema: Schema | None) -> list[str]:
    header = known(schema, scheme.name)
    column = position(scheme["-C"], len(header.names))
    labels = header.attributes[column].labels
    if not labels or column == header.class_index:
        raise scheme.refusal("on the class, or on an attribute without labels")
    first, second = (position(scheme[flag], len(labels)) for flag in ("-F", "-S"))
    if second <= first:
        raise scheme.refusal("with -S at or before -F")
    merged = f"{labels[first]}_{labels[second]}"
    return _relabel({labels[first]: merged, labels[second]: merged}, column, header)


def _merge_rare(scheme: Scheme, schema: Schema | None) -> list[str]:
    header = known(schema, scheme.name)
    columns = [
        c for c in chosen(scheme, header) if header.attributes[c].labels and c != header.class_index
    ]
    step = f"relabel --merge-rare {scheme['-N']} --attributes {our_list(columns, header)}"
    return [step] if columns else []


def _merge_rare_options(options: dict[str, Any], schema: Schema | None) -> list[str] | None:
    if not options.keys() >= {"--merge-rare", "--attributes"}:
        return None
    return ["-N", options.pop("--merge-rare"), *list_options(options, schema)]


def _constants(scheme: Scheme, schema: Schema | None) -> list[str]:
    header, steps = known(schema, scheme.name), []
    is_spared = None if scheme["-unset-class-temporarily"] else header.class_index
    listed = [column for column in _listed(scheme, header, "-A") if column != is_spared]
    if any(header.attributes[column].kind not in ("numeric", "nominal") for column in listed):
        raise scheme.refusal("on strings or dates", "-A leaves them out")
    for kind, value in (("numeric", scheme["-R"]), ("nominal", scheme["-N"])):
        if columns := [column for column in listed if header.attributes[column].kind == kind]:
            if any(value in header.attributes[column].labels for column in columns):
                raise scheme.refusal("with a label that is there already, on which Weka fails,")
            if not value:
                raise scheme.refusal(f"on {kind} attributes with no constant for them")
            steps.append(
                f"impute --value={shlex.quote(value)} --attributes {our_list(columns, header)}"
            )
    return steps


CLASSES = (
    filter_row(
        "attribute.RenameNominalValues",
        "relabel",
        Flag("-R", "", Use.READ, becomes="--attributes"),
        INVERT,
        Flag("-N", "", Use.READ, becomes="--map"),
        Flag("-I", ours=Use.READ),
        steps=_rename_labels,
    ),
    filter_row(
        "attribute.MergeTwoValues",
        "relabel",
        Flag("-C", "last", Use.READ, becomes="--attributes"),
        Flag("-F", "first", Use.READ),
        Flag("-S", "last", Use.READ),
        steps=_merge_two,
    ),
    filter_row(
        "attribute.MergeInfrequentNominalValues",
        "relabel",
        Flag("-N", 2, Use.READ, becomes="--merge-rare"),
        Flag("-R", "", Use.READ, becomes="--attributes", is_listed=lambda scheme: True),
        INVERT,
        steps=_merge_rare,
        options=_merge_rare_options,
        refuses=["weights"],
    ),
    filter_row(
        "attribute.ReplaceMissingWithUserConstant",
        "impute",
        Flag("-A", "first-last", Use.READ, becomes="--attributes"),
        Flag("-N", "", Use.READ, becomes="--value"),
        Flag("-R", "0", Use.READ, becomes="--value"),
        Flag("-F", "yyyy-MM-dd'T'HH:mm:ss", Use.NO_EFFECT),
        CLASS_TOO,
        steps=_constants,
    ),
)
