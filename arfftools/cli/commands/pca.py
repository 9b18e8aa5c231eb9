from typing import Annotated

from typer import Option

from arfftools.cli.options import Covariance, NoCenter, Source
from arfftools.cli.sinks import SavingSink
from arfftools.filters.projections.pca import PCA


def pca(
    source: Source,
    sink: SavingSink,
    dim: Annotated[int | None, Option(metavar="N", help="Keep N components.")] = None,
    variance: Annotated[
        str | None, Option(metavar="PERCENT", help="Or enough for this share. [default: 95%]")
    ] = None,
    covariance: Covariance = False,
    no_center: NoCenter = False,
) -> None:
    """Reduce to principal components.

    The data is standardised first, as in Weka. A file with more rows than columns (up to 3,000
    columns) is read twice, in constant memory; other data, and a pipe, are held in memory.

    \b
    Example:
      arfftools pca ionosphere.arff --dim 10 --save pca.filter -o small.arff
    """
    sink.run(PCA(dim, variance, covariance, center=not no_center), source)
