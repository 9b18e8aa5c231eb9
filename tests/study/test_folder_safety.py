"""A folder leads to no other file, and a study replaces only what it wrote."""

import json
import shutil
from dataclasses import replace

import pytest
from support.datasets import blobs
from support.places import IONOSPHERE, RECORDED, needs_posix

import arfftools
from arfftools import DataError, StudySettings, run_study, write_report

SMALL = StudySettings(dims=[2], methods=["rp"], classifiers=["nb"], runs=1, repeats=1)


@pytest.mark.parametrize("name", ["time.pdf", "accuracy-nb.png", "report.html", "summary.csv"])
def test_a_file_of_the_users_is_refused_before_any_work(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(DataError, match="another --out-dir"):
        run_study(blobs(30, 3), SMALL, out_dir=tmp_path, jobs=1)
    assert (tmp_path / name).read_text() == "mine"
    assert not (tmp_path / "trials.csv").exists()


def test_a_report_replaces_only_that_of_data_of_the_same_name(tmp_path):
    (tmp_path / "notes.pdf").write_text("mine")
    study = run_study(blobs(30, 3), SMALL, jobs=1)
    write_report(study, tmp_path)
    write_report(study, tmp_path)
    written = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(DataError, match="was not written by a study of this data"):
        write_report(replace(study, relation="another"), tmp_path)
    assert written == {path: path.read_bytes() for path in tmp_path.iterdir()}


def test_an_older_folders_plots_are_its_own(tmp_path):
    shutil.copytree(RECORDED / "study-1-lsi", tmp_path, dirs_exist_ok=True)
    for name in ("report.html", "time.png", "accuracy-knn-1.pdf"):
        (tmp_path / name).write_text("unmarked")
    settings = replace(SMALL, methods=["lsi"], classifiers=["knn:1"])
    study = run_study(arfftools.read(IONOSPHERE), settings, out_dir=tmp_path, jobs=1)
    write_report(study, tmp_path)
    assert (tmp_path / "time.png").read_bytes().startswith(b"\x89PNG")
    (tmp_path / "time.png").write_text("mine")
    with pytest.raises(DataError, match=r"time\.png was not written"):
        write_report(study, tmp_path)


@needs_posix
@pytest.mark.parametrize("name", ["trials.csv", "study.json", "time.png", ".arfftools.lock"])
def test_a_link_in_a_folder_is_not_followed(tmp_path, name):
    folder = tmp_path / "out"
    run_study(blobs(30, 3), SMALL, out_dir=folder, jobs=1)
    (folder / name).unlink(missing_ok=True)
    (folder / name).symlink_to(tmp_path / "elsewhere")
    with pytest.raises(DataError, match="not a plain file"):
        run_study(blobs(30, 3), SMALL, out_dir=folder, jobs=1)
    assert not (tmp_path / "elsewhere").exists()


def test_a_recipe_in_a_folder_is_only_text(tmp_path):
    """Parsing this one, or hashing its file, would fail."""
    shutil.copytree(RECORDED / "comparison-1", tmp_path, dirs_exist_ok=True)
    recipe = "vectorize --stop-words absent.txt --no-such-option | nb"
    with open(tmp_path / "trials.csv", "a") as file:
        file.write(f"ionosphere,{recipe},percent,1,1,234,117,50\n")
    manifest = json.loads((tmp_path / "comparison.json").read_text())
    manifest["data"]["file absent.txt"] = "0"
    (tmp_path / "comparison.json").write_text(json.dumps(manifest))
    radar = {"ionosphere": arfftools.read(IONOSPHERE)}
    arfftools.compare(radar, "j48", folds=3, repeats=1, out_dir=tmp_path, jobs=1)
    assert recipe in (tmp_path / "trials.csv").read_text()
