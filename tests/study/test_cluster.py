"""A real Dask scheduler and two workers, on loopback."""

import csv
import json
import os
import shutil
import socket
import subprocess
import sys
import time
import warnings

import pytest
from support.places import EXECUTABLE, IONOSPHERE
from support.trials import untimed

import arfftools
from arfftools.study.comparison import compare

pytestmark = pytest.mark.skipif(
    os.name == "nt" and "WINEPREFIX" in os.environ, reason="Dask hangs on Wine's sockets"
)
OPTIONS = ["--dims", "2,5,10", "--repeats", "8", "--out-dir", "out"]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    # Or each process samples its own stacks a hundred times a second.
    monkeypatch.setenv("DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED", "False")
    processes = []

    def start(name, *arguments):
        (tmp_path / name).mkdir()  # each in a folder of its own: nothing relies on a shared disk
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *local]
        processes.append(subprocess.Popen(command, cwd=tmp_path / name, stderr=subprocess.DEVNULL))

    try:
        card = tmp_path / "scheduler.json"
        start("scheduler", "scheduler", "--port", "0", "--scheduler-file", card)
        wait_for(lambda: card.exists() and card.read_text().endswith("}"))
        address = json.loads(card.read_text())["address"]
        for name in ("first", "second"):
            start(name, "worker", address, "--no-nanny", "--nthreads", "1")
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_scores_equal_a_local_runs_also_when_a_worker_dies(cli, cluster, monkeypatch):
    address, workers = cluster
    settings = arfftools.StudySettings(dims=(2, 5, 10), repeats=8)
    data = arfftools.read(IONOSPHERE)
    local = untimed(arfftools.run_study(data, settings, jobs=1).trials)
    remote = arfftools.run_study(data, settings, scheduler=address)
    assert untimed(remote.trials) == local
    both = {"all": data, "some": data.take(slice(100))}
    compared = compare(both, ["j48", "nb"], repeats=1, scheduler=address)
    assert compared.cells == compare(both, ["j48", "nb"], repeats=1, jobs=1).cells

    # Each process looks in its own folder first, so this is the version that the scheduler has.
    other = cli.folder / "scheduler" / "arfftools-0.1.dist-info"
    other.mkdir()
    (other / "METADATA").write_text("Name: arfftools\nVersion: 0.1\n")
    with pytest.raises(
        arfftools.ArffToolsError, match=r"the scheduler needs arfftools .* has 0\.1"
    ):
        arfftools.run_study(data, settings, scheduler=address)
    shutil.rmtree(other)
    with monkeypatch.context() as patch, warnings.catch_warnings(action="ignore"):
        patch.setattr("distributed.versions.get_system_info", lambda: {"python": "3.99.0.final.0"})
        with pytest.raises(arfftools.ArffToolsError, match=r"the scheduler needs Python 3\.99, as"):
            arfftools.run_study(data, settings, scheduler=address)

    trials = cli.folder / "out" / "trials.csv"
    command = [EXECUTABLE, "study", IONOSPHERE, *OPTIONS, "--scheduler", address]
    with subprocess.Popen(command, cwd=cli.folder, stdout=subprocess.DEVNULL) as study:
        wait_for(lambda: trials.exists() and trials.read_bytes().count(b"\n") > 30)
        workers[0].kill()
        assert trials.read_bytes().count(b"\n") < len(local)
        assert study.wait(240) == 0
    with open(trials, newline="") as file:
        assert [float(row["correct"]) for row in csv.DictReader(file)] == [
            t.correct for t in remote.trials
        ]


def test_an_unreachable_scheduler_gets_a_message(cli):
    pytest.importorskip("distributed")
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, but not listening
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert "no Dask scheduler answers" in cli.fails("study", IONOSPHERE, "--scheduler", address)
    assert not list(cli.folder.iterdir())


def test_a_missing_extra_gets_a_message(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "arfftools.study.running.cluster", raising=False)
    with pytest.raises(arfftools.ArffToolsError, match=r"\[cluster\]"):
        arfftools.run_study(arfftools.read(IONOSPHERE), scheduler="unused")
