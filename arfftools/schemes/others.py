"""The table's rows for attribute selection, clusterers, converters and prediction formats."""

from arfftools.data.core.schema import Schema
from arfftools.schemes.classifiers import EUCLIDEAN
from arfftools.schemes.reductions import NO_THRESHOLD
from arfftools.schemes.scheme import SPARSE_ENDS, TEXTS, UNCHECKED, Flag, Scheme, Use, WekaClass
from arfftools.schemes.translation import flag_words

_BY_CLASS = (*TEXTS, "a numeric class", "missing classes", "weights")
_CANOPIES = {
    "-max-candidates": 100,
    "-periodic-pruning": 10000,
    "-min-density": 2.0,
    "-t1": -1.25,
    "-t2": -1.0,
}
_DECIMALS = Flag("-decimal", 6, Use.READ)
_PREDICTIONS = (
    Flag("-p", "", Use.READ),
    Flag("-distribution", ours=Use.READ),
    Flag("-decimals", 3, Use.READ),
    Flag("-file", "", Use.READ),
    Flag("-suppress", ours=Use.READ),
)


def _evaluator(name: str, by: str, refuses: tuple[str, ...], *flags: Flag) -> WekaClass:
    name = f"attributeSelection.{name}"
    return WekaClass(
        name,
        "evaluator",
        f"--by {by}",
        (*flags, UNCHECKED),
        refuses=refuses,
        takes_attribute_weights=False,
    )


def _k_means(scheme: Scheme, schema: Schema | None) -> list[str]:
    if scheme["-A"].row.full_name != EUCLIDEAN:
        raise scheme.refusal(f"with {scheme['-A'].name}")
    return [flag_words(scheme)]


def _read(*flags: tuple[str, object]) -> list[Flag]:
    return [Flag(name, default, Use.READ) for name, default in flags]


CLASSES = (
    _evaluator("InfoGainAttributeEval", "infogain", _BY_CLASS),
    _evaluator("GainRatioAttributeEval", "gainratio", _BY_CLASS),
    _evaluator("ChiSquaredAttributeEval", "chi2", _BY_CLASS[:-1]),
    _evaluator(
        "CorrelationAttributeEval",
        "correlation",
        (*TEXTS, "a numeric class", "a constant attribute and fractions"),
    ),
    _evaluator(
        "CfsSubsetEval",
        "cfs",
        (*TEXTS, "weights"),
        Flag("-Z", ours=Use.NO_EFFECT),
        Flag("-P", 1, Use.NO_EFFECT),
        Flag("-E", 1, Use.NO_EFFECT),
    ),
    WekaClass(
        "attributeSelection.Ranker",
        "search",
        flags=[Flag("-T", NO_THRESHOLD, "--threshold"), Flag("-N", -1, "--dim")],
    ),
    WekaClass("attributeSelection.BestFirst", "search", flags=[Flag("-D", 1), Flag("-N", 5)]),
    WekaClass(
        "clusterers.SimpleKMeans",
        "clusterer",
        "cluster --method kmeans",
        [
            Flag("-init", 0),
            # These five count only with canopies, which -init 2 or -C would ask for.
            *(Flag(name, default, Use.NO_EFFECT) for name, default in _CANOPIES.items()),
            Flag("-N", 2, "--clusters"),
            Flag("-A", EUCLIDEAN, holds="distance"),
            Flag("-I", 500, "--max-iterations"),
            Flag("-num-slots", 1, Use.NO_EFFECT),
            Flag("-S", 10, "--seed"),
            UNCHECKED,
        ],
        steps=_k_means,
        refuses=("date", *TEXTS, SPARSE_ENDS),
        takes_attribute_weights=False,
    ),
    WekaClass(
        "clusterers.EM",
        "clusterer",
        "cluster --method em",
        [
            Flag("-I", 100, "--max-iterations"),
            Flag("-N", -1, "--clusters"),
            *(Flag("-X", 10), Flag("-max", -1), Flag("-ll-cv", 1e-6), Flag("-ll-iter", 1e-6)),
            *(Flag("-M", 1e-6), Flag("-K", 10), Flag("-num-slots", 1, Use.NO_EFFECT)),
            Flag("-S", 100, "--seed"),
            UNCHECKED,
        ],
        refuses=("date", *TEXTS, SPARSE_ENDS),
        takes_attribute_weights=False,
    ),
    WekaClass("attributeSelection.AttributeSelection", "program"),
    WekaClass("core.Instances", "program"),
    WekaClass("Run", "program"),
    WekaClass("core.converters.ArffLoader", "loader"),
    WekaClass("core.converters.LibSVMLoader", "loader"),
    WekaClass(
        "core.converters.CSVLoader",
        "loader",
        flags=[
            *_read(("-H", False), ("-N", ""), ("-S", ""), ("-D", ""), ("-R", ""), ("-M", "?")),
            *_read(("-format", "yyyy-MM-dd'T'HH:mm:ss"), ("-F", ","), ("-E", "\",'"), ("-B", 100)),
            Flag("-L", "", Use.READ, is_repeatable=True),
        ],
    ),
    WekaClass(
        "core.converters.TextDirectoryLoader",
        "loader",
        flags=_read(("-dir", "."), ("-F", False), ("-charset", "utf-8")),
    ),
    WekaClass(
        "core.converters.ArffSaver", "saver", flags=[_DECIMALS], takes_attribute_weights=False
    ),
    WekaClass(
        "core.converters.CSVSaver",
        "saver",
        flags=[*_read(("-F", ","), ("-M", "?"), ("-N", False)), _DECIMALS],
        refuses=["relational", "weights"],
        takes_attribute_weights=False,
    ),
    WekaClass(
        "core.converters.LibSVMSaver",
        "saver",
        flags=_read(("-c", "last")),
        refuses=[*TEXTS, "weights", "missing values", "missing classes"],
        takes_attribute_weights=False,
    ),
    WekaClass("classifiers.evaluation.output.prediction.PlainText", "output", flags=_PREDICTIONS),
    WekaClass("classifiers.evaluation.output.prediction.Null", "output", flags=_PREDICTIONS),
    WekaClass(
        "classifiers.evaluation.output.prediction.CSV",
        "output",
        flags=[*_PREDICTIONS, Flag("-use-tab", ours=Use.READ)],
    ),
)
