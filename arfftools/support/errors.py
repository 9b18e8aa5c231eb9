"""What the library raises, and how it speaks when nothing is wrong enough to stop."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_LOG = logging.getLogger("arfftools")
_LONGEST_QUOTE = 60
_IS_SILENT = ContextVar("is_silent", default=False)


class ArffToolsError(ValueError):
    """The base of every error that arfftools raises on purpose."""


class OptionError(ArffToolsError):
    """An option or argument is wrong."""


class DataError(ArffToolsError):
    """The data is damaged, or cannot be used for what was asked."""

    def __init__(self, cause: str, source: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, source, line)
        self.cause = cause
        self.source = source
        self.line = line

    def __str__(self) -> str:
        line = None if self.line is None else f"line {self.line}"
        return ": ".join(part for part in (self.source, line, self.cause) if part)


class DataWarning(UserWarning):
    """Work went on, but something may have been lost or may mislead."""


def warn(message: str) -> None:
    if not _IS_SILENT.get():
        warnings.warn(message, DataWarning, stacklevel=2)


def note(message: str) -> None:
    """Tell the user something harmless, on the ``arfftools`` logger."""
    if not _IS_SILENT.get():
        _LOG.info(message)


@contextmanager
def silenced() -> Iterator[None]:
    """No notes or warnings from this thread: for work that is repeated many times over."""
    token = _IS_SILENT.set(True)
    try:
        yield
    finally:
        _IS_SILENT.reset(token)


@contextmanager
def blaming(source: str) -> Iterator[None]:
    """Name this source in any DataError that names none."""
    try:
        yield
    except DataError as error:
        error.source = error.source or source
        raise


def quoted(text: str) -> str:
    """A user's text as it may stand in a one-line message."""
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")


def first_few(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
