"""What a study does when its folder or its workers fail it."""

import subprocess
import time
from contextlib import contextmanager

from support.places import EXECUTABLE, IONOSPHERE, SPAM, needs_posix


@contextmanager
def long_study(cli, jobs):
    """A study in `out` that has some trials, and far more to go."""
    options = ["--dims", "2", "--repeats", "2000", "--out-dir", "out", "--jobs", str(jobs), "-q"]
    trials = cli.folder / "out" / "trials.csv"
    with subprocess.Popen(
        [EXECUTABLE, "study", IONOSPHERE, *options],
        cwd=cli.folder,
        stderr=subprocess.PIPE,
        text=True,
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
