from typing import Annotated

from typer import Option

from arfftools.cli import console
from arfftools.cli.options import Jobs, Json, Scheduler, Source, TableFile
from arfftools.cli.parameters import is_given
from arfftools.reports.table_files import table_format
from arfftools.study.reporting.page import write_page
from arfftools.study.reporting.study_text import StudyInput, study_text, write_study_table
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
    table: TableFile = None,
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
    if table is not None:
        table_format(table)
    typed = {
        name: value for name, value in vars(settings).items() if is_given(source.context, name)
    }
    if "encoding" in typed:
        typed["encoding"] = source.encoding
    settings = StudySettings(**typed) if preset is None else StudySettings.preset(preset, **typed)
    data = source.with_group(settings.group).read()
    stem = source.stem(data.schema)
    folder = f"{stem}-study" if out_dir is None else out_dir
    finished = run_study(data, settings, out_dir=folder, jobs=jobs, scheduler=scheduler)
    if preset is not None:
        note(f"settings: {finished.settings.as_options()}")

    file, *reading_options = source.words()
    study_input = StudyInput(file, reading_options, f"{stem}.model")
    write_page(finished, folder, study_input)
    note(f"wrote the tables, plots and report.html to {folder}")
    try:
        console.report(finished.to_dict() if as_json else study_text(finished, study_input))
    finally:  # neither output may cost the other
        if table is not None:
            write_study_table(finished, table)
