from typing import Annotated

from typer import Option

from arfftools.cli.options import Regression, Source
from arfftools.evaluation.evaluate import trained
from arfftools.recipes.pipeline import Pipeline
from arfftools.support.errors import counted, note, quoted

GROUP = "keep"


def train(
    source: Source,
    output: Annotated[str, Option("--output", "-o", metavar="FILE", help="Save the model here.")],
    recipe: Annotated[
        str | None,
        Option(metavar="RECIPE", help="[default: j48; for a continuous class, linear]"),
    ] = None,
    regression: Regression = False,
) -> None:
    """Fit a recipe on all the rows, and save the model.

    Holds the data in memory.

    Example:
      arfftools train ionosphere.arff --recipe "pca --dim 10 | j48" -o radar.model
    """
    pipeline = None if recipe is None else Pipeline.parse(recipe, source.encoding)
    data = source.read_to_learn()
    model = trained(data, pipeline, regression=regression)
    model.save(output)
    target = quoted(data.schema.names[data.schema.class_index or 0])
    note(f"saved {str(model)!r}, fitted on {counted(len(data), 'row')} to predict {target}")
