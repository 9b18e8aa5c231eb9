"""The --stop-words option: the built-in list, a file of words, or the words themselves."""

import os
from collections.abc import Iterable

from arfftools.data.core.strings import Strings
from arfftools.filters.text.terms import Tokenizer
from arfftools.formats import files
from arfftools.formats.lines import not_text
from arfftools.support.errors import OptionError
from arfftools.support.options import Option

ENGLISH = "english"


class _FileOfWords(list[str]):
    """A recipe names the file, while a saved filter holds the words."""

    path: str


def listed(stop_words: str | Iterable[str] | None, rule: str) -> list[str]:
    """List the option's words in lower case, cut as the text will be."""
    if isinstance(stop_words, str):
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        return sorted(ENGLISH_STOP_WORDS)
    if stop_words is None:
        return []
    words, _ = Tokenizer(rule).count([Strings.of(stop_words)])
    return sorted(words.tolist())


def _read(source: files.Location) -> str | list[str]:
    typed = os.fspath(source)
    if typed == ENGLISH:
        return typed
    if "," in typed and not os.path.exists(typed):
        return [word for word in typed.split(",") if word]
    contents = b"".join(files.utf8_chunks(source))
    try:
        words = _FileOfWords(contents.decode().split())
    except UnicodeDecodeError:
        raise not_text(contents, typed) from None
    words.path = typed
    return words


def _format_words(words: str | Iterable[str]) -> str:
    if isinstance(words, str):
        return words
    return words.path if isinstance(words, _FileOfWords) else ",".join(sorted(words)) + ","


def file_of(words: object) -> list[str]:
    return [words.path] if isinstance(words, _FileOfWords) else []


def _check(words: object, flag: str) -> None:
    if isinstance(words, str) and words != ENGLISH:
        raise OptionError("stop_words takes 'english' or a list of words")


STOP_WORDS = Option(
    "Leave out: english, a file of words, or words with commas between.",
    "WORDS",
    check=_check,
    may_be_path=True,
    keywords=(ENGLISH,),
    read=_read,
    format=_format_words,
)
