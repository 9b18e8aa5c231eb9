"""Questions about many words at once, so that only the few that matter reach Python."""

import functools
import re
import unicodedata
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from arfftools.data.core import _strings
from arfftools.data.core.matrix import Flags, Floats
from arfftools.data.core.strings import Strings

_WIDE_SPACES = (0x85, 0xA0, 0x1680, *range(0x2000, 0x200B), 0x2028, 0x2029, 0x202F, 0x205F, 0x3000)
_SPACES = [chr(code).encode() for code in (*range(0x21), *_WIDE_SPACES)]  # all that `strip` removes
_SPACE_STARTS = [space[0] for space in _SPACES]
_SPACE_ENDS = [space[-1] for space in _SPACES]
_ANY_LENGTH = np.iinfo(np.intc).max
_FOREIGN_DIGIT = re.compile(r"[^\D0-9]")
_IS_RETURN = bytes(byte == ord("\r") for byte in range(256))
_IS_APOSTROPHE = bytes(byte == ord("'") for byte in range(256))
_IS_DIGIT = bytes(byte in b"0123456789" for byte in range(256))
_MAY_BE_DIGIT = bytes(_IS_DIGIT[byte] or byte > 127 for byte in range(256))
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)


class WordSieve:
    """Finds the words that may be an example, in any case and with any white space around it.

    With `has_any_middle`, it is enough that a word starts as one example does and ends as another.
    """

    def __init__(self, examples: Iterable[str], has_any_middle: bool = False) -> None:
        self._longest = np.zeros((256, 256), np.intc)  # by a word's first and last bytes
        starts = []
        ends = []
        for example in filter(None, examples):
            cases = (example, example.lower(), example.upper())
            spellings = [spelling.encode("utf-8", "surrogatepass") for spelling in cases]
            starts += [spelling[0] for spelling in spellings]
            ends += [spelling[-1] for spelling in spellings]
            pairs = np.ix_(starts[-len(cases) :], ends[-len(cases) :])
            self._longest[pairs] = np.maximum(self._longest[pairs], max(map(len, spellings)))
        if has_any_middle:
            self._longest[np.ix_(starts, ends)] = _ANY_LENGTH
        self._longest[np.ix_(_SPACE_STARTS, [*ends, *_SPACE_ENDS])] = _ANY_LENGTH
        self._longest[np.ix_([*starts, *_SPACE_STARTS], _SPACE_ENDS)] = _ANY_LENGTH

    def candidates(self, words: Strings) -> Flags:
        """Flag those words, and the empty ones."""
        return _flag_by_ends(words, self._longest)


def may_be_padded_or_guarded(words: Strings) -> Flags:
    """Flag the words that may start or end with white space, or start with an apostrophe."""
    return _flag_by_ends(words, _padded_lengths())


@functools.cache
def _padded_lengths() -> NDArray[np.intc]:
    longest = np.zeros((256, 256), np.intc)
    longest[[*_SPACE_STARTS, ord("'")], :] = _ANY_LENGTH
    longest[:, _SPACE_ENDS] = _ANY_LENGTH
    return longest


def _flag_by_ends(words: Strings, longest: NDArray[np.intc]) -> Flags:
    flags = np.empty(len(words), np.uint8)
    _strings.flag_by_ends(*words.buffers(), longest.data, flags.data)
    return flags.view(bool)


def with_apostrophe_or_return(words: Strings) -> Flags:
    """Flag the words that start with an apostrophe, which may guard a formula, or hold a CR."""
    if not (words.text == ord("\r")).any() and not (words.text == ord("'")).any():
        return np.zeros(len(words), dtype=bool)  # far sooner
    return words.bits_by_byte(_IS_RETURN, _IS_APOSTROPHE).view(bool)


def may_have_digits(words: Strings) -> Flags:
    """Flag the words with a digit, and all beyond ASCII if any has a digit of another script."""
    text = _joined(words)
    has_foreign = not text.isascii() and _FOREIGN_DIGIT.search(text)
    return words.bits_by_byte(_MAY_BE_DIGIT if has_foreign else _IS_DIGIT).view(bool)


def may_be_decomposed(words: Strings) -> Flags:
    """Flag the words that may not be in Unicode's composed form."""
    if unicodedata.is_normalized("NFC", _joined(words)):
        return np.zeros(len(words), dtype=bool)
    return words.are_beyond_ascii()


def with_digits_as_zero(words: Strings) -> Strings:
    """Give each word's shape."""
    words = words.compacted()
    text = np.frombuffer(words.text.tobytes().translate(_DIGITS_TO_ZERO), np.uint8)
    return Strings(text, words.starts, words.ends, words.is_missing)


def shapes(words: Strings) -> dict[str, int]:
    """Count the words of each shape."""
    if not len(words):
        return {}
    zeroed = with_digits_as_zero(words)
    _, first_rows, counts = zeroed.counted_codes()
    return dict(zip(zeroed[first_rows].tolist(), counts.tolist(), strict=True))


def joined_digits(words: Strings) -> Floats:
    """Read each word's digits as one whole number: 120050 for $1,200.50."""
    numbers = np.empty(len(words))
    _strings.join_digits(*words.buffers(), numbers.data)
    return numbers


def _joined(words: Strings) -> str:
    return str(words.packed().text.data, "utf-8", "surrogatepass")
