"""The rows of the filters that remove, scale or convert columns."""

from collections.abc import Callable
from typing import Any

from arfftools.data.core.schema import KINDS, Kind, Schema
from arfftools.data.core.texts import format_as_weka
from arfftools.weka.table.calls import StepCall, call
from arfftools.weka.table.cases import DATES, MISSING_CLASSES, NUMERIC_CLASS
from arfftools.weka.table.classes.common import (
    ALL,
    INVERT,
    filter_row,
    kept_in_order,
    list_options,
    whole_part,
)
from arfftools.weka.table.ranges import (
    on_columns,
    our_list,
    positions,
    range_text,
    require_header,
    wekas_list,
)
from arfftools.weka.table.scheme import (
    CLASS_TOO,
    FilterWays,
    Flag,
    FlagUse,
    Options,
    Routine,
    Scheme,
    Words,
)
from arfftools.weka.table.translation import flag_call

_BIN_NUMBERS = Flag("-Y", ours="--labels numbers")
_DEFAULT_DISTINCT_PERCENT = 99


def _remove(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    listed = scheme["-R"]
    if schema is None:
        if scheme["-V"]:
            return [call("remove", keep=listed), call("reorder", attributes=listed)]
        return [call("remove", attributes=listed)] if listed else []
    columns = positions(listed, len(schema.attributes))
    if scheme["-V"]:
        # Weka puts them in the listed order only if it has something to remove.
        keeps_all = sorted(columns) == list(range(len(schema.attributes)))
        return [] if keeps_all else kept_in_order(columns, schema)
    return [call("remove", attributes=our_list(sorted(set(columns)), schema))] if columns else []


def _remove_options(options: Options, schema: Schema | None) -> Words | None:
    if "--attributes" in options:
        return list_options(options, schema)
    if "--keep" not in options:
        return None
    header = require_header(schema, "remove --keep")
    kept = positions(wekas_list(options.pop("--keep"), header), len(header.attributes))
    return ["-V", "-R", range_text(sorted({*kept, header.class_index or 0}))]


def _useless(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    percent = min(int(scheme["-M"]), 100)
    max_distinct = None if percent == _DEFAULT_DISTINCT_PERCENT else f"{percent}%"
    return [call("remove", useless=True, max_distinct=max_distinct)]


def _useless_options(options: Options, schema: Schema | None) -> Words | None:
    percent = options.pop("--max-distinct", "").rstrip("%")
    if "." in percent:  # Weka would cut it to a whole number
        return None
    return ["-M", percent] if percent else []


def _remove_type(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    others = [kind for kind in KINDS if kind != scheme["-T"]]
    return [call("remove", type=",".join(others) if scheme["-V"] else scheme["-T"])]


def _normalize(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    return [call("normalize", min=scheme["-T"], max=scheme["-T"] + scheme["-S"])]


def _normalize_options(options: Options, schema: Schema | None) -> Words:
    low = float(options.pop("--min", 0))
    high = float(options.pop("--max", 1))
    return [] if (low, high) == (0, 1) else ["-S", str(high - low), "-T", str(low)]


def _discretize(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    return on_columns(flag_call(scheme), scheme, schema, "numeric", "date")


def _onehot(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    return on_columns(flag_call(scheme), scheme, schema, "nominal")


def _from_numbers(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    return on_columns(call("nominal"), scheme, schema, "numeric", "date", spares_class=False)


def _from_strings(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    return on_columns(call("nominal"), scheme, schema, "string", spares_class=False)


def _from_numbers_options(options: Options, schema: Schema | None) -> Words | None:
    listed, has_strings = _made_nominal(options, schema)
    return None if has_strings else ["-R", listed]


def _from_strings_options(options: Options, schema: Schema | None) -> Words | None:
    listed, has_strings = _made_nominal(options, schema)
    return ["-R", listed] if has_strings else None


def _made_nominal(options: Options, schema: Schema | None) -> tuple[str, bool]:
    """Give Weka's range for the columns of `nominal`, and whether any holds strings."""
    header = require_header(schema, "nominal")
    class_position = str((header.class_index or 0) + 1)
    listed = wekas_list(options.pop("--attributes", class_position), header)
    columns = positions(listed, len(header.attributes))
    return listed, any(header.attributes[column].kind == "string" for column in columns)


def _to_strings(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    return on_columns(call("string"), scheme, schema, "nominal", flag="-C", spares_class=False)


def _string_options(options: Options, schema: Schema | None) -> Words | None:
    return ["-C", wekas_list(options.pop("--attributes"), schema)] if options else None


def _quoted_bins(scheme: Scheme, fitted: Any) -> list[StepCall]:
    return _relabelled(fitted, lambda label: f"'{label}'", "numeric", "date")


def _six_decimals(scheme: Scheme, fitted: Any) -> list[StepCall]:
    return _relabelled(fitted, lambda label: format_as_weka(float(label)), "numeric")


def _relabelled(fitted: Any, wekas_label: Callable[[str], str], *kinds: Kind) -> list[StepCall]:
    """Change the labels of the columns of these kinds that the fitted step made nominal."""
    output = fitted.output_schema_
    pairs = zip(fitted.input_schema_.attributes, output.attributes, strict=True)
    columns = [
        column
        for column, (before, after) in enumerate(pairs)
        if before.kind in kinds and after.kind == "nominal"
    ]
    labels = (label for column in columns for label in output.attributes[column].labels)
    changed = {label: wekas_label(label) for label in labels if wekas_label(label) != label}
    return [call("relabel", map=changed, attributes=our_list(columns, output))] if changed else []


REMOVE = filter_row(
    "attribute.Remove",
    "remove",
    Flag("-V", ours=FlagUse.READ, becomes="`--keep`, then `reorder`"),
    Flag("-R", "", FlagUse.READ, becomes="--attributes"),
    steps=_remove,
    options=_remove_options,
)
REPLACE_MISSING_VALUES = filter_row("attribute.ReplaceMissingValues", "impute", CLASS_TOO)
STANDARDIZE = filter_row("attribute.Standardize", "standardize", CLASS_TOO, refuses=[DATES])
CENTER = filter_row("attribute.Center", "standardize --center-only", CLASS_TOO, refuses=[DATES])
SUPERVISED_DISCRETIZE = filter_row(
    "supervised.attribute.Discretize",
    "discretize --method mdl",
    _BIN_NUMBERS,
    INVERT,
    ALL,
    Flag("-precision", 6),
    steps=_discretize,
    ways=FilterWays(finishing=_quoted_bins),
    options=list_options,
    refuses=[NUMERIC_CLASS, MISSING_CLASSES],
)
NOMINAL_TO_BINARY = filter_row(
    "attribute.NominalToBinary",
    "onehot",
    Flag("-A", ours="--all-labels"),
    ALL,
    INVERT,
    steps=_onehot,
    takes_attribute_weights=False,
    options=list_options,
)
SUPERVISED_NOMINAL_TO_BINARY = filter_row(
    "supervised.attribute.NominalToBinary",
    "onehot",
    Flag("-A", ours="--all-labels"),
    refuses=[NUMERIC_CLASS],
    takes_attribute_weights=False,
)

CLASSES = (
    REMOVE,
    filter_row(
        "attribute.RemoveUseless",
        "remove --useless",
        whole_part("-M", 99.0, "--max-distinct"),
        steps=_useless,
        options=_useless_options,
    ),
    filter_row(
        "attribute.RemoveType",
        "remove",
        INVERT,
        Flag("-T", "string", values={kind: f"--type {kind}" for kind in KINDS}),
        steps=_remove_type,
    ),
    REPLACE_MISSING_VALUES,
    filter_row(
        "attribute.Normalize",
        "normalize",
        Flag("-S", 1.0, FlagUse.READ, becomes="`--max` less `--min`"),
        Flag("-T", 0.0, FlagUse.READ, becomes="--min"),
        CLASS_TOO,
        steps=_normalize,
        options=_normalize_options,
        refuses=[DATES],
    ),
    STANDARDIZE,
    CENTER,
    filter_row(
        "attribute.Discretize",
        "discretize",
        _BIN_NUMBERS,
        Flag("-F", ours="--method frequency"),
        INVERT,
        Flag("-B", 10, "--bins"),
        Flag("-M", -1.0),
        ALL,
        Flag("-precision", 6),
        CLASS_TOO,
        steps=_discretize,
        ways=FilterWays(finishing=_quoted_bins),
        options=list_options,
    ),
    SUPERVISED_DISCRETIZE,
    NOMINAL_TO_BINARY,
    SUPERVISED_NOMINAL_TO_BINARY,
    filter_row(
        "attribute.NumericToNominal",
        "nominal",
        ALL,
        INVERT,
        steps=_from_numbers,
        options=_from_numbers_options,
        ways=FilterWays(finishing=_six_decimals),
    ),
    filter_row(
        "attribute.StringToNominal",
        "nominal",
        Flag("-R", "last", FlagUse.READ, becomes="--attributes"),
        steps=_from_strings,
        options=_from_strings_options,
    ),
    filter_row(
        "attribute.NominalToString",
        "string",
        Flag("-C", "last", FlagUse.READ, becomes="--attributes"),
        steps=_to_strings,
        takes_attribute_weights=False,
        options=_string_options,
    ),
    filter_row(
        "supervised.attribute.AddClassification",
        "",
        Flag("-classification", ours=FlagUse.READ),
        Flag("-remove-old-class", ours=FlagUse.READ),
        Flag("-distribution", ours=FlagUse.READ),
        Flag("-error", ours=FlagUse.READ),
        Flag("-serialized", "", FlagUse.READ),
        Flag(
            "-W",
            "weka.classifiers.rules.ZeroR",
            FlagUse.READ,
            holds="classifier",
            is_listed=lambda scheme: not scheme["-serialized"],
        ),
        routine=Routine.ADD_PREDICTIONS,
        instead="`predict --all-columns`",
        fits_a_recipe=lambda scheme: False,
    ),
)
