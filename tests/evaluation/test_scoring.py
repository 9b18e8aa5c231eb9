import csv
import json

import numpy as np
import pytest
from sklearn import metrics
from support.datasets import blobs
from support.places import IONOSPHERE, RECORDED, SAMPLES, SPAM

import arfftools
from arfftools import DataError, Dataset
from arfftools.scoring.splits import fold_rows, split_rows

ANSWERS = json.loads((RECORDED / "weka" / "answers.json").read_text())


@pytest.mark.parametrize("answer", ANSWERS["correct"], ids=lambda a: "-".join(map(str, a.values())))
def test_counts_recorded_from_weka(answer):
    data = arfftools.read(SAMPLES / answer["file"])
    evaluation = arfftools.evaluate(data, answer["classifier"], **answer["options"])
    assert evaluation.results[0].correct == answer["correct"]


@pytest.mark.parametrize("path", [SPAM, IONOSPHERE], ids=lambda path: path.stem)
def test_trees_recorded_from_weka(cli, path):
    tree = (RECORDED / "weka" / f"{path.stem}-tree.txt").read_text()
    assert cli.ok("evaluate", path, "--show-tree").stdout.startswith(tree)


@pytest.mark.parametrize("answer", ANSWERS["filters"], ids=lambda a: " ".join(a["command"]))
def test_filter_values_recorded_from_weka(cli, answer):
    cli.ok(*answer["command"], SPAM, "-o", "out.arff")
    ours, theirs = arfftools.read(cli.folder / "out.arff").values[:3], np.array(answer["rows"])
    if answer["command"][0] == "pca":
        ours, theirs = np.abs(ours), np.abs(theirs)
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=5.1e-7)


def test_known_splits_and_folds():
    assert split_rows(10, 7, 1)[1].tolist() == [3, 1, 5]
    folds = fold_rows(np.repeat([0.0, 1.0], 5), 3, 1)
    assert [test.tolist() for _, test in folds] == [[6, 8, 0, 4], [9, 5, 3], [7, 2, 1]]


def test_metrics_are_scikit_learns(spam):
    evaluation = arfftools.evaluate(spam, "nb")
    (result,) = evaluation.results
    pair = (evaluation.actual, result.predicted)
    assert result.confusion == metrics.confusion_matrix(*pair).tolist()
    assert result.kappa == pytest.approx(metrics.cohen_kappa_score(*pair))
    assert result.f_measure == pytest.approx(metrics.f1_score(*pair, average="weighted"))


def test_undefined_figures_are_null(cli, saved):
    path = saved(Dataset.from_arrays(np.zeros((30, 1)), ["a", "a", "b"] * 10))
    (result,) = cli.json("evaluate", path, "--classifier", "j48", "--folds", 3)["results"]
    assert result["f_measure"] is None
    figures = [result["per_class"][1][key] for key in ("precision", "recall", "f_measure", "mcc")]
    assert figures == [None, 0, None, None]


@pytest.mark.parametrize(
    ("rows", "options"), [(0, {}), (1, {}), (3, {"folds": 4}), (9, {"split": 99})]
)
def test_too_few_rows_get_a_message(rows, options):
    with pytest.raises(DataError, match="row"):
        arfftools.evaluate(blobs(9, 2).take(slice(rows)), **options)


def test_a_numeric_label_may_occur_only_in_the_test_data():
    train, test = (
        Dataset.from_arrays(rows).with_class("last")
        for rows in ([[1, 0], [2, 1]], [[1, 0], [2, 1], [3, 2]])
    )
    evaluation = arfftools.evaluate(train, "ib1", test=test)
    assert (evaluation.labels, evaluation.results[0].correct) == (("0", "1", "2"), 2)


def test_split_writes_the_split_that_evaluate_uses(cli):
    cli.ok("split", SPAM, "--seed", 4, "--train-out", "a.arff", "--test-out", "b.arff.gz")
    apart, together = (
        cli.json("evaluate", "a.arff", "--test", "b.arff.gz"),
        cli.json("evaluate", SPAM, "--seed", 4),
    )
    assert [r["confusion"] for r in apart["results"]] == [
        r["confusion"] for r in together["results"]
    ]


def test_predictions_name_their_rows_and_need_no_class(cli, saved):
    data = Dataset.from_arrays(np.arange(0.5, 20)[:, None] ** 1.01, ["=low"] * 10 + ["high"] * 10)
    new = saved(Dataset.from_arrays([[18], [1]]), "new.arff")
    cli.ok("evaluate", saved(data), "--test", new, "--classifier", "j48", "--predictions", "p.csv")
    with open(cli.folder / "p.csv", newline="") as file:
        assert list(csv.reader(file))[1:] == [
            ["j48", "1", "", "high", "1.0"],
            ["j48", "2", "", "'=low", "1.0"],
        ]
    assert "--predictions" in cli.fails("evaluate", saved(data), "--test", new)
