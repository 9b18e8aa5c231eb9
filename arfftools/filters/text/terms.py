"""Cutting a text into the terms that are counted: words, stems, or runs of words or characters."""

import functools
import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Matrix
from arfftools.filters.text import _pieces
from arfftools.support.checks import one_of
from arfftools.support.errors import OptionError, quoted

_Item = TypeVar("_Item")

_LONGEST_RUN = 10
_MOST_REMEMBERED = 2**18
_LONGEST_REMEMBERED = 64  # bytes; a longer piece, such as a Chinese sentence, seldom comes again
_FIRST_SLOTS = 2**18
_HASH_SEED = hash(__name__) % 2**32  # changes with each run, so no text is slow for good
_JOINER = "\u200d"
_NON_JOINER = "\u200c"
_WEKA_DELIMITERS = b" \r\n\t.,;:'\"()?!"
_ASCII_DELIMITERS = bytes(code for code in range(128) if re.match(r"\W", chr(code)))
_WEKA_SPACES = bytes.maketrans(_WEKA_DELIMITERS, b" " * len(_WEKA_DELIMITERS))
_ASCII_SPACES = bytes.maketrans(_ASCII_DELIMITERS, b" " * len(_ASCII_DELIMITERS))


class Tokenizer(dict[bytes, Sequence[str]]):
    """Finds and counts the terms of texts.

    `rule` says where words begin and end: "unicode", "weka", or "1.0", which a migration names.
    A text is first split at ASCII's delimiters, which is fast. All finer work is done once for
    each distinct piece, and remembered in this dictionary. `delimiters` replace those of "weka".
    """

    def __init__(
        self,
        rule: str,
        *,
        lowercase: bool = True,
        stop_words: Iterable[str] = (),
        stem: str | None = None,
        ngrams: range | None = None,
        chars: range | None = None,
        delimiters: str | None = None,
    ) -> None:
        self._rule = rule
        self._lowercase = lowercase
        self._stem = stem
        self._stop_words = frozenset(stop_words)
        self._ngrams = ngrams
        self._chars = chars
        self._between = re.compile(f"[{re.escape(delimiters)}]") if delimiters else None

    def words(self, text: str) -> list[str]:
        if self._between:
            pieces = [piece.encode("utf-8", "surrogatepass") for piece in self._between.split(text)]
        else:
            pieces = self._spaced(text).split(b" ")
        return list(itertools.chain.from_iterable(map(self.__getitem__, filter(None, pieces))))

    def count(self, rows: Iterable[Iterable[str | None]]) -> tuple[list[str], Matrix]:
        """Give the distinct terms in these rows of cells, and a sparse row of counts for each."""
        if self._ngrams or self._between:  # then a term may hold a space
            sizes = self._ngrams or range(1, 2)
            terms, counts = _counted(self._runs_of_words(row, sizes) for row in rows)
            counts.sum_duplicates()
            return terms, counts
        lines = [self._spaced("\n".join(filter(None, row))) for row in rows]
        pieces, piece_counts = _counted_pieces(lines)
        terms, terms_by_piece = _counted(map(self.__getitem__, pieces))
        return terms, piece_counts @ terms_by_piece

    def _runs_of_words(self, row: Iterable[str | None], sizes: range) -> list[str]:
        """List the row's runs of words. No run crosses from one cell to the next."""
        runs: list[str] = []
        for words, size in itertools.product(map(self.words, filter(None, row)), sizes):
            runs += map(" ".join, zip(*(words[start:] for start in range(size)), strict=False))
        return runs

    def _spaced(self, text: str) -> bytes:
        if self._rule == "1.0":  # as a whole: a Greek sigma's case can turn on the next piece
            text = unicodedata.normalize("NFC", text).lower()
        spaces = _WEKA_SPACES if self._rule == "weka" else _ASCII_SPACES
        return text.encode("utf-8", "surrogatepass").translate(spaces)

    def __missing__(self, piece: bytes) -> Sequence[str]:
        words = self._split(piece.decode("utf-8", "surrogatepass"))
        if self._stop_words:
            words = [word for word in words if word.lower() not in self._stop_words]
        if self._stem:
            import snowballstemmer

            # A stemmer holds its word while it works, so threads cannot share one.
            stems = snowballstemmer.stemmer(self._stem).stemWords(words)
            words = [stem or word for stem, word in zip(stems, words, strict=True)]
        if self._chars:
            words = [
                word[start : start + size]
                for word, size in itertools.product(words, self._chars)
                for start in range(len(word) - size + 1)
            ]
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        if len(piece) <= _LONGEST_REMEMBERED:
            self[piece] = words
        return words

    def _split(self, piece: str) -> list[str]:
        if self._rule == "weka":
            return [piece.lower() if self._lowercase else piece]
        if self._rule == "unicode":
            # One spelling for é, whether it was typed as one character or two.
            piece = unicodedata.normalize("NFC", piece)
            if self._stem == "turkish":
                piece = piece.replace("I", "\N{LATIN SMALL LETTER DOTLESS I}")
            # Turkish İ lowers to an i with a second dot.
            piece = piece.lower().replace("i\N{COMBINING DOT ABOVE}", "i")
        return [piece] if piece.isalnum() else _word_pattern(self._rule).findall(piece)


def _counted(rows: Iterable[Sequence[_Item]]) -> tuple[list[_Item], Matrix]:
    """Number the distinct items, and make sparse rows with a 1 for each time that one comes."""
    numbers: defaultdict[_Item, int] = defaultdict(itertools.count().__next__)
    columns: list[int] = []
    ends = [0]
    for items in rows:
        columns += map(numbers.__getitem__, items)
        ends.append(len(columns))
    cells = (np.ones(len(columns)), np.fromiter(columns, np.int32, len(columns)), ends)
    return list(numbers), matrix.sparse(cells, (len(ends) - 1, len(numbers)))


def _counted_pieces(lines: list[bytes]) -> tuple[list[bytes], Matrix]:
    """Do as `_counted` does for the lines split at their spaces, many times faster."""
    if not _pieces.COMPILED:
        return _counted(list(filter(None, line.split(b" "))) for line in lines)
    text = b"\n".join([*lines, b""])
    most = len(text) // 2 + 1  # untouched pages cost nothing
    spellings = np.empty(len(text), np.uint8)
    starts = np.empty(most + 1, np.longlong)
    numbers = np.empty(most, np.intc)
    ends = np.zeros(len(lines) + 1, np.longlong)
    outputs = (spellings.data, starts.data, numbers.data, ends[1:].data)
    distinct = _pieces.FULL
    size = _FIRST_SLOTS
    while distinct == _pieces.FULL:
        distinct = _pieces.number(text, _HASH_SEED, np.zeros(size, np.intc).data, *outputs)
        size *= 4
    pieces = spellings[: starts[distinct]].tobytes().split(b" ")[:-1]
    cells = (np.ones(ends[-1]), numbers[: ends[-1]], ends)
    return pieces, matrix.sparse(cells, (len(lines), distinct))


def lengths(typed: str | int | None, flag: str) -> range | None:
    """Read ``2`` or ``1-3``."""
    if typed is None:
        return None
    match = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", str(typed).strip())
    least, most = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
    if not 1 <= least <= most <= _LONGEST_RUN:
        raise OptionError(
            f"takes a length from 1 to {_LONGEST_RUN}, or a range such as 2-3, not "
            f"{quoted(str(typed))}",
            option=flag,
        )
    return range(least, most + 1)


def check_language(language: str, flag: str) -> None:
    import snowballstemmer

    one_of(language, sorted(snowballstemmer.algorithms()), flag)


def stemmer_version() -> str:
    """Name the package that stems, and its version. snowballstemmer uses PyStemmer if it can."""
    from importlib.metadata import version

    import snowballstemmer

    package = "PyStemmer" if snowballstemmer.stemmer.__module__ == "Stemmer" else "snowballstemmer"
    return f"{package}=={version(package)}"


@functools.cache
def _word_pattern(rule: str) -> re.Pattern[str]:
    r"""Match letters, digits and underscores, with the accents and signs that \w leaves out."""
    # The variation selectors, from FE00, are marks too, but belong to emoji.
    characters = map(chr, range(0x300, 0xF00 if rule == "1.0" else 0xFE00))
    marks = "".join(c for c in characters if unicodedata.category(c)[0] == "M")
    word = rf"\w[\w{marks}]*"
    if rule == "1.0":
        return re.compile(word)
    # A joiner ends a word only after a mark, where it makes a letter of Malayalam.
    return re.compile(rf"{word}(?:[{_JOINER}{_NON_JOINER}]+[\w{marks}]+)*(?:(?<!\w){_JOINER})?")
