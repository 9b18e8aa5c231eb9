"""The text of ``info`` for data."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from arfftools.data.core.matrix import Indices
from arfftools.data.core.schema import Schema
from arfftools.support.errors import counted, printable
from arfftools.support.tables import count, line_width, name, paragraph, table

_MOST_ATTRIBUTES = 100
_LAST_ATTRIBUTES = 5
_MOST_CLASSES = 100
_IN_FULL = "distinct and unique counts, add --attributes first-last."
_STATISTICS = ("min", "max", "mean", "sd")
# Numbers of other sizes get an exponent.
_SMALLEST_IN_FULL = 0.01
_LARGEST_IN_FULL = 1e7
_BESIDE_THE_NAME = len("100  ") + len("  numeric  missing  ")
_LEAST_ROOM_FOR_LABELS = 24


def shown_columns(schema: Schema) -> Indices:
    """Pick the attributes that the text needs: the first ones, the last ones and the class."""
    columns = range(len(schema.attributes))
    target = [] if schema.class_index is None else [schema.class_index]
    return np.array(sorted({*columns[:_MOST_ATTRIBUTES], *columns[-_LAST_ATTRIBUTES:], *target}))


def info_text(info: dict[str, Any], in_full: bool = False) -> str:
    """Write out what `describe` gives: a line for each attribute, or in full a paragraph."""
    attributes = info["attributes"]
    width = info["attribute_count"]
    facts = [counted(info["rows"], "row")]
    if info["total_weight"] != info["rows"]:
        facts[0] += f" (total weight {count(info['total_weight'])})"
    facts += [counted(width, "attribute"), counted(info["missing"], "missing value")]
    if info["sparse"]:
        facts.append("in sparse rows")
    parts = [f"{name(info['relation'], 70)}\n{', '.join(facts)}"]
    if in_full:
        return "\n\n".join([*parts, *_in_full(attributes, info["rows"])])
    listing, hides_labels = _attributes(attributes, width)
    parts.append(listing)
    if info["class_counts"]:
        counts = info["class_counts"].items()
        classes = [[name(label), count(rows)] for label, rows in counts]
        if len(classes) > _MOST_CLASSES:
            classes[_MOST_CLASSES:] = [[_more(len(classes) - _MOST_CLASSES), ""]]
        parts.append(table([[f"class: {name(info['class'])}", "rows"], *classes]))
    elif info["class"] is not None:
        parts.append(f"class: {name(info['class'])} (no labels to count)")
    hint = "Some label counts are hidden. For them, and" if hides_labels else "For"
    parts.append(paragraph(f"{hint} {_IN_FULL}"))
    return "\n\n".join(parts)


def _in_full(attributes: list[dict[str, Any]], rows: int) -> Iterator[str]:
    """Write a paragraph for each attribute, with what Weka's Explorer shows of it."""

    def with_percent(part: int) -> str:
        return f"{part:,} ({part / max(1, rows):.0%})"

    for attribute in attributes:
        role = "" if attribute["role"] == "predictor" else f", {attribute['role']}"
        facts = f"missing {with_percent(attribute['missing'])}"
        if attribute["distinct"] is not None:
            facts += (
                f", distinct {attribute['distinct']:,}, unique {with_percent(attribute['unique'])}"
            )
        elif attribute["type"] != "relational":
            facts += ", too many different values to count"
        lines = [facts]
        if "mean" in attribute:
            lines.append(", ".join(f"{key} {_number(attribute[key])}" for key in _STATISTICS))
        counts = attribute.get("counts", {})
        digits = len(count(max(counts.values(), default=0)))
        lines += [f"{count(n):>{digits}}  {printable(label)}" for label, n in counts.items()]
        heading = (
            f"{attribute['number']}  {printable(attribute['name'])} ({attribute['type']}{role})"
        )
        yield "\n    ".join([heading, *lines])


def _attributes(attributes: list[dict[str, Any]], width: int) -> tuple[str, bool]:
    """Write a line for each attribute, and tell whether any labels were left out."""
    shown = [
        (attribute.get("number", number), attribute)
        for number, attribute in enumerate(attributes, start=1)
    ]
    hidden = width - _MOST_ATTRIBUTES
    if hidden > 0:
        del shown[_MOST_ATTRIBUTES - _LAST_ATTRIBUTES : -_LAST_ATTRIBUTES]
    numbers = [
        [_number(attribute[key]) for key in _STATISTICS]
        for _, attribute in shown
        if "mean" in attribute
    ]
    # The figures are a table of their own, since labels may stand in their place.
    heading, *figures = table([list(_STATISTICS), *numbers], left=0).splitlines()
    last_column = len(heading) if numbers else _LEAST_ROOM_FOR_LABELS
    room = line_width() - _BESIDE_THE_NAME - last_column
    rows = [["#", "attribute", "type", "missing"]]
    for number, attribute in shown:
        kind = attribute["role"] if attribute["role"] in ("id", "label") else attribute["type"]
        rows.append([str(number), name(attribute["name"], room), kind, count(attribute["missing"])])
    first, *starts = table(rows, left=3).splitlines()
    lines = [f"{first}  {heading}" if numbers else first]
    hides_labels = False
    for start, (_, attribute) in zip(starts, shown, strict=True):
        labels, is_cut = _labels(attribute.get("counts", {}), line_width() - len(first) - 2)
        hides_labels |= is_cut and attribute["role"] != "class"
        ending = figures.pop(0) if "mean" in attribute else labels
        lines.append(f"{start}  {ending}".rstrip())
    if hidden > 0:
        lines.insert(-_LAST_ATTRIBUTES, _more(hidden))
    return "\n".join(lines), hides_labels


def _labels(counts: dict[str, int], room: int) -> tuple[str, bool]:
    """List as many labels with their counts as fit, and tell whether any did not."""
    items = [f"{name(label, 16)}: {rows}" for label, rows in list(counts.items())[:room]]
    for shown in range(len(items), -1, -1):
        rest = [f"{len(counts) - shown:,} more"] if shown < len(counts) else []
        text = ", ".join([*items[:shown], *rest])
        if len(text) <= room:
            break
    return text, bool(rest)


def _number(value: float | None) -> str:
    if value is None:
        return "?"
    if value and not _SMALLEST_IN_FULL <= abs(value) < _LARGEST_IN_FULL:
        return f"{value:.3g}"
    return f"{value:z.3f}".rstrip("0").rstrip(".")


def _more(number: int) -> str:
    return f"({number:,} more: see --attributes)"
