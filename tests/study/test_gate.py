"""`compare` and `study` refuse, and resolve, what `evaluate` does."""

import shlex

import numpy as np
import pytest
from support.datasets import blobs

import arfftools
from arfftools import Attribute, DataError, Dataset, Schema, StudySettings, compare, run_study

SMALL = {"dims": [1], "methods": ["pca"], "classifiers": ["ib1"], "repeats": 3}
ONCE = {"folds": 3, "repeats": 1, "jobs": 1}


@pytest.fixture(scope="module")
def visits():
    """Each patient has a random label, and visits that are nearly alike."""
    random = np.random.default_rng(0)
    rows = []
    for patient in range(40):
        level = random.normal()
        label = random.choice(["ill", "well"])
        rows += [[f"p{patient}", level + random.normal() / 1e3, label] for _ in range(4)]
    attributes = [
        Attribute("patient", "string"),
        Attribute("x"),
        Attribute.nominal("class", ["ill", "well"]),
    ]
    return Dataset.from_rows(Schema("visits", attributes), rows).with_ids("patient")


def test_an_id_that_repeats_is_the_group_and_the_reports_say_so(visits):
    study = run_study(visits, StudySettings(**SMALL), jobs=1)
    comparison = compare({"v": visits}, "ib1", **ONCE)
    assert max(study.summary[0].mean, comparison.cells[0].mean) < 75
    assert study.to_dict()["group"] == comparison.to_dict()["conditions"]["v"]["group"] == "patient"
    for report in (study, comparison):
        assert "Each 'patient' is on one side" in " ".join(str(report).split())
    assert compare({"v": visits}, "ib1", group="none", **ONCE).cells[0].mean > 90


def test_a_leak_is_refused_unless_it_is_allowed():
    leaky = arfftools.Pipeline("select --dim 2").fit_transform(blobs(40, 4))
    with pytest.raises(DataError, match=r"leaky: .*saw the class"):
        compare({"clean": blobs(40, 4), "leaky": leaky}, "nb", **ONCE)
    with pytest.raises(DataError, match="saw the class"):
        run_study(leaky, StudySettings(**SMALL))
    assert compare({"leaky": leaky}, "nb", allow="leak", **ONCE).to_dict()["allowed"] == ["leak"]
    study = run_study(leaky, StudySettings(**SMALL), allow="leak", jobs=1)
    assert study.to_dict()["allowed"] == ["leak"]
    assert "Scored with --allow leak" in " ".join(str(study).split())


def test_the_advice_on_a_leak_is_a_study_that_runs(cli, saved):
    saved(blobs(40, 4), "FILE")
    cli.ok("select", "FILE", "--dim", 2, "-o", "leaky.arff")
    refusal = cli.fails("study", "leaky.arff", "--classifier", "nb")
    advised = shlex.split(refusal[refusal.index("arfftools study") :].partition("`")[0])
    report = cli.json(*advised[1:], "--repeats", 1, "--methods", "pca", "--jobs", 1)
    assert report["settings"]["recipe"] == "select --dim 2"


def test_the_class_stays_in_one_unit():
    data = blobs(40, 4).with_class("x1")
    scaled = "derive x1=x1*100"
    with pytest.raises(DataError, match="different units"):
        compare({"d": data}, ["linear", f"{scaled} | linear"], **ONCE)
    for options in ({"recipe": scaled}, {"own_methods": [f"mine={scaled} | pca --dim {{dim}}"]}):
        with pytest.raises(DataError, match="different units"):
            run_study(data, StudySettings(**options))


def test_a_class_of_the_other_kind_leaves_a_gap():
    datasets = {"labels": blobs(40, 4), "amounts": blobs(40, 4).with_class("x1")}
    with pytest.warns(arfftools.DataWarning, match="amounts: no score for j48, ib1"):
        cells = compare(datasets, **ONCE).cells
    assert [cell.trials for cell in cells] == [3, 3, 0, 0]
