"""The table's rows for the filters that pick or weigh rows, and for those that hold filters."""

import re
import shlex
from typing import Any

from arfftools.data.core.labels import label_index
from arfftools.data.core.schema import Schema
from arfftools.data.core.texts import format_exactly
from arfftools.schemes.columns import INVERT, filter_row
from arfftools.schemes.ranges import (
    class_labels,
    known,
    our_list,
    position,
    positions,
    range_text,
    wekas_list,
)
from arfftools.schemes.scheme import UNCHECKED, Flag, Scheme, Use, WekaClass, whole_part
from arfftools.schemes.translation import flag_words

_SEED = Flag("-S", 1, "--seed")
_SIZE = Flag("-Z", 100.0, Use.READ, becomes="--size")
_NO_REPLACEMENT = Flag("-no-replacement", ours=Use.READ, becomes="no `--replace`")
_NOT_DRAWN = Flag("-V", ours="--invert")
_FOLDS = (
    Flag("-S", 0, Use.READ, becomes="`--seed`; 0 is `--no-shuffle`"),
    Flag("-V", ours=Use.READ, becomes="--train-out"),
    Flag("-N", 10, Use.READ, becomes="--folds"),
    Flag("-F", 1, Use.READ, becomes="--fold"),
)
_BY_CLASS = ("a numeric class", "missing classes")


def _resample(scheme: Scheme, schema: Schema | None) -> list[str]:
    if scheme["-V"] and not scheme["-no-replacement"]:
        raise scheme.refusal("-V without -no-replacement")
    replace = "" if scheme["-no-replacement"] else " --replace"
    return [f"{flag_words(scheme)} --size {format_exactly(scheme['-Z'])}%{replace}"]


def _resample_options(options: dict[str, Any], schema: Schema | None) -> list[str] | None:
    size = options.pop("--size", "100%")
    if "--replace" in options and "--invert" in options:
        return None
    once = [] if options.pop("--replace", False) else ["-no-replacement"]
    return ["-Z", size.rstrip("% "), *once] if size.endswith("%") else None


def _bias_stratifies(options: dict[str, Any]) -> tuple[list[list[str]], list[list[str]]]:
    if "--bias" in options:
        options["--stratify"] = True
    return [], []


def _with_values(scheme: Scheme, schema: Schema | None) -> list[str]:
    header = known(schema, "RemoveWithValues")
    column = position(scheme["-C"], len(header.attributes))
    attribute, name = header.attributes[column], our_list([column], header)
    if attribute.kind == "numeric":
        tests = [f"{name}{'<' if scheme['-V'] else '>='}{format_exactly(scheme['-S'])}"]
    elif attribute.kind == "nominal":
        listed = set(positions(scheme["-L"], len(attribute.labels)))
        removed = [x for i, x in enumerate(attribute.labels) if (i in listed) != scheme["-V"]]
        tests = [f"{name}!=" + (x if x.isalnum() else f"'{x}'") for x in removed]
    else:
        raise scheme.refusal(f"on a {attribute.kind} attribute")
    tests += [f"{name}!=?"] if scheme["-M"] else []
    return ["rows" + "".join(f" --where {shlex.quote(test)}" for test in tests)] if tests else []


def _with_values_options(options: dict[str, Any], schema: Schema | None) -> list[str] | None:
    test = re.fullmatch(r"(.+?)\s*(>=|<|!=|==?)\s*(.+)", str(options.pop("--where", "")))
    if not test:
        return None
    header, (name, sign, value) = known(schema, "rows --where"), test.groups()
    column = wekas_list(name, header)
    attribute = header.attributes[position(column, len(header.attributes))]
    words = ["-C", column, "-F", *(["-V"] if sign in ("<", "=", "==") else [])]
    if attribute.kind == "numeric" and sign in (">=", "<"):
        return [*words, "-S", value]
    if value in attribute.labels and sign not in (">=", "<"):
        return [*words, "-L", range_text([attribute.labels.index(value)])]
    return None


def _no_step(scheme: Scheme, schema: Schema | None) -> list[str]:
    raise scheme.refusal("within another scheme or a recipe", "it runs alone")


def _positions(scheme: Scheme, option: str) -> str:
    return f"rows {option}" + ("" if scheme["-V"] else " --invert")


def _range(scheme: Scheme, schema: Schema | None) -> list[str]:
    if scheme["-V"] and "," in scheme["-R"]:
        starts = [span.partition("-")[0].replace("first", "1") for span in scheme["-R"].split(",")]
        if starts != sorted(starts, key=lambda start: (len(start), start)):
            raise scheme.refusal("-V with ranges out of order")
    return [_positions(scheme, f"--range {shlex.quote(scheme['-R'])}")]


def _kept(options: dict[str, Any]) -> list[str]:
    return [] if options.pop("--invert", False) else ["-V"]


def _percentage_options(options: dict[str, Any], schema: Schema | None) -> list[str] | None:
    share = options.pop("--first", "")
    return ["-P", share.rstrip("% "), *_kept(options)] if share.endswith("%") else None


def _range_options(options: dict[str, Any], schema: Schema | None) -> list[str] | None:
    if options.get("--first", "").isdigit():
        return ["-R", f"1-{options.pop('--first')}", *_kept(options)]
    return ["-R", options.pop("--range"), *_kept(options)] if "--range" in options else None


def _spread(scheme: Scheme, schema: Schema | None) -> list[str]:
    most = f" --max-rows {int(scheme['-X'])}" if scheme["-X"] >= 1 else ""
    return [f"{flag_words(scheme)} --ratio {scheme['-M'] or 'inf'}{most}"]


def _spread_options(options: dict[str, Any], schema: Schema | None) -> list[str]:
    most = ["-X", options.pop("--max-rows")] if "--max-rows" in options else []
    return ["-M", options.pop("--ratio", "1").replace("inf", "0"), *most]


def _smote(scheme: Scheme, schema: Schema | None) -> list[str]:
    step = f"{flag_words(scheme)} --percent {scheme['-P']}"
    if scheme["-C"] == "0":
        return [step]
    labels = class_labels(known(schema, "SMOTE -C"))
    return [f"{step} --label={shlex.quote(labels[position(scheme['-C'], len(labels))])}"]


def _smote_options(options: dict[str, Any], schema: Schema | None) -> list[str] | None:
    if "--percent" not in options:
        return None
    words = ["-P", options.pop("--percent")]
    if "--label" in options:
        labels = class_labels(known(schema, "balance --label"))
        words += ["-C", str(label_index(options.pop("--label"), labels) + 1)]
    return words


CLASSES = (
    filter_row("AllFilter", "", instead="`convert`"),
    WekaClass(
        "filters.MultiFilter",
        "filter",
        flags=[
            UNCHECKED,
            Flag("-F", "weka.filters.AllFilter", Use.READ, holds="filter", is_repeatable=True),
            Flag("-S", 1, Use.READ),
        ],
        seed="-S",
        instead="`run --recipe`, or a pipe",
    ),
    filter_row(
        "attribute.ClassAssigner",
        "",
        Flag("-C", "last", Use.READ),
        instead="`--class`",
        fits_a_recipe=lambda scheme: False,
    ),
    filter_row("instance.NonSparseToSparse", "", instead="`convert --sparse`"),
    filter_row("instance.SparseToNonSparse", "", instead="`convert --dense`"),
    filter_row("instance.Randomize", "shuffle", Flag("-S", 42, "--seed"), seed="-S"),
    filter_row("instance.RemoveDuplicates", "rows --distinct"),
    filter_row(
        "instance.RemoveWithValues",
        "rows",
        Flag("-S", 0.0, Use.READ, becomes='--where "age>=18"'),
        Flag("-C", "last", Use.READ),
        Flag("-L", "first-last", Use.READ, becomes='--where "sky!=clear"'),
        INVERT,
        Flag("-M", ours=Use.READ, becomes='--where "age!=?"'),
        Flag("-F", ours=Use.READ),
        steps=_with_values,
        options=_with_values_options,
        drops_test_rows=lambda scheme: not scheme["-F"],
    ),
    filter_row(
        "instance.Resample",
        "sample",
        _SEED,
        _SIZE,
        _NO_REPLACEMENT,
        _NOT_DRAWN,
        steps=_resample,
        options=_resample_options,
        seed="-S",
        takes_weights=False,
    ),
    filter_row(
        "supervised.instance.Resample",
        "sample --stratify",
        Flag("-B", 0.0, "--bias"),
        _SEED,
        _SIZE,
        _NO_REPLACEMENT,
        _NOT_DRAWN,
        steps=_resample,
        options=_resample_options,
        around=_bias_stratifies,
        seed="-S",
        refuses=_BY_CLASS,
        takes_weights=False,
    ),
    filter_row(
        "instance.RemovePercentage",
        "rows",
        Flag("-P", 50.0, Use.READ, becomes="--first"),
        Flag("-V", ours=Use.READ, becomes="no `--invert`"),
        steps=lambda scheme, _: [_positions(scheme, f"--first {format_exactly(scheme['-P'])}%")],
        options=_percentage_options,
        takes_weights=False,
    ),
    filter_row(
        "instance.RemoveRange",
        "rows",
        Flag("-V", ours=Use.READ, becomes="no `--invert`"),
        Flag("-R", "first-last", Use.READ, becomes="--range"),
        steps=_range,
        options=_range_options,
    ),
    filter_row(
        "instance.RemoveFolds",
        "",
        *_FOLDS,
        steps=_no_step,
        takes_weights=False,
        instead="`split --no-stratify --test-out`",
    ),
    filter_row(
        "supervised.instance.StratifiedRemoveFolds",
        "",
        *_FOLDS,
        steps=_no_step,
        takes_weights=False,
        instead="`split --test-out`",
    ),
    filter_row(
        "supervised.instance.SpreadSubsample",
        "balance --method undersample",
        Flag("-M", 0.0, Use.READ, becomes="--ratio"),
        whole_part("-X", 0.0, "--max-rows"),
        _SEED,
        steps=_spread,
        options=_spread_options,
        seed="-S",
        refuses=_BY_CLASS,
        takes_weights=False,
    ),
    filter_row(
        "supervised.instance.SMOTE",
        "balance --method smote",
        Flag("-C", "0", Use.READ, becomes="--label"),
        Flag("-K", 5, "--neighbours"),
        Flag("-P", 100.0, Use.READ, becomes="--percent"),
        _SEED,
        steps=_smote,
        options=_smote_options,
        refuses=(*_BY_CLASS, "missing values", "weights", "date", "string", "relational"),
        takes_weights=False,
    ),
    filter_row(
        "supervised.instance.ClassBalancer",
        "balance",
        Flag("-num-intervals", 10, Use.NO_EFFECT),  # only for a numeric class
        refuses=(*_BY_CLASS, "unused class labels"),
    ),
)
