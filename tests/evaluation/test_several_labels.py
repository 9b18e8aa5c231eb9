"""Multi-label data: reading it, keeping it whole through filters, and scoring all its labels."""

import csv
import io
import re

import numpy as np
import pytest
from sklearn import metrics
from sklearn.datasets import dump_svmlight_file, load_svmlight_file, make_multilabel_classification
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.multioutput import MultiOutputClassifier

import arfftools
from arfftools import DataError, Dataset, Pipeline

X, Y = make_multilabel_classification(90, 5, n_classes=3, random_state=0)
LABELS = ["calm", "sad", "loud"]
WORDS = list("abcde")
XML = '<labels xmlns="http://mulan.sourceforge.net/labels">{}</labels>'


def arff_text(relation, *, labels_first):
    labels = [f"@attribute {name} {{0,1}}" for name in LABELS]
    numbers = [f"@attribute {name} numeric" for name in WORDS]
    header = labels + numbers if labels_first else numbers + labels
    table = np.hstack([Y, X] if labels_first else [X, Y]).astype(int)
    rows = (",".join(map(str, row)) for row in table)
    return "\n".join([f"@relation '{relation}'", *header, "@data", *rows, ""])


@pytest.fixture
def songs(saved):
    return saved(arff_text("songs: -C 3", labels_first=True), "songs.arff")


def labels_by_meka(text):
    names = re.findall(r"(?m)^@attribute (\S+)", text)
    count = int(re.search(r"@relation.*-C (-?\d+)", text)[1])
    return names[:count] if count > 0 else names[count:]


@pytest.mark.parametrize("labels_first", [True, False])
@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        ("pca --dim 2", LABELS),
        ("rp --dim 2", LABELS),
        ("select --dim 2", LABELS),
        ("derive f=a+b", LABELS),
        ("cluster", LABELS),
        ("remove --attributes sad", ["calm", "loud"]),
        ("remove --attributes loud", ["calm", "sad"]),
        ("reorder --attributes sad,a", LABELS),
        ("rename --map sad=blue", ["calm", "blue", "loud"]),
    ],
)
def test_every_filter_keeps_mekas_option_true(saved, labels_first, recipe, expected):
    relation = "songs: -C 3" if labels_first else "songs: -C -3"
    data = arfftools.read(saved(arff_text(relation, labels_first=labels_first)))
    path = saved(Pipeline(recipe).fit_transform(data), "out.arff")
    assert sorted(labels_by_meka(path.read_text())) == sorted(expected)
    back = arfftools.read(path)
    assert sorted(back.schema.predicted_labels) == sorted(expected)
    assert back.column("calm") == data.column("calm")


def test_without_labels_there_is_no_option(songs, saved):
    data = arfftools.Remove("calm,sad,loud").fit_transform(arfftools.read(songs))
    assert "@relation songs\n" in saved(data).read_text()


@pytest.mark.parametrize(
    ("filters", "is_believed"),
    [
        ("unsupervised.attribute.Remove-R1-2", False),
        ("unsupervised.attribute.Remove-R5,7-last", True),
        ("unsupervised.attribute.Remove-V-R1-4", True),
        ("unsupervised.attribute.Remove-V-R3-last", False),
        ("unsupervised.attribute.Reorder-R2-last,1", False),
        ("unsupervised.attribute.Normalize-S1.0-T0.0", True),
    ],
)
def test_an_option_that_weka_made_stale_is_not_believed(saved, filters, is_believed):
    text = arff_text(f"songs: -C 3-weka.filters.{filters}", labels_first=True)
    schema = arfftools.read(saved(text)).schema
    assert schema.predicted_labels == (LABELS if is_believed else [])
    assert is_believed or schema.class_name == "e"


def test_class_names_one_label_or_some_and_the_rest_are_no_predictors(cli, songs):
    assert arfftools.read(songs, class_attribute="last").schema.class_name == "e"
    one = arfftools.read(songs, class_attribute="sad")
    assert (one.schema.predicted_labels, one.to_arrays()[0].shape) == ([], (90, 5))
    piped = cli.ok("shuffle", songs, "--class", "1-2").stdout
    report = cli.json("evaluate", "--classifier", "nb", stdin=piped)
    assert [entry["label"] for entry in report["results"][0]["per_label"]] == ["calm", "sad"]
    assert cli.json("info", stdin=piped)["attributes"][2]["role"] == "label"


@pytest.mark.parametrize("name", ["songs.arff", "songs-train.arff"])
def test_mulans_xml_and_a_class_list_name_labels_that_are_written_for_meka(cli, saved, name):
    path = saved(arff_text("songs", labels_first=False), name)
    assert labels_by_meka(cli.ok("convert", path, "--class", "6-8").stdout) == LABELS
    nested = '<label name="calm"><label name="sad"/></label><label name="loud"/>'
    saved(XML.format(nested), "songs.xml")
    assert labels_by_meka(cli.ok("pca", path, "--dim", 2).stdout) == LABELS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (XML.format('<label name="calm">'), "damaged"),
        (XML.format('<label name="glad"/>'), "names the label 'glad'"),
        (XML.format(" " * 2**24), "past the limit"),
    ],
    ids=["damaged", "absent", "large"],
)
def test_a_bad_xml_file_is_named(saved, text, cause):
    path = saved(arff_text("songs", labels_first=False), "songs.arff")
    saved(text, "songs.xml")
    with pytest.raises(DataError, match=f"songs.xml: .*{cause}"):
        arfftools.read(path)


def test_the_figures_are_scikit_learns(songs):
    data = arfftools.read(songs)
    model = LogisticRegression(max_iter=1000)
    (ours,) = arfftools.evaluate(
        data.take(slice(60)), model, test=data.take(slice(60, None))
    ).results
    predicted = MultiOutputClassifier(model).fit(X[:60], Y[:60]).predict(X[60:])
    np.testing.assert_array_equal(ours.predicted, predicted)
    assert ours.hamming_loss == pytest.approx(metrics.hamming_loss(Y[60:], predicted))
    assert ours.exact_match == pytest.approx(metrics.accuracy_score(Y[60:], predicted))
    assert ours.micro_f == pytest.approx(metrics.f1_score(Y[60:], predicted, average="micro"))
    assert ours.macro_f == pytest.approx(metrics.f1_score(Y[60:], predicted, average="macro"))
    each = [result.f_measure for result in ours.per_label.values()]
    assert each == pytest.approx(metrics.f1_score(Y[60:], predicted, average=None))


def test_each_label_scores_as_it_does_alone_and_shared_steps_are_fitted_once(songs, monkeypatch):
    train, test = arfftools.split(arfftools.read(songs))
    recipe = "pca --dim 4 | select --dim 2 | nb"
    alone = [arfftools.evaluate(train.with_class(name), recipe, test=test) for name in LABELS]
    fits = []
    learn = arfftools.PCA._learn
    monkeypatch.setattr(arfftools.PCA, "_learn", lambda *given: fits.append(learn(*given)))
    (result,) = arfftools.evaluate(train, recipe, test=test).results
    assert len(fits) == 1
    for part, single in zip(result.per_label.values(), alone, strict=True):
        np.testing.assert_allclose(part.probabilities, single.results[0].probabilities)


def test_numeric_targets_do_not_leak_into_each_other():
    targets = X @ np.random.default_rng(0).normal(size=(5, 1)) + Y[:, :1] * 9
    table = np.hstack([X, targets, 2 * targets])
    data = Dataset.from_arrays(table).with_class("6-7")
    scored = arfftools.evaluate(
        data.take(slice(60)), LinearRegression(), test=data.take(slice(60, None))
    )
    expected = LinearRegression().fit(X[:60], table[:60, 5:]).predict(X[60:])
    np.testing.assert_allclose(scored.results[0].predicted, expected)
    assert scored.to_dict()["results"][0]["hamming_loss"] is None


@pytest.mark.parametrize(
    "recipe", ["pca --dim 3 | nb", "normalize | {nb,j48}", "select --dim 3 | smo"]
)
def test_train_and_predict_give_what_evaluate_gives(cli, songs, recipe):
    cli.ok("split", songs, "--train-out", "a.arff", "--test-out", "b.arff")
    assert "3 labels" in cli.ok("train", "a.arff", "--recipe", recipe, "-o", "m").stderr
    predicted = list(
        csv.DictReader(io.StringIO(cli.ok("predict", "b.arff", "--model", "m").stdout))
    )
    command = ("evaluate", "a.arff", "--test", "b.arff", "--recipe", recipe)
    scored = list(csv.DictReader(io.StringIO(cli.ok(*command, "--predictions", "-").stdout)))
    assert [line | {"classifier": scored[0]["classifier"]} for line in predicted] == scored
    of_model = cli.json("evaluate", "b.arff", "--model", "m")["results"][0]
    assert of_model["hamming_loss"] == cli.json(*command)["results"][0]["hamming_loss"]
    assert "Hamming loss" in cli.ok(*command, "--show-model").stdout
    unlabelled = arfftools.Remove(LABELS).fit_transform(arfftools.read(cli.folder / "b.arff"))
    lists = arfftools.load_model(cli.folder / "m").predict(unlabelled)
    assert lists == [[line[f"predicted_{name}"] for name in LABELS] for line in predicted]


@pytest.mark.parametrize(
    "command", [["compare", "--recipe", "nb"], ["study"], ["rank"], ["rp", "--dim", 2, "--runs", 1]]
)
def test_the_other_scoring_commands_ask_for_one_label(cli, songs, command):
    assert "--class calm" in cli.fails(command[0], songs, *command[1:])


def test_libsvm_rows_with_several_labels_go_there_and_back(cli, tmp_path):
    dump_svmlight_file(X, Y, str(tmp_path / "a.libsvm"), multilabel=True, zero_based=False)
    data = arfftools.read(tmp_path / "a.libsvm")
    assert data.schema.predicted_labels == ["y0", "y1", "y2"]
    np.testing.assert_array_equal(data.to_dense().values, np.hstack([X, Y]))
    arfftools.write(data, tmp_path / "b.libsvm")
    _, label_sets = load_svmlight_file(tmp_path / "b.libsvm", multilabel=True)
    assert label_sets == [tuple(np.flatnonzero(row)) for row in Y]
    (tmp_path / "new.libsvm").write_text("2 1:1\n1 2:3\n")
    report = cli.json("evaluate", "a.libsvm", "--test", "new.libsvm", "--classifier", "nbm")
    assert report["labels"] == ["y0", "y1", "y2"]


def test_libsvm_rows_with_no_label_are_known_in_a_pipe(cli):
    text = cli.ok("convert", stdin="1 1:0.5 2:1\n 1:0.25 2:2\n0,1 1:3\n").stdout
    assert text.endswith("{0 0.25,1 2}\n{0 3,2 1,3 1}\n")


def test_csv_says_how_to_name_the_labels_again(cli, songs):
    assert "--class" in cli.ok("convert", songs, "--to", "csv").stderr
