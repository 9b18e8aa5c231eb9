"""The rows of the classifiers that hold no other, and of the classes that their options name."""

from typing import Any

from arfftools.data.core.schema import Schema
from arfftools.weka.table.calls import StepCall, call
from arfftools.weka.table.cases import (
    DATES,
    MISSING_VALUES,
    NOMINALS,
    ONE_CLASS,
    SPARSE_ROW_ENDS,
    TEXTS,
    WEIGHTS,
)
from arfftools.weka.table.classes.columns import SUPERVISED_DISCRETIZE
from arfftools.weka.table.classes.common import EUCLIDEAN, unless_default
from arfftools.weka.table.scheme import UNCHECKED, Flag, FlagUse, Options, Scheme, WekaClass, Words
from arfftools.weka.table.translation import flag_call, flag_options

PACKAGE = "weka.classifiers"
_BATCH_SIZE = unless_default("-batch-size", "100", FlagUse.NO_EFFECT)
_DEBUG = Flag("-output-debug-info", ours=FlagUse.NO_EFFECT)  # where it writes nothing to stdout
COMMON = (
    _DEBUG,
    UNCHECKED,
    unless_default("-num-decimal-places", 2, FlagUse.NO_EFFECT),
    _BATCH_SIZE,
)
_TWO_DECIMALS = (unless_default("-num-decimal-places", 2, FlagUse.MODEL_TEXT), _BATCH_SIZE)
_FOUR_DECIMALS = (UNCHECKED, Flag("-num-decimal-places", 4, FlagUse.MODEL_TEXT), _BATCH_SIZE)
_RUNNING_RANGES = "each row is predicted alone; in Weka, it widens the ranges for the rows after it"
_CACHE = Flag("-C", 250007, FlagUse.NO_EFFECT)


def _prunes_by_estimate(scheme: Scheme) -> bool:
    return not (scheme["-U"] or scheme["-R"])


def _require_cleaned_up(scheme: Scheme) -> None:
    if scheme["-L"]:  # Weka would put each node's rows in the graph
        raise scheme.refusal("-L with -g")


def _bayes_parts(scheme: Scheme) -> list[Scheme]:
    return [SUPERVISED_DISCRETIZE.scheme(), scheme] if scheme["-D"] else [scheme]


def _smo(scheme: Scheme, schema: Schema | None) -> list[StepCall]:
    if scheme["-M"] and flag_call(scheme["-calibrator"]) != call("logistic"):
        raise scheme.refusal("-calibrator", "only the default is")
    return [flag_call(scheme)]


def _polynomial(scheme: Scheme) -> Options:
    if not scheme["-E"].is_integer():
        raise scheme.refusal(f"-E {scheme['-E']}", "only whole numbers are")
    if scheme["-E"] == 1 and not scheme["-L"]:
        return {}
    return {"--kernel": "poly", "--degree": int(scheme["-E"]), **flag_options(scheme)}


def _polynomial_options(options: Options, schema: Schema | None) -> Words | None:
    kernel = options.pop("--kernel", None)
    degree = options.pop("--degree", "2")
    if kernel is None:
        return []
    return ["-E", degree] if kernel == "poly" else None


def _classifier(name: str, step: str, *flags: Flag, **fields: Any) -> WekaClass:
    fields.setdefault("refuses", TEXTS)
    fields.setdefault("takes_attribute_weights", False)
    return WekaClass(f"classifiers.{name}", "classifier", step, flags, **fields)


CLASSES = (
    _classifier(
        "trees.J48",
        "j48",
        Flag("-L", ours=FlagUse.NO_EFFECT),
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
        *COMMON,
        exclusive=[("-U", "-C"), ("-U", "-R"), ("-R", "-C")],
        check_graph=_require_cleaned_up,
        label_tolerance=1e-9,
    ),
    _classifier(
        "trees.RandomForest",
        "forest",
        Flag("-P", 100, "--bag-percent"),
        *(
            Flag(name, ours=FlagUse.MODEL_TEXT)
            for name in ("-O", "-print", "-attribute-importance")
        ),
        Flag("-I", 100, "--trees"),
        Flag("-num-slots", 1, FlagUse.NO_EFFECT),
        UNCHECKED,
        Flag("-K", 0, "--max-features"),
        Flag("-M", 1.0, "--min-leaf"),
        Flag("-V", 0.001, "--min-variance"),
        Flag("-S", 1, "--seed"),
        unless_default("-depth", 0, "--max-depth"),
        unless_default("-N", 0),
        unless_default("-num-decimal-places", 2, FlagUse.MODEL_TEXT),
        unless_default("-batch-size", "100", FlagUse.MODEL_TEXT),
        seed_flag="-S",
    ),
    _classifier("rules.ZeroR", "zeror", *COMMON, refuses=()),
    _classifier(
        "rules.OneR",
        "oner",
        Flag("-B", 6, "--min-bucket"),
        *COMMON,
        refuses=(*TEXTS, WEIGHTS),
        takes_weights=False,
    ),
    _classifier(
        "bayes.NaiveBayes",
        "nb",
        *COMMON,
        Flag("-K", ours="--kernel-density"),
        Flag("-D", ours=FlagUse.READ, becomes="`discretize --method mdl` first"),
        Flag("-O", ours=FlagUse.MODEL_TEXT),
        exclusive=[("-K", "-D")],
        parts=_bayes_parts,
        refuses=(DATES, *TEXTS),
        takes_attribute_weights=True,
    ),
    _classifier(
        "bayes.NaiveBayesMultinomial",
        "nbm",
        UNCHECKED,
        *_TWO_DECIMALS,
        refuses=(NOMINALS, DATES, *TEXTS, MISSING_VALUES),
    ),
    _classifier("lazy.IB1", "ib1", takes_weights=False, difference_once_saved=_RUNNING_RANGES),
    _classifier(
        "lazy.IBk",
        "ibk",
        Flag("-K", 1, "--k"),
        Flag("-W", 0),
        Flag("-X", ours="--leave-one-out"),
        Flag("-I", ours="--weighting inverse"),
        Flag("-F", ours="--weighting similarity"),
        Flag("-A", "weka.core.neighboursearch.LinearNNSearch", holds="neighbour search"),
        *COMMON,
        refuses=(*TEXTS, SPARSE_ROW_ENDS),
        difference_once_saved=_RUNNING_RANGES,
    ),
    WekaClass(
        "core.neighboursearch.LinearNNSearch",
        "neighbour search",
        flags=[Flag("-A", EUCLIDEAN.full_name, holds="distance")],
    ),
    EUCLIDEAN,
    WekaClass(
        "core.ManhattanDistance", "distance", "--distance manhattan", [Flag("-R", "first-last")]
    ),
    _classifier(
        "functions.LinearRegression",
        "linear",
        Flag("-S", 0, values={0: "", 1: "--selection none", 2: "--selection greedy"}),
        Flag("-C", ours="--keep-collinear"),
        Flag("-R", 1e-8, "--ridge"),
        Flag("-minimal", ours=FlagUse.MODEL_TEXT),
        Flag("-additional-stats", ours="--statistics"),
        *_FOUR_DECIMALS,
    ),
    _classifier(
        "functions.Logistic",
        "logistic",
        Flag("-R", 1e-8, "--ridge"),
        Flag("-M", -1),
        *_FOUR_DECIMALS,
        refuses=(*TEXTS, ONE_CLASS),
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
        Flag("-W", 1, FlagUse.NO_EFFECT),  # it seeds only the folds of -V
        Flag("-K", f"{PACKAGE}.functions.supportVector.PolyKernel", holds="kernel"),
        Flag("-calibrator", f"{PACKAGE}.functions.Logistic", FlagUse.READ, holds="classifier"),
        *COMMON,
        steps=_smo,
        gives_votes=lambda scheme: not scheme["-M"],
    ),
    WekaClass(
        "classifiers.functions.supportVector.PolyKernel",
        "kernel",
        flags=[
            Flag("-E", 1.0, FlagUse.READ, becomes="--kernel poly --degree"),
            Flag("-L", ours="--lower-order"),
            _CACHE,
        ],
        step_options=_polynomial,
        options=_polynomial_options,
    ),
    WekaClass(
        "classifiers.functions.supportVector.RBFKernel",
        "kernel",
        "--kernel rbf",
        [_CACHE, Flag("-G", 0.01, "--gamma")],
    ),
)
