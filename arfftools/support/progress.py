"""Telling the user about slow work. The library only counts its progress; a front end may draw."""

import functools
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from types import ModuleType

from arfftools.support.errors import note

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

_display: Display | None = None


def show_with(display: Display | None) -> None:
    global _display
    _display = display


def track(task: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Open a context that gives the function to call with each number of finished steps."""
    return _display(task, total) if _display else nullcontext(lambda steps: None)


def note_if_uncompiled(module: ModuleType) -> None:
    if not module.COMPILED:
        _note_once()


@functools.cache
def _note_once() -> None:
    note(
        "installed without a C compiler, so reading and trees are slow, with the same results; "
        "for full speed, install a built wheel (.whl), or install a C compiler and then "
        "reinstall with `pip install --force-reinstall --no-cache-dir`"
    )
