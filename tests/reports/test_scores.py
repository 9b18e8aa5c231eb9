import numpy as np
import pytest
from support import weka as real
from support.datasets import blobs

import arfftools
from arfftools import Dataset, StudySettings
from arfftools.reports.plots.roc import roc_plot
from arfftools.reports.scores import evaluation_text


def printed_matrix(data):
    evaluation = arfftools.evaluate(data, "nb", folds=2)
    (block,) = [b for b in evaluation_text(evaluation).split("\n\n") if b.startswith("actual")]
    heading, *lines = block.splitlines()
    return heading.split()[3:], lines, evaluation.results[0]


@pytest.mark.parametrize(
    ("example", "first_heading"), [("iris", "Iris-setosa"), ("glass", "a"), ("soybean", "a")]
)
def test_a_confusion_matrix_is_one_grid(example, first_heading):
    headings, lines, result = printed_matrix(arfftools.read(real.example(example)))
    assert headings[0] == first_heading
    cells = [list(map(int, line.split()[-len(headings) :])) for line in lines]
    assert cells == result.tally.counts.tolist()
    if first_heading == "a":
        labels = [result.per_class[code].label for code in result.tally.classes]
        for letter, label, line in zip(headings, labels, lines, strict=True):
            assert line.startswith(f"{letter} = {label} ")


def test_letters_go_on_past_z():
    classes = np.arange(120) % 30
    headings, lines, _ = printed_matrix(Dataset.from_arrays(classes[:, None], classes))
    assert (headings[25:28], len(lines)) == (["z", "aa", "ab"], 30)


def test_every_report_of_scores_names_the_class(cli, saved):
    data = saved(arfftools.Rename({"class": "sick"}).fit_transform(blobs(40, 3)), "a.arff")
    for command in (
        ["rank", data],
        ["rank", data, "--folds", 2],
        ["rp", data, "--dim", 2, "--runs", 1],
        ["compare", data, "--recipe", "nb", "--folds", 2, "--repeats", 1, "--jobs", 1],
    ):
        assert "class is 'sick'" in " ".join(cli.ok(*command).stdout.split()), command
    study = arfftools.run_study(arfftools.read(data), StudySettings(dims=[2], repeats=1), jobs=1)
    assert "class is 'sick'" in " ".join(str(study).split())
    assert study.to_dict()["class"] == "sick"


def test_a_comparison_names_each_class():
    sick = arfftools.Rename({"class": "sick"}).fit_transform(blobs(40, 3))
    datasets = {"a": sick, "b": blobs(40, 3), "c": sick}
    comparison = arfftools.compare(datasets, ["nb"], folds=2, repeats=1, jobs=1)
    assert comparison.to_dict()["classes"] == {"a": "sick", "b": "class", "c": "sick"}
    assert "'sick' in a, c; 'class' in b." in " ".join(str(comparison).split())


def test_the_roc_plot_is_of_the_positive_class():
    for positive in "ab":
        (axes,) = roc_plot(arfftools.evaluate(blobs(40, 3), "nb", positive=positive)).axes
        assert axes.get_title("left") == f"ROC of class = {positive}"
