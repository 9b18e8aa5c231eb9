from typing import Annotated

from typer import Option

from arfftools.cli.options import Regression, Source, TreePicture
from arfftools.evaluation.evaluate import trained
from arfftools.recipes.candidates import first_tree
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
    tree: TreePicture = None,
) -> None:
    """Fit a recipe on all the rows, and save the model.

    Holds the data in memory.

    Example:
      arfftools train ionosphere.arff --recipe "pca --dim 10 | j48" -o radar.model
    """
    pipeline = None if recipe is None else Pipeline.parse(recipe, source.encoding)
    if tree is not None:
        pipeline = pipeline or Pipeline.parse("j48")
        first_tree([pipeline])
    data = source.read_to_learn()
    model = trained(data, pipeline, regression=regression)
    model.save(output)
    target = quoted(data.schema.names[data.schema.class_index or 0])
    note(f"saved {str(model)!r}, fitted on {counted(len(data), 'row')} to predict {target}")
    if tree is not None:  # last, so that a tree too large to draw does not cost the model
        from arfftools.reports.plots import canvas
        from arfftools.reports.plots.tree import tree_plot

        canvas.save(tree_plot(first_tree([model])), tree)
