"""What a study does when its folder or its workers fail it."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.places import EXECUTABLE, IONOSPHERE, SPAM, needs_posix


def heed_interrupts():
    """A shell's background job ignores them, and so would the processes that it starts."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def long_study(cli, jobs, is_quiet=True):
    """A study in `out` that has some trials, and far more to go."""
    options = ["--dims", "2", "--repeats", "300", "--out-dir", "out", "--jobs", str(jobs)]
    if is_quiet:
        options.append("-q")
    trials = cli.folder / "out" / "trials.csv"
    with subprocess.Popen(
        [EXECUTABLE, "study", IONOSPHERE, *options],
        cwd=cli.folder,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=heed_interrupts if os.name == "posix" else None,
    ) as process:
        try:
            while not trials.exists() or trials.read_bytes().count(b"\n") < 5:
                assert process.poll() is None
                time.sleep(0.01)
            yield process
        finally:
            process.kill()


def test_a_folder_in_use_is_refused_until_its_holder_dies(cli):
    other = ("study", SPAM, "--out-dir", "out")
    with long_study(cli, jobs=1):
        assert "another run is using this folder" in cli.fails(*other)
    assert "other data" in cli.fails(*other)


@needs_posix
def test_a_failed_write_names_its_file(cli):
    done = cli.shell(f"ulimit -f 4; arfftools study '{IONOSPHERE}' --jobs 1 --out-dir out -q")
    assert done.returncode == 1
    assert done.stderr == "arfftools: error: out/trials.csv: File too large\n"


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
def test_a_killed_worker_gets_one_line(cli):
    with long_study(cli, jobs=2) as study:
        lists = Path(f"/proc/{study.pid}/task").glob("*/children")
        workers = [child for path in lists for child in path.read_text().split()]
        os.kill(int(workers[0]), signal.SIGKILL)
        (line,) = study.communicate(timeout=60)[1].splitlines()
    assert study.returncode == 1
    assert "a worker process was killed" in line


@needs_posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_study_takes_its_workers_along_in_silence(cli, number):
    with long_study(cli, jobs=2) as study:
        study.send_signal(number)
        assert study.communicate(timeout=60)[1].strip() == ""  # a worker would hold it open
    assert study.returncode in (-number, 128 + number)  # a shell shows both as the second


def test_libraries_that_load_late_keep_to_one_thread_too():
    program = f"""
import arfftools, threadpoolctl
def fit(self, *arguments, fit=arfftools.SVM.fit_resolved, **options):
    fit(self, *arguments, **options)
    print(*(p["num_threads"] for p in threadpoolctl.threadpool_info() if p["user_api"] == "blas"))
arfftools.SVM.fit_resolved = fit
for classifier in ("j48", "svm"):
    settings = arfftools.StudySettings(dims=[2], classifiers=[classifier], runs=1, repeats=1)
    arfftools.run_study(arfftools.read({str(IONOSPHERE)!r}), settings, jobs=1)
"""
    several = os.environ | {"OPENBLAS_NUM_THREADS": "2", "OMP_NUM_THREADS": "2"}
    printed = subprocess.check_output([sys.executable, "-c", program], env=several, text=True)
    assert set(printed.split()) == {"1"}


@needs_posix
def test_an_interrupted_study_says_how_to_resume(cli):
    with long_study(cli, jobs=1, is_quiet=False) as study:
        study.send_signal(signal.SIGINT)
        said = study.communicate(timeout=60)[1]
    assert said.strip().endswith("trials are in out; run the same command again to resume")
