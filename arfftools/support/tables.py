"""Aligned text. Not Rich's tables: importing those would add a tenth to the main job."""

import os
import sys
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import TextIO

from arfftools.support.errors import printable

_WIDTH_OFF_A_TERMINAL = 80
_LONGEST_LINE_OF_TEXT = 100
_GAP = "  "
_MOST_CLOSED_UP = 3  # columns of the terminal, such as a minus sign takes
_LONGEST_NAME = 32


def line_width(stream: TextIO | None = None) -> int:
    """Count the columns of the terminal behind a stream, by default stdout. Files get 80."""
    try:
        columns = os.get_terminal_size((stream or sys.stdout).fileno()).columns
    except (AttributeError, OSError, ValueError):
        return _WIDTH_OFF_A_TERMINAL
    return columns if columns > 0 else _WIDTH_OFF_A_TERMINAL


def figure(value: float | None, decimals: int = 2) -> str:
    """Write a figure. An undefined one is ?, as in Weka."""
    return "?" if value is None else f"{value:z.{decimals}f}"


def count(value: float) -> str:
    return f"{value:,.0f}" if float(value).is_integer() else f"{value:,.2f}"


def name(text: str, longest: int = _LONGEST_NAME) -> str:
    text = printable(text)
    return text if len(text) <= longest else text[: longest - 3] + "..."


def short_name(text: str, longest: int) -> str:
    """Cut in the middle, since long names often differ only at their ends."""
    text = printable(text)
    half = longest // 2
    return text if len(text) <= longest else f"{text[: half - 1]}…{text[-half:]}"


def distinct_names(texts: Sequence[str], longest: int) -> list[str]:
    """Give a `short_name` for each. Those that the cut made alike are numbered by their place."""
    names = [short_name(text, longest) for text in texts]
    uses = Counter(short_name(text, longest) for text in set(texts))
    return [text if uses[text] == 1 else f"{text} ({n})" for n, text in enumerate(names, start=1)]


def paragraph(text: str, indent: str = "") -> str:
    return "\n".join(wrapped(text, min(line_width(), _LONGEST_LINE_OF_TEXT), indent))


def wrapped(text: str, width: int, indent: str = "") -> list[str]:
    """Cut a text into lines at its spaces. No word is broken, be it a path or an option."""
    return textwrap.wrap(
        text, width, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
    )


def table(rows: Sequence[Sequence[str]], left: int = 1, group: int = 1) -> str:
    """Align the first `left` columns to the left, and the others to the right.

    A table too wide for the terminal closes up. If that is not enough, it is cut between groups of
    `group` columns into several that each repeat the left ones.
    """
    widths = [max(map(_width, column)) + len(_GAP) for column in zip(*rows, strict=True)]
    excess = sum(widths) - len(_GAP) - line_width()
    if 0 < excess <= min(_MOST_CLOSED_UP, len(widths) - 1):
        return grid(rows, left, gap=" ")
    pages: list[list[int]] = [list(range(left))]
    for start in range(left, len(widths), group):
        columns = list(range(start, min(start + group, len(widths))))
        needed = sum(widths[c] for c in pages[-1] + columns) - len(_GAP)
        if len(pages[-1]) > left and needed > line_width():
            pages.append(list(range(left)))
        pages[-1] += columns
    return "\n\n".join(grid([[row[c] for c in page] for row in rows], left) for page in pages)


def grid(rows: Sequence[Sequence[str]], left: int = 1, gap: str = _GAP) -> str:
    """Make a `table` in one piece, however wide."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def cell(text: str, column: int) -> str:
        padding = " " * (widths[column] - _width(text))
        return text + padding if column < left else padding + text

    return "\n".join(gap.join(map(cell, row, range(len(row)))).rstrip() for row in rows)


def text_width(text: str) -> int:
    """Count the terminal columns of its widest line."""
    return max(map(_width, text.splitlines()))


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    combining = sum(unicodedata.combining(character) > 0 for character in text)
    return len(text) + wide - combining
