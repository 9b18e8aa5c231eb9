"""The check that no output of a command takes the place of a file that the command reads.

Every file that `formats.files` opens passes through here, so a reader is covered however many
files it reads. The check is on only inside `guarding`: a Python caller may overwrite what it likes.
"""

import os
import stat
import sys
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeAlias

from arfftools.support.errors import OptionError, quoted

# A path, or the descriptor of stdin or stdout.
Place: TypeAlias = str | os.PathLike[str] | int
STDIN = 0
STDOUT = 1
_IGNORES_CASE = sys.platform in ("win32", "darwin")


@dataclass
class _Guard:
    rewritten: Place | None
    outputs: list[tuple[str, Place]] = field(default_factory=list)
    inputs: set[Place] = field(default_factory=set)


_guard: _Guard | None = None  # not a context variable, which other threads would not see


@contextmanager
def guarding(rewritten: Place | None = None) -> Iterator[None]:
    """Turn the check on. `rewritten` is the one file that may be both read and replaced."""
    global _guard
    _guard = _Guard(rewritten)
    try:
        yield
    finally:
        _guard = None


def declare_output(option: str, target: Place) -> None:
    """Say that `option` will write here. OptionError if that is an input, or another output."""
    if _guard is None or target == os.devnull:
        return
    for other, place in _guard.outputs:
        if is_same_file(place, target):
            raise OptionError(f"{other} and {option} name the same file")
    _guard.outputs.append((option, target))
    require_unread(target, option)


def declare_input(source: Place) -> None:
    """Say that this will be read. OptionError if it is an output."""
    if _guard is None or source in _guard.inputs or _is_stream(source):
        return
    if _guard.rewritten is None or not is_same_file(source, _guard.rewritten):
        _guard.inputs.add(source)
        for option, target in _guard.outputs:
            _refuse_any([source], target, option)


def require_unread(target: Place, option: str = "an output") -> None:
    """Raise OptionError if this is an input."""
    if _guard is not None:
        _refuse_any(list(_guard.inputs), target, option)


def is_same_file(first: Place, second: Place) -> bool:
    """Compare two places, through any link or other path, even if the file is yet to be written."""
    return _identity(first) == _identity(second)


def _refuse_any(sources: Iterable[Place], target: Place, option: str) -> None:
    identity = _identity(target)
    for source in sources:
        if _identity(source) == identity:
            name = "stdin" if isinstance(source, int) else f"the input {quoted(os.fspath(source))}"
            raise OptionError(f"{option} and {name} are the same file; write to another")


def _identity(place: Place) -> Hashable:
    try:
        status = os.stat(place)
        if status.st_ino:  # 0 where the file system has no such numbers
            return status.st_dev, status.st_ino
    except OSError:
        pass
    if isinstance(place, int):
        return place
    path = os.path.realpath(place)
    return path.casefold() if _IGNORES_CASE else path


def _is_stream(place: Place) -> bool:
    """Spot a pipe, socket or terminal, which holds nothing to lose by being read and written."""
    try:
        return not stat.S_ISREG(os.stat(place).st_mode)
    except OSError:
        return False
