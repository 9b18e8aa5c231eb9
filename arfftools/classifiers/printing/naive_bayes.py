"""Naive Bayes' table, as Weka prints it."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from arfftools.classifiers.printing.figures import format_figure, room_for
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Attribute
from arfftools.data.core.texts import format_as_java, format_as_weka
from arfftools.support.errors import printable


class AttributeLines(NamedTuple):
    """One attribute's part of naive Bayes' table."""

    name: str
    lines: list[tuple[str, list[str]]]  # a heading, and a cell for each class
    heading_width: int  # the least that Weka leaves for its headings
    cell_width: int  # and for its cells


def nominal_lines(attribute: Attribute, counts: Floats, totals: Floats) -> AttributeLines:
    rows = zip([*attribute.labels, "[total]"], [*counts, totals], strict=True)
    lines = [(heading, list(map(format_as_java, row))) for heading, row in rows]
    headings = max(map(len, attribute.labels), default=0) + 2
    cells = max(len(cell) for _, row in lines for cell in row)
    return AttributeLines(attribute.name, lines, headings, cells)


def normal_lines(
    attribute: Attribute, step: Floats, mean: Floats, deviation: Floats, weight: Floats
) -> AttributeLines:
    rows = {"mean": mean, "std. dev.": deviation, "weight sum": weight, "precision": step}
    lines = [(heading, list(map(format_figure, row))) for heading, row in rows.items()]
    cells = max(map(room_for, mean, step))
    return AttributeLines(attribute.name, lines, 0, cells)


def kernel_lines(
    attribute: Attribute, step: Floats, widths: Floats, estimates: list[tuple[Floats, Floats]]
) -> AttributeLines:
    """Lay out `estimates`, which has the centres and weights of each class's kernels."""
    columns = [list(map(_kernel_cell, centres, weights)) for centres, weights in estimates]
    deviations = list(map(format_figure, widths))
    lines = [
        ("[# kernels]", [str(len(column)) for column in columns]),
        ("[std. dev]", deviations),
        ("[precision]", list(map(format_figure, step))),
    ]
    height = max(map(len, columns))
    for place in range(height):
        row = [_cell_at(column, place) for column in columns]
        lines.append((f"K{place + 1}: mean (weight)", row))
    cell_width = max(map(len, chain(deviations, *columns)), default=0)
    heading_width = len(f"K{height}: mean (weight)")
    return AttributeLines(attribute.name, lines, heading_width, cell_width)


def naive_bayes_text(labels: Sequence[str], priors: Floats, parts: list[AttributeLines]) -> str:
    labels = list(map(printable, labels))
    shown = [f"({format_as_weka(p, 2)})" for p in priors]
    width = 1 + max(*map(len, labels + shown), *(part.cell_width for part in parts))
    left = 2 + max(len("  weight sum"), *(max(len(p.name), p.heading_width) for p in parts))

    def line(heading: str, cells: Sequence[str], indent: int) -> str:
        return printable(heading).ljust(indent) + "".join(cell.rjust(width) for cell in cells)

    lines = ["Naive Bayes Classifier", "", line("", ["Class"], left)]
    lines += [line("Attribute", labels, left), line("", shown, left)]
    lines.append("=" * (left + 1 + width * len(labels)))
    for part in parts:
        rows = [line(f"  {heading}", cells, left + 1) for heading, cells in part.lines]
        lines += [printable(part.name), *rows, ""]
    return "\n".join([*lines, ""])


def _kernel_cell(centre: float, weight: float) -> str:
    return f"{format_figure(centre)} ({format_as_weka(weight, 1)})"


def _cell_at(column: list[str], place: int) -> str:
    if not column:
        return "0"
    return column[place] if place < len(column) else "--"
