"""A recipe gives what the pipe gives, and never learns from a test row."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB
from support import weka as real
from support.datasets import assert_same, blobs
from support.filters import CASES, mixed, save_table_to_join
from support.places import IONOSPHERE, NOTES, needs_posix

import arfftools
from arfftools import DataError, Dataset, OptionError, Pipeline
from arfftools.scoring.splits import split_rows

FILTERS = "weka.filters.unsupervised.attribute"


@needs_posix
@pytest.mark.parametrize(
    ("path", "recipe"),
    [
        (IONOSPHERE, "shuffle --seed 3 | standardize | pca --dim 4 | relabel --map g=good"),
        (NOTES, "vectorize --tfidf | prune --min 2 | rp --dim 3"),
    ],
)
def test_run_gives_what_the_pipe_gives(cli, path, recipe):
    piped = cli.shell(f"cat '{path}' | arfftools {recipe.replace('|', '| arfftools')}")
    assert cli.ok("run", path, "--recipe", recipe, "--save", "f").stdout == piped.stdout
    assert str(arfftools.load_filter(cli.folder / "f")) == recipe


def test_row_filters_leave_new_rows_alone():
    data = blobs(20, 3)
    fitted = Pipeline.parse("shuffle | normalize").fit(data)
    assert_same(fitted.transform(data), arfftools.Normalize().fit_transform(data))
    assert fitted.fit_transform(data).to_rows() != fitted.transform(data).to_rows()


@pytest.mark.parametrize("name", CASES)
def test_no_step_sees_a_test_row(monkeypatch, saved, name):
    """Wreck the test rows: the classifier must be given the very same rows to learn from."""
    monkeypatch.chdir(saved(mixed().take(slice(9)), "more.arff").parent)
    save_table_to_join(Path.cwd())
    data, fitted, fit = mixed(), [], arfftools.IB1.fit_resolved
    monkeypatch.setattr(
        arfftools.IB1,
        "fit_resolved",
        lambda self, rows, **options: fitted.append(fit(self, rows, **options)),
    )
    test = split_rows(len(data), 16, 1)[1]
    values, texts = data.values.copy(), data.objects["text"].copy()
    values[test], texts[test] = values[test[0]] * [1, -9, 0, 0, 1, 70, 0, 1], "other words"
    for rows in (data, replace(data, values=values, objects={"text": texts})):
        evaluation = arfftools.evaluate(rows, Pipeline([CASES[name].step, "ib1"]), time="none")
        assert evaluation.rows.tolist() == test.tolist()
    assert fitted[0].saved_bytes() == fitted[1].saved_bytes()


@pytest.mark.parametrize("scheme", [("j48", "trees.J48"), ("nb", "bayes.NaiveBayes")], ids=str)
@pytest.mark.parametrize(
    ("recipe", "twin"),
    [
        ("standardize", "Standardize"),
        ("normalize", "Normalize"),
        ("remove --attributes 1,3", "Remove -R 1,3"),
    ],
)
@pytest.mark.parametrize("source", ["diabetes", "credit-g", "labor"])
def test_a_recipe_predicts_as_filtered_classifier_does(weka, source, recipe, twin, scheme):
    path = real.example(source)
    data, theirs = arfftools.read(path), weka.load(path)
    options = ["-F", f"{FILTERS}.{twin}", "-W", f"weka.classifiers.{scheme[1]}"]
    model = weka.java("weka.classifiers.meta.FilteredClassifier")()
    model.setOptions(options)
    judge = weka.java("weka.classifiers.Evaluation")(theirs)
    judge.crossValidateModel(model, theirs, 5, weka.java("java.util.Random")(1))
    (ours,) = arfftools.evaluate(data, scheme[0], recipes=recipe, folds=5).results
    expected = [list(prediction.distribution()) for prediction in judge.predictions()]
    np.testing.assert_allclose(ours.probabilities, expected, atol=1e-9)

    (ours,) = arfftools.evaluate(data, scheme[0], recipes=recipe).results
    split = ("-t", path, "-split-percentage", 67)
    assert ours.correct == weka.correct("meta.FilteredClassifier", *split, *options)


def test_a_recipe_without_a_classifier_is_paired_with_each(cli):
    recipes = ("--recipe", "pca --dim 3", "--recipe", "nb")
    report = cli.json("evaluate", IONOSPHERE, *recipes, "--classifier", "j48 --min-leaf 9,ibk:3")
    assert [(result["classifier"], result["recipe"]) for result in report["results"]] == [
        ("j48", "pca --dim 3 | j48 --min-leaf 9"),
        ("ibk:3", "pca --dim 3 | ibk:3"),
        ("nb", "nb"),
    ]


def test_two_trees_with_other_options_are_told_apart(cli):
    wanted = ["j48", "j48 --min-leaf 20"]
    done = cli.ok("evaluate", IONOSPHERE, "--classifier", ",".join(wanted), "--predictions", "p")
    assert "(2) j48 --min-leaf 20" in done.stdout
    lines = (cli.folder / "p").read_text().splitlines()[1:]
    assert sorted({line.split(",")[0] for line in lines}) == wanted
    main_job = cli.json("rp", IONOSPHERE, "--dim", 2, "--runs", 1, "--classifier", ",".join(wanted))
    assert [result["classifier"] for result in main_job["full"]] == wanted


def test_a_recipe_may_rename_the_class():
    data = arfftools.read(IONOSPHERE)
    renamed = arfftools.evaluate(data, "relabel --map g=good | j48", folds=3)
    plain = arfftools.evaluate(data, "j48", folds=3)
    assert renamed.labels == ("b", "good")
    assert renamed.results[0].confusion == plain.results[0].confusion
    with pytest.raises(DataError, match="different units or labels"):
        arfftools.evaluate(data, ["relabel --map g=good | j48", "j48"])


def test_a_failed_refit_or_a_changed_option_leaves_the_model_alone():
    data = blobs(40, 4)
    model = Pipeline.parse("pca --dim 2 | ibk:3").fit(data)
    before = model.predict_proba(data)
    with pytest.raises(DataError):
        model.fit(data.take(slice(1)))
    model.steps[0].dim, model.steps[1].k = 1, 9
    np.testing.assert_array_equal(model.predict_proba(data), before)


def test_any_scikit_learn_estimator_can_end_a_recipe(tmp_path):
    train, test = arfftools.split(blobs(90, 3))
    (ours,) = arfftools.evaluate(train, GaussianNB(), test=test).results
    expected = GaussianNB().fit(*train.to_arrays()).predict_proba(test.to_arrays()[0])
    np.testing.assert_allclose(ours.probabilities, expected)
    amounts = arfftools.Remove("class").fit_transform(train).with_class("x1")
    model = Pipeline(["standardize", Ridge()]).fit(amounts)
    assert len(set(model.predict(amounts))) == len(amounts)
    with pytest.raises(OptionError, match="cannot be saved"):
        model.save(tmp_path / "m")


def test_the_heading_says_what_was_fitted_on_all_rows(cli):
    scaled = cli.ok("standardize", IONOSPHERE).stdout
    done = cli.ok("evaluate", "--classifier", "nb", stdin=cli.ok("pca", stdin=scaled).stdout)
    assert "the test rows too: 'standardize', 'pca'." in " ".join(done.stdout.split())
    assert not done.stderr


def test_nothing_is_said_where_nothing_saw_the_test_rows():
    def fitted_on_all(data, **options):
        return arfftools.evaluate(data, "nb", **options).to_dict()["fitted_on_all_rows"]

    train, test = arfftools.split(blobs(90, 4))
    pca = arfftools.PCA(2).fit(train)
    assert not fitted_on_all(pca.transform(test))
    assert not fitted_on_all(pca.transform(train), test=pca.transform(test))
    assert not fitted_on_all(Pipeline.parse("shuffle | rp --dim 2").fit_transform(train))
    assert fitted_on_all(pca.transform(train)) == ["pca"]


def test_a_very_long_recipe_runs_and_a_longer_one_is_refused(tmp_path):
    data = blobs(20, 2)
    steps = " | ".join(["derive x1=x1+1"] * 250)
    np.testing.assert_allclose(
        Pipeline(steps).fit_transform(data).values[:, 0], data.values[:, 0] + 250
    )
    Pipeline(f"{steps} | nb").fit(data).save(tmp_path / "m")
    assert len(arfftools.load_model(tmp_path / "m").predict(data)) == 20
    with pytest.raises(OptionError, match="limit of 1,000 steps"):
        Pipeline(" | ".join(["impute"] * 1001))


def test_regression_reaches_the_filters():
    """As labels, the class's parity would seem to say the most."""
    amounts = np.arange(80) % 8
    noise = np.random.default_rng(0).normal(size=80)
    table = np.column_stack([amounts % 2, amounts + 3 * noise, amounts])
    data = Dataset.from_arrays(table, names=["odd", "trend", "amount"]).with_class("last")
    assert arfftools.rank(data, "correlation")[0].name == "odd"
    assert arfftools.rank(data, "correlation", regression=True)[0].name == "trend"
    model = Pipeline.parse("select --by correlation --dim 1 | ibk:1").fit(data, regression=True)
    assert model.steps[0].output_schema_.names == ("trend", "amount")


@pytest.mark.parametrize("renaming", ["", "relabel --map Active=yes |"])
def test_the_baseline_is_that_of_the_rows_before_balancing(renaming):
    data = arfftools.read(real.example("unbalanced"))
    evaluation = arfftools.evaluate(data, f"{renaming} balance --method undersample | nb", folds=3)
    assert evaluation.baseline_percent == pytest.approx(100 * 844 / 856)
