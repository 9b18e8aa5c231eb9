from dataclasses import dataclass
from typing import Annotated

from typer import Option

from arfftools.cli import console
from arfftools.cli.options import Dims, Json, Plot, Source, dims_of
from arfftools.filters.projections.rp import MATRIX_HELP, STANDARDIZE_HELP, RandomProjection
from arfftools.study.jl import DEFAULT_PAIRS, jl_bounds, jl_distortion
from arfftools.study.reporting.jl_text import jl_text
from arfftools.support.checks import numbers
from arfftools.support.options import Seed, check_declared

GROUP = "projections"
_DEFAULT_DIMS = [5, 10, 20, 50, 100, 200]


@dataclass(frozen=True)
class Seeding:
    seed: Seed = RandomProjection.seed

    def __post_init__(self) -> None:
        check_declared(self)


def jl(
    source: Source,
    *,
    rows: Annotated[
        int | None, Option(metavar="N", help="The number of points. [default: the input's rows]")
    ] = None,
    epsilon: Annotated[str, Option(metavar="LIST", help="Distortions to allow.")] = "0.1,0.2,0.5",
    beta: Annotated[float, Option(metavar="X", help="The bound fails with chance 1/rows^X.")] = 1,
    dims: Dims = None,
    matrix: Annotated[str, Option(metavar="KIND", help=MATRIX_HELP)] = RandomProjection.matrix,
    seeding: Seeding,
    standardize: Annotated[bool, Option("--standardize", help=STANDARDIZE_HELP)] = False,
    pairs: Annotated[int, Option(metavar="N", help="Pairs of rows to sample.")] = DEFAULT_PAIRS,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Show the Johnson-Lindenstrauss bounds, and real distortion.

    With --rows or --plot alone it reads no data. Given data, it also measures how far rp distorts
    squared distances at each of --dims, and holds the data in memory.

    Examples:
      arfftools jl --rows 4601 --epsilon 0.2 --plot bound.png
      arfftools jl spam.arff --dims 10,20,40 --standardize
    """
    epsilons = numbers(epsilon, float, "--epsilon")
    measured = []
    relation = ""
    asks_only_for_bounds = rows is not None or plot is not None
    if source.file is not None or dims is not None or not asks_only_for_bounds:
        data = source.read()
        measured = jl_distortion(
            data,
            dims_of(dims) or _DEFAULT_DIMS,
            matrix=matrix,
            seed=seeding.seed,
            standardize=standardize,
            pairs=pairs,
        )
        relation = data.schema.relation
        if rows is None:
            rows = len(data)
    bounds = [] if rows is None else [jl_bounds(rows, value, beta) for value in epsilons]
    if plot is not None:
        from arfftools.reports.plots import canvas
        from arfftools.study.reporting.jl_plot import jl_plot

        canvas.save(jl_plot(epsilons, beta, rows or 0, sorted(measured), relation), plot)
    listing = {
        "bounds": [bound._asdict() for bound in bounds],
        "distortion": [distortion._asdict() for distortion in measured],
    }
    if as_json or bounds:
        console.report(listing if as_json else jl_text(bounds, measured))
