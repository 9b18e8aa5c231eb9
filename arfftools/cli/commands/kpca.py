from typing import Annotated

from typer import Option

from arfftools.cli.options import Source
from arfftools.cli.sinks import SavingSink
from arfftools.filters.projections.kpca import KernelPCA


def kpca(
    source: Source,
    sink: SavingSink,
    dim: Annotated[int, Option(metavar="N", help="Keep N components.")],
    kernel: Annotated[
        str, Option(metavar="KIND", help="rbf, poly (of degree 3), linear or cosine.")
    ] = KernelPCA.kernel,
    gamma: Annotated[
        float | None, Option(metavar="X", help="For rbf and poly. [default: 1/columns]")
    ] = None,
) -> None:
    """Reduce with kernel PCA.

    The data is standardised first. Holds the data in memory, and a matrix of rows x rows.

    \b
    Example:
      arfftools kpca ionosphere.arff --dim 10 --kernel rbf -o small.arff
    """
    sink.run(KernelPCA(dim, kernel, gamma), source)
