"""Running tasks on a Dask cluster."""

import logging
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from arfftools._version import __version__
from arfftools.data.core.dataset import Dataset
from arfftools.study.running.tasks import Batches, Task
from arfftools.support.errors import ArffToolsError, OptionError

try:
    import distributed
except ImportError:
    raise ArffToolsError(
        "--scheduler needs Dask, from the cluster extra: in arfftools' folder, "
        "run pip install '.[cluster]'"
    ) from None

_CONNECT_SECONDS = 5
_WORKER_SECONDS = 10
_RESUME = "run the same command again to resume"


class _StudyData(distributed.WorkerPlugin):
    """The scheduler sends a plugin once to each worker, also to one that joins or restarts."""

    def __init__(self, datasets: Sequence[Dataset]) -> None:
        self.datasets = datasets


@contextmanager
def connected(address: str) -> Iterator[Any]:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client: Any = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except OSError:
        raise ArffToolsError(
            f"no Dask scheduler answers at {address}; start one with `dask scheduler`"
        ) from None
    except ValueError:
        raise OptionError(f"--scheduler takes tcp://HOST:PORT, not {address!r}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise ArffToolsError(
                f"the scheduler has no workers; start some with `dask worker {address}`"
            ) from None
        _require_our_python(client)
        _require_our_version(client)
        yield client


def run_on_cluster(client: Any, datasets: Sequence[Dataset], tasks: Sequence[Task]) -> Batches:
    name = f"arfftools-{uuid.uuid4().hex}"
    try:
        client.register_plugin(_StudyData(datasets), name=name)
        futures = [client.submit(_work, name, task, pure=False) for task in tasks]
        for future in distributed.as_completed(futures, loop=client.loop):  # type: ignore[no-untyped-call]
            yield future.result()
    except distributed.KilledWorker:
        raise ArffToolsError(
            "a task keeps killing its worker, perhaps for memory", advice=_RESUME
        ) from None
    except (CancelledError, OSError):
        raise ArffToolsError("the connection to the scheduler was lost", advice=_RESUME) from None
    finally:
        if client.status == "running":
            with suppress(OSError, ValueError):
                client.unregister_worker_plugin(name)


def _require_our_python(client: Any) -> None:
    """Require our minor version of Python everywhere, since functions travel as bytecode."""

    def python(versions: Any) -> str:
        return ".".join(versions["host"]["python"].split(".")[:2])

    reported = client.get_versions()
    ours = python(reported["client"])
    machines = {"the scheduler": reported["scheduler"]}
    machines |= {f"the worker {worker}": theirs for worker, theirs in reported["workers"].items()}
    for machine, theirs in machines.items():
        if python(theirs) != ours:
            raise ArffToolsError(
                f"{machine} needs Python {ours}, as here, and has {python(theirs)}"
            )


def _require_our_version(client: Any) -> None:
    def installed() -> str:  # a local function travels whole, so it runs without arfftools
        from importlib.metadata import distributions

        return next((package.version for package in distributions(name="arfftools")), "none")

    # The scheduler unpacks each task before it hands it on.
    machines = {"the scheduler": client.run_on_scheduler(installed)}
    machines |= {
        f"the worker {worker}": version for worker, version in client.run(installed).items()
    }
    for machine, version in machines.items():
        if version != __version__:
            raise ArffToolsError(f"{machine} needs arfftools {__version__}, and has {version}")


def _work(plugin_name: str, task: Task) -> Sequence[Any]:
    plugin: Any = distributed.get_worker().plugins[plugin_name]
    return task.work(plugin.datasets[task.source])
