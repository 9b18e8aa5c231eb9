"""The learners' options, and their printed models, beside live Weka's."""

import re
import shlex
from dataclasses import replace

import numpy as np
import pytest
from support import weka as real
from support.classifiers import built, fitted
from support.datasets import awkward, blobs, rare_labels, with_amounts

import arfftools
from arfftools import DataError, OptionError
from arfftools.classifiers.calibration import coupled_probabilities

EXAMPLES = ["weather.numeric", "iris", "labor", "glass", "breast-cancer", "diabetes"]
MANHATTAN = "-A 'weka.core.neighboursearch.LinearNNSearch -A weka.core.ManhattanDistance'"
POLY, RBF = (f"weka.classifiers.functions.supportVector.{k}Kernel" for k in ("Poly", "RBF"))
_NUMBER = re.compile(r" *-?\d+(?:\.\d+)?(?:E\d+)? *(?= |$)", re.MULTILINE)


def load(source, weighted=None):
    if isinstance(source, int):
        return awkward(source, weighted)
    return arfftools.read(real.example(source))


@pytest.fixture
def fit_both(weka, saved):
    """Our model and Weka's."""

    def models(recipe, scheme, data):
        name, *options = shlex.split(scheme)
        theirs = weka.make(f"classifiers.{name}")
        theirs.setOptions(options)
        theirs.buildClassifier(weka.load(saved(data)))
        return fitted(built(recipe), data), theirs

    return models


@pytest.fixture
def outputs(weka, saved, fit_both):
    """Our outputs and Weka's, for the test rows of a split."""

    def both(recipe, scheme, data):
        train, test = arfftools.split(data)
        ours, theirs = fit_both(recipe, scheme, train)
        return ours.outputs(test), real.probabilities(theirs, weka.load(saved(test)))

    return both


@pytest.mark.parametrize(
    ("recipe", "scheme"),
    [
        ("zeror", "rules.ZeroR"),
        ("nb", "bayes.NaiveBayes"),
        ("nb --kernel-density", "bayes.NaiveBayes -K"),
        ("ibk:3 --weighting inverse", "lazy.IBk -K 3 -I"),
        ("ibk:7 --weighting similarity --leave-one-out", "lazy.IBk -K 7 -F -X"),
    ],
)
def test_the_text_is_wekas(fit_both, recipe, scheme):
    for source in [*EXAMPLES[:3], *range(1, 10)]:
        ours, theirs = fit_both(recipe, scheme, load(source))
        # Whether a kernel is at 0 or -0 goes by the order in which Weka meets the rows.
        assert str(ours).replace("-0 (", " 0 (") == theirs.toString().replace("-0 (", " 0 (")


@pytest.mark.parametrize(
    ("recipe", "scheme", "sources"),
    [
        ("oner", "rules.OneR", [*EXAMPLES, "vote", "weather.nominal"]),
        ("oner --min-bucket 500", "rules.OneR -B 500", ["iris"]),
        ("nbm", "bayes.NaiveBayesMultinomial", ["iris", "diabetes"]),
        ("zeror", "rules.ZeroR", ["cpu"]),
        (
            "linear --statistics",
            "functions.LinearRegression -additional-stats",
            ["cpu", "cpu.with.vendor"],
        ),
    ],
)
def test_the_text_is_wekas_on_its_examples(fit_both, recipe, scheme, sources):
    for source in sources:
        ours, theirs = fit_both(recipe, scheme, load(source))
        assert str(ours) == theirs.toString()


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("", ""),
        ("--selection none", "-S 1"),
        ("--selection greedy", "-S 2"),
        ("--keep-collinear --ridge 2", "-C -R 2"),
    ],
)
def test_linears_options(fit_both, ours, theirs):
    for data in [load("cpu"), *(rare_labels(seed)[0] for seed in range(20))]:
        model, expected = fit_both(f"linear {ours}", f"functions.LinearRegression {theirs}", data)
        assert str(model) == expected.toString()


def assert_same_but_for_last_digits(ours, theirs, tolerance):
    theirs = re.sub(r"evaluations: .*", "evaluations: -1", theirs)
    assert _NUMBER.sub("#", ours) == _NUMBER.sub("#", theirs)
    assert list(map(len, ours.split("\n"))) == list(map(len, theirs.split("\n")))
    figures = [np.array(_NUMBER.findall(text), dtype=float) for text in (ours, theirs)]
    np.testing.assert_allclose(*figures, atol=tolerance, rtol=tolerance)


@pytest.mark.parametrize(
    ("recipe", "scheme", "source", "tolerance"),
    [
        ("logistic", "functions.Logistic", "diabetes", 2e-4),
        ("logistic --ridge 1", "functions.Logistic -R 1", "iris", 2e-4),
        ("logistic --ridge 1", "functions.Logistic -R 1", "labor", 2e-4),
        ("smo", "functions.SMO", "iris", 0.01),
        ("smo --scaling none", "functions.SMO -N 2", "iris", 0.01),
        ("smo --scaling standardize --probabilities", "functions.SMO -N 1 -M", "diabetes", 0.01),
    ],
)
def test_other_solvers_give_wekas_text_but_for_last_digits(
    fit_both, recipe, scheme, source, tolerance
):
    ours, theirs = fit_both(recipe, scheme, load(source))
    assert_same_but_for_last_digits(str(ours), theirs.toString(), tolerance)


def test_smos_text_where_a_class_has_no_rows(fit_both):
    data = load("iris").take(slice(50))
    ours, theirs = fit_both("smo", "functions.SMO", data)
    assert str(ours) == theirs.toString()


@pytest.mark.parametrize(
    ("ours", "kernel"),
    [
        ("poly", f"{POLY} -E 2"),
        ("poly --lower-order", f"{POLY} -E 2 -L"),
        ("rbf --gamma 1", f"{RBF} -G 1"),
    ],
)
def test_a_kernel_machine_prints_wekas_support_vectors_in_the_rows_order(fit_both, ours, kernel):
    texts = []
    for model in fit_both(
        f"smo --kernel {ours}", f"functions.SMO -K '{kernel}'", load("weather.numeric")
    ):
        lines = str(model).split("\n")
        terms = [(line if line[1] in "+-" else f" + {line}") for line in lines if "* X]" in line]
        rest = [line for line in lines if "* X]" not in line]
        texts.append("\n".join(rest + sorted(terms, key=lambda line: line.partition("<")[2])))
    assert_same_but_for_last_digits(*texts, 0.01)


@pytest.mark.parametrize(
    ("recipe", "scheme"),
    [
        ("nb --kernel-density", "bayes.NaiveBayes -K"),
        ("ibk:4 --weighting inverse", "lazy.IBk -K 4 -I"),
        ("ibk:4 --weighting similarity", "lazy.IBk -K 4 -F"),
        ("ibk:3 --distance manhattan", f"lazy.IBk -K 3 {MANHATTAN}"),
        ("ibk:3 --distance manhattan --weighting inverse", f"lazy.IBk -K 3 -I {MANHATTAN}"),
        ("ibk:7 --leave-one-out", "lazy.IBk -K 7 -X"),
    ],
)
def test_options_that_give_wekas_outputs(outputs, recipe, scheme):
    sets = [load(source) for source in [*EXAMPLES[:3], *range(1, 10)]]
    if recipe.startswith("ibk"):
        sets += [load("cpu.with.vendor"), with_amounts(awkward(2), 0)]
    for data in sets:
        np.testing.assert_allclose(*outputs(recipe, scheme, data), atol=1e-6)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("", ""),
        ("--scaling standardize", "-N 1"),
        ("--kernel poly", f"-K '{POLY} -E 2'"),
        ("--kernel poly --degree 3 --lower-order --cost 0.1", f"-C 0.1 -K '{POLY} -E 3 -L'"),
        ("--kernel rbf --gamma 1", f"-K '{RBF} -G 1'"),
        ("--probabilities", "-M"),
    ],
)
def test_smo_agrees_on_99_rows_in_100(outputs, ours, theirs):
    sources = EXAMPLES if ours else [*EXAMPLES, "credit-g", "soybean", "vote"]
    pairs = [outputs(f"smo {ours}", f"functions.SMO {theirs}", load(name)) for name in sources]
    assert np.concatenate([a.argmax(axis=1) == b.argmax(axis=1) for a, b in pairs]).mean() >= 0.99
    assert np.concatenate([np.abs(a - b).max(axis=1) < 0.02 for a, b in pairs]).mean() >= 0.95


def test_pairwise_coupling_is_wekas(weka):
    couple = weka.java("weka.classifiers.meta.MultiClassClassifier").pairwiseCoupling
    random, above = np.random.default_rng(0), np.triu_indices(4, 1)
    scores, rows = random.normal(size=(20, 6)) * 4, random.integers(5, 50, size=6)
    ours = coupled_probabilities(scores, np.column_stack([np.ones(6), np.zeros(6), rows]), 4)
    for own, found in zip(scores, ours, strict=True):
        weights, chances = np.zeros((2, 4, 4))
        weights[above], chances[above] = rows, 1 / (1 + np.exp(-own))
        np.testing.assert_allclose(found, list(couple(weights.tolist(), chances.tolist())))


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("smo --gamma 1", "--gamma needs --kernel rbf"),
        ("smo --degree 3", "--degree needs --kernel poly"),
        ("smo --kernel rbf --lower-order", "--lower-order needs --kernel poly"),
        ("smo --kernel poly --degree 500", "too large"),
        ("ibk:3 --weighting similarity --distance manhattan", "use --weighting inverse"),
        ("knn:3 --weighting similarity", "use --weighting inverse"),
        ("linear --ridge -1", "0 or more"),
        ("linear --selection greedy", "limit of 200"),
    ],
)
def test_options_that_cannot_work_get_a_message(recipe, cause):
    data = blobs(10, 300)
    with pytest.raises((OptionError, DataError), match=cause):
        built(recipe).fit(with_amounts(data, 0) if recipe.startswith("linear") else data)


def test_statistics_refuse_weights():
    data = with_amounts(blobs(10, 2), 0)
    with pytest.raises(DataError, match="without weights"):
        built("linear --statistics").fit(replace(data, weights=np.full(10, 2.0)))
