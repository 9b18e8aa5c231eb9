"""Running whole processes, and taking their time and peak memory. Needs GNU time."""

import importlib.util
import shlex
import statistics
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
PACKAGE = Path(importlib.util.find_spec("arfftools").origin).parent
WEKA_JARS = str(Path(importlib.util.find_spec("weka").origin).parent / "lib" / "*")

OURS = shlex.quote(str(Path(sysconfig.get_path("scripts"), "arfftools")))
WEKA = f"java -cp {shlex.quote(WEKA_JARS)}"
PYTHON = shlex.quote(sys.executable)
FILTERS = f"{WEKA} weka.filters.unsupervised.attribute"
J48 = f"{WEKA} weka.classifiers.trees.J48 -v -o"
IBK = f"{WEKA} weka.classifiers.lazy.IBk -v -o"
EMPTY_COMMAND = f"{PYTHON} -c 'import numpy, typer; typer.run(lambda: None)'"
SKLEARN = "liac-arff and scikit-learn"
_TIMED_OUT = 124


def script(name):
    """Give the start of a command line that runs a script of this folder."""
    return f"{PYTHON} {shlex.quote(str(HERE / name))}"


PEER = script("peer.py")
FAST_PEER = script("fast_peer.py")
WIDE_PEER = script("wide_peer.py")
INNER = script("inner.py")


class Command(NamedTuple):
    line: str  # for bash
    rounds: int = 1
    patience: float = 120  # seconds, after which it is stopped
    is_inner: bool = False  # the seconds are the first thing that it prints


class Measure(NamedTuple):
    seconds: float
    megabytes: float = 0  # of the largest process
    output: str = ""
    is_finished: bool = True
    failure: str = ""

    def __str__(self):
        if self.failure:
            return f"**failed:** {self.failure}"
        if not self.is_finished:
            return f"not done in {self.seconds:.0f} s"
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def run(command, folder):
    # GNU time, because a child that Python starts inherits Python's own peak memory.
    timed = ["timeout", str(command.patience), "time", "-f%M", "-o", "memory"]
    started = time.perf_counter()
    done = subprocess.run(
        [*timed, "bash", "-eo", "pipefail", "-c", command.line],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    seconds = time.perf_counter() - started
    if done.returncode == _TIMED_OUT:
        return Measure(seconds, is_finished=False)
    # Weka's command line exits 0 on most errors.
    if done.returncode or "Weka exception" in done.stderr:
        print(f"failed: {command.line}\n{done.stderr[:2000]}", file=sys.stderr)
        last_words = done.stderr.strip().rpartition("\n")[2][:80]
        return Measure(seconds, is_finished=False, failure=f"{done.returncode}, {last_words}")
    megabytes = int(Path(folder, "memory").read_text()) * 1024 / 1e6
    seconds = float(done.stdout.split()[0]) if command.is_inner else seconds
    return Measure(seconds, megabytes, done.stdout)


def in_turn(commands, folder):
    """The median of each command, run in turn so that a noisy minute is shared out."""
    runs = [[] for _ in commands]
    outputs = [set() for _ in commands]
    for done in range(max(command.rounds for command in commands)):
        for command, found, written in zip(commands, runs, outputs, strict=True):
            if not found or (done < command.rounds and found[-1].is_finished):
                # Every round writes new files, as the first does: replacing one waits for the disk.
                for path in written:
                    path.unlink(missing_ok=True)
                before = set(folder.iterdir())
                found.append(run(command, folder))
                written |= {path for path in set(folder.iterdir()) - before if path.is_file()}
    return [_median(found) if found[-1].is_finished else found[-1] for found in runs]


def _median(measures):
    return measures[-1]._replace(
        seconds=statistics.median(measure.seconds for measure in measures),
        megabytes=max(measure.megabytes for measure in measures),
    )
