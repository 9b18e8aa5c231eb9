from typing import Annotated

from typer import Option

from arfftools.cli.options import Source, picture_option

GROUP = "look"


def plot(
    source: Source,
    output: Annotated[str, picture_option("The picture", "--output", "-o")],
    across: Annotated[
        str | None, Option("--x", metavar="WHICH", help="Across. [default: the first attribute]")
    ] = None,
    up: Annotated[
        str | None, Option("--y", metavar="WHICH", help="Up. [default: the next]")
    ] = None,
) -> None:
    """Draw two attributes against each other, coloured by class.

    Holds the data in memory.

    Example:
      arfftools pca ionosphere.arff --dim 2 | arfftools plot -o map.png
    """
    from arfftools.reports.plots import by_class, canvas

    canvas.save(by_class.scatter(source.read(), across, up), output)
