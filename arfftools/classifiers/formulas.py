"""Linear models as text."""

from collections.abc import Sequence

from arfftools.data.matrix import Floats
from arfftools.support.errors import printable


def coefficient_table(
    title: str, sums: Sequence[str], names: Sequence[str], coefficients: Floats, intercepts: Floats
) -> str:
    """A formula for each of `sums`, in the attributes' own units. Terms of 0 are left out."""
    lines = [title]
    for label, row, intercept in zip(sums, coefficients, intercepts, strict=True):
        terms = zip(row.tolist(), names, strict=True)
        lines += ["", f"{printable(label)} ="]
        lines += [f"{number:14.6g} * {printable(name)} +" for number, name in terms if number]
        lines.append(f"{intercept:14.6g}")
    return "\n".join([*lines, ""])
