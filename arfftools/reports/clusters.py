"""What `cluster --summary` prints."""

from typing import Any

from arfftools.support.errors import counted
from arfftools.support.tables import figure, name, table

_MOST_ATTRIBUTES = 100  # the rest of the centres are in the JSON
_LONGEST_CELL = 13
_METHODS = {"kmeans": "k-means", "em": "EM"}


def clusters_text(summary: dict[str, Any]) -> str:
    """Write out what `Cluster.summary` gives."""
    clusters = summary["clusters"]
    if summary["squared_error"] is None:
        fit = f"The log likelihood is {summary['log_likelihood']:.5f} a row."
    else:
        fit = f"The squared error is {summary['squared_error']:.4f}, with columns scaled to 0-1."
    parts = [
        f"{_METHODS[summary['method']]} found {counted(len(clusters), 'cluster')} in "
        f"{counted(summary['rows'], 'row')}, after {counted(summary['iterations'], 'iteration')}."
        f"\n{fit}",
        _centres(clusters, summary["rows"]),
    ]
    if summary["classes_to_clusters"]:
        parts.append(_classes(summary["classes_to_clusters"], [c["name"] for c in clusters]))
    return "\n\n".join(parts)


def _centres(clusters: list[dict[str, Any]], rows: int) -> str:
    attributes = list(clusters[0]["centre"])
    lines = [
        ["", *(cluster["name"] for cluster in clusters)],
        ["(rows)", *(f"{cluster['rows']:,}" for cluster in clusters)],
        ["(percent)", *(figure(100 * cluster["rows"] / rows, 1) for cluster in clusters)],
    ]
    for attribute in attributes[:_MOST_ATTRIBUTES]:
        cells = (cluster["centre"][attribute] for cluster in clusters)
        lines.append([name(attribute), *map(_centre, cells)])
    unlisted = len(attributes) - _MOST_ATTRIBUTES
    if unlisted > 0:
        return f"{table(lines)}\n... and {unlisted:,} more, which --json lists"
    return table(lines)


def _centre(value: str | float) -> str:
    if isinstance(value, str):
        return name(value, _LONGEST_CELL)
    return figure(value, 4) if value == 0 or 1e-3 <= abs(value) < 1e9 else f"{value:.4g}"


def _classes(matching: dict[str, Any], clusters: list[str]) -> str:
    by_label = zip(matching["labels"], zip(*matching["counts"], strict=True), strict=True)
    lines = [
        [name(matching["class"]), *clusters],
        *([name(label), *(f"{rows:,}" for rows in counts)] for label, counts in by_label),
        ["(assigned)", *(name(label or "-", _LONGEST_CELL) for label in matching["assigned"])],
    ]
    errors = f"{counted(matching['incorrect'], 'row')} ({matching['percent_incorrect']:.2f}%)"
    return f"{table(lines)}\n\nIncorrectly clustered: {errors}."
