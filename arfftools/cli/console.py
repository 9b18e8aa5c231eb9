"""What goes to the terminal: reports on stdout; notes, warnings and errors on stderr."""

import functools
import logging
import os
import sys
import warnings
from typing import Any

from arfftools.cli.progress_bar import ProgressBars, progress_lines
from arfftools.formats import files
from arfftools.support import progress
from arfftools.support.errors import printable

_LOG = logging.getLogger("arfftools")
_LONGEST_INDENTED = 2**20  # longer JSON is for programs, and indenting is many times slower
_BARS = ProgressBars()


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _say_once(record.getMessage())


def install() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    _LOG.addHandler(_Notes())
    _LOG.setLevel(logging.INFO)
    warnings.showwarning = lambda message, *_, **__: _say_once(f"warning: {message}")
    is_terminal = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    progress.show_with(_BARS.track if is_terminal else progress_lines)


@functools.cache
def _say_once(message: str) -> None:
    """A message may come again from each fold, recipe or pass over a file."""
    say(message)


def be_quiet() -> None:
    _LOG.setLevel(logging.WARNING)
    stop_progress()


def stop_progress() -> None:
    _BARS.close()


def say(message: str) -> None:
    """One line on stderr, in one write, so that the stages of a pipe do not interleave."""
    sys.stderr.write(f"arfftools: {printable(message)}\n")
    sys.stderr.flush()


def report(contents: str | dict[str, Any]) -> None:
    """Text as it is, or a dictionary as JSON."""
    import json

    stop_progress()
    text = contents if isinstance(contents, str) else json.dumps(contents, allow_nan=False)
    if not isinstance(contents, str) and len(text) < _LONGEST_INDENTED:
        text = json.dumps(contents, indent=2)
    if sys.stdout.isatty():
        encoding = sys.stdout.encoding
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
        return
    with files.writing(files.STANDARD) as file:
        file.write(text.encode(errors="backslashreplace") + b"\n")
