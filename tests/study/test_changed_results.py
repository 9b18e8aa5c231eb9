"""An older folder's trials are run again if their results have changed since, and only then."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from support.datasets import blobs
from support.trials import table, untimed

import arfftools
from arfftools import DataError, StudySettings, compare, run_study

STALE = "-7"  # no run gives this score
ONCE = {"split": "67%", "repeats": 1, "jobs": 1}


def age(folder, noun, version, column):
    """Make the folder one of an older version, with a score in each trial that shows its age."""
    manifest = json.loads((folder / f"{noun}.json").read_text())
    (folder / f"{noun}.json").write_text(json.dumps(manifest | {"version": version}))
    rows = [row | {column: STALE} for row in table(folder / "trials.csv")]
    header = [name for name in rows[0] if name not in ("version", "tuned_by")]
    with open(folder / "trials.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, header, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)


def with_first_column(values):
    data = blobs(40, 3)
    return replace(data, values=np.column_stack([values, data.values[:, 1:]]))


PLAIN = blobs(40, 3)
GAPS = with_first_column(np.where(np.arange(40) % 5, PLAIN.values[:, 0], np.nan))
TINY = with_first_column(PLAIN.values[:, 0] * 1e-9)
ROUNDED = with_first_column([0.3, 0.1 + 0.2] * 20)


@pytest.mark.parametrize(
    ("data", "metric", "changed", "unchanged"),
    [
        (PLAIN, "auc", ["smo", "svm"], ["nb"]),
        (PLAIN, "percent", ["shuffle | nb", "lda | nb"], ["smo", "j48", "ib1", "ibk:{1,3}"]),
        (PLAIN, "percent", ["rows --where x1>-9 | nb"], ["rows --complete | nb", "pca | nb"]),
        (PLAIN, "kappa", ["ibk:{1,3}"], ["ibk:1", "dct --dim 2 | nb"]),
        (GAPS, "percent", ["dct --dim 2 | nb"], ["j48"]),
        (TINY, "percent", ["j48", "ib1"], ["ibk:1"]),
        (ROUNDED, "percent", ["standardize | nb", "pca | nb"], ["nb"]),
    ],
)
def test_a_comparison_runs_again_what_has_changed(tmp_path, data, metric, changed, unchanged):
    def means(recipes):
        cells = compare({"d": data}, recipes, metric=metric, out_dir=tmp_path, **ONCE).cells
        return [cell.mean for cell in cells]

    right = means(changed + unchanged)[: len(changed)]
    age(tmp_path, "comparison", 2, "score")
    assert means(unchanged) == [float(STALE)] * len(unchanged)
    # The folder is of the present version by now, and still knows the age of each trial.
    assert means(changed) == right
    assert len(table(tmp_path / "trials.csv")) == len(changed + unchanged)


def test_a_study_runs_again_what_has_changed(tmp_path):
    settings = StudySettings(dims=[1], methods=["pca", "lda"], classifiers=["nb", "smo"], repeats=1)
    right = run_study(PLAIN, settings, out_dir=tmp_path, jobs=1).trials
    age(tmp_path, "study", 3, "correct")
    trials = run_study(PLAIN, settings, out_dir=tmp_path, jobs=1).trials
    kept = {(trial.method, trial.classifier) for trial in trials if trial.correct == float(STALE)}
    assert kept == {("full", "nb"), ("pca", "nb")}
    assert all(trial in untimed(right) for trial in untimed(trials) if trial.version == 4)


def test_trials_on_data_that_is_now_read_otherwise_are_run_again(tmp_path):
    """As when a key has become an id. Data with other rows is still refused."""
    settings = StudySettings(dims=[1], methods=["pca"], classifiers=["nb"], repeats=1)
    runs = {
        ("study", 3, "correct"): lambda data, folder: [
            trial.correct for trial in run_study(data, settings, out_dir=folder, jobs=1).trials
        ],
        ("comparison", 2, "score"): lambda data, folder: [
            cell.mean for cell in compare({"d": data}, "nb", out_dir=folder, **ONCE).cells
        ],
    }
    for (noun, version, column), run in runs.items():
        run(PLAIN, tmp_path / noun)
        age(tmp_path / noun, noun, version, column)
        with pytest.raises(DataError, match="other data"):
            run(PLAIN.take(slice(30)), tmp_path / noun)
        assert run(PLAIN.with_ids("x1"), tmp_path / noun) == run(PLAIN.with_ids("x1"), None)


def test_another_metric_tunes_a_studys_braces_anew(tmp_path, caplog):
    caplog.set_level("INFO", "arfftools")
    settings = StudySettings(dims=[1], methods=["pca"], classifiers=["nb", "ibk:{1,9}"], repeats=1)
    run_study(PLAIN, settings, out_dir=tmp_path, jobs=1)
    by_area = replace(settings, metric="auc")
    resumed = run_study(PLAIN, by_area, out_dir=tmp_path, jobs=1)
    assert "2 trials to run, resuming after 2" in caplog.text
    recipe = "pca --dim 1 | ibk:{1,9} | choose --metric auc"
    assert resumed.trials[-1].auc == arfftools.evaluate(PLAIN, recipes=recipe).results[0].auc
