"""Bar charts of attributes: the values of each, with the classes stacked, and their ranking."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from arfftools.data.core.dataset import Dataset
from arfftools.data.core.matrix import Floats
from arfftools.data.core.schema import Attribute, Schema
from arfftools.filters.selection.rank import SCORERS, AttributeScore
from arfftools.reports.plots import by_class
from arfftools.reports.plots.by_class import DRAWABLE, LONGEST_LABEL, MOST_LABELS, ColouredRows
from arfftools.reports.plots.canvas import LOOKS, add_title, drawing
from arfftools.support.errors import DataError
from arfftools.support.tables import distinct_names, name

MAX_PANELS = 60
_PANEL_INCHES = (2.5, 1.9)
_INCHES_A_BAR = 0.15
_INCHES_A_LETTER = 0.055
_INCHES_OF_MARGIN = 0.75
_LONGEST_TITLE = 30
_FEWEST_BINS = 8
_MOST_BINS = 20
_MOST_TICKS = 5
_RANKING_INCHES_ACROSS = 5.6
_RANKING_INCHES_A_BAR = 0.2
_BAR_WIDTH = 0.7  # of the distance between two labels


def histograms(data: Dataset, selection: str | None = None) -> Figure:
    """Draw a panel for each selected attribute: by default, the predictors and the class."""
    schema = data.schema
    target = schema.class_attribute
    room = MAX_PANELS - 1 if selection is None else MAX_PANELS  # the class takes one
    columns = by_class.columns_to_draw(schema, selection, room)
    if selection is None and target and target.kind in DRAWABLE:
        columns.append(schema.positions[target.name])
    if not columns:
        raise DataError("there is no numeric, nominal or date attribute to draw")
    attributes = [schema.attributes[column] for column in columns]
    titles = distinct_names([attribute.name for attribute in attributes], _LONGEST_TITLE)
    classes = by_class.classes_of(data)
    stacks = classes or [ColouredRows("", np.ones(len(data), dtype=bool), LOOKS[0])]
    unit = "rows" if (data.weights == 1).all() else "weight"
    across = min(5, int(np.ceil(len(columns) ** 0.5)))
    with drawing(len(columns), across) as (figure, panels):
        for axes, column, attribute, title in zip(panels, columns, attributes, titles, strict=True):
            cells = by_class.positions(data, column)
            if attribute.kind == "nominal":
                _draw_bars(axes, attribute, cells, data.weights, stacks, unit)
            else:
                draw_histogram(axes, attribute, cells, data.weights, stacks)
                by_class.set_ticks(axes.xaxis, attribute, cells, _MOST_TICKS)
                axes.yaxis.set_major_locator(by_class.round_ticks(data.weights, _MOST_TICKS))
                axes.set_ylabel(unit, size=8)
            if np.isnan(cells).all():
                axes.set(xticks=[], yticks=[])
                axes.text(0.5, 0.5, "no values", ha="center", size=9, transform=axes.transAxes)
            axes.set_title(title, fontsize=9)
            axes.tick_params(labelsize=8)
            axes.xaxis.get_offset_text().set_fontsize(8)
        _make_room_for_labels(figure, panels, across)
        add_title(figure, schema.relation)
        if classes:
            keys = [Patch(color=entry.look["color"]) for entry in classes]
            by_class.add_legend(figure, data, classes, keys)
    return figure


def ranking_plot(scores: Sequence[AttributeScore], by: str, schema: Schema) -> Figure:
    """Draw a bar for each of the best attributes."""
    shown = scores[:MOST_LABELS]
    inches = (_RANKING_INCHES_ACROSS, _INCHES_OF_MARGIN + _RANKING_INCHES_A_BAR * (len(shown) + 1))
    with drawing(inches=inches) as (figure, (axes,)):
        axes.barh(range(len(shown)), [entry.score for entry in shown], color=LOOKS[0]["color"])
        names = distinct_names([entry.name for entry in shown], LONGEST_LABEL)
        axes.set_yticks(range(len(shown)), names)
        axes.set_xlabel(f"{SCORERS[by].title}, for '{name(schema.class_name, 20)}'")
        axes.set(xlim=(0, None), ylim=(len(shown) - 0.4, -0.6))
        axes.grid(False, axis="y")
        is_cut = len(shown) < len(scores)
        subject = f"the best {len(shown)} of {len(scores):,}" if is_cut else "best attributes"
        add_title(figure, f"{name(schema.relation)}: {subject}")
    return figure


def draw_histogram(
    axes: Axes, attribute: Attribute, cells: Floats, weights: Floats, stacks: list[ColouredRows]
) -> None:
    """Draw upright bars, with the classes one on top of another."""
    known = cells[~np.isnan(cells)]
    bins = int(np.clip(2 * len(known) ** 0.5, _FEWEST_BINS, _MOST_BINS))
    edges = _edges(known, MOST_LABELS if attribute.labels else bins)
    bottom = np.zeros(len(edges) - 1)
    for _, rows, look in stacks:
        heights = np.histogram(cells[rows], edges, weights=weights[rows])[0]
        if attribute.kind == "nominal":
            middles = (edges[:-1] + edges[1:]) / 2
            axes.bar(middles, heights, _BAR_WIDTH * np.diff(edges), bottom, color=look["color"])
        else:
            axes.stairs(bottom + heights, edges, baseline=bottom, fill=True, color=look["color"])
        bottom = bottom + heights
    axes.set_ylim(0, _axis_end(bottom.max()))
    if len(edges) == 2:  # a constant is one bar, not a full panel
        axes.margins(x=2)
    axes.grid(False, axis="x")


def _draw_bars(
    axes: Axes,
    attribute: Attribute,
    cells: Floats,
    weights: Floats,
    stacks: list[ColouredRows],
    unit: str,
) -> None:
    """Draw a bar for each label, lying down so that it can be read. Of many, the commonest."""
    labels = attribute.labels
    is_known = ~np.isnan(cells)
    table = np.array(
        [
            np.bincount(cells[rows & is_known].astype(int), weights[rows & is_known], len(labels))
            for _, rows, _ in stacks
        ]
    )
    totals = table.sum(axis=0)
    codes = np.arange(len(labels))
    if len(labels) > MOST_LABELS:
        codes = np.argsort(-totals, kind="stable")[:MOST_LABELS]
        unit += f" (top {MOST_LABELS} of {len(labels):,} labels)"
    table = table[:, codes]
    for (_, _, look), lengths, ends in zip(stacks, table, table.cumsum(axis=0), strict=True):
        used = np.flatnonzero(lengths)
        axes.barh(used, lengths[used], _BAR_WIDTH, (ends - lengths)[used], color=look["color"])
    axes.set_yticks(range(len(codes)), distinct_names([labels[c] for c in codes], LONGEST_LABEL))
    axes.set(xlim=(0, _axis_end(totals.max(initial=0))), ylim=(len(codes) - 0.4, -0.6))
    axes.set_xlabel(unit, size=8)
    axes.grid(False, axis="y")
    axes.xaxis.set_major_locator(by_class.round_ticks(weights, _MOST_TICKS))


def _axis_end(longest_bar: float) -> float:
    return 1.05 * longest_bar if longest_bar > 0 else 1


def _make_room_for_labels(figure: Figure, panels: list[Axes], across: int) -> None:
    """Make each row of panels as tall, and each column as wide, as its labels need."""
    labels = [[label.get_text() for label in axes.get_yticklabels()] for axes in panels]
    bars = [max(map(len, labels[row : row + across])) for row in range(0, len(panels), across)]
    heights = np.maximum(_PANEL_INCHES[1] - _INCHES_OF_MARGIN, _INCHES_A_BAR * np.array(bars))
    letters = sum(
        max((len(text) for texts in labels[column::across] for text in texts), default=0)
        for column in range(across)
    )
    grid = panels[0].get_gridspec()
    assert grid is not None
    grid.set_height_ratios(heights)
    figure.set_size_inches(
        _PANEL_INCHES[0] * across + _INCHES_A_LETTER * letters,
        (heights + _INCHES_OF_MARGIN).sum(),
    )


def _edges(known: Floats, bins: int) -> Floats:
    low, high = by_class.extent(known)
    if by_class.is_whole(known) or low == high:
        # Each bin holds as many whole numbers as the next, or the bars would rise and fall in turn.
        width = np.ceil((high - low + 1) / bins)
        return np.asarray(low - 0.5 + width * np.arange((high - low) // width + 2), dtype=float)
    return np.linspace(low, high, bins + 1, dtype=float)
