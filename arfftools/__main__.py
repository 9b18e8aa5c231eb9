"""The arfftools executable."""

import gc
import os


def main() -> None:
    # By default idle OpenBLAS threads spin for a while, which steals the cores from our own
    # threads and from the other stages of a pipe. It must be said before NumPy loads.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    gc.disable()  # importing makes no garbage, and looking for it is a tenth of the start-up
    from arfftools.cli.app import run

    run()


if __name__ == "__main__":
    main()
