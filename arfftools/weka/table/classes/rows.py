"""The rows of the filters that pick or weigh rows, and of those that hold filters."""

import math
import re
import sys

from arfftools.data.core.labels import label_index
from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import span_ends
from arfftools.data.core.texts import format_exactly
from arfftools.weka.table.calls import StepCall, call
from arfftools.weka.table.cases import (
    DATES,
    MISSING_CLASSES,
    MISSING_VALUES,
    NUMERIC_CLASS,
    TEXTS,
    UNUSED_LABELS,
    WEIGHTS,
)
from arfftools.weka.table.classes.common import (
    INVERT,
    filter_row,
    whole_part,
)
from arfftools.weka.table.ranges import (
    class_labels,
    our_list,
    position,
    positions,
    range_text,
    require_header,
    wekas_list,
)
from arfftools.weka.table.scheme import (
    UNCHECKED,
    FilterWays,
    Flag,
    FlagUse,
    Options,
    Routine,
    Scheme,
    Storage,
    WekaClass,
    Words,
)
from arfftools.weka.table.translation import (
    flag_call,
)

_SEED = Flag("-S", 1, "--seed")
_SIZE = Flag("-Z", 100.0, FlagUse.READ, becomes="--size")
_NO_REPLACEMENT = Flag("-no-replacement", ours=FlagUse.READ, becomes="no `--replace`")
_NOT_DRAWN = Flag("-V", ours="--invert")
_FOLDS = (
    Flag("-S", 0, FlagUse.READ, becomes="`--seed`; 0 is `--no-shuffle`"),
    Flag("-V", ours=FlagUse.READ, becomes="--train-out"),
    Flag("-N", 10, FlagUse.READ, becomes="--folds"),
    Flag("-F", 1, FlagUse.READ, becomes="--fold"),
)
_BY_CLASS = (NUMERIC_CLASS, MISSING_CLASSES)
_WHERE = re.compile(r"(.+?)\s*(>=|<|!=|==?)\s*(.+)")


def _resample(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    replaces = not scheme["-no-replacement"]
    if scheme["-V"] and replaces:
        raise scheme.refusal("-V without -no-replacement")
    size = f"{format_exactly(scheme['-Z'])}%"
    return [flag_call(scheme).with_options(size=size, replace=replaces)]


def _resample_options(options: Options, schema: Schema | None) -> Words | None:
    size = options.pop("--size", "100%")
    replaces = options.pop("--replace", False)
    if not size.endswith("%") or (replaces and "--invert" in options):
        return None
    words = ["-Z", size.rstrip("% ")]
    return words if replaces else [*words, "-no-replacement"]


def _bias_stratifies(options: Options) -> tuple[list[Words], list[Words]]:
    if "--bias" in options:
        options["--stratify"] = True
    return [], []


def _with_values(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    header = require_header(schema, scheme.name)
    column = position(scheme["-C"], len(header.attributes))
    attribute = header.attributes[column]
    name = our_list([column], header)
    if attribute.kind == "numeric":
        sign = "<" if scheme["-V"] else ">="
        tests = [f"{name}{sign}{format_exactly(scheme['-S'])}"]
    elif attribute.kind == "nominal":
        listed = set(positions(scheme["-L"], len(attribute.labels)))
        others = set(range(len(attribute.labels))) - listed
        removed = [attribute.labels[code] for code in sorted(others if scheme["-V"] else listed)]
        tests = [f"{name}!=" + (label if label.isalnum() else f"'{label}'") for label in removed]
    else:
        raise scheme.refusal(f"on a {attribute.kind} attribute")
    if scheme["-M"]:
        return [call("rows", where=tests or [f"{name}!=?"])]
    return [call("rows", where=tests, keep_missing=True)] if tests else []


def _with_values_options(options: Options, schema: Schema | None) -> Words | None:
    where = options.pop("--where", None)
    test = _WHERE.fullmatch(where) if isinstance(where, str) else None
    if not test:
        return None
    name, sign, value = test.groups()
    header = require_header(schema, "rows --where")
    column = wekas_list(name, header)
    attribute = header.attributes[position(column, len(header.attributes))]
    words = ["-C", column, "-F"]
    if not options.pop("--keep-missing", False):
        words.append("-M")
    if sign in ("<", "=", "=="):
        words.append("-V")
    if sign in (">=", "<"):
        return [*words, "-S", value] if attribute.kind == "numeric" else None
    if value in attribute.labels:
        return [*words, "-L", range_text([attribute.labels.index(value)])]
    return None


def _no_step(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    raise scheme.refusal("within another scheme or a recipe", "it runs alone")


def _percentage(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    return [call("rows", first=f"{format_exactly(scheme['-P'])}%", invert=not scheme["-V"])]


def _range(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    if scheme["-V"]:  # Weka would give the rows in the listed order
        spans = (span_ends(span.lower(), sys.maxsize) for span in scheme["-R"].split(","))
        starts = [ends[0] for ends in spans if ends]
        if starts != sorted(starts):
            raise scheme.refusal("-V with ranges out of order")
    return [call("rows", range=scheme["-R"], invert=not scheme["-V"])]


def _keeps_or_removes(options: Options) -> Words:
    return [] if options.pop("--invert", False) else ["-V"]


def _percentage_options(options: Options, schema: Schema | None) -> Words | None:
    share = options.pop("--first", "")
    return ["-P", share.rstrip("% "), *_keeps_or_removes(options)] if share.endswith("%") else None


def _range_options(options: Options, schema: Schema | None) -> Words | None:
    if options.get("--first", "").isdigit():
        return ["-R", f"1-{options.pop('--first')}", *_keeps_or_removes(options)]
    if "--range" in options:
        return ["-R", options.pop("--range"), *_keeps_or_removes(options)]
    return None


def _spread(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    max_rows = int(scheme["-X"]) if scheme["-X"] >= 1 else None
    return [flag_call(scheme).with_options(ratio=scheme["-M"] or math.inf, max_rows=max_rows)]


def _spread_options(options: Options, schema: Schema | None) -> Words:
    words = ["-M", options.pop("--ratio", "1").replace("inf", "0")]
    return [*words, "-X", options.pop("--max-rows")] if "--max-rows" in options else words


def _smote(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    step = flag_call(scheme).with_options(percent=scheme["-P"])
    if scheme["-C"] == "0":
        return [step]
    labels = class_labels(require_header(schema, "SMOTE -C"))
    return [step.with_options(label=labels[position(scheme["-C"], len(labels))])]


def _smote_options(options: Options, schema: Schema | None) -> Words | None:
    if "--percent" not in options:
        return None
    words = ["-P", options.pop("--percent")]
    if "--label" in options:
        labels = class_labels(require_header(schema, "balance --label"))
        words += ["-C", str(label_index(options.pop("--label"), labels) + 1)]
    return words


MULTI_FILTER = WekaClass(
    "filters.MultiFilter",
    "filter",
    flags=[
        UNCHECKED,
        Flag("-F", "weka.filters.AllFilter", FlagUse.READ, holds="filter", is_repeatable=True),
        Flag("-S", 1, FlagUse.READ),
    ],
    seed_flag="-S",
    parts=lambda scheme: scheme.members,
    ways=FilterWays(members_flag="-F"),
    instead="`run --recipe`, or a pipe",
)

CLASSES = (
    filter_row("AllFilter", "", instead="`convert`"),
    MULTI_FILTER,
    filter_row(
        "attribute.ClassAssigner",
        "",
        Flag("-C", "last", FlagUse.READ),
        instead="`--class`",
        ways=FilterWays(class_flag="-C"),
        fits_a_recipe=lambda scheme: False,
    ),
    filter_row(
        "instance.NonSparseToSparse",
        "",
        instead="`convert --sparse`",
        ways=FilterWays(storage=Storage.SPARSE),
    ),
    filter_row(
        "instance.SparseToNonSparse",
        "",
        instead="`convert --dense`",
        ways=FilterWays(storage=Storage.DENSE),
    ),
    filter_row("instance.Randomize", "shuffle", Flag("-S", 42, "--seed"), seed_flag="-S"),
    filter_row("instance.RemoveDuplicates", "rows --distinct"),
    filter_row(
        "instance.RemoveWithValues",
        "rows",
        Flag("-S", 0.0, FlagUse.READ, becomes='--where "age>=18"'),
        Flag("-C", "last", FlagUse.READ),
        Flag("-L", "first-last", FlagUse.READ, becomes='--where "sky!=clear"'),
        INVERT,
        Flag("-M", ours=FlagUse.READ, becomes="no `--keep-missing`"),
        Flag("-F", ours=FlagUse.READ),
        steps=_with_values,
        options=_with_values_options,
        ways=FilterWays(drops_test_rows=lambda scheme: not scheme["-F"]),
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
        seed_flag="-S",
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
        seed_flag="-S",
        refuses=_BY_CLASS,
        takes_weights=False,
    ),
    filter_row(
        "instance.RemovePercentage",
        "rows",
        Flag("-P", 50.0, FlagUse.READ, becomes="--first"),
        Flag("-V", ours=FlagUse.READ, becomes="no `--invert`"),
        steps=_percentage,
        options=_percentage_options,
        takes_weights=False,
    ),
    filter_row(
        "instance.RemoveRange",
        "rows",
        Flag("-V", ours=FlagUse.READ, becomes="no `--invert`"),
        Flag("-R", "first-last", FlagUse.READ, becomes="--range"),
        steps=_range,
        options=_range_options,
    ),
    filter_row(
        "instance.RemoveFolds",
        "",
        *_FOLDS,
        routine=Routine.ONE_FOLD,
        steps=_no_step,
        takes_weights=False,
        instead="`split --no-stratify --test-out`",
    ),
    filter_row(
        "supervised.instance.StratifiedRemoveFolds",
        "",
        *_FOLDS,
        routine=Routine.ONE_FOLD,
        steps=_no_step,
        takes_weights=False,
        instead="`split --test-out`",
    ),
    filter_row(
        "supervised.instance.SpreadSubsample",
        "balance --method undersample",
        Flag("-M", 0.0, FlagUse.READ, becomes="--ratio"),
        whole_part("-X", 0.0, "--max-rows"),
        _SEED,
        steps=_spread,
        options=_spread_options,
        seed_flag="-S",
        refuses=_BY_CLASS,
        takes_weights=False,
    ),
    filter_row(
        "supervised.instance.SMOTE",
        "balance --method smote",
        Flag("-C", "0", FlagUse.READ, becomes="--label"),
        Flag("-K", 5, "--neighbours"),
        Flag("-P", 100.0, FlagUse.READ, becomes="--percent"),
        _SEED,
        steps=_smote,
        options=_smote_options,
        refuses=(*_BY_CLASS, MISSING_VALUES, WEIGHTS, DATES, *TEXTS),
        takes_weights=False,
    ),
    filter_row(
        "supervised.instance.ClassBalancer",
        "balance",
        Flag("-num-intervals", 10, FlagUse.NO_EFFECT),  # only for a numeric class
        refuses=(*_BY_CLASS, UNUSED_LABELS),
    ),
)
