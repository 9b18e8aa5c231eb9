"""train, predict, and the model file."""

import csv
import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pandas
import pytest
from support.datasets import awkward, blobs
from support.places import IONOSPHERE, RECORDED

import arfftools
from arfftools import Attribute, DataError, Dataset, Pipeline, Schema
from arfftools.evaluation.predictions import write_model_predictions
from arfftools.formats.arff.reader import open_arff
from arfftools.recipes.table import CLASSIFIERS


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def parts(name):
    """Positive values, so that every classifier can take them; amounts for the regression."""
    data = blobs(90, 4)
    data = replace(data, values=np.abs(data.values))
    return arfftools.split(data.with_class("x1") if name == "linear" else data)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_train_then_predict_gives_what_evaluate_gives(cli, saved, name):
    train, test = parts(name)
    recipe, target = f"normalize | {name}", train.schema.class_attribute.name
    cli.ok("train", saved(train), "--class", target, "--recipe", recipe, "-o", "m.model")
    ours = table(cli.ok("predict", saved(test), "--model", "m.model").stdout)
    expected = arfftools.evaluate(train, recipe, test=test)
    arfftools.write_predictions(expected, cli.folder / "expected.csv")
    for line in (lines := table((cli.folder / "expected.csv").read_text())):
        del line["classifier"]
    assert ours == lines
    scored = arfftools.evaluate(test, model=arfftools.load_model(cli.folder / "m.model"))
    times = {"train_seconds": 0, "test_seconds": 0}
    assert scored.results[0].to_dict() | times == expected.results[0].to_dict() | times
    assert (scored.train_rows, scored.baseline_percent) == (60, expected.baseline_percent)


@pytest.mark.parametrize("name", ["ib1", "ibk:3", "knn:2", "j48", "nb", "smo", "oner"])
@pytest.mark.parametrize("seed", [1, 4, 9])
def test_blocks_and_saving_change_no_prediction(saved, tmp_path, name, seed):
    """Each row widens a neighbour classifier's ranges, also for the blocks after it."""
    test, train = arfftools.split(awkward(seed), 80)
    Pipeline([name]).fit(train.to_sparse() if seed == 4 else train).save(tmp_path / "m")
    model, out = arfftools.load_model(tmp_path / "m"), tmp_path / "out.csv"
    write_model_predictions(model, open_arff(saved(test), block_bytes=60), out, probabilities=True)
    found = [
        [float(row[f"p_{label}"]) for label in model.labels_] for row in table(out.read_text())
    ]
    np.testing.assert_allclose(found, Pipeline([name]).fit(train).predict_proba(test), atol=1e-6)


def test_new_rows_may_differ_where_that_is_safe(cli, saved):
    def pots(names, rows):
        kinds = {"n": Attribute("n"), "note": Attribute("note", "string")}
        columns = zip(names, zip(*rows, strict=True), strict=True)
        attributes = [kinds.get(n) or Attribute.nominal(n, sorted(set(c))) for n, c in columns]
        return Dataset.from_rows(Schema("pots", attributes), rows)

    rows = [[f"p{n}", ["red", "blue"][n % 2], n // 2, ["=ok", "bad"][n % 2]] for n in range(12)]
    train = saved(pots(["pot", "hue", "n", "state"], rows))
    cli.ok("train", train, "--id", "pot", "--recipe", "standardize", "-o", "m")
    rows = [["x", 1, "blue", "=q1"], ["y", 2, "teal", "q2"], ["z", 2, "teal", "q3"]]
    new = saved(pots(["note", "n", "hue", "pot"], rows), "new.arff")
    done = cli.ok("predict", new, "--model", "m", "--probabilities", "-q")
    assert done.stdout.splitlines()[:3] == [
        "row,pot,predicted,probability,p_=ok,p_bad",
        "1,'=q1,bad,1.0,0.0,1.0",
        "2,q2,'=ok,0.5,0.5,0.5",
    ]
    (warning,) = done.stderr.splitlines()
    assert "2 values taken as missing" in warning
    assert "'hue' of the training data is absent" in cli.fails(
        "predict", saved(pots(["n"], [[1]]), "few.arff"), "--model", "m"
    )


def test_actual_is_the_inputs_own_label_as_the_recipe_renames_it(cli, saved):
    data = blobs(30, 2)
    cli.ok("train", saved(data), "--recipe", "relabel --map a=yes | nb", "-o", "m")
    new = saved(Dataset.from_arrays([[0, 0]] * 3, ["a", "unknown", None]))
    lines = table(cli.ok("predict", new, "--model", "m").stdout)
    assert [line["actual"] for line in lines] == ["yes", "unknown", ""]


def test_info_and_evaluate_take_a_model(cli):
    cli.ok("train", IONOSPHERE, "--recipe", "pca --dim 3 | ib1", "-o", "m")
    info = cli.json("info", "m")
    assert (info["recipe"], info["labels"]) == ("pca --dim 3 | ib1", ["b", "g"])
    assert "It holds rows of your data" in cli.ok("info", "m").stdout
    assert cli.json("evaluate", IONOSPHERE, "--model", "m")["results"][0]["correct"] == 351
    assert "give nothing to fit" in cli.fails(
        "evaluate", IONOSPHERE, "--model", "m", "--folds", 3, status=2
    )
    assert "this is a model" in cli.fails("apply", IONOSPHERE, "--filter", "m")


@pytest.fixture
def members(tmp_path):
    Pipeline.parse("pca --dim 2 | j48").fit(blobs(30, 3)).save(tmp_path / "m")
    with zipfile.ZipFile(tmp_path / "m") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_model_holds_only_json_and_plain_arrays(members):
    assert json.loads(members.pop("model.json"))["version"] == 3
    assert all(np.load(io.BytesIO(m), allow_pickle=False).dtype != object for m in members.values())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"version": 3', b'"version": 4', "version 4, from a newer arfftools"),
        (b'"dim": 2', b'"dim": 1', "damaged"),
        (b"'shape': (2, 3)", b"'shape': (3, 2)", "damaged"),
        (b'"steps"', b'"stops"', "damaged"),
    ],
)
def test_an_altered_or_newer_model_gets_a_message(members, tmp_path, old, new, message):
    with zipfile.ZipFile(tmp_path / "other", "w") as archive:
        for name, contents in members.items():
            archive.writestr(name, contents.replace(old, new))
    with pytest.raises(DataError, match=message):
        arfftools.load_model(tmp_path / "other")


def test_a_model_cut_short_gets_one_line(cli, members, saved):
    cut = saved((cli.folder / "m").read_bytes()[:-40], "cut.model")
    for command in (["predict", IONOSPHERE, "--model", cut], ["info", cut]):
        assert "cut.model: this is no saved" in cli.fails(*command)


def test_our_own_fault_is_not_called_damage(members, tmp_path, monkeypatch):
    monkeypatch.setattr(arfftools.J48, "_prepare", lambda self: self.no_such_thing)
    with pytest.raises(AttributeError):
        arfftools.load_model(tmp_path / "m")


@pytest.mark.parametrize("path", sorted(RECORDED.glob("*/*.model")), ids=lambda path: path.stem)
def test_recorded_models_open_for_good(path, tmp_path):
    rows = arfftools.read_stream(path.with_name("input.arff"))
    write_model_predictions(arfftools.load_model(path), rows, tmp_path / "out.csv")
    found, expected = map(pandas.read_csv, (tmp_path / "out.csv", path.with_suffix(".csv")))
    pandas.testing.assert_frame_equal(found, expected, atol=2e-6)


def test_python_predicts_whatever_the_class_column_holds():
    data = blobs(30, 2)
    new = Dataset.from_arrays(data.to_arrays()[0], ["unknown"] * 30)
    for model in (arfftools.J48().fit(data), Pipeline.parse("standardize | nb").fit(data)):
        assert model.predict(new) == model.predict(data)


def test_predictions_take_no_other_formats_name(cli, members):
    data = cli.folder / "data.arff"
    arfftools.write(blobs(3, 3), data)
    assert "not .xlsx" in cli.fails("predict", data, "--model", "m", "-o", "p.xlsx", status=2)
    cli.ok("predict", data, "--model", "m", "-o", "p.tsv")
    assert (cli.folder / "p.tsv").read_text().startswith("row\tactual\t")
    assert "give --recipe once" in cli.fails(
        "train", data, *["--recipe", "nb"] * 2, "-o", "x", status=2
    )


def test_a_model_says_what_each_step_learned(cli):
    recipe, options = "discretize --bins 2 --attributes 3 | nb", ["--folds", 2, "--show-model"]
    model = arfftools.Pipeline.parse(recipe).fit(arfftools.read(IONOSPHERE))
    model.save(cli.folder / "m.model")
    learned = model.describe()
    assert {row["step"] for row in learned} == set(recipe.split(" | "))
    assert cli.json("info", "m.model")["learned"] == learned
    assert cli.json("evaluate", IONOSPHERE, "--recipe", recipe, *options)["learned"] == {
        recipe: learned
    }
    text = cli.ok("info", "m.model").stdout
    assert "nb learned:\nattribute" in text
    assert "more, in --json" in text
