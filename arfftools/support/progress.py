"""How long work says how far it is. The library only counts; a front end may draw."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]


@contextmanager
def _silent(task: str, total: int | None) -> Iterator[Advance]:
    yield lambda steps: None


_display: Display = _silent


def show_with(display: Display) -> None:
    global _display
    _display = display


def track(task: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """A context that gives the function to call with each number of finished steps."""
    return _display(task, total)
