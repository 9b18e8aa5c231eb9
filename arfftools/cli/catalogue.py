"""The commands: one for each step of the table, and one for each file of `commands`."""

import inspect
import pkgutil
import re
from collections.abc import Callable
from typing import cast

from arfftools.cli import commands
from arfftools.cli.options import Source
from arfftools.cli.sinks import SavingSink, Sink
from arfftools.recipes.table import CLASSIFIERS, FILTERS, STEPS, step_class
from arfftools.steps.filter import Filter, RowFilter
from arfftools.support.errors import OptionError

# The headings of --help, in order. A step's key is its folder; a command's, its file's GROUP.
GROUPS = {
    "look": "Look at data, or convert it",
    "columns": "Clean and change columns",
    "rows": "Pick and combine rows",
    "text": "Turn text into columns",
    "projections": "Reduce by projection",
    "selection": "Reduce by selection",
    "clusters": "Cluster",
    "score": "Score and compare",
    "keep": "Fit once, use again",
    "weka": "Stand in for Weka",
    "classifiers": "Classifiers, for --classifier and --recipe",
    "meta": "After the classifier, in a --recipe",
}
_FOR_PYTHON = re.compile(r"\n\n(Attributes|In Python):(\n .*)+")
_MOST_NEEDED = ("head", "info", "convert", "evaluate", "train", "predict")  # first in their groups
# The commands that have a file. A step has one too if its command does more than run it.
_WITH_FILES = [m.name for m in pkgutil.iter_modules(commands.__path__) if m.name[0] != "_"]


def command_names() -> list[str]:
    return list(dict.fromkeys([*STEPS, *_MOST_NEEDED, *_WITH_FILES]))


def group_of(name: str) -> str:
    if name in STEPS:
        return STEPS[name].removeprefix("filters.").partition(".")[0]
    return str(pkgutil.resolve_name(f"{commands.__name__}.{name}:GROUP"))


def command(name: str) -> Callable[..., None]:
    if name in _WITH_FILES:
        return cast(
            "Callable[..., None]", pkgutil.resolve_name(f"{commands.__name__}.{name}:{name}")
        )
    return _filter_command(name) if name in FILTERS else _classifier_command(name)


def help_text(function: Callable[..., None]) -> str:
    r"""Give its docstring, less the parts for Python, with the \b that keeps examples' lines."""
    text = _FOR_PYTHON.sub("", inspect.getdoc(function) or "")
    return re.sub(r"(?m)^(\x08\n)?(Examples?:)$", "\b\n\\2", text)


def _filter_command(name: str) -> Callable[..., None]:
    def run(step: Filter, source: Source, sink: Sink) -> None:
        sink.run(step, source)

    kind = step_class(name)
    # A row filter leaves new rows alone, so there is nothing to save for them.
    run.__annotations__ |= {
        "step": kind,
        "sink": Sink if issubclass(kind, RowFilter) else SavingSink,
    }
    run.__doc__ = kind.__doc__
    return run


def _classifier_command(name: str) -> Callable[..., None]:
    """Make a command that exists only so that --help can show the step's options."""

    def refuse(step: object) -> None:
        recipe = name if name in CLASSIFIERS else f'"... | {name}"'
        option = "--classifier" if name in CLASSIFIERS else "--recipe"
        advice = f"give it to evaluate or train: `arfftools evaluate FILE {option} {recipe}`"
        raise OptionError(f"{name} is a classifier, and no command", advice=advice)

    kind = step_class(name)
    refuse.__annotations__["step"] = kind
    refuse.__doc__ = kind.__doc__
    return refuse
