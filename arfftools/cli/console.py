"""What goes to the terminal: reports on stdout; notes, warnings and errors on stderr."""

import functools
import io
import logging
import os
import re
import sys
import warnings
from typing import Any

from arfftools.cli.progress_bar import ProgressBars, progress_lines
from arfftools.formats import files
from arfftools.support import progress
from arfftools.support.errors import printable

_LOG = logging.getLogger("arfftools")
_LONGEST_INDENTED = 2**20  # longer JSON is for programs, and indenting is many times slower
_COLOURS = {"error": "\x1b[1;31m", "warning": "\x1b[1;33m"}
_PLAIN = "\x1b[0m"
_UNBREAKABLE = "\x00"  # which `printable` leaves in no message
_BARS = ProgressBars()


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _say_once(record.getMessage())


def install() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if isinstance(sys.stderr, io.TextIOWrapper) and not sys.stderr.isatty():
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")  # as reports are
    _LOG.addHandler(_Notes())
    _LOG.setLevel(logging.INFO)
    warnings.showwarning = lambda message, *_, **__: _say_once(str(message), "warning")
    is_terminal = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    progress.show_with(_BARS.track if is_terminal else progress_lines)


@functools.cache
def _say_once(message: str, kind: str = "") -> None:
    """Say it only the first time: it may come again from each fold, recipe or pass over a file."""
    say(message, kind)


def be_quiet() -> None:
    _LOG.setLevel(logging.WARNING)
    stop_progress()


def stop_progress() -> None:
    _BARS.close()


def say(message: str, kind: str = "") -> None:
    """Write a note, a "warning" or an "error" to stderr: one line, unless that is a terminal."""
    opening = f"arfftools: {kind}:" if kind else "arfftools:"
    text = f"{opening} {printable(message)}"
    if sys.stderr.isatty():
        text = _fitted_to_terminal(text)
        if kind and _has_colour():
            text = f"{_COLOURS[kind]}{opening}{_PLAIN}{text.removeprefix(opening)}"
    sys.stderr.write(f"{text}\n")  # in one write, so that the stages of a pipe do not interleave
    sys.stderr.flush()


def _fitted_to_terminal(text: str) -> str:
    """Wrap at spaces, but not inside a command in backticks, which must stay fit to paste."""
    from arfftools.support.tables import line_width, wrapped

    joined = re.sub(r"`[^`]*`", lambda command: command[0].replace(" ", _UNBREAKABLE), text)
    return "\n".join(wrapped(joined, line_width(sys.stderr), "  ")).replace(_UNBREAKABLE, " ")


def _has_colour() -> bool:
    is_old_console = os.name == "nt" and "WT_SESSION" not in os.environ  # it prints the codes
    return not (os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or is_old_console)


def report(contents: str | dict[str, Any]) -> None:
    """Print text as it is, or a dictionary as JSON."""
    stop_progress()
    text = contents if isinstance(contents, str) else _as_json(contents)
    if sys.stdout.isatty():
        encoding = sys.stdout.encoding
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
        return
    with files.writing(files.STANDARD) as file:
        file.write(text.encode(errors="backslashreplace") + b"\n")


def _as_json(contents: dict[str, Any]) -> str:
    import json

    compact = json.dumps(contents, allow_nan=False)
    return json.dumps(contents, indent=2) if len(compact) < _LONGEST_INDENTED else compact
