import json
import math
import re
import subprocess
import time
from dataclasses import replace

import numpy as np
import pytest
from support.datasets import blobs
from support.places import EXECUTABLE, IONOSPHERE, ROOT
from support.trials import table, untimed

import arfftools
from arfftools import DataError, StudySettings, run_study
from arfftools.scoring.splits import split_rows
from arfftools.study.methods import METHODS

OWN = "own=normalize | select --by gainratio --dim {dim}"
SMALL = StudySettings(dims=(2, 5), runs=2, repeats=3)


@pytest.fixture(scope="module")
def ionosphere():
    return arfftools.read(IONOSPHERE)


def scores(study):
    return untimed(study.trials)


def test_trials_are_what_the_filters_and_evaluate_give(ionosphere):
    settings = replace(SMALL, methods=(*METHODS, "own"), own_methods=[OWN], repeats=2)
    for trial in run_study(ionosphere, settings, jobs=1).trials[::3]:
        train, test = arfftools.split(ionosphere, seed=trial.repeat)
        dim, seed = trial.dim or 0, trial.seed
        steps = {
            "full": "standardize |",
            "full-raw": "",
            "full-normalized": "normalize |",
            "pca": f"pca --dim {dim} |",
            "rp": f"rp --dim {dim} --seed {seed} --standardize |",
            "lsi": f"pca --dim {dim} --no-center |",
            "kpca": f"kpca --dim {dim} |",
            "dct": f"dct --dim {dim} |",
            "rp-lsi": f"rp --dim {4 * dim} --seed {seed} | pca --dim {dim} --no-center |",
            "rp-vote": f"rp --dim {dim} --seed {{{seed}..{(seed or 0) + 24}}} --standardize |",
            "lda": f"lda --dim {dim} |",
            "infogain": f"select --dim {dim} |",
            "chi2": f"select --by chi2 --dim {dim} |",
            "own": f"normalize | select --by gainratio --dim {dim} |",
        }[trial.method]
        ending = " | vote" if trial.method == "rp-vote" else ""
        alone = arfftools.evaluate(train, recipes=f"{steps} {trial.classifier}{ending}", test=test)
        assert trial.correct == alone.results[0].correct


@pytest.mark.parametrize(("fit_on", "leaks"), [("train", False), ("all", True)])
def test_test_rows_cannot_leak_into_a_fit(monkeypatch, fit_on, leaks):
    """Wreck the test rows: all that the classifiers are trained on must stay the same."""
    settings = StudySettings(
        dims=(2,),
        methods=("pca", "rp", "lsi", "kpca", "rp-lsi") if leaks else METHODS,
        classifiers=("j48",),
        runs=1,
        repeats=1,
        fit_on=fit_on,
    )
    data, seen, fit = blobs(100, 6), [], arfftools.J48.fit_resolved
    monkeypatch.setattr(
        arfftools.J48, "fit_resolved", lambda self, rows, **_: fit(self, seen.append(rows) or rows)
    )
    wrecked = data.values.copy()
    wrecked[split_rows(100, 67, 1)[1], :-1] *= -1000
    for rows in (data, replace(data, values=wrecked)):
        run_study(rows, settings, jobs=1)
    half = len(seen) // 2
    changed = [(a.values != b.values).any() for a, b in zip(seen[:half], seen[half:], strict=True)]
    assert changed == [leaks, False] + [leaks] * (half - 2)  # nothing fits the raw data
    assert half >= 2 + len(settings.methods)


def test_jobs_change_no_score(ionosphere):
    assert scores(run_study(ionosphere, SMALL, jobs=2)) == scores(
        run_study(ionosphere, SMALL, jobs=1)
    )


def test_each_dimension_is_charged_the_whole_decomposition(ionosphere, monkeypatch):
    fits, fit = [], arfftools.PCA.fit
    monkeypatch.setattr(
        arfftools.PCA, "fit", lambda self, rows: fits.append(time.sleep(0.05)) or fit(self, rows)
    )
    study = run_study(ionosphere, replace(SMALL, methods=("pca",)), jobs=1)
    assert len(fits) == SMALL.repeats
    assert min(trial.reduce_seconds for trial in study.trials if trial.method == "pca") >= 0.05


@pytest.mark.parametrize("regression", [False, True])
def test_folds_and_the_recipe_are_those_of_evaluate(regression):
    data = blobs(60, 6).with_class("x1" if regression else "class")
    settings = StudySettings(
        dims=[2], methods=["lsi"], classifiers=["ibk:3"], recipe="normalize", folds=3, repeats=2
    )
    study = run_study(data, settings, jobs=1)
    errors = [t.mae for t in study.trials if t.method == "lsi" and t.repeat == 2]
    recipe = "normalize | pca --dim 2 --no-center | ibk:3"
    pooled = arfftools.evaluate(data, recipes=recipe, folds=3, seed=2)
    assert np.mean(errors) == pytest.approx(pooled.results[0].mae)
    assert study.settings.metric == ("correlation" if regression else "percent")


def test_sparse_data_is_scaled_without_going_dense(monkeypatch):
    data = blobs(90, 12, density=0.4)
    settings = replace(SMALL, methods=["rp"], classifiers=["j48", "knn:3"], runs=1)
    dense = [trial.correct for trial in run_study(data, settings, jobs=1).trials]
    with monkeypatch.context() as patch:
        patch.delattr(arfftools.Dataset, "to_dense")
        assert [t.correct for t in run_study(data.to_sparse(), settings, jobs=1).trials] == dense


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"methods": ["pcb"]}, "--methods takes"),
        ({"own_methods": ["mine=pca"]}, "with {dim} in it"),
        ({"own_methods": ["pca=pca --dim {dim}"]}, "name is taken"),
        ({"own_methods": ["mine=pca --dim {dim} | j48"]}, "only filters"),
        ({"methods": ["chi2"], "fit_on": "all"}, "could see the class"),
        ({"recipe": "relabel --map g=b"}, "changes the class"),
        ({"metric": "correlation"}, "not defined for a class of labels"),
    ],
)
def test_what_cannot_be_studied_is_refused_at_once(ionosphere, tmp_path, options, cause):
    with pytest.raises(arfftools.ArffToolsError, match=re.escape(cause)):
        run_study(ionosphere, replace(SMALL, **options), out_dir=tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_a_killed_study_resumes(cli):
    arguments = ["study", IONOSPHERE, "--dims", "2,5", "--repeats", "8", "--out-dir", "out"]
    trials = cli.folder / "out" / "trials.csv"
    with subprocess.Popen(
        [EXECUTABLE, *arguments, "--jobs", "2"], cwd=cli.folder, stderr=subprocess.PIPE
    ) as process:
        while not trials.exists() or trials.read_bytes().count(b"\n") < 20:
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
        process.communicate(timeout=60)  # its workers must end too, or this pipe stays open
    first = table(trials)[0]
    trials.write_bytes(trials.read_bytes()[:-9])
    assert "resuming after" in cli.ok(*arguments).stderr
    assert first in table(trials)
    fresh = run_study(arfftools.read(IONOSPHERE), StudySettings(dims=(2, 5), repeats=8), jobs=1)
    assert [float(row["correct"]) for row in table(trials)] == [t.correct for t in fresh.trials]


def test_a_folder_of_another_study_is_refused(ionosphere, tmp_path):
    run_study(ionosphere, SMALL, out_dir=tmp_path, jobs=1)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(DataError, match="other data"):
        run_study(ionosphere.take(slice(1, None)), SMALL, out_dir=tmp_path)
    with pytest.raises(DataError, match="seed was 42, not 1"):
        run_study(ionosphere, replace(SMALL, seed=1), out_dir=tmp_path)
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}
    manifest = tmp_path / "study.json"
    for text, cause in [
        (json.dumps(json.loads(manifest.read_text()) | {"version": 5}), "upgrade"),
        ("{", "damaged"),
    ]:
        manifest.write_text(text)
        with pytest.raises(DataError, match=cause):
            run_study(ionosphere, SMALL, out_dir=tmp_path)
    manifest.unlink()
    with pytest.raises(DataError, match="holds results"):
        run_study(ionosphere, SMALL, out_dir=tmp_path)


def test_a_study_that_failed_at_once_does_not_lock_its_folder(ionosphere, tmp_path):
    with pytest.raises(DataError, match="negative"):
        run_study(ionosphere, replace(SMALL, classifiers=["nbm"], seed=1), out_dir=tmp_path, jobs=1)
    assert run_study(ionosphere, SMALL, out_dir=tmp_path, jobs=1).trials


def test_a_preset_is_only_options(cli):
    common = ("study", IONOSPHERE, "--dims", 3, "--repeats", 2, "--test-rows", 51, "--jobs", 1)
    done = cli.ok(*common, "--preset", "fradkin-2003", "--matrix", "sparse")
    options = done.stderr.partition("settings: ")[2].splitlines()[0]
    assert "--classifier j48,knn:1,knn:5,svm" in options
    assert "--matrix sparse" in options
    assert "0 trials to run" in cli.ok("study", IONOSPHERE, *options.split()).stderr
    summary = table(cli.folder / "ionosphere-study" / "summary.csv")
    assert ",".join(summary[0]).startswith("method,dim,classifier,trials,mean,sd,min,max,")
    assert (summary[0]["method"], summary[0]["dim"]) == ("full", "")
    assert float(summary[3]["support_vectors"]) > 0
    lines = [line for line in done.stdout.splitlines() if not line.startswith("  arfftools ")]
    assert max(map(len, lines)) <= 80  # only a command stays whole, to be pasted


def test_a_slice_of_fradkin_and_madigan(ionosphere):
    settings = StudySettings.preset("fradkin-2003", dims=(5, 15), repeats=20, test_rows=51)
    published = {
        (row["method"], int(row["dim"] or 0), row["classifier"]): row
        for row in table(ROOT / "benchmarks" / "published" / "fradkin-2003.csv")
        if row["dataset"] == "ionosphere"
    }
    for ours in run_study(ionosphere, settings, jobs=1).summary:
        theirs = published[ours.method, ours.dim or 0, ours.classifier]
        allowed = 1 + 3 * float(theirs["sd"]) * math.sqrt(1 / 20 + 1 / 100)
        assert abs(ours.mean - float(theirs["mean"])) <= allowed


def test_a_slice_of_vincent(spam):
    dims = (5, 20, 35)
    summary = run_study(
        spam, StudySettings.preset("vincent-2004", dims=dims, classifiers=("j48",)), jobs=1
    ).summary
    published = [
        row
        for row in table(ROOT / "benchmarks" / "published" / "vincent-2004.csv")
        if (row["dataset"], row["classifier"]) == ("spam", "j48") and row["dim"] in map(str, dims)
    ]
    for column, method, figure in [
        ("pca", "pca", "mean"),
        ("rp_max", "rp", "max"),
        ("rp_min", "rp", "min"),
    ]:
        ours = np.mean([getattr(row, figure) for row in summary if row.method == method])
        assert abs(ours - np.mean([float(row[column]) for row in published])) <= 2.5


def test_braces_are_tuned_with_a_recipe_that_copies_rows_inside_the_tuning():
    """With copies on both sides of the inner folds, one neighbour would always win."""
    random = np.random.default_rng(0)
    data = arfftools.Dataset.from_arrays(random.normal(size=(90, 3)), list("aab") * 30)
    options = {"dims": [2], "methods": ["pca"], "classifiers": ["ibk:{1,25}"], "repeats": 3}
    study = run_study(data, StudySettings(recipe="sample --replace", **options), jobs=1)
    for trial in study.trials[3:]:
        recipe = "sample --replace | pca --dim 2 | ibk:{1,25}"
        (whole,) = arfftools.evaluate(data, recipes=recipe, seed=trial.repeat).results
        assert trial.mae == whole.mae


def test_unit_follows_every_reduction_and_the_unreduced_data():
    data = blobs(60, 8, density=0.5).to_sparse()
    options = {"dims": [3], "methods": ["pca", "lsi", "rp-vote"], "classifiers": ["knn:1"]}
    study = run_study(data, StudySettings(unit=True, repeats=1, **options), jobs=1)
    recipes = {
        "full": "standardize | unit | knn:1",
        "full-raw": "unit | knn:1",
        "pca": "pca --dim 3 | unit | knn:1",
        "lsi": "pca --dim 3 --no-center | unit | knn:1",
        "rp-vote": "rp --dim 3 --seed {42..66} --standardize | unit | knn:1 | vote",
    }
    results = arfftools.evaluate(data, recipes=list(recipes.values())).results
    assert [trial.method for trial in study.trials] == list(recipes)
    assert [trial.mae for trial in study.trials] == pytest.approx([r.mae for r in results])
    assert study.trials[2].retained_percent > 0


def test_the_recommended_braces_are_tuned_by_the_studys_metric(ionosphere):
    options = {"dims": [5], "methods": ["pca"], "classifiers": ["ibk:{1,5}"], "repeats": 3}
    best = run_study(ionosphere, StudySettings(metric="auc", **options), jobs=1).best
    assert best.recipe == "pca --dim 5 | ibk:{1,5} | choose --metric auc"


def test_piped_data_is_named_by_its_relation(cli):
    options = "--dims 2 --methods rp --classifier nb --repeats 1 --jobs 1"
    assert cli.shell(f"arfftools study {options} < '{IONOSPHERE}'").returncode == 0
    assert (cli.folder / "ionosphere-study" / "report.html").exists()
