"""Fitted models as Weka 3.9.7 prints them, space for space: scripts cut and grep this text."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Attribute
from arfftools.data.core.texts import format_aligned, format_as_java, format_as_weka
from arfftools.support.errors import printable

_DECIMALS = 4
_COEFFICIENT_WIDTH = 12
_LARGEST_PLAIN_ODDS = 1e10
# Our solvers keep no such count, and this is how Weka says that it has none.
_NO_COUNT = "Number of kernel evaluations: -1"


class AttributeLines(NamedTuple):
    """One attribute's part of naive Bayes' table."""

    name: str
    lines: list[tuple[str, list[str]]]  # a heading, and a cell for each class
    heading_width: int  # the least that Weka leaves for its headings
    cell_width: int  # and for its cells


def format_figure(number: float) -> str:
    """A number with the decimals that a printed model has by default."""
    return format_as_weka(number, _DECIMALS)


def _coefficient(number: float) -> str:
    return format_aligned(number, _COEFFICIENT_WIDTH, _DECIMALS)


def room_for(*numbers: float) -> int:
    """The width that Weka allows for the largest of these, with a sign and four decimals."""
    largest = max(map(abs, numbers), default=0)
    return (int(math.log10(largest)) if 1 <= largest < math.inf else 1) + _DECIMALS + 2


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
    """`estimates` has the centres and weights of each class's kernels."""
    columns = [
        [
            f"{format_figure(centre)} ({format_as_weka(weight, 1)})"
            for centre, weight in zip(*own, strict=True)
        ]
        for own in estimates
    ]
    lines = [("[# kernels]", [str(len(column)) for column in columns])]
    lines += [
        ("[std. dev]", list(map(format_figure, widths))),
        ("[precision]", list(map(format_figure, step))),
    ]
    for place in range(max(map(len, columns))):
        row = [own[place] if place < len(own) else "--" if own else "0" for own in columns]
        lines.append((f"K{place + 1}: mean (weight)", row))
    cells = max(*(len(cell) for own in columns for cell in own), *map(len, lines[1][1]), 0)
    headings = len(f"K{max(map(len, columns))}: mean (weight)")
    return AttributeLines(attribute.name, lines, headings, cells)


def naive_bayes_text(labels: Sequence[str], priors: Floats, parts: list[AttributeLines]) -> str:
    labels, shown = list(map(printable, labels)), [f"({format_as_weka(p, 2)})" for p in priors]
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


def logistic_text(ridge: float, labels: Sequence[str], names: Sequence[str], table: Floats) -> str:
    """`table` has a column for each of `labels`, and a row for each name and for the intercept."""
    with np.errstate(over="ignore"):
        odds = np.exp(table[:-1])
    labels, names = list(map(printable, labels)), [*map(printable, names), "Intercept"]
    odds_cells = [
        [format_as_java(n) if n > _LARGEST_PLAIN_ODDS else format_figure(n) for n in row]
        for row in odds
    ]
    cells = [list(map(format_figure, row)) for row in table]
    # The intercepts get room by their size, and all else by its text.
    lengths = (len(cell) for row in [labels, *cells[:-1], *odds_cells] for cell in row)
    width = 2 + max(room_for(0), *map(room_for, table[-1]), *lengths)
    left = 2 + max(map(len, names))

    def line(heading: str, cells: Sequence[str]) -> str:
        return heading.ljust(left) + "".join(cell.rjust(width) for cell in cells)

    head = [line("", ["Class"]), line("Variable", labels), "=" * (left + width * len(labels))]
    lines = [f"Logistic Regression with ridge parameter of {format_as_java(ridge)}"]
    lines += ["Coefficients...", *head, *map(line, names, cells)]
    lines += ["", "", "Odds Ratios...", *head, *map(line, names, odds_cells), ""]
    return "\n".join(lines)


def linear_text(target: str, names: Sequence[str], weights: Floats) -> str:
    """`weights` has one for each name, and then the intercept."""
    terms = [
        f"{_coefficient(w)} * {printable(name)}" for w, name in zip(weights, names, strict=False)
    ]
    lines = ["", "Linear Regression Model", "", f"{printable(target)} =", ""]
    return "\n".join([*lines, " +\n".join(terms) + " +", _coefficient(weights[-1])])


def analysis_text(
    names: Sequence[str], weights: Floats, errors: Floats, r_squared: float, freedom: int
) -> str:
    """What -additional-stats adds to `linear_text`. `freedom` is the degrees of freedom."""
    names = [*map(printable, names), "const"]
    left, terms = 3 + max(len("Variable"), *map(len, names)), len(names) - 1
    with np.errstate(divide="ignore", invalid="ignore"):
        rows = np.column_stack([weights, errors, weights / errors])
        f_statistic = np.divide(r_squared * freedom, (1 - r_squared) * terms) if terms else math.nan
    lines = ["Regression Analysis:", ""]
    lines.append("Variable".ljust(left) + "  Coefficient     SE of Coef        t-Stat")
    for name, row in zip(names, rows, strict=True):
        lines.append(name.ljust(left) + "   ".join(map(_coefficient, row)))
    lines += ["", f"Degrees of freedom = {freedom}", f"R^2 value = {format_figure(r_squared)}"]
    adjusted = 1 - (1 - r_squared) * (freedom + terms) / freedom if terms else math.nan
    lines += [
        f"Adjusted R^2 = {format_as_weka(adjusted, 5)}",
        f"F-statistic = {format_figure(f_statistic)}",
    ]
    return "\n".join(lines)


def linear_machine(terms: list[tuple[float, str]], intercept: float) -> str:
    """One of SMO's machines, from its weights and their attributes' names."""
    lines = ["BinarySMO", "", "Machine linear: showing attribute weights, not support vectors.", ""]
    for place, (weight, name) in enumerate(terms):
        lines.append(f"{' + ' if place else '   '}{_coefficient(weight)} * {printable(name)}")
    return "\n".join([*lines, _signed(intercept), "", _NO_COUNT])


def kernel_machine(terms: list[tuple[float, str]], intercept: float) -> str:
    """The same from its coefficients and their `support_vector`s."""
    lines = [f"{_signed(weight)} * {vector}" for weight, vector in terms]
    lines[:1] = [line.removeprefix(" + ") for line in lines[:1]]
    count = f"Number of support vectors: {len(terms)}"
    return "\n".join(["BinarySMO", "", *lines, _signed(intercept), "", count, "", _NO_COUNT])


def support_vector(values: Floats) -> str:
    return f"<{' '.join(map(format_as_weka, values.tolist()))} > * X]"


def _signed(number: float) -> str:
    return f" {'-' if number < 0 else '+'} {_coefficient(abs(number))}"
