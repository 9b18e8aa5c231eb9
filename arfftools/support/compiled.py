"""The one note about hot loops that run as plain Python."""

import functools
from types import ModuleType

from arfftools.support.errors import note


def note_if_uncompiled(module: ModuleType) -> None:
    if not module.COMPILED:
        _note_once()


@functools.cache
def _note_once() -> None:
    note(
        "installed without a C compiler, so reading and J48 are slow, with the same results; "
        "for full speed, install a built wheel (.whl), or install a C compiler and then "
        "reinstall with `pip install --force-reinstall --no-cache-dir`"
    )
