import contextlib
import gc
import json
import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings
from support import fork_server
from support import weka as real_weka
from support.places import EXECUTABLE, SCRIPTS, SPAM

import arfftools

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Keeps the garbage collector from walking the libraries and the tests again and again."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


class Terminal:
    """The command, in a scratch folder. `real` starts the executable itself, and not a fork.

    Use that for whatever depends on how a process starts or ends: limits, signals, closed streams.
    """

    def __init__(self, folder, scripts=SCRIPTS):
        self.folder = folder
        self._scripts = scripts

    @property
    def real(self):
        return Terminal(self.folder)

    def run(self, *arguments, stdin="", **options):
        is_real = options or self._scripts == SCRIPTS  # such as `env`, which a fork gets too late
        command = [EXECUTABLE if is_real else self._scripts / "arfftools", *map(str, arguments)]
        return self._run(command, input=stdin, **options)

    def ok(self, *arguments, stdin=""):
        done = self.run(*arguments, stdin=stdin)
        assert done.returncode == 0, done.stderr
        return done

    def json(self, *arguments, stdin=""):
        return json.loads(self.ok(*arguments, "--json", stdin=stdin).stdout)

    def fails(self, *arguments, stdin="", status=1):
        """The one line of the failure."""
        done = self.run(*arguments, "-q", stdin=stdin)
        assert done.returncode == status, done.stderr
        (line,) = done.stderr.splitlines()
        assert line.startswith("arfftools: error: ")
        return line

    def shell(self, line):
        if os.name != "posix":
            pytest.skip("needs a POSIX shell")
        scripts = SCRIPTS if "ulimit" in line else self._scripts  # a fork would escape the limit
        path = {"PATH": f"{scripts}:{SCRIPTS}:{os.environ['PATH']}"}
        return self._run(["bash", "-o", "pipefail", "-ec", line], env=os.environ | path, input="")

    def _run(self, command, **options):
        return subprocess.run(
            command, cwd=self.folder, capture_output=True, encoding="utf-8", timeout=300, **options
        )


def quick_scripts(*, preloaded):
    """The folder of a quick `arfftools`. Only on Linux is it safe to fork with these libraries."""
    if sys.platform != "linux" or os.environ.get("ARFFTOOLS_NO_FORK"):
        return contextlib.nullcontext(SCRIPTS)
    return fork_server.serving(preloaded=preloaded)


@pytest.fixture(scope="session")
def scripts():
    with quick_scripts(preloaded=True) as folder:
        yield folder


@pytest.fixture
def cli(tmp_path, scripts):
    return Terminal(tmp_path, scripts)


@pytest.fixture
def cold_cli(tmp_path):
    """Like `cli`, but each command must import our modules for itself, as in a real start."""
    with quick_scripts(preloaded=False) as folder:
        yield Terminal(tmp_path, folder)


@pytest.fixture
def weka():
    return real_weka.version(old=False)


@pytest.fixture
def old_weka():
    return real_weka.version(old=True)


@pytest.fixture
def saved(tmp_path):
    """Puts text, bytes or a Dataset in a file, and gives its path."""

    def save(contents, name="data.arff"):
        path = tmp_path / name
        if isinstance(contents, arfftools.Dataset):
            arfftools.write(contents, path)
        else:
            path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    return save


@pytest.fixture(scope="session")
def spam():
    """Spambase with a nominal class, read-only so that any change to it is caught."""
    data = arfftools.Nominal().fit_transform(arfftools.read(SPAM))
    data.values.flags.writeable = data.weights.flags.writeable = False
    return data
