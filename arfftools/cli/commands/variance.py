from typing import Annotated

from typer import Option

from arfftools.cli import console
from arfftools.cli.options import Covariance, Dims, Json, NoCenter, Plot, Source, dims_of
from arfftools.filters.projections.pca import variance_and_loadings
from arfftools.reports.listings import variance_text

GROUP = "projections"


def variance(
    source: Source,
    dims: Dims = None,
    covariance: Covariance = False,
    no_center: NoCenter = False,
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
    if plot is not None:
        from arfftools.reports.plots import canvas, dimensions

        canvas.image_format(plot)
    wanted, data = dims_of(dims), source.stream()
    components, heaviest = variance_and_loadings(data, wanted, covariance, not no_center, loadings)
    if plot is not None:
        method = "lsi" if no_center else "pca"
        canvas.save(
            dimensions.variance_plot(sorted(components), data.schema.relation, method), plot
        )
    listing = {"components": [component._asdict() for component in components]}
    if loadings:
        listing["loadings"] = heaviest
    console.report(listing if as_json else variance_text(components, heaviest))
