"""Aligned text. Not Rich's tables: importing those would add a tenth to the main job."""

import textwrap
import unicodedata
from collections import Counter
from collections.abc import Sequence

from arfftools.support.errors import printable

WIDTH = 80
_GAP = "  "
_LONGEST_NAME = 32


def figure(value: float | None, decimals: int = 2) -> str:
    """An undefined figure is ?, as in Weka."""
    return "?" if value is None else f"{value:z.{decimals}f}"


def count(value: float) -> str:
    return f"{value:,.0f}" if float(value).is_integer() else f"{value:,.2f}"


def name(text: str, longest: int = _LONGEST_NAME) -> str:
    text = printable(text)
    return text if len(text) <= longest else text[: longest - 3] + "..."


def short_name(text: str, longest: int) -> str:
    """Cut in the middle, since long names often differ only at their ends."""
    text, half = printable(text), longest // 2
    return text if len(text) <= longest else f"{text[: half - 1]}…{text[-half:]}"


def distinct_names(texts: Sequence[str], longest: int) -> list[str]:
    """A `short_name` for each. Those that the cut made alike are numbered by their place."""
    names = [short_name(text, longest) for text in texts]
    uses = Counter(short_name(text, longest) for text in set(texts))
    return [text if uses[text] == 1 else f"{text} ({n})" for n, text in enumerate(names, start=1)]


def paragraph(text: str, indent: str = "") -> str:
    return textwrap.fill(text, WIDTH, subsequent_indent=indent, break_on_hyphens=False)


def table(rows: Sequence[Sequence[str]], left: int = 1, group: int = 1) -> str:
    """The first `left` columns align left, the others right.

    A table too wide for the terminal is cut, between groups of `group` columns, into several
    that each repeat the left ones.
    """
    widths = [max(map(_width, column)) + len(_GAP) for column in zip(*rows, strict=True)]
    pages: list[list[int]] = [list(range(left))]
    for start in range(left, len(widths), group):
        columns = list(range(start, min(start + group, len(widths))))
        needed = sum(widths[c] for c in pages[-1] + columns) - len(_GAP)
        if len(pages[-1]) > left and needed > WIDTH:
            pages.append(list(range(left)))
        pages[-1] += columns
    return "\n\n".join(grid([[row[c] for c in page] for row in rows], left) for page in pages)


def grid(rows: Sequence[Sequence[str]], left: int = 1, gap: str = _GAP) -> str:
    """A `table` in one piece, however wide."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def cell(text: str, column: int) -> str:
        padding = " " * (widths[column] - _width(text))
        return text + padding if column < left else padding + text

    return "\n".join(gap.join(map(cell, row, range(len(row)))).rstrip() for row in rows)


def text_width(text: str) -> int:
    """The terminal columns of its widest line."""
    return max(map(_width, text.splitlines()))


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))
