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
WEKA_JARS = str(Path(importlib.util.find_spec("weka").origin).parent / "lib" / "*")

OURS = shlex.quote(str(Path(sysconfig.get_path("scripts"), "arfftools")))
WEKA = f"java -cp {shlex.quote(WEKA_JARS)}"
PYTHON = shlex.quote(sys.executable)
PEER, INNER = (f"{PYTHON} {shlex.quote(str(HERE / name))}" for name in ("peer.py", "inner.py"))
_TIMED_OUT = 124


class Measure(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process
    output: str
    is_finished: bool = True

    def __str__(self):
        if not self.is_finished:
            return f"not done in {self.seconds:.0f} s"
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def run(line, folder, *, patience=3600, is_inner=False):
    """One shell line. With `is_inner`, the seconds are the first thing that it prints."""
    # GNU time, because a child that Python starts inherits Python's own peak memory.
    wrapped = ["timeout", str(patience), "time", "-f%M", "-o", "memory", "bash", "-ec", line]
    started = time.perf_counter()
    done = subprocess.run(wrapped, cwd=folder, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    if done.returncode == _TIMED_OUT:
        return Measure(seconds, 0, "", is_finished=False)
    if done.returncode:
        sys.exit(f"failed: {line}\n{done.stderr}")
    megabytes = int(Path(folder, "memory").read_text()) * 1024 / 1e6
    return Measure(float(done.stdout.split()[0]) if is_inner else seconds, megabytes, done.stdout)


def in_turn(lines, folder, rounds, **options):
    """The median of each line, run in turn so that a noisy minute is shared out."""
    runs = [[] for _ in lines]
    for _ in range(rounds):
        for line, found in zip(lines, runs, strict=True):
            if not found or found[-1].is_finished:
                found.append(run(line, folder, **options))
    return [
        found[-1]._replace(
            seconds=statistics.median(measure.seconds for measure in found),
            megabytes=max(measure.megabytes for measure in found),
        )
        for found in runs
    ]


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names):
    print()
    print_row(*names)
    print_row(*["---"] * len(names))
