"""ARFF's words: quoting, escapes and numbers."""

import re

from arfftools.formats.lines import NOT_UTF8
from arfftools.support.errors import DataError

LOST_UNICODE_ESCAPE = r"ARFF has no \u escape, so the backslash is dropped, as in Weka"

_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.?)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f", "v": "\v"}
_UNICODE_ESCAPE = re.compile(rb"(?<!\\)(?>(?:\\\\)*)\\u[0-9a-fA-F]{4}")
# Unicode spaces need no quotes in Weka, but other readers strip them from a bare word.
_NEEDS_QUOTES = re.compile(r"""[\x00-\x20\s,{}%'"\\]|^\??\Z""")
_TO_ESCAPE = {code: f"\\{code:03o}" for code in range(0x20)} | str.maketrans(
    {"\\": r"\\", "'": r"\'", '"': r"\"", "%": r"\%", "\t": r"\t", "\n": r"\n", "\r": r"\r"}
)
_DECIMAL = re.compile(r"([+-]?(?:\d++\.?\d*+|\.\d++)(?:e[+-]?\d++)?)[df]?", re.ASCII | re.I)
_HEX = re.compile(r"([+-]?0x(?:[0-9a-f]++\.?[0-9a-f]*+|\.[0-9a-f]++)p[+-]?[0-9]++)[df]?", re.I)
_SPECIAL = re.compile(r"[+-]?(?:nan|inf|infinity)", re.ASCII | re.I)


def decode(raw: bytes, is_quoted: bool) -> str:
    """The text of a token, given without its quotes."""
    try:
        text = raw.decode()
    except UnicodeDecodeError:
        raise DataError(NOT_UTF8) from None
    return _ESCAPE.sub(_unescape, text) if is_quoted and "\\" in text else text


def has_unicode_escape(raw: bytes) -> bool:
    return b"\\u" in raw and bool(_UNICODE_ESCAPE.search(raw))


def quote(text: str) -> str:
    return f"'{text.translate(_TO_ESCAPE)}'" if _NEEDS_QUOTES.search(text) else text


def parse_number(text: str) -> float | None:
    """What Java reads as a number, and Python's nan and inf; None for anything else."""
    text = text.strip(" \t\r\n")
    if decimal := _DECIMAL.fullmatch(text):
        return float(decimal[1])
    if hexadecimal := _HEX.fullmatch(text):
        try:
            return float.fromhex(hexadecimal[1])
        except OverflowError:
            return float("-inf" if text.startswith("-") else "inf")
    return float(text) if _SPECIAL.fullmatch(text) else None


def _unescape(match: re.Match[str]) -> str:
    escape = match[1]
    if escape and escape[0] in "01234567":
        return chr(int(escape, 8))
    return _ESCAPED.get(escape, escape)
