"""The table's rows for the filters that change columns."""

from typing import Any

from arfftools.data.core.schema import KINDS, Schema
from arfftools.schemes.ranges import (
    known,
    on_columns,
    our_list,
    positions,
    range_text,
    wekas_list,
)
from arfftools.schemes.scheme import (
    UNCHECKED,
    Flag,
    Scheme,
    Use,
    WekaClass,
    whole_part,
)
from arfftools.schemes.translation import flag_words
from arfftools.support.errors import DataError

ALL = Flag("-R", "first-last", Use.READ, becomes="--attributes")
INVERT = Flag("-V", ours=Use.READ)
CLASS_TOO = Flag("-unset-class-temporarily", ours=Use.READ, becomes="--class none")
_BIN_NUMBERS = Flag("-Y", ours="--labels numbers")


def filter_row(name: str, step: str, *flags: Flag, **others: Any) -> WekaClass:
    """A row for a filter; `name` is what follows weka.filters, less "unsupervised"."""
    package = "" if name.startswith("supervised") or "." not in name else "unsupervised."
    return WekaClass(f"filters.{package}{name}", "filter", step, (*flags, UNCHECKED), **others)


def _remove(scheme: Scheme, schema: Schema | None) -> list[str]:
    listed = scheme["-R"]
    if schema is None:
        if scheme["-V"]:
            return [f"remove --keep {listed}", f"reorder --attributes {listed}"]
        return [f"remove --attributes {listed}"] if listed else []
    order = positions(listed, len(schema.attributes))
    if scheme["-V"]:
        # Weka puts them in the listed order only if it has something to remove.
        is_all = sorted(order) == list(range(len(schema.attributes)))
        return [] if is_all else kept_in_order(order, schema)
    return [f"remove --attributes {our_list(sorted(set(order)), schema)}"] if order else []


def kept_in_order(kept: list[int], schema: Schema) -> list[str]:
    """The steps that leave these columns, in this order."""
    others = sorted(set(range(len(schema.attributes))) - set(kept))
    steps = [f"remove --attributes {our_list(others, schema)}"] if others else []
    places = {column: place for place, column in enumerate(sorted(set(kept)))}
    if len(places) < len(kept):
        raise DataError("the range lists an attribute twice")
    if kept != sorted(kept):
        steps.append(f"reorder --attributes {our_list(map(places.__getitem__, kept), schema)}")
    return steps


def _remove_options(options: dict[str, Any], schema: Schema | None) -> list[str] | None:
    if "--attributes" in options:
        return ["-R", wekas_list(options.pop("--attributes"), schema)]
    if "--keep" not in options:
        return None
    header = known(schema, "remove --keep")
    kept = positions(wekas_list(options.pop("--keep"), header), len(header.attributes))
    return ["-V", "-R", range_text(sorted({*kept, header.class_index or 0}))]


def _useless(scheme: Scheme, schema: Schema | None) -> list[str]:
    percent = int(scheme["-M"])
    return ["remove --useless" + ("" if percent == 99 else f" --max-distinct {min(percent, 100)}%")]


def _useless_options(options: dict[str, Any], schema: Schema | None) -> list[str] | None:
    percent = options.pop("--max-distinct", "").rstrip("%")
    return None if "." in percent else ["-M", percent] if percent else []


def _remove_type(scheme: Scheme, schema: Schema | None) -> list[str]:
    kinds = [kind for kind in KINDS if (kind == scheme["-T"]) != scheme["-V"]]
    return [f"remove --type {','.join(kinds)}"]


def _normalize(scheme: Scheme, schema: Schema | None) -> list[str]:
    return [f"normalize --min={scheme['-T']} --max={scheme['-T'] + scheme['-S']}"]


def _normalize_options(options: dict[str, Any], schema: Schema | None) -> list[str]:
    low, high = float(options.pop("--min", 0)), float(options.pop("--max", 1))
    return [] if (low, high) == (0, 1) else ["-S", str(high - low), "-T", str(low)]


def list_options(options: dict[str, Any], schema: Schema | None) -> list[str]:
    """Weka's -R for our --attributes."""
    return (
        ["-R", wekas_list(options.pop("--attributes"), schema)] if "--attributes" in options else []
    )


def _discretize(scheme: Scheme, schema: Schema | None) -> list[str]:
    return on_columns(flag_words(scheme), scheme, schema, "numeric", "date")


def _onehot(scheme: Scheme, schema: Schema | None) -> list[str]:
    return on_columns(flag_words(scheme), scheme, schema, "nominal")


def _from_numbers(scheme: Scheme, schema: Schema | None) -> list[str]:
    return on_columns("nominal", scheme, schema, "numeric", "date", spares_class=False)


def _from_strings(scheme: Scheme, schema: Schema | None) -> list[str]:
    return on_columns("nominal", scheme, schema, "string", spares_class=False)


def _nominal_options(kind: str) -> Any:
    """`nominal` is one of two filters, by the kind of the columns."""

    def options(options: dict[str, Any], schema: Schema | None) -> list[str] | None:
        header = known(schema, "nominal")
        listed = wekas_list(options.pop("--attributes", str((header.class_index or 0) + 1)), header)
        kinds = {header.attributes[c].kind for c in positions(listed, len(header.attributes))}
        return ["-R", listed] if (kind == "string") == ("string" in kinds) else None

    return options


def _to_strings(scheme: Scheme, schema: Schema | None) -> list[str]:
    return on_columns("string", scheme, schema, "nominal", flag="-C", spares_class=False)


def _string_options(options: dict[str, Any], schema: Schema | None) -> list[str] | None:
    return ["-C", wekas_list(options.pop("--attributes"), schema)] if options else None


CLASSES = (
    filter_row(
        "attribute.Remove",
        "remove",
        Flag("-V", ours=Use.READ, becomes="`--keep`, then `reorder`"),
        Flag("-R", "", Use.READ, becomes="--attributes"),
        steps=_remove,
        options=_remove_options,
    ),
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
    filter_row("attribute.ReplaceMissingValues", "impute", CLASS_TOO),
    filter_row(
        "attribute.Normalize",
        "normalize",
        Flag("-S", 1.0, Use.READ, becomes="`--max` less `--min`"),
        Flag("-T", 0.0, Use.READ, becomes="--min"),
        CLASS_TOO,
        steps=_normalize,
        options=_normalize_options,
        refuses=["date"],
    ),
    filter_row("attribute.Standardize", "standardize", CLASS_TOO, refuses=["date"]),
    filter_row("attribute.Center", "standardize --center-only", CLASS_TOO, refuses=["date"]),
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
        options=list_options,
    ),
    filter_row(
        "supervised.attribute.Discretize",
        "discretize --method mdl",
        _BIN_NUMBERS,
        INVERT,
        ALL,
        Flag("-precision", 6),
        steps=_discretize,
        options=list_options,
        refuses=["a numeric class", "missing classes"],
    ),
    filter_row(
        "attribute.NominalToBinary",
        "onehot",
        Flag("-A", ours="--all-labels"),
        ALL,
        INVERT,
        steps=_onehot,
        takes_attribute_weights=False,
        options=list_options,
    ),
    filter_row(
        "supervised.attribute.NominalToBinary",
        "onehot",
        Flag("-A", ours="--all-labels"),
        refuses=["a numeric class"],
        takes_attribute_weights=False,
    ),
    filter_row(
        "attribute.NumericToNominal",
        "nominal",
        ALL,
        INVERT,
        steps=_from_numbers,
        options=_nominal_options("numeric"),
    ),
    filter_row(
        "attribute.StringToNominal",
        "nominal",
        Flag("-R", "last", Use.READ, becomes="--attributes"),
        steps=_from_strings,
        options=_nominal_options("string"),
    ),
    filter_row(
        "attribute.NominalToString",
        "string",
        Flag("-C", "last", Use.READ, becomes="--attributes"),
        steps=_to_strings,
        takes_attribute_weights=False,
        options=_string_options,
    ),
    filter_row(
        "supervised.attribute.AddClassification",
        "",
        Flag("-classification", ours=Use.READ),
        Flag("-remove-old-class", ours=Use.READ),
        Flag("-distribution", ours=Use.READ),
        Flag("-error", ours=Use.READ),
        Flag("-serialized", "", Use.READ),
        Flag(
            "-W",
            "weka.classifiers.rules.ZeroR",
            Use.READ,
            holds="classifier",
            is_listed=lambda scheme: not scheme["-serialized"],
        ),
        instead="`predict --all-columns`",
        fits_a_recipe=lambda scheme: False,
    ),
)
