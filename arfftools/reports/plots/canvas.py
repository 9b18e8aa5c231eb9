"""What all plots share. They use Matplotlib's Figure alone: no screen, and no global state."""

import io
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arfftools.formats import files
from arfftools.support.checks import one_of
from arfftools.support.errors import warn
from arfftools.support.tables import name

_SIZE = (5.6, 3.7)  # inches: a column of a paper
_DPI = 200
_MOST_PIXELS = 60e6  # a larger picture gets fewer to the inch
_TITLE_INCHES = 0.25
_TITLE_LETTERS_AN_INCH = 10
LEGEND_ROW_INCHES = 0.2
_LEGEND_LETTERS_AN_INCH = 15
_LEGEND_KEY_LETTERS = 8  # the room that a key takes beside its label
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "text.usetex": False,
    "text.hinting": "no_hinting",  # text is as wide at any resolution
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
    "svg.fonttype": "none",  # text stays text
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
}
# Okabe and Ito's colours, and a marker each, so that they part in greyscale too.
LOOKS: list[dict[str, Any]] = [
    {"color": "#0072B2", "marker": "o"},
    {"color": "#D55E00", "marker": "s"},
    {"color": "#009E73", "marker": "^"},
    {"color": "#CC79A7", "marker": "D"},
    {"color": "#E69F00", "marker": "v"},
    {"color": "#56B4E9", "marker": "P"},
    {"color": "#000000", "marker": "X"},
    {"color": "#888888", "marker": "*"},
]
DASHES = ("-", "--", "-.", ":")


class _Picture(Figure):
    """A figure that a notebook shows, though pyplot was never imported."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return render(self, "png"), {"width": round(self.get_figwidth() * self.dpi)}


def image_format(path: files.Location) -> str:
    return one_of(files.extension(path), (".png", ".pdf", ".svg"), "a plot's extension")[1:]


def render(figure: Figure, kind: str, keywords: str | None = None) -> bytes:
    """Give the contents of the figure's file. `keywords` go in its metadata."""
    metadata = {"Keywords": keywords} if keywords else None
    buffer = io.BytesIO()
    dpi = min(_DPI, (_MOST_PIXELS / figure.get_size_inches().prod()) ** 0.5)
    with _styled(), warnings.catch_warnings(record=True, action="always") as complaints:
        figure.savefig(buffer, format=kind, dpi=dpi, metadata=metadata)
    # Matplotlib has no class of warning for it, and gives one for each glyph.
    if kind != "svg" and any("Glyph" in str(complaint.message) for complaint in complaints):
        warn(
            "the plot's font lacks some letters, which show as boxes",
            advice=".svg uses the viewer's fonts",
        )
    return buffer.getvalue()


def save(figure: Figure, path: files.Location) -> None:
    image = render(figure, image_format(path))
    with files.writing(path) as file:
        file.write(image)


@contextmanager
def drawing(
    panels: int = 1, across: int = 2, inches: tuple[float, float] = _SIZE
) -> Iterator[tuple[Figure, list[Axes]]]:
    """Make a figure with this many panels, in rows. Draw on it inside the block."""
    down = math.ceil(panels / across)
    across = min(panels, across)
    with _styled():
        figure = _Picture((inches[0] * across, inches[1] * down), layout="constrained")
        yield figure, [figure.add_subplot(down, across, index + 1) for index in range(panels)]


def add_title(figure: Figure, text: str) -> None:
    """Add a title at the top left, cut to the figure's width. The figure grows to hold it."""
    letters = int(_TITLE_LETTERS_AN_INCH * figure.get_figwidth())
    figure.suptitle(name(text, letters), x=0.1 / figure.get_figwidth(), ha="left", size="large")
    figure.set_figheight(figure.get_figheight() + _TITLE_INCHES)


def add_legend_below(figure: Figure, keys: Sequence[Artist], labels: Sequence[str]) -> None:
    """Add a legend where it covers no curve, in as many columns as fit. The figure grows."""
    if not keys:
        return
    column_letters = _LEGEND_KEY_LETTERS + max(map(len, labels))
    columns = max(1, int(_LEGEND_LETTERS_AN_INCH * figure.get_figwidth() / column_letters))
    figure.legend(keys, labels, loc="outside lower center", ncols=columns, handlelength=3)
    rows = math.ceil(len(keys) / columns)
    figure.set_figheight(figure.get_figheight() + LEGEND_ROW_INCHES * rows)


def _styled() -> AbstractContextManager[None]:
    """Use our style on Matplotlib's defaults, whatever the user's matplotlibrc says."""
    return matplotlib.style.context(["default", _STYLE])
