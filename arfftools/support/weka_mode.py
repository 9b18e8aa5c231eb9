"""The one switch to Weka's own ways, faults and all, which ``arfftools weka`` turns on."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_IS_ON = ContextVar("is_weka_mode", default=False)


@contextmanager
def weka_mode() -> Iterator[None]:
    """Read and compute as Weka does inside this block, where our own defaults differ."""
    token = _IS_ON.set(True)
    try:
        yield
    finally:
        _IS_ON.reset(token)


def is_weka_mode() -> bool:
    return _IS_ON.get()
