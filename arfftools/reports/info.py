"""The text of ``info`` for data."""

from typing import Any

import numpy as np

from arfftools.data.matrix import Indices
from arfftools.data.schema import Schema
from arfftools.reports.table import WIDTH, count, name, table
from arfftools.support.errors import counted

_MOST_ATTRIBUTES = 100
_LAST_ATTRIBUTES = 5
_MOST_CLASSES = 100
_STATISTICS = ("min", "max", "mean", "sd")
_SMALLEST_IN_FULL, _LARGEST_IN_FULL = 0.01, 1e7  # other sizes get an exponent


def shown_columns(schema: Schema) -> Indices:
    """The attributes that the text needs: the first ones, the last ones and the class."""
    columns = range(len(schema.attributes))
    target = [] if schema.class_index is None else [schema.class_index]
    return np.array(sorted({*columns[:_MOST_ATTRIBUTES], *columns[-_LAST_ATTRIBUTES:], *target}))


def info_text(info: dict[str, Any]) -> str:
    attributes, width = info["attributes"], info["attribute_count"]
    facts = [counted(info["rows"], "sparse row" if info["sparse"] else "row")]
    if info["total_weight"] != info["rows"]:
        facts[0] += f" (total weight {count(info['total_weight'])})"
    facts += [counted(width, "attribute"), counted(info["missing"], "missing value")]
    parts = [f"{name(info['relation'], 70)}\n{', '.join(facts)}", _attributes(attributes, width)]
    if info["class_counts"]:
        counts = info["class_counts"].items()
        classes = [[name(label), count(rows)] for label, rows in counts]
        if len(classes) > _MOST_CLASSES:
            classes[_MOST_CLASSES:] = [[_more(len(classes) - _MOST_CLASSES), ""]]
        parts.append(table([[f"class: {name(info['class'])}", "rows"], *classes]))
    elif info["class"] is not None:
        parts.append(f"class: {name(info['class'])} (no labels to count)")
    return "\n\n".join(parts)


def _attributes(attributes: list[dict[str, Any]], width: int) -> str:
    """A table of names and types, with each line going on to its figures or its labels."""
    shown = [(a.get("number", number), a) for number, a in enumerate(attributes, start=1)]
    hidden = width - _MOST_ATTRIBUTES
    if hidden > 0:
        del shown[_MOST_ATTRIBUTES - _LAST_ATTRIBUTES : -_LAST_ATTRIBUTES]
    numbers = [[_number(a[key]) for key in _STATISTICS] for _, a in shown if "mean" in a]
    heading, *figures = table([list(_STATISTICS), *numbers], left=0).splitlines()
    room = WIDTH - len("100  " + "  numeric  missing  ") - (len(heading) if numbers else 24)
    rows = [["#", "attribute", "type", "missing"]]
    for number, a in shown:
        kind = a["role"] if a["role"] in ("id", "label") else a["type"]
        rows.append([str(number), name(a["name"], room), kind, count(a["missing"])])
    first, *starts = table(rows, left=3).splitlines()
    lines = [f"{first}  {heading}" if numbers else first]
    for start, (_, a) in zip(starts, shown, strict=True):
        end = (
            figures.pop(0) if "mean" in a else _labels(a.get("counts", {}), WIDTH - len(first) - 2)
        )
        lines.append(f"{start}  {end}".rstrip())
    if hidden > 0:
        lines.insert(-_LAST_ATTRIBUTES, _more(hidden))
    return "\n".join(lines)


def _labels(counts: dict[str, int], room: int) -> str:
    """As many labels with their counts as fit."""
    items = [f"{name(label, 16)}: {rows}" for label, rows in list(counts.items())[:room]]
    for shown in range(len(items), -1, -1):
        rest = [f"{len(counts) - shown:,} more"] if shown < len(counts) else []
        if len(text := ", ".join([*items[:shown], *rest])) <= room:
            break
    return text


def _number(value: float | None) -> str:
    if value is None:
        return "?"
    if value and not _SMALLEST_IN_FULL <= abs(value) < _LARGEST_IN_FULL:
        return f"{value:.3g}"
    return f"{value:z.3f}".rstrip("0").rstrip(".")


def _more(number: int) -> str:
    return f"({number:,} more: see --json)"
