"""The best attributes, as bars."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from arfftools.filters.selection.rank import SCORERS, AttributeScore
from arfftools.reports.plots.canvas import LOOKS, drawing
from arfftools.reports.table import name

_MOST_BARS = 30
_INCHES_ACROSS, _INCHES_A_BAR, _INCHES_OF_MARGIN = 5.6, 0.2, 1.2


def ranking_plot(scores: Sequence[AttributeScore], by: str, relation: str) -> Figure:
    shown = scores[:_MOST_BARS]
    inches = (_INCHES_ACROSS, _INCHES_OF_MARGIN + _INCHES_A_BAR * len(shown))
    with drawing(inches=inches) as (figure, (axes,)):
        axes.barh(range(len(shown)), [entry.score for entry in shown], color=LOOKS[0]["color"])
        axes.set_yticks(range(len(shown)), [name(entry.name) for entry in shown])
        axes.set(xlabel=SCORERS[by].title, xlim=(0, None), ylim=(len(shown) - 0.4, -0.6))
        axes.grid(False, axis="y")
        subject = (
            f"the best {len(shown)} of {len(scores):,}" if shown != scores else "best attributes"
        )
        figure.suptitle(f"{name(relation)}: {subject}", x=0.02, ha="left", size="large")
    return figure
