"""The rows of the programs, the loaders, the savers and the formats of predictions."""

from collections.abc import Sequence

from arfftools.weka.table.cases import (
    MISSING_CLASSES,
    MISSING_VALUES,
    RELATIONAL,
    TEXTS,
    WEIGHTS,
    Case,
)
from arfftools.weka.table.scheme import Flag, FlagUse, Routine, WekaClass

_DECIMALS = Flag("-decimal", 6, FlagUse.READ)
_PREDICTIONS = (
    Flag("-p", "", FlagUse.READ),
    Flag("-distribution", ours=FlagUse.READ),
    Flag("-decimals", 3, FlagUse.READ),
    Flag("-file", "", FlagUse.READ),
    Flag("-suppress", ours=FlagUse.READ),
)


def _read(defaults: dict[str, object]) -> list[Flag]:
    return [Flag(name, default, FlagUse.READ) for name, default in defaults.items()]


def _loader(name: str, routine: Routine, *flags: Flag) -> WekaClass:
    return WekaClass(f"core.converters.{name}", "loader", flags=flags, routine=routine)


def _saver(name: str, routine: Routine, *flags: Flag, refuses: Sequence[Case] = ()) -> WekaClass:
    return WekaClass(
        f"core.converters.{name}",
        "saver",
        flags=flags,
        routine=routine,
        refuses=refuses,
        takes_attribute_weights=False,
    )


def _output(name: str, routine: Routine, *flags: Flag) -> WekaClass:
    full_name = f"classifiers.evaluation.output.prediction.{name}"
    return WekaClass(full_name, "output", flags=(*_PREDICTIONS, *flags), routine=routine)


CSV_LOADER = _loader(
    "CSVLoader",
    Routine.CSV,
    *_read({"-H": False, "-N": "", "-S": "", "-D": "", "-R": "", "-M": "?"}),
    *_read({"-format": "yyyy-MM-dd'T'HH:mm:ss", "-F": ",", "-E": "\",'", "-B": 100}),
    Flag("-L", (), FlagUse.READ, is_repeatable=True),
)
PLAIN_TEXT = _output("PlainText", Routine.PLAIN_TEXT)

CLASSES = (
    WekaClass("attributeSelection.AttributeSelection", "program", routine=Routine.LAUNCH),
    WekaClass("core.Instances", "program", routine=Routine.INSTANCES),
    WekaClass("Run", "program", routine=Routine.LAUNCH),
    _loader("ArffLoader", Routine.ARFF),
    _loader("LibSVMLoader", Routine.LIBSVM),
    CSV_LOADER,
    _loader(
        "TextDirectoryLoader",
        Routine.FOLDER,
        *_read({"-dir": ".", "-F": False, "-charset": "utf-8"}),
    ),
    _saver("ArffSaver", Routine.ARFF, _DECIMALS),
    _saver(
        "CSVSaver",
        Routine.CSV,
        *_read({"-F": ",", "-M": "?", "-N": False}),
        _DECIMALS,
        refuses=[RELATIONAL, WEIGHTS],
    ),
    _saver(
        "LibSVMSaver",
        Routine.LIBSVM,
        Flag("-c", "last", FlagUse.READ),
        refuses=[*TEXTS, WEIGHTS, MISSING_VALUES, MISSING_CLASSES],
    ),
    PLAIN_TEXT,
    _output("Null", Routine.NO_OUTPUT),
    _output("CSV", Routine.CSV, Flag("-use-tab", ours=FlagUse.READ)),
)
