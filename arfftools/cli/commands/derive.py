from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from arfftools.cli.options import Source
from arfftools.cli.sinks import SavingSink
from arfftools.filters.columns.derive import EACH_HELP, Derive
from arfftools.support.errors import OptionError, blaming, quoted


def derive(
    source: Source,
    sink: SavingSink,
    earlier: Annotated[
        list[str] | None,
        Argument(metavar="NAME=EXPRESSION|FILE...", help="A word with no = is the input."),
    ] = None,
    each: Annotated[str | None, Option(metavar="LIST", help=EACH_HELP)] = None,
) -> None:
    """Compute columns from others.

    A new name goes before the class, and an old one is replaced in place. Each formula sees the
    results of those before it. Streams in constant memory.

    An expression has numbers, 'labels', names (odd ones in `backticks`), ? for missing, + - * / ^
    %, == != < <= > >=, and, or, not, and the functions log log1p log10 exp sqrt abs round rint
    floor ceil sin cos tan min max if missing length year month day weekday hour days row. A
    missing input, or an impossible result such as log(0), gives a missing value.

    Examples:
      arfftools derive pots.csv "ratio=width/depth" -o more.arff
      arfftools derive pots.csv "size=if(width>15,'big','small')"
      arfftools derive spam.arff --each 55-57 "x=log1p(x)" -o logs.arff
    """
    words = [*(earlier or ()), *filter(None, [source.file])]
    paths = [word for word in words if "=" not in word]
    if len(paths) > 1:
        raise OptionError(
            f"{quoted(paths[0])} and {quoted(paths[1])} have no =, and only one can be the input; "
            "put each NAME=EXPRESSION in quotes"
        )
    source = replace(source, file=paths[0] if paths else None)
    with blaming(source.name):
        sink.run(Derive([word for word in words if "=" in word], each), source)
