"""The table's rows for classifiers, and for the classes that their options name."""

import re
import shlex
from collections.abc import Sequence
from typing import Any

from arfftools.data.core.schema import Schema
from arfftools.data.core.texts import format_as_java
from arfftools.schemes.ranges import class_labels, known
from arfftools.schemes.scheme import TEXTS, UNCHECKED, Flag, Scheme, Use, WekaClass, unless_default
from arfftools.schemes.translation import flag_words, in_turn, steps_of
from arfftools.support.errors import OptionError, quoted

_PACKAGE = "weka.classifiers"
EUCLIDEAN = "weka.core.EuclideanDistance"
_NOT_NUMBERS = ("nominal", "date", *TEXTS)
_BATCH_SIZE = unless_default("-batch-size", "100", Use.NO_EFFECT)
_DEBUG = Flag("-output-debug-info", ours=Use.NO_EFFECT)  # where it writes nothing to stdout
_COMMON = (_DEBUG, UNCHECKED, unless_default("-num-decimal-places", 2, Use.NO_EFFECT), _BATCH_SIZE)
_TWO_DECIMALS = (unless_default("-num-decimal-places", 2, Use.MODEL_TEXT), _BATCH_SIZE)
_FOUR_DECIMALS = (UNCHECKED, Flag("-num-decimal-places", 4, Use.MODEL_TEXT), _BATCH_SIZE)
_CACHE = Flag("-C", 250007, Use.NO_EFFECT)
_QUOTED = r"'[^']*'|\"[^\"]*\""
_SEED = Flag("-S", 1, Use.READ)


def _base(default: str) -> Flag:
    return Flag("-W", f"{_PACKAGE}.{default}", Use.READ, holds="classifier", is_base=True)


def _prunes_by_estimate(scheme: Scheme) -> bool:
    return not (scheme["-U"] or scheme["-R"])


def _smo(scheme: Scheme, schema: Schema | None) -> list[str]:
    if scheme["-M"] and flag_words(scheme["-calibrator"]) != "logistic":
        raise scheme.refusal("-calibrator", "only the default is")
    return [flag_words(scheme)]


def _polynomial(scheme: Scheme, schema: Schema | None) -> list[str]:
    if not scheme["-E"].is_integer():
        raise scheme.refusal(f"-E {scheme['-E']}", "only whole numbers are")
    is_linear = scheme["-E"] == 1 and not scheme["-L"]
    return [] if is_linear else [f"--kernel poly --degree {scheme['-E']:.0f} {flag_words(scheme)}"]


def _polynomial_options(options: dict[str, Any], schema: Schema | None) -> list[str] | None:
    kernel = options.pop("--kernel", None)
    return {None: [], "poly": ["-E", options.pop("--degree", "2")]}.get(kernel)


def cost_rows(text: str) -> list[list[float]]:
    """The rows of a square matrix that is written as in Matlab: [0 5; 1 0]."""
    try:
        rows = [list(map(float, row.split())) for row in text.strip("[] ").split(";")]
        if all(len(row) == len(rows) for row in rows):
            return rows
    except ValueError:
        pass
    raise OptionError(f"-cost-matrix takes a square matrix such as [0 5; 1 0], not {quoted(text)}")


def _matrix_text(text: str) -> str:
    return "[" + "; ".join(" ".join(map(format_as_java, row)) for row in cost_rows(text)) + "]"


def error_costs_of(scheme: Scheme, schema: Schema | None) -> str:
    """CostSensitiveClassifier's matrix, as the value of --error-costs."""
    if not (scheme["-M"] and scheme["-cost-matrix"]):
        lacking = "-cost-matrix" if scheme["-M"] else "-M"
        raise scheme.refusal(f"without {lacking}", "give it, to predict the cheapest label")
    labels, rows = class_labels(known(schema, scheme.name)), cost_rows(scheme["-cost-matrix"])
    if len(rows) != len(labels):
        raise OptionError(f"-cost-matrix has {len(rows)} rows, and the class {len(labels)} labels")
    if min(map(min, rows)) < 0:
        raise scheme.refusal("with a negative cost")
    names = [label if label.isalnum() else f'"{label}"' for label in labels]
    costs = [
        f"{names[actual]}:{names[predicted]}={cost:.17g}"
        for actual, row in enumerate(rows)
        for predicted, cost in enumerate(row)
        if cost != (actual != predicted) or (actual, predicted) == (0, 1)
    ]
    return ",".join(costs)


def _decide(scheme: Scheme, schema: Schema | None) -> list[str]:
    return [f"decide --error-costs={shlex.quote(error_costs_of(scheme, schema))}"]


def _vote(scheme: Scheme, schema: Schema | None) -> list[str]:
    """The header is no help: a member's filters would have to be fitted to give the next one's."""
    recipes = [
        " | ".join(text for part in in_turn(member) for text in steps_of(part, None))
        for member in scheme["-B"]
    ]
    return [vote_of(recipes)]


def vote_of(recipes: Sequence[str]) -> str:
    """The recipe that averages these."""
    return f"{in_braces(recipes)} | vote" if len(recipes) > 1 else recipes[0]


def in_braces(recipes: Sequence[str]) -> str:
    """The set of these recipes, as in {j48,nb}."""
    return "{" + ",".join(map(_with_commas_quoted, recipes)) + "}"


def _with_commas_quoted(recipe: str) -> str:
    """Quote each word whose comma would end an alternative, unless it is in braces of its own."""
    words, depth = [], 0
    for word in re.findall(rf"(?:{_QUOTED}|\S)+", recipe):
        bare = re.sub(_QUOTED, "", word)
        if "," in bare and not depth and "{" not in bare:
            word = "'" + shlex.split(word)[0].replace("'", "'\"'\"'") + "'"
        words.append(word)
        depth += bare.count("{") - bare.count("}")
    return " ".join(words)


def _classifier(name: str, step: str, *flags: Flag, **others: Any) -> WekaClass:
    others.setdefault("refuses", TEXTS if step else ())
    others.setdefault("takes_attribute_weights", name.startswith(("meta.", "misc.")))
    return WekaClass(f"classifiers.{name}", "classifier", step, flags, **others)


CLASSES = (
    _classifier(
        "trees.J48",
        "j48",
        Flag("-L", ours=Use.NO_EFFECT),
        Flag("-O", ours="--no-collapse"),
        Flag("-U", ours="--unpruned"),
        Flag("-S", ours="--no-raising"),
        Flag("-R", ours="--reduced-error"),
        Flag("-B", ours="--binary-splits"),
        Flag("-A", ours="--laplace"),
        Flag("-J", ours="--no-mdl"),
        Flag("-doNotMakeSplitPointActualValue"),
        Flag("-N", 3, "--pruning-folds", is_listed=lambda scheme: scheme["-R"]),
        Flag("-Q", 1, "--pruning-seed", is_listed=lambda scheme: scheme["-R"]),
        Flag("-C", 0.25, "--confidence", is_listed=_prunes_by_estimate),
        Flag("-M", 2, "--min-leaf"),
        *_COMMON,
        exclusive=[("-U", "-C"), ("-U", "-R"), ("-R", "-C")],
    ),
    _classifier(
        "trees.RandomForest",
        "forest",
        Flag("-P", 100, "--bag-percent"),
        *(Flag(name, ours=Use.MODEL_TEXT) for name in ("-O", "-print", "-attribute-importance")),
        Flag("-I", 100, "--trees"),
        Flag("-num-slots", 1, Use.NO_EFFECT),
        UNCHECKED,
        Flag("-K", 0, "--max-features"),
        Flag("-M", 1.0, "--min-leaf"),
        Flag("-V", 0.001, "--min-variance"),
        Flag("-S", 1, "--seed"),
        unless_default("-depth", 0, "--max-depth"),
        unless_default("-N", 0),
        unless_default("-num-decimal-places", 2, Use.MODEL_TEXT),
        unless_default("-batch-size", "100", Use.MODEL_TEXT),
        seed="-S",
    ),
    _classifier("rules.ZeroR", "zeror", *_COMMON, refuses=()),
    _classifier(
        "rules.OneR",
        "oner",
        Flag("-B", 6, "--min-bucket"),
        *_COMMON,
        refuses=(*TEXTS, "weights"),
        takes_weights=False,
    ),
    _classifier(
        "bayes.NaiveBayes",
        "nb",
        *_COMMON,
        Flag("-K", ours="--kernel-density"),
        Flag("-D", ours=Use.READ, becomes="`discretize --method mdl` first"),
        Flag("-O", ours=Use.MODEL_TEXT),
        exclusive=[("-K", "-D")],
        refuses=("date", *TEXTS),
        takes_attribute_weights=True,
    ),
    _classifier(
        "bayes.NaiveBayesMultinomial",
        "nbm",
        UNCHECKED,
        *_TWO_DECIMALS,
        refuses=(*_NOT_NUMBERS, "missing values"),
    ),
    _classifier("lazy.IB1", "ib1", takes_weights=False),
    _classifier(
        "lazy.IBk",
        "ibk",
        Flag("-K", 1, "--k"),
        Flag("-W", 0),
        Flag("-X", ours="--leave-one-out"),
        Flag("-I", ours="--weighting inverse"),
        Flag("-F", ours="--weighting similarity"),
        Flag("-A", "weka.core.neighboursearch.LinearNNSearch", holds="neighbour search"),
        *_COMMON,
        refuses=(*TEXTS, "zeros only at the ends of sparse rows"),
    ),
    WekaClass(
        "core.neighboursearch.LinearNNSearch",
        "neighbour search",
        flags=[Flag("-A", EUCLIDEAN, holds="distance")],
    ),
    WekaClass("core.EuclideanDistance", "distance", flags=[Flag("-R", "first-last")]),
    WekaClass(
        "core.ManhattanDistance", "distance", "--distance manhattan", [Flag("-R", "first-last")]
    ),
    _classifier(
        "functions.LinearRegression",
        "linear",
        Flag("-S", 0, values={0: "", 1: "--selection none", 2: "--selection greedy"}),
        Flag("-C", ours="--keep-collinear"),
        Flag("-R", 1e-8, "--ridge"),
        Flag("-minimal", ours=Use.MODEL_TEXT),
        Flag("-additional-stats", ours="--statistics"),
        *_FOUR_DECIMALS,
    ),
    _classifier(
        "functions.Logistic",
        "logistic",
        Flag("-R", 1e-8, "--ridge"),
        Flag("-M", -1),
        *_FOUR_DECIMALS,
        refuses=(*TEXTS, "one class only"),
    ),
    _classifier(
        "functions.SMO",
        "smo",
        Flag("-C", 1.0, "--cost"),
        Flag("-L", 1e-3),
        Flag("-P", 1e-12),
        Flag("-N", 0, values={0: "", 1: "--scaling standardize", 2: "--scaling none"}),
        Flag("-M", ours="--probabilities"),
        Flag("-V", -1),
        Flag("-W", 1, Use.NO_EFFECT),  # it seeds only the folds of -V
        Flag("-K", f"{_PACKAGE}.functions.supportVector.PolyKernel", holds="kernel"),
        Flag("-calibrator", f"{_PACKAGE}.functions.Logistic", Use.READ, holds="classifier"),
        *_COMMON,
        steps=_smo,
    ),
    WekaClass(
        "classifiers.functions.supportVector.PolyKernel",
        "kernel",
        flags=[
            Flag("-E", 1.0, Use.READ, becomes="--kernel poly --degree"),
            Flag("-L", ours="--lower-order"),
            _CACHE,
        ],
        steps=_polynomial,
        options=_polynomial_options,
    ),
    WekaClass(
        "classifiers.functions.supportVector.RBFKernel",
        "kernel",
        "--kernel rbf",
        [_CACHE, Flag("-G", 0.01, "--gamma")],
    ),
    _classifier(
        "meta.FilteredClassifier",
        "",
        Flag("-F", "weka.filters.supervised.attribute.Discretize", Use.READ, holds="filter"),
        Flag("-doNotCheckForModifiedClassAttribute", ours=Use.NO_EFFECT),
        _SEED,
        _base("trees.J48"),
        *_COMMON,
        seed="-S",
        instead='`--recipe "FILTER \\| CLASSIFIER"`',
    ),
    _classifier(
        "meta.AttributeSelectedClassifier",
        "",
        Flag("-E", "weka.attributeSelection.CfsSubsetEval", Use.READ, holds="evaluator"),
        Flag("-S", "weka.attributeSelection.BestFirst", Use.READ, holds="search"),
        _base("trees.J48"),
        *_COMMON,
        instead='`--recipe "select \\| CLASSIFIER"`',
    ),
    _classifier(
        "meta.CostSensitiveClassifier",
        "decide",
        Flag("-cost-matrix", "", Use.READ, read=_matrix_text, becomes="--error-costs"),
        Flag("-M", ours=Use.READ),
        _SEED,
        _base("rules.ZeroR"),
        *_COMMON,
        steps=_decide,
        seed="-S",
        refuses=["a numeric class"],
    ),
    _classifier(
        "meta.Vote",
        "vote",
        _SEED,
        Flag("-B", f"{_PACKAGE}.rules.ZeroR", Use.READ, holds="classifier", is_repeatable=True),
        *_COMMON,
        Flag("-R", "AVG"),
        Flag("-do-not-print", ours=Use.READ),
        steps=_vote,
        instead="`{j48,nb} \\| vote`",
        seed="-S",
        refuses=(),
    ),
    _classifier(
        "misc.InputMappedClassifier",
        "",
        Flag("-I", ours=Use.READ),
        Flag("-M", ours=Use.READ),
        Flag("-trim", ours=Use.READ),
        Flag("-L", "", Use.READ),
        _base("rules.ZeroR"),
        *_COMMON,
        instead="Every model matches new data by name",
        fits_a_recipe=lambda scheme: not scheme["-L"],
    ),
)
