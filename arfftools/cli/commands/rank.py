from typing import Annotated

from typer import Option

from arfftools.cli import console
from arfftools.cli.options import Json, Plot, Regression, Source
from arfftools.filters.selection.rank import SCORERS
from arfftools.filters.selection.rank import rank as ranked
from arfftools.reports.ranking import ranking_text

GROUP = "selection"


def rank(
    source: Source,
    by: Annotated[str, Option(metavar="METHOD", help=f"{', '.join(SCORERS)}.")] = "infogain",
    top: Annotated[int | None, Option(metavar="N", help="Only the best N. [default: all]")] = None,
    regression: Regression = False,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """List the attributes by what they say about the class.

    The scores and the order are those of Weka's Ranker, and of `select`. Holds the data in memory.

    Example:
      arfftools rank spam.arff --top 10 --plot ranking.png
    """
    data = source.read_to_learn()
    scores = ranked(data, by, top, regression=regression)
    if plot is not None:
        from arfftools.reports.plots import canvas, ranking

        canvas.save(ranking.ranking_plot(scores, by, data.schema.relation), plot)
    listing = {"by": by, "attributes": [entry._asdict() for entry in scores]}
    console.report(listing if as_json else ranking_text(scores, by, data.schema))
