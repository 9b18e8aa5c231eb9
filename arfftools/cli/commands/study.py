from dataclasses import asdict, dataclass
from typing import Annotated, Any

from typer import Option

from arfftools.cli import console
from arfftools.cli.options import CLASSIFIER_HELP, Dims, Json, Source, dims_of
from arfftools.filters.projections.rp import MATRIX_HELP
from arfftools.formats import files
from arfftools.reports.page import write_report
from arfftools.reports.study_text import study_text
from arfftools.study.runner import run_study
from arfftools.study.settings import StudySettings
from arfftools.support.errors import OptionError, note

GROUP = "score"


def _option(setting: str, metavar: str, text: str, *flags: str) -> Any:
    """Its value is None until given, so that it can override a preset."""
    default = getattr(StudySettings, setting)
    shown = ",".join(default) if isinstance(default, tuple) else str(default).lower()
    return Option(*flags, metavar=metavar or None, help=f"{text} [default: {shown}]")


@dataclass
class Overrides:
    dims: Dims = None
    methods: Annotated[str | None, _option("methods", "LIST", "Any of pca, rp, lsi and kpca.")] = (
        None
    )
    classifiers: Annotated[
        str | None, _option("classifiers", "LIST", CLASSIFIER_HELP, "--classifier")
    ] = None
    runs: Annotated[int | None, _option("runs", "N", "RP matrices for each split.")] = None
    repeats: Annotated[int | None, _option("repeats", "N", "Random splits.")] = None
    split: Annotated[str | None, _option("split", "PERCENT", "The share of rows to train on.")] = (
        None
    )
    test_rows: Annotated[int | None, Option(metavar="N", help="Or the rows to test on.")] = None
    seed: Annotated[int | None, _option("seed", "N", "The first RP seed.")] = None
    split_seed: Annotated[int | None, _option("split_seed", "N", "The first split's seed.")] = None
    matrix: Annotated[str | None, _option("matrix", "KIND", MATRIX_HELP)] = None
    sqrt_dim: Annotated[bool | None, _option("sqrt_dim", "", "Divide RP by the root of dim.")] = (
        None
    )
    fit_on: Annotated[str | None, _option("fit_on", "ROWS", "Fit reductions on train or all.")] = (
        None
    )
    standardize: Annotated[bool | None, _option("standardize", "", "For RP and the baseline.")] = (
        None
    )
    tolerance: Annotated[float | None, _option("tolerance", "POINTS", "The loss to accept.")] = None


def study(
    overrides: Overrides,
    source: Source,
    preset: Annotated[
        str | None,
        Option(metavar="NAME", help="vincent-2004 or fradkin-2003. Other options override it."),
    ] = None,
    out_dir: Annotated[
        str | None,
        Option(metavar="DIR", help="For tables, plots and report.html. [default: STEM-study]"),
    ] = None,
    jobs: Annotated[
        int | None, Option(metavar="N", help="Processes. [default: one a core]")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on a Dask cluster: tcp://HOST:PORT.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Find which reduction to use, and at how many dimensions.

    Scores every method, dimension and classifier on repeated splits, beside the unreduced data.
    Run it again to resume a study that was stopped. Holds the data in memory, once a job.

    Example:
      arfftools study ionosphere.arff --dims 2,5,10,20
    """
    if overrides.split is not None and overrides.test_rows is not None:
        raise OptionError("give --split or --test-rows, not both")
    chosen = asdict(overrides) | {"dims": dims_of(overrides.dims)}
    given: dict[str, Any] = {name: value for name, value in chosen.items() if value is not None}
    settings = StudySettings(**given) if preset is None else StudySettings.preset(preset, **given)
    folder = f"{files.stem(source.location)}-study" if out_dir is None else out_dir
    done = run_study(
        source.read_to_learn(), settings, out_dir=folder, jobs=jobs, scheduler=scheduler
    )
    write_report(done, folder)
    note(f"wrote the tables, plots and report.html to {folder}")
    console.report(done.to_dict() if as_json else study_text(done))
