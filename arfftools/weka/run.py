"""Finding the class that a Java command line names, and running its kind of command."""

import pkgutil
import re
from collections import Counter
from collections.abc import Sequence

from arfftools.formats import overwrites
from arfftools.schemes.scheme import UnsupportedError, WekaClass
from arfftools.schemes.table import CLASSES, find_class
from arfftools.support.errors import (
    ArffToolsError,
    OptionError,
    less_option_advice,
    silenced,
    without_option_advice,
)
from arfftools.support.weka_mode import weka_mode

# By family. Each is imported only when it runs.
_COMMANDS = {
    "classifier": "classifier_command:run_classifier",
    "filter": "filter_command:run_filter",
    "evaluator": "selection_command:run_evaluator",
    "clusterer": "clusterer_command:run_clusterer",
    "loader": "data_commands:run_loader",
    "saver": "data_commands:run_saver",
}
_JVM_OPTION = re.compile(r"-X(m[xsn]|ss)\w+|-XX:\S+|-server|-ea|-Djava\.awt\.headless=true")
_JVM_OPTION_IN_FORCE = re.compile(r"-Dfile\.encoding=utf-?8|-Duser\.timezone=(UTC|GMT)", re.I)
_GENERAL = {
    "--class": "-c",
    "--folds": "-x",
    "--split": "-split-percentage",
    "--decimals": "-decimal",
}
# Text in quotes is matched whole, so that a name or a command of ours stays as it is.
_OUR_OPTION = re.compile(r"`[^`]*`|(?<!\w)'[^']*'|(?<!\S)--[a-z][a-z-]*")
_WITH_PATH = ("-cp", "-classpath", "--class-path")
_OF_RUN = ("-no-scan", "-no-load")


def run(words: Sequence[str]) -> None:
    """Do what ``java -cp weka.jar WORDS`` does."""
    row, options = find_command(words)
    if {"-h", "-help"} & set(options):
        from arfftools.weka.listing import class_help
        from arfftools.weka.text import print_text

        print_text(class_help(row))
        return
    # Our notes speak of options that Weka's lines do not have.
    with silenced(keep_warnings=True), without_option_advice(), overwrites.guarding(), weka_mode():
        try:
            _run(row, options)
        except ArffToolsError as error:
            error.cause = _in_wekas_words(error.cause, " ".join(words))
            error.advice = ""
            raise


def _run(row: WekaClass, options: list[str]) -> None:
    if row.short_name == "Instances":
        from arfftools.weka.data_commands import run_instances

        run_instances(options)
    else:
        pkgutil.resolve_name(f"{__package__}.{_COMMANDS[row.family]}")(row, options)


def _in_wekas_words(message: str, line: str) -> str:
    """With the options of the line's classes for ours, and no advice to give others of ours."""
    named = set(re.findall(r"\w+", line))
    flags = (flag for row in CLASSES if row.short_name in named for flag in row.flags)
    pairs = {(str(flag.becomes or flag.ours), flag.name) for flag in flags}
    counts = Counter(ours for ours, _ in pairs)
    wekas = _GENERAL | {ours: name for ours, name in pairs if counts[ours] == 1}
    return less_option_advice(_OUR_OPTION.sub(lambda m: wekas.get(m[0], m[0]), message))


def find_command(words: Sequence[str]) -> tuple[WekaClass, list[str]]:
    """The class to run and its options, past the JVM's options and classes that only hand on."""
    rest = list(words)
    while rest:
        word = rest.pop(0)
        if word in _WITH_PATH:
            del rest[:1]
        elif word.startswith("-"):
            if not (
                _JVM_OPTION.fullmatch(word)
                or _JVM_OPTION_IN_FORCE.fullmatch(word)
                or word in _OF_RUN
            ):
                raise UnsupportedError(f"{word} is not supported before the name of the class")
        else:
            row = find_class(word, *_COMMANDS, "program")
            if row.family != "program" or row.short_name == "Instances":
                return row, rest
    raise OptionError("give the name of a Weka class, such as weka.classifiers.trees.J48")
