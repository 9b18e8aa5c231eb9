"""Failure is loud, and loses nothing."""

import os
import signal
import subprocess
import sys
import time

import pytest
from support.datasets import blobs
from support.places import EXECUTABLE, IONOSPHERE, SPAM, needs_posix

import arfftools

HEADER = "@relation r\n@attribute x numeric\n@attribute y numeric\n@attribute c {a,b}\n@data\n"
MANY_ROWS = "1.25,2.5,a\n3.75,1.5,b\n" * 250_000  # several blocks


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["rp", "nowhere.arff", "--dim", 2], 1, "nowhere.arff: No such file"),
        (["rp", ".", "--dim", 2], 1, "error: .: "),
        (["rp", SPAM], 2, "--dim"),
        (["rp", SPAM, "--dim", 0], 2, "--dim must be"),
        (["rp", SPAM, "--dim", "two"], 2, "--dim"),
        (["rp", SPAM, "--dim", 10**9], 2, "past the limit"),
        (["rp", SPAM, "--dim", 2, "--runs", 2], 2, "--out-dir"),
        (["rp", SPAM, "--dim", 2, "--split", 50], 2, "need --runs"),
        (["rp", SPAM, "--dim", 2, "--matrix", "dense"], 2, "gaussian, sign, sparse"),
        (["pca", SPAM, "--dim", 2, "--variance", "9%"], 2, "not both"),
        (["pca", SPAM, "--class", "clas"], 2, "did you mean 'class'"),
        (["pca", SPAM, "--encoding", "rot13"], 2, "not a text encoding"),
        (["pca", SPAM, "--save", "out.arff"], 2, "same file"),
        (["pca", SPAM, "--save", "no/such/folder"], 1, "no/such/folder"),
        (["nominal", SPAM, "--attributes", "nope"], 2, "no attribute is named 'nope'"),
        (["remove", SPAM, "--attributes", "first-last"], 1, "no attribute is left"),
        (["remove", SPAM, "--attributes", 1, "--attributes", 2], 2, "once, with commas"),
        (["apply", SPAM, "--filter", "out.arff"], 2, "same file"),
        (["pca", SPAM, "--save", "folder/"], 2, "no name for a file"),
        (["convert", SPAM, "--decimals", -1], 2, "--decimals"),
    ],
    ids=lambda value: " ".join(map(str, value[:1] + value[2:])) if isinstance(value, list) else "",
)
def test_one_line_a_status_and_no_file(cli, arguments, status, words):
    done = cli.run(*arguments, "-o", "out.arff")
    assert done.returncode == status
    assert words in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr
    assert not list(cli.folder.iterdir())


def test_messages_of_evaluate(cli, saved):
    assert "is continuous" in cli.fails(
        "evaluate", saved(blobs(30, 3)), "--class", "first", "--classifier", "j48"
    )
    assert "67% or 0.67%" in cli.fails("evaluate", SPAM, "--split", 0.67, status=2)
    assert "`j48`" in cli.fails("evaluate", SPAM, "--classifier", "cart", status=2)
    assert "ibk:K" in cli.fails("evaluate", SPAM, "--classifier", "xyzzy", status=2)


def test_a_result_too_large_for_memory_is_refused(cli, saved):
    assert "would need 8.00 GB" in cli.fails("rp", saved(blobs(2, 2000)), "--dim", 500_000)


@needs_posix
def test_an_error_midway_fails_the_later_stages(cli, saved):
    saved(HEADER + MANY_ROWS + "1,a\n")
    done = cli.real.shell(
        "set +o pipefail; arfftools rp data.arff --dim 1 | arfftools convert | arfftools evaluate"
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert "line 500006" in done.stderr
    assert done.stderr.count("an earlier stage of the pipe failed") == 2


def test_weka_refuses_output_that_failed_midway(cli, saved, weka):
    done = cli.real.run("convert", saved(HEADER + MANY_ROWS + "1,a\n"))
    assert done.stdout.endswith("{arfftools failed}\n")
    with pytest.raises(Exception, match="index number expected"):
        weka.load(saved(done.stdout))


@needs_posix
def test_a_closed_pipe_ends_quietly(cli):
    done = cli.real.shell(f"arfftools standardize '{SPAM}' -q --save s.filter | head -1")
    assert (done.returncode, done.stderr) == (0, "")
    assert (cli.folder / "s.filter").exists()


@needs_posix
def test_a_full_disk_leaves_the_old_file(cli, saved):
    old = saved("old", "out.arff")
    done = cli.real.shell(f"ulimit -f 100; arfftools convert -q '{SPAM}' -o out.arff")
    assert done.returncode == 1
    assert done.stderr == "arfftools: error: out.arff: File too large\n"
    assert list(cli.folder.iterdir()) == [old]
    assert old.read_text() == "old"


@needs_posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_leaves_the_old_file(tmp_path, saved, name):
    old = saved("old", "out.arff")
    with subprocess.Popen(
        [EXECUTABLE, "convert", "-q", "-o", old],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write((HEADER + MANY_ROWS).encode())
        process.stdin.flush()
        deadline = time.monotonic() + 120
        while not any(file.stat().st_size for file in tmp_path.glob(".*.part")):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        process.send_signal(getattr(signal, name))
        # Only a command that dies of Ctrl-C stops the shell loop that it runs in.
        assert process.wait(60) == {"SIGINT": -2, "SIGTERM": 143, "SIGKILL": -9}[name]
        assert process.stderr.read() == b""
    assert old.read_text() == "old"
    assert name == "SIGKILL" or list(tmp_path.iterdir()) == [old]


@needs_posix
def test_ctrl_c_during_start_up_prints_nothing(tmp_path):
    (tmp_path / "typer.py").write_text("import os, time\nos.kill(os.getpid(), 2)\ntime.sleep(60)")
    done = subprocess.run(
        [EXECUTABLE, "--help"],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert (done.returncode, done.stderr) == (-signal.SIGINT, b"")


@needs_posix
def test_devices_pipes_and_links_as_output(cli, saved):
    expected = cli.ok("convert", IONOSPHERE).stdout
    saved("old", "real.arff").chmod(0o600)
    done = cli.real.shell(
        f"""go() {{ arfftools convert '{IONOSPHERE}' -o "$1"; }}
        go /dev/stdout | cat > piped
        echo first > appended; go /dev/stdout >> appended
        mkfifo fifo; cat fifo > drained & go fifo; wait; test -p fifo
        ln -s real.arff link.arff; go link.arff; test -L link.arff"""
    )
    assert done.returncode == 0, done.stderr
    for name in ("piped", "drained", "real.arff"):
        assert (cli.folder / name).read_text() == expected
    assert (cli.folder / "appended").read_text() == "first\n" + expected
    assert (cli.folder / "real.arff").stat().st_mode & 0o777 == 0o600


@needs_posix
def test_a_two_pass_filter_reads_dev_stdin_and_substituted_input(cli):
    expected = cli.ok("standardize", IONOSPHERE).stdout
    for line in ("arfftools standardize /dev/stdin < '{}'", "arfftools standardize <(cat '{}')"):
        assert cli.real.shell(line.format(IONOSPHERE)).stdout == expected


@needs_posix
def test_closed_standard_streams_do_no_harm(cli):
    assert cli.real.shell(f"arfftools pca '{IONOSPHERE}' -o out.arff <&- >&- 2>&-").returncode == 0
    assert len(arfftools.read(cli.folder / "out.arff")) == 351


def test_split_writes_both_files_or_neither(cli):
    cli.fails("split", IONOSPHERE, "--train-out", "a.arff", "--test-out", "no/b.arff")
    assert not list(cli.folder.iterdir())


def test_output_is_utf8_whatever_the_locale(cli, saved):
    path = saved("@relation é\n@attribute 'ü\x1b[2J' {日本}\n@data\n日本\n")
    environment = os.environ | {"PYTHONIOENCODING": "ascii", "LC_ALL": "C", "PYTHONUTF8": "0"}
    assert "日本" in cli.run("convert", path, env=environment).stdout
    report = cli.run("info", path, env=environment).stdout
    assert r"ü\x1b[2J" in report
    assert "\x1b" not in report


def test_a_hundred_thousand_attributes(cli, saved):
    names = "".join(
        f"@attribute 'word {n}' {'numeric' if n % 2 else '{0,1}'}\n" for n in range(100_000)
    )
    path = saved(f"@relation wide\n{names}@data\n{{5 1}}\n{{99998 1}}\n")
    cli.ok("remove", path, "--attributes", "1-3,word 77", "-o", "out.arff")
    assert arfftools.read(cli.folder / "out.arff").values.shape == (2, 99_996)


@pytest.mark.parametrize(
    "command", [["rp", "--dim", "2", "--runs", "1"], ["pca"], ["evaluate"]], ids=lambda c: c[0]
)
def test_heavy_libraries_load_only_where_they_are_used(tmp_path, command):
    arguments = [sys.executable, "-X", "importtime", "-m", "arfftools", *command, IONOSPHERE]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"scipy", "sklearn", "matplotlib", "rich", "pydantic", "numpy.ma"}


@pytest.mark.parametrize(
    "line",
    [
        "evaluate w.csv --positive z",
        "balance w.csv --method smote --percent 50 --label z",
        "rows w.csv --where class=z",
        "weka ZeroR -t w.csv -no-cv -threshold-file t.csv -threshold-label z",
    ],
)
def test_a_mistyped_label_gets_one_message(cli, line):
    (cli.folder / "w.csv").write_text("a,class\n" + "1,x\n2,y\n" * 4)
    done = cli.run(*line.split())
    assert done.returncode == 2
    assert done.stderr.endswith(" has no label 'z'; its labels are 'x', 'y'\n")
