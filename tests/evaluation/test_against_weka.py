"""Splits, folds and metrics beside live Weka's."""

import numpy as np
import pytest
from support import weka as real
from support.datasets import awkward
from support.places import SPAM

import arfftools
from arfftools.data.core.labels import class_values
from arfftools.scoring import figures

CLASSIFIERS = {
    "j48": ("trees.J48", ""),
    "nb": ("bayes.NaiveBayes", ""),
    "ibk:3": ("lazy.IBk", "-K 3"),
}
EXAMPLES = [
    *("breast-cancer", "contact-lenses", "credit-g", "diabetes", "glass", "ionosphere", "iris"),
    *("labor", "segment-test", "soybean", "unbalanced", "vote", "weather.numeric"),
]


ERRORS = ("mae", "rmse", "relative_absolute_error", "root_relative_squared_error")


def errors(theirs):
    plain = [theirs.meanAbsoluteError(), theirs.rootMeanSquaredError()]
    return [*plain, theirs.relativeAbsoluteError(), theirs.rootRelativeSquaredError()]


def defined(value):
    return np.nan if value is None else value


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("source", [*EXAMPLES, *range(20)])
def test_cross_validation(weka, saved, source, classifier):
    data = awkward(source) if isinstance(source, int) else arfftools.read(real.example(source))
    (ours,) = arfftools.evaluate(data, classifier, folds=5, seed=3).results
    theirs = weka.cross_validate(*CLASSIFIERS[classifier], weka.load(saved(data)), 5, 3)
    confusion = np.array([list(row) for row in theirs.confusionMatrix()])
    np.testing.assert_allclose(ours.confusion, confusion)
    expected = [theirs.pctCorrect(), theirs.kappa(), theirs.weightedFMeasure()]
    found = [ours.percent_correct, ours.kappa, ours.f_measure]
    expected += [theirs.weightedMatthewsCorrelation(), *errors(theirs)]
    found += [ours.mcc, *(getattr(ours, name) for name in ERRORS)]
    for index, score in enumerate(ours.per_class):
        expected += [theirs.matthewsCorrelationCoefficient(index), theirs.falsePositiveRate(index)]
        found += [score.mcc, score.false_positive_rate]
        expected += [theirs.precision(index), theirs.recall(index), theirs.fMeasure(index)]
        found += score[1:4]
    np.testing.assert_allclose(list(map(defined, found)), expected, atol=1e-9)


@pytest.mark.parametrize("source", EXAMPLES)
def test_percentage_split_and_baseline(weka, source):
    path = real.example(source)
    ours = arfftools.evaluate(arfftools.read(path), "j48", split="72.5%", seed=9)
    options = ("-t", path, "-split-percentage", 72.5, "-s", 9)
    assert ours.results[0].correct == weka.correct("trees.J48", *options)
    majority = weka.correct("rules.ZeroR", *options)
    assert ours.baseline_percent == pytest.approx(100 * majority / ours.test_rows)


@pytest.mark.parametrize("source", [*EXAMPLES, *range(20)])
def test_areas_from_wekas_own_probabilities(weka, saved, source):
    """A last digit decides whether two probabilities tie, so both sides get the same ones."""
    data = awkward(source) if isinstance(source, int) else arfftools.read(real.example(source))
    data = data.take(~np.isnan(class_values(data)))  # Weka takes such rows for negatives
    theirs = weka.cross_validate("trees.J48", "", weka.load(saved(data)), 4, 1)
    rows = [(p.actual(), p.weight(), *p.distribution()) for p in theirs.predictions()]
    actual, weights, outputs = np.split(np.array(rows), [1, 2], axis=1)
    labels = data.schema.class_attribute.labels
    ours = figures.figures(figures.Tested(labels, actual[:, 0], weights[:, 0], outputs), outputs)
    found = [ours["auc"], ours["prc"]]
    expected = [theirs.weightedAreaUnderROC(), theirs.weightedAreaUnderPRC()]
    for index, score in enumerate(ours["per_class"]):
        found += [score.auc, score.prc]
        expected += [theirs.areaUnderROC(index), theirs.areaUnderPRC(index)]
    np.testing.assert_allclose(list(map(defined, found)), expected, atol=1e-9)
    if ours["f_measure"] is not None:
        assert ours["macro_f"] == pytest.approx(theirs.unweightedMacroFmeasure())


@pytest.mark.parametrize(
    ("name", "twin"),
    [("linear", "functions.LinearRegression"), ("ibk:1", "lazy.IBk"), ("zeror", "rules.ZeroR")],
)
@pytest.mark.parametrize("source", ["cpu", "cpu.with.vendor"])
def test_a_continuous_class(weka, source, name, twin):
    path = real.example(source)
    (ours,) = arfftools.evaluate(arfftools.read(path), name, folds=10).results
    theirs = weka.cross_validate(twin, "", weka.load(path), 10, 1)
    found = [ours.correlation, *(getattr(ours, error) for error in ERRORS)]
    np.testing.assert_allclose(found, [theirs.correlationCoefficient(), *errors(theirs)], atol=1e-6)


def test_weka_scores_the_main_jobs_files_as_we_do(cli, weka, old_weka):
    runs = cli.json("rp", SPAM, "--dim", 20, "--runs", 5)["runs"]
    assert len(runs) == 5
    for run in runs:
        options = ("-t", cli.folder / run["file"], "-split-percentage", 67, "-v")
        assert run["results"][0]["correct"] == weka.correct("trees.J48", *options)
    # Weka's IB1 takes seconds a file, so only the last is tried.
    assert run["results"][1]["correct"] == old_weka.correct("lazy.IB1", *options)


def test_a_text_pair_made_with_saved_filters_works_in_weka(cli, weka):
    train, test = real.example("ReutersCorn-train"), real.example("ReutersCorn-test")
    words = cli.ok("vectorize", train, "--save", "words.filter").stdout
    cli.ok("pca", "--dim", 50, "--save", "pca.filter", "-o", "train.arff", stdin=words)
    cli.ok("apply", test, "--filter", "words.filter", "--filter", "pca.filter", "-o", "test.arff")
    ours = cli.json("evaluate", "train.arff", "--test", "test.arff", "--classifier", "j48")
    options = ("-t", cli.folder / "train.arff", "-T", cli.folder / "test.arff")
    assert ours["results"][0]["correct"] == weka.correct("trees.J48", *options)

    cli.ok("pca", "--dim", 50, "-o", "apart.arff", stdin=cli.ok("vectorize", test).stdout)
    message = cli.fails("evaluate", "train.arff", "--test", "apart.arff")
    assert "apart.arff" in message
    assert "fingerprints differ" in message
    assert "arfftools apply" in message


@pytest.mark.parametrize("classifier", [*CLASSIFIERS, "ibk:1", "oner", "zeror"])
@pytest.mark.parametrize("source", ["glass", "iris", "soybean", "vote", "diabetes", "labor"])
def test_areas_from_our_probabilities(weka, source, classifier):
    others = {"ibk:1": ("lazy.IBk", ""), "oner": ("rules.OneR", ""), "zeror": ("rules.ZeroR", "")}
    path = real.example(source)
    (ours,) = arfftools.evaluate(arfftools.read(path), classifier, folds=10).results
    theirs = weka.cross_validate(*(CLASSIFIERS | others)[classifier], weka.load(path), 10, 1)
    expected = [theirs.weightedAreaUnderROC(), theirs.weightedAreaUnderPRC()]
    np.testing.assert_allclose([ours.auc, ours.prc], expected, rtol=0, atol=1e-6)
