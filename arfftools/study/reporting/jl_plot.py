"""What ``jl --plot`` draws."""

import itertools
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator

from arfftools.reports.plots.canvas import DASHES, LOOKS, drawing
from arfftools.reports.plots.dimensions import label_dimension_axes
from arfftools.study.jl import Distortion, jl_bounds

_FEWEST_POINTS_SHOWN = 10_000
_CURVE_STEPS = 200


def jl_plot(
    epsilons: Sequence[float], beta: float, rows: int, measured: Sequence[Distortion], relation: str
) -> Figure:
    """Draw Fradkin and Madigan's Figure 1 and, beside it, any measured distortion."""
    with drawing(2 if measured else 1) as (figure, panels):
        _draw_bounds(panels[0], epsilons, beta, max(rows, _FEWEST_POINTS_SHOWN))
        if measured:
            _draw_distortions(panels[1], measured, relation)
    return figure


def _draw_bounds(axes: Axes, epsilons: Sequence[float], beta: float, most_points: int) -> None:
    counts = np.unique(np.geomspace(2, most_points, _CURVE_STEPS).astype(np.int64))
    styles = itertools.cycle(zip(LOOKS, DASHES, strict=False))
    for epsilon, (look, dashes) in zip(epsilons, styles, strict=False):
        bounds = [jl_bounds(count, epsilon, beta).achlioptas for count in counts]
        axes.plot(counts, bounds, label=f"ε = {epsilon:g}", color=look["color"], ls=dashes)
    axes.set(xlabel="Number of points", ylabel="Dimensions", xscale="log", ylim=(0, None))
    axes.xaxis.set_major_locator(LogLocator(numticks=6))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
    axes.set_title(f"Achlioptas' bound, β = {beta:g}")
    axes.legend()


def _draw_distortions(axes: Axes, measured: Sequence[Distortion], relation: str) -> None:
    dims = [distortion.dim for distortion in measured]
    curves = {
        "median": [distortion.median for distortion in measured],
        "95th percentile": [distortion.percentile_95 for distortion in measured],
        "max": [distortion.max for distortion in measured],
    }
    for (label, epsilons), look in zip(curves.items(), LOOKS, strict=False):
        axes.plot(dims, epsilons, label=label, **look)
    axes.set_ylim(0, None)
    label_dimension_axes(axes, dims, relation, "measured distortion", "ε of squared distances")
    axes.legend()
