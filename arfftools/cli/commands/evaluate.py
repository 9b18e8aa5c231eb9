from typing import Annotated, Any

from typer import Option

from arfftools.classifiers.j48.model import J48
from arfftools.classifiers.names import DEFAULT_CLASSIFIERS, make_classifiers
from arfftools.classifiers.svm import SVM
from arfftools.cli import console
from arfftools.cli.options import ClassifierNames, Json, RawText, Source, SplitSeed
from arfftools.cli.sinks import require_distinct
from arfftools.data.alignment import align
from arfftools.data.labels import with_nominal_class
from arfftools.evaluation import scoring
from arfftools.evaluation.predictions import write_predictions
from arfftools.evaluation.splits import DEFAULT_SPLIT_SEED
from arfftools.formats import files
from arfftools.formats.io import read
from arfftools.reports.scores import evaluation_text, tree_for_terminal
from arfftools.support.errors import DataError, OptionError, blaming, note


def evaluate(
    source: Source,
    classifier: ClassifierNames = DEFAULT_CLASSIFIERS,
    split: Annotated[
        str | None, Option(metavar="PERCENT", help="The share of rows to train on. [default: 67%]")
    ] = None,
    seed: SplitSeed = DEFAULT_SPLIT_SEED,
    folds: Annotated[int | None, Option(metavar="N", help="Cross-validate instead.")] = None,
    test: Annotated[str | None, Option(metavar="FILE", help="Test on this file instead.")] = None,
    show_tree: Annotated[
        bool, Option("--show-tree", help="Print J48's tree for all the input's rows, as Weka does.")
    ] = False,
    predictions: Annotated[
        str | None, Option(metavar="FILE", help="Write each test row's prediction as CSV.")
    ] = None,
    raw_text: RawText = False,
    confidence: Annotated[
        float, Option(metavar="X", help="J48's -C: lower prunes more.")
    ] = J48.confidence,
    min_leaf: Annotated[
        int, Option(metavar="N", help="J48's -M: least rows a leaf.")
    ] = J48.min_leaf,
    unpruned: Annotated[bool, Option("--unpruned", help="J48's -U: do not prune.")] = False,
    cost: Annotated[
        float | None, Option(metavar="X", help="The SVM's C. [default: 1/(mean length)^2]")
    ] = None,
    as_json: Json = False,
) -> None:
    """Train and score classifiers, as Weka does.

    Holds the data in memory.

    \b
    Example:
      arfftools evaluate ionosphere.arff --classifier j48,nb --folds 10
    """
    tree = J48(confidence, min_leaf, unpruned)
    tuned = {"j48": tree, "svm": SVM(cost)}
    models = make_classifiers([tuned.get(m.name, m) for m in make_classifiers(classifier)])
    names = [model.name for model in models]
    if "j48" not in names and (show_tree or repr(tree) != repr(J48())):
        raise OptionError("J48's options and --show-tree need j48 in --classifier")
    if "svm" not in names and cost is not None:
        raise OptionError("--cost needs svm in --classifier")
    require_distinct({"--predictions": predictions, "the input": source.file})
    require_distinct({"--predictions": predictions, "--test": test})
    data, new = source.read(), None if test is None else read(test, encoding=source.encoding)
    data = with_nominal_class(data, new)
    if test is not None and new is not None:
        with blaming(files.input_name(test)):
            new = align(new, data.schema)
    evaluation = scoring.evaluate(data, models, split=split, seed=seed, folds=folds, test=new)
    if predictions is not None:
        write_predictions(evaluation, predictions, raw_text=raw_text)
        if predictions == files.STANDARD:
            note("stdout holds the predictions, so there is no report")
            return
    elif evaluation.baseline_percent is None:
        raise DataError("no row has a class to score; --predictions FILE would label them", test)
    shown: dict[str, Any] = {"tree": str(tree.fit(data))} if show_tree else {}
    text = "\n".join([*map(tree_for_terminal, shown.values()), evaluation_text(evaluation)])
    console.report(evaluation.to_dict() | shown if as_json else text)
