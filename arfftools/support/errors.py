"""Errors, warnings and notes, and helpers for the text of their messages."""

import logging
import os
import re
import shlex
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from arfftools.support.weka_mode import is_weka_mode

_LOG = logging.getLogger("arfftools")
_LONGEST_QUOTE = 60
_LOWEST_LEVEL = ContextVar("lowest_level", default=logging.INFO)


class ArffToolsError(ValueError):
    """The base of every error that arfftools raises on purpose.

    Attributes:
        cause: What is wrong. If there is an `option`, it is the subject of this sentence.
        option: The flag whose value is at fault, such as ``--dim``.
        advice: What to do about it. A clause that names another option belongs here.
        advised_option: A flag that ends the advice, as in "pick one with" ``--class``.
    """

    def __init__(
        self, cause: str, *, advice: str = "", option: str = "", advised_option: str = ""
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.option = option
        self.advice = advice
        self.advised_option = advised_option

    def __str__(self) -> str:
        advice = f"{self.advice} {self.advised_option}".strip()
        return f"{self.fault}; {advice}" if advice else self.fault

    @property
    def fault(self) -> str:
        """The message up to its advice."""
        return f"{self.option} {self.cause}" if self.option else self.cause

    def rename_options(self, flags: Mapping[str, str]) -> None:
        """Fit the error to a command line that has these flags in place of ours.

        Advice to give an option that the line lacks is dropped.
        """
        self.option = flags.get(self.option, self.option)
        self.advised_option = flags.get(self.advised_option, self.advised_option)
        if _advises_an_option(f"{self.advice} {self.advised_option}"):
            self.advice = ""
            self.advised_option = ""


class OptionError(ArffToolsError):
    """An option or argument is wrong."""

    def within(self, place: str) -> "OptionError":
        """Make the same error, with the step or file that it concerns ahead of its cause."""
        cause = f"{place}: {self.fault}"
        return OptionError(cause, advice=self.advice, advised_option=self.advised_option)


class DataError(ArffToolsError):
    """The data is damaged, or cannot be used for what was asked."""

    def __init__(
        self,
        cause: str,
        source: str | None = None,
        line: int | None = None,
        *,
        advice: str = "",
        option: str = "",
        advised_option: str = "",
    ) -> None:
        super().__init__(cause, advice=advice, option=option, advised_option=advised_option)
        self.source = source
        self.line = line

    @property
    def fault(self) -> str:
        line = None if self.line is None else f"line {self.line}"
        return ": ".join(part for part in (self.source, line, super().fault) if part)


class DataWarning(UserWarning):
    """Work went on, but something may have been lost or may mislead."""


def warn(message: str, when_repeated: str | None = None, *, advice: str = "") -> None:
    """Give a DataWarning.

    In work that is repeated, `when_repeated` stands in for a message with varying counts.
    """
    if when_repeated and _LOWEST_LEVEL.get() > logging.INFO:
        message = when_repeated
    if advice and not (is_weka_mode() and _advises_an_option(advice)):
        message = f"{message}; {advice}"
    if _LOWEST_LEVEL.get() <= logging.WARNING:
        warnings.warn(message, DataWarning, stacklevel=2)


def _advises_an_option(advice: str) -> bool:
    """Tell whether the advice names an option of ours, but no command to give it to."""
    return "--" in advice and "arfftools " not in advice


def note(message: str) -> None:
    """Tell the user something harmless, on the ``arfftools`` logger."""
    if _LOWEST_LEVEL.get() <= logging.INFO:
        _LOG.info(message)


@contextmanager
def silenced(*, keep_warnings: bool = False) -> Iterator[None]:
    """Hold back this thread's notes and warnings, in work that is repeated many times over."""
    level = logging.WARNING if keep_warnings else logging.ERROR
    token = _LOWEST_LEVEL.set(max(level, _LOWEST_LEVEL.get()))
    try:
        yield
    finally:
        _LOWEST_LEVEL.reset(token)


@contextmanager
def blaming(source: str, kind: type[DataError] = DataError) -> Iterator[None]:
    """Name this source in any error of this kind that names none."""
    try:
        yield
    except kind as error:
        if not error.source:
            error.source = source
        raise


def quoted(text: str) -> str:
    """Quote a user's text, cut to fit a one-line message."""
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")


def printable(text: str) -> str:
    """Escape the control characters in users' text, so that a terminal cannot obey them."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def first_few(names: list[str], most: int, total: int | None = None) -> str:
    """List the first names. `total` is how many there are, if `names` holds only some."""
    shown = ", ".join(names[:most])
    if not total:
        total = len(names)
    return f"{shown} and {total - most} more" if total > most else shown


def nearest(word: str, choices: Iterable[str], otherwise: str) -> str:
    """Give a hint for a misspelt word."""
    choice = closest(word, choices)
    return otherwise if choice is None else f"did you mean {quoted(choice)}?"


def closest(word: str, choices: Iterable[str], least_likeness: float = 0.6) -> str | None:
    import difflib

    by_lower_case = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word.lower(), by_lower_case, 1, least_likeness)
    return by_lower_case[close[0]] if close else None


def shell_word(text: str) -> str:
    """Quote text for this system's shell. cmd.exe knows only double quotes."""
    if os.name == "nt":
        return '"' + text.replace('"', '""') + '"'
    return shlex.quote(text) if "'" in text else f"'{text}'"


def shell_line(words: Iterable[str]) -> str:
    """Write a command that can be pasted, with quotes only where they are needed."""
    plain = re.compile(r"[\w.:/%=,\\-]+" if os.name == "nt" else r"[\w.:/%=,@+-]+")
    return " ".join(word if plain.fullmatch(word) else shell_word(word) for word in words)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
