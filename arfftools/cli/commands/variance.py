from typing import Annotated

from typer import Option

from arfftools.cli import console
from arfftools.cli.options import Dims, Json, Source, dims_of, picture_option
from arfftools.filters.projections.pca import PCA, variance_and_loadings
from arfftools.reports.listings import all_loadings_text, heaviest_loadings_text, variance_text

GROUP = "projections"


def variance(
    source: Source,
    pca: Annotated[PCA, "covariance", "center"],
    dims: Dims = None,
    loadings: Annotated[
        bool, Option("--loadings", help="List the heaviest attributes of each component.")
    ] = False,
    all_loadings: Annotated[
        bool, Option("--all-loadings", help="List every attribute's loading on each component.")
    ] = False,
    plot: Annotated[str | None, picture_option("Draw the scree plot and the variance kept")] = None,
    as_json: Json = False,
) -> None:
    """Show how much variance PCA keeps at each dimension.

    Lists each component's eigenvalue, its own share of the variance, and the share of all up to it.
    Data with more rows than columns (up to 3,000 columns) streams in constant memory; other data
    is held.

    Example:
      arfftools variance spam.arff --dims 5,10,20,40 --plot variance.png
    """
    wanted_dims = dims_of(dims)
    data = source.stream()
    has_loadings = loadings or all_loadings
    components, by_component = variance_and_loadings(
        data, wanted_dims, pca.covariance, pca.center, has_loadings, all_loadings=all_loadings
    )
    if plot is not None:
        from arfftools.reports.plots import canvas, dimensions

        canvas.save(dimensions.variance_plot(sorted(components), data.schema.relation), plot)
    if as_json:
        listing = {"components": [component._asdict() for component in components]}
        console.report(listing | {"loadings": by_component} if has_loadings else listing)
        return
    parts = [variance_text(components)]
    if all_loadings:
        parts.append(all_loadings_text(by_component))
    elif loadings:
        parts.append(heaviest_loadings_text(by_component))
    console.report("\n\n".join(parts))
