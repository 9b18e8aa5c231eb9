import os
from typing import Annotated

from typer import Option

from arfftools.cli import console
from arfftools.cli.options import Jobs, Json, Scheduler, Source
from arfftools.cli.parameters import is_given
from arfftools.evaluation.splits import Splitter
from arfftools.formats import files
from arfftools.reports.page import write_page
from arfftools.reports.study_text import study_text
from arfftools.study.runner import run_study
from arfftools.study.settings import StudySettings
from arfftools.support.errors import note

GROUP = "score"


def study(
    settings: StudySettings,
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
    given = {
        name: value for name, value in vars(settings).items() if is_given(source.context, name)
    }
    Splitter(
        **{name: given[name] for name in given.keys() & {"split", "test_rows", "folds"}}
    )  # at most one
    given |= {"encoding": source.encoding} if "encoding" in given else {}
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
