"""What the plots of the data itself share: the classes' colours, and an axis for any attribute."""

from datetime import UTC
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps, dates
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from arfftools.data.core import matrix
from arfftools.data.core.dataset import Dataset
from arfftools.data.core.labels import class_values
from arfftools.data.core.matrix import Flags, Floats
from arfftools.data.core.schema import Attribute, Kind, Schema
from arfftools.data.core.selection import select_in_order
from arfftools.data.core.texts import format_exactly
from arfftools.reports.plots.canvas import LEGEND_ROW_INCHES, LOOKS
from arfftools.support.errors import DataError, OptionError, counted, note, quoted
from arfftools.support.tables import distinct_names, name

DRAWABLE: tuple[Kind, ...] = ("numeric", "nominal", "date")
MOST_LABELS = 30  # along one axis
LONGEST_LABEL = 32
NO_CLASS_LOOK: dict[str, Any] = {"color": "#b0b0b0", "marker": "o"}
_MOST_COLOURS = 20
_MOST_NUMBERS_AS_LABELS = 10  # a class with more whole numbers gets a colour scale
_LARGEST_DRAWN = 1e300  # Matplotlib's arithmetic on an axis overflows past it
_CALENDAR = np.array(["0500", "9000"], "datetime64[ms]").astype(float)  # Python's, less margins


class ColouredRows(NamedTuple):
    label: str
    rows: Flags
    look: dict[str, Any]


def classes_of(data: Dataset) -> list[ColouredRows]:
    """Group the rows by class; or not at all, if it has no labels. Small classes share a colour."""
    target = data.schema.class_attribute
    if target is None or target.kind not in ("numeric", "nominal"):
        return []
    classes = class_values(data)
    values, sizes = np.unique(classes[~np.isnan(classes)], return_counts=True)
    is_amounts = len(values) > _MOST_NUMBERS_AS_LABELS or not is_whole(values)
    if not len(values) or (target.kind == "numeric" and is_amounts):
        return []
    largest = np.sort(values[np.argsort(-sizes, kind="stable")[:_MOST_COLOURS]])
    labels = [target.labels[int(v)] if target.labels else format_exactly(v) for v in largest]
    names = distinct_names(labels, LONGEST_LABEL)
    groups = [
        ColouredRows(label, classes == value, look)
        for label, value, look in zip(names, largest, _looks(len(labels)), strict=False)
    ]
    rest = []
    if len(values) > len(largest):
        rest.append(f"{len(values) - len(largest):,} more")
    if np.isnan(classes).any():
        rest.append("missing")
    if rest:
        groups.append(
            ColouredRows(f"({', or '.join(rest)})", ~np.isin(classes, largest), NO_CLASS_LOOK)
        )
    return groups


def _looks(classes: int) -> list[dict[str, Any]]:
    """Give a look to each class, keeping grey for the rows without a colour of their own."""
    if classes < len(LOOKS):
        return LOOKS
    dark_then_light = [colormaps["tab20"](i) for i in (*range(0, 20, 2), *range(1, 20, 2))]
    not_grey = [rgba for rgba in dark_then_light if len(set(rgba[:3])) > 1]
    colours = [*not_grey, "#000000", "#393b79"]
    return [LOOKS[i % len(LOOKS)] | {"color": colour} for i, colour in enumerate(colours)]


def add_legend(figure: Figure, data: Dataset, classes: list[ColouredRows], keys: list[Any]) -> None:
    """Add a legend to the right, under the class's name. The figure grows to hold it."""
    assert data.schema.class_attribute is not None
    title = name(data.schema.class_attribute.name, LONGEST_LABEL)
    labels = [entry.label for entry in classes]
    figure.legend(
        keys, labels, title=title, alignment="left", borderpad=1, loc="outside right center"
    )
    width, height = figure.get_size_inches()
    letters = max(map(len, [title, *labels]))
    figure.set_size_inches(
        width + 0.7 + 0.07 * letters, max(height, 1 + LEGEND_ROW_INCHES * len(labels))
    )


def columns_to_draw(schema: Schema, selection: str | None, most: int) -> list[int]:
    """Pick up to `most` columns: the selected attributes, or else the first predictors."""
    if selection is None:
        columns = schema.predictors(*DRAWABLE)
        if len(columns) > most:
            note(
                f"the plot shows the first {most} of {len(columns):,} predictors; "
                "--attributes picks others"
            )
        return list(map(int, columns[:most]))
    chosen = select_in_order(schema, selection)
    drawable = [column for column in chosen if schema.attributes[column].kind in DRAWABLE]
    if len(drawable) > most:
        raise OptionError(f"this plot holds up to {most} attributes, not {len(drawable):,}")
    if not drawable:
        raise DataError(f"{quoted(selection)} has no numeric, nominal or date attribute to draw")
    if len(drawable) < len(chosen):
        note(f"the plot leaves out {counted(len(chosen) - len(drawable), 'attribute')} of text")
    return drawable


def positions(data: Dataset, column: int) -> Floats:
    """Place each row on the attribute's axis, or at NaN where it cannot be drawn."""
    cells = matrix.column(data.values, column)
    if data.schema.attributes[column].kind == "date":
        cells = np.where((cells > _CALENDAR[0]) & (cells < _CALENDAR[1]), cells, np.nan)
        return np.asarray(dates.date2num(cells.astype("datetime64[ms]")), np.float64)  # type: ignore[no-untyped-call]
    return np.where(np.abs(cells) < _LARGEST_DRAWN, cells, np.nan)


def extent(cells: Floats) -> tuple[float, float]:
    """Find the least and the greatest known value; or 0 and 0, if there is none."""
    known = cells[~np.isnan(cells)]
    if not len(known):
        return 0, 0
    return known.min(), known.max()


def is_whole(numbers: Floats) -> bool:
    return not (numbers > np.floor(numbers)).any()


def set_ticks(axis: Any, attribute: Attribute, cells: Floats, most: int) -> None:
    """Mark about `most` numbers or dates, or the labels: of very many, evenly spaced ones."""
    known = cells[~np.isnan(cells)]
    if attribute.kind == "date":
        locator = dates.AutoDateLocator(UTC, minticks=2, maxticks=most + 1)  # type: ignore[no-untyped-call]
        axis.set_major_locator(locator)
        axis.set_major_formatter(dates.ConciseDateFormatter(locator, UTC))  # type: ignore[no-untyped-call]
    elif attribute.kind == "nominal":
        codes = range(0, len(attribute.labels), len(attribute.labels) // (most + 1) + 1)
        axis.set_ticks(codes, distinct_names([attribute.labels[c] for c in codes], LONGEST_LABEL))
    elif len(known) and known.min() == known.max():
        axis.set_ticks(known[:1], [f"{known[0]:.10g}"])
    else:
        axis.set_major_locator(round_ticks(cells, most))


def round_ticks(numbers: Floats, most: int) -> MaxNLocator:
    """Put ticks at round numbers, which are whole if these are."""
    return MaxNLocator(most, steps=[1, 2, 5, 10], integer=is_whole(numbers))
