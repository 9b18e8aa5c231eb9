"""Python 3.11.0 to 3.11.4 mismatch a possessive repeat of a group (CPython's bug 106052)."""

import re
from pathlib import Path

import arfftools

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")


def test_no_group_is_repeated_possessively():
    assert POSSESSIVE_GROUP.search("(?:a|b)*+")
    sources = Path(arfftools.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if POSSESSIVE_GROUP.search(path.read_text("utf-8"))] == []


def test_quoted_words_end_at_their_quote(saved):
    text = "@relation 'r s'\n@attribute 'a b' date \"H 'o''clock'\"\n@data\n\"1 o'clock\"\n"
    data = arfftools.read(saved(text))
    assert (data.schema.relation, data.schema.names) == ("r s", ("a b",))
    assert data.to_rows() == [[3_600_000]]
