"""The data itself, coloured by class: histograms of its attributes, and two of them as a map."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from arfftools.data import matrix
from arfftools.data.dataset import Dataset
from arfftools.data.labels import class_values, with_scorable_class
from arfftools.data.matrix import Flags, Floats
from arfftools.data.schema import Attribute, Kind, predictors_of
from arfftools.data.selection import select
from arfftools.reports.plots.canvas import LOOKS, drawing
from arfftools.reports.table import name
from arfftools.support.errors import (
    DataError,
    OptionError,
    counted,
    note,
    printable,
    quoted,
    silenced,
)

_DRAWABLE: tuple[Kind, ...] = ("numeric", "nominal", "date")
_MOST_PANELS = 60
_PANELS_ACROSS = 5
_PANEL_INCHES = (2.6, 2.2)
_MOST_BINS = 20
_MOST_TICKS = 8  # labels past this many are not named along an axis
_LONGEST_TICK, _LETTERS_ACROSS_PANEL = 14, 28
_JITTER = 0.25  # of the distance between two labels
_LARGEST_DRAWN = 1e300  # Matplotlib's arithmetic on an axis overflows past it


def histograms(data: Dataset) -> Figure:
    """A panel for each attribute, with the classes stacked."""
    schema = data.schema
    columns = predictors_of(schema, *_DRAWABLE).tolist()
    if len(columns) >= _MOST_PANELS:
        note(f"the plot shows the first {_MOST_PANELS - 1} of {len(columns):,} predictors")
        del columns[_MOST_PANELS - 1 :]
    if schema.class_attribute and schema.class_attribute.kind in _DRAWABLE:
        columns.append(schema.class_index)
    if not columns:
        raise DataError("there is no numeric, nominal or date attribute to draw")
    groups = _groups(data)
    colors = [look["color"] for look in LOOKS[: len(groups)]]
    with drawing(len(columns), _PANELS_ACROSS, _PANEL_INCHES) as (figure, panels):
        for axes, column in zip(panels, columns, strict=True):
            attribute, cells = schema.attributes[column], _cells(data, column)
            edges, bottom = _edges(attribute, cells[~np.isnan(cells)]), 0
            for rows, color in zip(groups.values(), colors, strict=True):
                heights = np.histogram(cells[rows], edges, weights=data.weights[rows])[0]
                axes.stairs(bottom + heights, edges, baseline=bottom, fill=True, color=color)
                bottom = bottom + heights
            axes.set_title(name(attribute.name, 26), fontsize=9)
            axes.tick_params(labelsize=8)
            _name_ticks(axes.xaxis, attribute, _LETTERS_ACROSS_PANEL)
        if len(groups) > 1:
            keys = [Patch(color=color) for color in colors]
            figure.legend(
                keys, list(map(name, groups)), loc="outside upper left", ncols=len(panels[:4]) + 1
            )
    return figure


def scatter(data: Dataset, across: str | None = None, up: str | None = None) -> Figure:
    """Two attributes against each other: by default, the first two predictors."""
    columns = _chosen(data, {"--x": across, "--y": up})
    attributes = [data.schema.attributes[column] for column in columns]
    points = np.column_stack([_cells(data, column) for column in columns])
    if hidden := int(np.isnan(points).any(axis=1).sum()):
        note(f"left out {counted(hidden, 'row')} with a missing or infinite value")
    # Labels are spread a little, so that their rows do not hide one another.
    spread = [_JITTER if attribute.kind == "nominal" else 0 for attribute in attributes]
    points += np.random.default_rng(0).uniform(-1, 1, points.shape) * spread
    dots: dict[str, Any] = {"s": np.clip(12_000 / max(1, len(data)), 3, 20), "lw": 0, "alpha": 0.7}
    groups, target = _groups(data), data.schema.class_attribute
    with drawing() as (figure, (axes,)):
        if len(groups) == 1 and target and target.kind == "numeric":
            drawn = axes.scatter(
                points[:, 0],
                points[:, 1],
                c=_cells(data, data.schema.positions[target.name]),
                **dots,
            )
            figure.colorbar(drawn, label=name(target.name))
        else:
            _draw_groups(axes, points, groups, dots)
        axes.set_title(name(data.schema.relation, 50))
        for axis, attribute in zip((axes.xaxis, axes.yaxis), attributes, strict=True):
            axis.set_label_text(name(attribute.name))
            _name_ticks(axis, attribute, 2 * _LETTERS_ACROSS_PANEL)
    return figure


def _draw_groups(
    axes: Axes, points: Floats, groups: dict[str, Flags], dots: dict[str, Any]
) -> None:
    # A rare class lies on top, where it can be seen.
    drawn = [
        axes.scatter(
            points[rows, 0],
            points[rows, 1],
            zorder=3 - rows.sum() / max(1, len(rows)),
            **look,
            **dots,
        )
        for rows, look in zip(groups.values(), LOOKS, strict=False)
    ]
    if len(groups) > 1:
        axes.legend(
            drawn, list(map(name, groups)), loc="upper left", bbox_to_anchor=(1, 1), markerscale=1.6
        )


def _chosen(data: Dataset, choices: dict[str, str | None]) -> list[int]:
    schema, named = data.schema, {}
    for flag, choice in choices.items():
        if choice is not None:
            named[flag], *others = select(schema, choice)
            if others or schema.attributes[named[flag]].kind not in _DRAWABLE:
                raise OptionError(
                    f"{flag} takes one attribute that is not text, not {quoted(choice)}"
                )
    spare = [c for c in predictors_of(schema, *_DRAWABLE).tolist() if c not in named.values()]
    if len(spare) + len(named) < len(choices):
        raise DataError("a plot needs two attributes that are not text; name them with --x and --y")
    return [named[flag] if flag in named else spare.pop(0) for flag in choices]


def _groups(data: Dataset) -> dict[str, Flags]:
    """The rows of each class. There are only so many colours, so the smallest classes share one."""
    everything, target = {"": np.ones(len(data), dtype=bool)}, data.schema.class_attribute
    if target is None or target.kind not in ("numeric", "nominal"):
        return everything
    with silenced():
        data = with_scorable_class(data)
    labels = data.schema.attributes[data.schema.positions[target.name]].labels
    if not labels:
        return everything
    classes = class_values(data)
    sizes = np.bincount(classes[~np.isnan(classes)].astype(np.intp), minlength=len(labels))
    largest = np.argsort(-sizes, kind="stable")[: len(LOOKS) - 1]
    groups = {printable(labels[c]): classes == c for c in sorted(largest) if sizes[c]}
    rest = ~np.isin(classes, largest)
    if rest.any():
        groups["no class" if np.isnan(classes[rest]).all() else "the rest"] = rest
    return groups or everything


def _cells(data: Dataset, column: int) -> Floats:
    cells = matrix.column(data.values, column)
    return np.where(np.abs(cells) < _LARGEST_DRAWN, cells, np.nan)


def _edges(attribute: Attribute, known: Floats) -> Floats:
    if attribute.kind == "nominal":
        return np.arange(max(1, len(attribute.labels)) + 1, dtype=float) - 0.5
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    if high - low < _MOST_BINS and (known == np.floor(known)).all():
        return np.asarray(
            low + np.arange(high - low + 2) - 0.5, float
        )  # a bin for each whole number
    margin = 0.5 if low == high else 0
    return np.linspace(low - margin, high + margin, _MOST_BINS + 1).astype(float)


def _name_ticks(axis: Any, attribute: Attribute, room: int) -> None:
    if attribute.kind == "date":
        axis.get_major_locator().set_params(nbins=2)
        axis.set_major_formatter(lambda moment, _: str(np.datetime64(int(moment), "ms"))[:10])
    elif attribute.kind == "nominal" and len(attribute.labels) > _MOST_TICKS:
        axis.set_ticks([])
    elif attribute.kind == "nominal":
        labels = [name(label, _LONGEST_TICK) for label in attribute.labels]
        is_crowded = max(map(len, labels), default=0) * len(labels) > room
        slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
        axis.set_ticks(range(len(labels)), labels, **slant)
