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
    names = [name for name in vars(settings) if is_given(source.context, name)]
    given = {name: getattr(source if name == "encoding" else settings, name) for name in names}
    # A preset's split gives way to another kind, but two that are typed are refused.
    Splitter(**{name: given[name] for name in names if name in ("split", "test_rows", "folds")})
    settings = StudySettings(**given) if preset is None else StudySettings.preset(preset, **given)
    folder = f"{_stem(source)}-study" if out_dir is None else out_dir
    data = source.with_group(settings.group).read_to_learn()
    done = run_study(data, settings, out_dir=folder, jobs=jobs, scheduler=scheduler)
    train_arguments = [*source.words(), "-o", f"{_stem(source)}.model"]
    write_page(done, folder, train_arguments)
    note(f"wrote the tables, plots and report.html to {folder}")
    console.report(done.to_dict() if as_json else study_text(done, train_arguments))


def _stem(source: Source) -> str:
    return files.stem(os.path.normpath(source.location))  # a folder may come with a final slash
