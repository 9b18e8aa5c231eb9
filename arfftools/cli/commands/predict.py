from dataclasses import replace
from typing import Annotated

from typer import Option

from arfftools.cli.options import Decimals, Probabilities, RawText, Source
from arfftools.cli.paths import FileUse
from arfftools.evaluation.predictions import add_predictions, write_model_predictions
from arfftools.formats import files
from arfftools.formats.folder import is_document
from arfftools.formats.io import write
from arfftools.formats.table import WRITABLE, has_known_extension
from arfftools.recipes.loading import load_model
from arfftools.support.errors import OptionError, note

GROUP = "keep"


def predict(
    source: Source,
    model: Annotated[
        str, Option(metavar="FILE", help="The model that `arfftools train` saved."), FileUse.INPUT
    ],
    probabilities: Probabilities = False,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="Write here, not to stdout.")
    ] = None,
    raw_text: RawText = False,
    all_columns: Annotated[
        bool, Option("--all-columns", help="Keep the input's columns, in any output format.")
    ] = False,
    to_format: Annotated[
        str | None,
        Option(
            "--to",
            metavar="FORMAT",
            help=f"The output's format: {', '.join(WRITABLE)}. [default: by extension, or csv]",
        ),
    ] = None,
    decimals: Decimals = None,
) -> None:
    """Label new rows with a saved model, as CSV.

    The columns may come in any order, with others among them and without the class. A model of
    texts also takes one text: a .txt file, or any with --from text. --to and --decimals need
    --all-columns. Streams in constant memory.

    Examples:
      arfftools predict ionosphere.arff --model radar.model -o guesses.csv
      arfftools predict ionosphere.arff --model radar.model --all-columns
    """
    if not all_columns and (to_format is not None or decimals is not None):
        raise OptionError("--to and --decimals need --all-columns")
    fitted = load_model(model)
    if source.from_format is None and is_document(source.input_file(), fitted.input_schema_):
        note(f"{source.name} is taken as one text; if it is a table, give --from")
        source = replace(source, from_format="text")
    rows = source.new_rows(fitted.input_schema_)
    target = output or files.STANDARD
    if all_columns:
        labelled = add_predictions(fitted, rows, probabilities=probabilities)
        if not to_format and not has_known_extension(target):
            to_format = "csv"
        write(labelled, target, decimals=decimals, format=to_format, raw_text=raw_text)
    else:
        write_model_predictions(
            fitted, rows, target, probabilities=probabilities, raw_text=raw_text
        )
