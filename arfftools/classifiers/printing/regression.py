"""Logistic and linear regression, as Weka prints them."""

import math
from collections.abc import Sequence

import numpy as np

from arfftools.classifiers.printing.figures import format_coefficient, format_figure, room_for
from arfftools.data.core.matrix import Floats
from arfftools.data.core.texts import format_as_java, format_as_weka
from arfftools.support.errors import printable

_LARGEST_PLAIN_ODDS = 1e10


def logistic_text(ridge: float, labels: Sequence[str], names: Sequence[str], table: Floats) -> str:
    """Print `table`: a column for each of `labels`, a row for each name and for the intercept."""
    with np.errstate(over="ignore"):
        odds = np.exp(table[:-1])
    labels = list(map(printable, labels))
    names = [*map(printable, names), "Intercept"]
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
    """Print the formula. `weights` has one for each name, and then the intercept."""
    *slopes, intercept = map(format_coefficient, weights)
    terms = [f"{slope} * {printable(name)}" for slope, name in zip(slopes, names, strict=True)]
    lines = ["", "Linear Regression Model", "", f"{printable(target)} =", ""]
    return "\n".join([*lines, " +\n".join(terms) + " +", intercept])


def analysis_text(
    names: Sequence[str], weights: Floats, errors: Floats, r_squared: float, freedom: int
) -> str:
    """Print what -additional-stats adds to `linear_text`. `freedom` is the degrees of freedom."""
    names = [*map(printable, names), "const"]
    left = 3 + max(len("Variable"), *map(len, names))
    terms = len(names) - 1
    with np.errstate(divide="ignore", invalid="ignore"):
        rows = np.column_stack([weights, errors, weights / errors])
        f_statistic = np.divide(r_squared * freedom, (1 - r_squared) * terms) if terms else math.nan
    lines = ["Regression Analysis:", ""]
    lines.append("Variable".ljust(left) + "  Coefficient     SE of Coef        t-Stat")
    for name, row in zip(names, rows, strict=True):
        lines.append(name.ljust(left) + "   ".join(map(format_coefficient, row)))
    lines += ["", f"Degrees of freedom = {freedom}", f"R^2 value = {format_figure(r_squared)}"]
    adjusted = 1 - (1 - r_squared) * (freedom + terms) / freedom if terms else math.nan
    lines += [
        f"Adjusted R^2 = {format_as_weka(adjusted, 5)}",
        f"F-statistic = {format_figure(f_statistic)}",
    ]
    return "\n".join(lines)
