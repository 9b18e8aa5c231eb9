"""A study's plots."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from arfftools.reports.plots.canvas import LOOKS, add_legend_below, drawing
from arfftools.reports.plots.dimensions import label_dimension_axes
from arfftools.study.findings import StudyFindings
from arfftools.study.methods import METHODS
from arfftools.study.reporting.short_names import short_names
from arfftools.study.reporting.study_text import guess_title, metric_heading, title_of
from arfftools.study.summary import SummaryRow, distinct_rows

Look = dict[str, Any]

_METHOD_LOOKS = dict(zip(METHODS, LOOKS, strict=False))
# They differ in shade as well as in dashes, and each pattern repeats within a legend's key.
_UNREDUCED_LOOKS: list[Look] = [
    {"color": "#000000", "ls": (0, (5, 2))},
    {"color": "#707070", "ls": (0, (5, 1.5, 1, 1.5))},
    {"color": "#a0a0a0", "ls": "-"},
]
_GUESS_LOOK: Look = {"color": "#444444", "ls": ":"}
_LEVEL_WIDTH = 1.2
_LEVEL_SHARE = 0.006  # of the plot's height, that a line so wide covers
_BAND_OPACITY = 0.15
_MOST_METHODS_WITH_BANDS = 4  # among more, the bands hide the curves
_MOST_DECADES_WITH_STEPS = 2.5  # a shorter logarithmic axis has ticks at 2 and 5 too


def accuracy_plot(study: StudyFindings, classifier: str) -> Figure:
    plan = study.plan
    titles = dict(zip(plan.classifiers, short_names(list(plan.classifiers.values())), strict=True))
    with drawing() as (figure, (axes,)):
        for method, look in _looks(study).items():
            rows = _rows(study, method, classifier)
            _draw_curve(axes, study, rows, "score", look)
            if len(plan.methods) <= _MOST_METHODS_WITH_BANDS:
                _draw_band(axes, rows, look["color"])
        _draw_unreduced(axes, study, classifier)
        if study.baseline is not None:
            axes.axhline(study.baseline, lw=_LEVEL_WIDTH, label=guess_title(study), **_GUESS_LOOK)
        band_key = Patch(color="black", alpha=_BAND_OPACITY, lw=0, label="± 1 standard deviation")
        extra_keys = [band_key] if axes.collections else []
        _finish(figure, axes, study, titles[classifier], metric_heading(study), extra_keys)
    return figure


def retained_plot(study: StudyFindings) -> Figure:
    with drawing() as (figure, (axes,)):
        for method, look in _looks(study).items():
            _draw_curve(axes, study, _rows(study, method), "retained_percent", look)
        axes.set_ylim(0, 103)
        _finish(figure, axes, study, "retained variance", "Percent of the variance")
    return figure


def time_plot(study: StudyFindings) -> Figure:
    with drawing() as (figure, (axes,)):
        for method, look in _looks(study).items():
            _draw_curve(axes, study, _rows(study, method), "reduce_seconds", look)
        _use_logarithmic_heights(axes)
        timed = "Seconds to fit and to project all rows\n(mean of a split, on one thread)"
        _finish(figure, axes, study, "time to reduce", timed)
    return figure


def _looks(study: StudyFindings) -> dict[str, Look]:
    """Give a method the same look in every study. The others take what is left, with open marks."""
    methods = study.plan.methods
    taken = [_METHOD_LOOKS[method] for method in methods if method in _METHOD_LOOKS]
    free = [look for look in LOOKS if look not in taken]
    spare = itertools.cycle(free if free else LOOKS)
    looks = {}
    for method in methods:
        if method in _METHOD_LOOKS:
            looks[method] = _METHOD_LOOKS[method]
        else:
            looks[method] = next(spare) | {"markerfacecolor": "white"}
    return looks


def _rows(study: StudyFindings, method: str, classifier: str | None = None) -> list[SummaryRow]:
    """Give a method's rows with one classifier: by default, the first."""
    if classifier is None:
        classifier = next(iter(study.plan.classifiers))
    rows = distinct_rows(study.summary)
    return [row for row in rows if row.method == method and row.classifier == classifier]


def _draw_curve(
    axes: Axes, study: StudyFindings, rows: list[SummaryRow], field: str, look: Look
) -> None:
    rows = [row for row in rows if getattr(row, field) is not None]
    if rows:
        dims = [row.dim_used for row in rows]
        heights = [getattr(row, field) for row in rows]
        axes.plot(dims, heights, label=title_of(study, rows[0].method), **look)


def _draw_band(axes: Axes, rows: list[SummaryRow], colour: str) -> None:
    """Shade one standard deviation on either side, which does not grow with the number of runs."""
    rows = [row for row in rows if row.score_sd is not None]
    dims = [row.dim_used for row in rows]
    means = np.array([row.score for row in rows], dtype=float)
    deviations = np.array([row.score_sd for row in rows], dtype=float)
    shading: Look = {"color": colour, "alpha": _BAND_OPACITY}
    if len(rows) > 1:
        axes.fill_between(dims, means - deviations, means + deviations, lw=0, **shading)
    elif rows:
        axes.vlines(dims, means - deviations, means + deviations, lw=10, **shading)


def _draw_unreduced(axes: Axes, study: StudyFindings, classifier: str) -> None:
    """Draw a level line for each scaling. Those that would hide each other become one line."""
    names = study.plan.unreduced_names
    scores = {scaling: _rows(study, name, classifier)[0].score for scaling, name in names.items()}
    heights = [row.score for row in study.summary if row.classifier == classifier]
    known_heights = [height for height in [*heights, study.baseline] if height is not None]
    scalings_by_level: dict[float, list[str]] = {}
    for scaling, score in scores.items():
        if score is None:
            continue
        line_width = _LEVEL_SHARE * np.ptp(known_heights)
        touched = (level for level in scalings_by_level if abs(level - score) <= line_width)
        scalings_by_level.setdefault(next(touched, score), []).append(scaling)
    for (level, scalings), look in zip(scalings_by_level.items(), _UNREDUCED_LOOKS, strict=False):
        is_only_line = len(scalings) == len(names)
        label = "unreduced" if is_only_line else f"unreduced, {' or '.join(scalings)}"
        axes.axhline(level, lw=_LEVEL_WIDTH, label=label, **look)


def _use_logarithmic_heights(axes: Axes) -> None:
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    # Small differences stay small, and the axis always holds some round numbers.
    low, high = low / 2, high * 2
    axes.set_ylim(low, high)
    steps = (1, 2, 5) if np.log10(high / low) <= _MOST_DECADES_WITH_STEPS else (1,)
    axes.yaxis.set_major_locator(LogLocator(subs=steps))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda seconds, _: f"{seconds:g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())


def _finish(
    figure: Figure,
    axes: Axes,
    study: StudyFindings,
    subject: str,
    y_label: str,
    extra_keys: Sequence[Artist] = (),
) -> None:
    dims = sorted({row.dim_used for row in study.summary if row.dim})
    label_dimension_axes(axes, dims, study.relation, subject, y_label)
    keys = [*axes.lines, *extra_keys]
    add_legend_below(figure, keys, [str(key.get_label()) for key in keys])
