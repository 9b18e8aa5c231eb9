"""Cutting texts into the terms that are counted: words, stems, or runs of words or characters."""

import functools
import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from arfftools.data.core import matrix
from arfftools.data.core.matrix import Indices, Matrix
from arfftools.data.core.strings import Bytes, StringIndex, Strings
from arfftools.filters.text import _pieces
from arfftools.support.checks import one_of
from arfftools.support.errors import OptionError, quoted

_LONGEST_RUN = 10
_MOST_REMEMBERED = 2**17
_MOST_STEMS = 2**18
_LONGEST_REMEMBERED = 64  # bytes; a longer piece, such as a Chinese sentence, seldom comes again
_FIRST_ROOM = 2**16  # for distinct pieces
_JOINER = "\u200d"
_NON_JOINER = "\u200c"
_WEKA_DELIMITERS = " \r\n\t.,;:'\"()?!"
_ASCII_DELIMITERS = "".join(re.findall(r"\W", "".join(map(chr, range(128)))))
_WORD_END = b"\xff"  # UTF-8 has no such byte


class Terms(NamedTuple):
    """The terms in some texts: `spellings[numbers]`, in the texts of `rows`."""

    spellings: Strings  # not always distinct
    numbers: Indices
    rows: Indices


class _Memory(NamedTuple):
    """Distinct pieces of text, and the words of each, with a `_WORD_END` after every word."""

    pieces: Strings
    words: Strings


_NO_MEMORY = _Memory(Strings.of([]), Strings.of([]))


class Tokenizer:
    """Finds and counts the terms of texts.

    `rule` says where words begin and end: "unicode", "weka", or "1.0", which a migration names.
    A text is first split at ASCII's delimiters, which is fast. All finer work is done once for
    each distinct piece, and remembered. `delimiters` replace those of "weka".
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
        delimiters = delimiters or (_WEKA_DELIMITERS if rule == "weka" else _ASCII_DELIMITERS)
        self._is_in_piece = bytes(code > 127 or chr(code) not in delimiters for code in range(256))
        self._memory = _NO_MEMORY

    def count(self, columns: Sequence[Strings]) -> tuple[Strings, Matrix]:
        """Give the distinct terms in these columns, and a sparse row of counts for each row."""
        terms = self._terms(columns)
        codes, firsts = terms.spellings.codes()
        counts = _counted(terms.rows, codes[terms.numbers], (len(columns[0]), len(firsts)))
        return terms.spellings[firsts].packed(), counts

    def count_known(self, columns: Sequence[Strings], known: StringIndex) -> Matrix:
        """Count each of the `known` terms, which must be distinct, in each row of these columns."""
        terms = self._terms(columns)
        places = known.rows_of(terms.spellings)[terms.numbers]
        shape = (len(columns[0]), len(known.codes))
        is_known = places >= 0
        if is_known.all():
            return _counted(terms.rows, places, shape)
        return _counted(terms.rows[is_known], places[is_known], shape)

    def _terms(self, columns: Sequence[Strings]) -> Terms:
        """Find the terms of all the columns. No run crosses from one cell to the next."""
        cells = columns[0] if len(columns) == 1 else Strings.concatenate(columns)
        terms = self._words(cells)
        if self._ngrams:
            terms = _runs_of_words(terms, self._ngrams)
        if self._chars:
            terms = _runs_of_characters(terms, self._chars)
        return terms if len(columns) == 1 else terms._replace(rows=terms.rows % len(columns[0]))

    def _words(self, texts: Strings) -> Terms:
        """Find the words, in the order of the texts. A `_WORD_END` follows each spelling."""
        if self._rule == "1.0":  # as a whole: a Greek sigma's case can turn on the next piece
            texts = Strings.of(unicodedata.normalize("NFC", text or "").lower() for text in texts)
        pieces = (_cut if _pieces.COMPILED else _cut_in_python)(texts, self._is_in_piece)
        by_piece = self._words_by_piece(pieces.spellings).packed()
        ends = np.flatnonzero(by_piece.text == ord(_WORD_END))
        words = _spans(by_piece.text, np.append(0, ends + 1)[:-1], ends)
        return _parted(pieces, words, np.searchsorted(ends, np.append(0, by_piece.ends)))

    def _words_by_piece(self, pieces: Strings) -> Strings:
        memory = self._memory  # another thread may replace it, which only costs some work again
        places = StringIndex(memory.pieces).rows_of(pieces)
        is_new = places < 0
        if not is_new.any():
            return memory.words[places]
        new_pieces = pieces[is_new]
        new_words = Strings.from_bytes(list(map(self._words_of, new_pieces.tolist())))
        places[is_new] = len(memory.pieces) + np.arange(len(new_pieces))
        kept = memory if len(memory.pieces) < _MOST_REMEMBERED else _NO_MEMORY
        is_short = new_pieces.lengths <= _LONGEST_REMEMBERED
        self._memory = _Memory(
            Strings.concatenate([kept.pieces, new_pieces[is_short]]),
            Strings.concatenate([kept.words, new_words[is_short]]),
        )
        return Strings.concatenate([memory.words, new_words])[places]

    def _words_of(self, piece: str) -> bytes:
        words = self._split(piece)
        if self._stop_words:
            words = [word for word in words if word.lower() not in self._stop_words]
        if self._stem:
            words = [_stem_of(word, self._stem) for word in words]
        return b"".join([word.encode("utf-8", "surrogatepass") + _WORD_END for word in words])

    def _split(self, piece: str) -> list[str]:
        if self._rule == "weka":
            words = filter(None, self._between.split(piece)) if self._between else [piece]
            return list(map(str.lower, words) if self._lowercase else words)
        if piece.isascii() and self._stem != "turkish":
            return [piece.lower()]
        if self._rule == "unicode":
            # One spelling for é, whether it was typed as one character or two.
            piece = unicodedata.normalize("NFC", piece)
            if self._stem == "turkish":
                piece = piece.replace("I", "\N{LATIN SMALL LETTER DOTLESS I}")
            # Turkish İ lowers to an i with a second dot.
            piece = piece.lower().replace("i\N{COMBINING DOT ABOVE}", "i")
        return [piece] if piece.isalnum() else _word_pattern(self._rule).findall(piece)


# Fitting, applying and every fold then share what a tokenizer remembers.
shared_tokenizer = functools.lru_cache(maxsize=1)(Tokenizer)


def _cut(texts: Strings, is_in_piece: bytes) -> Terms:
    """Find the pieces: runs of the bytes that this table marks."""
    most = int(texts.lengths.sum()) // 2 + len(texts)  # untouched pages cost nothing
    numbers = np.empty(most, np.intp)
    counts = np.empty(len(texts), np.intp)
    room = min(_FIRST_ROOM, 1 << (most // 8).bit_length())
    while True:
        starts, ends = np.empty((2, room), np.intp)
        table = (np.zeros(4 * room, np.intc), np.empty(room, np.uint64), starts, ends)
        outputs = [array.data for array in (*table, numbers, counts)]
        distinct = _pieces.number(*texts.buffers(), is_in_piece, *outputs)
        if distinct != _pieces.FULL:
            pieces = _spans(texts.text, starts[:distinct], ends[:distinct])
            return Terms(pieces, numbers[: counts.sum()], _owners(counts))
        room *= 4


def _cut_in_python(texts: Strings, is_in_piece: bytes) -> Terms:
    """Do as `_cut` does, by a dictionary, which beats the uncompiled loop."""
    marked = bytes(code if is_in_piece[code] else ord(_WORD_END) for code in range(256))
    text = texts.text.tobytes().translate(marked)
    known: defaultdict[bytes, int] = defaultdict(itertools.count().__next__)
    numbers: list[int] = []
    ends = [0]
    for start, end in zip(texts.starts.tolist(), texts.ends.tolist(), strict=True):
        numbers += map(known.__getitem__, filter(None, text[start:end].split(_WORD_END)))
        ends.append(len(numbers))
    return Terms(
        Strings.from_bytes(list(known)), np.array(numbers, np.intp), _owners(np.diff(ends))
    )


def _runs_of_words(words: Terms, sizes: range) -> Terms:
    """Write each text's words with a space between, where a run is then a span."""
    spellings = words.spellings
    text = spellings.text.copy()
    text[spellings.ends] = ord(" ")
    spaced = _spans(text, spellings.starts, spellings.ends + 1)[words.numbers].packed()
    runs, rows = _runs(_spans(spaced.text, spaced.starts, spaced.ends - 1), words.rows, sizes)
    return Terms(runs, np.arange(len(runs)), rows)


def _runs_of_characters(words: Terms, sizes: range) -> Terms:
    spellings = words.spellings.packed()
    starts = np.flatnonzero(spellings.text >> 6 != 0b10)  # such bytes continue a character
    characters = _spans(spellings.text, starts, np.append(starts, len(spellings.text))[1:])
    word_lengths = np.diff(np.searchsorted(starts, spellings.ends), prepend=0)
    runs, owners = _runs(characters, _owners(word_lengths), sizes)
    return _parted(words, runs, np.searchsorted(owners, np.arange(len(spellings) + 1)))


def _runs(items: Strings, owners: Indices, sizes: range) -> tuple[Strings, Indices]:
    """Span each run of items that have one owner, in order, and give each run's owner."""
    firsts = np.arange(len(items)).repeat(len(sizes))
    lasts = firsts + np.tile(np.array(sizes) - 1, len(items))
    run_owners = owners.repeat(len(sizes))
    is_run = np.append(owners, np.full(sizes.stop, -1))[lasts] == run_owners
    runs = _spans(items.text, items.starts[firsts[is_run]], items.ends[lasts[is_run]])
    return runs, run_owners[is_run]


def _parted(terms: Terms, parts: Strings, offsets: Indices) -> Terms:
    """Replace each term by its parts. Those of spelling n are from `offsets[n]` up to the next."""
    part_counts = np.diff(offsets)
    if (part_counts == 1).all():
        return terms._replace(spellings=parts)
    counts = part_counts[terms.numbers]
    numbers = (offsets[terms.numbers] - matrix.starts_of(counts)[:-1]).repeat(counts)
    numbers += np.arange(len(numbers))
    return Terms(parts, numbers, terms.rows.repeat(counts))


def _spans(text: Bytes, starts: Indices, ends: Indices) -> Strings:
    return Strings(text, starts, ends, np.zeros(len(starts), bool))


def _owners(counts: Indices) -> Indices:
    """Number each item by its group, given how many each group has."""
    return np.arange(len(counts)).repeat(counts)


def _counted(rows: Indices, columns: Indices, shape: tuple[int, int]) -> Matrix:
    """Count how often each cell is named. Sorting them as one number beats SciPy's own way."""
    height, width = shape
    column_bits = width.bit_length()
    key_type: Any = np.uint32 if (height + 1) << column_bits < 2**32 else np.uint64
    keys = rows.astype(key_type) << column_bits
    keys |= columns.astype(key_type)
    keys, counts = np.unique(keys, return_counts=True)
    row_starts = np.searchsorted(keys, np.arange(height + 1, dtype=key_type) << column_bits)
    keys &= (1 << column_bits) - 1
    return matrix.sparse((counts, keys.astype(np.int32), row_starts.astype(np.int32)), shape)


@functools.lru_cache(maxsize=_MOST_STEMS)
def _stem_of(word: str, language: str) -> str:
    import snowballstemmer

    # A stemmer holds its word while it works, so threads cannot share one.
    return str(snowballstemmer.stemmer(language).stemWord(word) or word)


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
