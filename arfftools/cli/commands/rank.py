from typing import Annotated

from typer import Option

from arfftools.cli import console
from arfftools.cli.options import Json, Plot, Regression, Source
from arfftools.evaluation.gate import needs_one_label
from arfftools.evaluation.ranking import cross_validate_rank
from arfftools.filters.selection.rank import SCORERS, AttributeScore
from arfftools.filters.selection.rank import rank as ranked
from arfftools.reports.listings import merits_text, ranking_text
from arfftools.scoring.splits import Splitter
from arfftools.support.errors import OptionError
from arfftools.support.options import given_options

GROUP = "selection"


def rank(
    source: Source,
    splitter: Annotated[Splitter, "folds", "seed", "group", "time"],
    by: Annotated[
        str, Option(metavar="METHOD", help=f"Rank by {', '.join(SCORERS)}.")
    ] = "infogain",
    top: Annotated[
        int | None, Option(metavar="N", help="List only the best N. [default: all]")
    ] = None,
    regression: Regression = False,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """List the attributes by what they say about the class.

    The scores and the order are those of Weka's Ranker, and of `select`. --folds ranks them on
    each fold's training rows, and lists them by mean rank. Holds the data in memory.

    Examples:
      arfftools rank spam.arff --top 10 --plot ranking.png
      arfftools rank ionosphere.arff --top 10 --folds 10
    """
    options = given_options(splitter)
    if options and splitter.folds is None:
        raise OptionError(f"--{min(options)} needs --folds")
    data = source.with_group(splitter.group).read()
    if data.schema.predicted_labels:
        raise needs_one_label(data.schema, "ranking")
    if splitter.folds is None:
        scores = ranked(data, by, top, regression=regression)
        entries = [entry._asdict() for entry in scores]
        text = ranking_text(scores, by, data.schema)
    else:
        merits = cross_validate_rank(data, by, top, regression=regression, **options)
        scores = [AttributeScore(merit.name, merit.score) for merit in merits]
        entries = [entry._asdict() for entry in merits]
        text = merits_text(merits, by, data.schema)
    if plot is not None:
        from arfftools.reports.plots import canvas, histograms

        canvas.save(histograms.ranking_plot(scores, by, data.schema), plot)
    report = {"by": by, "class": data.schema.class_name, "attributes": entries}
    console.report(report if as_json else text)
