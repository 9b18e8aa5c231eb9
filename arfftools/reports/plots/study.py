"""A study's plots."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arfftools.reports.plots.canvas import drawing
from arfftools.reports.plots.dimensions import METHOD_LOOKS, finish
from arfftools.reports.study_text import METHOD_NAMES
from arfftools.study.runner import Study
from arfftools.study.settings import FULL
from arfftools.study.summary import SummaryRow


def accuracy_plot(study: Study, classifier: str) -> Figure:
    with drawing() as (figure, (axes,)):
        for method in study.settings.methods:
            rows = _rows(study, method, classifier)
            _curve(axes, rows, "mean")
            if method == "rp" and rows[0].trials > 1:
                edges = ([row.dim for row in rows], [r.min for r in rows], [r.max for r in rows])
                color = METHOD_LOOKS[method]["color"]
                axes.fill_between(*edges, color=color, alpha=0.15, lw=0, label="RP, worst to best")  # type: ignore[arg-type]
        full = _rows(study, FULL, classifier)[0]
        axes.axhline(full.mean, color="#444444", ls="--", lw=1.1, label=METHOD_NAMES[FULL])
        finish(axes, study.settings.dims or (), study.relation, classifier, "Percent correct")
    return figure


def retained_plot(study: Study) -> Figure:
    with drawing() as (figure, (axes,)):
        for method in study.settings.methods:
            rows = _rows(study, method, study.settings.classifiers[0])
            if rows[0].retained_percent is not None:
                _curve(axes, rows, "retained_percent")
        axes.set_ylim(0, 103)
        dims = study.settings.dims or ()
        finish(axes, dims, study.relation, "retained variance", "Percent of the variance")
    return figure


def time_plot(study: Study) -> Figure:
    with drawing() as (figure, (axes,)):
        for method in study.settings.methods:
            _curve(axes, _rows(study, method, study.settings.classifiers[0]), "reduce_seconds")
        axes.set_ylim(0, axes.get_ylim()[1] * 1.05)
        dims = study.settings.dims or ()
        finish(axes, dims, study.relation, "time to reduce", "Seconds to fit and project")
    return figure


def _rows(study: Study, method: str, classifier: str) -> list[SummaryRow]:
    return [row for row in study.summary if (row.method, row.classifier) == (method, classifier)]


def _curve(axes: Axes, rows: list[SummaryRow], figure: str) -> None:
    method = rows[0].method
    points = np.array([(row.dim, getattr(row, figure)) for row in rows])
    axes.plot(*points.T, label=METHOD_NAMES[method], **METHOD_LOOKS[method])
