"""A folder takes more trials, and one of any version opens for good."""

import shutil
from dataclasses import replace

import pandas
import pytest
from support.datasets import blobs
from support.places import IONOSPHERE, RECORDED
from support.trials import table, untimed

import arfftools
from arfftools import DataError, StudySettings, run_study

FIRST = StudySettings(dims=[2], methods=["lsi"], classifiers=["j48"], runs=1, repeats=2)
OWN = "gain=select --by gainratio --dim {dim}"


def figures(trials):
    return [(t.method, t.dim, t.classifier, t.repeat, t.scaling, t.correct) for t in trials]


def test_a_folder_grows_and_loses_nothing(tmp_path):
    data = blobs(80, 6)
    first = run_study(data, FIRST, out_dir=tmp_path, jobs=1)
    more = replace(
        FIRST,
        dims=[2, 4],
        methods=["lsi", "rp"],
        own_methods=[OWN],
        classifiers=["nb", "j48"],
        repeats=3,
    )
    grown = run_study(data, more, out_dir=tmp_path, jobs=1)
    assert untimed(grown.trials) == untimed(run_study(data, more, jobs=1).trials)
    # The same times show that they were not run again. The raw data now has to say that it is raw.
    for trial in first.trials:
        assert trial._replace(method=trial.method.replace("full", "full-raw")) in grown.trials
    again = run_study(data, replace(FIRST, metric="auc"), out_dir=tmp_path, jobs=1)
    assert again.trials == first.trials
    assert len(table(tmp_path / "trials.csv")) == len(grown.trials)
    with pytest.raises(DataError, match="with the method 'gain=select --by gainratio"):
        run_study(data, replace(FIRST, own_methods=["gain=dct --dim {dim}"]), out_dir=tmp_path)
    assert run_study(data, more, out_dir=tmp_path, jobs=1).trials == grown.trials


def test_other_ids_or_text_are_other_data(tmp_path):
    data = arfftools.read(RECORDED / "filters-1" / "input.arff", class_attribute="class")
    settings = replace(FIRST, recipe="vectorize", time="none")
    run_study(data, settings, out_dir=tmp_path, jobs=1)
    for other in (data.with_ids("x"), replace(data, objects={"text": data.objects["text"][::-1]})):
        with pytest.raises(DataError, match="other data"):
            run_study(other, settings, out_dir=tmp_path, jobs=1)


def test_a_folder_of_version_1_opens_for_good(tmp_path):
    shutil.copytree(RECORDED / "study-1", tmp_path, dirs_exist_ok=True)
    data = arfftools.read(RECORDED / "filters-1" / "input.arff", class_attribute="class")
    run_study(data, StudySettings(dims=(2,), runs=1, repeats=2, time="none"), out_dir=tmp_path)
    for name in ("trials.csv", "summary.csv"):
        for now, before in zip(
            table(tmp_path / name), table(RECORDED / "study-1" / name), strict=True
        ):
            assert list(now.items())[: len(before)] == list(before.items())


@pytest.mark.parametrize(("metric", "reused"), [("kappa", 4), ("macro-f", 0)])
def test_a_folder_of_version_1_grows(tmp_path, caplog, metric, reused):
    """It set LSI against standardised data, and holds only the figures that it knew."""
    caplog.set_level("INFO", "arfftools")
    shutil.copytree(RECORDED / "study-1-lsi", tmp_path, dirs_exist_ok=True)
    data = arfftools.read(IONOSPHERE)
    settings = replace(FIRST, dims=[2, 5], classifiers=["knn:1"], metric=metric)
    study = run_study(data, settings, out_dir=tmp_path, jobs=1)
    assert f"{6 - reused} trials to run" in caplog.text
    assert figures(study.trials) == figures(run_study(data, settings, jobs=1).trials)
    assert [row["method"] for row in table(tmp_path / "trials.csv")[6:]] == [
        "full-standardized"
    ] * 2
    more = replace(settings, methods=["lsi", "pca"], repeats=3)
    grown = run_study(data, more, out_dir=tmp_path, jobs=1)
    assert figures(grown.trials) == figures(run_study(data, more, jobs=1).trials)


def test_a_folder_of_version_2_opens_for_good(tmp_path):
    shutil.copytree(RECORDED / "study-2", tmp_path, dirs_exist_ok=True)
    data = arfftools.read(RECORDED / "filters-1" / "input.arff", class_attribute="class")
    settings = replace(
        FIRST,
        methods=["rp"],
        own_methods=[OWN],
        recipe="vectorize",
        folds=2,
        repeats=1,
        metric="auc",
        group="none",
        time="none",
    )
    run_study(data.with_ids("count"), settings, out_dir=tmp_path, jobs=1)
    newer = dict.fromkeys(("prc", "precision", "recall", "cost", "tuned_by"), "") | {"version": "2"}
    recorded = table(RECORDED / "study-2" / "trials.csv")
    assert table(tmp_path / "trials.csv") == [row | newer for row in recorded]


def test_a_study_of_version_3_and_a_comparison_of_version_2_open_for_good(tmp_path, caplog):
    data = arfftools.read(RECORDED / "models-2" / "input.arff", class_attribute="class")
    study, comparison = (
        shutil.copytree(RECORDED / name, tmp_path / name) for name in ("study-3", "comparison-2")
    )
    options = {"group": "count", "metric": "recall", "positive": "yes", "repeats": 2}
    settings = StudySettings(dims=[2], methods=["rp-vote"], classifiers=["nb"], **options)
    options = {"split": "67%", "repeats": 2, "error_costs": "yes=3"}
    with caplog.at_level("INFO", "arfftools"):
        run_study(data.take(slice(9)).with_ids("text"), settings, out_dir=study, jobs=1)
        arfftools.compare({"mixed": data}, ["nb", "ibk:{1,3}"], out_dir=comparison, **options)
    assert "0 trials to run" in caplog.text
    assert table(study / "summary.csv") == table(RECORDED / "study-3" / "summary.csv")
    # Its braces were tuned by percent correct and scored by cost, so only nb's scores still hold.
    assert "2 trials to run, resuming after 2" in caplog.text
    assert (
        table(comparison / "summary.csv")[0] == table(RECORDED / "comparison-2" / "summary.csv")[0]
    )


def test_a_study_of_version_4_and_a_comparison_of_version_3_open_for_good(tmp_path, caplog):
    data = arfftools.read(IONOSPHERE)
    study = shutil.copytree(RECORDED / "study-4", tmp_path / "study-4")
    comparison = shutil.copytree(RECORDED / "comparison-3", tmp_path / "comparison-3")
    recipes = ["smo", "ibk:{1,3}"]
    settings = replace(FIRST, classifiers=recipes, runs=3, metric="auc", unit=True)
    options = {"metric": "auc", "folds": 2, "repeats": 1}
    with caplog.at_level("INFO", "arfftools"):
        run_study(data, settings, out_dir=study, jobs=1)
        arfftools.compare({"ionosphere": data}, recipes, out_dir=comparison, **options)
    assert caplog.text.count(" 0 trials to run") == 2
    for folder in (study, comparison):
        # A p-value is computed anew, and its last digit depends on SciPy's version.
        pandas.testing.assert_frame_equal(
            pandas.read_csv(folder / "summary.csv"),
            pandas.read_csv(RECORDED / folder.name / "summary.csv"),
            rtol=1e-12,
            atol=0,
        )
