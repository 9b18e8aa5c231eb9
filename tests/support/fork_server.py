"""Runs the executable's entry point in forks of one process that has imported everything.

Importing is most of what a small command costs, and the tests run hundreds. `fork_client.py`
stands in for the executable: a fork takes over its arguments, folder, environment and streams.
"""

import atexit
import contextlib
import gc
import importlib
import marshal
import os
import pkgutil
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from pathlib import Path

LIBRARIES = (
    "filelock",
    "fontTools.subset",  # for the fonts in a PDF
    "jinja2",
    "matplotlib.backends.backend_agg",
    "matplotlib.backends.backend_pdf",
    "matplotlib.backends.backend_svg",
    "pandas",  # pyarrow looks for it
    "pyarrow.compute",
    "pyarrow.csv",
    "pyarrow.parquet",
    "scipy.fft",
    "scipy.stats",
    "sklearn.linear_model",
    "sklearn.svm",
)
NOT_PRELOADED = ("cluster",)  # Dask is slow to import, and two tests use it


@contextlib.contextmanager
def serving(*, preloaded):
    """Gives a folder whose `arfftools` does what the real one does.

    Unless `preloaded`, a fork has the libraries, but of our own modules only those that every start
    of the executable imports.
    """
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        client = Path(folder, "arfftools")
        source = Path(__file__).with_name("fork_client.py").read_text("utf-8")
        client.write_text(f"#!{os.path.realpath(sys.executable)} -IS\n{source}", "utf-8")
        client.chmod(0o700)
        listener.bind(f"{client}.socket")
        listener.listen()
        command = [sys.executable, "-P", __file__, *["--preload"] * preloaded]
        with subprocess.Popen(command, stdin=listener, process_group=0) as server:
            listener.close()  # so that clients fail at once if the server does
            try:
                yield Path(folder)
            finally:
                os.killpg(server.pid, signal.SIGKILL)  # with any fork that a failed test left


def our_modules():
    import arfftools

    return [module.name for module in pkgutil.walk_packages(arfftools.__path__, "arfftools.")]


def preload(names):
    for name in names:
        if not name.endswith(NOT_PRELOADED):
            with contextlib.suppress(ImportError):  # a command that needs it will say so
                importlib.import_module(name)


def serve():
    listener, waiting, tests = socket.socket(fileno=os.dup(0)), {}, os.getppid()

    def report_statuses():
        for pid in list(waiting):
            has_ended, status = os.waitpid(pid, os.WNOHANG)
            if has_ended:
                with waiting.pop(pid) as client, contextlib.suppress(OSError):
                    client.sendall(b"%d" % os.waitstatus_to_exitcode(status))

    signal.signal(signal.SIGCHLD, lambda *_: None)  # only to wake `select`
    woken, waker = socket.socketpair()
    waker.setblocking(False)
    signal.set_wakeup_fd(waker.fileno())
    while os.getppid() == tests:
        ready, _, _ = select.select([listener, woken], [], [], 1)
        if woken in ready:
            woken.recv(4096)
            report_statuses()
        if listener in ready:
            client, _ = listener.accept()
            if pid := os.fork():
                waiting[pid] = client
                continue
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            for other in (listener, woken, waker, *waiting.values()):
                other.close()
            take_over(client)
            os._exit(run_to_the_end())


def take_over(client):
    _, streams, _, _ = socket.recv_fds(client, 1, 3)
    with client, client.makefile("rb") as request:
        sys.argv, folder, environment = marshal.loads(request.read())
    os.chdir(folder)
    os.environ.clear()
    os.environb.update(environment)
    tempfile.tempdir = None
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin = sys.__stdin__ = open(0, closefd=False)  # noqa: SIM115
    sys.stdout = sys.__stdout__ = open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = sys.__stderr__ = open(2, "w", 1, errors="backslashreplace", closefd=False)  # noqa: SIM115


def run_to_the_end():
    """The status. Ends as Python does, but without the slow taking apart of every module."""
    from arfftools.__main__ import main

    status = 1
    try:
        main()
    except SystemExit as end:
        status = end.code or 0
    except BaseException:
        traceback.print_exc()
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    return status


if __name__ == "__main__":
    gc.disable()  # as the executable does until it has imported its command
    importlib.import_module("arfftools.cli.app")
    preload(LIBRARIES)
    if "--preload" in sys.argv:
        preload(our_modules())
    gc.freeze()
    serve()
