"""train, predict, and the model file."""

import csv
import io
import json
import warnings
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
    # Within the training ranges, where a neighbour's answer is the same alone and in a test file.
    ranges = train.values.min(axis=0), train.values.max(axis=0)
    test = replace(test, values=np.clip(test.values, *ranges))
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


@pytest.mark.parametrize(
    "name", ["ib1", "ibk:3", "knn:2", "j48", "nb", "smo --probabilities", "oner"]
)
@pytest.mark.parametrize("seed", [1, 4, 9])
def test_blocks_and_saving_change_no_prediction(saved, tmp_path, name, seed):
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
    model = arfftools.load_model(path)
    write_model_predictions(model, rows, tmp_path / "out.csv")
    found, expected = map(pandas.read_csv, (tmp_path / "out.csv", path.with_suffix(".csv")))
    if model.model.traits.gives_margins:  # its votes were recorded as probabilities
        expected["probability"] = np.nan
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


PEOPLE = "% Ann's private note\n@relation r\n@attribute name {private1,private2,private3}\n" + (
    "@attribute pay numeric\n@attribute x numeric\n@attribute y {a,b}\n@data\n"
    + "private1,77771,1,a\nprivate2,77772,2,b\nprivate3,77773,1.5,a\n" * 4
)


@pytest.mark.parametrize(
    ("recipe", "ids"),
    [
        ("remove --attributes name,pay | nb", None),
        ("shuffle | derive z=2*x | remove --attributes name,pay | nb", None),
        ("impute | remove --attributes name | j48", None),
        ("remove --attributes name,pay | ibk:{1,3} | vote", None),
        ("remove --attributes name,pay | nb | decide --threshold a=0.4", None),
        ("normalize | nb", "name,pay"),
    ],
)
def test_a_model_holds_only_what_predicting_needs(saved, tmp_path, recipe, ids):
    data = arfftools.read(saved(PEOPLE), id_attributes=ids)
    model = Pipeline(recipe).fit(data)
    model.save(tmp_path / "m")
    with zipfile.ZipFile(tmp_path / "m") as archive:
        contents = b"".join(map(archive.read, archive.namelist()))
    assert b"private" not in contents
    assert "impute" in recipe or b"7777" not in contents
    with warnings.catch_warnings(action="error"):
        assert arfftools.load_model(tmp_path / "m").predict(data) == model.predict(data)


def heights(metres, **options):
    return Dataset.from_arrays([[value, 40 * value] for value in metres], **options).with_class(
        "x2"
    )


@pytest.mark.parametrize("is_saved", [False, True])
def test_new_rows_far_outside_training_are_refused(tmp_path, is_saved):
    model = Pipeline("linear").fit(heights(np.linspace(1.5, 1.9, 20)))
    if is_saved:
        model.save(tmp_path / "m")
        model = arfftools.load_model(tmp_path / "m")
    for odd in ([170, 182, 165], [1.7, 1.8, -999, 1.6], [1.7, 1.8, 9999, 1.6]):
        with pytest.raises(DataError, match="--allow far"):
            model.predict(heights(odd))
    assert model.predict(heights([170]), allow="far") == [pytest.approx(6800)]
    with pytest.warns(arfftools.DataWarning, match="far outside"):
        assert model.predict(heights([1.7, 1.8, 170]))[0] == pytest.approx(68)


def test_rows_that_skipped_a_filter_are_refused_until_it_is_applied(cli, saved):
    train, test = arfftools.split(blobs(90, 3))
    scaled = cli.ok("standardize", saved(train), "--save", "f").stdout
    cli.ok("train", "--recipe", "nb", "-o", "m", stdin=scaled)
    raw = saved(test, "new.arff")
    assert "`arfftools apply` that filter first (--allow unverified" in cli.fails(
        "predict", raw, "--model", "m"
    )
    applied = cli.ok("apply", raw, "--filter", "f").stdout
    predicted = [
        row["predicted"] for row in table(cli.ok("predict", "--model", "m", stdin=applied).stdout)
    ]
    assert predicted == Pipeline("standardize | nb").fit(train).predict(test)
    cli.ok("apply", raw, "--filter", "f", "-o", "new.csv")
    assert "CSV cannot keep" in cli.ok("predict", "new.csv", "--model", "m").stderr


def test_a_label_is_found_but_for_case_and_spaces():
    def rows(labels):
        schema = arfftools.Schema(
            "r",
            (arfftools.Attribute.nominal("sky", labels), arfftools.Attribute.nominal("y", "abc")),
        )
        return Dataset.from_rows(schema, [*zip(labels, "abc", strict=True)] * 3)

    model = Pipeline("j48").fit(rows(["sun", "light rain", "Snow"]))
    assert model.predict(rows(["SUN", " Light  Rain", "snow"]))[:3] == ["a", "b", "c"]
