"""Keeping a spreadsheet from running text: an apostrophe goes before it, and comes off again."""

import re

# Earlier apostrophes count, so that text which already looks guarded survives the round trip.
_FORMULA = re.compile(r"'*+[\t\r]|'*+\s*+[=+\-@]")
_PLAIN_NUMBER = re.compile(r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?")


def guard(text: str) -> str:
    return f"'{text}" if _is_formula(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _is_formula(text[1:]) else text


def _is_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _PLAIN_NUMBER.fullmatch(text)
