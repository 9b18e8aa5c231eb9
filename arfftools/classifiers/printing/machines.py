"""SMO's machines, as Weka prints them."""

from arfftools.classifiers.printing.figures import format_coefficient
from arfftools.data.core.matrix import Floats
from arfftools.data.core.texts import format_as_weka
from arfftools.support.errors import printable

# Our solvers keep no such count, and this is how Weka says that it has none.
_NO_COUNT = "Number of kernel evaluations: -1"


def linear_machine(terms: list[tuple[float, str]], intercept: float) -> str:
    """Print one of SMO's machines, from its weights and their attributes' names."""
    lines = ["BinarySMO", "", "Machine linear: showing attribute weights, not support vectors.", ""]
    for place, (weight, name) in enumerate(terms):
        lines.append(f"{' + ' if place else '   '}{format_coefficient(weight)} * {printable(name)}")
    return "\n".join([*lines, _signed(intercept), "", _NO_COUNT])


def kernel_machine(terms: list[tuple[float, str]], intercept: float) -> str:
    """Print one of SMO's machines, from its coefficients and their `support_vector`s."""
    lines = [f"{_signed(weight)} * {vector}" for weight, vector in terms]
    lines[:1] = [line.removeprefix(" + ") for line in lines[:1]]
    count = f"Number of support vectors: {len(terms)}"
    return "\n".join(["BinarySMO", "", *lines, _signed(intercept), "", count, "", _NO_COUNT])


def support_vector(values: Floats) -> str:
    return f"<{' '.join(map(format_as_weka, values.tolist()))} > * X]"


def _signed(number: float) -> str:
    return f" {'-' if number < 0 else '+'} {format_coefficient(abs(number))}"
