"""The text of ``info``, ``variance`` and ``jl``."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from arfftools.reports.table import count, figure, name, paragraph, table
from arfftools.support.errors import counted

if TYPE_CHECKING:
    from arfftools.filters.projections.pca import Component
    from arfftools.study.jl import Bounds, Distortion

_MOST_ATTRIBUTES = 100
_LAST_ATTRIBUTES = 5


def info_text(info: dict[str, Any]) -> str:
    attributes = info["attributes"]
    facts = [counted(info["rows"], "sparse row" if info["sparse"] else "row")]
    if info["total_weight"] != info["rows"]:
        facts[0] += f" (total weight {count(info['total_weight'])})"
    facts += [counted(len(attributes), "attribute"), counted(info["missing"], "missing value")]
    lines = [["#", "attribute", "type", "labels", "missing"]]
    lines += [
        [
            str(number),
            name(a["name"], 40),
            a["type"],
            str(len(a["labels"]) or ""),
            count(a["missing"]),
        ]
        for number, a in enumerate(attributes, start=1)
    ]
    if len(attributes) > _MOST_ATTRIBUTES:
        hidden = slice(_MOST_ATTRIBUTES - _LAST_ATTRIBUTES + 1, -_LAST_ATTRIBUTES)
        lines[hidden] = [["", f"({len(lines[hidden]):,} more: see --json)", "", "", ""]]
    parts = [f"{name(info['relation'], 70)}\n{', '.join(facts)}", table(lines, left=3)]
    if info["class_counts"]:
        classes = [[name(label), count(rows)] for label, rows in info["class_counts"].items()]
        parts.append(table([[f"class: {name(info['class'])}", "rows"], *classes]))
    elif info["class"] is not None:
        parts.append(f"class: {name(info['class'])} (no labels to count)")
    return "\n\n".join(parts)


def variance_text(components: Sequence["Component"]) -> str:
    rows = [[str(c.dim), f"{c.eigenvalue:.6g}", figure(c.retained_percent)] for c in components]
    return table([["dim", "eigenvalue", "retained %"], *rows], left=0)


def jl_text(bounds: Sequence["Bounds"], distortions: Sequence["Distortion"]) -> str:
    parts = []
    if bounds:
        parts.append(
            paragraph(
                f"Dimensions that keep every squared distance among {bounds[0].rows:,} rows within "
                f"a factor of 1 +/- epsilon. Achlioptas' bound holds with probability "
                f"1 - 1/{bounds[0].rows}^{bounds[0].beta:g}."
            )
        )
        rows = [[f"{b.epsilon:g}", count(b.dasgupta_gupta), count(b.achlioptas)] for b in bounds]
        parts.append(table([["epsilon", "Dasgupta-Gupta", "Achlioptas"], *rows], left=0))
    if distortions:
        parts.append(
            f"The epsilon that rp gives, over {counted(distortions[0].pairs, 'pair')} of rows:"
        )
        rows = [[str(d.dim), *(figure(value, 3) for value in d[2:])] for d in distortions]
        parts.append(table([["dim", "median", "95th percentile", "max"], *rows], left=0))
    return "\n\n".join(parts)
