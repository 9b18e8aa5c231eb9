"""Choosing where tasks run, and keeping their trials as they come in."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from arfftools.study.folder import Folder
from arfftools.study.local import run_locally
from arfftools.study.tasks import Batches, Workers
from arfftools.support import progress
from arfftools.support.checks import whole_number
from arfftools.support.errors import OptionError, counted, note
from arfftools.support.parallel import cores

MAX_TRIALS = 1_000_000
_MOST_JOBS = 1024


def require_few_enough(trials: int) -> None:
    if trials > MAX_TRIALS:
        raise OptionError(f"these settings are past the limit of {MAX_TRIALS:,} trials")


@contextmanager
def hired(jobs: int | None, scheduler: str | None) -> Iterator[Workers]:
    """`jobs` processes, by default one a core; or the Dask cluster at `scheduler`."""
    if scheduler is None:
        jobs = cores() if jobs is None else whole_number(jobs, "--jobs", most=_MOST_JOBS)
        yield partial(run_locally, jobs)
        return
    if jobs is not None:
        raise OptionError("give --jobs or --scheduler, not both: a cluster's workers set its pace")
    from arfftools.study.cluster import connected, run_on_cluster

    with connected(scheduler) as client:
        yield partial(run_on_cluster, client)


def gathered(batches: Batches, folder: Folder, *, left: int, reused: int) -> list[Any]:
    """All that the batches hold. Each is in the folder before the next is awaited."""
    resuming = f", resuming after {reused:,}" if reused else ""
    note(f"{counted(left, 'trial')} to run{resuming}")
    trials: list[Any] = []
    with progress.track("trials", left) as advance, closing(batches):
        for batch in batches:
            trials += batch
            folder.append(batch)
            advance(len(batch))
    return trials
