"""A format's way to quote a text, as tables by which the row formatter quotes whole columns."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from arfftools.data.core.strings import Bytes, Strings
from arfftools.formats import _formatter

# The bytes that begin Unicode's spaces in UTF-8.
WIDE_SPACE_STARTS = b"\xc2\xe1\xe2\xe3"

_HALF_CHARACTER_START = 0xED  # Python's texts may hold one, and no file may
_MAY_NEED_QUOTES = 8
_IS_SPECIAL = 16
_MANY_TEXTS = 500


@dataclass(frozen=True)
class Quoting:
    """`quote` is the rule. The tables are what it does to each ASCII character inside a text.

    It is itself asked about the texts that it may treat otherwise: the empty one, those that begin
    with one of `special_starts`, and those that only one of `may_need_quotes` could get quoted.
    """

    quote: Callable[[str], str]
    marks_missing: bool  # with a ?, or else by nothing
    special_starts: bytes = b""
    may_need_quotes: bytes = b""

    @functools.cached_property
    def mark(self) -> int:
        return ord(self.quote("a\nb")[0])

    @functools.cached_property
    def escapes(self) -> Bytes:
        """For each byte: its escape's length, or 0 if it has none, then the escape."""
        table = np.zeros((256, _formatter.ESCAPE_ROOM), np.uint8)
        for byte, written in self._in_quotes.items():
            if written != bytes([byte]):
                table[byte, : len(written) + 1] = [len(written), *written]
        return table

    def quote_all(self, texts: Sequence[str]) -> list[str]:
        """Do as `quote` does for each. Of many texts, it is asked only about those that need it."""
        if len(texts) < _MANY_TEXTS:
            return list(map(self.quote, texts))
        written = list(texts)
        for row in np.flatnonzero(self._needs(Strings.of(texts))).tolist():
            written[row] = self.quote(texts[row])
        return written

    def prepared(self, texts: Strings) -> tuple[Strings, Bytes]:
        """Give the texts, with the special ones written, and what each needs."""
        needs = self._needs(texts)
        is_special = (needs >= _IS_SPECIAL) | (needs == _MAY_NEED_QUOTES)
        needs &= _formatter.QUOTES | _formatter.ESCAPES
        needs[texts.is_missing] = _formatter.MISSING
        rows = np.flatnonzero(is_special & ~texts.is_missing)
        if not len(rows):
            return texts, needs
        special = texts[rows]
        codes, first_rows = special.codes()
        written = [self.quote(text).encode() for text in special[first_rows].tolist()]
        needs[rows] = 0
        return texts.replaced(rows, Strings.from_bytes(written)[codes]), needs

    def _needs(self, texts: Strings) -> Bytes:
        needs = texts.bits_by_byte(*self._needs_by_byte)
        needs[texts.lengths == 0] = _IS_SPECIAL
        return needs

    @functools.cached_property
    def _in_quotes(self) -> dict[int, bytes]:
        """The ASCII bytes that get a text quoted, each as it is then written."""
        written = {byte: self.quote(f"a{byte:c}b") for byte in range(128)}
        return {byte: text[2:-2].encode() for byte, text in written.items() if text[0] != "a"}

    @functools.cached_property
    def _needs_by_byte(self) -> tuple[bytes, bytes]:
        of_any_byte, of_first_byte = np.zeros((2, 256), np.uint8)
        of_any_byte[list(self._in_quotes)] = _formatter.QUOTES
        of_any_byte[self.escapes[:, 0] > 0] |= _formatter.ESCAPES
        of_any_byte[list(self.may_need_quotes)] = _MAY_NEED_QUOTES
        of_any_byte[_HALF_CHARACTER_START] = _IS_SPECIAL
        of_first_byte[list(self.special_starts)] = _IS_SPECIAL
        return of_any_byte.tobytes(), of_first_byte.tobytes()
