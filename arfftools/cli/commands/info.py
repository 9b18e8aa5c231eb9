from arfftools.cli import console
from arfftools.cli.options import Json, Source
from arfftools.data.description import describe
from arfftools.reports.info import info_text
from arfftools.steps.store import is_stored

GROUP = "look"


def info(source: Source, as_json: Json = False) -> None:
    """Show the rows, and each attribute's statistics or counts.

    Streams in constant memory. Given a saved filter or model, it describes that.

    Example:
      arfftools info ionosphere.arff
    """
    if source.file is not None and is_stored(source.file):
        from arfftools.recipes.description import describe_saved
        from arfftools.reports.saved import saved_text

        saved = describe_saved(source.file)
        console.report(saved if as_json else saved_text(saved))
        return
    description = describe(source.stream())
    console.report(description if as_json else info_text(description))
