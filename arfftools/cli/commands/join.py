from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from arfftools.cli.options import Source
from arfftools.cli.sinks import SavingSink
from arfftools.filters.columns.join import ON_HELP, Join
from arfftools.formats.files import STANDARD
from arfftools.formats.overwrites import is_same_file
from arfftools.support.errors import OptionError, blaming


def join(
    source: Source,
    sink: SavingSink,
    earlier: Annotated[
        list[str] | None, Argument(metavar="[LEFT_FILE]", help="The rows to keep. [default: stdin]")
    ] = None,
    on: Annotated[str | None, Option(metavar="LIST", help=ON_HELP)] = None,
) -> None:
    """Add the columns of FILE to the rows of LEFT_FILE.

    Every left row is kept, and gains the columns of FILE's row with its key, before the class;
    they are missing where no row has it. A key may not be repeated in FILE. The left rows stream,
    and FILE is held in memory, and in a saved filter or model. Without --on, both stream side by
    side, which cannot be scored or saved. --class and --id name attributes on the left.

    Example:
      arfftools join penguins.csv penguin-blood.csv --on "studyName,Individual ID"
    """
    if source.file is None or len(earlier or ()) > 1:
        raise OptionError("name two files, or one file to join to stdin")
    left = replace(source, file=earlier[0] if earlier else None)
    is_left_piped = not left.file or left.file == STANDARD
    if is_left_piped and source.file == STANDARD:
        raise OptionError("stdin can be only one of the inputs")
    if sink.output not in (None, STANDARD) and is_same_file(str(sink.output), source.file):
        raise OptionError("--output and the table to add are the same file; write to another")
    with blaming(left.name):
        sink.run(Join(source.file, on, source.encoding, source.from_format), left)
