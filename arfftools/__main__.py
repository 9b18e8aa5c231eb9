"""The arfftools executable."""

import atexit
import gc
import os
import sys

_REUSED_BYTES = 2**22


def main() -> None:
    # By default idle OpenBLAS threads spin for a while, which steals the cores from our own
    # threads and from the other stages of a pipe. It must be said before NumPy loads.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    # glibc hands large blocks back to the system, which must zero them anew for the next block of
    # rows. Once it has freed one of this size, it keeps the smaller ones: see mallopt(3).
    bytes(_REUSED_BYTES)
    gc.disable()  # importing makes no garbage, and looking for it is a tenth of the start-up
    has_succeeded = False

    @atexit.register  # before the libraries' handlers, so that it runs after them all
    def skip_teardown() -> None:
        """Taking every module apart would cost a tenth of a short command."""
        if has_succeeded:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(0)

    from arfftools.cli.app import run

    try:
        run()
    except SystemExit as end:
        has_succeeded = not end.code
        raise


if __name__ == "__main__":
    main()
