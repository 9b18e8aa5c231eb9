"""What evaluate prints, draws and writes besides its figures."""

import os
import signal
import subprocess
import time

import numpy as np
import pytest
from sklearn.metrics import f1_score
from support import weka as real
from support.datasets import blobs
from support.places import EXECUTABLE, IONOSPHERE, SPAM, needs_posix

import arfftools
from arfftools import Dataset
from arfftools.reports.plots import canvas
from arfftools.reports.plots.roc import roc_plot


def test_the_table_fits_and_details_add_wekas_summary(cli):
    plain = cli.ok("evaluate", SPAM, "--recipe", "standardize | pca --dim 2", "--folds", 2).stdout
    assert max(map(len, plain.splitlines())) <= 80
    assert "weighted by class size" in plain
    assert "Mean absolute error" not in plain
    full = cli.ok(
        "evaluate", real.example("iris"), "--classifier", "j48", "--folds", 10, "--details"
    )
    for line in ("Relative absolute error 7.8705 %", "0.960 0.960 0.960 0.968 0.924 0.940 0.020"):
        assert line in " ".join(full.stdout.split())


def test_macro_f_counts_a_class_that_is_never_predicted():
    evaluation = arfftools.evaluate(blobs(90, 2), "zeror", folds=3)
    (result,) = evaluation.results
    expected = f1_score(evaluation.actual, result.predicted, average="macro", zero_division=0)
    assert result.macro_f == pytest.approx(expected)


def test_a_continuous_class_is_scored(cli):
    report = cli.json("evaluate", real.example("cpu"), "--folds", 10)
    assert [result["recipe"] for result in report["results"]] == ["linear", "ibk:1"]
    assert round(report["results"][0]["correlation"], 4) == 0.9012
    shown = cli.ok(
        "evaluate", real.example("cpu"), "--recipe", "pca --dim 3 | linear", "--show-model"
    )
    assert "* PC1 +" in shown.stdout
    assert "correlation" in shown.stdout


def test_whole_numbers_are_labels_unless_they_are_called_amounts(cli, saved):
    path = saved(Dataset.from_arrays(np.column_stack([np.arange(0.5, 30), np.arange(30) // 10])))
    done = cli.ok("evaluate", path, "--class", "last")
    assert "3 whole numbers are taken as labels" in " ".join(done.stdout.split())
    assert "kappa" in done.stdout
    assert cli.json("evaluate", path, "--regression")["labels"] == []


def test_the_tree_for_graphviz_keeps_names_as_text(cli, saved):
    data = Dataset.from_arrays(np.arange(8.0)[:, None], ["\\N"] * 4 + ["b"] * 4, names=['a"]'])
    cli.ok("evaluate", saved(data), "--tree-dot", "tree.dot")
    assert (cli.folder / "tree.dot").read_text().splitlines()[1:5] == [
        r'N0 [label="a\"]"]',
        'N0 -> N1 [label="<= 3"]',
        'N0 -> N2 [label="> 3"]',
        r'N1 [label="\\N (4.0)" shape=box style=filled]',
    ]


def test_the_roc_curve_encloses_its_area():
    evaluation = arfftools.evaluate(arfftools.read(IONOSPHERE), "nb")
    (axes,) = roc_plot(evaluation).axes
    across, up = axes.lines[0].get_data()
    assert np.trapezoid(up, across) == pytest.approx(evaluation.results[0].per_class[0].auc)


def test_plots_ignore_a_notebooks_backend_and_the_users_style(cli):
    (cli.folder / "matplotlibrc").write_text("axes.formatter.use_mathtext: True\n")
    notebook = os.environ | {"MPLBACKEND": "matplotlib_inline_absent"}
    done = cli.run("evaluate", IONOSPHERE, "--roc", "roc.svg", env=notebook)
    assert (done.returncode, done.stderr) == (0, "")
    picture = (cli.folder / "roc.svg").read_text("utf-8")
    assert ">0.2<" in picture
    assert "mathdefault" not in picture


def test_letters_that_the_font_lacks_draw_one_warning():
    data = arfftools.Relabel({"a": "猫", "b": "犬"}).fit_transform(blobs(30, 2))
    with pytest.warns(arfftools.DataWarning, match="show as boxes") as said:
        canvas.render(roc_plot(arfftools.evaluate(data, "nb")), "png")
    assert len(said) == 1


def test_folds_on_threads_give_the_same(spam, monkeypatch):
    together = arfftools.evaluate(spam, "standardize | j48", folds=3).results[0]
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    alone = arfftools.evaluate(spam, "standardize | j48", folds=3).results[0]
    np.testing.assert_array_equal(together.probabilities, alone.probabilities)


@needs_posix
@pytest.mark.parametrize("folds", [[], ["--folds", "2"]], ids=["split", "folds"])
def test_a_long_svm_can_be_stopped(saved, folds):
    noise = blobs(5000, 5)  # on more rows, a quicker solver takes over
    command = [EXECUTABLE, "evaluate", saved(noise), "--classifier", "svm --cost 1e8", *folds]
    with subprocess.Popen(command) as process:
        while "libsvm" not in open_libraries(process):
            time.sleep(0.1)
        time.sleep(1)
        process.send_signal(signal.SIGTERM)
        try:
            assert process.wait(20) == 128 + signal.SIGTERM
        finally:
            process.kill()


def open_libraries(process):
    assert process.poll() is None
    if not os.path.exists("/proc/self/maps"):
        time.sleep(5)
        return "libsvm"
    with open(f"/proc/{process.pid}/maps") as maps:
        return maps.read()
