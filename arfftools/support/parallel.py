"""Threads for the work that releases the GIL: scanning, tree growing and BLAS."""

import functools
import itertools
import math
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from contextvars import ContextVar, copy_context
from pathlib import Path
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_CGROUP = Path("/sys/fs/cgroup")
_SIGNAL_SECONDS = 0.1  # on Windows, an endless wait cannot be interrupted
_IS_WORKER = ContextVar("is_worker", default=False)
_UNFINISHED: set[object] = set()
_owns_process = False


def own_process() -> None:
    """Record that no other program's threads, locks or JVM are in this process."""
    global _owns_process
    _owns_process = True


def may_fork() -> bool:
    """Tell whether forking is safe. Windows cannot, and macOS's libraries do not survive it."""
    return _owns_process and sys.platform == "linux"


def has_unfinished_work() -> bool:
    """Tell whether a thread is still busy with an item that its reader has given up on."""
    return bool(_UNFINISHED)


def is_worker() -> bool:
    """Tell whether this is one of several threads that share the cores."""
    return _IS_WORKER.get()


def cores() -> int:
    """Count the threads to use. OMP_NUM_THREADS lowers it, as it does for BLAS and under --jobs."""
    if is_worker():
        return 1
    return min(usable_cores(), _count_in_environment("OMP_NUM_THREADS"))


def usable_cores() -> int:
    """Count the cores as `joblib.cpu_count` does, whose import would slow every start."""
    has_affinity = hasattr(os, "sched_getaffinity")
    available = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    return min(available, _container_quota(_CGROUP), _count_in_environment("LOKY_MAX_CPU_COUNT"))


def _count_in_environment(variable: str) -> int:
    text = os.environ.get(variable, "")
    return max(1, int(text)) if text.isdecimal() else sys.maxsize


@functools.cache
def _container_quota(cgroup: Path) -> int:
    """Read how many cores' time this process's control group may use, in either of its layouts."""
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # ValueError: the quota is "max"
            text = " ".join((cgroup / name).read_text() for name in names)
            quota, period = map(int, text.split())
            if quota > 0 and period > 0:
                return math.ceil(quota / period)
    return sys.maxsize


def sharing_cores(threads: int) -> AbstractContextManager[object]:
    """Keep BLAS to one thread each, while our own threads fill the cores."""
    return nullcontext() if threads == 1 else blas_on_one_thread()


def blas_on_one_thread() -> AbstractContextManager[object]:
    """Limit the libraries that are loaded. One that loads later is not reached."""
    limit: AbstractContextManager[object] = _thread_pools(len(sys.modules)).limit(limits=1)
    return limit


@functools.lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> Any:
    """Find the libraries' pools. That is slow, so it is done again only after an import."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def map_ahead(
    work: Callable[[_Item], _Result], items: Iterable[_Item], most_threads: int
) -> Generator[_Result, None, None]:
    """Do as `map` does, on threads, never more than two items a thread ahead of the reader."""
    threads = min(cores(), most_threads)
    remaining = iter(items)
    first = list(itertools.islice(remaining, 2))
    if threads == 1 or len(first) < 2:
        yield from map(work, itertools.chain(first, remaining))
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[_Result]] = deque()
    try:
        for item in itertools.chain(first, remaining):
            context = copy_context()  # so that what is silenced here is silenced there
            context.run(_IS_WORKER.set, True)
            pending.append(pool.submit(context.run, work, item))
            _track(pending[-1])
            if len(pending) >= 2 * threads:  # with fewer, one slow item would leave a thread idle
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def interruptibly(work: Callable[[], _Result]) -> _Result:
    """Run a long call into C on a thread of its own, so that this one can still hear Ctrl-C."""
    from concurrent.futures import Future, wait

    outcome: Future[_Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:  # handed to the caller
            outcome.set_exception(error)

    _track(outcome)
    # A daemon, since a pool's thread would be waited for at exit.
    threading.Thread(target=run, daemon=True).start()
    while not outcome.done():
        wait([outcome], _SIGNAL_SECONDS)
    return outcome.result()


def _track(future: Any) -> None:
    """Count it in `has_unfinished_work` until it is done."""
    _UNFINISHED.add(future)
    future.add_done_callback(_UNFINISHED.discard)
