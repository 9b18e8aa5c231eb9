"""The jobs and the input files that the families in jobs/ declare."""

JOBS = {}
INPUTS = {}


def job(work):
    """Register `work(bench)` under its own name."""
    JOBS[work.__name__] = work
    return work


def input_file(name):
    """Register `write(path, share)` as the maker of a file.

    `share` is 1, or the part of the rows to make for a trial run. A maker may read from
    `path.parent` the files that are declared above it.
    """

    def register(write):
        INPUTS[name] = write
        return write

    return register
