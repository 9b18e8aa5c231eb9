"""What is settled, refused or said before and after scoring."""

from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import weka as real
from support.datasets import blobs
from support.places import IONOSPHERE, SPAM, words_of
from support.remarks import warnings_of

import arfftools
from arfftools import Attribute, DataError, Dataset, DataWarning, Schema
from arfftools.data.guessing.keys import key_columns


def with_first(data, attribute, cells):
    schema = Schema("r", (attribute, *data.schema.attributes))
    return Dataset(schema, np.column_stack([cells, data.values]), data.weights)


@pytest.mark.parametrize(
    ("attribute", "cells"),
    [
        (Attribute("n"), np.arange(1, 61)),
        (Attribute("n"), np.random.default_rng(0).permutation(60)),
        (Attribute("CustomerID"), np.random.default_rng(0).integers(10**8, size=60)),
        (Attribute.nominal("n", map(str, range(60))), np.arange(60)),
    ],
)
def test_a_key_among_the_predictors_is_an_id(attribute, cells):
    plain = blobs(60, 3)
    data = with_first(plain, attribute, cells)
    for recipe in ("pca | nb", "j48", "normalize | ib1"):
        scored = arfftools.evaluate(data, recipe)
        assert scored.to_dict()["keys"] == [attribute.name]
        expected = arfftools.evaluate(plain, recipe).results[0].probabilities
        np.testing.assert_allclose(scored.results[0].probabilities, expected)
    assert arfftools.evaluate(data.with_ids("none"), "nb").to_dict()["keys"] == []


def sorted_noise(rows=200, name="n"):
    """Random values, with a row number that tells the class only because the file is sorted."""
    values = np.column_stack([np.arange(rows), np.random.default_rng(1).normal(size=(rows, 3))])
    classes = np.arange(rows) >= rows // 2
    return Dataset.from_arrays(values, classes, names=[name, "a", "b", "c"])


@pytest.mark.parametrize("name", ["n", "Id"])
@pytest.mark.parametrize(
    "steps",
    [
        "normalize",
        "shuffle | standardize",
        "sample --size 50%",
        "sample --size 70% | normalize",
        "discretize",
        "shuffle | rp --dim 3",
    ],
)
def test_a_key_stays_out_whatever_came_before(steps, name):
    data = arfftools.Pipeline(steps).fit_transform(sorted_noise(name=name))
    assert arfftools.evaluate(data, "j48", folds=5).results[0].percent_correct < 70


def test_a_long_file_that_only_starts_like_a_key_has_none():
    labels = Attribute.nominal("zip", map(str, range(1500)))
    assert not key_columns(with_first(blobs(4500, 2), labels, np.arange(4500) % 1500))


def test_amounts_that_all_differ_are_no_key():
    prices = np.random.default_rng(0).integers(10**6, size=60)
    assert not key_columns(with_first(blobs(60, 3), Attribute("price"), prices))
    years = with_first(blobs(60, 3), Attribute("year"), np.arange(1950, 2010))
    assert not key_columns(years.with_class("x1"))  # beside a class of amounts


def test_a_split_keeps_its_key_an_id(cli, saved):
    cli.ok("split", saved(sorted_noise()), "--train-out", "a.arff", "--test-out", "b.arff")
    report = cli.json("evaluate", "a.arff", "--test", "b.arff", "--classifier", "j48")
    assert report["results"][0]["percent_correct"] < 70


def test_weka_scores_each_file_of_rp_runs_as_we_did(cli, saved, weka):
    report = cli.json("rp", saved(sorted_noise()), "--dim", 3, "--runs", 3, "--classifier", "j48")
    assert report["keys"] == ["n"]
    for run in report["runs"]:
        theirs = weka.correct("trees.J48", "-t", cli.folder / run["file"], "-split-percentage", 67)
        assert theirs == run["results"][0]["correct"]


def test_rp_runs_replaces_only_its_own_files(cli, saved):
    command = ("rp", saved(blobs(30, 3)), "--dim", 2, "--runs", 2)
    cli.ok(*command)
    cli.ok(*command)
    mine = saved("my notes", "data-rp2-gaussian-seed43.arff")
    assert "did not write it" in cli.fails(*command)
    assert mine.read_text() == "my notes"


PIPED_STEPS = [
    "select --by correlation --dim 5",
    "select --by cfs",
    "lda",
    "discretize --method mdl",
    "discretize",
    "balance --method oversample",
    "balance --method smote",
    "balance --method undersample",
    "sample --replace",
    "sample --stratify --size 80%",
    "pca --dim 8",
    "rp --dim 8",
    "kpca --dim 5",
    "cluster --clusters 4",
    "normalize",
    "standardize",
    "shuffle",
    "impute",
    "onehot",
]


def noise(seed):
    """A sorted file with a row number, many columns of noise, and labels drawn at random."""
    random = np.random.default_rng(seed)
    values = np.column_stack([np.arange(150), random.normal(size=(150, 120))])
    return Dataset.from_arrays(values, np.sort(random.random(150) < 0.45))


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PIPED_STEPS), min_size=1, max_size=3), st.integers(0, 99))
def test_no_pipe_both_succeeds_and_beats_chance(steps, seed):
    try:
        data = arfftools.Pipeline(steps).fit_transform(noise(seed))
        evaluation = arfftools.evaluate(data, "nb,ib1,j48", folds=4)
    except DataError:
        return
    three_deviations = 3 * 50 / np.sqrt(len(data))
    for result in evaluation.results:
        assert result.percent_correct < max(50, evaluation.baseline_percent) + three_deviations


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
    assert arfftools.evaluate(data, "nb").class_name == "class-att"


def test_a_column_named_class_is_the_class_unless_the_last_could_be(cli, saved):
    rows = "".join(f"{row % 3},{row * 0.37},{row % 2}\n" for row in range(30))
    both = saved("Class,x,flag\n" + rows, "both.csv")
    for command in (["evaluate"], ["pca"], ["train", "-o", "m"], ["rank"]):
        assert "--class Class or --class last" in cli.fails(*command, both)
    assert cli.json("evaluate", both, "--class", "last")["class"] == "flag"
    piped = cli.ok("shuffle", both, "--class", "Class").stdout
    assert cli.json("evaluate", stdin=piped)["class"] == "Class"
    one = saved("Class,x\n" + "".join(f"{row % 3},{row * 0.37}\n" for row in range(30)), "one.csv")
    assert cli.json("evaluate", one)["class"] == "Class"


@pytest.mark.parametrize(
    ("classes", "classifiers", "label_count"),
    [
        (np.arange(400) % 20 * 7, None, 20),
        (np.arange(400) % 26, "nb", 26),
        (np.arange(400) % 26, "forest", 0),
        (np.arange(400) % 26 + 18, None, 0),
    ],
)
def test_whole_numbers_are_labels_if_few_or_codes(classes, classifiers, label_count):
    data = Dataset.from_arrays(np.column_stack([blobs(400, 2).values[:, :2], classes]))
    assert len(arfftools.evaluate(data.with_class("last"), classifiers).labels) == label_count


def test_amounts_are_refused_by_a_learner_of_labels_until_they_are_nominal():
    ages = np.column_stack([blobs(400, 2).values[:, :2], np.arange(400) % 26 + 18])
    data = Dataset.from_arrays(ages).with_class("last")
    with pytest.raises(DataError, match="arfftools nominal"):
        arfftools.evaluate(data, "j48")
    assert len(arfftools.evaluate(arfftools.Nominal().fit_transform(data), "j48").labels) == 26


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


def advised_words(message, file):
    """The words of the command that a refusal gives, after arfftools, for this FILE."""
    return [file if word == "FILE" else word for word in words_of(message.split("`")[1])][1:]


@pytest.mark.parametrize(
    "command",
    [
        ["evaluate", "--folds", 3],
        ["split", "--train-out", "a.arff"],
        ["rp", "--dim", 2, "--runs", 1],
        ["rank", "--folds", 3],
        ["compare", "--recipe", "nb"],
        ["study", "--dims", 2],
        ["train", "--recipe", "ibk:{1,3}", "-o", "m"],
    ],
    ids=lambda command: command[0],
)
def test_every_command_that_splits_refuses_a_leak(cli, saved, command):
    copied = saved(arfftools.Pipeline("sample --replace").fit_transform(blobs(40, 3)))
    assert "sample, which copied rows" in cli.fails(command[0], copied, *command[1:])


def test_a_leaks_advice_gives_chance_and_allowing_it_is_recorded(cli, saved):
    path = saved(noise(0))
    selected = cli.ok("select", path, "--by", "correlation", "--dim", 12).stdout
    command = ("evaluate", "--classifier", "nb", "--folds", 5)
    honest = cli.json(*advised_words(cli.fails(*command, stdin=selected), path))
    assert honest["results"][0]["percent_correct"] < 60
    leaky = cli.json(*command, "--allow", "leak", stdin=selected)
    assert leaky["results"][0]["percent_correct"] > 65
    assert (leaky["allowed"], honest["allowed"]) == (["leak"], [])
    assert "--allow leak" in cli.ok(*command, "--allow", "leak", stdin=selected).stdout


@pytest.mark.parametrize(
    ("ending", "is_leak"),
    [
        ("supervised.attribute.Discretize-Rfirst-last", True),
        ("unsupervised.instance.Resample-S1-Z100.0", True),
        ("supervised.instance.Resample-B0.0-S1-Z50.0-no-replacement", False),
        ("unsupervised.attribute.Discretize-B10", False),
    ],
)
def test_a_relation_tells_of_wekas_filters(ending, is_leak):
    data = blobs(30, 2)
    data = data.with_schema(replace(data.schema, relation=f"r-weka.filters.{ending}"))
    with pytest.raises(DataError, match="Weka's") if is_leak else nullcontext():
        arfftools.evaluate(data, "nb")


@pytest.mark.parametrize("convert", [Dataset.to_dense, Dataset.to_sparse])
def test_test_rows_that_are_training_rows_are_refused(convert):
    data = blobs(60, 3)
    with pytest.raises(DataError, match="30 of the 30 test rows are training rows"):
        arfftools.evaluate(data, "ib1", test=convert(data.take(slice(30))))
    allowed = arfftools.evaluate(data, "ib1", test=data.take(slice(30)), allow="leak")
    assert allowed.results[0].percent_correct == 100


def test_rows_that_are_equal_by_nature_are_no_leak():
    coins = np.random.default_rng(0).integers(2, size=(200, 4))
    train, test = arfftools.split(Dataset.from_arrays(coins[:, :3], coins[:, 3]))
    assert arfftools.evaluate(train, "nb", test=test).has_scores


def test_a_header_names_no_file_to_open(cli, saved):
    saved("the\n", "stop.txt")
    words = cli.ok("vectorize", SPAM.with_name("notes.arff"), "--stop-words", "stop.txt").stdout
    (cli.folder / "stop.txt").unlink()
    assert "stop.txt" not in words
    old = "% arfftools fitted: vectorize --stop-words stop.txt\n" + words
    assert cli.json("evaluate", "--classifier", "nbm", stdin=old)["fitted_on_all_rows"] == [
        "vectorize"
    ]


@pytest.mark.parametrize(
    "recipes",
    [
        "{derive x1=exp(x1),} | linear",
        "{derive x1=2*x1,} | linear | vote",
        ["linear", "derive x1=x1+1 | linear"],
    ],
)
def test_recipes_may_not_put_the_class_in_different_units(recipes):
    data = blobs(40, 3).with_class("x1")
    with pytest.raises(DataError, match="class 'x1' in different units"):
        arfftools.evaluate(data, recipes=recipes)
    assert arfftools.evaluate(data, recipes="derive x1=2*x1 | {derive x2=-x2,} | linear").has_scores


def test_predict_gives_the_actual_class_in_the_models_unit(cli, saved):
    path = saved("x,price\n" + "".join(f"{x},{10.0**x}\n" for x in range(1, 6)), "p.csv")
    cli.ok("train", path, "--recipe", "derive price=log10(price) | linear", "-o", "m")
    row, actual, predicted = cli.ok("predict", path, "--model", "m").stdout.split()[2].split(",")
    assert (row, float(actual), float(predicted)) == ("2", 2, pytest.approx(2))


def test_shuffle_in_a_recipe_leaves_the_test_rows_in_place():
    data = blobs(60, 3)
    evaluation = arfftools.evaluate(data, "shuffle | nb", folds=3)
    np.testing.assert_array_equal(evaluation.actual, data.values[evaluation.rows, -1])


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
    with pytest.raises(DataError, match="with FILE as rows left it") as raised:
        arfftools.evaluate(data, "nb")
    assert advised_words(str(raised.value), "FILE")[-1] == "select --dim 1 | nb"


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
    with pytest.raises(DataError, match=r"training data lacks: 2.*--allow far"):
        arfftools.evaluate(train, test=test)
    recoded = arfftools.Derive("y=y-1").fit_transform(test)
    assert arfftools.evaluate(train, "ib1", test=recoded).results[0].percent_correct == 100
    assert "lacks" not in warnings_of(train, test=train.take([0, 2]))


def test_a_saved_model_keeps_its_class(cli, saved):
    data, model = blobs(30, 2), cli.folder / "m.model"
    arfftools.Pipeline.parse("nb").fit(data).save(model)
    command = ["evaluate", saved(data), "--model", model, "--class"]
    assert "leave out --class" in cli.fails(*command, "first", status=2)
    assert cli.json(*command, data.schema.names[-1])["test_rows"] == 30


def test_an_area_under_a_curve_is_unfair_without_probabilities():
    options = {"metric": "auc", "folds": 2, "repeats": 1, "jobs": 1}
    with pytest.warns(DataWarning, match="ROC area is low for oner however well"):
        arfftools.compare({"data": blobs(40, 3)}, ["nb", "smo", "oner"], **options)


def test_the_warning_of_a_poor_score_names_its_metric():
    assert "majority class, by percent correct" in warnings_of(blobs(40, 3), "oner --min-bucket 99")


@pytest.mark.parametrize(
    ("steps", "target", "advice"),
    [
        ("select --dim 1 | cluster", "cluster", "mend that, since cluster made the class"),
        ("cluster | balance", "cluster", "--class cluster --recipe 'balance | j48'"),
        ("rename --map c=d | balance", "d", "--class d --recipe 'balance | j48'"),
    ],
)
def test_a_step_that_made_the_class_stays_out_of_the_advised_recipe(cli, steps, target, advice):
    (cli.folder / "w.csv").write_text("a,c\n" + "1,x\n2,y\n7,x\n" * 4)
    cli.ok("run", "w.csv", "--recipe", steps, "-o", "w.arff")
    said = cli.fails("evaluate", "w.arff", "--class", target, "--classifier", "j48")
    assert advice in said.replace('"', "'")  # Windows has only double quotes


def test_labels_that_become_words_are_no_id():
    texts = [f"text w{row}" for row in range(24)]
    schema = Schema("r", (Attribute.nominal("text", texts), Attribute.nominal("c", "ab")))
    data = Dataset.from_rows(schema, [[text, "ab"[row % 2]] for row, text in enumerate(texts)])
    for steps in ("vectorize --attributes text", "string --attributes text | vectorize"):
        assert not arfftools.evaluate(data, f"{steps} | nbm").conditions.keys
    assert arfftools.evaluate(data, "zeror").conditions.keys == ("text",)


def test_a_label_that_is_a_number_is_found_as_its_file_spells_it(saved):
    data = arfftools.read(saved("+1 1:1\n-1 1:2\n-1 1:1\n" * 4, "signs.libsvm"))

    def scores(one):
        recipe = (
            f"balance --method smote --label {one} | nb | decide --error-costs {one}=5,-1:{one}=2"
        )
        (result,) = arfftools.evaluate(data, recipe, test=data, positive=one).results
        return result.cost, result.f_measure

    assert scores("+1") == scores("1")
