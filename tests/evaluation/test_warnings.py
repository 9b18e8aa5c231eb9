"""What is said when a score would mislead."""

import shlex
from dataclasses import replace

import numpy as np
import pytest
from support import weka as real
from support.datasets import blobs
from support.places import IONOSPHERE, SPAM
from support.remarks import warnings_of

import arfftools
from arfftools import Attribute, Dataset, DataWarning, Schema


def with_first(data, attribute, cells):
    schema = Schema("r", (attribute, *data.schema.attributes))
    return Dataset(schema, np.column_stack([cells, data.values]), data.weights)


@pytest.mark.parametrize(
    ("attribute", "cells"),
    [
        (Attribute("n"), np.arange(1, 61)),
        (Attribute("n"), np.random.default_rng(0).permutation(60)),
        (Attribute("n"), np.arange(60) ** 2),
        (Attribute("n"), np.arange(60) / 17.3 - 1.7),
        (Attribute("CustomerID"), np.random.default_rng(0).integers(10**8, size=60)),
        (Attribute.nominal("n", map(str, range(60))), np.arange(60)),
    ],
)
def test_a_key_among_the_predictors(attribute, cells):
    data, name = with_first(blobs(60, 3), attribute, cells), attribute.name
    assert f"pass --id {name}" in warnings_of(data, "pca | nb")
    assert "--id" not in warnings_of(data.with_ids(name), "nb")
    assert "--id" not in warnings_of(data, f"remove --attributes {name} | nb")


def test_selection_warns_of_a_key_too():
    data = with_first(blobs(60, 3), Attribute("n"), np.arange(60))
    for use in (arfftools.rank, arfftools.Select("cfs").fit):
        with pytest.warns(DataWarning, match="pass --id n"):
            use(data)


def test_amounts_that_all_differ_are_no_key():
    prices = np.random.default_rng(0).integers(10**6, size=60)
    assert "--id" not in warnings_of(with_first(blobs(60, 3), Attribute("price"), prices), "nb")


def test_ids_come_out_beside_the_predictions(cli, saved):
    data = with_first(blobs(30, 2), Attribute("key"), np.arange(30) + 500)
    done = cli.ok("evaluate", saved(data), "--id", "key", "--folds", 3, "--predictions", "-")
    header, *lines = (line.split(",") for line in done.stdout.splitlines())
    assert header == ["classifier", "row", "key", "actual", "predicted", "probability"]
    assert {int(line[2]) - int(line[1]) for line in lines} == {499}


def test_wekas_word_vectors_have_their_class_first(weka, saved):
    words = weka.filter(
        "attribute.StringToWordVector", "-W 50", weka.load(real.example("ReutersCorn-test"))
    )
    data = arfftools.read(saved(str(words)))
    assert "say which with --class class-att" in warnings_of(data, "nb")
    assert "--class" not in warnings_of(data.with_class("first"), "nb")


def test_a_first_column_named_class_is_pointed_out_until_the_class_is_chosen(cli, saved):
    data = blobs(30, 2)
    path = saved(
        Dataset(Schema("r", data.schema.attributes[::-1]), data.values[:, ::-1], data.weights)
    )
    assert "'class' is named like one" in cli.ok("evaluate", path).stderr
    assert "named like one" not in cli.ok("evaluate", path, "--class", "last").stderr


def test_a_collapsed_svm_points_to_smo():
    said = warnings_of(arfftools.read(real.example("glass")), "svm,zeror", folds=10)
    assert "svm does no better than always guessing the majority class, by percent" in said
    assert "and never predicts" in said
    assert "try smo" in said
    assert "zeror" not in said


@pytest.mark.parametrize("path", [IONOSPHERE, SPAM])
def test_sound_data_draws_no_warning(path):
    assert warnings_of(arfftools.read(path)) == ""


def test_thousands_of_declared_classes_cost_nothing_on_the_terminal(cli, saved):
    data = blobs(12, 2)
    many = Attribute.nominal("class", map(str, range(3000)))
    data = replace(data, schema=Schema("r", (*data.schema.attributes[:2], many)))
    assert len(cli.ok("evaluate", saved(data), "--details").stdout.splitlines()) < 60


def test_weights_too_heavy_to_add_up_get_one_line(cli, saved):
    path = saved(replace(blobs(12, 2), weights=np.full(12, 1e308)))
    for command in ("evaluate", "info"):
        assert "weight is past the limit" in cli.fails(command, path, "--json")


def test_a_leak_is_named_where_its_record_would_stop_counting(cli):
    copied = cli.ok("balance", IONOSPHERE, "--method", "oversample").stdout
    done = cli.ok("split", "--train-out", "a.arff", "--test-out", "b.csv", stdin=copied)
    assert "warning: this data went through balance, which copied rows" in done.stderr
    assert "warning: CSV cannot record that balance saw all these rows" in done.stderr


def test_scoring_on_the_training_rows_is_pointed_out(caplog):
    train, test = arfftools.split(blobs(60, 3))
    model = arfftools.IB1().fit(train)
    with caplog.at_level("INFO", "arfftools"):
        arfftools.evaluate(train, test=test)
        arfftools.evaluate(test, model=model)
        assert "the training rows" not in caplog.text
        arfftools.evaluate(train, test=train)
        arfftools.evaluate(train, model=model)
        assert caplog.text.count("the training rows") == 2


def test_the_honest_command_keeps_the_rows_that_were_chosen_first():
    data = arfftools.Pipeline.parse("rows --where x1>0 | select --dim 1").fit_transform(
        blobs(90, 3)
    )
    said = warnings_of(data, "nb")
    assert "with FILE as rows left it" in said
    assert shlex.split(said.partition("run: ")[2].splitlines()[0])[-1] == "select --dim 1 | nb"


def test_ids_come_out_of_a_test_file_that_has_no_marks():
    data = with_first(blobs(9, 2), Attribute("key"), np.arange(9) + 500)
    evaluation = arfftools.evaluate(data.with_ids("key"), "nb", test=data.take([4, 2]))
    assert evaluation.ids == {"key": ["504", "502"]}


@pytest.mark.parametrize("files", ["copy.arff", "shuffled.arff", "other.arff copy.arff"])
def test_a_recipe_may_not_append_the_tested_rows(files, saved, tmp_path, monkeypatch):
    data = blobs(40, 3)
    monkeypatch.chdir(tmp_path)
    saved(data, "copy.arff")
    saved(arfftools.Shuffle().fit_transform(data), "shuffled.arff")
    saved(blobs(40, 3, seed=1), "other.arff")
    recipe = f"append {files}"
    for call in (
        lambda: arfftools.evaluate(data, recipes=recipe),
        lambda: arfftools.evaluate(blobs(40, 3, seed=2), recipes=recipe, test=data),
        lambda: arfftools.compare({"data": data}, recipe),
        lambda: arfftools.run_study(data, arfftools.StudySettings(recipe=recipe)),
    ):
        with pytest.raises(arfftools.OptionError, match="every test row would be trained on"):
            call()
    assert arfftools.evaluate(data, recipes="append other.arff").has_scores


def test_a_test_file_that_codes_the_class_otherwise():
    schema = Schema("r", (Attribute("x"), Attribute("y")))
    train, test = (
        Dataset.from_rows(schema, [[x, x % 2 + first] for x in range(10)]) for first in (0, 1)
    )
    assert "training data lacks, so those rows can only be wrong: 2" in warnings_of(
        train, test=test
    )
    assert "lacks" not in warnings_of(train, test=train.take([0, 2]))


def test_a_saved_model_keeps_its_class(cli, saved):
    data, model = blobs(30, 2), cli.folder / "m.model"
    arfftools.Pipeline.parse("nb").fit(data).save(model)
    command = ["evaluate", saved(data), "--model", model, "--class"]
    assert "leave out --class" in cli.fails(*command, "first", status=2)
    assert cli.json(*command, data.schema.names[-1])["test_rows"] == 30


def test_an_area_under_a_curve_is_unfair_without_probabilities():
    options = {"metric": "auc", "folds": 2, "repeats": 1, "jobs": 1}
    with pytest.warns(DataWarning, match="ROC area is low for smo however well"):
        arfftools.compare({"data": blobs(40, 3)}, ["nb", "smo"], **options)


def test_the_warning_of_a_poor_score_names_its_metric():
    assert "majority class, by percent correct" in warnings_of(blobs(40, 3), "oner --min-bucket 99")


@pytest.mark.parametrize(
    ("steps", "target", "advice"),
    [
        ("cluster", "cluster", "No recipe can mend that, since cluster made the class"),
        ("cluster | normalize", "cluster", "--class cluster --recipe 'normalize | j48'"),
        ("rename --map c=d | normalize", "d", "--class d --recipe 'normalize | j48'"),
    ],
)
def test_a_step_that_made_the_class_stays_out_of_the_advised_recipe(cli, steps, target, advice):
    (cli.folder / "w.csv").write_text("a,c\n" + "1,x\n2,y\n7,x\n" * 4)
    cli.ok("run", "w.csv", "--recipe", steps, "-o", "w.arff")
    said = cli.ok("evaluate", "w.arff", "--class", target, "--classifier", "j48").stderr
    assert advice in said.replace('"', "'")  # Windows has only double quotes


def test_labels_that_become_words_are_no_id_and_the_error_names_them():
    texts = [f"text w{row}" for row in range(24)]
    schema = Schema("r", (Attribute.nominal("text", texts), Attribute.nominal("c", "ab")))
    data = Dataset.from_rows(schema, [[text, "ab"[row % 2]] for row, text in enumerate(texts)])
    with pytest.raises(arfftools.DataError, match="no string attribute") as raised:
        warnings_of(data, "vectorize | nbm")
    for steps in (str(raised.value).split("`")[1], "string --attributes text | vectorize"):
        assert "--id" not in warnings_of(data, f"{steps} | nbm")
    assert "--id text" in warnings_of(data, "nominal --attributes text | nb")


def test_a_label_that_is_a_number_is_found_as_its_file_spells_it(saved):
    data = arfftools.read(saved("+1 1:1\n-1 1:2\n-1 1:1\n" * 4, "signs.libsvm"))

    def scores(one):
        recipe = (
            f"balance --method smote --label {one} | nb | decide --error-costs {one}=5,-1:{one}=2"
        )
        (result,) = arfftools.evaluate(data, recipe, test=data, positive=one).results
        return result.cost, result.f_measure

    assert scores("+1") == scores("1")
