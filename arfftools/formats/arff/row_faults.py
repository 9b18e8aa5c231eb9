"""The messages for what is wrong with a row, with the likeliest fix."""

import re

from arfftools.data.core.schema import Attribute, Schema
from arfftools.formats.arff import _scanner
from arfftools.formats.lines import FAILURE_MARK, STAGE_FAILED
from arfftools.support.errors import counted, quoted

OPEN_QUOTE = (
    "a quote is never closed; close it on its line, and write a line break as \\n and an "
    "apostrophe as \\'"
)
SHIFTED_CELLS = (
    "an empty field does not count, so the words of another would take its place; write a missing "
    "value as ?, and put quotes around a value with a space"
)
WEKA_SKIPS_FIELD = "an empty field is skipped, as in Weka; a missing value is written ?"
WEKA_CLOSES_QUOTE = "a quote is never closed, so it ends with the line, as in Weka"

_LABELS_SHOWN = 5
_BYTES_EXAMINED = 100_000
_QUOTED = re.compile(rb"""'(?>(?:\\.|[^'\\])*)'|"(?>(?:\\.|[^"\\])*)\"""")


def cause(schema: Schema, kind: int, row: bytes, figure: int, left_open: int, is_cut: bool) -> str:
    """Word the scanner's fault. `figure` is the count of values, or the sparse index at fault."""
    width = len(schema.attributes)
    if row.strip() == FAILURE_MARK:
        return STAGE_FAILED
    if row.lstrip().removeprefix(b"\xef\xbb\xbf").lower().startswith((b"@relation", b"@attribute")):
        return "a declaration stands among the rows; to join files, leave out the later headers"
    if kind == _scanner.WRONG_COUNT:
        counts = f"the row has {counted(figure, 'value')} for {counted(width, 'attribute')}"
        return counts + _count_hint(schema, row[:_BYTES_EXAMINED], figure, left_open, is_cut)
    if kind == _scanner.UNORDERED:
        return f"sparse indices must be ascending, and index {figure} is out of order"
    if kind == _scanner.BAD_INDEX:
        if figure < 0:
            return "a sparse index is not a whole number; a value with a space needs quotes"
        # Of a long index, the scanner keeps only the leading digits.
        whole = re.search(rb"[{,]\s*+0*+(%d\d{0,20})" % figure, row)
        index = whole[1].decode() if whole else figure
        return f"sparse index {index} is out of range for {counted(width, 'attribute')} (from 0)"
    if row.count(b"{") > row.count(b"}"):
        return "the row has no closing brace" + ("; the file ends inside it" if is_cut else "")
    return "stray braces or text: they hold a sparse row's index-value pairs, or one last weight"


def has_a_field_each(row: bytes, width: int) -> bool:
    """Tell whether the commas alone cut the row into `width` fields, if empty ones count.

    `row` may end with the brace of its weight. Spreadsheets pad a row with commas.
    """
    bare = _QUOTED.sub(b"x", row)
    fields = bare.count(b",") + (0 if bare.endswith(b"{") else 1)
    fields_less_padding = bare.rstrip(b"{%, \t\r\n").count(b",") + 1
    return fields_less_padding <= width <= fields


def not_a_number(attribute: Attribute, text: str) -> str:
    return (
        f"{quoted(text)} is not a number, and {quoted(attribute.name)} is numeric; "
        "a missing value is a bare ?"
    )


def undeclared_label(attribute: Attribute, text: str) -> str:
    shown = ", ".join(map(quoted, attribute.labels[:_LABELS_SHOWN])) or "none"
    more = ", ..." if len(attribute.labels) > _LABELS_SHOWN else ""
    return (
        f"the label {quoted(text)} is not declared for {quoted(attribute.name)}, "
        f"which has {shown}{more}"
    )


def _count_hint(schema: Schema, row: bytes, count: int, left_open: int, is_cut: bool) -> str:
    bare = _QUOTED.sub(b"x", row)
    is_short = count < len(schema.attributes)
    if is_short and is_cut:
        return "; the file ends inside the row"
    if left_open:
        return "; a quote is never closed (an apostrophe needs quotes around its value)"
    if is_short:
        if re.search(rb"(?:^|,)[ \t]*+(?:,|$)", bare):
            return "; an empty field does not count, so write a missing value as ?"
        if b";" in bare:
            return "; ARFF separates values with commas, not semicolons"
        return "; a value with % or a brace needs quotes" if re.search(rb"[%{}]", bare) else ""
    if re.search(rb"[^\s,] ++[^\s,]", bare) and b"," in bare:
        return "; a value with a space needs quotes"
    if re.search(rb"\d,\d", bare):
        return "; if that is a decimal comma, write a point"
    return "; inside quotes, write a quote as \\'" if b"xx" in bare and b"''" in row else ""
