"""Threads for the work that releases the GIL: scanning, tree growing and BLAS."""

import functools
import itertools
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_SIGNAL_SECONDS = 0.1  # on Windows, an endless wait cannot be interrupted
_IS_WORKER = ContextVar("is_worker", default=False)
_UNFINISHED: set[object] = set()
_owns_process = False


def own_process() -> None:
    """The command line says so: no other program's threads, locks or JVM are in this process."""
    global _owns_process
    _owns_process = True


def may_fork() -> bool:
    """Windows cannot fork, and macOS's own libraries do not survive it."""
    return _owns_process and sys.platform == "linux"


def has_unfinished_work() -> bool:
    """Is a thread still busy with an item that its reader has given up on?"""
    return bool(_UNFINISHED)


def is_worker() -> bool:
    """Is this one of several threads that share the cores?"""
    return _IS_WORKER.get()


def cores() -> int:
    """The threads to use. OMP_NUM_THREADS lowers it, as it does for BLAS and under --jobs."""
    if is_worker():
        return 1
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(available or 1, int(asked) if asked.isdecimal() else available or 1))


def sharing_cores(threads: int) -> AbstractContextManager[object]:
    """While our own threads fill the cores, BLAS keeps to one thread each."""
    return nullcontext() if threads == 1 else blas_on_one_thread()


def blas_on_one_thread() -> AbstractContextManager[object]:
    """The limit reaches only the libraries that are loaded."""
    limit: AbstractContextManager[object] = _thread_pools(len(sys.modules)).limit(limits=1)
    return limit


@functools.lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> Any:
    """Finding them is slow, so it is done again only after an import."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def map_ahead(
    work: Callable[[_Item], _Result], items: Iterable[_Item], most_threads: int
) -> Iterator[_Result]:
    """Like `map`, on threads, never more than one item a thread ahead of the reader."""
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
            if len(pending) > threads:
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
