"""The table's rows for the filters that compute, add, rename or reorder columns."""

import re
import shlex
from collections.abc import Callable
from typing import Any

from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import select_in_order
from arfftools.schemes.columns import ALL, CLASS_TOO, INVERT, filter_row, kept_in_order
from arfftools.schemes.ranges import chosen, known, our_list, position, positions, range_text
from arfftools.schemes.scheme import SPARSE_ENDS, Flag, Scheme, Use
from arfftools.schemes.translation import steps_of
from arfftools.support.errors import DataError, quoted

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
TURNS_A_COMPARISON = re.compile(r"\b(ifelse|not)\b|!")


def _expression(scheme: Scheme, column: Callable[[str], str | None]) -> str:
    """Weka's expression in our language. `column` gives our word for one that names a value."""
    words = []
    for token in _TOKEN.findall(scheme["-E"]):
        word = token if _SAME.fullmatch(token) else _OTHER_WORDS.get(token) or column(token)
        if word is None:
            raise scheme.refusal(f"with {quoted(token)} in -E")
        words.append(word)
    return " ".join(words)


def _name(text: str) -> str:
    return "`" + text.replace("`", "``") + "`"


def _numbered(schema: Schema, prefix: str) -> Callable[[str], str | None]:
    def column(token: str) -> str | None:
        if token == "CLASS" and schema.class_attribute:
            return _name(schema.class_attribute.name)
        match = re.fullmatch(rf"{prefix}([0-9]+)", token)
        return _name(schema.names[position(match[1], len(schema.names))]) if match else None

    return column


def _unless_compared(scheme: Scheme) -> list[str]:
    is_at_risk = TURNS_A_COMPARISON.search(scheme["-E"]) and "ismissing" not in scheme["-E"]
    return ["missing values", "missing classes"] if is_at_risk else []


def new_column(name: str, formula: str, place: int, schema: Schema) -> list[str]:
    """The steps that put a computed column at this index."""
    if name in schema.positions:
        raise DataError(f"there is an attribute named {quoted(name)} already")
    return [f"derive {shlex.quote(f'{_name(name)}={formula}')}", *_moved(place, schema)]


def _moved(place: int, schema: Schema) -> list[str]:
    """Our steps put a new column before the class; this moves it to the index."""
    width = len(schema.attributes)
    made = width if schema.class_index is None else schema.class_index
    order = [column for column in range(width + 1) if column != made]
    order.insert(place, made)
    return [] if place == made else [f"reorder --attributes {our_list(order, schema)}"]


def _add_expression(scheme: Scheme, schema: Schema | None) -> list[str]:
    header = known(schema, scheme.name)
    name = scheme["-E"] if scheme["-N"] == "expression" else scheme["-N"]
    return new_column(
        name, _expression(scheme, _numbered(header, "[aA]")), len(header.names), header
    )


def _math_expression(scheme: Scheme, schema: Schema | None) -> list[str]:
    header = known(schema, scheme.name)
    if scheme["-E"] == "(A-MIN)/(MAX-MIN)":
        raise scheme.refusal("with MIN and MAX", "the nearest is Normalize")
    if "ismissing" in scheme["-E"]:
        raise scheme.refusal("with 'ismissing' in -E")
    formula = _expression(scheme, {"A": "x"}.get)
    if "x" not in formula.split() or "ifelse" in scheme["-E"]:  # Weka leaves a gap as it is
        formula = f"if(missing(x), ?, {formula})"
    formula = shlex.quote(f"x={formula}")
    skipped = {*chosen(scheme, header), header.class_index}
    columns = [
        c for c, a in enumerate(header.attributes) if a.kind == "numeric" and c not in skipped
    ]
    return [f"derive --each {our_list(columns, header)} {formula}"] if columns else []


def _add(scheme: Scheme, schema: Schema | None) -> list[str]:
    header, formula = known(schema, scheme.name), "?"
    if (scheme["-T"] == "NOM") != bool(scheme["-L"]):
        raise scheme.refusal("with only one of -T NOM and -L")
    # Branches that are never taken declare the labels.
    for label in reversed(scheme["-L"].split(",") if scheme["-L"] else []):
        formula = "if(1 < 0, '{}', {})".format(label.strip().replace("'", "''"), formula)
    return new_column(scheme["-N"], formula, position(scheme["-C"], len(header.names) + 1), header)


def _add_id(scheme: Scheme, schema: Schema | None) -> list[str]:
    header = known(schema, scheme.name)
    return new_column(scheme["-N"], "row()", position(scheme["-C"], len(header.names) + 1), header)


def _add_cluster(scheme: Scheme, schema: Schema | None) -> list[str]:
    (step,) = steps_of(scheme["-W"], None)
    if schema is None and not scheme["-I"]:
        return [step]
    header = known(schema, "AddCluster -I")
    left_out = {*positions(scheme["-I"], len(header.names)), header.class_index}
    used = [column for column in range(len(header.names)) if column not in left_out]
    if any(header.attributes[column].kind not in ("numeric", "nominal") for column in used):
        raise scheme.refusal("on strings or dates", "-I leaves them out")
    step += f" --attributes {our_list(used, header)}" if scheme["-I"] else ""
    return [step, *_moved(len(header.names), header)]


def _binarize(scheme: Scheme, schema: Schema | None) -> list[str]:
    header = known(schema, scheme.name)
    columns = [
        column
        for column in chosen(scheme, header)
        if header.attributes[column].kind == "numeric" and column != header.class_index
    ]
    names = {header.names[column]: f"{header.names[column]}_binarized" for column in columns}
    formula = shlex.quote("x=if(x == 0, '0', '1')")
    return (
        [f"derive --each {our_list(columns, header)} {formula}", *_renames(names)]
        if columns
        else []
    )


def _renames(names: dict[str, str]) -> list[str]:
    rules = mapping_words({old: new for old, new in names.items() if old != new})
    return [f"rename {rules}"] if rules else []


def mapping_words(mapping: dict[str, str]) -> str:
    rules = ("=".join(text.replace("=", r"\=") for text in pair) for pair in mapping.items())
    return " ".join(f"--map={shlex.quote(rule)}" for rule in rules)


def java_pattern(scheme: Scheme, flag: str) -> re.Pattern[str]:
    """Java's regular expressions and Python's agree, apart from a few constructs."""
    try:
        if not re.search(r"\\[pPQhHRz]|&&|\[[^]]*(?<!\\)\[", scheme[flag]):
            return re.compile(scheme[flag], re.ASCII)
    except re.error:
        pass
    raise scheme.refusal(f"{flag} {quoted(scheme[flag])}")


def _rename(scheme: Scheme, schema: Schema | None) -> list[str]:
    header, pattern = known(schema, scheme.name), java_pattern(scheme, "-find")
    template = "" if scheme["-remove"] else scheme["-replace"]
    if any(int(group) > pattern.groups for group in re.findall(r"(?<!\\)\$([0-9])", template)):
        raise scheme.refusal(f"-replace {quoted(template)}", "-find has no such group")

    def replaced(match: re.Match[str]) -> str:
        return re.sub(r"\\(.)|\$([0-9])", lambda m: m[1] or match[int(m[2])] or "", template)

    names = (header.names[column] for column in chosen(scheme, header))
    return _renames({name: pattern.sub(replaced, name, count=not scheme["-all"]) for name in names})


def _reorder(scheme: Scheme, schema: Schema | None) -> list[str]:
    header = known(schema, scheme.name)
    count, columns = len(header.names), []
    for item in scheme["-R"].split(","):
        columns += sorted(positions(item, count), reverse=_runs_down(item, count))
    if len(set(columns)) < len(columns):
        raise scheme.refusal("with an attribute listed twice")
    return kept_in_order(columns, header)


def _runs_down(item: str, count: int) -> bool:
    first, *last = (position(end, count) for end in item.split("-"))
    return bool(last) and last[0] < first


def _reorder_options(options: dict[str, Any], schema: Schema | None) -> list[str]:
    header = known(schema, "reorder")
    first = select_in_order(header, options.pop("--attributes"))
    return ["-R", range_text(dict.fromkeys([*first, *range(len(header.names))]))]


def _remove_by_name(scheme: Scheme, schema: Schema | None) -> list[str]:
    if schema is None and not scheme["-V"]:
        return [f"remove --matching={shlex.quote(java_pattern(scheme, '-E').pattern)}"]
    header = known(schema, scheme.name)
    return kept_in_order(kept_by_name(scheme, header), header)


def kept_by_name(scheme: Scheme, schema: Schema) -> list[int]:
    pattern = java_pattern(scheme, "-E")
    return [
        column
        for column, name in enumerate(schema.names)
        if bool(pattern.fullmatch(name)) == scheme["-V"] or column == schema.class_index
    ]


def _subset(scheme: Scheme, schema: Schema | None) -> list[str]:
    return [f"rows --if {shlex.quote(condition_of(scheme, known(schema, scheme.name)))}"]


def condition_of(scheme: Scheme, schema: Schema) -> str:
    """SubsetByExpression's -E in our language."""
    return _expression(scheme, _numbered(schema, "ATT"))


CLASSES = (
    filter_row(
        "attribute.AddExpression",
        "derive",
        Flag("-E", "a1^2", Use.READ),
        Flag("-N", "expression", Use.READ),
        steps=_add_expression,
        instead='`derive "r=width/depth"`, with names',
        refuses=_unless_compared,
    ),
    filter_row(
        "attribute.MathExpression",
        "derive",
        Flag("-E", "(A-MIN)/(MAX-MIN)", Use.READ),
        INVERT,
        Flag("-R", "", Use.READ, becomes="`--each`, for the others"),
        CLASS_TOO,
        steps=_math_expression,
        instead='`derive --each LIST "x=log(x)"`',
        refuses=["date"],
    ),
    filter_row(
        "attribute.Add",
        "derive",
        Flag("-T", "NUM", values={"NUM": "", "NOM": ""}, is_listed=lambda s: s["-T"] != "NUM"),
        Flag("-N", "unnamed", Use.READ),
        Flag("-L", "", Use.READ),
        Flag("-C", "last", Use.READ),
        Flag("-W", 1.0),
        steps=_add,
        instead='`derive "new=?"`',
    ),
    filter_row(
        "attribute.AddID",
        "derive",
        Flag("-C", "first", Use.READ),
        Flag("-N", "ID", Use.READ),
        steps=_add_id,
        instead="`derive ID=row`",
        takes_second_batch=False,
    ),
    filter_row(
        "attribute.NumericToBinary",
        "derive",
        Flag("-R", "first-last", Use.READ, becomes="--each"),
        INVERT,
        CLASS_TOO,
        steps=_binarize,
        instead="""`derive --each LIST "x=if(x==0,'0','1')"`""",
        refuses=["date"],
    ),
    filter_row(
        "attribute.AddCluster",
        "cluster",
        Flag("-W", "weka.clusterers.SimpleKMeans", holds="clusterer"),
        Flag("-I", "", Use.READ, becomes="`--attributes`, for the others"),
        steps=_add_cluster,
        refuses=lambda scheme: ["sparse rows" if scheme["-I"] else SPARSE_ENDS],
        takes_attribute_weights=False,
    ),
    filter_row(
        "attribute.RenameAttribute",
        "rename",
        Flag("-find", r"([\s\S]+)", Use.READ),
        Flag("-replace", "$0", Use.READ, is_listed=lambda scheme: not scheme["-remove"]),
        Flag("-remove", ours=Use.READ),
        Flag("-all", ours=Use.READ),
        Flag("-R", "first-last", Use.READ),
        INVERT,
        steps=_rename,
        instead="`rename --map OLD=NEW`",
    ),
    filter_row("attribute.Reorder", "reorder", ALL, steps=_reorder, options=_reorder_options),
    filter_row(
        "attribute.RemoveByName",
        "remove",
        Flag("-E", "^.*id$", Use.READ, becomes="--matching"),
        INVERT,
        steps=_remove_by_name,
        options=lambda options, _: (
            ["-E", options.pop("--matching")] if "--matching" in options else None
        ),
    ),
    filter_row(
        "instance.SubsetByExpression",
        "rows",
        Flag("-E", "true", Use.READ, becomes="--if"),
        Flag("-F", ours=Use.READ),
        steps=_subset,
        drops_test_rows=lambda scheme: scheme["-F"],
    ),
)
