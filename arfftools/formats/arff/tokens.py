"""ARFF's words: quoting, escapes and numbers."""

import math
import re

from arfftools.data.core.conversions import LARGEST_EXACT_WHOLE
from arfftools.formats.lines import not_text
from arfftools.support.errors import DataError
from arfftools.support.weka_mode import is_weka_mode

LOST_UNICODE_ESCAPE = r"ARFF has no \u escape, so the backslash is dropped, as in Weka"
IF_AN_AMOUNT = "if it is an amount, write it with an exponent, as in 1.5e18, or as Infinity"

_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[0-3][0-7]{2}|[0-7]{1,2}|.?)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f", "v": "\v"}
# What a byte stands for after a backslash, and 0 if it takes `decode` to say.
ESCAPE_MEANINGS = bytes(
    0 if char in "01234567u" or not char.isascii() else ord(_ESCAPED.get(char, char))
    for char in map(chr, range(256))
)
_UNICODE_ESCAPE = re.compile(rb"(?<!\\)(?>(?:\\\\)*)\\u[0-9a-fA-F]{4}")
# Unicode spaces need no quotes in Weka, but other readers strip them from a bare word.
_NEEDS_QUOTES = re.compile(r"""[\x00-\x20\s,{}%'"\\]|^\??\Z""")
_TO_ESCAPE = {code: f"\\{code:03o}" for code in range(0x20)} | str.maketrans(
    {"\\": r"\\", "'": r"\'", '"': r"\"", "%": r"\%", "\t": r"\t", "\n": r"\n", "\r": r"\r"}
)
_DECIMAL = re.compile(r"([+-]?(?:\d++\.?\d*+|\.\d++)(?:e[+-]?\d++)?)[df]?", re.ASCII | re.I)
_HEX = re.compile(r"([+-]?0x(?:[0-9a-f]++\.?[0-9a-f]*+|\.[0-9a-f]++)p[+-]?[0-9]++)[df]?", re.I)
_WHOLE = re.compile(r"\s*[+-]?0*+(\d++)(?:\.0*+)?\s*", re.ASCII)
_SPECIAL = re.compile(r"[+-]?(?:nan|inf|infinity)", re.ASCII | re.I)


def decode(raw: bytes, is_quoted: bool) -> str:
    """Give the text of a token, which comes without its quotes."""
    try:
        text = raw.decode()
    except UnicodeDecodeError:
        raise not_text() from None
    if not is_quoted or "\\" not in text:
        return text
    text = _ESCAPE.sub(_unescape, text)
    try:  # Java and JSON escape an emoji as two halves
        return text.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeDecodeError:
        raise DataError(r"a \u escape is half a character; write a backslash as \\") from None


def has_unicode_escape(raw: bytes) -> bool:
    return b"\\u" in raw and bool(_UNICODE_ESCAPE.search(raw))


def quote(text: str) -> str:
    return f"'{text.translate(_TO_ESCAPE)}'" if _NEEDS_QUOTES.search(text) else text


def parse_number(text: str) -> float | None:
    """Read what Java takes for a number, and Python's nan and inf; None for anything else."""
    text = text.strip(" \t\r\n")
    if decimal := _DECIMAL.fullmatch(text):
        return float(decimal[1])
    if hexadecimal := _HEX.fullmatch(text):
        try:
            return float.fromhex(hexadecimal[1])
        except OverflowError:
            return float("-inf" if text.startswith("-") else "inf")
    return float(text) if _SPECIAL.fullmatch(text) else None


def loss_as_number(text: str, number: float) -> str | None:
    """Say what becomes of a text, such as a long id, that does not survive as this number."""
    if abs(number) < LARGEST_EXACT_WHOLE or math.isnan(number) or _SPECIAL.fullmatch(text.strip()):
        return None
    if math.isinf(number):
        return "is too large for a number, and would become Infinity"
    whole = _WHOLE.fullmatch(text)
    if whole is None:
        return None
    # Weka writes no exponents, so it pads the digits of a large number with zeros.
    digits = whole[1]
    last_digit_unit = 10 ** (len(digits) - len(digits.rstrip("0")))
    if abs(int(digits) - int(abs(number))) < last_digit_unit:
        return None
    return "would lose its last digits as a number"


def _unescape(match: re.Match[str]) -> str:
    escape = match[1]
    if escape and escape[0] in "01234567":
        return chr(int(escape, 8))
    if len(escape) > 1:
        return escape if is_weka_mode() else chr(int(escape[1:], 16))
    return _ESCAPED.get(escape, escape)
