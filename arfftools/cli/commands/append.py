from dataclasses import replace
from typing import Annotated

from typer import Argument

from arfftools.cli.options import Source
from arfftools.cli.sinks import Sink
from arfftools.filters.rows.append import Append
from arfftools.formats.files import STANDARD
from arfftools.support.errors import OptionError, blaming


def append(
    source: Source,
    sink: Sink,
    earlier: Annotated[
        list[str] | None, Argument(metavar="[FILE]...", help="The files, in order.")
    ] = None,
) -> None:
    """Put the rows of several files one after another.

    They may be in any format. Attributes are matched by name, and labels are united. A single file
    is added to stdin; in a recipe, `append FILE` adds it to the training rows. Streams in constant
    memory.

    Example:
      arfftools append pots.csv more-pots.csv -o all-pots.arff
    """
    if source.file is None:
        raise OptionError("name the files to append, or one file to add to stdin")
    paths = [*(earlier or [STANDARD]), source.file]
    if paths.count(STANDARD) > 1:
        raise OptionError("stdin can be only one of the inputs")
    first = replace(source, file=paths[0] if earlier else None)
    with blaming(first.name):
        sink.run(Append(paths[1:], source.encoding, source.from_format), first)
