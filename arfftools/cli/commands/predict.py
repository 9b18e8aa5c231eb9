from typing import Annotated

from typer import Option

from arfftools.cli.options import RawText, Source
from arfftools.cli.paths import Role
from arfftools.evaluation.predictions import write_model_predictions
from arfftools.formats import files
from arfftools.recipes.loading import load_model
from arfftools.support.errors import OptionError

GROUP = "keep"


def predict(
    source: Source,
    model: Annotated[str, Option(metavar="FILE", help="What `arfftools train` saved."), Role.INPUT],
    probabilities: Annotated[
        bool, Option("--probabilities", help="Add a column p_LABEL for each label.")
    ] = False,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="Write here, not to stdout.")
    ] = None,
    raw_text: RawText = False,
) -> None:
    """Label new rows with a saved model, as CSV.

    The columns may come in any order, with others among them and without the class. Streams in
    constant memory.

    Example:
      arfftools predict ionosphere.arff --model radar.model -o guesses.csv
    """
    fitted = load_model(model)
    if probabilities and not fitted.labels_:
        raise OptionError("this model predicts numbers, so it has no --probabilities")
    rows, target = source.new_rows(fitted.input_schema_), output or files.STANDARD
    write_model_predictions(fitted, rows, target, probabilities=probabilities, raw_text=raw_text)
