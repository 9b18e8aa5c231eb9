"""Plots. They use Matplotlib's Figure alone, so they need no screen and leave no global state."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from arfftools.filters.projections.pca import Component
from arfftools.formats import files
from arfftools.reports.study_text import METHOD_NAMES
from arfftools.reports.table import name
from arfftools.study.jl import Distortion, jl_bounds
from arfftools.study.runner import Study
from arfftools.study.settings import FULL
from arfftools.study.summary import SummaryRow
from arfftools.support.checks import one_of

_SIZE = (5.6, 3.7)  # inches: a column of a paper
_DPI = 200
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "text.usetex": False,
    "font.size": 10,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.linewidth": 1.6,
    "lines.markersize": 4.5,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
}
# Okabe and Ito's colours, and a marker each, so that they part in greyscale too.
_LOOKS: list[dict[str, Any]] = [
    {"color": "#0072B2", "marker": "o"},
    {"color": "#D55E00", "marker": "s"},
    {"color": "#009E73", "marker": "^"},
    {"color": "#CC79A7", "marker": "D"},
]
_METHOD_LOOKS = dict(zip(("pca", "rp", "lsi", "kpca"), _LOOKS, strict=True))
_LOG_SPAN = 15  # dimensions spread wider than this get a logarithmic axis
_MOST_TICKS = 12
_DIGITS_ACROSS = 48  # how many fit side by side along an axis


def image_format(path: files.Location) -> str:
    return one_of(files.extension(path), (".png", ".pdf", ".svg"), "--plot's extension")[1:]


def render(figure: Figure, kind: str) -> bytes:
    buffer = io.BytesIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(buffer, format=kind, dpi=_DPI)
    return buffer.getvalue()


def save(figure: Figure, path: files.Location) -> None:
    image = render(figure, image_format(path))
    with files.writing(path) as file:
        file.write(image)


def accuracy_plot(study: Study, classifier: str) -> Figure:
    with _figure() as (figure, (axes,)):
        for method in study.settings.methods:
            rows = _rows(study, method, classifier)
            _curve(axes, rows, "mean")
            if method == "rp" and rows[0].trials > 1:
                edges = ([row.dim for row in rows], [r.min for r in rows], [r.max for r in rows])
                color = _METHOD_LOOKS[method]["color"]
                axes.fill_between(*edges, color=color, alpha=0.15, lw=0, label="RP, worst to best")  # type: ignore[arg-type]
        full = _rows(study, FULL, classifier)[0]
        axes.axhline(full.mean, color="#444444", ls="--", lw=1.1, label=METHOD_NAMES[FULL])
        _finish(axes, study.settings.dims or (), study.relation, classifier, "Percent correct")
    return figure


def retained_plot(study: Study) -> Figure:
    with _figure() as (figure, (axes,)):
        for method in study.settings.methods:
            rows = _rows(study, method, study.settings.classifiers[0])
            if rows[0].retained_percent is not None:
                _curve(axes, rows, "retained_percent")
        axes.set_ylim(0, 103)
        dims = study.settings.dims or ()
        _finish(axes, dims, study.relation, "retained variance", "Percent of the variance")
    return figure


def time_plot(study: Study) -> Figure:
    with _figure() as (figure, (axes,)):
        for method in study.settings.methods:
            _curve(axes, _rows(study, method, study.settings.classifiers[0]), "reduce_seconds")
        axes.set_ylim(0, axes.get_ylim()[1] * 1.05)
        dims = study.settings.dims or ()
        _finish(axes, dims, study.relation, "time to reduce", "Seconds to fit and project")
    return figure


def variance_plot(components: Sequence[Component], relation: str, method: str) -> Figure:
    dims = [component.dim for component in components]
    look: dict[str, Any] = _METHOD_LOOKS[method] | ({} if len(dims) <= 60 else {"marker": ""})
    with _figure() as (figure, (axes,)):
        axes.plot(
            dims, [c.retained_percent for c in components], label=METHOD_NAMES[method], **look
        )
        axes.set_ylim(0, 103)
        _finish(axes, dims, relation, "retained variance", "Percent of the variance")
    return figure


def jl_plot(
    epsilons: Sequence[float], beta: float, rows: int, measured: Sequence[Distortion], relation: str
) -> Figure:
    """Fradkin and Madigan's Figure 1 and, beside it, any measured distortion."""
    counts = np.unique(np.geomspace(2, max(rows, 10_000), 200).astype(np.int64))
    with _figure(2 if measured else 1) as (figure, panels):
        for index, epsilon in enumerate(epsilons):
            bounds = [jl_bounds(count, epsilon, beta).achlioptas for count in counts]
            look = {"color": _LOOKS[index % 4]["color"], "ls": ["-", "--", "-.", ":"][index % 4]}
            panels[0].plot(counts, bounds, label=f"ε = {epsilon:g}", **look)
        panels[0].set(xlabel="Number of points", ylabel="Dimensions", xscale="log", ylim=(0, None))
        panels[0].xaxis.set_major_locator(LogLocator(numticks=6))
        panels[0].xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
        panels[0].set_title(f"Achlioptas' bound, β = {beta:g}")
        panels[0].legend()
        if measured:
            dims = [distortion.dim for distortion in measured]
            for index, label in enumerate(("median", "95th percentile", "max")):
                panels[1].plot(dims, [d[2 + index] for d in measured], label=label, **_LOOKS[index])
            panels[1].set_ylim(0, None)
            _finish(panels[1], dims, relation, "measured distortion", "ε of squared distances")
    return figure


@contextmanager
def _figure(panels: int = 1) -> Iterator[tuple[Figure, list[Axes]]]:
    with matplotlib.rc_context(_STYLE):
        figure = Figure((_SIZE[0] * panels, _SIZE[1]), layout="constrained")
        yield figure, [figure.add_subplot(1, panels, index + 1) for index in range(panels)]


def _rows(study: Study, method: str, classifier: str) -> list[SummaryRow]:
    return [row for row in study.summary if (row.method, row.classifier) == (method, classifier)]


def _curve(axes: Axes, rows: list[SummaryRow], figure: str) -> None:
    method = rows[0].method
    points = np.array([(row.dim, getattr(row, figure)) for row in rows])
    axes.plot(*points.T, label=METHOD_NAMES[method], **_METHOD_LOOKS[method])


def _finish(axes: Axes, dims: Sequence[int], relation: str, subject: str, y_label: str) -> None:
    axes.set(title=f"{name(relation)}: {subject}", xlabel="Dimensions", ylabel=y_label)
    if len(dims) > _MOST_TICKS:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        if is_log := max(dims) > _LOG_SPAN * min(dims):
            axes.set_xscale("log")
            axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set_xticks(dims, _spaced_labels(dims, np.log(dims) if is_log else np.array(dims)))
        axes.tick_params(axis="x", which="minor", length=0)
    axes.legend()


def _spaced_labels(dims: Sequence[int], places: Any) -> list[str]:
    """A label for each tick, but none where it would touch the one before."""
    labels, taken = [], -np.inf
    for dim, place in zip(dims, places * _DIGITS_ACROSS / (np.ptp(places) or 1), strict=True):
        half = len(str(dim)) / 2 + 0.25
        labels.append(str(dim) if place - half >= taken else "")
        taken = place + half if labels[-1] else taken
    return labels
