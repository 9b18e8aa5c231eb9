from typing import Annotated

from typer import Option

from arfftools.cli.options import Regression, Source, TreePicture
from arfftools.evaluation.training import trained
from arfftools.recipes.candidates import as_pipelines, first_tree, named_recipes, require_tree
from arfftools.recipes.pipeline import Pipeline
from arfftools.scoring.splits import Splitter
from arfftools.support.errors import OptionError, counted, note, quoted, shell_line
from arfftools.support.options import option_arguments

GROUP = "keep"


def train(
    source: Source,
    splitter: Annotated[Splitter, "group", "time"],
    output: Annotated[str, Option("--output", "-o", metavar="FILE", help="Save the model here.")],
    recipe: Annotated[
        str | None,
        Option(metavar="RECIPE", help='Filters, then perhaps a classifier: "pca --dim 20 | j48".'),
    ] = None,
    classifier: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The classifier, with any options. [default: j48; for a continuous class, linear]",
        ),
    ] = None,
    regression: Regression = False,
    tree: TreePicture = None,
) -> None:
    """Fit a recipe on all the rows, and save the model.

    A recipe with braces is tuned, and what `choose` picks is saved. Holds the data in memory.

    Example:
      arfftools train ionosphere.arff --recipe "pca --dim 10 | j48" -o radar.model
    """
    named = named_recipes(
        None if classifier is None else as_pipelines(classifier, source.encoding),
        None if recipe is None else Pipeline.parse(recipe, source.encoding),
    )
    if len(named) > 1:
        advice = f'to pick the best, give --recipe "{{{classifier}}}"'
        raise OptionError("a model has one classifier", advice=advice)
    pipeline = named[0] if named else None
    if tree is not None:
        if pipeline is None:
            pipeline = Pipeline.parse("j48")
        require_tree([pipeline])
    data = source.with_group(splitter.group).read()
    model = trained(data, pipeline, splitter, regression=regression)
    model.save(output)
    if model.traits.tunes:
        scoring = [*source.words(), *option_arguments(splitter)]
        if regression:
            scoring.append("--regression")
        command = ["arfftools", "evaluate", *scoring, "--folds", "10", "--recipe", str(model)]
        note(
            f"chose {model.fitted_text()!r} by cross-validation. The best of several scores is "
            f"optimistic; to score the choosing itself, run: {shell_line(command)}"
        )
    labels = model.input_schema_.predicted_labels
    target = counted(len(labels), "label") if labels else quoted(model.input_schema_.class_name)
    note(
        f"saved {model.fitted_text()!r}, fitted on {counted(len(data), 'row')} to predict {target}"
    )
    if model.traits.holds_training_rows:
        note("the model holds rows of the data, which predicting needs: share it as you would them")
    # Last, so that a tree too large to draw does not cost the model.
    if tree is not None and (drawn := first_tree([model])) is not None:
        from arfftools.reports.plots import canvas
        from arfftools.reports.plots.tree import tree_plot

        canvas.save(tree_plot(drawn), tree)
