from typing import Annotated

from typer import Option

from arfftools.cli import console
from arfftools.cli.options import Json, Source
from arfftools.cli.sinks import SavingSink
from arfftools.filters.clusters.cluster import Cluster
from arfftools.support.errors import OptionError


def cluster(
    step: Cluster,
    source: Source,
    sink: SavingSink,
    summary: Annotated[
        bool,
        Option(
            "--summary", help="Print sizes, centres, the fit and classes to clusters, not data."
        ),
    ] = False,
    as_json: Json = False,
) -> None:
    """Add a column that names each row's cluster.

    The clusters are those of Weka's SimpleKMeans or EM, over the numeric and nominal predictors,
    with gaps filled by the mean or the commonest label. The class is never read; --class none
    clusters by it too. `plot --class cluster` shows the result. Holds the data in memory.

    Examples:
      arfftools cluster ionosphere.arff --clusters 3 -o clustered.arff
      arfftools cluster pots.csv --method em --summary
    """
    if not summary:
        if as_json:
            raise OptionError("--json needs --summary")
        sink.run(step, source)
        return
    if any(value is not None for value in (sink.output, sink.to_format, sink.decimals)):
        raise OptionError(
            "--summary takes the place of the data: leave out -o, --to and --decimals"
        )
    from arfftools.reports.clusters import clusters_text

    data = source.read()
    figures = step.fit(data).summary(data)
    if sink.save is not None:
        step.save(sink.save)
    console.report(figures if as_json else clusters_text(figures))
