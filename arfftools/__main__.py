"""The arfftools executable."""

import atexit
import gc
import os
import signal

from arfftools.cli.ending import INTERRUPTED, end_at_once

_REUSED_BYTES = 2**24


def main() -> None:
    # Until a command runs there is nothing to clean up, so Ctrl-C may end the process at once.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # By default idle OpenBLAS threads spin for a while, which steals the cores from our own
    # threads and from the other stages of a pipe. It must be said before NumPy loads.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    # Arrow's own allocator takes memory from the system in huge pages, which are slow to zero.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # glibc hands large blocks back to the system, which must zero them anew for the next block of
    # rows. Once it has freed one of this size, it keeps the smaller ones: see mallopt(3).
    bytes(_REUSED_BYTES)
    gc.disable()  # importing makes no garbage, and looking for it is a tenth of the start-up
    status = None

    @atexit.register  # before the libraries' handlers, so that it runs after them all
    def skip_teardown() -> None:
        """End without taking every module apart, which would cost a tenth of a short command."""
        if status in (0, INTERRUPTED):
            end_at_once(status)

    from arfftools.cli.app import run

    try:
        run()
    except SystemExit as end:
        status = end.code or 0
        raise


if __name__ == "__main__":
    main()
