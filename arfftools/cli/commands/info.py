from arfftools.cli import console
from arfftools.cli.options import Json, Source
from arfftools.data.description import describe
from arfftools.reports.listings import info_text


def info(source: Source, as_json: Json = False) -> None:
    """Show rows, attributes, missing values and class counts.

    Streams in constant memory.

    \b
    Example:
      arfftools info ionosphere.arff
    """
    description = describe(source.stream())
    console.report(description if as_json else info_text(description))
