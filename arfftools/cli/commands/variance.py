from typing import Annotated

from typer import Option

from arfftools.cli import console
from arfftools.cli.options import Dims, Json, Plot, Source, dims_of
from arfftools.filters.projections.pca import PCA, variance_and_loadings
from arfftools.reports.listings import variance_text

GROUP = "projections"


def variance(
    source: Source,
    pca: Annotated[PCA, "covariance", "center"],
    dims: Dims = None,
    loadings: Annotated[
        bool, Option("--loadings", help="List the heaviest attributes of each component.")
    ] = False,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Show how much variance PCA keeps at each dimension.

    Data with more rows than columns (up to 3,000 columns) streams in constant memory; other data
    is held.

    Example:
      arfftools variance spam.arff --dims 5,10,20,40 --plot variance.png
    """
    wanted, data = dims_of(dims), source.stream()
    components, heaviest = variance_and_loadings(data, wanted, pca.covariance, pca.center, loadings)
    if plot is not None:
        from arfftools.reports.plots import canvas, dimensions

        relation, method = data.schema.relation, "pca" if pca.center else "lsi"
        canvas.save(dimensions.variance_plot(sorted(components), relation, method), plot)
    listing = {"components": [component._asdict() for component in components]}
    if loadings:
        listing["loadings"] = heaviest
    console.report(listing if as_json else variance_text(components, heaviest))
