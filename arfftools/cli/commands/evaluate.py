import mimetypes
import os
from dataclasses import dataclass, replace
from typing import Annotated

from typer import Option

from arfftools.cli import console
from arfftools.cli.options import (
    Expand,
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
from arfftools.cli.paths import FileUse
from arfftools.data.core.schema import Schema
from arfftools.data.core.selection import UNNAMED_CLASS, with_class
from arfftools.data.matching.alignment import MismatchError
from arfftools.evaluation.evaluate import NOTHING_TO_FIT, score_job, score_model
from arfftools.evaluation.gate import needs_one_label, prepare
from arfftools.evaluation.predictions import write_predictions
from arfftools.evaluation.training import fitted_on_all
from arfftools.formats import files
from arfftools.formats.io import read_new_rows
from arfftools.formats.table import format_unless_named
from arfftools.recipes.candidates import (
    DEFAULT_CLASSIFIERS,
    DEFAULT_REGRESSORS,
    as_pipelines,
    first_tree,
    named_recipes,
    paired,
    require_tree,
)
from arfftools.recipes.loading import load_model
from arfftools.recipes.pipeline import Pipeline
from arfftools.recipes.table import CLASSIFIER_HELP
from arfftools.reports import table_files
from arfftools.reports.saved import model_texts
from arfftools.reports.scores import evaluation_text, table_rows
from arfftools.scoring.metrics import Scorer
from arfftools.scoring.results import Scores
from arfftools.scoring.splits import Splitter
from arfftools.support.errors import DataError, OptionError, blaming, quoted

GROUP = "score"
_DEFAULTS = f"{DEFAULT_CLASSIFIERS}; for a continuous class, {DEFAULT_REGRESSORS}"


@dataclass
class Extras:
    """What to give besides the scores."""

    details: Annotated[bool, Option("--details", help="Add Weka's full summary.")] = False
    show_model: Annotated[
        bool, Option("--show-model", help="Print what each step learns from all the rows.")
    ] = False
    show_tree: Annotated[bool, Option("--show-tree", help="Print J48's tree of all the rows.")] = (
        False
    )
    tree: TreePicture = None
    tree_dot: Annotated[
        str | None, Option(metavar="FILE", help="Write J48's tree for Graphviz.")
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
    expand: Expand = False,
    splitter: Splitter,
    test: Annotated[
        str | None,
        Option(metavar="FILE", help="Test on this file, and train on all the input."),
        FileUse.INPUT,
    ] = None,
    model: Annotated[
        str | None,
        Option(metavar="FILE", help="Score this saved model on the input, and fit nothing."),
        FileUse.INPUT,
    ] = None,
    shuffles: Annotated[
        int | None,
        Option(metavar="N", help="Test --metric against N runs with the class shuffled."),
    ] = None,
    scorer: Scorer,
    regression: Regression = False,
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
    saved = None if model is None else _saved_model(model)
    named = named_recipes(
        None if classifier is None else as_pipelines(classifier, source.encoding),
        None if recipes is None else as_pipelines(recipes, source.encoding),
        expand=expand,
    )
    source = source.with_group(splitter.group)
    if saved is None:
        if extras.wants_tree:
            require_tree(paired(named, as_pipelines(DEFAULT_CLASSIFIERS)))
        data = source.read()
        if test is not None:
            format = format_unless_named(test, source.from_format)
            test_rows = read_new_rows(source.input_file(test), data.schema, format).collect()
            splitter = replace(splitter, test=test_rows)
        with blaming(files.input_name(test) if test else source.name, MismatchError):
            job = prepare(
                data, named, splitter, scorer, regression=regression, takes_several_labels=True
            )
            evaluation = score_job(job, shuffles)
        models = fitted_on_all(job) if extras.show_model or extras.wants_tree else []
    else:
        if named or regression or test is not None or shuffles is not None:
            raise OptionError(NOTHING_TO_FIT)
        if extras.wants_tree:
            require_tree([saved])
        _require_class_of(saved.input_schema_, source.class_attribute)
        data = source.new_rows(saved.input_schema_).collect()
        evaluation = score_model(saved, data, splitter, scorer)
        models = [saved]
    if not evaluation.has_scores and extras.predictions is None:
        cause = "no row has a class to score"
        raise DataError(cause, test, advice="--predictions FILE would label them")
    if evaluation.per_label and (extras.wants_tree or extras.roc):
        schema = data.schema if saved is None else saved.input_schema_
        raise needs_one_label(schema, "a tree or --roc")
    _write_files(evaluation, models, extras)
    _report(evaluation, models, extras)


def _saved_model(path: str) -> Pipeline:
    if not os.path.exists(path) and not os.path.splitext(path)[1]:
        cause = f"takes a file that `train` saved, and there is no {quoted(path)}"
        raise OptionError(cause, advice="--classifier takes a name", option="--model")
    return load_model(path)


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
    if given == UNNAMED_CLASS:
        return
    try:
        is_same = with_class(trained, given).class_index == trained.class_index
    except OptionError:
        is_same = False
    if not is_same:
        target = quoted(trained.names[trained.class_index or 0])
        raise OptionError(f"the model predicts {target}: leave out --class, or train another")


def _write_files(evaluation: Scores, models: list[Pipeline], extras: Extras) -> None:
    tree = first_tree(models) if extras.wants_tree else None
    if extras.tree is not None and tree is not None:
        from arfftools.reports.plots import canvas
        from arfftools.reports.plots.tree import tree_plot

        canvas.save(tree_plot(tree), extras.tree)
    if extras.tree_dot is not None and tree is not None:
        with files.writing(extras.tree_dot) as file:
            file.write(tree.to_dot().encode())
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


def _report(evaluation: Scores, models: list[Pipeline], extras: Extras) -> None:
    tree = first_tree(models) if extras.wants_tree else None
    if extras.predictions == files.STANDARD or (tree and extras.tree_dot == files.STANDARD):
        return  # stdout is taken
    if extras.as_json:
        report = evaluation.to_dict()
        if extras.show_model:
            report["models"] = {str(model): model.model.model_text() for model in models}
            report["learned"] = {str(model): model.describe() for model in models}
        if extras.show_tree:
            report["tree"] = None if tree is None else str(tree)
        console.report(report)
        return
    texts = [text for model in models for text in model_texts(model)] if extras.show_model else []
    if extras.show_tree and tree is not None and not texts:
        texts = [str(tree)]
    console.report("\n".join([*texts, evaluation_text(evaluation, extras.details)]))
