from typing import Annotated

from typer import Option

from arfftools.cli import console
from arfftools.cli.options import Json, Plot, Source
from arfftools.data.core.stream import as_stream
from arfftools.data.statistics.description import describe, describe_columns
from arfftools.reports.info import info_text, shown_columns
from arfftools.steps.store import is_stored

GROUP = "look"


def info(
    source: Source,
    attributes: Annotated[
        str | None,
        Option(
            metavar="LIST",
            help="Show these in full, with every label and the distinct and unique counts: "
            "first-last for all.",
        ),
    ] = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Show the rows, and each attribute's statistics or counts.

    Streams in bounded memory; --plot holds the data, and draws the histograms of up to 60
    attributes by class. Given a saved filter or model, it describes that.

    Examples:
      arfftools info ionosphere.arff --attributes 1-3,last
      arfftools info ionosphere.arff --plot histograms.png
    """
    if source.file is not None and is_stored(source.file):
        from arfftools.recipes.loading import describe_saved
        from arfftools.reports.saved import saved_text

        saved = describe_saved(source.file)
        console.report(saved if as_json else saved_text(saved))
        return
    data = source.stream()
    if plot is not None:
        from arfftools.reports.plots import canvas
        from arfftools.reports.plots.histograms import histograms

        rows = data.collect()
        data = as_stream(rows)
        canvas.save(histograms(rows, attributes), plot)
    if as_json:
        console.report(describe(data, attributes))
    elif attributes is not None:
        console.report(info_text(describe(data, attributes), in_full=True))
    else:
        shown = shown_columns(data.schema)
        console.report(info_text(describe_columns(data, shown, count_distinct=False)))
