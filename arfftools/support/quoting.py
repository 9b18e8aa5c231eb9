"""Cutting text at its bars and commas, but not at those in quotes or braces."""

import re
from itertools import pairwise

Span = tuple[int, int]

_QUOTED_OR_DELIMITER = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.|[{}|,]""", re.DOTALL)


def split_outside(text: str, separator: str) -> list[str]:
    """Split as `str.split` does, but not inside quotes or braces."""
    cuts = [start for start, _ in _top_level_spans(text) if text[start] == separator]
    return [text[before + 1 : after] for before, after in pairwise([-1, *cuts, len(text)])]


def outer_braces(text: str) -> list[Span]:
    """List the pairs of braces that are in no quotes and no other pair."""
    return [(start, end) for start, end in _top_level_spans(text) if text[start] == "{"]


def _top_level_spans(text: str) -> list[Span]:
    """List the bars, commas and pairs of braces that are in no quotes and no braces."""
    spans: list[Span] = []
    open_braces: list[int] = []
    for match in _QUOTED_OR_DELIMITER.finditer(text):
        if match[0] == "{":
            open_braces.append(match.start())
        elif match[0] == "}" and open_braces:
            start = open_braces.pop()
            while spans and spans[-1][0] > start:  # those were inside this pair
                spans.pop()
            spans.append((start, match.end()))
        elif match[0] in "|,":
            spans.append(match.span())
    return spans
