"""The one note about hot loops that run as plain Python."""

import functools
from types import ModuleType

from arfftools.support.errors import note


def note_if_uncompiled(module: ModuleType) -> None:
    if not module.COMPILED:
        _note_once()


@functools.cache
def _note_once() -> None:
    note("installed without a C compiler, so reading and J48 are slow; the results are the same")
