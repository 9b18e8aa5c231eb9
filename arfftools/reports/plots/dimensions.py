"""The axis of dimensions that several plots share, and PCA's variance along it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter

from arfftools.filters.projections.pca import Component
from arfftools.reports.plots.canvas import LOOKS, drawing
from arfftools.support.tables import name

_LOG_SPAN = 15  # dimensions spread wider than this get a logarithmic axis
_MOST_TICKS = 12
_MOST_MARKERS = 60
_DIGITS_ACROSS = 48  # how many fit side by side along an axis


def variance_plot(components: Sequence[Component], relation: str) -> Figure:
    """Draw the scree plot of each component's own share and, beside it, their running total."""
    dims = [component.dim for component in components]
    look: dict[str, Any] = dict(LOOKS[0])
    if len(dims) > _MOST_MARKERS:
        look["marker"] = ""
    with drawing(2) as (figure, (scree, retained)):
        scree.plot(dims, [component.percent for component in components], **look)
        scree.set_ylim(0, None)
        label_dimension_axes(scree, dims, relation, "scree plot", "Percent of the variance in it")
        scree.set_xlabel("Component")
        retained.plot(dims, [component.retained_percent for component in components], **look)
        retained.set_ylim(0, 103)
        label_dimension_axes(
            retained, dims, relation, "retained variance", "Percent of the variance"
        )
    return figure


def label_dimension_axes(
    axes: Axes, dims: Sequence[int], relation: str, subject: str, y_label: str
) -> None:
    """Give a plot against `dims` its title, its labels and its ticks."""
    axes.set(title=f"{name(relation)}: {subject}", xlabel="Dimensions", ylabel=y_label)
    if len(dims) > _MOST_TICKS:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        return
    places = np.array(dims, dtype=float)
    if max(dims) > _LOG_SPAN * min(dims):
        axes.set_xscale("log")
        axes.xaxis.set_minor_formatter(NullFormatter())
        places = np.log(places)
    axes.set_xticks(dims, _spaced_labels(dims, places))
    axes.tick_params(axis="x", which="minor", length=0)


def _spaced_labels(dims: Sequence[int], places: Any) -> list[str]:
    """Label each tick, except where the label would touch the one before."""
    places_in_digits = places * _DIGITS_ACROSS / (np.ptp(places) or 1)
    labels = []
    free_from = -np.inf
    for dim, place in zip(dims, places_in_digits, strict=True):
        half_width = len(str(dim)) / 2 + 0.25
        if place - half_width >= free_from:
            labels.append(str(dim))
            free_from = place + half_width
        else:
            labels.append("")
    return labels
