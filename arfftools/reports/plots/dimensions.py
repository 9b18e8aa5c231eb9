"""Plots against dimension: retained variance and distortion, and the axis that all share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from arfftools.filters.projections.pca import Component
from arfftools.reports.plots.canvas import LOOKS, drawing
from arfftools.reports.table import name
from arfftools.study.jl import Distortion, jl_bounds
from arfftools.study.methods import METHODS

METHOD_LOOKS = dict(zip(METHODS, LOOKS, strict=False))
_LOG_SPAN = 15  # dimensions spread wider than this get a logarithmic axis
_MOST_TICKS = 12
_DIGITS_ACROSS = 48  # how many fit side by side along an axis


def variance_plot(components: Sequence[Component], relation: str, method: str) -> Figure:
    dims = [component.dim for component in components]
    look: dict[str, Any] = METHOD_LOOKS[method] | ({} if len(dims) <= 60 else {"marker": ""})
    with drawing() as (figure, (axes,)):
        axes.plot(
            dims, [c.retained_percent for c in components], label=METHODS[method].title, **look
        )
        axes.set_ylim(0, 103)
        finish(axes, dims, relation, "retained variance", "Percent of the variance")
    return figure


def jl_plot(
    epsilons: Sequence[float], beta: float, rows: int, measured: Sequence[Distortion], relation: str
) -> Figure:
    """Fradkin and Madigan's Figure 1 and, beside it, any measured distortion."""
    counts = np.unique(np.geomspace(2, max(rows, 10_000), 200).astype(np.int64))
    with drawing(2 if measured else 1) as (figure, panels):
        for index, epsilon in enumerate(epsilons):
            bounds = [jl_bounds(count, epsilon, beta).achlioptas for count in counts]
            look = {"color": LOOKS[index % 4]["color"], "ls": ["-", "--", "-.", ":"][index % 4]}
            panels[0].plot(counts, bounds, label=f"ε = {epsilon:g}", **look)
        panels[0].set(xlabel="Number of points", ylabel="Dimensions", xscale="log", ylim=(0, None))
        panels[0].xaxis.set_major_locator(LogLocator(numticks=6))
        panels[0].xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
        panels[0].set_title(f"Achlioptas' bound, β = {beta:g}")
        panels[0].legend()
        if measured:
            dims = [distortion.dim for distortion in measured]
            for index, label in enumerate(("median", "95th percentile", "max")):
                panels[1].plot(dims, [d[2 + index] for d in measured], label=label, **LOOKS[index])
            panels[1].set_ylim(0, None)
            finish(panels[1], dims, relation, "measured distortion", "ε of squared distances")
    return figure


def finish(
    axes: Axes,
    dims: Sequence[int],
    relation: str,
    subject: str,
    y_label: str,
    has_legend: bool = True,
) -> None:
    axes.set(title=f"{name(relation)}: {subject}", xlabel="Dimensions", ylabel=y_label)
    if len(dims) > _MOST_TICKS:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        if is_log := max(dims) > _LOG_SPAN * min(dims):
            axes.set_xscale("log")
            axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set_xticks(dims, _spaced_labels(dims, np.log(dims) if is_log else np.array(dims)))
        axes.tick_params(axis="x", which="minor", length=0)
    if has_legend:
        axes.legend()


def _spaced_labels(dims: Sequence[int], places: Any) -> list[str]:
    """A label for each tick, but none where it would touch the one before."""
    labels, taken = [], -np.inf
    for dim, place in zip(dims, places * _DIGITS_ACROSS / (np.ptp(places) or 1), strict=True):
        half = len(str(dim)) / 2 + 0.25
        labels.append(str(dim) if place - half >= taken else "")
        taken = place + half if labels[-1] else taken
    return labels
