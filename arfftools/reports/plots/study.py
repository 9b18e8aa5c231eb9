"""A study's plots."""

import itertools
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arfftools.reports.plots.canvas import LOOKS, drawing
from arfftools.reports.plots.dimensions import METHOD_LOOKS, finish
from arfftools.reports.study_text import guess_title, metric_heading, title_of
from arfftools.study.runner import Study
from arfftools.study.settings import known_methods, unreduced_names
from arfftools.study.summary import SummaryRow, dim_used, distinct_rows

_LEVEL: dict[str, Any] = {"color": "#444444", "lw": 1.1}
_UNREDUCED_DASHES = ("--", "-.", (0, (8, 2)))
_LEGEND_COLUMNS = 3
_LEGEND_ROW_INCHES = 0.2
_MOST_METHODS_WITH_BANDS = 4  # among more, the bands hide the curves


def accuracy_plot(study: Study, classifier: str) -> Figure:
    settings = study.settings
    with drawing() as (figure, (axes,)):
        for method, look in _looks(study).items():
            rows = [row for row in _rows(study, method, classifier) if row.score is not None]
            _curve(axes, study, rows, "score", look)
            has_band = len(settings.methods) <= _MOST_METHODS_WITH_BANDS and len(rows) > 1
            if has_band and known_methods(settings)[method].is_random and rows[0].trials > 1:
                dims, lows, highs = np.array(
                    [(dim_used(r), r.score_min, r.score_max) for r in rows]
                ).T
                label = f"{title_of(study, method)}, worst to best"
                axes.fill_between(
                    dims, lows, highs, color=look["color"], alpha=0.15, lw=0, label=label
                )
        for name, dashes in zip(
            unreduced_names(settings).values(), _UNREDUCED_DASHES, strict=False
        ):
            if (level := _rows(study, name, classifier)[0].score) is not None:
                axes.axhline(level, ls=dashes, label=title_of(study, name), **_LEVEL)
        if study.baseline is not None:
            axes.axhline(study.baseline, ls=":", label=guess_title(study), **_LEVEL)
        _finish(figure, axes, study, classifier, metric_heading(study))
    return figure


def retained_plot(study: Study) -> Figure:
    with drawing() as (figure, (axes,)):
        for method, look in _looks(study).items():
            rows = _rows(study, method, study.settings.classifiers[0])
            if rows[0].retained_percent is not None:
                _curve(axes, study, rows, "retained_percent", look)
        axes.set_ylim(0, 103)
        _finish(figure, axes, study, "retained variance", "Percent of the variance")
    return figure


def time_plot(study: Study) -> Figure:
    with drawing() as (figure, (axes,)):
        for method, look in _looks(study).items():
            rows = _rows(study, method, study.settings.classifiers[0])
            _curve(axes, study, rows, "reduce_seconds", look)
        axes.set_ylim(0, axes.get_ylim()[1] * 1.05)
        _finish(figure, axes, study, "time to reduce", "Seconds to fit and project")
    return figure


def _looks(study: Study) -> dict[str, dict[str, Any]]:
    """A method looks the same in every study. The user's own take what is left, with open marks."""
    taken = [METHOD_LOOKS[method] for method in study.settings.methods if method in METHOD_LOOKS]
    spare = itertools.cycle([look for look in LOOKS if look not in taken] or LOOKS)
    return {
        method: METHOD_LOOKS.get(method) or next(spare) | {"markerfacecolor": "white"}
        for method in study.settings.methods
    }


def _rows(study: Study, method: str, classifier: str) -> list[SummaryRow]:
    rows = distinct_rows(study.summary)
    return [row for row in rows if (row.method, row.classifier) == (method, classifier)]


def _curve(
    axes: Axes, study: Study, rows: list[SummaryRow], field: str, look: dict[str, Any]
) -> None:
    if rows:
        heights = [getattr(row, field) for row in rows]
        axes.plot(list(map(dim_used, rows)), heights, label=title_of(study, rows[0].method), **look)


def _finish(figure: Figure, axes: Axes, study: Study, subject: str, y_label: str) -> None:
    """The legend goes underneath, where it covers no curve, and the figure grows to hold it."""
    dims = sorted({dim_used(row) for row in study.summary if row.dim})
    finish(axes, dims, study.relation, subject, y_label, has_legend=False)
    if entries := len(axes.get_legend_handles_labels()[1]):
        figure.legend(loc="outside lower center", ncols=_LEGEND_COLUMNS)
        figure.set_figheight(
            figure.get_figheight() + _LEGEND_ROW_INCHES * entries / _LEGEND_COLUMNS
        )
