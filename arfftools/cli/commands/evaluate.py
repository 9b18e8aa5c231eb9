import mimetypes
from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option

from arfftools.classifiers.j48.model import J48
from arfftools.classifiers.svm import SVM
from arfftools.cli import console
from arfftools.cli.options import (
    Json,
    Probabilities,
    RawText,
    Recipes,
    Regression,
    Source,
    TableFile,
    TreePicture,
    picture_option,
)
from arfftools.cli.parameters import is_given
from arfftools.cli.paths import FileUse
from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import with_class
from arfftools.data.matching.alignment import MismatchError
from arfftools.evaluation import evaluate as scoring
from arfftools.evaluation.evaluate import fitted_on_all
from arfftools.evaluation.metrics import Scorer
from arfftools.evaluation.predictions import write_predictions
from arfftools.evaluation.results import Evaluation
from arfftools.evaluation.splits import Splitter
from arfftools.formats import files
from arfftools.formats.io import read_new_rows
from arfftools.formats.table import format_unless_named
from arfftools.recipes.candidates import (
    DEFAULT_CLASSIFIERS,
    DEFAULT_REGRESSORS,
    as_pipelines,
    first_tree,
    require_tree,
    with_shorthands,
)
from arfftools.recipes.loading import load_model
from arfftools.recipes.pipeline import Pipeline, plain_recipes
from arfftools.recipes.table import CLASSIFIER_HELP
from arfftools.reports import table_files
from arfftools.reports.saved import learned_tables
from arfftools.reports.scores import evaluation_text, table_rows
from arfftools.support.errors import DataError, OptionError, blaming, note, quoted
from arfftools.support.options import given_options

GROUP = "score"
_DEFAULTS = f"{DEFAULT_CLASSIFIERS}; for a continuous class, {DEFAULT_REGRESSORS}"


@dataclass
class Extras:
    """What to give besides the scores."""

    details: Annotated[bool, Option("--details", help="Add Weka's full summary.")] = False
    show_model: Annotated[
        bool, Option("--show-model", help="Print what each step learns from all the rows.")
    ] = False
    show_tree: Annotated[bool, Option("--show-tree", help="The same for J48 alone.")] = False
    tree: TreePicture = None
    tree_dot: Annotated[
        str | None, Option(metavar="FILE", help="Write that tree for Graphviz.")
    ] = None
    roc: Annotated[str | None, picture_option("Draw the ROC curves")] = None
    predictions: Annotated[
        str | None, Option(metavar="FILE", help="Write each test row's prediction as CSV.")
    ] = None
    probabilities: Probabilities = False
    table: TableFile = None
    raw_text: RawText = False
    as_json: Json = False

    @property
    def wants_tree(self) -> bool:
        return self.show_tree or self.tree is not None or self.tree_dot is not None


def evaluate(
    *,
    recipes: Recipes = None,
    classifier: Annotated[
        str | None,
        Option(metavar="LIST", help=f"{CLASSIFIER_HELP} [default: {_DEFAULTS}]"),
    ] = None,
    splitter: Splitter,
    test: Annotated[
        str | None, Option(metavar="FILE", help="Test on this file instead."), FileUse.INPUT
    ] = None,
    model: Annotated[
        str | None,
        Option(metavar="FILE", help="Score this saved model on the input instead."),
        FileUse.INPUT,
    ] = None,
    shuffles: Annotated[
        int | None,
        Option(metavar="N", help="Test --metric against N runs with the class shuffled."),
    ] = None,
    scorer: Scorer,
    regression: Regression = False,
    # The released shorthands. The list is closed: other options go in --classifier or --recipe.
    j48: Annotated[J48, "confidence", "min_leaf", "unpruned"],
    machine: Annotated[SVM, "cost"],
    extras: Extras,
    source: Source,
) -> None:
    """Train and score classifiers or recipes, as Weka does.

    A recipe's filters are fitted anew on the training rows of each split, so they never see a test
    row. One with no classifier is paired with each of --classifier. One with braces is tuned on
    those rows too: see `arfftools choose --help`. Holds the data in memory.

    Examples:
      arfftools evaluate ionosphere.arff --classifier j48,nb --folds 10
      arfftools evaluate ionosphere.arff --recipe j48 --recipe "pca --dim 5 | j48"
      arfftools evaluate ionosphere.arff --recipe "ibk:{1,3,5}" --folds 10
    """
    _check_outputs(extras)
    begun = None if recipes is None else as_pipelines(recipes, source.encoding)
    named, begun = with_shorthands(
        None if classifier is None else as_pipelines(classifier, source.encoding),
        begun,
        [j48, machine],
    )
    if extras.wants_tree and model is None:
        require_tree([*(begun or []), *(named or as_pipelines(DEFAULT_CLASSIFIERS))])
    options: dict[str, Any] = given_options(splitter) | given_options(scorer)
    source = source.with_group(splitter.group)
    saved = None if model is None else load_model(model)
    if extras.wants_tree and saved is not None:
        require_tree([saved])
    if saved is not None and is_given(source.context, "class_attribute"):
        _require_class_of(saved.input_schema_, source.class_attribute)
    data = (
        source.read_to_learn() if saved is None else source.new_rows(saved.input_schema_).collect()
    )
    if test is not None:
        format = format_unless_named(test, source.from_format)
        options["test"] = read_new_rows(source.input_file(test), data.schema, format).collect()
    with blaming(files.input_name(test) if test else source.name, MismatchError):
        evaluation = scoring.evaluate(
            data,
            named,
            recipes=begun,
            model=saved,
            regression=regression,
            shuffles=shuffles,
            **options,
        )
    if not evaluation.has_scores and extras.predictions is None:
        raise DataError("no row has a class to score; --predictions FILE would label them", test)
    models = []
    if extras.show_model or extras.wants_tree:
        data = splitter.prepared(data)
        models = [saved] if saved else fitted_on_all(data, named, begun, regression=regression)
    _give(evaluation, models, extras)


def _check_outputs(extras: Extras) -> None:
    kind = mimetypes.guess_type(extras.tree_dot or "")[0] or ""
    if kind.startswith("image/") or kind in ("application/pdf", "application/postscript"):
        raise OptionError(
            "--tree-dot writes text for Graphviz, not a picture: use --tree, or name tree.dot and "
            "run `dot -Tpng tree.dot -o tree.png`"
        )
    if extras.probabilities and extras.predictions is None:
        raise OptionError("--probabilities adds columns to --predictions FILE: give that too")
    if extras.table is not None:
        table_files.table_format(extras.table)


def _require_class_of(trained: Schema, given: str) -> None:
    try:
        is_same = with_class(trained, given).class_index == trained.class_index
    except OptionError:
        is_same = False
    if not is_same:
        target = quoted(trained.names[trained.class_index or 0])
        raise OptionError(f"the model predicts {target}: leave out --class, or train another")


def _give(evaluation: Evaluation, models: list[Pipeline], extras: Extras) -> None:
    shown: dict[str, Any] = {}
    texts = []
    if extras.show_model:
        shown["models"] = {str(model): model.steps[-1].model_text() for model in models}
        shown["learned"] = {str(model): model.describe() for model in models}
        for model, text in zip(models, shown["models"].values(), strict=True):
            # A classifier that has a text of its own, as in Weka, needs no table.
            last = plain_recipes([model])[0].steps[-1].recipe_text() if text else None
            rows = [row for row in shown["learned"][str(model)] if row["step"] != last]
            texts += [*(f"{own}\n" for own in learned_tables(rows)), *filter(None, [text])]
    found = first_tree(models) if extras.wants_tree else None
    if extras.show_tree:
        shown["tree"] = None if found is None else str(found)
        texts = texts or list(filter(None, [shown["tree"]]))
    if extras.tree is not None and found is not None:
        from arfftools.reports.plots import canvas, tree

        canvas.save(tree.tree_plot(found), extras.tree)
    if extras.tree_dot is not None and found is not None:
        with files.writing(extras.tree_dot) as file:
            file.write(found.to_dot().encode())
    if extras.roc is not None:
        from arfftools.reports.plots import canvas, roc

        canvas.save(roc.roc_plot(evaluation), extras.roc)
    if extras.predictions is not None:
        write_predictions(
            evaluation,
            extras.predictions,
            raw_text=extras.raw_text,
            probabilities=extras.probabilities,
        )
    if extras.table is not None:
        table_files.write_rows(table_rows(evaluation), extras.table)
    if files.STANDARD in (extras.predictions, found and extras.tree_dot):
        note("stdout is taken, so there is no report")
    elif extras.as_json:
        console.report(evaluation.to_dict() | shown)
    else:
        console.report("\n".join([*texts, evaluation_text(evaluation, extras.details)]))
