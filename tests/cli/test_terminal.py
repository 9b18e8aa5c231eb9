"""Help, completion, and behaviour at a terminal."""

import contextlib
import inspect
import os
import subprocess
import time

import pytest
from support.places import EXECUTABLE, SPAM, needs_posix

import arfftools
from arfftools.cli import catalogue
from arfftools.cli.catalogue import command_names
from arfftools.recipes.table import CLASSIFIERS, META


@contextlib.contextmanager
def terminal():
    """A pseudo-terminal, and a function that gives all that was shown on it."""
    screen, device = os.openpty()

    def shown():
        os.close(device)
        text = b""
        with contextlib.suppress(OSError):
            while chunk := os.read(screen, 4096):
                text += chunk
        return text.decode()

    yield device, shown
    os.close(screen)


def test_version(cli):
    assert cli.ok("--version").stdout == f"arfftools {arfftools.__version__}\n"


def test_an_unknown_command_gets_one_line(cli):
    assert "pcaa" in cli.fails("pcaa", status=2)


@pytest.mark.parametrize("name", sorted(set(command_names()) - {*CLASSIFIERS, *META}))
def test_help_has_an_example_states_the_memory_and_fits(cli, name):
    text = cli.ok(name, "--help").stdout
    assert f"arfftools {name} " in text.partition("Example")[2]
    assert "memory" in " ".join(text.split())
    assert max(map(len, text.splitlines())) <= 80


def test_wide_reports_fit_in_80_columns(cli):
    classifiers = ("--classifier", "j48,ib1,nb,knn:3,ibk:2")
    report = cli.ok("rp", SPAM, "--dim", 2, "--runs", 1, *classifiers).stdout
    assert "ibk:2 %" in report
    assert max(map(len, report.splitlines())) <= 80


@pytest.mark.parametrize(("typed", "offered"), [("eva", "evaluate"), ("rp --ma", "--matrix")])
def test_completion(cli, typed, offered):
    variables = {
        "_ARFFTOOLS_COMPLETE": "complete_bash",
        "COMP_WORDS": f"arfftools {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    assert cli.run(env=os.environ | variables).stdout.split() == [offered]


@needs_posix
def test_no_input_at_a_terminal_shows_usage():
    with terminal() as (device, _):
        done = subprocess.run(
            [EXECUTABLE, "pca"], stdin=device, capture_output=True, text=True, timeout=60
        )
    assert done.returncode == 2
    assert "Usage: arfftools pca" in done.stderr


@needs_posix
@pytest.mark.parametrize("quiet", [[], ["-q"]])
def test_long_work_shows_a_bar_unless_quiet(quiet, tmp_path):
    long_file = tmp_path / "long.arff"
    arfftools.write(arfftools.Dataset.concatenate([arfftools.read(SPAM)] * 50), long_file)
    with terminal() as (device, shown):
        pipes = {"stdout": subprocess.PIPE, "stderr": device, "env": os.environ | {"TERM": "xterm"}}
        with subprocess.Popen([EXECUTABLE, "convert", long_file, *quiet], **pipes) as process:
            process.stdout.read(1)
            time.sleep(3)  # the full pipe holds it up
            process.stdout.read()
        assert ("reading" in shown()) == (not quiet)


def test_the_overview_gives_each_command_its_whole_summary_under_a_heading(cli):
    text = cli.ok("--help").stdout
    assert max(map(len, text.splitlines())) <= 80
    for name in command_names():
        summary = " ".join(inspect.getdoc(catalogue.command(name)).split()).partition(". ")[0]
        assert f" {name} {summary}" in " ".join(text.split())


@pytest.mark.parametrize("command", ["info", "jl", "rank", "variance"])
def test_a_plots_extension_is_checked_before_the_data_is_read(cli, command):
    assert ".png, .pdf" in cli.fails(command, "nowhere.arff", "--plot", "plot.gif", status=2)


@needs_posix
@pytest.mark.parametrize("no_color", ["", "1"])
def test_an_error_is_coloured_at_a_terminal(no_color):
    variables = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
    with terminal() as (device, shown):
        subprocess.run([EXECUTABLE, "pcaa"], stderr=device, env=variables, check=False)
        assert ("\x1b[1;31m" in shown()) == (not no_color)
