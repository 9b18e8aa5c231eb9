"""The exit statuses, and ending the process without Python's teardown."""

import os
import signal
import sys
from contextlib import suppress
from typing import Any, NoReturn

BAD_DATA = 1
BAD_USAGE = 2
SIGNALLED = 128  # plus the signal's number
INTERRUPTED = SIGNALLED + signal.SIGINT


def end_at_once(status: Any) -> NoReturn:
    """End with this status. After Ctrl-C, die of the signal, since only that stops a shell loop."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    if status == INTERRUPTED and os.name == "posix":
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
    os._exit(status)
