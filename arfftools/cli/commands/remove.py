from typing import Annotated

from typer import Option

from arfftools.cli.options import Attributes, Source
from arfftools.cli.sinks import SavingSink
from arfftools.filters.columns.remove import Remove


def remove(
    source: Source,
    sink: SavingSink,
    attributes: Attributes = None,
    with_missing: Annotated[
        bool, Option("--with-missing", help="Those that have a missing value.")
    ] = False,
    constant: Annotated[bool, Option("--constant", help="Those that never vary.")] = False,
) -> None:
    """Drop attributes.

    The class goes only if --attributes names it. Streams in constant memory; --with-missing and
    --constant read a file twice, and hold a pipe in memory.

    \b
    Example:
      arfftools remove ionosphere.arff --attributes 1,3-5 --constant -o fewer.arff
    """
    sink.run(Remove(attributes, with_missing, constant), source)
