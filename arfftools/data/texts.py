"""Whether a column of text holds labels or free text, where its source does not say."""

from collections.abc import Collection

MOST_LABELS = 50  # more distinct texts than this, if most occur once, are free text
_WORDS_IN_PROSE = 4


def is_free_text(texts: Collection[str], rows: int, distinct: int | None = None) -> bool:
    """`texts` are the distinct ones, or a sample of them if `distinct` gives their number."""
    count = len(texts) if distinct is None else distinct
    if 2 * count <= rows or not count:
        return False
    words = (len(text.split()) for text in texts)
    return count > MOST_LABELS or sum(words) >= _WORDS_IN_PROSE * len(texts)
