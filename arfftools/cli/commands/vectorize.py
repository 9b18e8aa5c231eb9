from typing import Annotated

from typer import Option

from arfftools.cli.options import Attributes, Source
from arfftools.cli.sinks import SavingSink
from arfftools.filters.text.vectorize import Vectorize
from arfftools.formats import files
from arfftools.formats.lines import NOT_UTF8
from arfftools.support.errors import DataError


def vectorize(
    source: Source,
    sink: SavingSink,
    binary: Annotated[bool, Option("--binary", help="1 for a word that occurs at all.")] = False,
    tfidf: Annotated[
        bool, Option("--tfidf", help="Weigh by rarity, and scale each row to length 1.")
    ] = False,
    max_words: Annotated[int | None, Option(metavar="N", help="Keep the N most frequent.")] = None,
    stop_words: Annotated[
        str | None, Option(metavar="english|FILE", help="Leave out these words.")
    ] = None,
    attributes: Attributes = None,
) -> None:
    """Turn text into sparse counts of its words.

    Counts every lower-cased word of the string attributes, or of --attributes. Holds the data in
    memory.

    \b
    Example:
      arfftools vectorize notes.arff --stop-words english -o words.arff
    """
    left_out: str | list[str] | None = stop_words
    if stop_words is not None and stop_words != "english":
        try:
            left_out = b"".join(files.utf8_chunks(stop_words, source.encoding)).decode().split()
        except UnicodeDecodeError:
            raise DataError(NOT_UTF8, stop_words) from None
    sink.run(Vectorize(binary, tfidf, max_words, left_out, attributes), source)
