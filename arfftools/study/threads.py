"""One BLAS thread for each task, so that sums and times do not depend on the number of jobs."""

import functools
import importlib
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager

from threadpoolctl import ThreadpoolController

from arfftools.steps.base import Step, preload
from arfftools.steps.filter import Filter


def on_one_thread(steps: Iterable[Step]) -> AbstractContextManager[object]:
    """A limit reaches only the libraries that are loaded, so those of `steps` are loaded first."""
    for step in steps:
        preload(step)
        if isinstance(step, Filter):  # it may turn to SciPy, which has a BLAS of its own
            importlib.import_module("scipy.sparse.linalg")
    limit: AbstractContextManager[object] = _thread_pools(len(sys.modules)).limit(limits=1)
    return limit


@functools.lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """Finding them is slow, so it is done again only after an import."""
    return ThreadpoolController()
