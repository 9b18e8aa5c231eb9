"""Cutting a text into the terms that are counted: words, stems, or runs of words or characters."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Literal

from arfftools.support.checks import one_of
from arfftools.support.errors import OptionError, quoted

# Where words begin and end. Filters saved by release 1.0 go on cutting as it did.
Rule = Literal["unicode", "weka", "1.0"]

_LONGEST_RUN = 10
_MOST_REMEMBERED = 2**18
_JOINER, _NON_JOINER = "\u200d", "\u200c"
_WEKA_DELIMITERS = b" \r\n\t.,;:'\"()?!"
_ASCII_DELIMITERS = bytes(code for code in range(128) if re.match(r"\W", chr(code)))
_WEKA_SPACES = bytes.maketrans(_WEKA_DELIMITERS, b" " * len(_WEKA_DELIMITERS))
_ASCII_SPACES = bytes.maketrans(_ASCII_DELIMITERS, b" " * len(_ASCII_DELIMITERS))


class Cutter(dict[str, Sequence[str]]):
    """Call it with a text for its terms.

    A text is first split at ASCII's delimiters, which is fast. All finer work is done once for
    each distinct piece, and remembered in this dictionary.
    """

    def __init__(
        self,
        rule: Rule,
        *,
        lowercase: bool = True,
        stop_words: Iterable[str] = (),
        stem: str | None = None,
        ngrams: range | None = None,
        chars: range | None = None,
    ) -> None:
        self._rule, self._lowercase, self._stem = rule, lowercase, stem
        self._stop_words = frozenset(stop_words)
        self._ngrams, self._chars = ngrams, chars
        self._refines = bool(self._stop_words or stem or chars)

    def __call__(self, text: str) -> list[str]:
        if self._rule == "weka":
            words = list(filter(None, _spaced(text, _WEKA_SPACES).split(" ")))
            words = list(map(str.lower, words)) if self._lowercase else words
        else:
            words = _spaced(self._folded(text), _ASCII_SPACES).split()
        if self._refines or not (self._rule == "weka" or text.isascii()):
            words = list(itertools.chain.from_iterable(map(self.__getitem__, words)))
        if self._ngrams is None:
            return words
        return [" ".join(words[run]) for run in _runs(len(words), self._ngrams)]

    def __missing__(self, piece: str) -> Sequence[str]:
        words = [piece] if self._rule == "weka" else _word_pattern(self._rule).findall(piece)
        words = [word for word in words if word.lower() not in self._stop_words]
        if self._stem:
            import snowballstemmer

            # A stemmer holds its word while it works, so threads cannot share one.
            stems = snowballstemmer.stemmer(self._stem).stemWords(words)
            words = [stem or word for stem, word in zip(stems, words, strict=True)]
        if self._chars:
            words = [word[run] for word in words for run in _runs(len(word), self._chars)]
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        self[piece] = words
        return words

    def _folded(self, text: str) -> str:
        """Lower case, with one spelling for é, whether it was typed as one character or two."""
        text = unicodedata.normalize("NFC", text)
        if self._rule == "1.0":
            return text.lower()
        if self._stem == "turkish":
            text = text.replace("I", "\N{LATIN SMALL LETTER DOTLESS I}")
        # Turkish İ lowers to an i with a second dot.
        return text.lower().replace("i\N{COMBINING DOT ABOVE}", "i")


def lengths(typed: str | int | None, flag: str) -> range | None:
    """Read ``2`` or ``1-3``."""
    if typed is None:
        return None
    found = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", str(typed).strip())
    least, most = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
    if not 1 <= least <= most <= _LONGEST_RUN:
        raise OptionError(
            f"{flag} takes a length from 1 to {_LONGEST_RUN}, or a range such as 2-3, "
            f"not {quoted(str(typed))}"
        )
    return range(least, most + 1)


def check_language(language: str, flag: str) -> None:
    import snowballstemmer

    one_of(language, sorted(snowballstemmer.algorithms()), flag)


def _spaced(text: str, spaces: bytes) -> str:
    """Bytes translate many times faster than text that is not all ASCII."""
    return text.encode(errors="surrogatepass").translate(spaces).decode(errors="surrogatepass")


def _runs(count: int, sizes: range) -> Iterable[slice]:
    return (slice(start, start + size) for size in sizes for start in range(count - size + 1))


@functools.cache
def _word_pattern(rule: Rule) -> re.Pattern[str]:
    r"""Letters, digits and underscores, with the accents and vowel signs that \w leaves out."""
    # The variation selectors, from FE00, are marks too, but belong to emoji.
    characters = map(chr, range(0x300, 0xF00 if rule == "1.0" else 0xFE00))
    marks = "".join(c for c in characters if unicodedata.category(c)[0] == "M")
    word = rf"\w[\w{marks}]*"
    if rule == "1.0":
        return re.compile(word)
    # A joiner ends a word only after a mark, where it makes a letter of Malayalam.
    return re.compile(rf"{word}(?:[{_JOINER}{_NON_JOINER}]+[\w{marks}]+)*(?:(?<!\w){_JOINER})?")
