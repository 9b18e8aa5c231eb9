from typing import Annotated

from typer import Option

from arfftools.cli.options import Source, picture_option
from arfftools.data.guessing.named_class import with_named_class
from arfftools.support.errors import OptionError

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
    matrix: Annotated[
        bool, Option("--matrix", help="Draw every pair, of up to 10 attributes.")
    ] = False,
    attributes: Annotated[
        str | None,
        Option(metavar="LIST", help="Those of --matrix. [default: the first 10 predictors]"),
    ] = None,
) -> None:
    """Draw two attributes against each other, coloured by class.

    A numeric class gets a colour scale, unless it holds up to 10 whole numbers. Holds the data in
    memory.

    Examples:
      arfftools pca ionosphere.arff --dim 2 | arfftools plot -o map.png
      arfftools plot ionosphere.arff --matrix --attributes 3-6 -o pairs.png
    """
    from arfftools.reports.plots import canvas
    from arfftools.reports.plots.scatter import scatter, scatter_matrix

    if matrix and (across or up):
        raise OptionError("--matrix takes --attributes, not --x or --y")
    if attributes is not None and not matrix:
        raise OptionError("--attributes needs --matrix; for one pair, use --x and --y")
    data = with_named_class(source.stream(), must_be_sure=False).collect()
    figure = scatter_matrix(data, attributes) if matrix else scatter(data, across, up)
    canvas.save(figure, output)
