"""Attributes against each other, coloured by class: one pair, or every pair."""

from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Attribute, Schema
from arfftools.data.core.selection import select
from arfftools.reports.plots import by_class
from arfftools.reports.plots.by_class import DRAWABLE, MOST_LABELS, NO_CLASS_LOOK, ColouredRows
from arfftools.reports.plots.canvas import LOOKS, add_title, drawing
from arfftools.reports.plots.histograms import draw_histogram
from arfftools.support.errors import DataError, OptionError, counted, note, quoted
from arfftools.support.tables import distinct_names, name

MAX_MATRIX_ATTRIBUTES = 10
_JITTER = 0.25  # of the distance between two labels
_MOST_VECTOR_DOTS = 20_000  # more go into a PDF or SVG as pixels
_PAIR_INCHES = (5.2, 3.9)
_MATRIX_PANEL_INCHES = 1.55
_INCHES_A_LETTER = 0.065
_INCHES_A_LABEL = 0.17
_LETTERS_ACROSS_PAIR = 50
_LETTERS_ACROSS_MATRIX_PANEL = 22
_MOST_LABELS_IN_MATRIX = 11
_MOST_SLANTED_LABELS = 7
_LONGEST_AXIS_TITLE = 40


def scatter(data: Dataset, across: str | None = None, up: str | None = None) -> Figure:
    """Draw two attributes against each other: by default, the first two predictors."""
    columns = _pair(data.schema, {"--x": across, "--y": up})
    attributes = [data.schema.attributes[column] for column in columns]
    x, y = _points(data, columns)
    if hidden := int(np.isnan([x, y]).any(axis=0).sum()):
        note(f"left out {counted(hidden, 'row')} with a missing or infinite value")
    dots = _Dots(data, size=np.clip(12_000 / max(1, len(data)), 3, 22), panels=1)
    labels = min(MOST_LABELS, max(len(attribute.labels) for attribute in attributes))
    inches = np.maximum(_PAIR_INCHES, 1 + _INCHES_A_LABEL * labels)
    with drawing(inches=(inches[0], inches[1])) as (figure, (axes,)):
        dots.draw(axes, x, y)
        names = distinct_names([attribute.name for attribute in attributes], _LONGEST_AXIS_TITLE)
        axes.set(xlabel=names[0], ylabel=names[1])
        for axis, attribute, cells in zip(
            (axes.xaxis, axes.yaxis), attributes, (x, y), strict=True
        ):
            by_class.set_ticks(axis, attribute, cells, MOST_LABELS if attribute.labels else 7)
        _make_room_for_labels(figure, [axes], [axes], _LETTERS_ACROSS_PAIR)
        add_title(figure, data.schema.relation)
        dots.add_key(figure, [axes])
    return figure


def scatter_matrix(data: Dataset, selection: str | None = None) -> Figure:
    """Draw every pair of the selected attributes, with each one's histogram on the diagonal."""
    columns = by_class.columns_to_draw(data.schema, selection, MAX_MATRIX_ATTRIBUTES)
    side = len(columns)
    if side < 2:
        raise DataError("a scatter matrix needs two attributes that are not text")
    attributes = [data.schema.attributes[column] for column in columns]
    names = distinct_names([a.name for a in attributes], _LETTERS_ACROSS_MATRIX_PANEL)
    points = _points(data, columns)
    dots = _Dots(data, size=np.clip(2_000 / max(1, len(data)), 1.5, 12), panels=side**2)
    stacks = dots.classes or [ColouredRows("", np.ones(len(data), dtype=bool), NO_CLASS_LOOK)]
    inches = max(_MATRIX_PANEL_INCHES, _PAIR_INCHES[0] / side)
    with drawing(side**2, side, (inches, inches)) as (figure, panels):
        for axes, (row, column) in zip(panels, product(range(side), repeat=2), strict=True):
            if row == column:
                # The counts have a hidden axis, since the row's own is in the attribute's units.
                counts = axes.inset_axes((0, 0, 1, 1), sharex=axes)
                cells = by_class.positions(data, columns[row])
                draw_histogram(counts, attributes[row], cells, data.weights, stacks)
                counts.set_axis_off()
                axes.grid(False)
            else:
                dots.draw(axes, points[column], points[row])
            for axis, index in ((axes.xaxis, column), (axes.yaxis, row)):
                most = _MOST_LABELS_IN_MATRIX if attributes[index].labels else 4
                by_class.set_ticks(axis, attributes[index], points[index], most)
                axis.set_label_text(names[index], size=9)
                axis.get_offset_text().set_fontsize(7)
            axes.set(xlim=_limits(attributes[column], points[column]))
            axes.set(ylim=_limits(attributes[row], points[row]))
            axes.tick_params(labelsize=7)
            axes.label_outer()
        _make_room_for_labels(figure, panels[-side:], panels[::side], _LETTERS_ACROSS_MATRIX_PANEL)
        figure.align_labels(panels)
        add_title(figure, data.schema.relation)
        dots.add_key(figure, panels)
    return figure


class _Dots:
    """Draws the rows in their class's colour, or on a colour scale if the class has no labels."""

    def __init__(self, data: Dataset, size: float, panels: int) -> None:
        self._data = data
        self.classes = by_class.classes_of(data)
        is_many = len(data) * panels > _MOST_VECTOR_DOTS
        self._style: dict[str, Any] = {"s": size, "lw": 0, "alpha": 0.75, "rasterized": is_many}
        self._scale: ScalarMappable | None = None
        target = data.schema.class_attribute
        if not self.classes and target and target.kind in ("numeric", "date"):
            self._amounts = by_class.positions(data, data.schema.positions[target.name])
            if len(known := self._amounts[~np.isnan(self._amounts)]):
                self._scale = ScalarMappable(Normalize(known.min(), known.max()), "viridis")

    def draw(self, axes: Axes, x: Floats, y: Floats) -> None:
        if self._scale:
            is_gap = np.isnan(self._amounts)
            axes.scatter(x[is_gap], y[is_gap], **NO_CLASS_LOOK, **self._style)
            scale: dict[str, Any] = {"norm": self._scale.norm, "cmap": self._scale.cmap}
            axes.scatter(x, y, c=self._amounts, **scale, **self._style)
        elif not self.classes:
            axes.scatter(x, y, **LOOKS[0], **self._style)
        for _, rows, look in self.classes:
            # A rare class lies on top, where it can be seen.
            layer = 1 if look is NO_CLASS_LOOK else 3 - rows.mean()
            axes.scatter(x[rows], y[rows], zorder=layer, **look, **self._style)

    def add_key(self, figure: Figure, panels: list[Axes]) -> None:
        """Add the legend or the colour scale, under the class's name."""
        target = self._data.schema.class_attribute
        if self._scale and target:
            gaps = " (grey: missing)" if np.isnan(self._amounts).any() else ""
            shrink = min(1, _PAIR_INCHES[0] / figure.get_figheight())
            label = name(target.name) + gaps
            bar = figure.colorbar(self._scale, ax=panels, label=label, shrink=shrink, pad=0.02)
            by_class.set_ticks(bar.ax.yaxis, target, self._amounts, 7)
            figure.set_figwidth(figure.get_figwidth() + 0.8)
        elif self.classes:
            keys = [Line2D([], [], ls="", ms=6, mew=0, **entry.look) for entry in self.classes]
            by_class.add_legend(figure, self._data, self.classes, keys)


def _pair(schema: Schema, choices: dict[str, str | None]) -> list[int]:
    """Find the column that each flag names. One that was not given gets a first predictor."""
    named = {}
    for flag, choice in choices.items():
        if choice is not None:
            named[flag], *others = select(schema, choice)
            if others or schema.attributes[named[flag]].kind not in DRAWABLE:
                raise OptionError(
                    f"takes one attribute that is not text, not {quoted(choice)}", option=flag
                )
    first = schema.predictors(*DRAWABLE)[: len(choices)].tolist()
    spare = [column for column in first if column not in named.values()]
    if len(spare) + len(named) < len(choices):
        raise DataError(
            "a plot needs two attributes that are not text", advice="name them with --x and --y"
        )
    return [named[flag] if flag in named else spare.pop(0) for flag in choices]


def _points(data: Dataset, columns: list[int]) -> Floats:
    """Place the rows on each attribute. Labels are spread a little, so that all can be seen."""
    points = np.array([by_class.positions(data, column) for column in columns])
    spread = [[_JITTER if data.schema.attributes[c].kind == "nominal" else 0] for c in columns]
    return np.asarray(points + np.random.default_rng(0).uniform(-1, 1, points.shape) * spread)


def _limits(attribute: Attribute, cells: Floats) -> tuple[float, float]:
    if attribute.labels:
        return -0.6, len(attribute.labels) - 0.4
    low, high = by_class.extent(cells)
    margin = 0.07 * (high - low)
    if margin == 0:  # a constant
        margin = max(1.5, abs(low) * 1e-6)
    return low - margin, high + margin


def _make_room_for_labels(figure: Figure, bottom: list[Axes], left: list[Axes], room: int) -> None:
    """Slant the labels that need more than `room` letters across, and grow the figure for them."""
    slanted = 0
    for axes in bottom:
        labels = axes.get_xticklabels()
        letters = max((len(label.get_text()) for label in labels), default=0)
        if letters * len(labels) > room:
            slanted = max(slanted, letters)
            # Slanted labels would reach under the next panel, and push it away.
            angle = 45 if len(bottom) == 1 and len(labels) <= _MOST_SLANTED_LABELS else 90
            for label in labels:
                label.set(rotation=angle, ha="right", va="center", rotation_mode="anchor")
    beside = max((len(t.get_text()) for axes in left for t in axes.get_yticklabels()), default=0)
    figure.set_size_inches(
        figure.get_size_inches() + _INCHES_A_LETTER * np.array([beside, slanted])
    )
