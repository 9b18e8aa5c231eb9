from typing import Annotated

from typer import Option

from arfftools.cli import console
from arfftools.cli.options import Source
from arfftools.data.core.preview import Preview
from arfftools.support.checks import whole_number

GROUP = "look"
_MOST_ROWS = 100_000


def head(
    source: Source,
    rows: Annotated[int, Option(metavar="N", help="Show this many rows.")] = 10,
) -> None:
    """Show the first rows as a table.

    Under each name stands its type or, in capitals, its role. Of wide data, it shows the first 20
    attributes and the class. Holds only those rows in memory.

    Example:
      arfftools head pots.csv --rows 5
    """
    first = source.stream().peek(whole_number(rows, "--rows", least=0, most=_MOST_ROWS))
    console.report(Preview(first.schema, first.column).text())
