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
_SMALLEST_IN_FULL, _LARGEST_IN_FULL = 0.01, 1e7  # other sizes get an exponent


def shown_columns(schema: Schema) -> Indices:
    """The attributes that the text needs: the first ones, the last ones and the class."""
    columns = range(len(schema.attributes))
    target = [] if schema.class_index is None else [schema.class_index]
    return np.array(sorted({*columns[:_MOST_ATTRIBUTES], *columns[-_LAST_ATTRIBUTES:], *target}))


def info_text(info: dict[str, Any], in_full: bool = False) -> str:
    """A line for each attribute, or in full a paragraph. `info` is what `describe` gives."""
    attributes, width = info["attributes"], info["attribute_count"]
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
    """As the Explorer shows a selected attribute."""

    def with_percent(part: int) -> str:
        return f"{part:,} ({part / max(1, rows):.0%})"

    for a in attributes:
        role = "" if a["role"] == "predictor" else f", {a['role']}"
        facts = f"missing {with_percent(a['missing'])}"
        if a["distinct"] is not None:
            facts += f", distinct {a['distinct']:,}, unique {with_percent(a['unique'])}"
        elif a["type"] != "relational":
            facts += ", too many different values to count"
        lines = [facts]
        if "mean" in a:
            lines.append(", ".join(f"{key} {_number(a[key])}" for key in _STATISTICS))
        counts = a.get("counts", {})
        digits = len(count(max(counts.values(), default=0)))
        lines += [f"{count(n):>{digits}}  {printable(label)}" for label, n in counts.items()]
        heading = f"{a['number']}  {printable(a['name'])} ({a['type']}{role})"
        yield "\n    ".join([heading, *lines])


def _attributes(attributes: list[dict[str, Any]], width: int) -> tuple[str, bool]:
    """A line for each attribute, with its figures or labels; and whether labels were left out."""
    shown = [(a.get("number", number), a) for number, a in enumerate(attributes, start=1)]
    hidden = width - _MOST_ATTRIBUTES
    if hidden > 0:
        del shown[_MOST_ATTRIBUTES - _LAST_ATTRIBUTES : -_LAST_ATTRIBUTES]
    numbers = [[_number(a[key]) for key in _STATISTICS] for _, a in shown if "mean" in a]
    heading, *figures = table([list(_STATISTICS), *numbers], left=0).splitlines()
    room = line_width() - len("100  " + "  numeric  missing  ") - (len(heading) if numbers else 24)
    rows = [["#", "attribute", "type", "missing"]]
    for number, a in shown:
        kind = a["role"] if a["role"] in ("id", "label") else a["type"]
        rows.append([str(number), name(a["name"], room), kind, count(a["missing"])])
    first, *starts = table(rows, left=3).splitlines()
    lines = [f"{first}  {heading}" if numbers else first]
    hides_labels = False
    for start, (_, a) in zip(starts, shown, strict=True):
        labels, is_cut = _labels(a.get("counts", {}), line_width() - len(first) - 2)
        hides_labels |= is_cut and a["role"] != "class"
        lines.append(f"{start}  {figures.pop(0) if 'mean' in a else labels}".rstrip())
    if hidden > 0:
        lines.insert(-_LAST_ATTRIBUTES, _more(hidden))
    return "\n".join(lines), hides_labels


def _labels(counts: dict[str, int], room: int) -> tuple[str, bool]:
    """As many labels with their counts as fit, and whether any did not."""
    items = [f"{name(label, 16)}: {rows}" for label, rows in list(counts.items())[:room]]
    for shown in range(len(items), -1, -1):
        rest = [f"{len(counts) - shown:,} more"] if shown < len(counts) else []
        if len(text := ", ".join([*items[:shown], *rest])) <= room:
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
