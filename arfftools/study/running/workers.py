"""Choosing where tasks run, and keeping their trials as they come in."""

import importlib
import itertools
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from typing import Any

from arfftools.data.core.dataset import Dataset
from arfftools.steps.base import Step
from arfftools.steps.filter import Filter
from arfftools.study.running.tasks import Batches, Task, Workers
from arfftools.study.storage.folder import Folder
from arfftools.support import progress
from arfftools.support.checks import whole_number
from arfftools.support.errors import ArffToolsError, OptionError, counted, note
from arfftools.support.parallel import blas_on_one_thread, cores, may_fork

MAX_TRIALS = 1_000_000
_MOST_JOBS = 1024
_WATCH_SECONDS = 0.2


_inherited: list[Callable[[], Sequence[Any]]] = []  # in a forked worker, all the tasks


def require_few_enough(trials: int) -> None:
    if trials > MAX_TRIALS:
        raise OptionError(f"these settings are past the limit of {MAX_TRIALS:,} trials")


@contextmanager
def workers_for(jobs: int | None, scheduler: str | None) -> Iterator[Workers]:
    """Provide `jobs` processes, by default one a core; or the Dask cluster at `scheduler`."""
    if scheduler is None:
        jobs = cores() if jobs is None else whole_number(jobs, "--jobs", most=_MOST_JOBS)
        yield partial(_run_locally, jobs)
        return
    if jobs is not None:
        raise OptionError("give --jobs or --scheduler, not both: a cluster's workers set its pace")
    from arfftools.study.running.cluster import connected, run_on_cluster

    with connected(scheduler) as client:
        yield partial(run_on_cluster, client)


def gather(batches: Batches, folder: Folder, *, to_run: int, reused: int) -> list[Any]:
    """Collect what the batches hold. Each is in the folder before the next is awaited."""
    resuming = f", resuming after {reused:,}" if reused else ""
    note(f"{counted(to_run, 'trial')} to run{resuming}")
    trials: list[Any] = []
    with progress.track("trials", to_run) as advance, closing(batches):
        for batch in batches:
            trials += batch
            folder.append(batch)
            advance(len(batch))
    return trials


def _run_locally(jobs: int, datasets: Sequence[Dataset], tasks: Sequence[Task]) -> Batches:
    if min(jobs, len(tasks)) <= 1:
        yield from (task.work(datasets[task.source]) for task in tasks)
        return
    # Processes, not threads: waiting for the GIL would be counted in the times that we report.
    run = _run_in_forks if may_fork() else _run_in_new_processes
    try:
        yield from run(min(jobs, len(tasks)), datasets, tasks)
    except BrokenExecutor:
        raise ArffToolsError(
            "a worker process was killed, perhaps for memory",
            advice="run the command again, with fewer --jobs if need be",
        ) from None


def _run_in_new_processes(jobs: int, datasets: Sequence[Dataset], tasks: Sequence[Task]) -> Batches:
    from joblib import Parallel, delayed, parallel_config

    with parallel_config("loky", inner_max_num_threads=1):
        parallel = Parallel(
            jobs,
            return_as="generator_unordered",
            batch_size=1,
            initializer=_end_with,
            initargs=(os.getpid(),),
        )
    yield from parallel(delayed(task.work)(datasets[task.source]) for task in tasks)


def _run_in_forks(jobs: int, datasets: Sequence[Dataset], tasks: Sequence[Task]) -> Batches:
    """Run in forks, which have the libraries and the data already. A new process takes a second."""
    calls = [partial(task.work, datasets[task.source]) for task in tasks]
    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(jobs, context, partial(_start_fork, os.getpid(), calls)) as pool:
        try:
            futures = [pool.submit(_run_inherited, number) for number in range(len(calls))]
            for future in as_completed(futures):
                yield future.result()
        except BaseException:
            for worker in multiprocessing.active_children():  # or their tasks would be waited for
                worker.kill()
            raise


def _start_fork(study_process: int, calls: Sequence[Callable[[], Sequence[Any]]]) -> None:
    """Leave the terminal and its signals to the study, and the other cores to other workers."""
    _inherited[:] = calls
    progress.show_with(None)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.environ["OMP_NUM_THREADS"] = "1"
    _end_with(study_process)


def _run_inherited(number: int) -> Sequence[Any]:
    return _inherited[number]()


def _end_with(study_process: int) -> None:
    """End when the study does. Its workers would otherwise linger, holding its output open."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        if os.name == "nt" and parent:  # there a parent's id never changes
            parent.join()
        else:
            while os.getppid() == study_process:
                time.sleep(_WATCH_SECONDS)
        os._exit(1)

    if os.getpid() != study_process:
        threading.Thread(target=watch, daemon=True).start()


def on_one_thread(steps: Iterable[Step]) -> AbstractContextManager[object]:
    """Limit BLAS to one thread, so that sums and times do not depend on the number of jobs.

    A limit reaches only the libraries that are loaded, so those of `steps` are loaded first.
    """
    for step in itertools.chain.from_iterable(step.every_step() for step in steps):
        step.preload()
        if isinstance(step, Filter):  # it may turn to SciPy, which has a BLAS of its own
            importlib.import_module("scipy.sparse.linalg")
    return blas_on_one_thread()
