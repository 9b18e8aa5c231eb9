"""Splitting and joining a scheme's words, with Weka's quotes and escapes."""

import re
from collections.abc import Iterable

from arfftools.support.errors import OptionError, quoted

_WORD = re.compile(r'\s*(?:"((?:\\.|[^"\\])*)"|([^"\s]\S*))', re.DOTALL)
_NEEDS_QUOTES = re.compile(r"""[\s'"]""")
_ESCAPED = {"t": "\t", "n": "\n", "r": "\r", "\\": "\\", "'": "'", '"': '"', "%": "%"}
_ESCAPES = str.maketrans({plain: "\\" + letter for letter, plain in _ESCAPED.items()})


def split_words(text: str) -> list[str]:
    """Split as Weka does: double quotes group, and backslashes escape."""
    words = []
    end = 0
    while text[end:].strip():
        match = _WORD.match(text, end)
        if not match:
            raise OptionError(f"{quoted(text)} has a quote that is not closed")
        in_quotes, bare = match.groups()
        words.append(bare if bare else unescaped(in_quotes))
        end = match.end()
    return words


def join_words(words: Iterable[str]) -> str:
    """Join words so that `split_words` gives them back."""
    return " ".join(_quoted_if_needed(word) for word in words if word)


def unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPED.get(match[1], match[0]), text)


def _quoted_if_needed(word: str) -> str:
    return f'"{word.translate(_ESCAPES)}"' if _NEEDS_QUOTES.search(word) else word
