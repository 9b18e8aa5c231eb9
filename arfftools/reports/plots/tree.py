"""A picture of a J48 tree. The text keeps its size, and the page grows with the tree.

A narrow tree hangs from the top. A wider one runs from left to right, with a line for each leaf.
Lengths are in points. *Along* is from the root towards the leaves, and *across* is the other way.
"""

import unicodedata
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyBboxPatch
from matplotlib.textpath import text_to_path

from arfftools.classifiers.j48.model import J48, outline_of
from arfftools.classifiers.j48.text import NodeText
from arfftools.data.core.texts import format_exactly
from arfftools.reports.plots.canvas import LOOKS, drawing
from arfftools.support.errors import DataError, counted
from arfftools.support.tables import short_name

MAX_LEAVES = 300
MAX_LEVELS = 40
_LONGEST_TEXT = 44
_POINTS_PER_INCH = 72
_WIDEST_HANGING = 10.5 * _POINTS_PER_INCH  # a page on its side
_FONT_SIZE = 9
_TITLE_SIZE = 11
_LINE = 11.5  # the height of a line of text
_PADDING = np.array([10, 3])  # what a box adds to its text's width and height
_GAPS = (10, 2.5)  # between neighbours that stand side by side, and one above another
_STEM = 8  # from a node to where its branches part, and on either side of a branch's test
_MARGIN = 12
_HEADING = 36
_TINT = 0.3  # of a class's colour, on white
_INK = "#444444"
_FAINT = "#8a8a8a"
_SIGNS = {"<=": "≤ ", ">": "> ", "!=": "≠ ", "=": "", "": ""}


def tree_plot(model: J48) -> Figure:
    """Draw the tree. Raise DataError past MAX_LEAVES or MAX_LEVELS."""
    nodes = outline_of(model)
    leaves = sum(node.label is not None for node in nodes)
    levels = max(node.depth for node in nodes)
    if leaves > MAX_LEAVES or levels > MAX_LEVELS:
        raise DataError(
            f"the tree has {leaves:,} leaves and {counted(levels, 'level')}, and a picture holds "
            f"up to {MAX_LEAVES} and {MAX_LEVELS}",
            advice="make it smaller with j48's --min-leaf or --binary-splits, or print it with "
            "`evaluate --show-tree`",
        )
    target = short_name(model.schema_.names[model.schema_.class_index or 0], _LONGEST_TEXT)
    title = f"J48 tree that predicts '{target}': {leaves} {'leaf' if leaves == 1 else 'leaves'}"
    key = "At each leaf: the prediction (training rows / those of them that it gets wrong)"
    with drawing() as (figure, (axes,)):
        layout = _TreeLayout(nodes, along=1)
        if layout.size[0] > _WIDEST_HANGING:
            layout = _TreeLayout(nodes, along=0)
        width = max(layout.size[0], _width(key), _width(title) * _TITLE_SIZE / _FONT_SIZE)
        left = (layout.size[0] - width) / 2
        page = np.array([width, layout.size[1] + _HEADING]) + 2 * _MARGIN
        figure.set_layout_engine("none")
        figure.set_size_inches(*page / _POINTS_PER_INCH)
        axes.set(position=(0, 0, 1, 1), xlim=(left - _MARGIN, left + width + _MARGIN))
        axes.set_ylim(layout.size[1] + _MARGIN, -_HEADING - _MARGIN)
        axes.set_axis_off()
        axes.text(left, -_HEADING, title, size=_TITLE_SIZE, va="top")
        axes.text(left, -_HEADING + 1.4 * _TITLE_SIZE, key, size=_FONT_SIZE, va="top", color=_INK)
        _draw(axes, nodes, layout)
    return figure


class _TreeLayout:
    """Where each node's box and test stand. `along` is 0 to run right, and 1 to hang down."""

    def __init__(self, nodes: Sequence[NodeText], along: int) -> None:
        self.along = along
        across = 1 - along
        self.texts = [_box_text(node, "\n" if along else " ") for node in nodes]
        self.tests = [_SIGNS[node.sign] + short_name(node.value, _LONGEST_TEXT) for node in nodes]
        self.boxes = np.array([_size(text) for text in self.texts]) + _PADDING
        tests = np.array([_size(text) for text in self.tests])
        children: list[list[int]] = [[] for _ in nodes]
        for place, node in enumerate(nodes[1:], 1):
            children[node.parent].append(place)

        # Each subtree gets a strip as broad as its root, or as its children's strips together.
        strips = np.maximum(self.boxes, tests)[:, across] + _GAPS[across]
        for place in reversed(range(len(nodes))):
            strips[place] = max(strips[place], strips[children[place]].sum())
        self.centres = np.zeros((len(nodes), 2))
        self.test_centres = np.zeros((len(nodes), 2))
        self.forks = np.zeros(len(nodes))  # how far along a node's branches part
        starts = np.zeros((len(nodes), 2))
        for place, below in enumerate(children):
            if below:
                self.forks[place] = starts[place, along] + self.boxes[place, along] + _STEM
                spare = strips[place] - strips[below].sum()
                ends = starts[place, across] + spare / 2 + strips[below].cumsum()
                starts[below, across] = ends - strips[below]
                room = tests[below, along].max() + 2 * _STEM
                starts[below, along] = self.forks[place] + room
                self.test_centres[below, along] = self.forks[place] + room / 2
        self.centres[:, along] = starts[:, along] + self.boxes[:, along] / 2
        for place, below in reversed(list(enumerate(children))):
            middle = starts[place, across] + strips[place] / 2
            if below:  # between its first and last child, as far as its own strip allows
                slack = (strips[place] - max(self.boxes[place, across], tests[place, across])) / 2
                wanted = self.centres[[below[0], below[-1]], across].mean()
                middle = np.clip(wanted, middle - slack, middle + slack)
            self.centres[place, across] = self.test_centres[place, across] = middle
        self.size = (self.centres + self.boxes / 2).max(axis=0)
        self.size[across] = strips[0]


def _draw(axes: Axes, nodes: Sequence[NodeText], layout: _TreeLayout) -> None:
    look: dict[str, Any] = {"size": _FONT_SIZE, "ha": "center"}
    colours = _class_colours(nodes)
    branches = []
    for place, node in enumerate(nodes):
        x, y = layout.centres[place]
        width, height = layout.boxes[place]
        is_leaf = node.label is not None
        is_empty = is_leaf and not node.weight
        ink = _FAINT if is_empty else "black"
        fill = "white" if node.label is None or is_empty else colours[node.label]
        shape = "square,pad=0" if is_leaf else "round,pad=0,rounding_size=6"
        edge = _FAINT if is_leaf else _INK
        corner = (x - width / 2, y - height / 2)
        axes.add_artist(FancyBboxPatch(corner, width, height, shape, fc=fill, ec=edge, lw=0.7))
        axes.text(x, y, layout.texts[place], c=ink, va="center", **look)
        if node.depth:
            path = layout.centres[[node.parent, place]].repeat(2, axis=0)
            path[1:3, layout.along] = layout.forks[node.parent]
            branches.append(path)
            paper = {"fc": "white", "ec": "none", "pad": 1.5}
            x, y = layout.test_centres[place]
            axes.text(x, y, layout.tests[place], c=ink, va="center_baseline", bbox=paper, **look)
    axes.add_collection(LineCollection(branches, colors=_INK, linewidths=0.7, zorder=0))


def _class_colours(nodes: Sequence[NodeText]) -> dict[int, Any]:
    """Give a tint to each predicted label, or one to all if they are too many to tell apart."""
    labels = sorted({node.label for node in nodes if node.label is not None})
    tints = [1 - _TINT * (1 - np.array(to_rgb(look["color"]))) for look in LOOKS[:-1]]
    if len(labels) > len(tints):
        return dict.fromkeys(labels, tints[0])
    return dict(zip(labels, tints, strict=False))


def _box_text(node: NodeText, separator: str) -> str:
    text = short_name(node.name, _LONGEST_TEXT)
    if node.label is None:
        return text
    counts = [node.weight, node.errors] if node.errors else [node.weight]
    return f"{text}{separator}({' / '.join(map(format_exactly, counts))})"


def _size(text: str) -> tuple[float, float]:
    lines = text.split("\n")
    return max(map(_width, lines)), _LINE * len(lines)


def _width(line: str) -> float:
    """Measure a line. East Asian letters are square in the viewer's font, whatever ours does."""
    narrow = "".join(c for c in line if unicodedata.east_asian_width(c) not in "WF")
    with warnings.catch_warnings(action="ignore"):  # saving reports missing letters, once
        font = FontProperties(size=_FONT_SIZE)
        width, _, _ = text_to_path.get_text_width_height_descent(narrow, font, ismath=False)
    return float(width) + 1.2 * _FONT_SIZE * (len(line) - len(narrow))
