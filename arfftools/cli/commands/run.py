from typing import Annotated

from typer import Option

from arfftools.cli.options import Source
from arfftools.cli.sinks import SavingSink
from arfftools.recipes.pipeline import Pipeline
from arfftools.support.errors import OptionError

GROUP = "keep"


def run(
    source: Source,
    sink: SavingSink,
    recipe: Annotated[str, Option(metavar="RECIPE", help='Filters: "standardize | rp --dim 5".')],
) -> None:
    """Run a recipe's filters in one process, as the pipe would.

    --save keeps the whole chain as one filter. Each step needs the memory that it does in a pipe.

    Example:
      arfftools run notes.arff --recipe "vectorize | pca --dim 5" -o small.arff
    """
    pipeline = Pipeline.parse(recipe, source.encoding)
    if model := pipeline.classifier:
        raise OptionError(f"run takes only filters; with {model.name}, use evaluate or train")
    sink.run(pipeline, source)
