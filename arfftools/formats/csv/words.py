"""Questions about many words at once, so that only the few that matter reach Python.

The words are packed: they lie end to end in their text.
"""

from collections.abc import Iterable

import numpy as np

from arfftools.data.core.matrix import Flags
from arfftools.data.core.strings import Strings

_BYTES = np.arange(256, dtype=np.uint8)
_IS_DIGIT = (ord("0") <= _BYTES) & (ord("9") >= _BYTES)
_IS_NOT_ASCII = _BYTES > 127
_MAY_BE_SPACE = (ord(" ") >= _BYTES) | _IS_NOT_ASCII
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)


class WordSieve:
    """Finds the words that start and end as any example does, in either case, or with a space."""

    def __init__(self, examples: Iterable[str]) -> None:
        self._may_start = _MAY_BE_SPACE.copy()
        self._may_end = _MAY_BE_SPACE.copy()
        for example in filter(None, examples):
            for spelling in (example.lower(), example.upper()):
                encoded = spelling.encode("utf-8", "surrogatepass")
                self._may_start[encoded[0]] = True
                self._may_end[encoded[-1]] = True

    def candidates(self, words: Strings) -> Flags:
        """Flag those words, and the empty ones."""
        is_empty: Flags = words.lengths == 0
        if not len(words.text):
            return is_empty
        first_bytes = words.text.take(words.starts, mode="clip")
        last_bytes = words.text.take(words.ends - 1, mode="clip")
        return is_empty | (self._may_start[first_bytes] & self._may_end[last_bytes])


def starting_with(words: Strings, letter: str) -> Flags:
    if not len(words.text):
        return np.zeros(len(words), dtype=bool)
    return np.asarray(words.text.take(words.starts, mode="clip") == ord(letter))


def containing(words: Strings, letter: str) -> Flags:
    return _with_flagged_bytes(words, words.text == ord(letter))


def may_have_digits(words: Strings) -> Flags:
    """Flag the words with a digit, or with any letter beyond ASCII."""
    return _with_flagged_bytes(words, (_IS_DIGIT | _IS_NOT_ASCII)[words.text])


def shapes(words: Strings) -> dict[str, int]:
    """Count the words with every digit as 0. They need not be packed."""
    if not len(words):
        return {}
    text = np.frombuffer(words.text.tobytes().translate(_DIGITS_TO_ZERO), np.uint8)
    zeroed = Strings(text, words.starts, words.ends, words.is_missing)
    codes, first_rows = zeroed.codes()
    return dict(zip(zeroed[first_rows].tolist(), np.bincount(codes).tolist(), strict=True))


def _with_flagged_bytes(words: Strings, is_flagged: Flags) -> Flags:
    flags = np.zeros(len(words), dtype=bool)
    flags[np.searchsorted(words.ends, np.flatnonzero(is_flagged), side="right")] = True
    return flags
