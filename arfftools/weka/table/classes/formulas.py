"""The rows of the filters that compute: new columns, new values, or which rows stay."""

import re
from collections.abc import Callable

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.schema import Schema
from arfftools.support.errors import quoted
from arfftools.weka.table.calls import StepCall, call
from arfftools.weka.table.cases import (
    DATES,
    MISSING_CLASSES,
    MISSING_VALUES,
    SPARSE_PREDICTOR_ENDS,
    SPARSE_ROWS,
    Case,
)
from arfftools.weka.table.classes.common import (
    INVERT,
    column_term,
    filter_row,
    label_term,
    new_column,
    new_column_moved,
    renamed,
)
from arfftools.weka.table.ranges import (
    chosen_columns,
    other_columns,
    our_list,
    position,
    positions,
    require_header,
)
from arfftools.weka.table.scheme import CLASS_TOO, ApplyStep, FilterWays, Flag, FlagUse, Scheme
from arfftools.weka.table.translation import calls_of

_TOKEN = re.compile(r"'[^']*'|\"[^\"]*\"|[0-9.]+(?:[eE][+-]?[0-9]+)?|\w+|[<>]=|\S")
_SAME = re.compile(
    r"['\"0-9.].*|[-+*/^(),<>=]=?|abs|sqrt|log|exp|sin|cos|tan|rint|floor|ceil|and|or|not"
)
_OTHER_WORDS = {
    "&": "and",
    "|": "or",
    "!": "not",
    "is": "==",
    "ifelse": "if",
    "ismissing": "missing",
    "true": "(0 < 1)",
    "false": "(1 < 0)",
}
# To Weka a comparison with a missing value is false, and to us it is missing.
_TURNS_A_COMPARISON = re.compile(r"\b(ifelse|not)\b|!")
# What can make a number of an infinite or undefined term: a choice, a power, or a division by it.
_MAY_RECOVER = re.compile(r"ifelse|exp|\^|/[-+\sa-z]*\(.*\bA\b")


def _expression(scheme: Scheme, our_term: Callable[[str], str | None]) -> str:
    """Translate -E into our language. `our_term` translates a word that names a value."""
    words = []
    for token in _TOKEN.findall(scheme["-E"]):
        word: str | None
        if _SAME.fullmatch(token):
            word = token
        elif token in _OTHER_WORDS:
            word = _OTHER_WORDS[token]
        else:
            word = our_term(token)
        if word is None:
            raise scheme.refusal(f"with {quoted(token)} in -E")
        words.append(word)
    return " ".join(words)


def _over_columns(scheme: Scheme, schema: Schema, prefix: str) -> str:
    """Translate an -E that names columns by a prefix and a number, as in a3 or ATT3."""

    def our_term(token: str) -> str | None:
        if token == "CLASS" and schema.class_attribute:
            return column_term(schema.class_attribute.name)
        match = re.fullmatch(rf"{prefix}([0-9]+)", token)
        return column_term(schema.names[position(match[1], len(schema.names))]) if match else None

    return _expression(scheme, our_term)


def _columns_read(scheme: Scheme) -> list[int]:
    return [int(number) - 1 for number in re.findall(r"\b(?:[aA]|ATT)([0-9]+)", scheme["-E"])]


def _gaps_if_compared(scheme: Scheme) -> list[Case]:
    is_at_risk = _TURNS_A_COMPARISON.search(scheme["-E"]) and "ismissing" not in scheme["-E"]
    return [MISSING_VALUES, MISSING_CLASSES] if is_at_risk else []


def _add_expression(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    header = require_header(schema, scheme.name)
    name = scheme["-E"] if scheme["-N"] == "expression" else scheme["-N"]
    return new_column(name, _over_columns(scheme, header, "[aA]"), len(header.names), header)


def _require_finite_results(scheme: Scheme, output: Dataset) -> None:
    """Refuse what Weka would write as Infinity, since `derive` makes a gap of it."""
    if output.schema.attributes[-1].kind != "numeric":
        raise scheme.refusal("with a result that is not a number")
    is_unexplained_gap = np.isnan(matrix.column(output.values, output.values.shape[1] - 1))
    for column in _columns_read(scheme):
        is_unexplained_gap &= ~np.isnan(matrix.column(output.values, column))
    if is_unexplained_gap.any():
        raise scheme.refusal("with an infinite or undefined result")


def _math_expression(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    header = require_header(schema, scheme.name)
    if scheme["-E"] == "(A-MIN)/(MAX-MIN)":
        raise scheme.refusal("with MIN and MAX", "the nearest is Normalize")
    if "ismissing" in scheme["-E"]:
        raise scheme.refusal("with 'ismissing' in -E")
    formula = _expression(scheme, {"A": "x"}.get)
    if "x" not in formula.split() or "ifelse" in scheme["-E"]:  # Weka leaves a gap as it is
        formula = f"if(missing(x), ?, {formula})"
    columns = _numeric_predictors(other_columns(chosen_columns(scheme, header), header), header)
    return _on_each(columns, formula, header)


def _numeric_predictors(columns: list[int], schema: Schema) -> list[int]:
    return [
        column
        for column in columns
        if schema.attributes[column].kind == "numeric" and column != schema.class_index
    ]


def _on_each(columns: list[int], formula: str, schema: Schema) -> list[StepCall]:
    if not columns:
        return []
    return [call("derive", each=our_list(columns, schema), formulas=[f"x={formula}"])]


def _require_finite_terms(scheme: Scheme, block: Dataset, apply: ApplyStep) -> None:
    """Refuse terms on which Weka computes on: to it 1/(1/0) is 0, where `derive` has a gap."""
    if not _MAY_RECOVER.search(scheme["-E"]):
        return
    for step in _math_expression(scheme, block.schema):
        output = apply(step, block)
        if (matrix.missing_counts(output.values) > matrix.missing_counts(block.values)).any():
            raise scheme.refusal("with an infinite or undefined term")


def _add(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    header = require_header(schema, scheme.name)
    if (scheme["-T"] == "NOM") != bool(scheme["-L"]):
        raise scheme.refusal("with only one of -T NOM and -L")
    labels = scheme["-L"].split(",") if scheme["-L"] else []
    formula = "?"
    for label in reversed(labels):  # branches that are never taken declare the labels
        formula = f"if(1 < 0, {label_term(label.strip())}, {formula})"
    return new_column(scheme["-N"], formula, position(scheme["-C"], len(header.names) + 1), header)


def _add_id(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    header = require_header(schema, scheme.name)
    return new_column(scheme["-N"], "row()", position(scheme["-C"], len(header.names) + 1), header)


def _add_cluster(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    (step,) = calls_of(scheme["-W"], None)
    if schema is None and not scheme["-I"]:
        return [step]
    header = require_header(schema, "AddCluster -I")
    ignored = positions(scheme["-I"], len(header.names))
    used = other_columns([*ignored, header.class_index], header)
    if any(header.attributes[column].kind not in ("numeric", "nominal") for column in used):
        raise scheme.refusal("on strings or dates", "-I leaves them out")
    if scheme["-I"]:
        step = step.with_options(attributes=our_list(used, header))
    return [step, *new_column_moved(len(header.names), header)]


def _binarize(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    header = require_header(schema, scheme.name)
    columns = _numeric_predictors(chosen_columns(scheme, header), header)
    names = {header.names[column]: f"{header.names[column]}_binarized" for column in columns}
    return [*_on_each(columns, "if(x == 0, '0', '1')", header), *renamed(names)]


def _subset(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    return [call("rows", if_=_over_columns(scheme, require_header(schema, scheme.name), "ATT"))]


def _require_decided_condition(scheme: Scheme, block: Dataset, apply: ApplyStep) -> None:
    """Refuse rows whose condition is missing to us, if Weka may find it true."""
    condition = _over_columns(scheme, block.schema, "ATT")
    undecided = apply(call("rows", if_=f"missing(if({condition}, 1, 0))"), block)
    if len(undecided) and _TURNS_A_COMPARISON.search(scheme["-E"]):
        raise scheme.refusal("with missing values or undefined terms under `not` or `ifelse`")
    columns = _columns_read(scheme)
    if "CLASS" in scheme["-E"]:
        columns.append(block.schema.class_index or 0)
    has_gap = np.isnan(matrix.dense(undecided.values)[:, columns]).any(axis=1)
    if not has_gap.all():
        raise scheme.refusal("with an infinite or undefined term")


CLASSES = (
    filter_row(
        "attribute.AddExpression",
        "derive",
        Flag("-E", "a1^2", FlagUse.READ),
        Flag("-N", "expression", FlagUse.READ),
        steps=_add_expression,
        instead='`derive "r=width/depth"`, with names',
        refuses=_gaps_if_compared,
        ways=FilterWays(check_output=_require_finite_results, columns_read=_columns_read),
    ),
    filter_row(
        "attribute.MathExpression",
        "derive",
        Flag("-E", "(A-MIN)/(MAX-MIN)", FlagUse.READ),
        INVERT,
        Flag("-R", "", FlagUse.READ, becomes="`--each`, for the others"),
        CLASS_TOO,
        steps=_math_expression,
        instead='`derive --each LIST "x=log(x)"`',
        ways=FilterWays(check_input=_require_finite_terms),
        refuses=[DATES],
    ),
    filter_row(
        "attribute.Add",
        "derive",
        Flag(
            "-T",
            "NUM",
            values={"NUM": "", "NOM": ""},
            is_listed=lambda scheme: scheme["-T"] != "NUM",
        ),
        Flag("-N", "unnamed", FlagUse.READ),
        Flag("-L", "", FlagUse.READ),
        Flag("-C", "last", FlagUse.READ),
        Flag("-W", 1.0),
        steps=_add,
        instead='`derive "new=?"`',
    ),
    filter_row(
        "attribute.AddID",
        "derive",
        Flag("-C", "first", FlagUse.READ),
        Flag("-N", "ID", FlagUse.READ),
        steps=_add_id,
        instead="`derive ID=row`",
        ways=FilterWays(takes_second_batch=False),
    ),
    filter_row(
        "attribute.NumericToBinary",
        "derive",
        Flag("-R", "first-last", FlagUse.READ, becomes="--each"),
        INVERT,
        CLASS_TOO,
        steps=_binarize,
        instead="""`derive --each LIST "x=if(x==0,'0','1')"`""",
        refuses=[DATES],
    ),
    filter_row(
        "attribute.AddCluster",
        "cluster",
        Flag("-W", "weka.clusterers.SimpleKMeans", holds="clusterer"),
        Flag("-I", "", FlagUse.READ, becomes="`--attributes`, for the others"),
        steps=_add_cluster,
        refuses=lambda scheme: [SPARSE_ROWS if scheme["-I"] else SPARSE_PREDICTOR_ENDS],
        takes_attribute_weights=False,
    ),
    filter_row(
        "instance.SubsetByExpression",
        "rows",
        Flag("-E", "true", FlagUse.READ, becomes="--if"),
        Flag("-F", ours=FlagUse.READ),
        steps=_subset,
        ways=FilterWays(
            check_input=_require_decided_condition, drops_test_rows=lambda scheme: scheme["-F"]
        ),
    ),
)
