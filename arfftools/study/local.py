"""Running tasks on this machine."""

import multiprocessing
import os
import threading
import time
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor

from arfftools.data.dataset import Dataset
from arfftools.study.tasks import Batches, Task
from arfftools.support.errors import ArffToolsError

_WATCH_SECONDS = 0.2


def run_locally(jobs: int, datasets: Sequence[Dataset], tasks: Sequence[Task]) -> Batches:
    if min(jobs, len(tasks)) <= 1:
        yield from (task.work(datasets[task.source]) for task in tasks)
        return
    from joblib import Parallel, delayed, parallel_config

    # Processes, not threads: waiting for the GIL would be counted in the times that we report.
    with parallel_config("loky", inner_max_num_threads=1):
        parallel = Parallel(
            min(jobs, len(tasks)),
            return_as="generator_unordered",
            batch_size=1,
            initializer=_end_with,
            initargs=(os.getpid(),),
        )
    try:
        yield from parallel(delayed(task.work)(datasets[task.source]) for task in tasks)
    except BrokenExecutor:
        raise ArffToolsError(
            "a worker process was killed, perhaps for memory; run the command again, with fewer "
            "--jobs if need be"
        ) from None


def _end_with(study_process: int) -> None:
    """The workers of a killed study would otherwise linger for minutes, holding its output open."""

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
