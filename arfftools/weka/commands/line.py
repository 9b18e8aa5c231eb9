"""From the words of a Java command line to its job."""

import re
from collections.abc import Sequence

from arfftools.formats import overwrites
from arfftools.support.errors import ArffToolsError, OptionError, shell_line, silenced
from arfftools.support.weka_mode import weka_mode
from arfftools.weka.commands.job import LineJob
from arfftools.weka.files.writing import print_text
from arfftools.weka.table.catalogue import find_class
from arfftools.weka.table.ranges import HeaderNeededError
from arfftools.weka.table.scheme import Routine, UnsupportedError, WekaClass, Words

_RUNNABLE = ("classifier", "filter", "evaluator", "clusterer", "loader", "saver", "program")
# The options of the JVM and of weka.Run that change no result, or ask for what we do anyway.
_PASSED_OVER = re.compile(
    r"-X(m[xsn]|ss)\w+|-XX:\S+|-server|-ea|-Djava\.awt\.headless=true|-no-scan|-no-load"
    r"|(?i:-Dfile\.encoding=utf-?8|-Duser\.timezone=(UTC|GMT))"
)
_CLASS_PATH_FLAGS = ("-cp", "-classpath", "--class-path")


def run(words: Sequence[str]) -> None:
    """Do what ``java -cp weka.jar WORDS`` does."""
    row, options = _find_command(words)
    if {"-h", "-help"} & set(options):
        from arfftools.weka.printing.listing import class_help

        print_text(class_help(row))
        return
    job = _parse_job(row, options)
    # Our notes speak of options that Weka's lines do not have.
    with silenced(keep_warnings=True), overwrites.guarding(), weka_mode():
        try:
            job.run()
        except ArffToolsError as error:
            error.rename_options(job.wekas_flags())
            raise


def explain(words: Sequence[str]) -> str:
    """Write the commands of ours that give the line's result, one a line."""
    job = _parse_job(*_find_command(words))
    try:
        commands = job.explain()
    except HeaderNeededError as error:
        raise UnsupportedError(error.cause, advice="name a file that is there") from None
    return "\n".join(shell_line(["arfftools", *command]) for command in commands)


def _find_command(words: Sequence[str]) -> tuple[WekaClass, Words]:
    """Find the class to run and its options, past the JVM's options and any launcher."""
    remaining = iter(words)
    for word in remaining:
        if word in _CLASS_PATH_FLAGS:
            next(remaining, None)
        elif not word.startswith("-"):
            row = find_class(word, *_RUNNABLE)
            if row.routine is not Routine.LAUNCH:
                return row, list(remaining)
        elif not _PASSED_OVER.fullmatch(word):
            raise UnsupportedError(f"{word} is not supported before the name of the class")
    raise OptionError("give the name of a Weka class, such as weka.classifiers.trees.J48")


def _parse_job(row: WekaClass, words: Words) -> LineJob:
    """Import only this family's command, since start-up is paid by every stage of a pipe."""
    match row.family:
        case "classifier":
            from arfftools.weka.commands.classifier import ClassifierJob

            return ClassifierJob.parse(row, words)
        case "filter":
            from arfftools.weka.commands.filter import FilterJob

            return FilterJob.parse(row, words)
        case "evaluator":
            from arfftools.weka.commands.evaluator import EvaluatorJob

            return EvaluatorJob.parse(row, words)
        case "clusterer":
            from arfftools.weka.commands.clusterer import ClustererJob

            return ClustererJob.parse(row, words)
        case "loader":
            from arfftools.weka.commands.converters import LoaderJob

            return LoaderJob.parse(row, words)
        case "saver":
            from arfftools.weka.commands.converters import SaverJob

            return SaverJob.parse(row, words)
        case _:
            from arfftools.weka.commands.instances import InstancesJob

            return InstancesJob.parse(words)
