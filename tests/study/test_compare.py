import csv
import json
import shutil
from functools import partial

import numpy as np
import pytest
from support import weka as real
from support.datasets import blobs
from support.places import IONOSPHERE, NOTES, RECORDED
from support.weka import example

import arfftools
from arfftools import DataError, DataWarning
from arfftools.study.comparison import compare
from arfftools.study.reporting.comparison_text import write_comparison_table


def experimenter(weka, path, schemes, column, repeats):
    """The mean, deviation and p-value of each scheme, from Weka's own experiment classes."""
    data, found = weka.load(path), []
    kind = "Classifier" if data.classAttribute().isNominal() else "Regression"
    for scheme in schemes:
        evaluator = weka.make(f"experiment.{kind}SplitEvaluator")
        evaluator.setClassifier(weka.make(f"classifiers.{scheme}"))
        producer = weka.make("experiment.CrossValidationResultProducer")
        listener = weka.make("experiment.InstancesResultListener")
        listener.setOutputFile(weka.java("java.io.File")(str(path.with_name("results.arff"))))
        producer.setSplitEvaluator(evaluator)
        producer.setInstances(data)
        producer.setResultListener(listener)
        producer.preProcess()
        for run in range(1, repeats + 1):
            producer.doRun(run)
        producer.postProcess()
        results = arfftools.read(path.with_name("results.arff"), class_attribute=None)
        found.append(results.column(column))
    for scores in found:
        sizes = (sum(results.column(f"Number_of_{p}_instances")) for p in ("testing", "training"))
        test = weka.java("weka.experiment.PairedStatsCorrected")(0.05, next(sizes) / next(sizes))
        for pair in zip(found[0], scores, strict=True):
            test.add(*pair)
        test.calculateDerived()
        yield test.yStats.mean, test.yStats.stdDev, test.differencesProbability


LABELS = {"j48": "trees.J48", "nb": "bayes.NaiveBayes", "ibk:1": "lazy.IBk"}
NUMBERS = {"linear": "functions.LinearRegression", "ibk:1": "lazy.IBk"}


@pytest.mark.parametrize(
    ("name", "schemes", "metric", "column"),
    [
        ("labor", LABELS, "percent", "Percent_correct"),
        ("glass", LABELS, "auc", "Weighted_avg_area_under_ROC"),
        ("cpu", NUMBERS, "rmse", "Root_mean_squared_error"),
    ],
)
def test_figures_are_the_experimenters(weka, saved, name, schemes, metric, column):
    data = arfftools.read(example(name))
    ours = compare({name: data}, list(schemes), metric=metric, repeats=2, jobs=1).cells
    theirs = experimenter(weka, saved(data), schemes.values(), column, repeats=2)
    for cell, (mean, sd, p_value) in zip(ours, theirs, strict=True):
        assert (cell.mean, cell.sd) == pytest.approx((mean, sd), abs=1e-5)
        if cell is not ours[0]:
            assert cell.p_value == pytest.approx(p_value, abs=1e-5)


def test_iris_as_weka_prints_it(cli):
    recipes = ("--recipe", "j48", "--recipe", "oner", "--recipe", "zeror")
    arguments = ("compare", example("iris"), *recipes, "--out-dir", "out")
    lines = [line.split() for line in cli.ok(*arguments, "--jobs", 2).stdout.splitlines()]
    assert ["iris", "94.73", "(5.30)", "92.53", "(5.47)", "33.33", "(0.00)", "*"] in lines
    assert ["wins/ties/losses", "0/1/0", "0/0/1"] in lines
    cells = cli.json(*arguments)["cells"]
    assert [cell["verdict"] for cell in cells] == [None, "same", "worse"]
    assert cells[1]["p_value"] == pytest.approx(0.1296, abs=5e-5)


def test_a_lower_error_is_better_and_filters_are_fitted_in_each_fold():
    data = blobs(80, 4)
    (cell,) = compare({"a": data}, "pca --dim 2 | nb", folds=4, repeats=1, seed=3, jobs=1).cells
    pooled = arfftools.evaluate(data, recipes="pca --dim 2 | nb", folds=4, seed=3).results[0]
    assert cell.mean == pytest.approx(pooled.percent_correct)
    cells = compare({"a": data}, ["zeror", "nb"], metric="mae", repeats=1, jobs=1).cells
    assert cells[1].mean < cells[0].mean
    assert cells[1].verdict == "better"


def test_what_a_recipe_cannot_take_is_a_gap():
    data = blobs(40, 3)
    counts = arfftools.Dataset.from_arrays(np.abs(data.values[:, :3]), data.column("class"))
    datasets = {"signed": data, "tiny": data.take(slice(3)), "counts": counts}
    with pytest.warns(DataWarning) as warnings:
        cells = compare(datasets, ["nb", "nbm"], repeats=1, jobs=1).cells
    assert [cell.trials for cell in cells] == [10, 0, 0, 0, 10, 10]
    assert [cell.verdict is None for cell in cells] == [True] * 5 + [False]
    first, second = (str(warning.message) for warning in warnings)
    assert first.startswith("signed: no score for nbm")
    assert second.startswith("tiny: no score for nb, nbm: 10 folds need as many rows")
    with pytest.raises(DataError, match="negative"):
        compare({"signed": data}, "nbm", repeats=1, jobs=1)


def test_a_folder_grows_and_keeps_to_its_data(tmp_path, caplog):
    caplog.set_level("INFO", "arfftools")
    first, both = {"=a": blobs(40, 3)}, {"=a": blobs(40, 3), "b": blobs(30, 3, seed=1)}
    compare(first, ["nb"], repeats=1, out_dir=tmp_path, jobs=1)
    grown = compare(both, ["j48", "nb"], repeats=2, out_dir=tmp_path, jobs=1)
    assert "70 trials to run, resuming after 10" in caplog.text
    assert grown.cells == compare(both, ["j48", "nb"], repeats=2, jobs=1).cells
    assert (
        compare(first, ["nb"], repeats=1, metric="kappa", out_dir=tmp_path, jobs=1).cells
        == compare(first, ["nb"], repeats=1, metric="kappa", jobs=1).cells
    )
    assert (tmp_path / "trials.csv").read_text().count("\n") == 1 + 80 + 10
    with pytest.raises(DataError, match="other data named 'b'"):
        compare({"b": blobs(30, 3)}, ["nb"], out_dir=tmp_path)
    with pytest.raises(DataError, match="folds was 10, not 5"):
        compare(first, ["nb"], folds=5, out_dir=tmp_path)


def test_a_recorded_folder_opens_for_good(cli):
    shutil.copytree(RECORDED / "comparison-1", cli.folder / "out")
    options = ("--recipe", "j48", "--recipe", "nb", "--folds", 3, "--repeats", 1, "--json")
    done = cli.ok("compare", IONOSPHERE, *options, "--out-dir", "out")
    assert "0 trials to run" in done.stderr
    with open(RECORDED / "comparison-1" / "summary.csv", newline="") as file:
        means = [float(row["mean"]) for row in csv.DictReader(file)]
    assert [cell["mean"] for cell in json.loads(done.stdout)["cells"]] == means


def test_a_pattern_is_expanded_and_every_file_is_read_alike(cli, saved):
    for seed, name in enumerate(["b.arff", "a.csv"]):
        saved(blobs(30, 3, seed), name)
    options = ("--recipe", "linear", "--class", "x1", "--id", "x2", "--repeats", 1, "--jobs", 1)
    found = cli.json("compare", "*.*", *options)
    assert (found["metric"], [c["data"] for c in found["cells"]]) == ("correlation", ["a", "b"])
    assert "a.csv" in cli.fails("compare", "a.csv", "b.arff", "--class", "nothing", status=2)
    assert "the same file" in cli.fails("compare", "*.*", "--table", "a.csv", status=2)


@pytest.mark.parametrize(
    ("extension", "spelled"),
    [
        ("csv", "'=a_b|<i>%\\x--y,"),
        ("md", r"| =a\_b\|\<i\>%\\x--y |"),
        ("tex", r"=a\_b\textbar{}\textless{}i\textgreater{}\%\textbackslash{}x-{}-y & "),
    ],
)
def test_names_stay_text_in_tables(tmp_path, extension, spelled):
    done = compare({r"=a_b|<i>%\x--y": blobs(30, 3)}, ["nb", "zeror"], repeats=1, jobs=1)
    write_comparison_table(done, tmp_path / f"table.{extension}")
    assert f"\n{spelled}" in (tmp_path / f"table.{extension}").read_text()


def test_a_recipe_that_merges_classes_is_refused():
    recipes = ["nb", "relabel --map Iris-virginica=Iris-versicolor | nb"]
    with pytest.raises(arfftools.ArffToolsError, match="the class"):
        compare({"iris": arfftools.read(real.example("iris"))}, recipes, repeats=1, jobs=1)


def test_a_folder_notices_that_a_recipes_file_has_changed(tmp_path):
    notes, words = arfftools.read(NOTES), tmp_path / "stop.txt"
    recipe = f"vectorize --stop-words '{words}'"
    settings = arfftools.StudySettings(recipe=recipe, dims=[2], methods=["rp"], runs=1, repeats=1)

    for run in (
        lambda: compare({"n": notes}, f"{recipe} | nbm", repeats=1, out_dir=tmp_path / "c", jobs=1),
        lambda: arfftools.run_study(notes, settings, out_dir=tmp_path / "s", jobs=1),
    ):
        words.write_text("the")
        run()
        run()
        words.write_text("water")
        with pytest.raises(arfftools.DataError, match="another version of the file"):
            run()


def test_the_help_gives_no_default_share(cli):
    assert "67%" not in cli.ok("compare", "--help").stdout


@pytest.mark.parametrize(
    ("metric", "positive"), [("f", None), ("precision", None), ("f", "b"), ("mcc", "b")]
)
def test_a_figure_that_a_fold_lacks_counts_as_zero(metric, positive):
    from sklearn import metrics

    random = np.random.default_rng(0)
    data = arfftools.Dataset.from_arrays(random.normal(size=(60, 2)), list("aaaab") * 12)
    options = {"metric": metric, "positive": positive, "folds": 6, "repeats": 1, "jobs": 1}
    cells = compare({"d": data}, ["ibk:3", "zeror"], **options).cells
    averaging = {"pos_label": "b"} if positive else {"average": "weighted"}
    function = {
        "f": partial(metrics.f1_score, zero_division=0, **averaging),
        "precision": partial(metrics.precision_score, zero_division=0, **averaging),
        "mcc": metrics.matthews_corrcoef,
    }[metric]
    for cell in cells:
        scores = []
        for fold in range(1, 7):
            train, test = arfftools.split(data, folds=6, fold=fold)
            predicted = arfftools.Pipeline(cell.recipe).fit(train).predict(test)
            scores.append(function(test.column("class"), predicted))
        assert (cell.trials, cell.mean) == (6, pytest.approx(np.mean(scores)))


def test_a_classifier_ends_each_recipe(cli):
    options = ("--folds", 2, "--repeats", 1, "--jobs", 1)
    alone = cli.json("compare", IONOSPHERE, "--classifier", "nb,oner", *options)
    assert alone["recipes"] == ["nb", "oner"]
    paired = cli.json("compare", IONOSPHERE, "--classifier", "nb,oner", "--recipe", "pca", *options)
    assert paired["recipes"] == ["pca | nb", "pca | oner"]


def test_a_comparison_prints_as_its_report_and_plots_its_cells(tmp_path):
    recipes = [
        "nb",
        "normalize --min -1 | pca --dim 1 | nb",
        "normalize --min -1 | pca --dim 2 | nb",
    ]
    done = compare({"a": blobs(30, 3), "b": blobs(30, 3, 1)}, recipes, folds=2, repeats=1, jobs=1)
    assert repr(done) == str(done)
    assert str(done).startswith("Mean percent correct (standard deviation), over 1 repeat")
    (axes,) = done.plot().axes
    drawn = [list(container.lines[0].get_xdata()) for container in axes.containers]
    assert drawn == [[cell.mean for cell in done.cells if cell.recipe == r] for r in done.recipes]
    write_comparison_table(done, tmp_path / "table.md")
    assert r"| nb | normalize \| pca --dim 1 \| nb |" in (tmp_path / "table.md").read_text()
