"""Run the main job with the arfftools that this Python has installed, and check its scores.

It must run compiled; with --uncompiled, it must run as plain Python and say so once.
"""

import importlib.util
import json
import subprocess
import sys
import sysconfig
import tempfile
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

SPAM = Path(__file__).resolve().parents[1] / "sample_arff" / "spam.arff"
EXECUTABLE = Path(sysconfig.get_path("scripts")) / "arfftools"
# Test rows that J48 and IB1 get right: for seeds 42 to 46, then on the unreduced data.
CORRECT = [[1212, 1253], [1204, 1222], [1223, 1238], [1224, 1244], [1154, 1213], [1398, 1351]]


def sources_without_a_binary() -> list[str]:
    package = Path(importlib.util.find_spec("arfftools").origin).parent
    return [
        source.name
        for source in package.rglob("_*.py")
        if source.read_text("utf-8").startswith("# cython:")
        and not any(source.with_suffix(suffix).exists() for suffix in EXTENSION_SUFFIXES)
    ]


def main() -> None:
    uncompiled = sys.argv[1:] == ["--uncompiled"]
    missing = sources_without_a_binary()
    assert bool(missing) == uncompiled, f"the modules that are not compiled: {missing}"

    command = [EXECUTABLE, "rp", SPAM, "--dim", "20", "--runs", "5", "--json"]
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("without a C compiler") == (1 if uncompiled else 0), done.stderr

    report = json.loads(done.stdout)
    runs = [run["results"] for run in report["runs"]] + [report["full"]]
    correct = [[result["correct"] for result in results] for results in runs]
    assert correct == CORRECT, correct
    print(f"the main job gives the right scores on Python {sys.version.split()[0]}")


if __name__ == "__main__":
    main()
