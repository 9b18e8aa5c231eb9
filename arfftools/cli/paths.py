"""Finding the files that a command's options name, for `formats.overwrites`.

An option whose metavar is FILE is an output, unless its annotation gives it another `FileUse`.
"""

import enum
import inspect
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from typer.models import ArgumentInfo

from arfftools.formats import files, overwrites
from arfftools.formats.overwrites import STDIN, STDOUT, Place


class FileUse(enum.Enum):
    DATA = enum.auto()  # an argument, such as [FILE]
    INPUT = enum.auto()
    OUTPUT = enum.auto()
    FILTERED = enum.auto()  # a filter's -o: stdout by default, and it may name the data


@contextmanager
def guarding_files(
    parameters: Iterable[inspect.Parameter], values: Mapping[str, Any]
) -> Iterator[None]:
    """Run a command so that it replaces none of its inputs, and writes no file twice."""
    named: dict[FileUse, list[tuple[str, Place]]] = {use: [] for use in FileUse}
    for parameter in parameters:
        info, *uses = getattr(parameter.annotation, "__metadata__", [None])
        if "FILE" in (getattr(info, "metavar", None) or ""):
            default = FileUse.DATA if isinstance(info, ArgumentInfo) else FileUse.OUTPUT
            use = uses[0] if uses else default
            named[use] += _places(parameter.name, use, values[parameter.name])
    data = [*(place for _, place in named[FileUse.DATA]), STDIN]
    rewritten = None  # a filter may write over its own data, which it replaces only at the end
    for _, target in named[FileUse.FILTERED]:
        is_replaced = not isinstance(target, int) and files.is_replaceable(target)
        if is_replaced and any(overwrites.is_same_file(target, place) for place in data):
            rewritten = target
    with overwrites.guarding(rewritten):
        for option, target in named[FileUse.FILTERED] + named[FileUse.OUTPUT]:
            overwrites.declare_output(option, target)
        for _, source in named[FileUse.DATA] + named[FileUse.INPUT]:
            overwrites.declare_input(source)
        yield


def _places(name: str, use: FileUse, given: str | list[str] | None) -> list[tuple[str, Place]]:
    if given is None:
        return [("stdout", STDOUT)] if use is FileUse.FILTERED else []
    standard = STDIN if use in (FileUse.DATA, FileUse.INPUT) else STDOUT
    paths = [given] if isinstance(given, str) else given
    flag = "--" + name.replace("_", "-")
    return [(flag, standard if path == files.STANDARD else path) for path in paths]
