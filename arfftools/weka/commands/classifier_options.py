"""The general options of a classifier's command line, such as -t and -x."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from arfftools.scoring.splits import training_percent
from arfftools.support.checks import whole_number
from arfftools.support.errors import OptionError
from arfftools.weka.commands.job import switch_flags, text_flags
from arfftools.weka.table.classes.converters import PLAIN_TEXT
from arfftools.weka.table.parsing import parse_scheme
from arfftools.weka.table.scheme import Flag, FlagUse, Scheme

_DEFAULT_FOLDS = 10
_NO_FOLDS_GIVEN = -1
GENERAL = (
    *text_flags("-t", "-T", "-l", "-d", "-p", "-classifications", "-split-percentage"),
    *text_flags("-threshold-file", "-threshold-label"),
    *switch_flags("-no-cv", "-preserve-order", "-v", "-o", "-k", "-g", "-distribution"),
    *switch_flags("-no-predictions", "-do-not-output-per-class-statistics"),
    Flag("-c", "last", FlagUse.READ, read=lambda text: "last" if text == "-1" else text),
    Flag("-x", _NO_FOLDS_GIVEN, FlagUse.READ),
    Flag("-s", 1, FlagUse.READ),
    Flag("-i", ours=FlagUse.NO_EFFECT),
    Flag("-force-batch-training", ours=FlagUse.NO_EFFECT),
    # These are refused by name.
    *map(Flag, ("-m", "-r", "-z", "-xml", "-toggle", "-continue-iterating", "-clean-up")),
    Flag("-output-models-for-training-splits"),
)
_EXCLUSIVE = (
    ("-t", "-l"),
    ("-k", "-l"),
    ("-x", "-no-cv"),
    ("-split-percentage", "-x"),
    ("-split-percentage", "-T"),
    ("-threshold-file", "-p"),
    ("-threshold-file", "-classifications"),
    ("-threshold-file", "-no-predictions"),
    ("-threshold-file", "-g"),
    ("-p", "-classifications"),
)
_NEEDS = {"-distribution": "-p", "-preserve-order": "-split-percentage"}


@dataclass(frozen=True)
class ClassifierOptions:
    """What the general options ask for. A file that is not named is ""."""

    training_file: str
    test_file: str
    class_position: str
    load_from: str
    save_to: str
    # How it is scored
    cross_validates: bool
    folds: int
    split_percent: str
    preserves_order: bool
    seed: int
    # What is printed: the graph, or else predictions in this format, or else the report
    prints_graph: bool
    predictions: Scheme | None
    prints_model: bool
    prints_training_scores: bool
    prints_entropy: bool
    prints_class_figures: bool
    prints_areas: bool
    threshold_file: str
    threshold_label: str


def classifier_options(scheme: Scheme, general: Mapping[str, Any]) -> ClassifierOptions:
    """Check the values of the `GENERAL` flags, and name them."""
    changed = {flag.name for flag in GENERAL if general[flag.name] != flag.default}
    for first, second in _EXCLUSIVE:
        if {first, second} <= changed:
            raise scheme.refusal(f"{first} with {second}")
    for flag, needed in _NEEDS.items():
        if flag in changed and needed not in changed:
            raise OptionError(f"{flag} needs {needed}")
    folds = whole_number(general["-x"], "-x", least=2) if "-x" in changed else _DEFAULT_FOLDS
    if general["-split-percentage"]:
        training_percent(general["-split-percentage"], "-split-percentage")
    if general["-d"].lower().endswith(".xml"):
        raise scheme.refusal("-d with an .xml file")
    predictions = _predictions_format(general)
    if general["-no-cv"] and general["-split-percentage"] and not predictions:
        raise scheme.refusal("-no-cv with -split-percentage", "leave out -no-cv")
    return ClassifierOptions(
        training_file=general["-t"],
        test_file=general["-T"],
        class_position=general["-c"],
        load_from=general["-l"],
        save_to=general["-d"],
        cross_validates=not general["-no-cv"],
        folds=folds,
        split_percent=general["-split-percentage"],
        preserves_order=general["-preserve-order"],
        seed=general["-s"],
        prints_graph=general["-g"],
        predictions=predictions,
        prints_model=not general["-o"],
        prints_training_scores=not general["-v"],
        prints_entropy=general["-k"],
        prints_class_figures=not general["-do-not-output-per-class-statistics"],
        prints_areas=not general["-no-predictions"],
        threshold_file=general["-threshold-file"],
        threshold_label=general["-threshold-label"],
    )


def _predictions_format(general: Mapping[str, Any]) -> Scheme | None:
    if general["-classifications"]:
        return parse_scheme(general["-classifications"], "output")
    if general["-p"]:
        return PLAIN_TEXT.scheme({"-p": general["-p"], "-distribution": general["-distribution"]})
    return None
