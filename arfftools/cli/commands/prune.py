from typing import Annotated

from typer import Option

from arfftools.cli.options import Attributes, Source
from arfftools.cli.sinks import SavingSink
from arfftools.filters.text.prune import Prune


def prune(
    source: Source,
    sink: SavingSink,
    least: Annotated[
        str | None,
        Option("--min", metavar="BOUND", help="A whole count, or a share of the rows: 1%."),
    ] = None,
    most: Annotated[str | None, Option("--max", metavar="BOUND", help="As for --min.")] = None,
    by: Annotated[
        str, Option(metavar="WHAT", help="documents that have the word, or its total count.")
    ] = Prune.by,
    attributes: Attributes = None,
) -> None:
    """Keep the words of middling frequency.

    Both bounds are included. Every numeric attribute but the class counts as a word, unless
    --attributes names fewer. A file is read twice, in constant memory; a pipe is held in memory.

    \b
    Example:
      arfftools vectorize notes.arff | arfftools prune --min 2 --max 50% -o w.arff
    """
    sink.run(Prune(least, most, by, attributes), source)
