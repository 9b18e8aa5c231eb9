"""A comparison as a plot: data sets down, and a dot with its spread for each recipe."""

import itertools

import numpy as np
from matplotlib.figure import Figure

from arfftools.reports.plots.canvas import LOOKS, add_legend_below, drawing
from arfftools.study.cells import ComparisonFindings
from arfftools.study.reporting.wording import capitalized
from arfftools.support.tables import distinct_names

_INCHES_ACROSS = 5.6
_INCHES_A_DOT = 0.16
_INCHES_OF_MARGIN = 1.0
_LONGEST_DATA_NAME = 24
_LONGEST_RECIPE = 36


def comparison_plot(comparison: ComparisonFindings) -> Figure:
    rows = comparison.cells_by_data()
    labels = distinct_names(comparison.short_names, _LONGEST_RECIPE)
    places_a_row = len(labels) + 1  # one stays empty, between two data sets
    middles = np.arange(len(rows)) * places_a_row
    height = _INCHES_OF_MARGIN + _INCHES_A_DOT * places_a_row * len(rows)
    with drawing(inches=(_INCHES_ACROSS, height)) as (figure, (axes,)):
        for index, (label, look) in enumerate(zip(labels, itertools.cycle(LOOKS))):
            cells = [row[index] for row in rows.values()]
            means = np.array([cell.mean for cell in cells], dtype=float)  # a gap is NaN
            deviations = [cell.sd or 0 for cell in cells]
            offset = index - (len(labels) - 1) / 2
            axes.errorbar(means, middles + offset, xerr=deviations, ls="", label=label, **look)
        axes.set_yticks(middles, distinct_names(list(rows), _LONGEST_DATA_NAME))
        axes.set_ylim(middles[-1] + places_a_row / 2, -places_a_row / 2)
        axes.grid(False, axis="y")
        title = capitalized(comparison.scorer.measure.title)
        axes.set_xlabel(f"{title}: mean ± 1 standard deviation")
        add_legend_below(figure, *axes.get_legend_handles_labels())
    return figure
