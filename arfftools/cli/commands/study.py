import os
from dataclasses import asdict, dataclass
from typing import Annotated, Any

from typer import Option

from arfftools.cli import console
from arfftools.cli.commands._running import Jobs, Metric, Scheduler
from arfftools.cli.options import CLASSIFIER_HELP, Dims, Json, Regression, Source, dims_of
from arfftools.filters.projections.rp import MATRIX_HELP
from arfftools.formats import files
from arfftools.reports.page import write_page
from arfftools.reports.study_text import study_text
from arfftools.study.methods import METHODS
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
    methods: Annotated[str | None, _option("methods", "LIST", f"Any of {', '.join(METHODS)}.")] = (
        None
    )
    own_methods: Annotated[
        list[str] | None,
        Option(
            "--method", metavar="NAME=RECIPE", help="Add your own, with {dim} in it. Repeatable."
        ),
    ] = None
    recipe: Annotated[
        str | None,
        Option(
            "--recipe", metavar="RECIPE", help='Steps ahead of every method: "vectorize --tfidf".'
        ),
    ] = None
    metric: Metric = None
    regression: Regression = False
    classifiers: Annotated[
        str | None, _option("classifiers", "LIST", CLASSIFIER_HELP, "--classifier")
    ] = None
    runs: Annotated[int | None, _option("runs", "N", "RP matrices for each split.")] = None
    repeats: Annotated[
        int | None, _option("repeats", "N", "Random splits, or cross-validations.")
    ] = None
    split: Annotated[str | None, _option("split", "PERCENT", "The share of rows to train on.")] = (
        None
    )
    test_rows: Annotated[int | None, Option(metavar="N", help="Or the rows to test on.")] = None
    folds: Annotated[int | None, Option(metavar="N", help="Or cross-validate.")] = None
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
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Find which reduction to use, and at how many dimensions.

    Scores every method, dimension and classifier on repeated splits, beside the unreduced data and
    the majority guess. Run it again to resume a study that was stopped, or to add dimensions,
    methods, classifiers or repeats. Each process holds the data in memory.

    Example:
      arfftools study ionosphere.arff --dims 2,5,10,20
    """
    if overrides.split is not None and overrides.test_rows is not None:
        raise OptionError("give --split or --test-rows, not both")
    if overrides.split is not None and overrides.folds is not None:
        raise OptionError("give --split or --folds, not both")
    chosen = asdict(overrides) | {"dims": dims_of(overrides.dims)}
    chosen["encoding"] = source.encoding if source.is_given("encoding") else None
    given: dict[str, Any] = {name: value for name, value in chosen.items() if value is not None}
    settings = StudySettings(**given) if preset is None else StudySettings.preset(preset, **given)
    folder = f"{_stem(source)}-study" if out_dir is None else out_dir
    done = run_study(
        source.read_to_learn(), settings, out_dir=folder, jobs=jobs, scheduler=scheduler
    )
    train_arguments = _train_arguments(source)
    write_page(done, folder, train_arguments)
    note(f"wrote the tables, plots and report.html to {folder}")
    console.report(done.to_dict() if as_json else study_text(done, train_arguments))


def _stem(source: Source) -> str:
    return files.stem(os.path.normpath(source.location))  # a folder may come with a final slash


def _train_arguments(source: Source) -> list[str]:
    """What makes `train` read the input as this study did."""
    words = ["FILE" if source.location == files.STANDARD else source.location]
    reading = {
        "--class": "class_attribute",
        "--id": "id_attributes",
        "--encoding": "encoding",
        "--from": "from_format",
    }
    for flag, field in reading.items():
        if getattr(source, field) != getattr(Source, field):
            words += [flag, getattr(source, field)]
    return [*words, "-o", f"{_stem(source)}.model"]
